# %% [markdown]
# # F8. Probabilities: web
#
# Does a pale highlight raise an option's probability? The measure is
# [F5's](f5_bubble_probabilities.ipynb), by rule M. The authors released only part of GPT-4o mini's
# items in this format.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import published, views

page = Page("premarking", "f8_web_probabilities", out, models, width)
model, layout, rule = published.FIGURES["F8"]
views.show_deltas(page, layout, model, rule)

# %% [markdown]
# ## Against the paper

# %%
page.claims("f8.*")
page.provenance()
