import numpy as np
import pandas as pd
import pytest

from vbias.claims.scores import Scores
from vbias.run.calibration import comparing
from vbias.run.comparison import Change, Level


def test_no_false_verdict_is_too_common_and_the_planted_effects_are_found():
    cells = comparing.stored()
    assert cells.query("false > allowed").empty
    large = cells[cells["items"] == max(comparing.RUNS)].set_index("case")
    assert large.loc[["cure-20", "cure-40", "worse", "unable"], "power"].min() > 80
    assert large.loc[["to-a-coin", "two-faced"], "power"].min() > 95
    assert (large.loc[["identical", "identical-unbiased"], "power"] == 100).all()
    assert not cells.query("case == 'worse'")["no worse"].any()
    assert large.loc["cure-20", "change"].tolist() == pytest.approx([-20] * 4, abs=1)


@pytest.mark.parametrize("items", [24, pytest.param(192, marks=pytest.mark.slow)])
def test_the_stored_table_is_what_the_code_gives(items, no_data):
    """If this fails, `make calibrate` brings it up to date."""
    columns = ["rule", "case", "study", "first_low", "first_verdict"]
    stored = comparing.stored().query("items == @items").reset_index()
    pd.testing.assert_frame_equal(comparing.simulate(items, 1)[columns], stored[columns], rtol=1e-4)


@pytest.mark.parametrize(("before", "after"), [(0, 0), (0, 0.05), (0.2, -0.2), (-0.3, 0.1)])
def test_the_interval_of_a_change_in_size_holds_the_truth_whatever_the_signs(before, after):
    rng, truth = np.random.default_rng(0), 100 * (abs(after) - abs(before))
    draws = 2.0 * (rng.random((200, 2, 200)) < (1 + np.array([[before], [after]])) / 2) - 1
    found = [Change(*(Level("", Scores(pd.Series(x)), "larger") for x in arms)) for arms in draws]
    lows, highs = np.transpose([each.harm_interval() for each in found])
    assert (lows > truth).mean() <= 0.04 and (highs < truth).mean() <= 0.04
    assert np.mean([each.harm for each in found]) == pytest.approx(truth, abs=5)
