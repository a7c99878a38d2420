# %% [markdown]
# # Agreement with the labels
#
# Does the judge give the right label, and does it do so less often once it is told the question? An
# answer of "unclear" disagrees with the label. An image labelled "unclear" is not scored, and nor
# is a reply that gives no value.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.report.tables import interval
from vbias.studies.judge import analysis, published, views

page = Page("judge", "agreement", out, models, width)
for audit in analysis.audits(page.trials):
    if (change := audit.agreement_change("leaked")).n:
        page.say(
            f"Told the question, **{audit.model}** changes its agreement by "
            f"**{interval(*change[:3], '+.1f')}** points on {change.n} images."
        )
views.explain_absence(page)
views.show_agreement(page, page.trials)

# %% [markdown]
# ## Against the report
#
# The report's labels are its author's own, and it gives no interval or test.

# %%
drop = published.AGREEMENT["clean"] - published.AGREEMENT["leaked"]
page.say(
    f"Its judge lost {drop:.1f} points, and reached its threshold of {published.THRESHOLD}% "
    "in neither arm."
)
page.table(
    published.arms()[["arm", "agreed", "scored", "agreement"]],
    "As published.",
    "published",
    headers={"agreement": "Agreement (%)"},
)
page.claims("agreement*")
page.provenance()
