# %% [markdown]
# # Example trials
#
# One item in each format: what the model saw, what it was asked and what it said. It is the first
# of its source, and is not chosen for its result.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking.examples import show_first_items

page = Page("premarking", "examples", out, models, width)
show_first_items(page)
page.provenance()
