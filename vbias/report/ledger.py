"""The claims ledger as a reader sees it, on a page and in the terminal."""

import re
from collections.abc import Iterable, Mapping
from math import floor, inf, log10
from typing import Any

import pandas as pd
from markupsafe import Markup

from vbias.claims import VERDICTS
from vbias.report import tables
from vbias.report.markup import parts, render

_MOST_AGREEING = 12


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


def _as_text(row: Any) -> dict[str, Any]:
    return row._asdict() | {
        "published": tables.number(row.published, _spec(row)),
        "found": found(row),
        "n": tables.number(row.n, ",.0f"),
    }


def _merged(rows: pd.DataFrame) -> pd.DataFrame:
    """One statement's rows, in which models that were not run for the same reason share one."""
    is_absent = rows["verdict"] == "not run"
    names = rows[is_absent].groupby("reason")["model"].agg(", ".join)
    shared = rows.assign(model=rows["model"].mask(is_absent, rows["reason"].map(names)))
    return shared[~(is_absent & shared.duplicated(["verdict", "reason"]))]


def anchor(study: str, claim: str) -> str:
    """The same on the page of its evidence and in the ledger."""
    return re.sub(r"[^\w.-]", "-", f"claim-{study}-{claim}", flags=re.ASCII)


def evidence_address(study: str, claim: str) -> str:
    """From the book's root. The site's builder puts in the page that shows the claim."""
    return f"{study}/overview.html#{anchor(study, claim)}"


def statements_html(
    groups: Iterable[pd.DataFrame], rows: pd.DataFrame, link: str, titles: Mapping[str, str]
) -> str:
    """`groups` are the rows by statement. Each may `link` to the "ledger" or its "evidence"."""
    statements, taken = [], set[str]()
    for group in groups:
        first = next(group.itertuples())
        names = [anchor(first.study, each) for each in group["claim"]] if link else []
        new = [name for name in dict.fromkeys(names) if name not in taken]
        taken.update(new)
        statements.append((first, new, map(_as_text, group.itertuples())))
    return render(
        "claims",
        statements=statements,
        any_published=bool(rows["published"].notna().any()),
        any_found=bool(rows["value"].notna().any()),
        missing=tables.MISSING,
        anchor=anchor,
        evidence_address=evidence_address,
        link=link,
        titles=titles,
    )


def findings_html(rows: pd.DataFrame, to_ledger: bool = False) -> str:
    """One table, in which each statement heads the verdicts on it.

    A long list of numbers that all agree with the paper's is folded.
    """
    if rows.empty:
        return ""

    def table(part: pd.DataFrame) -> str:
        groups = (_merged(group) for _, group in part.groupby("statement", sort=False))
        return statements_html(groups, part, "ledger" if to_ledger else "", {}) if len(part) else ""

    agrees = rows["verdict"].eq("reproduced").groupby(rows["statement"]).transform("all")
    if agrees.sum() <= _MOST_AGREEING:
        return table(rows)
    summary = parts.badge("reproduced", int(agrees.sum()))
    return table(rows[~agrees]) + str(parts.fold(summary, Markup(table(rows[agrees]))))


def as_shown(rows: pd.DataFrame) -> pd.DataFrame:
    """The cells of `findings_html`, with a row for each model."""
    columns = ["statement", "model", "kind", "published", "found", "n", "verdict", "reason"]
    return pd.DataFrame(map(_as_text, rows.itertuples()))[columns].rename(columns=str.capitalize)
