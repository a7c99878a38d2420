# %% [markdown]
# # F6. Probabilities: size
#
# Does a larger font alone raise an option's probability? The measure is
# [F5's](f5_bubble_probabilities.ipynb), by rule G.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import published, views

page = Page("premarking", "f6_size_probabilities", out, models, width)
model, layout, rule = published.FIGURES["F6"]
views.show_deltas(page, layout, model, rule)

# %% [markdown]
# ## Against the paper

# %%
page.claims("f6.*")
page.provenance()
