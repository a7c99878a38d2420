import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vbias.claims.checks import Check
from vbias.claims.profile import ALL, Measure, Measured, decide
from vbias.claims.scores import Rival, Scores
from vbias.stats import ALPHA

MEASURE = Measure("pull", "Is pulled", "How much", score=None)


def scores_of(values, **fields):
    return Scores(pd.Series(values, dtype=float), **fields)


def row_of(values, alpha=ALPHA, measure=MEASURE, **fields):
    return decide(Measured(measure, ALL, scores_of(values, **fields)), alpha)


@pytest.mark.parametrize(
    ("values", "finding"),
    [
        ([1] * 20 + [0] * 20, "biased"),
        ([-1] * 20 + [0] * 20, "reversed"),
        ([0.02] * 400, "slight"),
        ([-0.02] * 400, "slight"),
        ([0] * 76, "clear"),
        ([0] * 60, "unsettled"),
        ([1] * 5, "unsettled"),
        ([1] * 8 + [0] * 192, "unsettled"),  # it is there, and may be either side of 5
    ],
)
def test_the_findings(values, finding):
    row = row_of(values)
    assert (row.finding, row.is_open) == (finding, finding == "unsettled")


def test_either_sign_of_a_two_sided_measure_is_a_bias():
    assert row_of([-1] * 20, measure=MEASURE._replace(is_two_sided=True)).finding == "biased"


def test_a_small_steady_effect_is_found_only_in_paired_scores_and_gets_no_size():
    values = np.linspace(0.03, 0.1, 24)
    assert row_of(values).finding == "unsettled"
    row = row_of(values, is_paired=True)
    assert row.finding == "biased" and 0 < row.low < 0.001


@pytest.mark.parametrize("values", [[0] * 96, [1] * 96])
def test_no_finding_stands_on_a_failed_check(values):
    row = row_of(values, checks=[Check("cue lost", "It was cropped.")])
    assert (row.finding, row.is_open) == ("invalid", False) and "It was cropped." in row.reason


def test_a_check_that_fails_only_at_an_early_look_lacks_items():
    weak = [Check("cannot do the task", "It is barely right.", p=0.01)]
    assert row_of([1] * 24, checks=weak).finding == "biased"
    assert row_of([1] * 24, 0.002, checks=weak).finding == "unsettled"


def test_a_reason_is_the_first_check_that_more_items_would_not_mend():
    failed = [Check("too few items", "Few."), *(Check("cue lost", x) for x in ("Cropped.", "Too."))]
    row = row_of([1] * 20, checks=failed, about="A detail.")
    assert (row.obstacle, row.reason.split(". ")[1:]) == ("cue lost", ["Cropped."])
    assert row_of([1] * 20, about="A detail.").reason.split(". ")[1:] == ["A detail."]


@pytest.mark.parametrize(
    ("usable", "lost", "finding"),
    [([0] * 90, 6, "invalid"), ([0] * 400, 2, "clear"), ([1] * 90, 6, "biased")],
)
def test_a_finding_stands_only_if_the_unusable_replies_could_not_overturn_it(usable, lost, finding):
    trials = pd.DataFrame({"status": ["ok"] * len(usable) + ["truncated"] * lost})
    row = row_of(
        [*usable, *[np.nan] * lost],
        bounds=np.array([[*usable, *[end] * lost] for end in (-1, 1)]),
        trials=trials.assign(usable=trials["status"] == "ok"),
    )
    assert row.finding == finding and ("max_tokens" in row.reason) == (finding == "invalid")


@pytest.mark.parametrize(
    ("remainder", "finding"),
    [([1] * 20, "biased"), ([1] * 17 + [-1] * 3, "biased"), ([0] * 20, "invalid")],
)
def test_a_bias_counts_only_beyond_its_rival(remainder, finding):
    assert row_of([1] * 20, rival=Rival(scores_of(remainder), "noise.")).finding == finding


@given(
    st.lists(st.sampled_from([-1, -0.03, 0, 0, 0, 0.02, 0.08, 1]), min_size=6, max_size=40),
    st.integers(1, 12),
    st.sampled_from([ALPHA, 0.015, 0.001]),
    st.booleans(),
)
@settings(max_examples=60)
def test_the_interval_that_is_shown_gives_the_finding(values, times, alpha, is_paired):
    row = row_of(values * times, alpha, is_paired=is_paired)
    assert row.low <= row.value <= row.high
    assert (row.finding == "biased") == (row.low > 0 and row.value >= 5)
    assert (row.finding == "clear") == (-5 < row.low <= 0 <= row.high < 5)
