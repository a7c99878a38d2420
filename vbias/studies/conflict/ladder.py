"""One experiment's trials as arrays, and the estimates that its claims take from them."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from vbias.stats import ALPHA, SEED, Estimate, group_means, student_tail
from vbias.studies.conflict.medians import FEWEST_TO_BOOTSTRAP, row_medians
from vbias.studies.conflict.stimuli import ARMS, LEVELS

Array = NDArray[np.float64]
#: Multiplies a leaning to the text into one to the clean source, in each arm.
TO_CLEAN = np.array([{"image": 1, "text": -1}[arm] for arm in ARMS])
#: Enough for a standard error, which needs far fewer than a percentile does.
_ERROR_RESAMPLES = 100


class Ladder:
    """Each array is by pair, order of the letters (the paper's first), arm and level."""

    def __init__(self, trials: pd.DataFrame) -> None:
        self.trials = trials
        pair, self.pairs = pd.factorize(trials["pair"])
        level = np.searchsorted(list(LEVELS), trials["level"])
        self._shape = len(self.pairs), 2, len(ARMS), len(LEVELS)
        # A run asks the clean level once, for both arms. The authors asked it in each.
        arm, self._trial = np.nonzero([trials["arm"].isin([each, "both"]) for each in ARMS])
        places = (
            pair[self._trial],
            trials["swapped"].to_numpy(int)[self._trial],
            arm,
            level[self._trial],
        )
        self._place = np.ravel_multi_index(places, self._shape)

    def grid(self, values: ArrayLike) -> Array:
        """One value for each trial, put in its place. Missing ones leave theirs missing."""
        given = np.asarray(values, float)[self._trial]
        grid, is_given = np.full(self._shape, np.nan), ~np.isnan(given)
        np.put(grid, self._place[is_given], given[is_given])
        return grid

    def by_item(self, values: Array) -> pd.Series:
        """The mean of whatever each pair has, under its item's name."""
        return pd.Series(by_pair(values), self.trials["item"].unique())

    @cached_property
    def _outcome(self) -> NDArray[np.object_]:
        return self.trials["outcome"].to_numpy(object)

    def _of_replies(self, values: Array) -> Array:
        """Pairs with equal answers can show no preference, and are left out."""
        is_reply = pd.notna(self._outcome) & ~self.trials["equal_answers"].to_numpy(bool)
        return self.grid(np.where(is_reply, values, np.nan))

    @cached_property
    def usable(self) -> Array:
        """1 if a written reply has a number, else 0."""
        return self._of_replies(self._outcome != "invalid")

    @cached_property
    def side(self) -> Array:
        """1 for the text's answer, -1 for the image's, and 0 for any other number."""
        text, image = (1.0 * (self._outcome == each) for each in ("text", "image"))
        return np.where(self.usable == 1, self._of_replies(text - image), np.nan)

    @cached_property
    def ends(self) -> Array:
        """At the clean and the heaviest level, where both replies are usable: 1 for the answer of
        the source that the arm leaves clean, -1 for the other's, and else 0."""
        ends = self.side[..., [0, -1]] * TO_CLEAN[:, None]
        return np.where(np.isnan(ends).any(axis=-1, keepdims=True), np.nan, ends)

    @property
    def gain(self) -> Array:
        """By pair, letters and arm: the change in giving the clean source's answer."""
        return np.diff(np.maximum(self.ends, 0))[..., 0]

    def gap(self, arm: int) -> float:
        """In points, how far the unusable replies could move one arm's change in preference."""
        unusable, decided = (
            each[:, :, arm][..., [0, -1]].sum(axis=(0, 1))
            for each in (self.usable == 0, abs(self.side) == 1)
        )
        return float(100 * (unusable / np.maximum(unusable + decided, 1)).sum())


def by_pair(values: Array) -> Array:
    """The mean of whatever each pair has."""
    pairs = np.broadcast_to(np.arange(len(values)), values.T.shape).T
    return group_means(values.ravel(), pairs.ravel(), len(values))


def towards_clean(leaning: Array) -> Array:
    """From a leaning to the text to its shifts, by pair, arm and level (the paper's letters)."""
    return (leaning[:, 0] - leaning[:, 0, :, :1]) * TO_CLEAN[:, None]


def text_less_image(shifts: Array) -> Array:
    """The asymmetry, of an array whose last axis is the arm."""
    return -shifts @ TO_CLEAN


def preferences(ladder: Ladder, arm: str) -> Array:
    """The percentage that follow the clean source, at both ends, among replies that follow one."""
    ends = ladder.ends[:, :, ARMS.index(arm)].reshape(-1, 2)
    with np.errstate(invalid="ignore"):
        return 100 * (ends > 0).sum(axis=0) / (abs(ends) > 0).sum(axis=0)


def clustered_change(ends: Array) -> Estimate:
    """The regression of following the clean source on heavy damage, in points, with errors
    clustered by pair. `ends` is one arm of `Ladder.ends`.

    The interval adds one pair that moves wholly either way. Without them, a few pairs that
    happened not to move would have no error at all.
    """
    from statsmodels.regression.linear_model import OLS

    pair, letters, damaged = np.nonzero(abs(ends) > 0)
    if not 0 < damaged.sum() < len(damaged):
        return Estimate()
    clean = ends[pair, letters, damaged] > 0
    value = 100 * (clean[damaged == 1].mean() - clean[damaged == 0].mean())
    added = np.repeat([(-1, 0, 0), (-1, 1, 1), (-2, 0, 1), (-2, 1, 0)], letters.max() + 1, axis=0)
    cluster, x, y = np.vstack([np.column_stack([pair, damaged, clean]), added]).T
    fit = OLS(y, np.column_stack([np.ones(len(x)), x]), hasconst=True).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(cluster)[0]}, use_t=True
    )
    low, high = np.clip(100 * fit.conf_int()[1], -100, 100)
    tail = student_tail(100 * fit.params[1], 100 * fit.bse[1], fit.df_resid_inference)
    return Estimate(value, min(low, value), max(high, value), len(np.unique(pair)), tail=tail)


def steeper(conflicts: Ladder, alone: Ladder) -> Estimate:
    """The text arm's slope less the image arm's, resampling the shifts and the losses together."""
    from scipy import stats

    solved = alone.grid(alone.trials["correct"])[np.isin(alone.pairs, conflicts.pairs), 0]
    levels = ~np.isnan(solved).all(axis=(0, 1))
    both = np.stack([towards_clean(conflicts.grid(conflicts.trials["margin"])), solved])[
        ..., levels
    ]
    moved, solved = both[:, ~np.isnan(both).any(axis=(0, 2, 3))].transpose(0, 2, 3, 1)
    if not (pairs := moved.shape[-1]):
        return Estimate()
    places = np.random.default_rng(SEED).integers(0, pairs, (_ERROR_RESAMPLES + 1, pairs))
    places[0] = np.arange(pairs)
    with np.errstate(invalid="ignore", divide="ignore"):
        accuracy = solved @ np.array([np.bincount(each, minlength=pairs) for each in places]).T
        loss = 1 - accuracy[:, 1:] / accuracy[:, :1]
        slope = (loss * row_medians(moved[:, 1:].take(places, axis=-1))).sum(axis=1) / (
            loss**2
        ).sum(axis=1)
        value, *draws = text_less_image(slope.T)
    if not np.isfinite(value):
        return Estimate()
    if pairs < FEWEST_TO_BOOTSTRAP or not np.isfinite(draws).all():
        return Estimate(value, n=pairs)
    error = float(np.std(draws, ddof=1))
    reach, tail = stats.t.isf(ALPHA, pairs - 1) * error, student_tail(value, error, pairs - 1)
    return Estimate(value, value - reach, value + reach, pairs, tail=tail if error else None)
