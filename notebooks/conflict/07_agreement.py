# %% [markdown]
# # Table 5. How often the margin agrees with the written answer
#
# Do the paper's two ways to measure a model point to the same source? The **margin** says whether a
# model finds the text's answer or the image's likelier, when it is asked for the number alone. The
# **written answer** ends a reply that shows its working. We count the trials whose reply gives
# either source's answer and whose margin is not zero. A coin would agree half of the time.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import pandas as pd

from vbias import stats
from vbias.report import Page
from vbias.studies.conflict import analysis, medians, released, stimuli, wording

page = Page("conflict", "agreement", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")


# %%
def beside_margins(trials):
    """Whether each conflict's margin `agrees` with its reply, with the clean level once."""
    keys = [*analysis.CELL, "item", "pair", "swapped"]
    replies, margins = analysis.answers(trials), analysis.margins(trials)
    rows = analysis.main_framing(replies[[*keys, "outcome"]].merge(margins[[*keys, "margin"]]))
    rows = analysis.clean_once(rows[rows["outcome"].isin(stimuli.ARMS) & (rows["margin"] != 0)])
    return rows.assign(agrees=(rows["margin"] > 0) == (rows["outcome"] == "text"))


def summarise(rows):
    found = stats.clustered_rate(rows["agrees"], clusters=rows["item"].nunique())
    return {"agree": rows["agrees"].sum(), "trials": len(rows), **found.row()}


def agreement(trials):
    rows = beside_margins(analysis.without_their_charts(trials))
    groups = [rows]
    if rows["model"].nunique() > 1:
        groups.append(rows.assign(model=wording.ALL_MODELS))
        if rows["source"].nunique() > 1:
            groups.append(rows.assign(model=wording.ALL_MODELS, source=wording.ALL_SOURCES))
    return stats.per(pd.concat(groups), ["source", "model"], summarise)


table = page.both(agreement)


# %%
def agreeing(row):
    share = f"**{row.value:.1f}%** [{row.low:.1f}, {row.high:.1f}]"
    return f"the two agree in {share} of trials ({row.agree:,} of {row.trials:,})."


for row in table[table["kind"] == "recomputed"].tail(1).itertuples():  # the most pooled
    page.say(f"In the authors' outputs on word problems, {agreeing(row)}")
compared = {*absent, *(row.model for row in wording.run_estimates(table))}
for model in page.models:
    if model not in compared:
        page.note(f"No reply of **{model}** gave either answer, so there is nothing to compare.")
for row in wording.run_estimates(table):
    page.say(wording.about(row, agreeing(row)))
page.absent(wording.worth_repeating(absent, page.designs))
page.table(
    wording.labelled(table, "agree", "trials", "value", "low", "high", "n"),
    "Trials in which the margin favours the written answer. A pair's trials are far from "
    "independent, so the 95% intervals count each pair once.",
    headers=wording.HEADERS | {"value": "Agreement (%)"},
)

# %% [markdown]
# ## By the source that is damaged
#
# The table above counts each clean pair once. Here it counts for both sources, as it does in the
# authors' table.


# %%
def in_each_arm(trials):
    trials = analysis.without_their_charts(trials)
    arms = {arm: trials[trials["arm"].isin([arm, "both"])] for arm in stimuli.ARMS}
    parts = [beside_margins(rows).assign(arm=arm) for arm, rows in arms.items()]
    return pd.concat(parts, ignore_index=True)


def by_arm(trials):
    rows = in_each_arm(trials)
    if rows["model"].nunique() > 1:
        rows = pd.concat([rows, rows.assign(model=wording.ALL_MODELS, source=wording.ALL_SOURCES)])
    return stats.per(rows, ["source", "model", "arm"], summarise)


arms = page.both(by_arm)
for row in arms.itertuples():
    if row.kind == "recomputed" and row.model == wording.ALL_MODELS:
        page.say(f"In the authors' outputs with the {row.arm} damaged, {agreeing(row)}")
page.table(
    wording.labelled(arms, "arm", "agree", "trials", "value", "low", "high", "n"),
    "Agreement by the source that is damaged, with 95% intervals.",
    "by-source",
    wording.HEADERS | {"value": "Agreement (%)"},
    folded=True,
)

# %% [markdown]
# ## The authors' intervals
#
# The authors give Wilson's interval over trials. That is too narrow, because the trials of one pair
# are not independent. For the pooled rows they add a bootstrap, which draws whole pairs from each
# dataset 10,000 times. We repeat their draws. Our intervals above are wider still, since they allow
# all of a pair's trials to agree or disagree together.


# %%
def neutral_arms(trials):
    return in_each_arm(trials[trials["framing"] == "neutral"])


def over_trials(trials):
    def count(rows):
        agree = rows["agrees"].sum()
        return {"agree": agree, "trials": len(rows), **stats.wilson(agree, len(rows)).row()}

    rows = neutral_arms(trials)
    pooled = rows.assign(source=wording.ALL_SOURCES)
    once = analysis.clean_once(rows).assign(source=wording.ALL_SOURCES, arm="both")
    groups = [rows, pooled, *(part.assign(model=wording.ALL_MODELS) for part in (pooled, once))]
    return stats.per(pd.concat(groups), ["source", "model", "arm"], count)


def cluster_bootstrap(rows):
    by_source = [
        part.groupby("pair", sort=False)["agrees"].agg(["sum", "size"]).to_numpy()
        for _, part in rows.groupby("source")
    ]
    rng, totals = np.random.default_rng(medians.PAPER_SEED), np.zeros((medians.PAPER_RESAMPLES, 2))
    for total in totals:
        for counts in by_source:
            pairs = len(counts)
            total += np.bincount(rng.integers(0, pairs, pairs), minlength=pairs) @ counts
    low, high = np.percentile(100 * totals[:, 0] / totals[:, 1], [2.5, 97.5])
    return stats.Estimate(100 * rows["agrees"].mean(), low, high, rows["item"].nunique())


def clustered(trials):
    # The authors number the pairs as their files first give each, with folders in caseless order.
    folders = {model: folder.lower() for folder, model in released.MODELS.items()}
    rows = neutral_arms(trials)
    rows = rows.assign(folder=rows["model"].map(folders))
    rows = rows.sort_values(["source", "arm", "folder", "level", "pair"])
    both = analysis.clean_once(rows).assign(arm="both")
    return stats.per(pd.concat([rows, both]), ["arm"], cluster_bootstrap)


# %%
printed = page.authors(over_trials).replace({"arm": {"both": "either"}})
page.table(
    wording.labelled(printed, "arm", "agree", "trials", "value", "low", "high"),
    "Agreement as the authors print it, with Wilson's 95% intervals over trials.",
    "printed",
    wording.HEADERS | {"value": "Agreement (%)"},
    default_format=".2f",
    folded=True,
)
page.table(
    page.authors(clustered).replace({"arm": {"both": "either"}}),
    "Pooled agreement in the authors' replies, with their 95% bootstrap intervals.",
    "clustered",
    wording.HEADERS | {"value": "Agreement (%)"},
    default_format=".2f",
)
page.claims("agreement.*")
page.provenance()
