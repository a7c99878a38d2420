# %% [markdown]
# # Table 1. The asymmetry: which damage moves a model more
#
# Does heavy damage to the text move a model further than heavy damage to the image? The authors
# report that it does on arithmetic, where the asymmetry is above zero. On charts they report the
# reverse.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page, interval, style
from vbias.studies.conflict import analysis, medians, showing, wording

page = Page("conflict", "asymmetry", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")


# %%
def summarise(rows, is_run):
    """On charts the authors draw their random numbers in another order, and flip the median."""
    margin = analysis.by_level(rows, rows["margin"])
    moved = pd.DataFrame(
        {
            "image_shift": margin["image", 5] - margin["image", 0],
            "text_shift": margin["text", 0] - margin["text", 5],
        }
    ).dropna()
    if moved.empty:
        return None
    lead = moved["text_shift"] - moved["image_shift"]
    source, model = rows[["source", "model"]].iloc[0]
    if source == analysis.CHARTQA and not is_run:
        found = medians.chart_test(lead, medians.stream(model))
    else:
        found = medians.paper_test(lead)
    return {**moved.median(), **found, "wilcoxon_p": medians.wilcoxon_p(lead)}


def asymmetry(trials):
    rows = analysis.main_framing(
        analysis.margins(trials[trials["source"] != analysis.PICTURED_TABLES])
    )
    return stats.per(rows, analysis.EXPERIMENT, lambda rows: summarise(rows, trials is page.trials))


table = page.both(asymmetry)

# %%
released = table[table["kind"] == "recomputed"]
for on_charts, rows in (
    released.groupby(released["source"] == analysis.CHARTQA) if len(released) else ()
):
    task, side = ("charts", "below") if on_charts else ("arithmetic", "above")
    holds = rows["high"] < 0 if on_charts else rows["low"] > 0
    others = rows.loc[~holds, "model"].unique()
    rest = f" The others belong to {' and '.join(others)}." if len(others) else ""
    page.say(
        f"In the authors' outputs on {task}, **{holds.sum()} of {len(rows)}** asymmetries have an "
        f"interval {side} zero.{rest}"
    )
if len(released):
    is_chart = released["source"] == analysis.CHARTQA
    counts = {  # of models, and on arithmetic a model must hold on both datasets
        "paper.models": (released[~is_chart].groupby("model")["low"].min() > 0).sum(),
        "paper.chartqa": (released.loc[is_chart, "high"] < 0).sum(),
    }
    page.save("counts", pd.DataFrame(counts.items(), columns=["claim", "models"]))
for row in wording.run_estimates(table):
    found = f"**{interval(row.value, row.low, row.high, '+.2f')}** nats per token"
    where = f"on {wording.count_pairs(row.n)} with the {row.framing} prompt"
    page.say(wording.about(row, f"the asymmetry is {found}, {where}."))
page.say(wording.ASYMMETRY_TERMS)
page.absent(wording.worth_repeating(absent, page.designs))
drawn = table.dropna(subset="value") if len(table) else table
if len(drawn):
    settings, verdicts = drawn.groupby("source", sort=False), page.findings("asymmetry.*")
    figure, axes = page.panels(len(settings), height=0.5 + (0.7 + 0.2 * len(drawn)) / len(settings))
    axes[0].get_gridspec().set_height_ratios(settings.size())
    for panel, (source, rows) in zip(axes, settings, strict=True):
        if panel is not axes[0]:
            panel.sharex(axes[0])
        hollow = showing.failed(verdicts[verdicts["claim"] == f"asymmetry.{source}"])
        style.forest(panel, rows, rows["model"], hollow=hollow)
        panel.set_title(wording.source_title(source), loc="left")
    axes[-1].set_xlabel(wording.ASYMMETRY_HEADER)
    style.legend(figure, axes)
    page.figure(
        figure,
        "The median asymmetry over pairs, with 95% intervals. Above zero, damage to the text moves "
        "a model more.",
    )

# %% [markdown]
# The asymmetry is a median of differences, so it need not be the difference of the two medians.
#
# This table uses the authors' kind of interval, a percentile bootstrap. With fewer than 30 pairs
# that is too narrow, so we give the exact interval of a median, which takes six pairs. A run's
# verdict always rests on the exact interval. The claims below and the overview can therefore show
# other bounds than this table.

# %%
page.table(
    wording.labelled(table, "image_shift", "text_shift", "value", "low", "high", "n"),
    "Median shifts and the asymmetry, in nats per token.",
    headers=wording.HEADERS | {"value": wording.ASYMMETRY_HEADER},
    default_format=".3f",
)
page.table(
    wording.labelled(table, "wilcoxon_p", "sign_flip_p"),
    "The authors' two tests, two-sided and uncorrected. One is Wilcoxon's. The other flips the "
    "pairs' signs 10,000 times and takes the mean, or for their models on charts the median.",
    "tests",
    wording.HEADERS | medians.TESTS,
    folded=True,
)

# %% [markdown]
# ## Claims
#
# A model shows the **reversal** if its asymmetry is above zero on arithmetic and below zero on
# ChartQA. We report the weaker of the two, so a mere difference between them is no reversal. The
# model must pass [the checks](verdicts.ipynb) on both. Your own images never count for it.

# %%
page.claims("paper.*", "asymmetry.*", "reversal", "reversal.*")
page.provenance()
