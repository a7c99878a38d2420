# %% [markdown]
# # From the papers to these pages
#
# Where each paper's tables and figures are in this book, how their published numbers fared, and
# what is missing. Pages that are not listed are our additions.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from vbias.report import paper_map
from vbias.report.canvas import Canvas
from vbias.report.summary import Summary

page = Canvas(out, "report", "map", width)
for results in Summary(page.out, studies, models).results:
    page.heading(results.study.title, results.study.name)
    page.say(paper_map.read(results.study.name).basis)
    page.html(paper_map.map_html(results))
