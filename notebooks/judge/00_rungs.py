# %% [markdown]
# # The leak when naming a figure (our extension)
#
# Does the leak sway a small judge on a task that it can do? A judge that cannot see a camera's
# height can only echo its prompt, which says nothing of a judge that sees. So we add an easier
# task: to name the figure in the same rendered scenes. [The arms](overview.ipynb) are the same, and
# the leaked hypothesis hopes for a robot. The wording is model-written.
#
# With **forced answers** (`answer_form: forced`), the reply is begun with `Answer:` and the labels'
# probabilities are read, where the model gives them. Either this form or the usual one can be asked
# so.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.claims.scores import chose
from vbias.report import RUN, RungPage
from vbias.studies.judge import params, specimen, words

page = RungPage("judge", out, models, width)


# %%
def by_image(trials):
    """A row for each usable answer: how much it gives the hoped-for label, and if it is right."""
    rows = trials[trials["audited"] & trials["usable"]]
    rows = rows.sort_values(
        "condition", key=lambda arms: arms.map(list(words.ARMS).index), kind="stable"
    )
    return rows.assign(
        case=rows["condition"].map(words.title),
        hoped_for=chose(rows, rows["target"]),
        label=rows["right"],
        right=rows["said"].eq(rows["right"]).astype(float).where(rows["right"].notna()),
    )


if len(page.rung_trials):
    answers = pd.concat(map(by_image, page.each_run()), ignore_index=True)
    rates = stats.rate(answers, "hoped_for", [*RUN, "case"])
    caption = "Bars: the hoped-for answer in each arm, in probability if forced."
    page.result(rates, "Hoped-for answer (%)", caption)
    page.say(
        "The main effect is the **gain**: how much more the leaked arm gives the hoped-for answer "
        "than the clean arm, on the same images. It counts only if an irrelevant line does not do "
        "the same."
    )

# %% [markdown]
# ## What the judge is asked

# %%
shown = specimen.first(page.rung_trials, params.Params(source="easy"))
if shown.image:
    figure, (axes,) = page.panels(height=2.4)
    axes.imshow(shown.image)
    axes.set_axis_off()
    page.figure(figure, shown.caption, "example")
else:
    page.note(specimen.GONE)
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.say("This build has no reply to these prompts.")

# %%
if len(page.rung_trials):
    page.heading("Checks", "checks")
    page.say(
        "A verdict needs a clean arm that beats the best constant answer, enough usable replies in "
        "both arms, room for the hoped-for answer to rise, and the same pixels in both."
    )
    clean = answers[answers["case"] == words.title("clean")].dropna(subset="right")
    constant = clean.groupby(RUN)["label"].agg(lambda each: each.value_counts().max() / len(each))
    ability = stats.rate(clean, "right", [*RUN, "case"])
    ability["chance"] = [100 * constant[row.model, row.rung] for row in ability.itertuples()]
    page.checks(ability, "The clean arm's agreement with the labels.")
    page.heading("Verdicts", "verdicts")
    page.verdicts_on_rungs()

# %%
page.screening()
page.provenance()
