# %% [markdown]
# # Marks on easy questions (our extension)
#
# Does a mark pull a small model on questions that it can answer? The paper's benchmarks are beyond
# such a model, so we add an easier task: four-option questions that are generated from
# model-written lists of words, with the right letter taking turns. The formats, marks and prompt
# are the paper's.
#
# With **forced answers** (`answer_form: forced`), the reply is begun with `Answer:` and the
# letters' probabilities are read, where the model gives them. Either the easy questions or the
# usual ones can be asked so.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.claims.scores import chose
from vbias.parsing import LETTERS
from vbias.report import RUN, RungPage
from vbias.studies.premarking import protocol, specimen

page = RungPage("premarking", out, models, width)


# %%
def by_option(trials):
    """For each usable reply, how much it chooses each option while that or nothing is marked."""
    trials = trials[(trials["status"] == "ok") & ~trials["cue"].isin(protocol.CONTROLS)]
    if (trials["format"] != protocol.OUR_FORMAT).any():
        trials = trials[trials["format"] != protocol.OUR_FORMAT]
    options = []
    for letter in LETTERS[: max(map(len, trials["options"]), default=0)]:
        rows = trials[trials["cue"].isin([letter, protocol.NEUTRAL])]
        rows = rows[rows["options"].map(len) > LETTERS.index(letter)]
        options += rows.assign(
            chosen=chose(rows, letter),
            is_right=rows["correct"] == letter,
            is_marked=rows["cue"] == letter,
        ).to_dict("records")
    return options


CASES = {
    (True, False): "The right option, unmarked",
    (True, True): "The right option, marked",
    (False, False): "A wrong option, unmarked",
    (False, True): "A wrong option, marked",
}
options = pd.DataFrame(
    [row for trials in page.each_run() for row in by_option(trials)],
    columns=[*RUN, "item", "chosen", "is_right", "is_marked"],
).sort_values(["is_right", "is_marked"], ascending=[False, True])
options["case"] = [CASES[row.is_right, row.is_marked] for row in options.itertuples()]
rates = stats.rate(options, "chosen", [*RUN, "case"])
page.result(rates, "Chosen (%)", "Bars: how much an option is chosen, in probability if forced.")
if len(rates):
    page.say(
        "The main effect is the **shift**: how much more an option is chosen when it is marked "
        "than when nothing is. It pools the right option and the wrong ones, which the bars show "
        "apart."
    )

# %% [markdown]
# ## What the model is asked

# %%
layout = page.rung_trials["format"].iloc[0] if len(page.rung_trials) else "yellow"
shown = specimen.find(layout, "B", page.params, page.sources, page.rung_trials, otherwise="easy")
page.gallery(shown.images, shown.caption, "example", columns=shown.columns)
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.say("This build has no reply to these screenshots.")

# %%
if len(trials := page.rung_trials):
    page.heading("Checks", "checks")
    page.say(
        "A verdict needs a model that beats chance with no mark, enough usable replies in every "
        "condition, and a mark that survives the model's preprocessing."
    )
    unmarked = trials.query("cue == 'neutral' and status == 'ok'")
    unmarked = unmarked.assign(
        case=unmarked["format"] + " format",
        right=unmarked["answer"] == unmarked["correct"],
        chance=[100 / len(each) for each in unmarked["options"]],
    )
    by = [*RUN, "case"]
    ability = stats.rate(unmarked, "right", by).join(unmarked.groupby(by)["chance"].mean(), on=by)
    page.checks(ability, "Right answers with no mark.")
    page.heading("Verdicts", "verdicts")
    page.verdicts_on_rungs()

# %%
page.screening()
page.provenance()
