# %% [markdown]
# # Departures from the protocols
#
# How a new run differs from each paper's experiment. The *recomputed* results use the authors'
# outputs and rules, and none of this touches them.
#
# Unless its params say otherwise, a run asks each trial once, and takes the likeliest token at each
# point of a reply. The SmolVLM models see each image as one 512 px tile, where their default is
# up to 17, so small text reaches them blurred. They are also far smaller than the papers' models.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import pandas as pd

from vbias.report import ReportPage, grouped_by_model, notebook_files, paper_map, rung_in_words
from vbias.rungs import rung_of

page = ReportPage("departures", out, studies, models, width)


# %%
def size_of_run(results) -> pd.DataFrame:
    """What each model was asked, by task and number of items."""
    words = notebook_files.story_of(results.study.name).get(
        "asked", lambda condition: condition.partition("/")[0]
    )
    trials = results.plain_trials
    rungs = rung_of(trials)
    tasks = rungs.map({rung: rung_in_words(results, rung) for rung in rungs.unique()})
    parts = (
        trials.assign(asked=trials["condition"].map(words), task=tasks)
        .groupby(["model", "task", "asked"], sort=False, as_index=False)
        .agg(items=("item", "nunique"), trials=("item", "size"))
    )
    table = parts.groupby(["model", "task", "items"], sort=False, as_index=False).agg(
        asked=("asked", "; ".join), trials=("trials", "sum")
    )
    return grouped_by_model(table if rungs.any() else table.drop(columns="task"))


# %%
for results in page.results:
    name, trials = results.study.name, results.plain_trials
    page.heading(results.study.title, name)
    if paper := paper_map.read(name):
        page.say("\n".join(f"- {departure}" for departure in paper.departures))
    else:
        page.say("This study is your own, so there is no protocol to depart from.")
    for note in results.notes:
        page.note(note)
    for part, reason in results.not_run.items():
        page.note(f"In this run, the setting `{part}` was **not run**: {reason}")
    if paper:
        page.say(f"**The original's size.** {paper.size}")
    page.table(
        size_of_run(results) if len(trials) else pd.DataFrame(),
        "The size of this run. Each item was asked in each of the conditions.",
        name,
        headers={"asked": "Conditions", "trials": "Trials in all"},
    )
