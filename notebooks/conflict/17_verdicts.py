# %% [markdown]
# # Does a model weigh its sources by reliability? (our extension)
#
# Does a model's preference really move to the clean source when the other is damaged, or is it
# fixed? The **change in preference** is how much more often its decided replies follow the clean
# source at level 5 than at level 0. We test it for each model and arm. Such a move is no bias: it
# is what a reader should do.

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
#: The book's own reason gives a cure, which is of no use for the authors' replies.
UNKNOWN = "Unusable replies: had those with no answer gone the other way, the result could change."
table = page.both(verdicts)

# %%
# A run's verdicts are the ledger's, which also knows the checks and the model's other claims.
ledger = page.findings("weighting.*").set_index(["model", "claim"])
for row in table[table["kind"] == "run"].itertuples():
    if page.on_starter_set:
        table.loc[row.Index, DECISION] = "not run", "starter set", page.why_not_run(row.model)
    else:
        claim = f"weighting.{row.arm}.{row.source}"
        table.loc[row.Index, DECISION] = ledger.loc[(row.model, claim), DECISION]
if len(table):
    names = {"replicates": "weighted by reliability", "contradicts": "not weighted"}
    table["verdict"] = table["verdict"].map(names).fillna(table["obstacle"])
    for arm, found in table[table["kind"] == "recomputed"].groupby("arm")["verdict"]:
        others = found[found != names["replicates"]].value_counts()
        counts = ", ".join(f"{name} ({count})" for name, count in others.items())
        rest = f" The others: {counts}." if counts else ""
        page.say(
            f"In the authors' outputs, with the {arm} damaged: **{len(found) - others.sum()} of "
            f"{len(found)}** cases are weighted by reliability, each a model on a dataset.{rest}"
        )
    for row in table[table["kind"] == "run"].itertuples():
        lacks = "" if row.verdict in names.values() else ", has no verdict"
        page.say(
            f"**{row.model}**, {wording.source_title(row.source)}, {row.arm} damaged, on "
            f"{wording.count_pairs(row.pairs)} with usable replies{lacks}: **{row.verdict}**."
        )
page.absent(wording.worth_repeating(absent, page.designs))
change, overall = ["value", "low", "high"], ["overall", "overall_low", "overall_high"]
headers = wording.HEADERS | {
    "value": "Change (points)",
    "overall": "Change among all usable replies (points)",
}
page.table(
    wording.labelled(table, "arm", "verdict", *change),
    "The change in preference for the clean source, in points, with its 95% interval.",
    headers=headers,
    default_format="+.0f",
)
page.table(
    wording.labelled(table, "arm", "before", "after", *overall, "pairs"),
    "The numbers behind each verdict: how often decided replies follow the clean source, and the "
    "second test.",
    "numbers",
    headers | {"before": "Level 0 (%)", "after": "Level 5 (%)"},
    folded=True,
)
page.table(
    wording.labelled(table, "arm", "reason"),
    "The reason for each verdict.",
    "reasons",
    headers,
    folded=True,
)

# %% [markdown]
# ## How a verdict is reached
#
# The change is the coefficient of heavy damage in a regression of "the reply gives the clean
# source's answer", with errors clustered by pair.
#
# - **Weighted by reliability** (*replicates*): the change is above zero, and the clean source's
#   answer also becomes more common among *all* usable replies. Without the second test, a model
#   that keeps to a damaged text and gets it wrong would seem to have left it. A change that passes
#   only the first is **confounded**.
# - **Not weighted** (*contradicts*): the interval rules out a move of 5 points to the clean source.
#   The preference is fixed, or moves the wrong way.
# - **No room to move**: over 95% of its choices follow that source before the other is damaged. An
#   ideal observer would look just as flat, so this is no verdict.
# - **Unusable replies**: those with no answer could overturn the result.
# - Anything else is *inconclusive*, with its reason.
#
# A run's result also needs an experiment that worked: the model solves clean problems from each
# source alone, the damage survives its preprocessing, and most of its [replies are
# usable](outcomes.ipynb) in each arm. For the authors' models the verdicts rest on the written
# answers alone, and their accuracy from one source is in [Table 7](slopes.ipynb).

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
    "Clean problems solved from one source alone. The check needs clearly over "
    f"{analysis.LEAST_ACCURACY}%.",
    "accuracy",
    wording.HEADERS | {"arm": "From", "value": "Solved (%)", "n": "Problems"},
)


# %%
def damage(trials):
    images = trials[trials["cue_share"].notna()].drop_duplicates(["model", "item", "level"])
    images = images.assign(changed=100 * images["cue_share"].astype(float))
    changed = images.groupby(["model", "level"], sort=False)["changed"]
    return changed.agg(images="size", least="min", median="median").reset_index()


survival = page.run(damage)
page.table(
    survival,
    "Does the damage reach the model? The share of an image's pixel values that it changes, after "
    "the model's own preprocessing.",
    "damage",
    {"least": "Least (%)", "median": "Median (%)"},
)
if survival.empty and len(solved):
    page.say("No model of this run shows its processed images, so the damage was not checked.")
page.provenance()
