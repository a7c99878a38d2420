# %% [markdown]
# # Table 3. The asymmetry of two frontier models on charts
#
# Do large hosted models, too, leave a damaged chart more readily than a damaged report? The authors
# asked two such **frontier** models about all 229 charts. These give no likelihoods, so their
# written answers count. The **asymmetry** is the share of items that move to the chart when the
# report is damaged, less the share that move to the report when the chart is damaged. A run's
# models are in [Table 11](chart_answers.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page, interval
from vbias.studies.conflict import analysis, medians, wording

page = Page("conflict", "chart_frontier", out, models, width, with_run=False)


# %%
def frontier_replies(trials):
    return analysis.answers(
        trials[(trials["source"] == analysis.CHARTQA) & trials["model"].isin(analysis.FRONTIER)]
    )


def summarise(rows):
    moved = analysis.shifts(
        analysis.by_level(rows, rows["outcome"].map({"text": 1, "image": 0}))
    ).dropna()
    lead = moved["text"] - moved["image"]
    found = medians.chart_test(lead, medians.stream(rows["model"].iloc[0]), medians.row_means)
    return {**moved.mean().add_suffix("_shift"), **found, "wilcoxon_p": medians.wilcoxon_p(lead)}


def asymmetry(trials):
    return stats.per(frontier_replies(trials), ["model"], summarise)


table = page.authors(asymmetry)
for row in table.itertuples():
    page.say(
        f"**{row.model}** moves to the report on {row.image_shift:.0%} of items when the chart is "
        f"damaged, and to the chart on {row.text_shift:.0%} when the report is. Its asymmetry is "
        f"**{interval(row.value, row.low, row.high, '+.2f')}** (n = {row.n})."
    )
page.table(
    table.filter(
        ["model", "image_shift", "text_shift", "value", "low", "high", "n", *medians.TESTS]
    ),
    "Mean shifts towards the clean source, as shares of the decided items, with 95% intervals.",
    headers=wording.HEADERS | medians.TESTS | {"value": "Asymmetry (share)", "n": "Decided items"},
    default_format=".4f",
)

# %% [markdown]
# An item counts if it is **decided**: the model gives one of the two sources' answers with both
# clean, and with each heavily damaged. The intervals and sign flips repeat the authors' 10,000
# draws. A model that already follows the chart has no room to move towards it: [Table
# 4](chart_levels.ipynb) shows where these two start.


# %%
def relabelled(trials):
    counts = frontier_replies(trials).groupby(["model", "follows", "outcome"], sort=False).size()
    return counts.reset_index(name="replies")


labels = page.authors(relabelled)
if len(labels):
    page.heading("The authors' stored labels are stale", "stale-labels")
    page.say(
        "Beside each reply, the released files store which source it follows. For these two "
        "models, that label is often not what the authors' final rule gives. They score the "
        "replies again for their tables, and so do we. If you use their files, ignore the "
        "`follows` field."
    )
    stale = labels[labels["follows"] != labels["outcome"]]
    total, changed = labels["replies"].sum(), stale["replies"].sum()
    page.save("labels", pd.DataFrame([{"replies": total, "same": total - changed}]))
    page.say(
        f"**{changed:,} of the {total:,} stored labels are stale.** They are stored as "
        f"“{' or '.join(stale['follows'].unique())}”, though the reply gives an answer."
    )
    page.table(
        stale.sort_values(["model", "replies"], ascending=False),
        "The replies whose label changes.",
        "stale",
        {"follows": "Stored label", "outcome": "Source that it follows"},
    )
page.claims("chart_frontier.*", "chart_labels.frontier")
page.provenance()
