from itertools import product
from math import isnan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, quantile_test
from statsmodels.stats.multitest import multipletests

from vbias import stats


def test_wilson_matches_newcombes_example():
    assert stats.wilson(81, 263)[:3] == pytest.approx((30.80, 25.53, 36.62), abs=0.01)


def test_nothing_out_of_nothing_is_missing():
    assert isnan(stats.percent(0, 0))
    assert isnan(stats.wilson(0, 0).value)
    assert isnan(stats.paired_rate([np.nan]).value)


def test_a_few_unmoved_items_do_not_rule_out_an_effect_and_many_do():
    assert stats.paired_rate([0] * 6).high > 5 > stats.paired_rate([0] * 100).high


def test_the_sign_flip_test_is_exact_for_few_items():
    assert stats.sign_flip_p([1] * 6 + [0] * 50) == pytest.approx(2 / 2**6)


@pytest.mark.parametrize("items", [6, 12, 60])
@pytest.mark.parametrize("gain", [0.05, 0.3])
def test_the_paired_interval_covers_a_planted_difference(items, gain):
    draws = np.random.default_rng(0).choice([1, -1, 0], (400, items), p=[gain, 0.05, 0.95 - gain])
    found = [stats.paired_rate(draw) for draw in draws]
    assert np.mean([each.low <= 100 * (gain - 0.05) <= each.high for each in found]) >= 0.93


def test_holm_skips_missing_tests():
    assert stats.holm([0.01, np.nan, 0.04]) == pytest.approx([0.02, np.nan, 0.04], nan_ok=True)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
@settings(max_examples=8)
def test_holm_is_statsmodels(p_values):
    assert stats.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("items", [50, 150, 400, 1000])
def test_a_rare_effect_is_ruled_out_no_more_often_than_stated(items):
    """Skewed data is where an interval of two standard errors misses too often on one side."""
    moved = np.arange(items // 5)
    highs = np.array([stats.paired_rate(np.arange(items) < count).high for count in moved])
    assert binom.pmf(moved[highs < 5], items, 0.05).sum() <= stats.ALPHA


def test_the_paired_bounds_are_those_of_a_dirichlet_resampling():
    values = np.array([1, 1, 0.5, -1, *[0] * 26])
    weights = np.random.default_rng(0).dirichlet(np.ones(31), 100_000)
    low, high = (np.quantile(weights @ [*values, end], at) for end, at in ((-1, 0.025), (1, 0.975)))
    assert stats.paired_rate(values)[1:3] == pytest.approx((100 * low, 100 * high), abs=0.7)


@given(st.lists(st.sampled_from([-1, -0.5, 0, 0.25, 1]), min_size=1, max_size=30))
def test_intervals_hold_their_estimate_and_stay_in_range(values):
    paired, mean = stats.paired_rate(values), stats.mean_interval(values, within=1)
    assert -100 <= paired.low <= paired.value <= paired.high <= 100
    assert isnan(mean.low) or -1 <= mean.low <= mean.high <= 1


@pytest.mark.parametrize("items", [6, 7, 30, 101])
def test_the_exact_median_is_scipys(items):
    values = np.random.default_rng(items).normal(size=items)
    assert stats.exact_median(values)[1:3] == tuple(quantile_test(values).confidence_interval())


@pytest.mark.parametrize(("low", "is_above"), [(0.01, True), (-0.01, False)])
def test_an_intervals_p_value_agrees_with_it(low, is_above):
    assert (stats.Estimate(3, low, 20, 50).p_above(0) < stats.ALPHA) == is_above


@pytest.mark.parametrize("rate", [0.01, 0.001])
@pytest.mark.parametrize("values", [[0] * 40, [1] * 9 + [-1] + [0] * 20, np.linspace(0, 0.5, 24)])
def test_far_out_the_paired_p_value_and_bound_are_those_of_a_dirichlet_resampling(values, rate):
    weights = np.random.default_rng(0).dirichlet(np.ones(len(values) + 1), 200_000)
    level = np.quantile(weights @ [*values, -1], rate)
    assert stats.paired_rate(values).p_above(100 * level) == pytest.approx(rate, rel=0.25)
    assert -stats.upper_bound(-np.array(values), 1, rate) == pytest.approx(level, abs=0.01)


def test_a_medians_p_value_is_the_sign_tests_however_narrow_its_interval():
    found = stats.exact_median(np.linspace(9.9, 10.1, 8))
    assert found.p_above(0) == found.scaled(-2).p_below(0) == pytest.approx(2**-8)


def test_the_randomisation_test_counts_every_flip():
    assert stats.randomisation_p([0.02] * 43 + [-0.02] * 5) == pytest.approx(binom.cdf(5, 48, 0.5))
    values = np.array([4, 2, 2, -1, 0, 1, 5, -3, 2]) / 5
    flips = np.array(list(product([1, -1], repeat=len(values)))) @ values
    assert stats.randomisation_p(values) == pytest.approx((flips > values.sum() - 1e-9).mean(), 0.3)
