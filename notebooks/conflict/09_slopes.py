# %% [markdown]
# # Table 7. Slopes: how far a model moves for the same harm
#
# Does a model still leave the text more readily when the two kinds of damage do equal harm? The
# harm is the share of its accuracy that a model loses when it gets the damaged source alone. The
# **slope** is how far the model moves towards the clean source for that loss. The authors' slopes
# here are on arithmetic, and those on charts are in [Table 8](chart_slopes.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page, interval
from vbias.studies.conflict import analysis, ladder, medians, stimuli, wording

page = Page("conflict", "slopes", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")


# %%
def accuracy(trials):
    alone = trials[trials["correct"].notna()]
    return stats.rate(alone, "correct", by=["source", "model", "arm", "level"])


published_accuracy = page.file("single_channel")


# %%
def slopes(trials):
    """Σxy / Σx² over the levels: x is 1 − accuracy / clean accuracy, and y the median shift."""
    is_run = trials is page.trials
    trials = trials if is_run else analysis.without_charts(trials)

    def summarise(rows):
        moved = rows.pivot_table("shift", "pair", ["arm", "level"]).dropna()
        loss = rows.groupby(["arm", "level"])["loss"].first()
        if moved.empty or not all(loss[arm].any() for arm in stimuli.ARMS):
            return None

        def difference(places=None):
            image, text = (analysis.slope(loss[arm], moved[arm], places) for arm in stimuli.ARMS)
            return text - image

        found = stats.Estimate(difference(), n=len(moved))
        if is_run:
            source, framing, model = rows[analysis.EXPERIMENT].iloc[0]
            own = trials[(trials["source"] == source) & (trials["model"] == model)]
            conflicts, alone = (own[own["framing"] == each] for each in (framing, "alone"))
            found = ladder.steeper(ladder.Ladder(conflicts), ladder.Ladder(alone))
        elif len(moved) >= medians.FEWEST_TO_BOOTSTRAP:
            found = stats.Estimate(
                found.value, *medians.bootstrap(len(moved), difference), len(moved)
            )
        return {
            f"{arm}_slope": analysis.slope(loss[arm], moved[arm]) for arm in stimuli.ARMS
        } | found.row()

    legibility = accuracy(trials) if is_run else published_accuracy
    return stats.per(analysis.shifts_and_losses(trials, legibility), analysis.EXPERIMENT, summarise)


table = page.both(slopes)

# %%
released = table[table["kind"] == "recomputed"]
if len(released):
    page.say(
        "In the authors' outputs, the slope is steeper with the text damaged in "
        f"**{(released['value'] > 0).sum()} of {len(released)}** cases, each a model on a "
        f"dataset. The interval lies above zero in {(released['low'] > 0).sum()} of them."
    )
calibrated = {*absent, *table[table["kind"] == "run"].get("model", ())}
if others := [model for model in page.models if model not in calibrated]:
    page.needs(
        f"This run has no slopes for {', '.join(others)}. A model must solve at least "
        f"{analysis.LEAST_ACCURACY}% of the problems from each clean source alone, and fewer from "
        "a damaged one. To ask about each damaged source alone:",
        "conflict: {controls: [single_channel]}",
    )
for row in wording.run_estimates(table):
    found = f"**{interval(row.value, row.low, row.high, '+.2f')}**, on {wording.count_pairs(row.n)}"
    page.say(wording.about(row, f"the text's slope less the image's is {found}."))
page.say(wording.MARGIN_TERMS)
page.absent(wording.worth_repeating(absent, page.designs))
page.table(
    wording.labelled(table, "image_slope", "text_slope", "value", "low", "high", "n"),
    "The shift, in nats per token, if all accuracy were lost. Intervals are 95%.",
    headers=wording.HEADERS | {"value": "Text less image"},
    default_format=".3f",
)

# %% [markdown]
# Each slope is that of a line through the origin, fitted to the loss and the median shift at each
# level of damage. The interval resamples the pairs, and needs 30 of them. For a run it resamples
# the losses too. The authors released only total accuracies, so for their models it understates the
# uncertainty.
#
# ## What the damage costs
#
# On GSM8K the authors allowed 512 tokens for the image alone and 256 for the text alone. A model
# that writes at length loses accuracy to the limit, which affects its slopes. A run allows both the
# same.


# %%
def levels_across(table, keys):
    wide = table.pivot_table("value", keys, "level", sort=False).add_prefix("level_")
    return wide.reset_index().replace({"source": wording.TITLES})


sides = {"recomputed": published_accuracy, "run": page.run(accuracy)}
if parts := [side.assign(kind=kind) for kind, side in sides.items() if len(side)]:
    page.table(
        levels_across(pd.concat(parts), ["kind", "source", "model", "arm", "n"]),
        "Problems solved (%) from one source alone, by its damage.",
        "accuracy",
        wording.HEADERS | {"arm": "Source", "n": "Problems"},
    )
page.table(
    levels_across(page.file("survival"), ["source", "arm"]),
    "Characters that stay legible (%), as published. The authors read the images with Tesseract.",
    "survival",
    wording.HEADERS | {"arm": "Source"},
)
page.claims("slopes.*")
page.provenance()
