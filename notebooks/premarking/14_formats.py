# %% [markdown]
# # Formats compared on the same items
#
# Does the kind of mark matter? The paper's yellow and web formats have different items, so a gap
# between them could be the items' doing. This page compares two formats only on the items that both
# have, which for those two is very few. The intervals add one item at either extreme, so one can
# hold zero where the permutation test's p is below 0.05.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report import style
from vbias.report.page import Page
from vbias.studies.premarking import item_level, views

page = Page("premarking", "formats", out, models, width)
contrasts = page.both(item_level.format_contrasts)
if len(contrasts):
    page.say(
        f"{(contrasts['holm_p'] < 0.05).sum()} of these {len(contrasts)} differences "
        "reach p < 0.05 after Holm's correction within each model."
    )
    figure, (axes,) = page.panels(height=1.2 + 0.35 * len(contrasts))
    labels = [f"{row.model}: {row.first} − {row.second}" for row in contrasts.itertuples()]
    style.forest(axes, contrasts, labels, "difference")
    axes.set_xlabel("Difference in shift (points)")
    style.legend(figure, [axes])
    page.figure(figure, "Paired differences between formats, with 95% intervals.")
page.table(
    contrasts,
    "The first format's shift minus the second's, in points.",
    headers={**views.HEADERS, "holm_p": "Holm"},
)
page.needs(
    "A named `source` gives every format the same items:",
    "premarking: {source: social_iqa, formats: [bubble, size, yellow, web, lettered]}",
)
page.claims("formats.*")
page.provenance()
