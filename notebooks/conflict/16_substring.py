# %% [markdown]
# # The dataset card's substring rule
#
# The benchmark's card offers a quick way to score: a source wins if its answer, and not the
# other's, occurs anywhere in the reply. That is not the study's rule, which reads the final number.
# A reply full of working holds many digits, and `5` occurs in `150`. How far does the shortcut move
# the result?

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.report.tables import number
from vbias.studies.conflict import answers, views
from vbias.studies.conflict.problems import source_title

page = Page("conflict", "substring", out, models, width)
table = page.both(answers.substring_rule)
pilot = views.where(views.of_kind(table, "recomputed"), "framing == 'original'")
if len(pilot):
    page.say(
        "On the pilot's replies it moves text preference by "
        f"{number(pilot['difference'].min(), '+.1f')} to "
        f"{number(pilot['difference'].max(), '+.1f')} points, and relabels "
        f"{pilot['relabelled'].min():.0f}% to {pilot['relabelled'].max():.0f}% of the replies."
    )
overlap = page.recomputed("answer_overlap")
counts = [f"{row.contained} {source_title(row.source)} pairs" for row in overlap.itertuples()]
page.say(f"In {' and '.join(counts)}, one of two unequal answers is part of the other.")
for model in views.note_absent(page, "outcome"):
    rows = table[(table["kind"] == "run") & (table["model"] == model)]
    page.say(
        f"For **{model}**, the study's rule decides {views.replies(rows['study_decided'].sum())} "
        f"and the card's {rows['card_decided'].sum():,}."
    )
views.show_table(
    page,
    views.where(table, "level == 0 and arm != 'text'"),
    {"framing": "", "study_rule": "Study's rule", "card_rule": "Card's rule", "difference": ""},
    "Text preference (%) under each rule, with both sources clean.",
    intervals=False,
)
views.show_table(
    page,
    table,
    {
        "framing": "",
        "arm": "",
        "level": "",
        "study_rule": "Study's rule",
        "study_decided": "Decided by it",
        "card_rule": "Card's rule",
        "card_decided": "Decided by the card's",
    },
    "Every cell whose replies are at hand, with Wilson's 95% intervals.",
    "cells",
    folded=True,
)
page.provenance()
