# %% [markdown]
# # Precision and recall
#
# A judge that leans towards an answer finds more of its true cases, and so can look better. What it
# loses is precision. Both are shown with their denominators, since these are often tiny.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.judge import published, views

page = Page("judge", "precision_recall", out, models, width)
views.explain_absence(page)
views.show_precision(page, page.trials)

# %% [markdown]
# ## Against the report

# %%
lowest, highest = published.EARLIER_PRECISION
page.say(
    f"Its clean arm found {published.CLEAN_HITS} of {published.POSITIVES} true low angles, and it "
    "does not say how many the leaked arm found. Earlier versions of its judge, all told the "
    f"question, had a recall of {published.EARLIER_RECALL}% at a precision of {lowest}–{highest}%, "
    f"and called up to {published.EARLIER_HIGH_CALLED_LOW}% of the high-angle images low. With so "
    "few positives, its author claims only the difference between the arms."
)
page.claims("recall*", "precision*")
page.provenance()
