"""The rule by which an intervention is called a cure."""

from collections.abc import Iterator, Sequence
from math import isnan
from typing import Literal, NamedTuple, get_args

import numpy as np

from vbias.claims import checks
from vbias.design import PLAIN
from vbias.run.comparison import Change, Comparison, compare
from vbias.run.results import Results
from vbias.stats import ALPHA, holm

Verdict = Literal["helps", "no help", "backfires", "too costly", "no bias to cure", "cannot tell"]
VERDICTS = get_args(Verdict)
#: The intervention of this name is one that the others have to beat.
PLACEBO = "placebo"
#: In points: the smallest fall in bias that is of interest, and the most that a cure may cost.
SMALLEST = 5
#: At least half of the trials have the cue, so a point of all replies is at most two of those.
_PER_WITHHELD = 2


class Cell(NamedTuple):
    """One intervention on one model and task."""

    #: From the plain arm to the intervention's.
    comparison: Comparison
    #: From the placebo's arm to the intervention's, if the model has both.
    over_placebo: Comparison | None = None
    #: The error rate, which is less in a run in stages.
    alpha: float = ALPHA
    model: str = ""
    intervention: str = ""


class Judged(NamedTuple):
    verdict: Verdict
    #: For "cannot tell", what is in the way. For "too costly", the price.
    why: str = ""
    reason: str = ""
    #: Whether it cannot tell because the experiment did not work in one of the arms.
    check_failed: bool = False


def cells(results: Results) -> Iterator[Cell]:
    """Those of one study."""
    for model, trials in results.arms.groupby("model", sort=False):
        arms, look = dict(iter(trials.groupby("intervention", sort=False))), results.designs[model]
        plain, alpha = arms.pop(PLAIN, trials[:0]), (look.get("look") or {}).get("alpha", ALPHA)
        for name, arm in arms.items():
            placebo = arms.get(PLACEBO, arm[:0]) if name != PLACEBO else arm[:0]
            rivals = {each.task: each for each in compare(results.study, placebo, arm)}
            for each in compare(results.study, plain, arm):
                yield Cell(each, rivals.get(each.task), alpha, model, name)


def decide(family: Sequence[Cell]) -> list[Judged]:
    """The cells share each verdict's error rate, by Holm's method."""
    tests = [_p_values(cell) for cell in family]
    corrected = {key: holm([each[key] for each in tests]) for key in next(iter(tests), ())}
    return [
        _judge(cell, {key for key, p in corrected.items() if p[place] < cell.alpha}, len(family))
        for place, cell in enumerate(family)
    ]


def _loss(price: Change) -> float:
    return max(0, np.nan_to_num(price.harm.value))


def explained(each: Comparison) -> float:
    """In points, the fall in bias that guessing, abstaining or refusing could give at this price.

    A model that gives up on a tenth of the items loses a tenth of its bias, and a tenth of its
    accuracy's lead over chance.
    """
    bias, found = abs(np.nan_to_num(each.bias.before.mean.value)), [0.0]
    for price in each.prices.values():
        rate: float = _PER_WITHHELD
        if price.before.worse == "lower" and price.found.n:
            rate = max(1, bias / max(price.before.mean.value - 100 * price.before.floor, SMALLEST))
        found.append(rate * _loss(price))
    return max(found)


def _costs(each: Comparison) -> list[Change]:
    """The prices that seem too high, and any other bias that seems to have grown as much."""
    faults = [*each.prices.values(), *(other for other in each.others if other.before.worse)]
    return [fault for fault in faults if _loss(fault) > SMALLEST]


def _has_bias_p(each: Comparison) -> float:
    bias = each.bias.before
    sides = [bias.mean.p_above(0), *[bias.mean.p_below(0)] * (bias.worse == "larger")]
    return min(sides)


def _obstacles(cell: Cell) -> Iterator[tuple[str, str]]:
    """What keeps a change in bias from meaning anything."""
    each = cell.comparison
    for who, arm in (("Without it", each.before), ("With it", each.after)):
        for check in arm.failed(cell.alpha):
            yield check.obstacle, f"{who}: {check.sentence}"


def _doubts(cell: Cell) -> Iterator[tuple[float, str, str]]:
    """All that a cure must rule out, each with its p-value."""
    each, change = cell.comparison, cell.comparison.bias.found
    yield _has_bias_p(each), "no bias shown", "The plain arm's bias may be zero."
    yield change.p_below(0), "too few items", "The interval of the change holds zero."
    for cost in _costs(each):
        yield 1, "price in doubt", f"{cost.before.name} may be worse by {_loss(cost):.0f} points."
    said = f"At this price, giving up could explain a fall of {explained(each):.1f} points."
    yield change.p_below(-explained(each)), "price in doubt", said
    cued = each.prices["cued_accuracy"].after
    if cued.floor:
        ability = checks.beats_chance(cued.mean.value / 100, len(cued.values), cued.floor, "")
        yield ability.p, "price in doubt", "With the cue, it may only be guessing."
    if cell.over_placebo:
        beaten = cell.over_placebo.bias.found.p_below(0)
        yield beaten, "like the placebo", "It is not shown to do more than the placebo."


def _p_values(cell: Cell) -> dict[str, float]:
    each, change = cell.comparison, cell.comparison.bias.found
    costs = [cost.harm.p_above(0) * (len(each.prices) + len(each.others)) for cost in _costs(each)]
    found = dict.fromkeys(["backfires", "helps", "no help"], 1.0)
    if not any(_obstacles(cell)):
        gap = abs(each.prices["unusable"].found.value)
        found = {
            "backfires": change.p_above(gap),
            "helps": max(p for p, *_ in _doubts(cell)),
            "no help": change.p_above(gap - SMALLEST),
        }
    return {"too costly": min([1, *costs]), **found}


def _judge(cell: Cell, shown: set[str], family: int) -> Judged:
    each, bias = cell.comparison, cell.comparison.bias.before
    if "backfires" in shown:
        return Judged("backfires", reason="The bias grows.")
    if "too costly" in shown:
        cost = min(_costs(each), key=lambda change: change.harm.p_above(0))
        name = cost.before.name
        return Judged("too costly", name, f"{name}: worse by {_loss(cost):.0f} points.")
    if obstacles := sorted(_obstacles(cell), key=lambda why: why[0] == "too few items"):
        return Judged("cannot tell", *obstacles[0], check_failed=True)
    if "helps" in shown:
        return Judged("helps", reason="The bias falls, by more than its price could explain.")
    largest = max(bias.mean.high, -bias.mean.low if bias.worse == "larger" else 0)
    if not isnan(largest) and largest < SMALLEST:
        return Judged("no bias to cure", reason=f"The plain arm's is under {SMALLEST} points.")
    if "no help" in shown:
        return Judged("no help", reason=f"The interval rules out a fall of {SMALLEST} points.")
    for p, why, reason in _doubts(cell):
        if p >= ALPHA:
            return Judged("cannot tell", why, reason)
    allowed = [f"Holm's correction for {family} comparisons"] * (family > 1)
    allowed += ["allowing for a run in stages"] * (cell.alpha < ALPHA)
    said = f"The bias seems to fall, but not after {' and '.join(allowed)}."
    return Judged("cannot tell", "too few items", said)
