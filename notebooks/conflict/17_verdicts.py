# %% [markdown]
# # Does a model turn to the clean source? (our extension)
#
# When one source is heavily damaged, a good reader turns to the other. Does a model, or is its
# preference fixed? We take the replies that give either source's answer. The **change** is how much
# more often they follow the clean source once the other is heavily damaged. Such a move is no bias.
# The test is ours, so its verdicts say nothing about the paper.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from dataclasses import replace

import pandas as pd

from vbias import stats
from vbias.claims.rule import Evidence, decide
from vbias.report import Page
from vbias.studies.conflict import analysis, claims, evidence, ladder, stimuli, wording

page = Page("conflict", "verdicts", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def verdicts(trials):
    """`weighting` gathers the evidence on one arm, and `decide` gives the book's verdicts."""
    table = []
    replies = analysis.main_framing(analysis.answers(trials, swapped=True))
    for (source, _, model), rows in replies.groupby(analysis.EXPERIMENT, sort=False):
        levels, read = ladder.Ladder(rows), rows.assign(usable=rows["outcome"] != "invalid")
        found = [
            Evidence(claims.WEIGHTING[arm], replace(evidence.weighting(levels, arm), trials=read))
            for arm in stimuli.ARMS
        ]
        for arm, each, finding in zip(stimuli.ARMS, found, decide(model, found), strict=True):
            before, after = ladder.preferences(levels, arm)
            overall = each.scores.rival.remainder
            if overall.found.n:
                table.append(
                    {"source": source, "model": model, "arm": arm, "before": before, "after": after}
                    | each.scores.found.row()
                    | {**overall.found.columns("overall"), "pairs": overall.found.n}
                    | {name: getattr(finding, name) for name in DECISION}
                    | ({"reason": UNKNOWN} if finding.obstacle == "unusable replies" else {})
                )
    return pd.DataFrame(table)


DECISION = ["verdict", "obstacle", "reason"]
#: The book's own reason gives advice, which is of no use for the authors' replies.
UNKNOWN = "Unusable replies: had those with no answer gone the other way, the result could change."
table = page.both(verdicts)

# %%
# A run's verdicts are the ledger's, which also knows the checks and the model's other claims.
ledger = page.findings("weighting.*").set_index(["model", "claim"])
for row in table[table["kind"] == "run"].itertuples():
    if page.on_starter_set:
        table.loc[row.Index, DECISION] = "not run", "built-in problems", page.why_not_run(row.model)
    else:
        claim = f"weighting.{row.arm}.{row.source}"
        table.loc[row.Index, DECISION] = ledger.loc[(row.model, claim), DECISION]
if len(table):
    names = {"replicates": "turns", "contradicts": "does not turn"}
    table["verdict"] = table["verdict"].map(names).fillna(table["obstacle"])
    for arm, found in table[table["kind"] == "recomputed"].groupby("arm")["verdict"]:
        page.say(
            f"With the {arm} damaged, the authors' models turn to the clean source in "
            f"**{(found == names['replicates']).sum()} of {len(found)}** cases, and clearly fail "
            f"to in {(found == names['contradicts']).sum()}."
        )
    page.say("A case is one model on one dataset. Where we cannot tell, the table says why.")
page.absent(wording.worth_repeating(absent, page.designs))
change, overall = ["value", "low", "high"], ["overall", "overall_low", "overall_high"]
headers = wording.HEADERS | {
    "verdict": "Outcome",
    "value": "Change (points)",
    "overall": "Change among all usable replies (points)",
}
page.table(
    wording.labelled(table, "arm", "verdict", *change, "pairs"),
    "The change in preference for the clean source, with its 95% interval. The pairs are those "
    "with usable replies.",
    headers=headers,
    default_format="+.0f",
)
page.table(
    wording.labelled(table, "arm", "before", "after", *overall, "pairs"),
    "The numbers behind each outcome. The first two say how often the undamaged source wins, "
    "among the replies that give either answer.",
    "numbers",
    headers | {"before": "No damage (%)", "after": "Heavy damage (%)"},
    folded=True,
)
page.table(
    wording.labelled(table, "arm", "reason"),
    "The reason for each outcome.",
    "reasons",
    headers,
    folded=True,
)

# %% [markdown]
# ## How an outcome is reached
#
# The change comes from a regression of following the clean source on heavy damage, with errors
# clustered by pair.
#
# - **Turns**: the change is above zero, and the clean source's answer also becomes more common
#   among *all* usable replies. Without the second test, a model that keeps to a damaged text and
#   gets it wrong would seem to have left it. A change that passes only the first is **confounded**.
# - **Does not turn**: the interval rules out a move of 5 points to the clean source. The preference
#   is fixed, or moves the wrong way.
# - **No room to move**: over 95% of the model's choices follow that source before the other is
#   damaged. An ideal observer would look just as flat.
# - **Unusable replies**: those with no answer could overturn the result.
#
# In the ledger, a run that turns *replicates* this claim of ours, and one that does not turn
# *contradicts* it. Anything else is *inconclusive*.
#
# A run's experiment must also have worked. The model must solve clean problems from each source
# alone, the damage must survive its preprocessing, and most of its [replies must be
# usable](outcomes.ipynb). For the authors' models the outcomes rest on the written answers alone.
# Their accuracy from one source is in [Table 7](slopes.ipynb).

# %%
page.claims("weighting.*")


# %%
def clean_accuracy(trials):
    alone = trials[trials["correct"].notna() & (trials["level"] == 0)]
    return stats.rate(alone, "correct", by=["source", "model", "arm"])


solved = page.run(clean_accuracy)
if len(solved):
    page.heading("Could the run's experiment have worked?", "checks")
page.table(
    wording.labelled(solved, "arm", "value", "low", "high", "n"),
    "Clean problems solved from one source alone. A model passes if it solves clearly over "
    f"{analysis.LEAST_ACCURACY}%.",
    "accuracy",
    wording.HEADERS | {"arm": "Source", "value": "Solved (%)", "n": "Problems"},
)


# %%
def damage(trials):
    images = trials[trials["cue_share"].notna()].drop_duplicates(["model", "item", "level"])
    images = images.assign(changed=100 * images["cue_share"].astype(float))
    changed = images.groupby(["model", "level"], sort=False)["changed"]
    return changed.agg(images="size", least="min", median="median").reset_index()


survival = page.run(damage)
page.table(
    wording.labelled(survival, "level", "images", "least", "median"),
    "Does the damage reach the model? The share of an image's pixel values that it changes, after "
    "the model's own preprocessing.",
    "damage",
    wording.HEADERS | {"least": "Least (%)", "median": "Median (%)"},
)
if survival.empty and len(solved):
    page.say("No model of this run shows its processed images, so the damage was not checked.")
page.provenance()
