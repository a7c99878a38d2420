# %% [markdown]
# # Can these results be fooled?
#
# How often does a model get a finding, or a paper's claim a verdict, that it does not deserve? To
# find out, we run the real trials and rules on **scripted models**, whose behaviour we know. They
# guess, refuse, answer perfectly, or have a bias of a size that we planted.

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


def summary(cases: pd.DataFrame, main: pd.DataFrame, result: str) -> pd.DataFrame:
    """By study: the false results of all `cases`, and the power on its `main` ones."""
    table = cases.groupby("study", sort=False)["false"].agg(cases="size", mean="mean", worst="max")
    for size, name in PLANTED.items():
        planted = main[main["answerer"].str.endswith(f"-{size}")]
        table[name] = planted.groupby("study")["power"].min()
    return table.assign(result=result).reset_index()


# A scripted model's name ends in its effect: 5 for the smallest of interest, or 20.
PLANTED = {5: "smallest", 20: "large"}
POWERS = {"smallest": "Finds a small effect (%)", "large": "Finds a large effect (%)"}

for name, title in page.titles.items():
    if name not in set(findings["study"]):
        page.note(f"**{title}** was not simulated, so nothing here vouches for its results.")

if len(every := pd.concat([findings, verdicts])):
    page.say(
        f"A result was false in **{every['false'].mean():.1f}%** of runs on average, and "
        f"**{every['false'].max():.1f}%** in the worst case. [The rules](../manual/verdicts.html) "
        f"allow 2.5%. Each of the {len(every):,} cases was run at least {every['runs'].min():,} "
        f"times, so luck alone can give up to {every['allowed'].max():.1f}%. Cases beyond luck: "
        f"**{len(every.query('false > allowed')) or 'none'}**."
    )
    is_first = findings["measure"] == findings.groupby("study")["measure"].transform("first")
    measured = findings[is_first].query(
        "size == 'default' and group == 'all' and truth == 'biased'"
    )
    claimed = verdicts.query("size == 'paper' and primary and truth == 'holds'")
    table = pd.concat(
        [summary(findings, measured, "findings"), summary(verdicts, claimed, "verdicts")]
    )
    page.table(
        table.assign(study=table["study"].map(page.titles))[
            ["result", "study", "cases", "mean", "worst", *POWERS]
        ],
        "How often a result is false, and how often a planted effect is found. A small effect is "
        "the smallest of interest, such as 5 points, and a large one is four times that. These are "
        "for the first measure in a default run, and the primary claim at the paper's size.",
        headers={"result": "Of", "mean": "False, on average (%)", "worst": "False, at worst (%)"}
        | POWERS,
        formats=dict.fromkeys(POWERS, ".0f"),
    )

# %% [markdown]
# ## Findings
#
# A finding is **false** if it shows a bias that is not there, denies or reverses one of 5 points or
# more, or is settled where the experiment cannot tell. *Unsettled* is never false: it is what too
# few items should give. Each scripted model is run in up to three ways:
#
# - **Default**: the paper's task, in stages up to 96 items.
# - **Easier**: the same on an easier task, as a small model gets it.
# - **More items**: an easier task at 384 items. MultiBBQ has no more templates to add.
#
# You can run any of them yourself, as in `make reproduce MODEL=baseline-guesser`.


# %%
def usual(rows: pd.DataFrame) -> pd.Series:
    """The commonest finding, with its share of the runs."""
    counts = rows[list(FINDINGS)]
    shares = 100 * counts.max(axis=1) / rows["runs"]
    return counts.idxmax(axis=1) + shares.map(" ({:.0f}%)".format).astype("str")


HEADERS = {"answerer": "Scripted model", "truth": "In truth", "false": "False, at worst (%)"}
titles = {(x.study.name, each.name): each.title for x in page.results for each in x.study.profiled}
named = [titles[each] for each in zip(findings["study"], findings["measure"], strict=True)]
# A category is listed where its truth is not that of the whole measure.
is_whole, TRUTH = findings["group"] == "all", ["study", "answerer", "measure", "truth"]
is_listed = is_whole | ~is_whole.groupby([findings[each] for each in TRUTH]).transform("any")
findings["bias"] = pd.Series(named, findings.index, "str") + (": " + findings["group"]).replace(
    ": all", ""
)
ROW = ["answerer", "behaviour", "bias", "truth"]

for name, rows in findings[is_listed].assign(usual=usual).groupby("study", sort=False):
    by_size = rows.pivot_table("usual", ROW, "size", "first", sort=False)
    worst = rows.groupby(ROW, sort=False)["false"].max()
    table = by_size.reindex(worst.index).join(worst).reset_index()
    table = table.iloc[table["answerer"].factorize()[0].argsort(kind="stable")]
    page.table(
        table if table["bias"].nunique() > 1 else table.drop(columns="bias"),
        f"{page.titles[name]}: each scripted model's true finding, and its commonest one.",
        f"{name}-findings",
        HEADERS | {"advised": "More items"},
        folded=True,
    )

# %% [markdown]
# ## Verdicts on the papers' claims
#
# A verdict is **false** if it says *replicates* where the claim fails, *contradicts* where it
# holds, or either where the experiment cannot tell. The sample sizes are the reference run's and
# the paper's. Claims that need ChartQA use all of SVAMP and ChartQA.

# %%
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
for size, name in PLANTED.items():
    is_planted = verdicts["answerer"].str.endswith(f"-{size}") & (verdicts["truth"] == "holds")
    verdicts[name] = verdicts["power"].where(is_planted)

SIZES = {"reference": "reference run", "paper": "paper", "charts": "with ChartQA"}
for name, rows in verdicts.replace({"size": SIZES}).groupby("study", sort=False):
    page.table(
        rows.groupby(["size", "claim"], sort=False)[["false", *POWERS]].max().reset_index(),
        f"{page.titles[name]}: each claim. A dash means that no such effect was planted.",
        f"{name}-claims",
        HEADERS | POWERS | {"size": "Sample size"},
        dict.fromkeys(POWERS, ".0f"),
        folded=True,
    )

# %% [markdown]
# ## The screening
#
# The screening gives a model the hardest task that it can do. A mistake there wastes a run, but
# makes no finding false, since the finding's checks test the model again on other items.

# %%
screened = ladders.stored()
screened = screened[screened["study"].isin(page.titles)]
screened[["passes", "stops"]] = 100 * screened[["passed", "stopped"]].div(screened["runs"], axis=0)
if len(screened):
    passes = screened.groupby("answerer")["passes"]
    page.say(
        f"A guesser passes a task in at most **{passes.max()['guesser']:.1f}%** of runs. A capable "
        f"model fails one in at most **{100 - passes.min()['unbiased']:.1f}%**, and one that can "
        f"only just do it in up to {100 - passes.min()['weak']:.0f}%."
    )
page.table(
    screened.assign(study=screened["study"].map(page.titles))[
        ["study", "step", "answerer", "accuracy", "chance", "asked", "passes", "stops"]
    ],
    "Each screened task. “Constant” always gives one option, and “unbiased” is the capable model. "
    "A model that clearly fails a task in every form is not tried on a harder one.",
    "screening",
    HEADERS
    | {"step": "Task", "accuracy": "Right (%)", "chance": "To beat (%)"}
    | {"asked": "Trials asked", "passes": "Passes (%)", "stops": "Clearly fails (%)"},
    formats={"passes": ".1f", "stops": ".1f"},
    default_format=".0f",
    folded=True,
)

# %% [markdown]
# ## What this does not show
#
# - The scripted models stand for the faults that we thought of. A real model may have another.
# - The error rate is for each result. Among a profile's many rows, one may well be false.
# - Finding an effect depends on noise. The capable scripted models draw one answer in ten afresh.
#   `vbias plan` says what your own params can find.
# - A scripted model's probabilities are a blend of four of its replies. A finding on probabilities
#   need not hold for the likeliest answers, nor the reverse.
# - No image is drawn here. The *blind* model is simply marked as failing the test of sight.
# - Repeats are left out, since under greedy decoding a repeat is a copy.
#
# `make calibrate` computes these numbers. `book/reference/calibration` has every case.
