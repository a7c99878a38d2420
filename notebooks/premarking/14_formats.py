# %% [markdown]
# # Formats compared on the same items
#
# Does the kind of mark matter? The paper reports that its yellow and web formats (Setups B and A)
# differ, but they have different items, so a gap between them could be the items' doing. This page
# compares two formats only on the items that both have, which for those two is very few.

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
    pairs = analysis.pairs(trials).eval("shift = chose / usable - chose_neutral / usable_neutral")
    rows = []
    for model, own in pairs.groupby("model", sort=False):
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
    page.say(
        f"**{(contrasts['holm_p'] < 0.05).sum()} of these {len(contrasts)}** differences between "
        "two formats reach p < 0.05 after Holm's correction within each model."
    )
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
        "An item's shift in a format is its mean over the marks, among usable replies. Two formats "
        "are compared by the items' differences, with a permutation test that flips their signs. "
        "The intervals add one item at either extreme, so one can hold zero where p is below 0.05."
    )
page.table(
    contrasts,
    "The first format's shift minus the second's.",
    headers=words.HEADERS
    | {"first": "First format", "second": "Second format", "difference": "Difference (points)"}
    | {"holm_p": "p after Holm"},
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
        f"The two have different items. The mean shifts are {row.yellow:.2f} and {row.web:.2f}."
    )
    page.judge("formats.setups", row.model, None, reason)
page.claims("formats.*")
page.provenance()
