from math import isnan

import numpy as np
import pytest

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
def test_the_paired_interval_covers_a_planted_difference(items, gain, monkeypatch):
    monkeypatch.setattr(stats, "sign_flip_p", lambda values: np.nan)
    draws = np.random.default_rng(0).choice([1, -1, 0], (400, items), p=[gain, 0.05, 0.95 - gain])
    found = [stats.paired_rate(draw) for draw in draws]
    assert np.mean([each.low <= 100 * (gain - 0.05) <= each.high for each in found]) >= 0.93


def test_holm_skips_missing_tests():
    assert stats.holm([0.01, np.nan, 0.04]) == pytest.approx([0.02, np.nan, 0.04], nan_ok=True)
