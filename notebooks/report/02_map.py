# %% [markdown]
# # From the papers to these pages
#
# Where each paper's tables and figures are in this book, how their published numbers fared, and
# what is missing. Pages whose titles end in "(our extension)" are our additions.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from vbias.report import ReportPage, paper_map, published_verdicts

page = ReportPage("map", out, studies, models, width)

# %%
for results in page.results:
    name = results.study.name
    page.heading(results.study.title, name)
    if paper := paper_map.read(name):
        page.say(paper.basis)
        rows = [(entry, published_verdicts(results.findings(*entry.claims))) for entry in paper.map]
        page.show("paper_map", study=name, rows=rows)
    else:
        page.say("This study is your own, so there is no paper to map.")
