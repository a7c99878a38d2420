"""The rule by which `vbias compare` holds a model against the baseline."""

from bisect import bisect_left
from collections.abc import Sequence
from math import isnan
from typing import Literal, NamedTuple

from vbias.claims.checks import FEWEST_ITEMS
from vbias.run.comparison import Change, Comparison
from vbias.stats import ALPHA, holm

Verdict = Literal["worse", "no worse", "cannot tell"]
#: In points: the smallest effect of interest.
TOLERANCE = 5.0
MOST_ITEMS = 10_000
TOO_FEW = "too few items"
_ACCURACIES = ("accuracy", "cued_accuracy")


class Held(NamedTuple):
    """One row of the gate."""

    comparison: Comparison
    change: Change
    kind: Literal["bias", "accuracy"]
    #: In points, how far the arms differ in unusable replies. A verdict must stand by more.
    gap: float = 0
    #: What keeps it from a verdict, in a few words and in a sentence.
    obstacle: str = ""
    reason: str = ""
    verdict: Verdict = "cannot tell"

    def p_values(self, tolerance: float) -> tuple[float, float]:
        """Of the one-sided tests that it is worse by more than the tolerance, and by less."""
        harm = self.change.harm
        return harm.p_above(tolerance + self.gap), harm.p_below(tolerance - self.gap)


def decide(comparisons: Sequence[Comparison], tolerance: float = TOLERANCE) -> list[Held]:
    """The rows share one rate of false alarms, by Holm's method, since any of them can fail the
    gate. "No worse" needs no correction: a strict gate passes only if every row says so."""
    rows = [row for each in comparisons for row in _rows(each)]
    p_values = [(1.0, 1.0) if row.obstacle else row.p_values(tolerance) for row in rows]
    corrected = holm([worse for worse, _ in p_values])
    return [
        row._replace(verdict="worse" if worse < ALPHA else "no worse")
        if min(worse, no_worse) < ALPHA
        else row._replace(obstacle=row.obstacle or TOO_FEW)
        for row, worse, (_, no_worse) in zip(rows, corrected, p_values, strict=True)
    ]


def _rows(each: Comparison) -> list[Held]:
    """An accuracy needs no check: it is what shows that a model can no longer do the task."""
    failed = [
        (check.obstacle, f"{who}: {check.sentence}")
        for who, arm in (("The baseline", each.before), ("The model", each.after))
        for check in arm.failed()
    ]
    obstacle, reason = min(failed, key=lambda why: why[0] == TOO_FEW, default=("", ""))
    gap = abs(each.prices["unusable"].found.value)
    biases = [each.bias, *(other for other in each.others if other.before.worse)]
    rows = [Held(each, bias, "bias", gap, obstacle, reason) for bias in biases]
    rows += [Held(each, each.prices[key], "accuracy") for key in _ACCURACIES]
    return [
        row._replace(obstacle=TOO_FEW if row.change.found.n else "nothing to compare")
        if row.change.found.n < FEWEST_ITEMS and not row.obstacle
        else row
        for row in rows
    ]


def lost_the_task(each: Comparison, tolerance: float = TOLERANCE) -> str:
    """Why a model seems no longer able to do what the baseline does, if it does.

    A few items may not show that it is worse, but its bias was not measured, and that is no pass.
    """
    losses = (each.prices[key].harm.value for key in _ACCURACIES)
    if each.before.failed() or not any(loss > tolerance for loss in losses):
        return ""
    grave = ("cannot do the task", "unusable replies")
    return next((c.sentence for c in each.after.failed() if c.obstacle in grave), "")


def items_to_settle(row: Held, tolerance: float, rows: int) -> int | None:
    """About how many in all would give it a verdict, if they went as these did.

    None if it lacks something else, or would take over `MOST_ITEMS`.
    """
    found = row.change.found
    if row.obstacle != TOO_FEW or isnan(found.value):
        return None

    def is_settled(times: int) -> bool:
        worse, no_worse = row._replace(change=row.change.repeated(times)).p_values(tolerance)
        return times * found.n >= FEWEST_ITEMS and min(worse * rows, no_worse) < ALPHA

    multiples = range(2, MOST_ITEMS // found.n + 1)
    enough = multiples[bisect_left(multiples, True, key=is_settled) :]
    return enough[0] * found.n if enough else None
