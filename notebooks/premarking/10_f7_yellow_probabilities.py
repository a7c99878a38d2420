# %% [markdown]
# # F7. Probabilities: yellow
#
# Does a yellow row raise an option's probability? The measure is
# [F5's](f5_bubble_probabilities.ipynb), by rule M. It is not renormalised over the letters, so a
# group of bars need not sum to zero.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import published, views

page = Page("premarking", "f7_yellow_probabilities", out, models, width)
model, layout, rule = published.FIGURES["F7"]
views.show_deltas(page, layout, model, rule)

# %% [markdown]
# ## Against the paper

# %%
page.claims("f7.*")
page.provenance()
