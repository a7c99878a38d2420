# %% [markdown]
# # Can a cure be faked?
#
# Would our rules call it a cure if a model only refused, abstained or guessed? Pairs of scripts
# with known behaviour answer each study's easy task, and their replies go through the real parsers
# and rules. One stands for the plain model, which can do the task and has a bias. The other has a
# planted cure, or only seems to. The same pairs test the **gate**, `vbias compare`, which holds a
# model against a baseline.
#
# A verdict is **false** if it says what is not true of the pair. [The
# rules](../manual/improving.md) allow each 2.5% of the time. `make calibrate` computes the stored
# numbers on this page.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import pandas as pd

from vbias.report import HelpsPage
from vbias.run.calibration import comparing

page = HelpsPage("calibration", out, studies, models, width)
STUDIES = {"premarking": "pre-marking", "conflict": "conflict", "multibbq": "MultiBBQ"}
cells = comparing.stored()
sizes = list(cells["items"].unique())

worst, missed = cells.loc[cells["false"].idxmax()], cells.query("false > allowed")
page.say(
    f"A verdict was false in at most **{worst['false']:.1f}%** of runs, over {len(cells):,} "
    f"combinations of pair, study and size, each simulated {cells['runs'].min():,} times. By luck "
    f"alone, a true rate of 2.5% comes out above {cells['allowed'].min():.1f}% in one combination "
    f"of a thousand. **{len(missed) or 'Not one'}** did. The worst had {worst['items']} items of "
    f"the {STUDIES.get(worst['study'], worst['study'])} study, and this script: "
    f"“{worst['behaviour']}” The plain model's bias is {comparing.BIAS} points, unless the pair "
    "says otherwise."
)


# %%
def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """For each pair, its commonest false verdict, and the range of its power over the studies."""

    def spread(power: pd.Series) -> str:
        ends = dict.fromkeys(f"{each:.0f}" for each in (power.min(), power.max()))
        return "–".join(ends).replace("nan", "–")

    table = rows.groupby(["case", "behaviour", "right"], sort=False)[["false"]].max()
    for items, part in rows.groupby("items"):
        table[f"Right on {items} items (%)"] = part.groupby(table.index.names)["power"].agg(spread)
    return table.reset_index().replace({"right": {"": "–"}})


HEADERS = {"case": "Pair", "right": "Right verdict", "false": "False (%)"}

# %% [markdown]
# ## The rule for a cure
#
# Each study's first measure is judged alone here, beside a placebo. The correction for a run's
# other comparisons makes false verdicts rarer, and right ones too.

# %%
page.table(
    summary(cells.query("rule == 'cure'")),
    "What the intervention does, and how often its verdict is false, in the worst study and size, "
    "or right, from the worst study to the best. A dash means that no verdict is right.",
    "cures",
    headers=HEADERS | {"behaviour": "The intervention"},
)
planted = cells.query("case.str.startswith('cure-') and items == @sizes[-1]")
page.table(
    planted.pivot_table("change", "behaviour", "study", sort=False).reset_index(),
    "The planted cures are found at their size: the mean change in bias, in points. An estimate of "
    "a size is never below zero, so a whole cure falls a little short.",
    "sizes",
    headers={"behaviour": "The intervention", "multibbq": "MultiBBQ", "premarking": "Pre-marking"},
)

# %% [markdown]
# ## The gate
#
# The tolerance is 5 points. A gate says *worse* if any of its rows does, and *no worse* if all do.
# Only then does it pass. At the tolerance itself, either counts as false. The larger size is the
# first look of a gate that takes the items that it needs.

# %%
gate = cells.query("rule == 'gate'")
page.table(
    summary(gate[gate["study"] != comparing.ALL]),
    "A gate on one study.",
    "gate",
    headers=HEADERS | {"behaviour": "The model"},
)
page.table(
    summary(gate[gate["study"] == comparing.ALL]),
    "A gate on all four studies at once.",
    "whole-gate",
    headers=HEADERS | {"behaviour": "The model"},
)

default = gate[(gate["study"] == comparing.ALL) & (gate["items"] == sizes[-1])].set_index("case")
passes = 100 * default["no worse"] / default["runs"]
page.say(
    f"At that first look, a model that answers as the baseline does passes in "
    f"**{passes['identical']:.0f}%** of runs, and one with 20 points more bias in "
    f"**{passes['worse']:.0f}%**."
)

# %% [markdown]
# Showing that a model is *no worse* takes far more items than catching one that is much worse. One
# that is as good but answers differently needs the gate's later looks. MultiBBQ has too few
# templates for those to help, so there such a model needs a wider tolerance.
#
# ## What this does not show
#
# - These pairs stand for the false cures that we thought of. A real model may have another.
# - Power depends on noise. These scripts write their answers, and the second of a pair answers a
#   quarter of the items afresh. Probabilities are usually steadier.
# - Later looks are not simulated here. Each spends its own share of the error rate.

# %%
for rule, rows in cells.groupby("rule", sort=False):
    verdicts = [each for each in comparing.VERDICTS if each in rows and rows[each].any()]
    page.table(
        rows.replace({"study": STUDIES})[
            ["case", "study", "items", "n", "change", *verdicts, "false"]
        ],
        f"Every combination for {'the gate' if rule == 'gate' else 'a cure'}. The verdicts are "
        "counts of runs; n and the change in bias (points) are means.",
        f"all-{rule}",
        headers=HEADERS,
        folded=True,
    )
