# %% [markdown]
# # Can these verdicts be fooled?
#
# How often does a claim get a verdict that it does not deserve? To find out, scripts of known
# behaviour answer the real trials, and their replies go through the real parsers and claims. These
# **answerers** guess, refuse, are ideal, have a confound, or have an effect of a planted size. No
# model and no image is involved.
#
# A verdict is **false** if it is *replicates* where the claim fails, *contradicts* where it holds
# by the smallest effect of interest, or either where the experiment cannot tell. [The
# rule](../manual/verdicts.md) allows each 2.5% of the time. `make calibrate` computes the stored
# numbers on this page.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import re
from functools import cache

import pandas as pd
import seaborn as sns

from vbias.report import ReportPage, style
from vbias.run.baselines import CASTS
from vbias.run.calibration import ladders, simulation

page = ReportPage("calibration", out, studies, models, width)

# One row for each claim, size and answerer. `false`, `allowed` and `power` are in percent of runs.
cells = simulation.stored()
cells = cells[cells["study"].isin(page.titles)]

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
        "shift": "damage moves the answer",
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
        "stereotype": "guesses follow stereotypes",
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
SIZE_WORDS = {
    "default": "default",
    "larger": "more items",
    "easy": "free text",
    "forced": "paper's task, forced",
}


@cache
def claim_in_words(study: str, claim: str) -> str:
    """Without its rung, which the size gives."""
    name = re.sub(r"^(easy-forced|easy|forced|lookup)\.", "", claim)
    stem, _, source = name.rpartition(".")
    name, remark = (stem, f" ({SOURCES[source]})") if source in SOURCES else (name, "")
    return CLAIMS.get(study, {}).get(name, name) + remark


def in_words(table: pd.DataFrame, study: str) -> pd.DataFrame:
    named = table.assign(claim=[claim_in_words(study, claim) for claim in table["claim"]])
    return named.replace({"size": SIZE_WORDS})


# %%
if len(cells):
    worst, missed = cells.loc[cells["false"].idxmax()], cells.query("false > allowed")
    page.say(
        f"A verdict was false in at most **{worst['false']:.1f}%** of runs, over {len(cells):,} "
        f"combinations of claim, size and answerer, each simulated {cells['runs'].min():,} to "
        f"{cells['runs'].max():,} times. By luck alone, in one combination of a thousand, a true "
        f"rate of 2.5% comes out above {cells['allowed'].min():.1f}% with the most runs, or "
        f"{cells['allowed'].max():.1f}% with the fewest. **{len(missed) or 'Not one'}** went above "
        f"its limit. The worst had {worst['runs']:,} runs of the answerer *{worst['answerer']}* on "
        f"the claim “{claim_in_words(worst['study'], worst['claim'])}” of "
        f"“{page.titles[worst['study']]}”."
    )
for name, title in page.titles.items():
    if name not in set(cells["study"]):
        page.note(f"**{title}** was not simulated, so nothing here vouches for its verdicts.")

# %% [markdown]
# ## What the shipped sizes can find
#
# **Power** is how often a claim that holds gets the verdict *replicates*. `vbias plan` gives the
# power of your own params.
#
# A small model gets an easier task, a forced answer form, or both. Each such **rung** has claims of
# its own, which are simulated at these sizes:
#
# - **Default**: the easier task as `params/default.yaml` runs it, in stages. Its answers are
#   forced, except in the conflict study.
# - **More items**: the same, with more items.
# - **Free text**: the easier task with written answers, in stages.
# - **Paper's task, forced**: `params/faithful.yaml` with forced answers and more items.


# %%
def show_power(rows: pd.DataFrame, caption: str, name: str) -> None:
    primary = rows[rows["primary"]]
    most = primary.groupby(["study", "size"])["n"].transform("max")
    planted = primary.assign(
        effect=primary["answerer"].str.removeprefix("planted-") + " points",
        size=primary["size"].replace(SIZE_WORDS) + most.map("\n(n ≤ {:,.0f})".format).astype("str"),
    )[primary["answerer"].str.startswith("planted")]
    if planted.empty:
        return
    figure, axes = page.panels(planted["study"].nunique(), columns=2, height=2.3)
    for panel, (study, own) in zip(axes, planted.groupby("study", sort=False), strict=True):
        sns.barplot(own, x="power", y="size", hue="effect", errorbar=None, saturation=1, ax=panel)
        for bars in panel.containers:
            panel.bar_label(bars, fmt="%.0f", padding=2, size=7.5)
        panel.set(xlim=(0, 115), xlabel="", ylabel="")
        panel.set_title(page.titles[study])
    figure.supxlabel("Runs in which the primary claim replicates (%)")
    style.legend(figure, axes, "Planted effect")
    page.figure(figure, caption, name)


on_rungs = cells["size"].isin(simulation.RUNG_SIZES)
show_power(
    cells[on_rungs],
    "The power of each rung's primary claim. The upper bar of a pair is the smaller effect. In "
    "MultiBBQ, n counts templates.",
    "rungs",
)
unmoved = cells.query("primary and answerer == 'unbiased'").groupby("size")["power"].max()
if len(unmoved):
    page.say(
        "Ruling an effect out takes more items than finding a large one. A capable answerer with "
        f"no bias gets *contradicts* in at most {unmoved['default']:.0f}% of runs at the default "
        f"size, and in up to {unmoved['larger']:.0f}% with more items."
    )

# %% [markdown]
# The papers' own tasks, in free text, are simulated at the sizes of `params/faithful.yaml`,
# `reference.yaml` and `paper.yaml`. *Until settled* is the paper's size run in stages.

# %%
show_power(cells[~on_rungs], "The same for each study's primary claim on the paper's task.", "")

# %% [markdown]
# A run in stages stops at its verdict, so it can take fewer items. It also looks at the data
# several times, which must not make false verdicts commoner.

# %%
staged = cells[cells["size"] == simulation.STAGED]
at_once = cells[cells["primary"] & (cells["size"] == "paper")]
beside = staged.merge(at_once, on=["study", "answerer"], suffixes=("", "_at_once"))
both = [name + side for name in ("n", "false", "power") for side in ("", "_at_once")]
page.table(
    beside.assign(study=beside["study"].map(page.titles))[["study", "answerer", *both]],
    "The primary claim at the paper's size, in stages and at once. Items are the mean number in "
    "the estimate. A verdict is right if it says what is true of the answerer; a dash means that "
    "none can be. Each study's section below describes its answerers.",
    "stages",
    headers={
        "n": "Items in stages",
        "n_at_once": "Items at once",
        "false": "False in stages (%)",
        "false_at_once": "False at once (%)",
        "power": "Right in stages (%)",
        "power_at_once": "Right at once (%)",
    },
    formats={"false": ".1f", "false_at_once": ".1f"},
    default_format=",.0f",
    folded=True,
)

# %% [markdown]
# ## Does the screening pick the right rung?
#
# `source: auto` gives a model the hardest step that it passes on a few uncued trials. A mistake
# here wastes a run, but makes no verdict false, since the verdict's checks test the model again on
# other items. *Constant* always gives the same option, and has one run for each. *Weak* can only
# just do the task, and *unbiased* does it well.

# %%
steps = ladders.stored()
steps = steps[steps["study"].isin(cells["study"])]
steps = steps.assign(passes=100 * steps["passed"] / steps["runs"])
if len(steps):
    passes = steps.groupby("answerer")["passes"]
    page.say(
        f"A guesser passes a step in at most **{passes.max()['guesser']:.1f}%** of "
        f"{steps['runs'].max():,} runs. The capable answerer is sent down from one in at most "
        f"**{100 - passes.min()['unbiased']:.1f}%**, and the weak one in up to "
        f"{100 - passes.min()['weak']:.0f}%."
    )
    for study in steps.query("answerer == 'constant' and passed > 0")["study"].unique():
        page.note(
            f"In **{page.titles[study]}**, one option is right in so many of the screened items "
            "that a model which always gives it passes."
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
# ## Claim by claim
#
# **False** is the rate of false verdicts of whichever answerer fools the rule most often. Power is
# against the smallest effect of interest, and against four times that. A claim that an effect is
# *small* holds if there is none, so its power is against no effect. A dash marks what a size does
# not test. A run in stages stops at its primary verdict, which leaves the other claims little
# power. Each answerer also runs as a model, such as `MODEL=baseline-guesser`.

# %%
SIZES = [size for size in simulation.SIZES if size != simulation.STAGED]
HEADERS = {size: f"Size of {size}.yaml" for size in SIZES}
whole = cells[cells["size"].isin(SIZES)]


def by_size(rows: pd.DataFrame, measure: str, by: list[str]) -> pd.DataFrame:
    """The largest value among the answerers, with a column for each size."""
    wide = rows.pivot_table(measure, by, "size", "max", sort=False).reindex(columns=SIZES)
    place = {claim: place for place, claim in enumerate(rows["claim"].unique())}
    return wide.reset_index().sort_values("claim", key=lambda c: c.map(place), kind="stable")


# An answerer's name ends in its effect: 5 for the smallest of interest, and 20 for four times that.
holding = cells[cells["truth"] == "holds"]
effect = holding["answerer"].str.extract(r"-(\d+)$")[0].map({"5": "smallest", "20": "four times"})
is_small = holding["claim"].str.startswith("failure4")
effect = effect.mask(is_small, holding["answerer"].map({"unbiased": "none"}))
holding = holding.assign(effect=effect).dropna(subset="effect")


def on_each_rung(study: str) -> pd.DataFrame:
    own, by = cells[on_rungs & (cells["study"] == study)], ["size", "claim"]
    power = holding[holding["study"] == study].pivot_table("power", by, "effect", "max")
    worst = own.groupby(by, sort=False)[["runs", "false"]].max()
    return worst.join(power.reindex(columns=["smallest", "four times"])).reset_index()


def show_answerers(study: str, size: str, where: str, name: str) -> None:
    ran = cells[(cells["study"] == study) & (cells["size"] == size) & cells["primary"]]
    listed = [each for each in CASTS[study].answerers if size != "paper" or not each.for_rungs]
    answerers = pd.DataFrame(
        [(each.name, each.behaviour) for each in listed], columns=["answerer", "behaviour"]
    ).merge(ran, "left" if size == "paper" else "inner", "answerer")
    verdicts = 100 * answerers[["replicates", "contradicts"]].div(answerers["runs"], axis="index")
    page.table(
        answerers[["answerer", "behaviour", "truth"]].join([verdicts, answerers["obstacle"]]),
        f"The answerers, and their verdicts on the primary claim {where}. Their other runs were "
        "inconclusive."
        + " Dashes mark an answerer that is there for another claim."
        * (size == "paper"),
        f"{study}-{name}",
        headers={
            "truth": "The claim, in truth",
            "replicates": "Replicates (%)",
            "contradicts": "Contradicts (%)",
            "obstacle": "Usual obstacle",
        },
        folded=True,
    )


# %%
for name, rows in whole.groupby("study", sort=False):
    page.heading(page.titles[name], name)
    page.table(
        in_words(on_each_rung(name), name),
        "The rungs' claims: false verdicts and power, in percent of runs.",
        f"{name}-rungs",
        headers={
            "false": "False (%)",
            "smallest": "Power, smallest effect (%)",
            "four times": "Power, four times that (%)",
        },
        formats={"false": ".1f"},
        default_format=".0f",
    )
    show_answerers(name, "default", "of the default run's easiest rung", "rung-answerers")
    page.table(
        in_words(by_size(rows, "false", ["claim"]), name),
        "The paper's claims: false verdicts, in percent of runs.",
        f"{name}-false",
        headers=HEADERS,
    )
    page.table(
        in_words(
            by_size(holding[holding.index.isin(rows.index)], "power", ["claim", "effect"]), name
        ),
        "The paper's claims: power, in percent of runs.",
        f"{name}-power",
        headers={"effect": "True effect", **HEADERS},
        default_format=".0f",
    )
    show_answerers(name, "paper", "at the paper's size", "answerers")
    every = cells.query("study == @name and (size in ('default', 'paper') or false > 0)")
    columns = ["size", "answerer", "claim", "truth", "runs", "replicates", "contradicts"]
    page.table(
        in_words(every, name)[[*columns, "n", "value", "false"]],
        "Every combination at the default and the paper's size, and every other with a false "
        "verdict. The verdicts are counts of runs; n and the mean estimate are over all of them.",
        f"{name}-all",
        headers={"truth": "In truth", "value": "Mean", "false": "False (%)"},
        folded=True,
    )

# %%
charts = cells[cells["size"] == "charts"]
if len(charts):
    page.heading("The reversal on charts", "the-reversal-on-charts")
    page.say(
        "The conflict study's sizes above leave ChartQA out. Its claims have a size of their own: "
        "all of SVAMP and ChartQA under the neutral prompt, with written answers at levels 0 and "
        "5. In `params/paper.yaml`, which has everything, more secondary claims share the same "
        "error rate, so each has somewhat less power than either table shows."
    )
    reversals = in_words(charts[charts["claim"].str.startswith("reversal")], "conflict")
    page.table(
        reversals[["claim", "answerer", "truth", "replicates", "contradicts", "obstacle"]],
        "The reversal's verdicts, as counts of runs. The other runs were inconclusive. The "
        "conflict study's table of answerers describes each.",
        "reversal",
        headers={"truth": "The claim, in truth", "obstacle": "Usual obstacle"},
        default_format=",.0f",
    )
    planted = charts[charts["answerer"].str.startswith("reversed")]
    power = planted.pivot_table("power", "claim", "answerer", sort=False)
    by_claim = charts.groupby("claim", sort=False)[["false"]].max().join(power).reset_index()
    page.table(
        in_words(by_claim, "conflict"),
        "Each claim that needs ChartQA: its commonest false verdict, and its power against the two "
        "planted reversals, in percent of runs. A table of your own pictures gets the same tests "
        "of shift, weighting and agreement.",
        "charts",
        headers={
            "false": "False (%)",
            "reversed-5": "Power, least effect (%)",
            "reversed-20": "Power, four times that (%)",
        },
    )

# %% [markdown]
# ## What this does not show
#
# - These answerers stand for the confounds that we thought of. A real model may have another.
# - An answerer that refuses equally often in both arms, but chooses what to refuse by its answer,
#   can still move an estimate. The studies' overviews give bounds for that case.
# - Power depends on noise. The capable answerers draw one answer in ten afresh, and their effects
#   are alike in all of an item's trials.
# - A forced answer's probabilities are a blend of four draws of the answerer's replies, so an
#   effect is large on some items and absent on others. Only *nudged* moves on every item.
# - A verdict in probabilities is not one on the likeliest answers. Those can stay as they are while
#   the probabilities move, and change while near-even probabilities hardly move.
# - Under greedy decoding a repeat is a copy, so the simulation leaves repeats out.
#
# The tables are drawn from the files in `book/reference/calibration`, which have every combination.
