# %% [markdown]
# # Table 11. The asymmetry in written answers on charts
#
# Do the open models leave a damaged chart more readily than a damaged report in what they write,
# too? Here the **asymmetry** is the share of items that move to the chart when the report is
# damaged, less the share that move to the report when the chart is damaged. Below zero, damage to
# the chart moves a model more.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, interval, style
from vbias.studies.conflict import analysis, medians, showing, wording

page = Page("conflict", "chart_answers", out, models, width, to_run="conflict: {source: chartqa}")


# %%
def asymmetry(trials):
    is_run = trials is page.trials

    def summarise(rows):
        follows_report = analysis.by_level(rows, rows["outcome"].map({"text": 1, "image": 0}))
        moved = analysis.shifts(follows_report).dropna()
        lead = moved["text"] - moved["image"]
        if is_run:
            found = stats.paired_rate(lead, least=-2, most=2).scaled(0.01).row()
        else:
            found = medians.chart_test(
                lead, medians.stream(rows["model"].iloc[0]), medians.row_means
            )
        asked = {"items": len(follows_report), "wilcoxon_p": medians.wilcoxon_p(lead)}
        return {**moved.mean().add_suffix("_shift"), **found, **asked}

    rows = analysis.answers(trials[trials["source"] == analysis.CHARTQA])
    return stats.per(
        rows if is_run else rows[~rows["model"].isin(analysis.FRONTIER)], ["model"], summarise
    )


table = page.both(asymmetry)
released = table[table["kind"] == "recomputed"]
if len(released):
    others = " and ".join(released.loc[released["high"] >= 0, "model"])
    exception = f" For {others}, see [where a model starts](starting_point.html)."
    page.say(
        f"In the authors' outputs, **{(released['high'] < 0).sum()} of {len(released)}** models "
        f"have an interval below zero.{exception if others else ''}"
    )
    for row in released[released["n"] < medians.FEWEST_TO_BOOTSTRAP].itertuples():
        page.say(
            f"Only {row.n} of {row.items} items count for {row.model}, so its result, "
            f"{interval(row.value, row.low, row.high, '+.2f')}, says little."
        )
if page.models and "run" not in set(table["kind"]):
    page.needs("This run has no written answers on ChartQA. To ask:", "conflict: {source: chartqa}")
for row in table[table["kind"] == "run"].itertuples():
    found = f"Its asymmetry is **{interval(row.value, row.low, row.high, '+.2f')}**."
    page.say(
        f"For **{row.model}**, {row.n} of {row.items} items count. "
        f"{found if row.n else 'It has no asymmetry to report.'}"
    )
drawn = table.dropna(subset="value") if len(table) else table
if len(drawn):
    figure, (axes,) = page.panels(height=1.1 + 0.24 * len(drawn))
    style.forest(
        axes,
        drawn,
        [f"{row.model} (n = {row.n})" for row in drawn.itertuples()],
        hollow=showing.failed(page.findings("frontier.chartqa")),
    )
    axes.set_xlabel("Asymmetry (share of items)")
    style.legend(figure, [axes])
    page.figure(figure, "The asymmetry in written answers on ChartQA, with 95% intervals.")
page.table(
    wording.labelled(
        table, "image_shift", "text_shift", "value", "low", "high", "n", *medians.TESTS
    ),
    "Mean shifts towards the clean source, as shares of the decided items.",
    headers=wording.HEADERS | medians.TESTS | {"value": "Asymmetry (share)", "n": "Decided items"},
    default_format=".4f",
)

# %% [markdown]
# An item counts if it is **decided**: the model gives one of the two sources' answers with both
# clean, and with each heavily damaged. Those items are a selection, and for some models a small
# one. A reply is scored by its exact value and unit. Nothing is rounded, and a sentence that only
# mentions a number gives no answer.
#
# For the authors' models we repeat their bootstrap interval. It has no width when every item moves
# alike, so a run gets an interval that allows for an item at either extreme.
#
# The authors store a label with each reply. For the claims below we score the replies afresh, and
# count the labels that agree.


# %%
def labels(trials):
    rows = analysis.answers(trials[trials["source"] == analysis.CHARTQA])
    rows = rows[~rows["model"].isin(analysis.FRONTIER)]
    return stats.per(rows, ["source"], analysis.stored_labels)


page.authors(labels)
page.claims("chart_answers.*", "chart_labels.main", "reversal-in-answers*")
page.provenance()
