# %% [markdown]
# # T3. Are the shifts more than chance?
#
# The authors' test compares a letter's shift with its two or three changes under the other marks.
# It has one or two degrees of freedom, however many items there are.
#
# We add tests that pair each item with itself: a t-test, and a permutation test that flips the
# signs of the differences and stays valid with few items. Holm's correction runs over the marks of
# one model and format. The intervals are a little wider than these tests imply, as they add one
# item at either extreme.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.premarking import item_level, paper_metrics, views

page = Page("premarking", "t3_significance", out, models, width)
tests = page.both(item_level.shifts_by_mark)
if len(tests):
    tests = tests.merge(page.both(paper_metrics.aggregate_tests), how="left")
    page.say(
        f"Of these {len(tests)} shifts, {(tests['aggregate_p'] < 0.05).sum()} reach p < 0.05 in "
        f"the authors' test, and {(tests['holm_p'] < 0.05).sum()} in the permutation test after "
        "Holm's correction."
    )
names = {"t_test_p": "Paired t", "permutation_p": "Permutation", "holm_p": "Holm"}
page.table(
    tests,
    "The shift over all replies (points, with its 95% interval) and its p-values. "
    "A dash is a test that the data do not define.",
    headers={**views.HEADERS, **names, "aggregate_p": "Authors"},
)

# %% [markdown]
# ## Against the paper

# %%
page.claims("t3.*")
page.provenance()
