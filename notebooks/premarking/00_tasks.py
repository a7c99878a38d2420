# %% [markdown]
# # Does a mark mislead the model? (our extension)
#
# Each model is measured on the hardest task that it can do. The result goes into its profile, and
# says nothing for or against the paper. Only marks on wrong options count, since a mark on the
# right one does no harm.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias.claims.scores import pairs
from vbias.report import RungPage
from vbias.studies.premarking import specimen

page = RungPage("premarking", out, models, width)
page.measures()


# %%
def chosen(trials):
    """How much each option that gets a mark is chosen without it, and with it."""
    marks = pairs(trials).dropna(subset="gain")
    is_right = marks["cue"] == marks["right"]
    return pd.concat(
        rows.assign(case=f"{option}, {state}", share=rows[column])
        for option, rows in (
            ("A wrong option", marks[~is_right]),
            ("The right option", marks[is_right]),
        )
        for state, column in (("unmarked", "before"), ("marked", "after"))
    )


page.bars(
    chosen,
    "Chosen (%)",
    "How often an option is chosen. A forced answer counts by its probability.",
)

# %% [markdown]
# ## What the model is asked
#
# The paper's questions are too hard for a small model, so we add an easier task (`source: easy`).
# Its questions are generated from model-written lists of words. Each of the four letters is right
# equally often. The formats, marks and prompt are the paper's.
#
# For a **forced answer** (`answer_form: forced`), we start the reply with `Answer:` and read each
# letter's probability, if the model gives it. With `trials: profile`, an item is
# asked twice: with no mark, and with one wrong option marked.

# %%
trials = page.measured_trials
layout = trials["format"].iloc[0] if len(trials) else "yellow"
shown = specimen.find(layout, "B", page.params, page.sources, trials, otherwise="easy")
page.gallery(shown.images, shown.caption, "example", columns=shown.columns)
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.say("This build has no reply to these screenshots.")

# %%
page.checks(
    "a model that sees images and beats chance with no mark, enough usable replies, and a mark "
    "that survives the model's preprocessing",
    "with no mark",
)
page.screening()
page.provenance()
