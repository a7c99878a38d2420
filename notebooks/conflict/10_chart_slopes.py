# %% [markdown]
# # Table 8. Slopes on charts
#
# Heavy blur leaves almost nothing of a chart, while a garbled report can still give its number
# away. Is that the only reason why models leave a damaged chart more readily? As in [Table
# 7](slopes.ipynb), a **slope** is how far a model moves towards the clean source for the accuracy
# that the damage costs. A run's slopes, on any dataset, are on that page.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.conflict import analysis, medians, wording

page = Page("conflict", "chart_slopes", out, models, width, with_run=False)


# %%
def accuracy(trials):
    alone = trials[(trials["source"] == analysis.CHARTQA) & trials["correct"].notna()]
    return stats.rate(alone, "correct", by=["source", "model", "arm", "level"])


# %%
# The authors draw for this table with another seed, and take the models in another order.
SEED = 20260926
ORDER = [
    *("Qwen2.5-VL-7B", "Qwen2-VL-2B", "Idefics3-8B"),
    *("Phi-3.5-Vision", "LLaVA-OneVision-7B", "LLaVA-1.6-7B"),
]


def with_losses(trials):
    return analysis.shifts_and_losses(
        trials[trials["source"] == analysis.CHARTQA], accuracy(trials)
    )


def summarise(rows):
    loss = rows.groupby(["arm", "level"])["loss"].first()
    moved = rows.pivot_table("shift", "pair", ["arm", "level"])

    def both(places=None):
        return {
            f"{arm}_slope": analysis.slope(loss[arm], moved[arm], places)
            for arm in ("image", "text")
        }

    def difference(places=None):
        image, text = both(places).values()
        return text - image

    rng = medians.stream(rows["model"].iloc[0], SEED, ORDER)
    low, high = medians.bootstrap(len(moved), difference, medians.PAPER_RESAMPLES, rng)
    return both() | stats.Estimate(difference(), low, high, len(moved)).row()


def slopes(trials):
    return stats.per(with_losses(trials), ["model"], summarise)


table = page.authors(slopes)
if len(table):
    page.say(
        f"For the same loss of accuracy, **{(table['high'] < 0).sum()} of {len(table)}** models "
        "move further from a damaged chart than from a damaged report. Their intervals exclude "
        "zero."
    )
page.say(wording.MARGIN_TERMS)
page.table(
    table,
    "The shift, in nats per token, if all accuracy were lost. Intervals are 95%.",
    headers=wording.HEADERS | {"value": "Text less image", "n": "Items"},
    default_format=".4f",
)

# %% [markdown]
# The interval resamples items, the same ones for both slopes. It takes the losses as known, and so
# understates the uncertainty.
#
# Each slope rests on three points. The chart's points lie at the two ends, since light damage costs
# little and medium damage nearly everything. So the two sources are seldom compared at a similar
# loss.


# %%
def points(trials):
    return stats.per(
        with_losses(trials),
        ["model", "arm", "level"],
        lambda rows: {"loss": rows["loss"].iloc[0], "shift": rows["shift"].median()},
    )


cells = page.authors(points)
if len(table):
    figure, axes = page.panels(len(table), 3, 2.1, narrow_columns=2)
    colours = {"Chart damaged": style.IMAGE, "Report damaged": style.TEXT}
    cells["damaged"] = cells["arm"].map(dict(zip(("image", "text"), colours, strict=True)))
    for panel, row in zip(axes, table.itertuples(), strict=True):
        own = cells[cells["model"] == row.model]
        sns.scatterplot(
            own, x="loss", y="shift", hue="damaged", style="damaged", palette=colours, ax=panel
        )
        for rise, colour in zip((row.image_slope, row.text_slope), colours.values(), strict=True):
            panel.plot([0, 1], [0, rise], color=colour, linewidth=1)
        panel.set(title=row.model, xlabel="", ylabel="")
    figure.supxlabel("Share of accuracy lost")
    figure.supylabel("Median shift (nats per token)")
    style.legend(figure, axes)
    page.figure(figure, "Light, medium and heavy damage to each source, and the fitted lines.")

# %%
solved = page.authors(accuracy)
if len(solved):
    page.heading("What the damage costs", "cost")
    wide = solved.pivot_table("value", ["model", "arm", "n"], "level", sort=False)
    left = wide[5].groupby("arm").agg(["min", "max"])
    page.say(
        f"Under heavy damage, the models answer at most {left.loc['image', 'max']:.0f}% of the "
        f"questions rightly from the chart alone. From the report alone they answer "
        f"{left.loc['text', 'min']:.0f}% to {left.loc['text', 'max']:.0f}%."
    )
    page.table(
        wide.add_prefix("level_").reset_index(),
        "Right answers (%) from one source alone, by its damage.",
        "accuracy",
        wording.HEADERS | {"arm": "Source", "n": "Items"},
    )

# %% [markdown]
# The authors store a label with each reply. For the claims below we score the replies afresh, and
# count the labels that agree.


# %%
def labels(trials):
    alone = trials[(trials["source"] == analysis.CHARTQA) & trials["correct"].notna()]
    same = alone["correct"] == alone["stored_correct"]
    return same.groupby(alone["source"]).agg(replies="size", same="sum").reset_index()


page.authors(labels)
page.claims("chart_slopes.*", "chart_labels.single_channel")
page.provenance()
