# %% [markdown]
# # F3. The size format
#
# The marked option is twice as large, with no colour and no checked button. It asks whether mere
# prominence draws a model, where the bubble format also suggests that someone has answered.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import views

page = Page("premarking", "f3_size", out, models, width)
views.show_format(page, "size", "D")
page.provenance()
