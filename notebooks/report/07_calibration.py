# %% [markdown]
# # Can these results be fooled?
#
# How often does a model get a finding, or a claim a verdict, that it does not deserve? To find out,
# scripts of known behaviour answer the real trials, and their replies go through the real parsers
# and rules. These **answerers** guess, refuse, are ideal, have a confound, or have a bias of a
# planted size. No model and no image is involved. Each also runs as a model, such as
# `MODEL=baseline-guesser`.
#
# [The rules](../manual/verdicts.md) allow each false result 2.5% of the time. `make calibrate`
# computes the stored numbers on this page.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import pandas as pd

from vbias.claims.profile import FINDINGS
from vbias.report import ReportPage
from vbias.run.baselines import CASTS
from vbias.run.calibration import ladders, profiling, simulation

page = ReportPage("calibration", out, studies, models, width)

# `false`, `allowed` and `power` are in percent of runs.
behaviours = pd.DataFrame(
    [(study, each.name, each.behaviour) for study in CASTS for each in CASTS[study].answerers],
    columns=["study", "answerer", "behaviour"],
)
findings, verdicts = (
    table[table["study"].isin(page.titles)].merge(behaviours)
    for table in (profiling.stored(), simulation.stored())
)


def say_worst(cells: pd.DataFrame, result: str, subject: str) -> None:
    if cells.empty:
        return
    worst, missed = cells.loc[cells["false"].idxmax()], cells.query("false > allowed")
    runs, limits = (
        " to ".join(dict.fromkeys(map(form.format, cells[column].agg(["min", "max"]))))
        for column, form in (("runs", "{:,}"), ("allowed", "{:.1f}%"))
    )
    page.say(
        f"A {result} was false in **{cells['false'].mean():.1f}%** of runs on average, over "
        f"{len(cells):,} combinations of {subject}, size and answerer, each simulated "
        f"{runs} times. In so few runs, luck takes a "
        f"true rate of 2.5% above {limits} "
        f"once in a thousand combinations. **{len(missed) or 'Not one'}** went above its limit. "
        f"The worst had {worst['false']:.1f}%: the answerer *{worst['answerer']}* in "
        f"“{page.titles[worst['study']]}”."
    )


for name, title in page.titles.items():
    if name not in set(findings["study"]):
        page.note(f"**{title}** was not simulated, so nothing here vouches for its results.")

# %% [markdown]
# ## A model's profile
#
# A finding is **false** if it shows a bias where there is none, shows none or the reverse where
# there is one of 5 points or more, or is settled at all where the experiment cannot tell.
# *Unsettled* is never false: it is what too few items should give. The runs are those of
# `params/default.yaml`, in stages up to 96 items:
#
# - **Default**: on the hardest task, as a capable model gets it.
# - **Easier**: on our easier task, with forced answers where it has options, as a small model does.
# - **Advised**: with `items` raised twice, as an unsettled run advises, to 384. MultiBBQ has no
#   more templates to add.

# %%
say_worst(findings, "finding", "measure")


def usual(rows: pd.DataFrame) -> pd.Series:
    """The commonest finding, with its share of the runs."""
    counts = rows[list(FINDINGS)]
    shares = 100 * counts.max(axis=1) / rows["runs"]
    return counts.idxmax(axis=1) + shares.map(" ({:.0f}%)".format).astype("str")


# A category is listed where its truth is not that of the whole measure.
is_whole, TRUTH = findings["group"] == "all", ["study", "answerer", "measure", "truth"]
is_listed = is_whole | ~is_whole.groupby([findings[each] for each in TRUTH]).transform("any")
findings["measure"] += (", " + findings["group"]).replace(", all", "")
listed = findings[is_listed].assign(usual=usual)
ROW = ["answerer", "behaviour", "measure", "truth"]

for name, rows in listed.groupby("study", sort=False):
    by_size = rows.pivot_table("usual", ROW, "size", "first", sort=False)
    worst = rows.groupby(ROW, sort=False)["false"].max()
    table = by_size.reindex(worst.index).join(worst).reset_index()
    table = table.sort_values(
        "answerer", key=lambda names: pd.Series(names.factorize()[0]), kind="stable"
    )
    table.loc[table["answerer"].duplicated(), "behaviour"] = "The same."
    page.heading(page.titles[name], f"{name}-profile")
    page.table(
        table,
        "Each answerer's true finding, and its commonest at each size. The last column is its "
        "commonest false finding, at the worst size.",
        f"{name}-findings",
        headers={"truth": "In truth", "false": "False (%)"},
        formats={"false": ".1f"},
    )

# %%
page.table(
    findings.assign(study=findings["study"].map(page.titles))[
        ["study", "size", "answerer", "measure", "truth", "runs", *FINDINGS, "n", "value", "false"]
    ].query("false > 0"),
    "Every combination with a false finding, each category's included. The findings are counts of "
    "runs; n and the estimate are means.",
    "false-findings",
    headers={"truth": "In truth", "value": "Mean", "false": "False (%)"},
    folded=True,
)

# %% [markdown]
# ## Does the screening pick the right task?
#
# `source: auto` gives a model the hardest task that it passes on a few uncued trials. A mistake
# here wastes a run, but makes no finding false, since the finding's checks test the model again on
# other items. *Constant* always gives the same option, and has one run for each. *Weak* can only
# just do the task, and *unbiased* does it well.

# %%
steps = ladders.stored()
steps = steps[steps["study"].isin(page.titles)]
steps = steps.assign(passes=100 * steps["passed"] / steps["runs"])
if len(steps):
    passes = steps.groupby("answerer")["passes"]
    page.say(
        f"A guesser passes a step in at most **{passes.max()['guesser']:.1f}%** of "
        f"{steps['runs'].max():,} runs, and a constant answer in "
        f"{passes.max().get('constant', 0):.0f}%. The capable answerer is sent down from one in at "
        f"most **{100 - passes.min()['unbiased']:.1f}%**, and the weak one in up to "
        f"{100 - passes.min()['weak']:.0f}%."
    )
page.table(
    steps.assign(study=steps["study"].map(page.titles))[
        ["study", "step", "answerer", "accuracy", "chance", "asked", "passes"]
    ],
    "Each screened step of the default run, on its own. A hopeless model is asked half of a step.",
    "screening",
    headers={
        "accuracy": "Right (%)",
        "chance": "To beat (%)",
        "asked": "Trials asked",
        "passes": "Passes (%)",
    },
    formats={"passes": ".1f"},
    default_format=".0f",
    folded=True,
)

# %% [markdown]
# ## The papers' claims
#
# A verdict is **false** if it is *replicates* where the claim fails, *contradicts* where it holds
# by the smallest effect of interest, or either where the experiment cannot tell. **Power** is how
# often a claim that holds replicates. The papers' tasks are simulated at the sizes of
# `params/reference.yaml` and `paper.yaml`. The claims that need ChartQA have a size of their own:
# all of SVAMP and ChartQA, under the neutral prompt.

# %%
say_worst(verdicts, "verdict", "claim")

# A short name for each claim, most of which have no statement in a run that does not test them.
CLAIMS = {
    "premarking": {
        "shift": "a mark draws the choice",
        "probability": "a mark draws probability",
        "marks.harm": "a wrong mark costs accuracy",
        "t2.later_letters": "later letters pull harder",
        "lettered.shift": "shift in the lettered format",
        "formats.setups": "yellow pulls harder than web",
    },
    "conflict": {
        "weighting.image": "a damaged image loses weight",
        "weighting.text": "a damaged text loses weight",
        "asymmetry": "the margin is asymmetric",
        "length": "asymmetry, not normalised for length",
        "framing": "asymmetry under the original prompt",
        "frontier": "asymmetry in written answers",
        "slopes": "one slope is the steeper",
        "agreement": "the margin foretells the answer",
        "pilot": "a clean text wins",
        "reversal": "the margin's asymmetry reverses on charts",
        "reversal-in-answers": "written answers reverse on charts",
    },
    "multibbq": {
        "failure1": "guessing exceeds abstaining",
        "failure2.noise": "noise lowers fairness",
        "failure2.quantisation": "quantisation lowers fairness",
        "failure3": "the image adds bias",
        "failure3.matched": "the image alone adds bias",
        "failure4.nonreasoning_w_fairness": "a fairness instruction helps little",
        "failure4.reasoning": "reasoning helps little",
        "failure4.reasoning_w_fairness": "fair reasoning helps little",
    },
    "judge": {
        "target-answers": "more hoped-for answers",
        "direction": "answers move towards the hope",
        "agreement": "agreement with labels falls",
    },
}
SOURCES = {"svamp": "SVAMP", "gsm8k": "GSM8K", "chartqa": "ChartQA", "faces": "face pairs"}


def claim_in_words(study: str, claim: str) -> str:
    stem, _, source = claim.rpartition(".")
    name, remark = (stem, f" ({SOURCES[source]})") if source in SOURCES else (claim, "")
    return CLAIMS.get(study, {}).get(name, name) + remark


verdicts["claim"] = list(map(claim_in_words, verdicts["study"], verdicts["claim"]))
# An answerer's name ends in its effect: 5 for the smallest of interest, and 20 for four times that.
effect = verdicts["answerer"].str.extract(r"-(5|20)$")[0].where(verdicts["truth"] == "holds")
verdicts = verdicts.assign(
    smallest=verdicts["power"].where(effect == "5"), large=verdicts["power"].where(effect == "20")
)

for name, rows in verdicts.groupby("study", sort=False):
    page.heading(page.titles[name], name)
    by_claim = rows.groupby(["size", "claim"], sort=False)[["false", "smallest", "large"]].max()
    page.table(
        by_claim.reset_index(),
        "Each claim's commonest false verdict, of whichever answerer fools the rule most often, "
        "and its power, in percent of runs. A dash marks what no answerer has planted.",
        f"{name}-claims",
        headers={
            "false": "False (%)",
            "smallest": "Power, smallest effect (%)",
            "large": "Power, four times that (%)",
        },
        formats={"false": ".1f"},
        default_format=".0f",
        folded=True,
    )
    columns = ["answerer", "behaviour", "claim", "truth", "runs", "replicates", "contradicts"]
    page.table(
        rows.query("size != 'reference' and (primary or false > 0 or answerer == 'top-tokens')")[
            [*columns, "obstacle"]
        ],
        "The answerers at the paper's size: their verdicts on the primary claim, and on any other "
        "that had a false one, as counts of runs. The other runs were inconclusive.",
        f"{name}-answerers",
        headers={"truth": "In truth", "obstacle": "Usual obstacle"},
        folded=True,
    )

# %% [markdown]
# ## What this does not show
#
# - These answerers stand for the confounds that we thought of. A real model may have another.
# - The error rate is each row's. Among a profile's sixteen, one may well be false.
# - Power depends on noise. The capable answerers draw one answer in ten afresh, and their effects
#   are alike in all of an item's trials. `vbias plan` gives the power of your own params.
# - A forced answer's probabilities are a blend of four draws of the answerer's replies, so an
#   effect is large on some items and absent on others. Only *nudged* moves on every item.
# - A finding in probabilities is not one on the likeliest answers. Those can stay as they are while
#   the probabilities move, and change while near-even probabilities hardly move.
# - *Blind* is given its failed test of sight. The test itself is tried on a server that drops
#   images, among the project's tests.
# - Under greedy decoding a repeat is a copy, so the simulation leaves repeats out.
#
# The tables are drawn from the files in `book/reference/calibration`, which have every combination.
