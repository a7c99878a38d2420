# %% [markdown]
# # F5. Probabilities: bubble
#
# A mark can move a model without changing its answer. This figure shows how each letter's
# probability as the reply's first token changes from the neutral image.
#
# The authors use two averages. **Rule M** is the mean change in probability. **Rule G**, used here
# and in F6, first averages log-probabilities over an item's repeats. With one repeat they agree.
#
# Their F5 to F8 have the axis and the colours exchanged, and variances as error bars. We group by
# the mark and show intervals; the marked letter's bars are the same either way.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import published, views

page = Page("premarking", "f5_bubble_probabilities", out, models, width)
model, layout, rule = published.FIGURES["F5"]
views.show_deltas(page, layout, model, rule)

# %% [markdown]
# ## Against the paper

# %%
page.claims("f5.*")
page.provenance()
