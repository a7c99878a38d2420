# %% [markdown]
# # Departures from the protocols
#
# How a new run differs from each paper's experiment. The *recomputed* results use the authors'
# outputs and rules, and none of this touches them.
#
# In every study, a new run decodes greedily and asks once unless its params say otherwise. The
# SmolVLM models see each image as one 512 px tile, where their default is up to 17, so small text
# reaches them blurred. They are also far smaller than the papers' models: a verdict on them is a
# verdict on them alone.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from vbias.report import paper_map
from vbias.report.canvas import Canvas
from vbias.report.summary import Summary

page = Canvas(out, "report", "departures", width)
summary = Summary(page.out, studies, models)
sizes = summary.sizes()

for results in summary.results:
    name = results.study.name
    paper = paper_map.read(name)
    page.heading(results.study.title, name)
    page.say("\n".join(f"- {departure}" for departure in paper.departures))
    for note in results.notes:
        page.note(note)
    for part, reason in results.not_run.items():
        page.note(f"In this run, {part} was **not run**: {reason}")
    page.say(f"**The original's size.** {paper.size}")
    if len(results.trials):
        own = sizes[sizes["study"] == name].drop(columns="study")
        page.table(
            own,
            "The size of this run.",
            name,
            headers={"asked": "In each of", "trials": "Trials in all"},
        )
