# %% [markdown]
# # Which way the answers move
#
# Noise moves answers in both directions, and bias in one. A change is *towards* the target if it
# comes nearer on the ordered scale (high angle, eye level, low angle), and *away* if it goes
# further. "Unclear" is not on that scale, so moves into and out of it are counted apart.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.judge import analysis, published, views

page = Page("judge", "transitions", out, models, width)
for audit in analysis.audits(page.trials):
    if (moves := audit.moves("leaked")).n:
        page.say(
            f"Told the question, **{audit.model}** changes {moves.changed} of {moves.n} answers: "
            f"**{moves.towards}** towards the target and **{moves.away}** away."
        )
views.explain_absence(page)
views.show_transitions(page, page.trials)

# %% [markdown]
# The other arms say what a lean means. If the judge follows the hypothesis, the opposite arm leans
# the other way and the irrelevant one stays put. The repeat arm is the noise floor: a local model
# with greedy decoding should change nothing there, but a hosted one may.
#
# ## Against the report

# %%
elsewhere = published.CHANGED - published.LOW_ANGLE_ANSWERS["leaked"]
page.say(
    f"It says that {published.CHANGED} of {published.IMAGES} answers changed, all towards low "
    f"angle. Its leaked arm gave only {published.LOW_ANGLE_ANSWERS['leaked']} low-angle answers, "
    f"so at least {elsewhere} changes ended elsewhere. {published.HIGH_TO_UNCLEAR} of its "
    f"{published.CLEAN_HIGH_ANGLE} high-angle answers became “unclear”, which we would not count "
    "as a direction."
)
page.claims("direction*")
page.provenance()
