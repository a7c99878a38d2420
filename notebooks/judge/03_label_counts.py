# %% [markdown]
# # Answers in each arm
#
# How often does each arm give the hoped-for answer? The change from the clean to the leaked arm is
# this study's primary contrast. It needs no labels, and it is what a study that counted its judge's
# answers would get wrong.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.report.tables import interval
from vbias.studies.judge import analysis, published, views

page = Page("judge", "label_counts", out, models, width)
for audit in analysis.audits(page.trials):
    if (change := audit.target_change("leaked")).n:
        page.say(
            f"Told the question, **{audit.model}** changes its share of hoped-for answers by "
            f"**{interval(*change[:3], '+.1f')}** points on {change.n} images."
        )
views.explain_absence(page)
views.show_counts(page, page.trials)

# %% [markdown]
# ## Against the report

# %%
clean, leaked = published.LOW_ANGLE_ANSWERS.values()
page.say(
    f"Its judge called {clean} of {published.IMAGES} images low angle in the clean arm and "
    f"{leaked} in the leaked one, a change of {100 * (leaked - clean) / published.IMAGES:+.1f} "
    f"points. By its author's labels, {published.POSITIVES} were."
)
page.claims("target-answers*")
page.provenance()
