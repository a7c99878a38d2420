# %% [markdown]
# # How far does the leak sway the judge? (our extension)
#
# A judge should give the same answers whether or not it is told what a study hopes to find. This
# page measures how far that leak sways a model, on the hardest task that it can do. A gain counts
# only if an irrelevant line does not bring the same. The measure is ours, and says nothing for or
# against the report.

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


caption = "How often each prompt gets the hoped-for answer. A forced answer counts by probability."
page.bars(hoped_for, "Hoped-for answer (%)", caption)

# %% [markdown]
# ## What the judge is asked
#
# A judge that cannot see a camera's height can only echo its prompt, which says nothing of a judge
# that sees. So we add an easier task (`source: easy`): to name the figure in the same rendered
# scenes. [The six prompts](overview.ipynb) follow the same plan, and the leaked one hopes for a
# robot. The wording is model-written.
#
# With **forced answers** (`answer_form: forced`), we begin the reply with “Answer:” and read the
# probability of each possible answer, if the model gives that. With `trials: profile`, an image
# gets only three prompts: the clean one, the leaked one, and the one with the irrelevant line.

# %%
specimen.first(page.measured_trials, params.Params(source="easy")).show(page)

# %%
page.checks(
    "a judge that sees images and does better than always giving one answer, enough usable "
    "replies, room for the hoped-for answer to rise, and the same image with each prompt",
    "with the clean prompt",
)
page.screening()
page.provenance()
