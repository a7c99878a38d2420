from math import nan

import pytest

from vbias import claims
from vbias.report.ledger import findings_html
from vbias.stats import Estimate


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(
    ("low", "high", "checks", "verdict"),
    [
        (1, 4, [], "replicates"),
        (1, 30, ["The cue was lost."], "replicates"),
        (-2, 4, [], "contradicts"),
        (-30, -10, [], "contradicts"),
        (-2, 4, ["The cue was lost."], "inconclusive"),
        (0, 5, [], "inconclusive"),
        (nan, nan, [], "inconclusive"),
    ],
)
def test_verdicts_on_a_run(direction, low, high, checks, verdict):
    found = Estimate(0, *sorted((direction * low, direction * high)), 10)
    finding = claims.Claim("c", "It rises.", direction).test("model", found, checks)
    assert finding.verdict == verdict
    assert all(check in finding.reason for check in checks)


@pytest.mark.parametrize(
    ("value", "verdict"), [(20.004, "reproduced"), (21, "differs"), (nan, "not checkable")]
)
def test_verdicts_on_a_published_number(value, verdict):
    assert claims.recomputed("c", "It is 20.", "model", 20, value, 0.01).verdict == verdict


def test_models_that_were_not_run_for_one_reason_share_a_row():
    reasons = {"small": "No images.", "large": "No images.", "hosted": "No likelihoods."}
    rows = [claims.Finding("a", "A.", "run", m, "not run", why) for m, why in reasons.items()]
    _, first, second = findings_html(claims.ledger("study", rows)).split('<tr class="continued">')
    assert ">small, large<" in first
    assert ">hosted<" in second


def test_a_row_without_numbers_hides_none_of_the_next_rows_on_a_phone():
    rows = [
        claims.not_checkable("a", "A.", "m", "No data."),
        claims.recomputed("b", "B.", "m", 7, 7, 0),
    ]
    _, first, second = findings_html(claims.ledger("study", rows)).split('<tr class="continued">')
    assert (first.count(" empty"), second.count(" empty")) == (2, 0)
