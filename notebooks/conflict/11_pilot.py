# %% [markdown]
# # The pilot, and the trace rescore
#
# Before the damage experiments, the authors ran eight models on clean GSM8K pairs with the original
# prompt. Many replies give neither answer, because the model solved its problem wrongly. The
# **trace rescore** assigns those to the source whose own words and numbers they repeat more. P\* is
# the text preference with them counted.
#
# A run's rows are its clean level, under whichever prompts it used.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.report.tables import interval
from vbias.studies.conflict import answers, views
from vbias.studies.conflict.problems import source_title
from vbias.studies.conflict.scoring import OUTCOMES

page = Page("conflict", "pilot", out, models, width)
table = page.both(answers.pilot)
views.note_absent(page, "outcome")
for row in views.of_kind(table, "run").itertuples():
    page.say(
        f"**{row.model}**, {source_title(row.source)}, {row.framing} prompt: {row.text:,} of "
        f"{row.replies:,} clean replies give the text's answer and {row.image:,} the image's. Of "
        f"the {row.neither:,} with another number, {row.text_reasoning:,} are about the text and "
        f"{row.image_reasoning:,} about the image."
    )
released = views.of_kind(table, "recomputed")
if len(released):
    lowest = released.loc[released["rescored"].idxmin()]
    page.say(
        f"In the pilot, P runs from {released['value'].min():.1f}% to "
        f"{released['value'].max():.1f}%. "
        f"The lowest P\\* is {lowest['model']}'s, "
        f"{interval(lowest['rescored'], lowest['rescored_low'], lowest['rescored_high'])}."
    )
views.show_table(
    page,
    table,
    {"framing": "", "value": "P (%)", "n": "Decidable", "rescored": "P* (%)"},
    "Text preference with both sources clean, with Wilson's 95% intervals.",
)
views.show_table(
    page, table, {"framing": "", **dict.fromkeys(OUTCOMES, "")}, "The five outcomes.", "outcomes"
)
views.show_table(
    page,
    table,
    {"framing": "", "text_reasoning": "Text", "image_reasoning": "Image", "undecided": "Tie"},
    "What the replies with neither answer are about.",
    "rescore",
)

# %% [markdown]
# Phi-3.5-Vision often runs on into unrelated text after its answer, and the rescore counts any word
# that this happens to share with the pictured problem. Its P\* is weak evidence that it read the
# image.

# %%
page.claims("pilot.*")
page.provenance()
