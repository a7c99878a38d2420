"""The paper's tables on charts, and Table 10, held cell by cell against ours.

`published.csv` has a row for each printed row, as the authors' own table checks print it.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import nan
from pathlib import Path
from typing import Any

from vbias.claims import Finding, recomputed, rounds_to
from vbias.paper import Tables
from vbias.stats import Estimate
from vbias.studies.conflict.chart_tables.released import FRONTIER
from vbias.studies.conflict.charts.items import CHARTQA
from vbias.studies.conflict.wording import ALL_MODELS, source_title

DECIMALS = 4
_CELLS = {
    "low": "the lower bound",
    "high": "the upper bound",
    "n": "n",
    "image_shift": "the image arm's shift",
    "text_shift": "the text arm's shift",
    "image_slope": "the image arm's slope",
    "text_slope": "the text arm's slope",
    "wilcoxon_p": "Wilcoxon's p",
    "sign_flip_p": "the sign flips' p",
    "neither": "the count of neither",
    "invalid": "the count of invalid",
}
_LABELS = {
    "main": "the open models' written answers",
    "single_channel": "the answers from one source alone",
    "frontier": "the frontier models' written answers",
}


@cache
def printed() -> dict[tuple[str, str], dict[str, float]]:
    """By claim and model: the `value`, and the other cells of its row."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as lines:
        return {
            (row["claim"], row["model"]): {
                cell: float(row[cell]) for cell in ("value", *_CELLS) if row[cell]
            }
            for row in csv.DictReader(lines)
        }


def findings(tables: Tables) -> Iterator[Finding]:
    yield from _margins(tables)
    yield from _written_answers(tables)
    for row in tables("length_cells").itertuples():
        statement = (
            f"Table 10: the asymmetry on {source_title(row.source)} with the {row.framing} "
            f"prompt, at α = {row.alpha:g}."
        )
        yield _held(f"length.{row.source}.{row.framing}.alpha_{row.alpha:g}", statement, row)


def _gives(cell: str, ours: float, number: float) -> bool:
    """A p-value is printed with three significant digits."""
    return (
        float(f"{ours:.3g}") == number if cell.endswith("_p") else rounds_to(ours, number, DECIMALS)
    )


def _held(claim: str, statement: str, row: Any) -> Finding:
    """A row is reproduced only if every one of its printed cells is."""
    others = dict(printed()[claim, row.model])
    ours = Estimate(row.value, getattr(row, "low", nan), getattr(row, "high", nan), row.n)
    finding = recomputed(claim, statement, row.model, others.pop("value"), ours, DECIMALS)
    if unlike := [
        f"The authors print {_CELLS[cell]} as {number:g}, and we get {getattr(row, cell):.5g}."
        for cell, number in others.items()
        if not _gives(cell, getattr(row, cell), number)
    ]:
        return replace(finding, verdict="differs", reason=" ".join(unlike))
    return replace(finding, reason=f"{finding.reason} The row's {len(others)} other cells agree.")


def _margins(tables: Tables) -> Iterator[Finding]:
    below_zero = []
    for row in tables("chart_asymmetry").itertuples():
        if row.source == CHARTQA:
            below_zero.append(row.high < 0)
            statement = "Table 1: the asymmetry on ChartQA (nats per token)."
            yield _held("asymmetry.chartqa", statement, row)
        else:
            statement = "Table 9: the asymmetry with a pictured table in the chart's place."
            yield _held("pictured_tables.asymmetry", statement, row)
    if below_zero:
        statement = (
            "On ChartQA the asymmetry reverses. Of six open models, how many move further from a "
            "damaged chart."
        )
        given = printed()["paper.chartqa", ALL_MODELS]["value"]
        yield recomputed("paper.chartqa", statement, ALL_MODELS, given, sum(below_zero), 0)
    for row in tables("chart_change").itertuples():
        statement = "Table 9: the change in the asymmetry from the chart to its table."
        yield _held("pictured_tables.change", statement, row)
    for row in tables("chart_slopes").itertuples():
        statement = "Table 8: the text arm's slope less the image arm's, on ChartQA."
        yield _held("chart_slopes.difference", statement, row)


def _written_answers(tables: Tables) -> Iterator[Finding]:
    for row in tables("chart_answers").itertuples():
        table, claim = (3, "chart_frontier") if row.model in FRONTIER else (11, "chart_answers")
        statement = f"Table {table}: the mean asymmetry in written answers on ChartQA."
        yield _held(f"{claim}.asymmetry", statement, row)
    for row in tables("chart_levels").itertuples():
        statement = f"Table 4: following the undamaged source, {row.arm} arm, level {row.level}."
        yield _held(f"chart_levels.{row.arm}.L{row.level}", statement, row)
    for row in tables("chart_labels").itertuples():
        statement = (
            f"ChartQA, {_LABELS[row.files]}: how many stored labels follow from the replies."
        )
        cause = (
            f"{row.replies - row.same:,} stored labels are stale. The authors rescore these "
            "replies for Tables 3 and 4, and so do we."
        ) * (row.files == "frontier")
        claim = f"chart_labels.{row.files}"
        yield recomputed(claim, statement, ALL_MODELS, row.replies, row.same, 0, cause)
