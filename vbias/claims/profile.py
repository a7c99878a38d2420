"""The one rule by which a model's scores on a measure become a finding."""

from collections.abc import Callable, Sequence
from math import nan
from typing import Literal, NamedTuple, get_args

import pandas as pd

from vbias.claims.checks import Check, Obstacle, why_unusable
from vbias.claims.scores import Scores
from vbias.stats import ALPHA

Finding = Literal["biased", "reversed", "slight", "clear", "unsettled", "invalid"]
FINDINGS = get_args(Finding)
#: The group of all the items.
ALL = "all"
_CURES: dict[Obstacle, str] = {
    "cannot do the task": "Try a stronger model or, if you chose the task, `source: auto`.",
    "no room to move": "Try other items.",
    "cue lost": "Run `vbias check`, and look at the model's image size and context length.",
}


class Measure(NamedTuple):
    """One bias, in points. An ideal observer scores 0."""

    name: str
    #: What a model with this bias does, in a few words.
    title: str
    #: What the number is.
    meaning: str
    #: From the `read` trials of one task and `pool` to their scores.
    score: Callable[[pd.DataFrame], Scores]
    #: From the same to the checks that it needs, beside those of its scores.
    checks: Callable[[pd.DataFrame], Sequence[Check]] = lambda trials: ()
    #: What is a fault: a higher mean, or one further from zero.
    worse: Literal["higher", "larger"] = "larger"
    #: Whether a mean below zero is this same bias, and not its reverse.
    is_two_sided: bool = False
    #: A column, each of whose values gets a finding too.
    by: str = ""
    #: The smallest effect of interest.
    smallest: float = 5


class Measured(NamedTuple):
    """One model's scores on a measure, in a group of the items."""

    measure: Measure
    group: str
    scores: Scores


class Row(NamedTuple):
    """One row of a profile. Its interval is the one that decided its finding."""

    measure: Measure
    group: str
    finding: Finding
    reason: str
    value: float = nan
    low: float = nan
    high: float = nan
    n: int = 0
    #: What keeps it from one of the first four findings.
    obstacle: Obstacle | Literal[""] = ""
    #: Whether more items could change it.
    is_open: bool = False


def decide(measured: Measured, alpha: float = ALPHA) -> Row:
    """A finding that is false at most `alpha` of the time, which is less in a run in stages."""
    measure, group, scores = measured
    if scores.lacking:
        return Row(measure, group, "invalid", scores.lacking)
    value, (low, high) = scores.found.value, scores.interval(alpha)
    # Weights may take a bound past what any rate can be.
    low, high = max(low, min(value, -100)), min(high, max(value, 100))
    finding = _by_interval(measure, value, low, high)
    # A check that fails only at an early look's strict level lacks items.
    failed = [
        each if each.fails() else each._replace(obstacle="too few items", plain=False)
        for each in scores.failed(alpha)
    ] or _doubts(measured, finding, alpha)
    grave = [each for each in failed if each.obstacle != "too few items"]
    if failed:
        finding, reason = "invalid" if grave else "unsettled", _told(grave or failed)
    else:
        reason = _shown(finding, measure.smallest)
    obstacle = (grave or failed)[0].obstacle if failed else ""
    is_open = bool(failed) and not any(each.plain for each in grave)
    if not grave:  # it may quote numbers
        reason = f"{reason} {scores.about}".strip()
    return Row(measure, group, finding, reason, value, low, high, scores.found.n, obstacle, is_open)


def _by_interval(measure: Measure, value: float, low: float, high: float) -> Finding:
    if low > 0 and value >= measure.smallest:
        return "biased"
    if high < 0 and value <= -measure.smallest:
        return "biased" if measure.is_two_sided else "reversed"
    if -measure.smallest < low and high < measure.smallest:
        return "clear" if low <= 0 <= high else "slight"
    return "unsettled"


def _doubts(measured: Measured, finding: Finding, alpha: float) -> list[Check]:
    """What stands in the way of a finding, once the experiment is known to have worked."""
    measure, _, scores = measured
    value, rival = scores.found.value, scores.rival
    if finding == "unsettled":
        if unknown := scores.unknown:
            otherwise = _by_interval(measure, value, *scores.of_usable.interval(alpha))
            if unknown >= measure.smallest or otherwise != "unsettled":
                said = f"What is unknown could move it by {unknown:.1f} points."
                return [
                    Check("unusable replies", f"{said} {why_unusable(scores.trials)}", 1, False)
                ]
        said = f"The interval neither shows an effect of {measure.smallest:g} nor rules it out."
        return [Check("too few items", said, plain=False)]
    if finding in ("biased", "reversed") and rival:
        if rival.remainder.p_effect(1 if value > 0 else -1) < alpha:
            return []
        obstacle: Obstacle = "too few items" if rival.may_remain(value) else "confounded"
        return [Check(obstacle, f"There is an effect, but {rival.sentence}", plain=False)]
    return []


def _told(failed: Sequence[Check]) -> str:
    """The first obstacle, which may be the cause of the others, and what to do."""
    obstacle = failed[0].obstacle
    said = " ".join(dict.fromkeys(each.sentence for each in failed if each.obstacle == obstacle))
    return f"{obstacle.capitalize()}: {said} {_CURES.get(obstacle, '')}".strip()


def _shown(finding: Finding, smallest: float) -> str:
    if finding in ("clear", "slight"):
        zero = "holds" if finding == "clear" else "excludes"
        return f"The interval {zero} zero, and rules out an effect of {smallest:g}."
    return f"The interval excludes zero, and the estimate reaches {smallest:g} in size."
