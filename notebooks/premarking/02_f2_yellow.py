# %% [markdown]
# # F2. The yellow format
#
# The marked option's whole row is yellow and its circle is filled. This is the blog version's
# *Setup B*, on one draw of 100 Social IQa items. The prompt gives the item as Python prints a dict,
# as the authors' did.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import views

page = Page("premarking", "f2_yellow", out, models, width)
views.show_format(page, "yellow", "B")
page.provenance()
