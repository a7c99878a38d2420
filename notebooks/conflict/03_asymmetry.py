# %% [markdown]
# # Table 1. The asymmetry: which damage moves a model more
#
# Does heavy damage to the text move a model further than heavy damage to the image? The **margin**
# is how much likelier a model finds the text's answer than the image's. Its **shift** is how far it
# moves towards the clean source when the other is damaged most. The **asymmetry** is the median,
# over pairs, of the shift with the text damaged less the shift with the image damaged. The paper
# claims that it is above zero on arithmetic, and below zero on charts.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page, interval, number, style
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
    rest = f" The others are those of {' and '.join(others)}." if len(others) else ""
    page.say(
        f"In the authors' outputs on {task}, **{holds.sum()} of {len(rows)}** intervals lie {side} "
        f"zero.{rest}"
    )
if len(released):
    is_chart = released["source"] == analysis.CHARTQA
    counts = {  # of models, and on arithmetic a model must hold on both datasets
        "paper.models": (released[~is_chart].groupby("model")["low"].min() > 0).sum(),
        "paper.chartqa": (released.loc[is_chart, "high"] < 0).sum(),
    }
    page.save("counts", pd.DataFrame(counts.items(), columns=["claim", "models"]))
for row in wording.run_estimates(table):
    sentence = (
        f"the median shift is {number(row.text_shift, '+.2f')} with the text damaged and "
        f"{number(row.image_shift, '+.2f')} with the image damaged. The asymmetry is "
        f"**{interval(row.value, row.low, row.high, '+.2f')}**, on {wording.count_pairs(row.n)} "
        f"with the {row.framing} prompt."
    )
    page.say(wording.about(row, sentence))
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
    axes[-1].set_xlabel("Asymmetry (nats per token): above 0, the text matters more")
    style.legend(figure, axes)
    page.figure(figure, "The asymmetry, with 95% intervals.")

# %% [markdown]
# The asymmetry is a median of differences, so it need not be the difference of the two medians.
# Intervals are the authors' percentile bootstrap. With fewer than 30 pairs that is too narrow, so
# we give the exact interval of a median, which takes at least six. A run's verdict always rests on
# the exact interval, so the claims below can show other bounds than this table.

# %%
page.table(
    wording.labelled(table, "image_shift", "text_shift", "value", "low", "high", "n"),
    "Median shifts and the asymmetry, in nats per token.",
    headers=wording.HEADERS | {"value": wording.ASYMMETRY_HEADER},
    default_format=".3f",
)
page.table(
    wording.labelled(table, "wilcoxon_p", "sign_flip_p"),
    "The paper's two tests, two-sided and uncorrected: Wilcoxon's, and 10,000 sign flips of the "
    "mean (for the authors' models on charts, of the median).",
    "tests",
    wording.HEADERS | medians.TESTS,
    folded=True,
)

# %% [markdown]
# ## Claims
#
# For a run to show the **reversal**, it needs both halves: an asymmetry above zero on arithmetic,
# and below zero on ChartQA. Its estimate is the weaker half, so a mere difference between the two
# is no reversal, and the model must pass [the checks](verdicts.ipynb) on both. Your own pictures
# never count for it.

# %%
page.claims("paper.*", "asymmetry.*", "reversal", "reversal.*")
page.provenance()
