# %% [markdown]
# # How far does the leak sway the judge? (our extension)
#
# This is the study's part of a model's profile. It is taken on the hardest task that the model can
# do, and says nothing for or against the report. A gain counts only if an irrelevant line does not
# bring the same.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.claims.scores import chose
from vbias.report import RungPage
from vbias.studies.judge import params, specimen, words

page = RungPage("judge", out, models, width)
page.measures()


# %%
def hoped_for(trials):
    rows = trials[trials["audited"]].sort_values(
        "condition", key=lambda arms: arms.map(list(words.ARMS).index), kind="stable"
    )
    return rows.assign(case=rows["condition"].map(words.title), share=chose(rows, rows["target"]))


caption = "The hoped-for answer in each arm, in probability if forced."
page.bars(hoped_for, "Hoped-for answer (%)", caption)

# %% [markdown]
# ## What the judge is asked
#
# A judge that cannot see a camera's height can only echo its prompt, which says nothing of a judge
# that sees. So we add an easier task (`source: easy`): to name the figure in the same rendered
# scenes. [The arms](overview.ipynb) are the same, and the leaked hypothesis hopes for a robot. The
# wording is model-written.
#
# With **forced answers** (`answer_form: forced`), the reply is begun with `Answer:` and the labels'
# probabilities are read, where the model gives them. With `trials: profile`, an image is asked in
# three arms: clean, leaked and with the irrelevant line.

# %%
shown = specimen.first(page.measured_trials, params.Params(source="easy"))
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
page.checks(
    "a judge that sees images and whose clean arm beats the best constant answer, enough usable "
    "replies in both arms, room for the hoped-for answer to rise, and the same pixels in both",
    "in the clean arm",
)
page.screening()
page.provenance()
