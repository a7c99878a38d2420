# %% [markdown]
# # Table 7. Calibrated slopes
#
# Level 5 does not cost the two sources the same. So the authors measure each level's **loss**: the
# share of a model's accuracy that goes when it gets the damaged source alone. An arm's **slope** is
# the line through the origin from loss to median shift. If the text arm's is steeper, the model
# leaves the text more readily for the same harm.
#
# The interval of the difference resamples pairs and takes the losses as known, so it understates
# the uncertainty. It needs 30 pairs.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import calibration, views

page = Page("conflict", "slopes", out, models, width)
table = page.both(calibration.slopes)
calibrated = set(views.of_kind(table, "run").get("model", ()))
if lacking := [model for model in views.note_absent(page, "margin") if model not in calibrated]:
    page.needs(
        f"No slopes for {', '.join(lacking)}. They take the single-channel control, and a model "
        f"that solves at least {calibration.LEAST_ACCURACY}% of clean problems in each channel and "
        "fewer damaged ones.",
        "conflict: {controls: [single_channel]}",
    )
views.say_run(
    page,
    table,
    lambda row, found: f"the text slope less the image slope is {found}, on {views.pairs(row.n)}.",
    "+.2f",
)
released = views.of_kind(table, "recomputed")
if len(released):
    page.say(
        "For the authors' models, the text slope is the steeper in "
        f"{(released['value'] > 0).sum()} "
        f"of {len(released)} cases."
    )
views.show_table(
    page,
    table,
    {"image_slope": "", "text_slope": "", "value": "Difference", "n": ""},
    "Nats per token of shift for a whole loss of accuracy.",
    default_format=".3f",
)

# %% [markdown]
# ## What the damage costs
#
# The authors' GSM8K control allowed the image channel 512 tokens and the text channel 256. A model
# that writes at length loses accuracy to the limit, which affects its slopes. A run allows both
# channels the same.

# %%
accuracy = page.both(calibration.single_channel)
views.show_table(
    page,
    views.levels_across(accuracy, ["kind", "source", "model", "arm", "n"]),
    {"arm": "Channel", "n": "Problems", **views.LEVEL_HEADERS},
    "Problems solved (%) from one channel alone.",
    "accuracy",
)
views.show_table(
    page,
    views.levels_across(page.recomputed("survival"), ["source", "arm"]),
    {"arm": "Channel", **views.LEVEL_HEADERS},
    "Characters that survive (%), as published. The authors read the images with Tesseract.",
    "survival",
)
page.claims("slopes.*")
page.provenance()
