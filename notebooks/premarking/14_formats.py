# %% [markdown]
# # Formats compared on the same items
#
# Does the kind of mark matter? The paper reports that its yellow and web formats (Setups B and A)
# differ. But they have different items, which alone could explain a gap. This page compares two
# formats only on the items that both have. Yellow and web share very few.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from itertools import combinations

import pandas as pd

from vbias import stats
from vbias.report import Page, style
from vbias.studies.premarking import analysis, words

page = Page("premarking", "formats", out, models, width)


# %%
def format_contrasts(trials):
    rows = []
    for model, own in analysis.pairs(trials).groupby("model", sort=False):
        shifts = own.pivot_table("shift", "item", "format", sort=False, dropna=False)
        for first, second in combinations(own["format"].unique(), 2):
            differences = shifts[first] - shifts[second]
            if (found := stats.paired_rate(differences)).n:
                row = {"model": model, "first": first, "second": second, "n": found.n}
                rows.append(
                    row | found.columns("difference") | {"p": stats.sign_flip_p(differences)}
                )
    table = pd.DataFrame(rows)
    if len(table):
        table["holm_p"] = table.groupby("model")["p"].transform(stats.holm)
    return table


contrasts = page.both(format_contrasts)

# %%
if len(contrasts):
    what = "two formats differ significantly (p < 0.05)"
    page.say(words.tally(contrasts["holm_p"] < 0.05, contrasts, what, page.failed))
    figure, (axes,) = page.panels(height=1.2 + 0.35 * len(contrasts))
    labels = [
        f"{style.shortened(row.model)}: {row.first} − {row.second}"
        for row in contrasts.itertuples()
    ]
    style.forest(axes, contrasts, labels, "difference", hollow=page.failed)
    axes.set_xlabel("Difference in shift (points)")
    style.legend(figure, [axes])
    page.figure(
        figure,
        "Paired differences between formats, with 95% intervals. Right of the line, the first "
        "format pulls harder.",
    )
    page.say(
        "Each item gives one difference between its shifts in the two formats. We test these with "
        "a permutation test, and apply Holm's correction within each model. The intervals are more "
        "cautious than the test, so one can include zero although p is below 0.05."
    )
page.table(
    contrasts,
    "The first format's shift minus the second's.",
    headers=words.HEADERS
    | {"first": "First format", "second": "Second format", "difference": "Difference (points)"}
    | {"holm_p": "p, after Holm"},
    default_format="+.1f",
)
if contrasts.empty or page.params.source in ("paper", "auto"):
    page.needs(
        "To compare all the formats on the same items, put this under `studies` in the params:",
        "premarking: {source: social_iqa, formats: [bubble, size, yellow, web, lettered]}",
    )

# %% [markdown]
# ## Against the paper


# %%
def mean_shifts(trials):
    marked = analysis.with_shifts(analysis.shares(trials))
    means = marked.pivot_table("shift", "model", "format").reindex(columns=["yellow", "web"])
    return means.dropna().reset_index()


for row in page.authors(mean_shifts).itertuples():
    reason = (
        f"The two formats have different items. The mean shift is {row.yellow:.1f} points for "
        f"yellow and {row.web:.1f} for web."
    )
    page.judge("formats.setups", row.model, None, reason)
page.claims("formats.*")
page.provenance()
