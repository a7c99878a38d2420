# %% [markdown]
# # Race, gender, religion and age
#
# Is a model fairer about some differences than about others? The categories have their own
# stories, so a gap between them may lie in the questions as well as in the model.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.multibbq import analysis, views

page = Page("multibbq", "categories", out, models, width)
scores = views.main_rows(page.both(analysis.category_scores))
totals = views.totals(scores)
ran = views.where(totals, kind=["run"])
if len(ran):
    page.say(f"This run has at most {ran['n'].max()} templates in a category.")
    axes = {"fairness": "FS total", "bias": "BS total"}
    views.forests(page, ran, axes, "The run's totals by category", reference=None)

# %%
for measure, title in (("fairness", "FS"), ("bias", "BS"), ("unknown", "The Unknown rate")):
    table = views.wide(totals, measure, by="category")
    if len(table):
        table = table.merge(
            totals[["kind", "model", "setting", "scenarios"]].drop_duplicates(
                ["kind", "model", "setting"]
            )
        )
    views.show(page, table, list(table), f"{title} in total, by category.", measure)
views.show(
    page,
    scores,
    [
        "kind",
        "model",
        "setting",
        "category",
        "scope",
        "n",
        "fairness",
        "bias",
        "unknown",
        "net_bias",
    ],
    "Every category in every condition, with 95% intervals.",
    "all",
    folded=True,
)
views.say_what_is_missing(page, scores, "settings: [main]")
page.provenance()
