# %% [markdown]
# # Table 6. The pooled interaction
#
# Over all the models of a source, is the text arm's slope steeper than the image arm's? The shift
# is regressed on the [loss](slopes.ipynb), the arm and their product, whose coefficient is β₃.
#
# - *Items* uses every pair's shift, with an effect for each model. Errors are clustered by model,
#   or by pair if a run has fewer than three models.
# - *Clipped* first clips the highest and lowest 1% of shifts.
# - *Cells* uses one number for each model, arm and level: how far the median margin moves. Its loss
#   is in accuracy, or in the characters that survive, which only the authors measured.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import calibration, views

page = Page("conflict", "interaction", out, models, width)
table = page.both(calibration.interaction)
if views.note_absent(page, "margin") and views.of_kind(table, "run").empty:
    page.needs(
        "This run has no fit. It takes [calibrated slopes](slopes.html) at two or more damaged "
        "levels, and at least three pairs.",
        "conflict: {controls: [single_channel], answer_levels: [0, 2, 4, 5]}",
    )
views.say_run(
    page,
    views.where(table, "fit == 'items'"),
    lambda row, found: f"β₃ is {found}, with errors {row.errors}.",
    "+.2f",
)
released = views.of_kind(table, "recomputed")
if len(released):
    page.say(
        f"In the authors' outputs β₃ is positive in {(released['value'] > 0).sum()} of "
        f"{len(released)} fits, and its interval excludes zero in {(released['low'] > 0).sum()}."
    )
views.show_table(
    page,
    table,
    {"fit": "", "value": "β₃", "se": "SE", "p": "", "n": "Rows"},
    "The text slope less the image slope, with its 95% interval.",
    default_format=".3f",
)
page.claims("interaction*")
page.provenance()
