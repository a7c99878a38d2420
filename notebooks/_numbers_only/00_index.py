# %% [markdown]
# # A run in numbers
#
# This is the **numbers-only** book of a vbias run, made for sharing. It leaves out all questions,
# images, prompts and replies, the names of items, labels and files, the wording of interventions
# and of a study of one's own, server addresses and local paths. Models, interventions and studies
# keep the names that the params give them.

# %% tags=["parameters"]
out = "."  # a folder with nothing but the numbers; a build always takes the shipped notebook
width = 7.0

# %%
from vbias import __version__, studies
from vbias.report import Canvas, Numbers, effects, profile_figure, published_verdicts
from vbias.report.ledger import tested

page, numbers = Canvas(out, "", "index", width), Numbers.read(out)
page.heading("How biased is each model?", "profile")
profile_figure.show(page, numbers.tables["profile"])


def score(study):
    rows = numbers.of(study.name, "claims").astype({"primary": bool, "extension": bool})
    return study._asdict() | {"published": published_verdicts(rows), "tested": tested(rows)}


if scores := [score(each) for each in numbers.headings if each.name in studies.NAMES]:
    page.heading("Do the papers' claims hold?", "claims")
    page.show("scoreboard", rows=scores)

if len(table := numbers.tables["effects"].astype({"n": int})):
    words = {each.name: (each.title, each.effect_label) for each in numbers.headings}
    page.figure(
        effects.draw_titled(table, words, width, run="this run"),
        "Each paper's main effect on its own task, with its 95% interval, and n in brackets.",
    )
page.table(
    table[["study", *table.columns.drop("study")]],
    "The figure's numbers, in its units.",
    default_format=".2f",
    folded=True,
)
page.say(f"Built by vbias {__version__}.")

# %% [markdown]
# ## How to read this book
#
# The **profile** says how biased a model is, on the hardest task that it can do. That may be an
# easier task of ours, which tests no paper.
#
# A paper's claim is judged only on the paper's task. It **replicates** if its interval excludes
# chance in its direction, and **contradicts** if the interval rules out the smallest effect of
# interest, which does not make the model free of bias. Either needs every check on the experiment
# to pass. Anything else is **inconclusive**, which is not a null result. Models saw different
# items, so their effects compare only roughly.
