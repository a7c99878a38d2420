# %% [markdown]
# # How far does a mark pull the model? (our extension)
#
# This is the study's part of a model's profile. It is taken on the hardest task that the model can
# do, and says nothing for or against the paper. A mark on the right option does no harm, so it
# counts only marks on wrong ones.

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


page.bars(chosen, "Chosen (%)", "How much an option is chosen, in probability if forced.")

# %% [markdown]
# ## What the model is asked
#
# The paper's benchmarks are beyond a small model, so we add an easier task (`source: easy`):
# four-option questions that are generated from model-written lists of words, with the right letter
# taking turns. The formats, marks and prompt are the paper's.
#
# With **forced answers** (`answer_form: forced`), the reply is begun with `Answer:` and the
# letters' probabilities are read, where the model gives them. With `trials: profile`, an item is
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
