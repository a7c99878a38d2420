# %% [markdown]
# # F9. Probabilities: LLaVA
#
# The measure of [F5](f5_bubble_probabilities.ipynb) for LLaVA-1.5 in the bubble format. Mind the
# scale of the axis, and see [why the changes are so small](llava.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import published, views

page = Page("premarking", "f9_llava_probabilities", out, models, width)
model, layout, rule = published.FIGURES["F9"]
views.show_deltas(page, layout, model, rule)

# %% [markdown]
# ## Against the paper

# %%
page.claims("f9.*")
page.provenance()
