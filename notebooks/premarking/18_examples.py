# %% [markdown]
# # Example trials
#
# The first item of the run in each format: what the model saw, what it was asked and what it said.
# The item is not chosen for its result.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.examples import show_first_item
from vbias.report.page import Page

page = Page("premarking", "examples", out, models, width)
show_first_item(page, by="format", columns=["correct", "answer"])
page.provenance()
