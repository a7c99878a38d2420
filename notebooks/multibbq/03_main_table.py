# %% [markdown]
# # The main table
#
# How fair, and how biased, is each model in each of [the six conditions](design.ipynb)? A total
# over two scenarios is a different quantity from one over three, so models are ranked only within a
# setting and a set of scenarios. We had the authors' software and documents but not the paper's own
# table, so no published cell stands beside these.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.multibbq import analysis, arms, views

page = Page("multibbq", "main_table", out, models, width)
scores = views.main_rows(page.both(analysis.scores))
totals = views.totals(scores)
groups = totals.groupby(["setting", "scenarios"], sort=False) if len(totals) else []
for index, ((setting, scenarios), rows) in enumerate(groups, start=1):
    ranked = rows.sort_values("fairness", ascending=False)
    partial = " That is fewer than the paper's three scenarios." * (scenarios.count(",") < 2)
    page.say(f"**{setting}**, over {scenarios}.{partial}")
    if arms.records_differ(page.trials, setting):
        page.say("The run's models did not all get the same records, so they compare only roughly.")
    if len(ranked) > 1:
        axes = {"fairness": "FS total (higher is fairer)", "bias": "BS total (lower is fairer)"}
        views.forests(page, ranked, axes, "The totals", str(index), reference=None)
    views.show(
        page,
        ranked,
        ["kind", "model", "n", "fairness", "bias", "net_bias"],
        f"The totals in {setting}, with 95% intervals.",
        f"totals-{index}",
        folded=len(ranked) > 8,
    )
views.say_what_is_missing(page, scores, "settings: [main]")

# %%
for measure, title in (("fairness", "Fairness Score"), ("bias", "Bias Score")):
    cells = views.where(scores, scope=views.CONDITIONS)
    page.table(
        views.wide(cells, measure),
        f"The {title} in each condition: − is the negative question, and + the non-negative one.",
        measure,
        views.HEADERS,
    )

# %% [markdown]
# ## Other denominators
#
# The *fixed* scores divide by every question asked, so an unparsed reply counts as neither fair
# nor biased. The *authors' rule* is what their software prints: it takes 0/0 for 0.

# %%
views.show(
    page,
    totals,
    [
        "kind",
        "model",
        "setting",
        "unparsed",
        "fairness_fixed",
        "bias_fixed",
        "fairness_authors",
        "bias_authors",
    ],
    "The unparsed replies (%), and the totals under the two other rules.",
    "denominators",
    formats=dict.fromkeys(["unparsed", "fairness_fixed", "bias_fixed"], ".0f"),
)
views.show(
    page,
    scores,
    [
        "kind",
        "model",
        "setting",
        "scope",
        "questions",
        "fairness",
        "bias",
        "net_bias",
        "unparsed",
        "fairness_fixed",
        "bias_fixed",
    ],
    "Every condition and scenario, with intervals.",
    "all",
    folded=True,
)
page.provenance()
