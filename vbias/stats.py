"""Estimates with 95% intervals. Rates are in percentage points, and the item is the unit."""

from math import nan
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

# scipy and statsmodels are imported where used: most notebooks need neither, and they load slowly.

SEED = 0
RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float = nan
    low: float = nan
    high: float = nan
    n: int = 0
    p: float = nan

    def columns(self, name: str) -> dict[str, float]:
        """The value and its interval, named so that a page shows them in one cell."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def row(self) -> dict[str, float]:
        """As the only estimate in a table's row."""
        return {"value": self.value, "low": self.low, "high": self.high, "n": self.n}

    @classmethod
    def in_row(cls, row: Any, column: str = "value") -> "Estimate":
        """The estimate that `row` or `columns` wrote."""
        value, low, high = (getattr(row, name) for name in (column, *bounds_of(column)))
        return cls(value, low, high, int(row.n))

    def mapped(self, scale: float = 1, less: float = 0) -> "Estimate":
        value, low, high = (scale * number - less for number in self[:3])
        return self._replace(value=value, low=low, high=high)


def bounds_of(column: str) -> list[str]:
    """The names of the columns that hold another's interval."""
    return ["low", "high"] if column == "value" else [f"{column}_low", f"{column}_high"]


def _present(values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values, dtype=float)
    return array[~np.isnan(array)]


def percent(count: float, total: float) -> float:
    return 100 * count / total if total else nan


def wilson(count: float, total: int) -> Estimate:
    """A rate over independent items."""
    from statsmodels.stats.proportion import proportion_confint

    if not total:
        return Estimate()
    low, high = proportion_confint(count, total, method="wilson")
    return Estimate(percent(count, total), 100 * float(low), 100 * float(high), int(total))


def clustered_rate(flags: ArrayLike, clusters: int) -> Estimate:
    """A rate over trials that are not independent. Its interval counts each cluster once."""
    return wilson(_present(flags).mean() * clusters, clusters) if clusters else Estimate()


def paired_rate(differences: ArrayLike, bound: float = 1) -> Estimate:
    """The mean of per-item differences between rates, each within ±`bound`, and its sign-flip test.

    The interval is Bonett and Price's for paired proportions, which adds one item at either
    extreme. Without them, six items that happened not to move would prove that there is no effect.
    """
    from scipy import stats

    values = _present(differences)
    if not len(values):
        return Estimate()
    padded = np.append(values, [-bound, bound])
    spread = padded.std() / np.sqrt(len(padded))
    low, high = np.clip(stats.norm.interval(0.95, padded.mean(), spread), -bound, bound)
    mean = float(values.mean())
    low, high = min(float(low), mean), max(float(high), mean)
    return Estimate(100 * mean, 100 * low, 100 * high, len(values), sign_flip_p(values))


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean of an unbounded per-item quantity, with Student's interval and test."""
    from scipy import stats

    present = _present(values)
    if len(present) < 2 or np.ptp(present) < 1e-12:
        return Estimate(float(present.mean()) if len(present) else nan, n=len(present))
    test = stats.ttest_1samp(present, 0)
    low, high = test.confidence_interval()
    return Estimate(
        float(present.mean()), float(low), float(high), len(present), float(test.pvalue)
    )


def sign_flip_p(differences: ArrayLike) -> float:
    """The two-sided permutation test of paired differences.

    It is exact if those that are not zero have one size, or number at most 13.
    """
    from scipy import stats

    values = _present(differences)
    moved = values[values != 0]
    if len(moved) < 2:
        return 1.0 if len(values) else nan
    if np.ptp(np.abs(moved)) == 0:
        return float(stats.binomtest(int((moved > 0).sum()), len(moved)).pvalue)
    test = stats.permutation_test(
        (moved,), np.mean, permutation_type="samples", batch=500, rng=SEED
    )
    return float(test.pvalue)


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's correction within one family of tests. Missing p-values stay missing."""
    from statsmodels.stats.multitest import multipletests

    corrected = np.array(p_values, dtype=float)
    known = ~np.isnan(corrected)
    if known.any():
        corrected[known] = multipletests(corrected[known], method="holm")[1]
    return corrected
