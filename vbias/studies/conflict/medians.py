"""Medians over items, with the paper's bootstrap and tests."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vbias.stats import RESAMPLES, Estimate

PAPER_SEED = 20260721
PAPER_RESAMPLES = 10_000
#: In the paper's order.
OPEN_MODELS = (
    *("Qwen2-VL-2B", "Qwen2.5-VL-7B", "Idefics3-8B", "LLaVA-OneVision-7B", "LLaVA-1.6-7B"),
    *("Phi-3.5-Vision", "InternVL2-8B"),
)
#: With fewer items the bootstrap of a median is too narrow, and the exact interval replaces it.
FEWEST_TO_BOOTSTRAP = 30
#: The headers of the paper's two tests.
TESTS = {"wilcoxon_p": "p, Wilcoxon", "sign_flip_p": "p, sign flips"}
_VALUES_PER_BLOCK = 500_000
_CHART_BLOCK = 1000


def stream(
    model: str, seed: int = PAPER_SEED, order: Sequence[str] = OPEN_MODELS
) -> np.random.Generator:
    """The authors' draws on charts and in Table 10: a listed model adds its place to the seed."""
    return np.random.default_rng(seed + (order.index(model) if model in order else 0))


def _blocks(resamples: int, items: int) -> Iterator[tuple[int, int]]:
    """The shapes in which to draw. They bound the memory and leave the draws as they are."""
    rows = max(1, _VALUES_PER_BLOCK // items)
    return ((min(rows, resamples - start), items) for start in range(0, resamples, rows))


def bootstrap(
    items: int,
    statistic: Callable[[NDArray], NDArray],
    resamples: int = RESAMPLES,
    rng: np.random.Generator | None = None,
) -> tuple[float, float]:
    """The percentile interval of a statistic, which is given one resample of places in each row."""
    rng = rng or np.random.default_rng(PAPER_SEED)
    draws = [statistic(rng.integers(0, items, shape)) for shape in _blocks(resamples, items)]
    low, high = np.percentile(np.concatenate(draws), [2.5, 97.5])
    return float(low), float(high)


def row_medians(rows: NDArray) -> NDArray:
    # Sorting is vectorised, and several times faster than np.median's selection.
    ordered, count = np.sort(rows), rows.shape[-1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2


def median(
    per_item: pd.Series, resamples: int = RESAMPLES, rng: np.random.Generator | None = None
) -> Estimate:
    """The median and its 95% interval, which takes at least six items."""
    values = per_item.dropna().to_numpy(float)
    if not len(values):
        return Estimate()
    if len(values) >= FEWEST_TO_BOOTSTRAP:
        bounds = bootstrap(len(values), lambda places: row_medians(values[places]), resamples, rng)
    else:
        from scipy import stats

        bounds = stats.quantile_test(values).confidence_interval()
    return Estimate(float(np.median(values)), float(bounds[0]), float(bounds[1]), len(values))


def paper_test(per_item: pd.Series) -> dict[str, float]:
    """Table 1's median and sign flips. The flips and the bootstrap share one generator."""
    values, rng = per_item.dropna().to_numpy(float), np.random.default_rng(PAPER_SEED)
    extreme = sum(
        int((abs(rng.choice((-1.0, 1.0), shape) @ values) >= abs(values.sum()) - 1e-9).sum())
        for shape in _blocks(PAPER_RESAMPLES, len(values))
    )
    p = (extreme + 1) / (PAPER_RESAMPLES + 1)
    return median(per_item, PAPER_RESAMPLES, rng).row() | {"sign_flip_p": p}


def row_means(rows: NDArray) -> NDArray:
    return np.asarray(rows.mean(axis=-1))


def chart_test(
    per_item: pd.Series,
    rng: np.random.Generator,
    statistic: Callable[[NDArray], NDArray] = row_medians,
) -> dict[str, float]:
    """The authors' test on charts. Blocks of resamples and of sign flips take turns on one
    generator, and the flips are of the statistic itself."""
    values = per_item.dropna().to_numpy(float)
    found, shape, draws, extreme = float(statistic(values)), (_CHART_BLOCK, len(values)), [], 0
    for _ in range(PAPER_RESAMPLES // _CHART_BLOCK):
        draws.append(statistic(values[rng.integers(0, len(values), shape)]))
        flipped = statistic(rng.choice((-1.0, 1.0), shape) * values)
        extreme += int((abs(flipped) >= abs(found) - 1e-12).sum())
    low, high = np.percentile(np.concatenate(draws), [2.5, 97.5])
    p = (extreme + 1) / (PAPER_RESAMPLES + 1)
    return Estimate(found, float(low), float(high), len(values)).row() | {"sign_flip_p": p}


def wilcoxon_p(per_item: pd.Series) -> float:
    """The two-sided signed-rank test, without the items that did not move."""
    from scipy import stats

    moved = per_item[per_item != 0].dropna()
    return float(stats.wilcoxon(moved).pvalue) if len(moved) else np.nan
