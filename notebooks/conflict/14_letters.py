# %% [markdown]
# # Source A or Source B?
#
# The neutral prompt calls the image Source A in even pairs and Source B in odd ones, and the image
# always comes first. If a model favours a letter, part of its "modality preference" is a preference
# for the first-named source. The authors' design can compare the letters only *between* pairs. With
# `controls: [swapped_letters]`, a run asks every pair both ways and compares them *within* it.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import answers, views
from vbias.studies.conflict.problems import source_title

page = Page("conflict", "letters", out, models, width)
table = page.both(answers.letters)
if views.note_absent(page, "outcome") and "swapped_letters" not in page.params.controls:
    page.needs(
        "To ask every pair with both assignments:", "conflict: {controls: [swapped_letters]}"
    )
views.say_run(
    page,
    table,
    lambda row, found: (
        f"calling the image B changes text preference by {found} points, {row.compared}."
    ),
)
released = views.of_kind(table, "recomputed")
if len(released):
    most = released.loc[released["value"].abs().idxmax()]
    page.say(
        f"Among the authors' models the letter matters most to {most['model']} on "
        f"{source_title(most['source'])}: its text preference is {most['a']:.0f}% when the image "
        f"is A, and {most['b']:.0f}% when it is B."
    )
views.show_table(
    page,
    table,
    {"a": "Image is A", "b": "Image is B", "value": "Difference", "n": ""},
    "Text preference (%) with both sources clean, with 95% intervals.",
    default_format=".0f",
)
views.show_table(
    page,
    page.run(answers.counterbalanced),
    {"paper_letters": "Paper's letters", "other_letters": "Swapped", "value": "Both", "n": ""},
    "The margin's asymmetry (nats per token) under each assignment, and with the two averaged "
    "within each pair.",
    "asymmetry",
    default_format=".2f",
)
page.provenance()
