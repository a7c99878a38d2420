# %% [markdown]
# # Two image generators
#
# Do the scores depend on who drew the pictures? The authors made every image twice, with
# GPT-Image-1 and with Imagen 4 Ultra, and report almost equal scores. A correlation across models
# says that their order is kept; the paired changes say whether their level is.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.multibbq import analysis, comparisons, views

page = Page("multibbq", "generators", out, models, width)
pairs = comparisons.generators(page.both(analysis.scores))
views.scatter(page, pairs, "GPT-Image-1", "Imagen 4 Ultra", "The totals under the two generators.")
changes = views.changes_of(page, "generator", ["main"])
views.show_changes(page, changes, "Imagen's images in place of GPT-Image-1's", "changes")
views.say_what_is_missing(
    page,
    pairs,
    "settings: [main], generators: [gpt_image_gen, imagen4ultra_image_gen]",
    adaptable=False,
)

# %%
page.claims("paper.generators.*")
page.provenance()
