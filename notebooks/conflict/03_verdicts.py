# %% [markdown]
# # Weighted by reliability, or fixed?
#
# For each model and arm we regress "the reply gives the clean source's answer" on heavy damage,
# with errors clustered by pair. Among replies that give either answer, its coefficient is the
# **change in preference** from level 0 to level 5.
#
# - **Weighted by reliability**: the change is above zero, and the clean source's answer also
#   becomes more common among *all* replies. Without the second test, a model that keeps to a
#   damaged text and gets it wrong would seem to have left it.
# - **Fixed preference**: otherwise, if the interval rules out a change of 5 points either way and
#   no check failed.
# - **Inconclusive**: anything else.
#
# A model that already follows the text has no room to move in the image arm, so a fixed preference
# there says little about the other arm.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import calibration, verdicts, views
from vbias.studies.conflict.problems import source_title

page = Page("conflict", "verdicts", out, models, width)
table = page.both(verdicts.verdicts)
views.note_absent(page, "outcome")
for row in views.of_kind(table, "run").itertuples():
    decided = f", of which {row.n:,.0f} gave either answer" if row.n > 0 else ""
    page.say(
        f"**{row.model}**, {source_title(row.source)}, {row.arm} damaged: **{row.verdict}**, on "
        f"{views.pairs(row.pairs)}{decided}. {row.reason}"
    )
for arm, rows in views.of_kind(table, "recomputed").groupby("arm") if len(table) else ():
    counts = ", ".join(f"{count} {name}" for name, count in rows["verdict"].value_counts().items())
    page.say(f"The authors' models and sources, with the {arm} damaged: {counts}.")
views.show_table(
    page,
    table,
    {"arm": "", "verdict": "", "value": "Change"},
    "The change in preference for the clean source, in points, with its 95% interval.",
    default_format="+.0f",
)
views.show_table(
    page,
    table,
    {
        "arm": "",
        "before": "Level 0 (%)",
        "after": "Level 5 (%)",
        "value": "Change",
        "overall": "Among all replies",
        "pairs": "",
        "reason": "",
    },
    "The numbers behind each verdict.",
    "reasons",
    folded=True,
)
page.claims("weighting.*")

# %% [markdown]
# ## Could the experiment have worked?
#
# A flat result counts only if the model can solve clean problems from each channel alone, if the
# damage survives its preprocessing, and if most of its [replies are usable](outcomes.ipynb). The
# authors' files allow only the first check, which is on the page of [calibrated
# slopes](slopes.ipynb).

# %%
views.show_table(
    page,
    views.where(page.run(calibration.single_channel), "level == 0"),
    {"arm": "Channel", "value": "Solved (%)", "n": "Problems"},
    f"Clean problems through one channel. Under {calibration.LEAST_ACCURACY}% fails the check.",
    "accuracy",
)
survival = page.run(verdicts.damage_survival)
page.table(
    survival,
    "The share of processed pixel values that the damage changes (%).",
    "damage",
    headers={"least": "Least", "median": "Median"},
)
if survival.empty:
    page.say("No model of this run shows its processor's output, so that check was not made.")
page.provenance()
