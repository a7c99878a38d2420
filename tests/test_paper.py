"""`published.csv` joined to a notebook's table."""

from math import nan

import pandas as pd
import pytest

from vbias.paper import Paper

HEADER = "claim,model,statement,printed,decimals,table,row,column,low,n,scale,cause,lacking"
SHARE = "share,m,A share.,0.2,4,page-t,level=0,value,low,n,0.01,A slip.,Not released."
CELL = {"model": "m", "level": 0.0, "value": 20.004, "low": 10, "n": 5, "p": 1.234e-30}


@pytest.fixture
def findings(tmp_path):
    def joined(lines, rows):
        (path := tmp_path / "published.csv").write_text("\n".join([HEADER, *lines]))
        return list(Paper("", path).findings({"page-t": pd.DataFrame(rows)}.get))

    return joined


def test_a_cell_is_found_by_its_model_and_row_and_brings_its_interval(findings):
    others = [CELL | {"model": "other", "value": 1}, CELL | {"level": 0.5, "value": 1}]
    (found,) = findings([SHARE, "quoted,m,,34"], [*others, CELL])
    assert (found.verdict, found.published, found.n) == ("reproduced", 0.2, 5)
    assert (found.value, found.low) == pytest.approx((0.20004, 0.1))


@pytest.mark.parametrize(
    ("rows", "verdict", "reason"),
    [
        ([CELL | {"value": 20.006}], "differs", "A slip."),
        ([CELL | {"value": 21, "cause": "Few models."}], "differs", "Few models."),
        ([CELL, CELL], "differs", "page-t"),
        ([CELL | {"level": 1}], "differs", "page-t"),
        ([{"model": "m", "level": 0}], "differs", "page-t"),
        ([CELL | {"value": nan}], "not checkable", "Not released."),
        ([], "not checkable", "Not released."),
    ],
)
def test_only_one_cell_with_the_printed_digits_reproduces_a_number(findings, rows, verdict, reason):
    (found,) = findings([SHARE], rows)
    assert found.verdict == verdict and reason in found.reason


@pytest.mark.parametrize(("p", "verdict"), [("1.23e-30", "reproduced"), ("1.24e-30", "differs")])
def test_the_other_printed_cells_of_its_row_must_agree_too(findings, p, verdict):
    assert [row.verdict for row in findings([SHARE, f"share,m,,{p},32,,,p"], [CELL])] == [verdict]


def test_a_statement_takes_the_verdict_that_its_page_saved(findings):
    rows = [
        {"claim": claim, "model": "m", "holds": holds, "reason": "So.", "value": 3, "n": 4}
        for claim, holds in {"a": True, "b": False, "c": None}.items()
    ]
    found = findings([f"{claim},m,It holds.,,,page-t" for claim in "abcd"], rows)
    assert [row.verdict for row in found] == ["reproduced", "differs", *["not checkable"] * 2]
