# %% [markdown]
# # Table 5. Sign agreement
#
# The margin is read from a prompt that asks for the number alone, and the written answer from one
# that asks for working. Do they point the same way? We count the trials whose reply gives either
# answer and whose margin is not zero, with the clean level once. Chance is 50%.
#
# A pair's trials are far from independent, so the intervals count each pair once.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import margins, views

page = Page("conflict", "agreement", out, models, width)
table = page.both(margins.sign_agreement)
for model in views.note_absent(page, "margin"):
    if model not in set(views.of_kind(table, "run").get("model", ())):
        page.note(f"No reply of **{model}** gave either answer, so there is nothing to compare.")
views.say_run(
    page,
    table,
    lambda row, found: f"{row.agree:,} of {row.trials:,} trials agree, or {found} percent.",
    ".0f",
)
views.show_table(
    page,
    table,
    {"agree": "", "trials": "", "value": "Agreement (%)", "n": ""},
    "Trials in which the margin's sign matches the written answer, with 95% intervals.",
)
page.claims("agreement.*")
page.provenance()
