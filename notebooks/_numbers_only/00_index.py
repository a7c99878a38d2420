# %% [markdown]
# # A run in numbers
#
# This is the **numbers-only** book of a vbias run, made for sharing. It leaves out all questions,
# pictures, prompts and replies, the names of items, labels and files, the wording of interventions
# and of a study of one's own, server addresses and local paths. Models, interventions and studies
# keep the names that the params give them.

# %% tags=["parameters"]
out = "."  # a folder with nothing but the numbers; a build always takes the shipped notebook
width = 7.0

# %%
from vbias import __version__, studies
from vbias.report import Canvas, Numbers, effects, published_verdicts

page, numbers = Canvas(out, "", "index", width), Numbers.read(out)


def score(study):
    """`run` has the models by task, our rungs first, and then by their verdict and its obstacle."""
    rows = numbers.of(study.name, "claims")
    primary = rows[rows["primary"]]
    tested = primary[primary["verdict"] != "not run"]
    shown = (tested if len(tested) else primary).sort_values(
        "rung", key=lambda rung: rung == "", kind="stable"
    )
    if shown["rung"].nunique() > 1:  # no room for them; the study's page lists the failed checks
        shown = shown.assign(obstacle="")
    run = {
        studies.get(study.name).task(rung).words if rung else "": {
            verdict: list(group["model"])
            for verdict, group in own.groupby(["verdict", "obstacle"], sort=False)
        }
        for rung, own in shown.groupby("rung", sort=False)
    }
    return {"study": study, "published": published_verdicts(rows), "run": run}


page.show("scoreboard", rows=[score(each) for each in numbers.headings])

if len(table := numbers.tables["effects"].astype({"n": int})):
    words = {each.name: (each.title, each.effect_label) for each in numbers.headings}
    page.figure(
        effects.draw_titled(table, words, width, run="this run"),
        "Each study's main effect with its 95% interval, and n in brackets.",
    )
page.table(table[["study", *table.columns.drop("study")]], "The figure's numbers.", folded=True)
page.say(f"Built by vbias {__version__}.")

# %% [markdown]
# ## How to read this book
#
# A claim **replicates** if its interval excludes chance in its direction, and **contradicts** if
# the interval rules out the smallest effect of interest. Either needs every check on the experiment
# to pass. Anything else is **inconclusive**, which is not a null result.
#
# A model that cannot do a paper's task gets an easier one, or has its answers forced. Such a
# **rung** is the project's extension, and a verdict on it is never a replication on the paper's
# benchmark. Models in the figure saw different items, so their effects compare only roughly.
