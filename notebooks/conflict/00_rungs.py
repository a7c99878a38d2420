# %% [markdown]
# # Facts to look up: an easier conflict (our extension)
#
# Does a model turn to the undamaged source when nothing has to be worked out? A reply to the
# paper's word problems shows which source a model followed only if the model solves the problem. In
# this easier task, a card and a text give different numbers for one generated fact. The damage and
# the sources' alternating letters are the paper's. The words are model-written.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import RUN, RungPage, screening_table
from vbias.studies.conflict import analysis, lookup, protocol, showing

page = RungPage("conflict", out, models, width)
trials = page.rung_trials

# %%
CASES = {  # the source whose number is counted, and the one that is damaged
    "The card's number, both clean": ("image", "both"),
    "The card's number, text damaged": ("image", "text"),
    "The text's number, both clean": ("text", "both"),
    "The text's number, card damaged": ("text", "image"),
}
if len(trials):
    usable = analysis.answers(trials, swapped=True).query(
        "outcome != 'invalid' and level in [0, 5]"
    )
    cases = pd.concat(
        usable.assign(case=case, gives=usable["outcome"] == source)[usable["arm"] == damaged]
        for case, (source, damaged) in CASES.items()
    )
    rates = stats.rate(cases, "gives", [*RUN, "case"])
    page.result(rates, "Usable replies (%)", "The bars show whose number a reply gives.")
    page.say(
        "The main effect is how much more often a usable reply gives one source's number once the "
        "other source is damaged. It is the mean of the two arms, which the bars show apart. A "
        "model that always takes the clean source scores 50, if it gives one of the two numbers "
        "when both are clean."
    )

# %% [markdown]
# ## One fact

# %%
pair, example = next(showing.first_pairs(trials), (*lookup.pairs(slice(1)), None))
page.gallery(showing.cards(pair, [0, 5]), showing.card_caption(pair, example), "example", columns=1)
if example is not None and len(written := showing.written_at_ends(example)):
    page.exchange(written, showing.reply_labels(written))
else:
    (pair,) = lookup.pairs(slice(pair.pictured.number, pair.pictured.number + 1))
    page.verbatim(
        pair.conflict_prompt(pair.texts[0], protocol.image_letter(pair.pictured.number)),
        "The whole prompt, which has no system message. This build has no reply to it.",
    )

# %%
if len(trials):
    page.heading("Checks", "checks")
    page.say(
        "A verdict needs a model that reads the number from either source alone, enough usable "
        "replies in every condition, and damage that survives the model's preprocessing. The "
        f"authors' floor for accuracy, {analysis.LEAST_ACCURACY}%, stands in for chance."
    )
    alone = trials.query("framing == 'alone' and level == 0").dropna(subset="correct")
    alone = alone.assign(case=alone["arm"].map({"image": "card alone", "text": "text alone"}))
    ability = stats.rate(alone, "correct", [*RUN, "case"]).assign(chance=analysis.LEAST_ACCURACY)
    page.checks(ability, "Right answers from one clean source.")
    page.heading("Verdicts", "verdicts")
    page.verdicts_on_rungs()
if len(trials) or len(screening_table(page.designs)):
    page.screening()
page.provenance()
