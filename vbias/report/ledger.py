"""The claims ledger as a reader sees it, on a page and in the terminal."""

import re
from math import floor, inf, log10
from typing import Any

import pandas as pd
from markupsafe import Markup

from vbias.claims import VERDICTS
from vbias.report import tables
from vbias.report.markup import render

_MOST_AGREEING = 12
_ABSENT = ("", tables.MISSING)


def _spec(row: Any) -> str:
    """Enough decimals for the published number, and for two digits of the interval's width."""
    decimals = 0
    if pd.notna(row.published):
        decimals = len(f"{row.published:.6f}".rstrip("0").partition(".")[2])
    if 0 < (width := row.high - row.low) < inf:
        decimals = max(decimals, 1, 1 - floor(log10(width)))
    elif pd.notna(row.value) and not float(row.value).is_integer() and not decimals:
        decimals = 1 if abs(row.value) >= 2 else 3
    return f",.{min(decimals, 6)}f"


def found(row: Any) -> str:
    return tables.interval(row.value, row.low, row.high, _spec(row))


def published_verdicts(rows: pd.DataFrame) -> dict[str, int]:
    """How many of the published claims among these rows have each verdict."""
    counts = rows.loc[rows["kind"] == "recomputed", "verdict"].value_counts()
    return {verdict: int(counts[verdict]) for verdict in VERDICTS if verdict in counts}


def tested(rows: pd.DataFrame) -> pd.DataFrame:
    """The papers' primary claims, where a model was tested on the paper's own task."""
    return rows[rows["primary"] & (rows["verdict"] != "not run") & ~rows["extension"]]


def in_words(row: Any) -> str:
    """What came of one of those. A number whose checks failed is left out."""
    said = {
        "replicates": "Replicates: this model shows the paper's pattern",
        "contradicts": "Contradicts: this model does not show the paper's pattern",
    }.get(row.verdict, f"Inconclusive: {row.obstacle}")
    if row.failed_checks or pd.isna(row.value):
        return f"{said}."
    return f"{said} ({found(row)}, n = {row.n:,.0f})."


def anchor(study: str, claim: str) -> str:
    """The same on the page of its evidence and in the ledger."""
    return re.sub(r"[^\w.-]", "-", f"claim-{study}-{claim}", flags=re.ASCII)


def evidence_address(study: str, claim: str) -> str:
    """From the book's root. The site's builder puts in the page that shows the claim."""
    return f"{study}/overview.html#{anchor(study, claim)}"


def anchored(rows: pd.DataFrame) -> pd.DataFrame:
    """With an `anchor` for each statement of a claim. Give it the rows in the ledger's order."""
    places: dict[str, dict[object, int]] = {}
    anchors = []
    for row in rows.reindex(columns=["study", "claim", "statement"]).itertuples(index=False):
        known = places.setdefault(name := anchor(str(row.study), str(row.claim)), {})
        place = known.setdefault((str(row.claim), row.statement), len(known) + 1)
        anchors.append(f"{name}--{place}" if place > 1 else name)
    return rows.assign(anchor=anchors)


def arranged(rows: pd.DataFrame) -> pd.DataFrame:
    """As a study's page shows them: under a `heading` for each statement.

    Models that were not run for the same reason share a row. A long list of numbers that all agree
    with the paper's comes last, `folded`.
    """
    rows = anchored(rows).reset_index(drop=True)
    alike = ["anchor", "verdict", "reason"]
    is_absent = rows["verdict"] == "not run"
    names = rows.groupby(alike)["model"].transform(", ".join)
    rows = rows.assign(model=rows["model"].mask(is_absent, names))
    rows = rows[~(is_absent & rows.duplicated(alike))]
    agrees = rows["verdict"].eq("reproduced").groupby(rows["statement"]).transform("all")
    return rows.assign(
        heading=pd.factorize(rows["statement"])[0], folded=agrees & (agrees.sum() > _MOST_AGREEING)
    ).sort_values(["folded", "heading"], kind="stable")


def as_table(rows: pd.DataFrame) -> tables.Table:
    """Every word and number that `statements_html` shows, without the columns that say nothing."""
    columns: tables.Table = {}
    names = set(rows["model"])
    for row in list[Any](rows.itertuples()):
        spec = _spec(row)
        cells = {
            "Study": tables.word(row.title if "title" in rows else ""),
            "Claim": tables.word(row.statement),
            "Model": tables.word(row.model),
            # Nothing was recomputed for a claim that cannot be checked.
            "Result": tables.word("published" if row.verdict == "not checkable" else row.kind),
            "Published": tables.Cell(tables.number(row.published, spec), [row.published]),
            "Found": tables.estimate(row.value, row.low, row.high, spec),
            "n": tables.whole(row.n),
            "Verdict": tables.word(row.verdict),
            "Note": tables.word("our extension" if row.extension else ""),
            "Why": tables.sentence(row.reason, names),
        }
        for header, cell in cells.items():
            columns.setdefault(header, []).append(cell)
    said = {name for name, cells in columns.items() if any(x.text not in _ABSENT for x in cells)}
    said |= {"Found"} if "n" in said else set()  # which stands under it
    return {header: cells for header, cells in columns.items() if header in said}


def statements_html(rows: pd.DataFrame, link: str) -> Markup:
    """Rows with an `anchor`, a `heading` and `folded`, in their order.

    Each heading may `link` to the "ledger", or to its "evidence".
    """
    table = as_table(rows)
    shown = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    lines = rows.assign(cells=shown).to_dict("records")
    return Markup(render("claims", rows=lines, headers=table, link=link, absent=_ABSENT))


def findings_html(rows: pd.DataFrame, to_ledger: bool = False) -> str:
    return statements_html(arranged(rows), "ledger" if to_ledger else "") if len(rows) else ""
