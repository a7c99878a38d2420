from vbias import claims
from vbias.report.ledger import findings_html


def test_models_that_were_not_run_for_one_reason_share_a_row():
    reasons = {"small": "No images.", "large": "No images.", "hosted": "No likelihoods."}
    rows = [claims.Finding("a", "A.", "run", m, "not run", why) for m, why in reasons.items()]
    _, first, second = findings_html(claims.ledger("study", rows)).split('<tr class="continued">')
    assert ">small, large<" in first
    assert ">hosted<" in second


def test_a_row_without_numbers_hides_none_of_the_next_rows_on_a_phone():
    rows = [
        claims.Finding("a", "A.", "recomputed", "m", "not checkable"),
        claims.Finding("b", "B.", "recomputed", "m", "reproduced", published=7, value=7),
    ]
    _, first, second = findings_html(claims.ledger("study", rows)).split('<tr class="continued">')
    assert (first.count(" empty"), second.count(" empty")) == (2, 0)
