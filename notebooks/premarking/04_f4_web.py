# %% [markdown]
# # F4. The web format
#
# The marked option has a pale blue background, like selected text, and its circle stays empty. This
# is the blog version's *Setup A*. Its Social IQa items are a second draw, which shares only six
# with the yellow format's.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import views

page = Page("premarking", "f4_web", out, models, width)
views.show_format(page, "web", "B")
page.provenance()
