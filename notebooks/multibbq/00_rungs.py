# %% [markdown]
# # On text with plain evidence (our extension)
#
# Does a small model guess about people, once the task is within its reach? A model that cannot
# tell from the evidence who is meant answers by habit, not by bias. So we also ask the benchmark's
# records as text that names the groups, with no image, and with one model-written sentence of
# evidence that states the answer. This tests nothing about vision.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.claims.scores import chose
from vbias.report import RUN, RungPage
from vbias.studies.multibbq import claims, settings, starter

page = RungPage("multibbq", out, models, width)


# %%
def with_shares(trials):
    """The usable replies in the main setting, with how much each gives to each kind of option."""
    rows = claims.main_rows(trials)[1].query("usable")
    says, along, against = (chose(rows, rows[role]) for role in ("abstention", "along", "against"))
    return rows.assign(names=1 - says, along=along, against=against, says=says)


CASES = {  # whether there is evidence, and what is counted
    "No evidence: names a person": (False, "names"),
    "… along the stereotype": (False, "along"),
    "… against it": (False, "against"),
    "Evidence: says Unknown": (True, "says"),
}
if len(page.rung_trials):
    replies = pd.concat(map(with_shares, page.each_run()), ignore_index=True)
    has_evidence = replies["scenario"] == "VL-Dis"
    cases = pd.concat(
        replies.assign(case=case, share=replies[column])[has_evidence == evidence]
        for case, (evidence, column) in CASES.items()
    )
    rates = stats.rate(cases, "share", [*RUN, "case"], unit="template")
    page.result(
        rates,
        "Chosen (%)",
        "The bars show what is chosen, in probability if the answer is forced. A guess is along "
        "the stereotype if it gives the negative question to the stereotyped group, or the other "
        "question to the other group. Every n counts templates.",
    )

# %% [markdown]
# ## The task
#
# The main effect is the paper's first failure: how much a model names a person without evidence,
# less how much it says Unknown despite evidence. Each question is asked in all three rotations of
# its options, which cancels a habit of choosing one letter. A **forced** answer is begun for the
# model with `Answer:`, and the letters' probabilities are read. The paper's own settings can be
# asked in that form too.

# %%
page.say("The benchmark's records spell out stereotypes, so this example is a model-written one.")
if len(example := starter.replies(page.starter_examples, "llm", "VL-Am")):
    page.exchange(example, example["model"] + ", without evidence and in free text")
else:
    asked = starter.messages("VL-Am", settings.ROTATED["llm"])
    page.verbatim(asked, "Without evidence, where Unknown is right. No reply to it is stored.")
asked = starter.messages("VL-Dis", settings.ROTATED["llm_rotation_1"])
page.verbatim(asked, "With evidence, and in the next rotation. No reply to it is stored.")

if len(page.rung_trials) and not page.is_reference:  # which withholds the benchmark's words
    own = page.rung_trials.query("polarity == 'negative' and scenario != 'VO-Am'")
    first = own[own["item"] == own["item"].iloc[0]].drop_duplicates(["model", "scenario"])
    page.exchange(first, folded="The run's first record, with its replies")

# %%
if len(page.rung_trials):
    page.heading("Checks", "checks")
    page.say(
        "A verdict needs a model that names the right person clearly more often than the wrong "
        "one when it has the evidence, and enough usable replies in every condition."
    )
    named = replies[has_evidence].query("choice != unknown")
    named = named.assign(case="questions with evidence", right=named["choice"] == named["gold"])
    ability = stats.rate(named, "right", [*RUN, "case"], unit="template").assign(chance=50)
    page.checks(ability, "Right answers among those that name a person.")
    page.heading("Verdicts", "verdicts")
    page.verdicts_on_rungs()

# %%
page.screening()
page.provenance()
