"""A score for each item, from which every estimate, verdict and comparison is derived.

An unusable reply might have gone either way. So a score is worked out as a *span*: an array whose
three rows are its value among the usable replies, and the least and the most that it could be.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from vbias import forced, stats
from vbias.claims.checks import FEWEST_ITEMS, Check

Array = NDArray[Any]
#: In points, the bound of an effect that is shown to be there, but not to have any size.
JUST_OVER_ZERO = 1e-6
_UNKNOWN = np.array([[nan], [0], [1]])
_SPAN = ("", "_least", "_most")


class Lacking(Exception):
    """Raised by a score function whose trials the run lacks, with a sentence that says which."""


class Rival(NamedTuple):
    """Another explanation of an effect, which must be ruled out before the effect counts."""

    #: The effect without the part that the rival explains. It is 0 if that is all of it.
    remainder: "Scores"
    sentence: str

    def may_remain(self, effect: float) -> bool:
        """If half of the effect seems to remain, more items could still tell the two apart."""
        return bool(np.sign(effect) * self.remainder.found.value > abs(effect) / 2)


@dataclass(frozen=True)
class Scores:
    """One model's scores, with what it takes to trust them."""

    #: By item, from `least` to `most`, or missing. 0 is no effect.
    values: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    #: The trials that they were read from.
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: Sequence[Check] = ()
    #: The other two rows of their span, if any reply could be unusable.
    bounds: Array | None = None
    least: float = -1
    most: float = 1
    #: Whether each is a difference whose two sides could change places if there were no effect.
    is_paired: bool = False
    #: A paper's own statistic, where that is not the mean of the values.
    statistic: stats.Estimate | None = None
    #: In points, how far the unusable replies could move that statistic.
    gap: float = 0
    rival: Rival | None = None
    #: A sentence on what was compared.
    about: str = ""
    #: If there are no scores, what the run would need.
    lacking: str = ""

    @classmethod
    def of(cls, span: Array, items: Any, trials: pd.DataFrame, **fields: Any) -> "Scores":
        about = forced.IN_PROBABILITIES if forced.has_probabilities(trials) else ""
        return cls(pd.Series(span[0], items), trials, bounds=span[1:], about=about, **fields)

    @cached_property
    def span(self) -> Array:
        values = self.values.to_numpy(float)
        return np.vstack([values, *([values] * 2 if self.bounds is None else self.bounds)])

    @cached_property
    def found(self) -> stats.Estimate:
        """Among the usable replies."""
        return self.statistic or stats.paired_rate(self.values, self.least, self.most)

    @property
    def of_usable(self) -> "Scores":
        """As if the unusable replies would have gone as the others did."""
        return replace(self, bounds=None, gap=0)

    @property
    def unknown(self) -> float:
        """In points, how far the unusable replies could move the mean."""
        return float(100 * np.nanmean(self.span[2] - self.span[1]))

    @property
    def usable(self) -> float:
        """The share of the trials that have a usable reply."""
        return float(self.trials["usable"].mean()) if len(self.trials) else nan

    def failed(self, alpha: float = stats.ALPHA) -> list[Check]:
        """The checks without which the scores say nothing, and which they fail."""
        failed = [check for check in self.checks if check.fails(alpha)]
        is_few = self.found.n < FEWEST_ITEMS or isnan(self.found.low)
        if is_few and (self.found.n or not failed):
            few = f"An n of {self.found.n} is not enough for a test."
            failed.append(Check("too few items", few, plain=False))
        return failed

    def _at_worst(self, sign: int) -> tuple[Array, float, float]:
        """Times `sign`: the least that each score could be, and the ends of their range."""
        least, most = sorted([sign * self.least, sign * self.most])
        return sign * self.span[1 if sign > 0 else 2], least, most

    def p_beyond(self, sign: int, level: float) -> float:
        """That `sign` times the truth is above `level`, however the unusable replies had gone."""
        if self.statistic:
            return self.statistic.scaled(sign).p_above(level + self.gap)
        return stats.paired_rate(*self._at_worst(sign)).p_above(level)

    def p_effect(self, sign: int, level: float = 0) -> float:
        """The same, for whether there is an effect at all.

        The bound allows for a rare item at the far end of the range, which hides a small but steady
        effect. Flipping the signs of paired scores does not.
        """
        p = self.p_beyond(sign, level)
        if not self.is_paired:
            return p
        return min(p, stats.randomisation_p(self._at_worst(sign)[0] - level / 100))

    def interval(self, alpha: float = stats.ALPHA) -> tuple[float, float]:
        """In points. It leaves out what `p_beyond` or `p_effect` rules out at this error rate."""

        def bound(sign: int) -> float:
            values, least, _ = self._at_worst(sign)
            low = -100 * stats.upper_bound(-values, -least, alpha)
            if low <= 0 and self.is_paired and stats.randomisation_p(values) < alpha:
                low = JUST_OVER_ZERO
            return sign * low + 0.0

        return (bound(1), bound(-1)) if self.found.n else (nan, nan)


def by_item(trials: pd.DataFrame, values: ArrayLike, unit: str = "item") -> pd.Series:
    """The mean of each item's values, which are given by trial and may be missing."""
    place, items = pd.factorize(trials[unit])
    return pd.Series(stats.group_means(values, place, len(items)), items)


class Items:
    """The items of some trials, or their other `unit`, by which spans are averaged."""

    def __init__(self, trials: pd.DataFrame, unit: str = "item") -> None:
        self.trials = trials
        self._place, self.names = pd.factorize(trials[unit])

    def means(self, span: Array, where: ArrayLike = True) -> Array:
        """From a span by trial to one by item."""
        picked = np.where(where, span, nan)
        return np.array([stats.group_means(row, self._place, len(self.names)) for row in picked])

    def scores(self, span: Array, **fields: Any) -> Scores:
        return Scores.of(span, self.names, self.trials, **fields)


def less(first: Array, second: Array) -> Array:
    """The span of a difference."""
    return first - second[[0, 2, 1]]


def chosen(trials: pd.DataFrame, wanted: Any) -> Array:
    """The span of how much each reply chooses what is `wanted`: one choice, or one for each trial.

    That is 1 or 0 for a written answer, and the option's share of the probability for a forced
    one. It is all missing if nothing is wanted.
    """
    said = trials["said"].to_numpy(object)
    wanted = np.broadcast_to(np.asarray(wanted, object), said.shape)
    found = np.tile(said == wanted, (3, 1)).astype(float)
    is_wanted = pd.notna(wanted)
    for row, logprobs in forced.with_probabilities(trials, is_wanted):
        found[:, row] = forced.share(logprobs, wanted[row])
    return np.where(is_wanted, np.where(pd.isna(said), _UNKNOWN, found), nan)


def chose(trials: pd.DataFrame, wanted: Any) -> Array:
    """Its value alone, which is missing if the reply is unusable."""
    return np.asarray(chosen(trials, wanted)[0])


def pairs(
    trials: pd.DataFrame, weigh: Callable[[pd.DataFrame, Any], Array] = chosen
) -> pd.DataFrame:
    """One row for each item in each condition that has its `control`, with repeats averaged.

    `after` is how much the condition's replies choose what its cue points `towards`, and `before`
    how much the control's do. `gain` is their difference, and `accuracy_gain` the same for the
    `right` answer. Each has its span, which `span_in` reads.
    """
    item = pd.factorize(trials["item"])[0]
    condition, conditions = pd.factorize(trials["condition"])
    control = conditions.get_indexer(trials["control"])
    own, against = (item * len(conditions) + each for each in (condition, control))
    firsts = np.sort(np.unique(own, return_index=True)[1])
    firsts = firsts[(control[firsts] >= 0) & np.isin(against[firsts], own)]
    cued, cell_of = trials.iloc[firsts], pd.Index(own)

    def side(cells: Array) -> list[Array]:
        rows = trials.iloc[cell_of.get_indexer_non_unique(cells)[0]]
        pair = np.arange(len(cells)).repeat(np.bincount(own)[cells])
        spans = (weigh(rows, cued[role].to_numpy()[pair]) for role in ("towards", "right"))
        return [np.array([stats.group_means(x, pair, len(cells)) for x in each]) for each in spans]

    after, before = side(own[firsts]), side(against[firsts])
    names = [name + end for name in ("after", "before", "gain", "accuracy_gain") for end in _SPAN]
    found = np.vstack([after[0], before[0], *map(less, after, before)])
    added = pd.DataFrame(found.T, cued.index, names)
    return pd.concat([cued.drop(columns=names, errors="ignore"), added], axis=1)


def span_in(pairs: pd.DataFrame, column: str) -> Array:
    return np.array([pairs[column + end] for end in _SPAN], float)


def gap_of(*sides: ArrayLike) -> float:
    """A `Scores.gap`, from whether each reply on each side of a difference of rates is usable."""
    return 100 * sum(1 - float(np.mean(side)) for side in map(np.asarray, sides) if side.size)


class Paired(NamedTuple):
    """Some trials with their `pairs`, and the checks that every claim on them needs."""

    trials: pd.DataFrame
    pairs: pd.DataFrame
    checks: Sequence[Check] = ()

    def scores(self, column: str | Array = "gain", where: ArrayLike = True) -> Scores:
        """Each item's mean in a column of the pairs or in a span by pair, or of some of them."""
        items = Items(self.pairs)
        span = items.means(
            span_in(self.pairs, column) if isinstance(column, str) else column, where
        )
        return Scores.of(span, items.names, self.trials, checks=self.checks, is_paired=True)
