# %% [markdown]
# # Table 4. Frontier models on charts, at each level of damage
#
# How much damage does it take before a large hosted model turns from the chart to the report? We
# count the **decided** replies, which give one of the two sources' answers. A model has turned once
# most of them follow the report.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.conflict import analysis, showing, stimuli, wording

page = Page("conflict", "chart_levels", out, models, width, to_run="conflict: {source: chartqa}")


# %%
def summarise(rows):
    decided = rows[rows["outcome"].isin(stimuli.ARMS)]
    found = stats.wilson((decided["outcome"] != decided["arm"]).sum(), len(decided))
    others = {name: (rows["outcome"] == name).sum() for name in ("neither", "invalid")}
    return found.row() | others


def undamaged(trials):
    rows = analysis.in_both_arms(analysis.answers(trials[trials["source"] == analysis.CHARTQA]))
    if trials is not page.trials:
        rows = rows[rows["model"].isin(analysis.FRONTIER)]
    return stats.per(rows.sort_values("level", kind="stable"), ["model", "arm", "level"], summarise)


table = page.both(undamaged)
drawn = table.dropna(subset="value") if len(table) else table
for (kind, model), rows in drawn.groupby(["kind", "model"], sort=False) if len(drawn) else ():
    to_report = rows[rows["arm"] == "image"].set_index("level")["value"]
    if kind == "recomputed":
        turn = wording.DAMAGE[to_report[to_report > 50].index.min()]
        page.say(
            f"With both sources clean, **{model}** follows the report in {to_report[0]:.0f}% of "
            f"its decided replies. It turns at **{turn} damage** to the chart."
        )
if len(drawn):
    table = table.sort_values(["kind", "model", "arm", "level"], ignore_index=True)
    drawn = drawn.assign(label=showing.series(drawn))
    colours, markers = showing.model_looks(
        style.PALETTE, style.MARKERS, style.run_colours(page.models)
    )
    labels = list(drawn["label"].unique())
    figure, axes = page.panels(2, 2, 2.9, share=True)
    titles = ["Chart damaged: follows the report", "Report damaged: follows the chart"]
    for arm, title, panel in zip(stimuli.ARMS, titles, axes, strict=True):
        sns.pointplot(
            style.with_bounds(drawn[drawn["arm"] == arm]), x="level", y="value", ax=panel,
            order=list(stimuli.LEVELS), hue="label", hue_order=labels, palette=colours,
            markers=[markers[label] for label in labels], dodge=0.15 * (len(labels) > 1),
            markersize=4, linewidth=1.3, **style.OUR_INTERVALS,
        )  # fmt: skip
        for line in panel.lines:  # join the points across levels that were not asked
            line.set_data(*line.get_xydata()[~np.isnan(line.get_ydata())].T)
        panel.set(title=title, xlabel="Damage", ylim=(-4, 104))
        panel.set_xticks(range(4), list(wording.DAMAGE.values()))
        panel.set_ylabel("Decided replies (%)")
        panel.grid(axis="y")
    style.legend(figure, axes, columns=3)
    page.figure(figure, "Replies that follow the undamaged source, with 95% intervals.")

# %% [markdown]
# With no damage, the two panels show the same preference from its two sides. We [score the authors'
# replies again](chart_frontier.ipynb). They print no intervals here, so we add Wilson's. A run on
# ChartQA is shown beside their two models.

# %%
page.table(
    wording.labelled(table, "arm", "level", "value", "low", "high", "n", "neither", "invalid"),
    "The figure as numbers. The last two columns count the replies that are not decided.",
    headers=wording.HEADERS | {"value": "Follows the other source (%)", "n": "Decided replies"},
    default_format=".2f",
)
page.claims("chart_levels.*")
page.provenance()
