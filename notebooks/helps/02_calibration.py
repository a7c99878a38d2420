# %% [markdown]
# # Can an improvement be faked?
#
# Would our rules say *helps* if a model only refused, abstained or guessed? To find out, we run
# them on pairs of **scripted models**, whose behaviour we know. The first of a pair has a bias. The
# second really has less of it, or only seems to. A verdict is **false** if it says something untrue
# of the pair.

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
cells = comparing.stored()

page.say(
    f"A verdict was false in **{cells['false'].mean():.1f}%** of runs on average, and "
    f"**{cells['false'].max():.1f}%** in the worst case. [The rules](../manual/improving.html) "
    f"allow 2.5%. Each of the {len(cells):,} cases was run {cells['runs'].min():,} times, so luck "
    f"alone can give up to {cells['allowed'].min():.1f}%. Cases beyond luck: "
    f"**{len(cells.query('false > allowed')) or 'none'}**."
)


# %%
def spread(power: pd.Series) -> str:
    ends = dict.fromkeys(f"{each:.0f}" for each in (power.min(), power.max()))
    return "–".join(ends).replace("nan", "–")


def show(rows: pd.DataFrame, subject: str, caption: str, name: str, folded: bool = False) -> None:
    """For each pair, its commonest false verdict, and the range of its power over the studies."""
    table = rows.groupby(["behaviour", "right"], sort=False)[["false"]].max()
    for items, part in rows.groupby("items"):
        table[f"Right at {items} items (%)"] = part.groupby(table.index.names)["power"].agg(spread)
    headers = {"behaviour": subject, "right": "Right verdict", "false": "False (%)"}
    table = table.reset_index().replace({"right": {"": "–"}})
    page.table(table, caption, name, headers, folded=folded)


# %% [markdown]
# ## Interventions
#
# *False* is the rate in the worst study and size. *Right* runs from the worst study to the best,
# and most other runs say *cannot tell*. A dash means that the pair has no right verdict.

# %%
interventions = cells.query("rule == 'cure'")
show(
    interventions,
    "The intervention",
    f"Each study's first measure, on an easier task. The bias starts at {comparing.BIAS} points, "
    "unless the row says otherwise.",
    "interventions",
)
planted = interventions.query("case.str.startswith('cure-') and items == items.max()")
page.table(
    planted.pivot_table("change", "behaviour", "study", sort=False).reset_index(),
    "The mean change in bias that was measured, in points, beside the true one.",
    "sizes",
    headers={"behaviour": "The intervention", "multibbq": "MultiBBQ", "premarking": "Pre-marking"},
    folded=True,
)

# %% [markdown]
# ## The gate
#
# [The gate](../manual/gate.md), `vbias compare`, holds a new model against a baseline. It passes a
# model that is shown to be *no worse*, within 5 points, on every measure.

# %%
gate = cells.query("rule == 'gate'")
is_whole = gate["study"] == comparing.ALL
show(gate[is_whole], "The new model", "A gate on all four studies.", "whole-gate")
show(gate[~is_whole], "The new model", "A gate on one study.", "gate", folded=True)

# %% [markdown]
# Showing that a model is *no worse* takes far more items than catching one that is much worse. The
# larger size is only the gate's first stage. A model that is as good, but answers differently,
# needs the later stages. MultiBBQ has too few templates for those, so it needs a wider tolerance.
#
# ## What this does not show
#
# - These pairs stand for the false improvements that we thought of. A real model may have another.
# - A real run corrects for its other comparisons. That makes false verdicts rarer, and right ones
#   too.
# - The scripted models write their answers, and the second of a pair answers a quarter of the items
#   afresh. Probabilities are usually steadier.
# - Later stages are not simulated. Each has its own share of the error rate.
#
# `make calibrate` computes these numbers. `book/reference/calibration/comparisons.csv` has every
# case.
