"""A score for each item, from which every estimate, verdict and comparison is derived."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from vbias import forced, stats
from vbias.claims.checks import FEWEST_ITEMS, Check

Array = NDArray[Any]


class Lacking(Exception):
    """Raised by a score function whose trials the run lacks, with a sentence that says which."""


class Rival(NamedTuple):
    """Another explanation of an effect, which must be ruled out before the effect counts."""

    #: The effect without the part that the rival explains. It is 0 if that is all of it.
    remainder: stats.Estimate
    sentence: str


@dataclass(frozen=True)
class Scores:
    """One model's scores, with what it takes to trust them."""

    #: By item, from `least` to `most`, or missing. 0 is no effect.
    values: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    #: The trials that they were read from.
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: Sequence[Check] = ()
    #: In points, how far the conditions differ in usable replies. A verdict must stand by more.
    gap: float = 0
    least: float = -1
    most: float = 1
    #: A paper's own statistic, where that is not the mean of the values.
    statistic: stats.Estimate | None = None
    rival: Rival | None = None
    #: A sentence on what was compared.
    about: str = ""
    #: If there are no scores, what the run would need.
    lacking: str = ""

    @cached_property
    def found(self) -> stats.Estimate:
        return self.statistic or stats.paired_rate(self.values, self.least, self.most)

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


def by_item(trials: pd.DataFrame, values: ArrayLike, unit: str = "item") -> pd.Series:
    """The mean of each item's values, which are given by trial and may be missing."""
    place, items = pd.factorize(trials[unit])
    return pd.Series(stats.group_means(values, place, len(items)), items)


def chose(trials: pd.DataFrame, wanted: Any) -> Array:
    """By trial, how much its reply chooses what is `wanted`: one choice, or one for each trial.

    That is 1 or 0 for a written answer, and the option's share of the probability for a forced
    one. It is missing if the reply is unusable or nothing is wanted.
    """
    said = trials["said"].to_numpy(object)
    wanted = np.broadcast_to(np.asarray(wanted, object), said.shape)
    found = (said == wanted).astype(float)
    for row, shares in forced.probabilities(trials):
        found[row] = shares.get(wanted[row], 0)
    return np.where(pd.isna(said) | pd.isna(wanted), nan, found)


def pairs(
    trials: pd.DataFrame, weigh: Callable[[pd.DataFrame, Any], Array] = chose
) -> pd.DataFrame:
    """One row for each item in each condition that has its `control`, with repeats averaged.

    `after` is how much the condition's replies choose what its cue points `towards`, and `before`
    how much the control's do. `gain` is their difference. `accuracy_gain` is the same for the
    `right` answer, and `usable_gain` for giving a usable reply at all.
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
        counted = [weigh(rows, cued[role].to_numpy()[pair]) for role in ("towards", "right")]
        # A call that failed is no reply, not even an unusable one.
        counted.append(np.where(rows["status"].to_numpy() == "error", nan, rows["usable"]))
        return [stats.group_means(each, pair, len(cells)) for each in counted]

    after, before = np.array([side(own[firsts]), side(against[firsts])])
    names = ["after", "before", "gain", "accuracy_gain", "usable_gain"]
    return cued.assign(**dict(zip(names, [after[0], before[0], *(after - before)], strict=True)))


def usable_gap(changes: ArrayLike) -> float:
    """In points, from each item's change in giving a usable reply."""
    known = np.asarray(changes, float)
    known = known[~np.isnan(known)]
    return 100 * abs(float(known.mean())) if known.size else 0


class Paired(NamedTuple):
    """Some trials with their `pairs`, and the checks that every claim on them needs."""

    trials: pd.DataFrame
    pairs: pd.DataFrame
    checks: Sequence[Check] = ()

    def scores(self, column: str = "gain", where: ArrayLike = True) -> Scores:
        """Each item's mean in a column of the pairs, or of some of them."""
        values, answering = (
            by_item(self.pairs, np.where(where, self.pairs[name], nan))
            for name in (column, "usable_gain")
        )
        about = forced.IN_PROBABILITIES if forced.has_probabilities(self.trials) else ""
        return Scores(values, self.trials, self.checks, usable_gap(answering), about=about)
