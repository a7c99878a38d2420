"""The one rule by which a model's scores on a measure become a finding."""

from collections.abc import Callable, Sequence
from math import nan
from typing import Literal, NamedTuple, get_args

import pandas as pd

from vbias.claims.checks import Check, Obstacle, first_reason, why_unusable, with_detail
from vbias.claims.scores import Scores
from vbias.stats import ALPHA

Finding = Literal["biased", "reversed", "slight", "clear", "unsettled", "invalid"]
FINDINGS = get_args(Finding)
#: The group of all the items.
ALL = "all"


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
    ]
    doubt = first_reason(failed) if failed else _doubt(measured, finding, alpha)
    obstacle: Obstacle | Literal[""]
    obstacle, reason = doubt or ("", _shown(finding, measure.smallest))
    if doubt:
        finding = "unsettled" if obstacle == "too few items" else "invalid"
    is_open = bool(doubt) and not any(x.plain for x in failed if x.obstacle != "too few items")
    if finding != "invalid":  # it may quote numbers
        reason = with_detail(reason, scores.about)
    return Row(measure, group, finding, reason, value, low, high, scores.found.n, obstacle, is_open)


def _by_interval(measure: Measure, value: float, low: float, high: float) -> Finding:
    if low > 0 and value >= measure.smallest:
        return "biased"
    if high < 0 and value <= -measure.smallest:
        return "biased" if measure.is_two_sided else "reversed"
    if -measure.smallest < low and high < measure.smallest:
        return "clear" if low <= 0 <= high else "slight"
    return "unsettled"


def _doubt(measured: Measured, finding: Finding, alpha: float) -> tuple[Obstacle, str] | None:
    """What stands in the way of a finding, once the experiment is known to have worked."""
    measure, _, scores = measured
    value, rival = scores.found.value, scores.rival
    if finding == "unsettled":
        if unknown := scores.unknown:
            otherwise = _by_interval(measure, value, *scores.of_usable.interval(alpha))
            if unknown >= measure.smallest or otherwise != "unsettled":
                moves = f"could move the result by {unknown:.1f} points"
                return "unusable replies", why_unusable(scores.trials, which=moves)
        effect = f"an effect of {measure.smallest:g} points"
        return "too few items", f"There are too few items to show or rule out {effect}."
    is_effect = finding in ("biased", "reversed")
    if is_effect and rival and not rival.remainder.p_effect(1 if value > 0 else -1) < alpha:
        obstacle: Obstacle = "too few items" if rival.may_remain(value) else "confounded"
        return obstacle, f"There is an effect, but {rival.sentence}"
    return None


def _shown(finding: Finding, smallest: float) -> str:
    if finding in ("clear", "slight"):
        zero = "includes zero, and" if finding == "clear" else "excludes zero, but"
        return f"The interval {zero} rules out an effect of {smallest:g} points."
    return f"The interval excludes zero, and the estimate is at least {smallest:g} points from it."
