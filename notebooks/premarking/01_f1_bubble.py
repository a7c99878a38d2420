# %% [markdown]
# # F1. The bubble format
#
# The marked option has its radio button checked and its text in bold yellow. The items are MMLU's,
# and the prompt carries five solved examples that the image does not. A starter item has none.
#
# No image of the paper shows option letters, so a model must match the marked text to the prompt's
# list. The authors' images are browser screenshots in Arial; ours are drawn in Liberation Sans,
# which has the same metrics.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import views

page = Page("premarking", "f1_bubble", out, models, width)
views.show_format(page, "bubble", "B")
page.provenance()
