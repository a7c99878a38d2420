"""What a study's authors published and released, and how the one is held against the other.

`published.csv` has a row for each printed number or statement:

- `claim`, `model`, `statement`: the ledger's row. Without a statement, pages only quote the number.
- `printed`, `decimals`, `source`: the number, and where it stands.
- `table`, `row`, `column`: our cell, in a table that a notebook saves. `row` reads `a=x; b=y`, and
  also matches the `claim` and the `model` if the table has those columns.
- `low`, `high`, `n`: the table's columns that go with that cell. `scale` converts its unit.
- `cause`: why the two differ, where that is known. A table's column of that name comes first.
- `lacking`: why the claim cannot be checked, if there is no such table or the cell is empty.
- `needs`: the parts of the release that it rests on. A `Problem` in one leaves it unchecked.

Further rows of one claim and model give other printed cells of the same table's row, all of which
must agree. With no `column`, the table is one of `Page.judge`, and gives the verdict itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from functools import cache, cached_property
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from vbias.claims import Finding, rounds_to

if TYPE_CHECKING:
    from vbias.io.sources import Sources

#: From `page-name` to the table that this page saved, which is empty if there is none.
Tables = Callable[[str], pd.DataFrame]
Row = dict[str, Any]
_NUMBERS = {"printed": nan, "decimals": 0, "scale": 1.0}
_WORDS = (
    *("model", "statement", "source", "table", "row", "column"),
    *("low", "high", "n", "cause", "lacking", "needs"),
)


class Problem(NamedTuple):
    """Something that is missing or damaged in the authors' release."""

    #: The start of the paths concerned, which is empty for the whole release.
    part: str
    problem: str


@dataclass(frozen=True)
class Paper:
    #: The paper or report, in one line.
    citation: str
    #: Its `published.csv`.
    numbers: Path | None = None
    #: The primary contrast's `value`, `low`, `high` and `n` for each `model` of the authors'.
    authors_effect: Callable[[Tables], pd.DataFrame] = lambda tables: pd.DataFrame()
    #: Its unit.
    effect_unit: str = "points"
    #: If only some primary claims are that contrast: by their names, the `items` that they are on.
    effect_claims: Mapping[str, str] = field(default_factory=dict)
    #: The authors' replies, with the columns of a run's. May raise `Unreachable`.
    released: Callable[[Sources], pd.DataFrame] | None = None
    #: By name, the readers of the authors' other files. They may raise `Unreachable`.
    files: Mapping[str, Callable[[Sources], pd.DataFrame]] = field(default_factory=dict)
    #: What is wrong with the replies that `released` has fetched.
    problems: Callable[[Sources], list[Problem]] = lambda sources: []
    #: Whether a build goes on without the replies, whatever `if_unreachable` says.
    is_optional: bool = False
    #: A cheap fingerprint of what the readers use beside the pinned files.
    fingerprint: Callable[[Sources], object] = lambda sources: None

    @cached_property
    def printed(self) -> pd.DataFrame:
        """The rows of `published.csv`, which may leave out the columns that it has no use for."""
        rows = pd.DataFrame(columns=["claim"])
        if self.numbers:
            rows = pd.read_csv(self.numbers, keep_default_na=False, na_values=[""])
        blanks = dict.fromkeys(_WORDS, "") | _NUMBERS
        given = {name: rows.get(name, pd.Series(nan, rows.index)) for name in blanks}
        return rows.assign(**{k: v.where(v.notna(), blanks[k]) for k, v in given.items()})

    @property
    def pages(self) -> set[str]:
        """Those whose tables the ledger reads."""
        return {page_of(table) for table in self.printed["table"] if table}

    def findings(
        self, tables: Tables, patterns: Sequence[str] = ("*",), problems: Sequence[Problem] = ()
    ) -> Iterator[Finding]:
        """The ledger's rows on the published claims that match, in `published.csv`'s order."""
        claims: dict[tuple[str, str], list[Row]] = {}
        for row in self.printed.to_dict("records"):
            claims.setdefault((row["claim"], row["model"]), []).append(row)

        @cache
        def records(name: str) -> list[Row]:
            return list(tables(name).to_dict("records")) if name else []

        for first, *others in claims.values():
            if first["statement"] and any(fnmatch(first["claim"], each) for each in patterns):
                yield _finding(first, others, records(first["table"]), problems)


def page_of(table: str) -> str:
    return table.rpartition("-")[0]


def _finding(
    claim: Row, others: list[Row], table: list[Row], problems: Sequence[Problem]
) -> Finding:
    lacking = claim["lacking"] or "The released data lack it."
    name, statement, model = claim["claim"], claim["statement"], claim["model"]
    unchecked = Finding(
        name, statement, "recomputed", model, "not checkable", lacking, claim["printed"]
    )
    for part, problem in problems:
        if any(part.startswith(need) or need.startswith(part) for need in claim["needs"].split()):
            return replace(unchecked, reason=f"{lacking} {problem}")
    rows = _matching(claim, table)
    if not claim["column"]:
        return _judged(unchecked, **rows[0]) if rows else unchecked
    if not table:
        return unchecked
    cells = [claim, *others]
    columns = {cell[key] for cell in cells for key in ("column", "low", "high", "n")} - {""}
    if len(rows) != 1 or columns - rows[0].keys():
        reason = f"The table `{claim['table']}` no longer has one cell for each printed number."
        return replace(unchecked, verdict="differs", reason=reason)
    if pd.isna(rows[0][claim["column"]]):
        return unchecked
    return _compared(unchecked, cells, rows[0])


def _matching(claim: Row, table: list[Row]) -> list[Row]:
    wanted = {key: claim[key] for key in ("claim", "model") if table and key in table[0]}
    wanted |= dict(each.strip().split("=", 1) for each in claim["row"].split(";") if each)
    for key, text in wanted.items():
        table = [row for row in table if str(row.get(key)) in (text, f"{text}.0")]
    return table


def _judged(
    finding: Finding, holds: object, reason: str, value: float, n: float, **_: Any
) -> Finding:
    verdict: Any = "not checkable" if pd.isna(holds) else "reproduced" if holds else "differs"
    return replace(finding, verdict=verdict, reason=reason, value=value, n=n)


def _compared(finding: Finding, cells: list[Row], row: Row) -> Finding:
    claim, *others = cells
    ours = {key: row.get(claim[key], nan) * claim["scale"] for key in ("low", "high")}
    value = row[claim["column"]] * claim["scale"]
    finding = replace(finding, value=value, n=row.get(claim["n"], nan), **ours)
    names = {claim["low"]: "lower bound", claim["high"]: "upper bound", claim["column"]: "value"}
    unlike = [
        f"The authors' {name} is {cell['printed']:g}, and ours is {found:.5g}."
        if others
        else f"The two differ by {abs(found - cell['printed']):.3g}."
        for cell in cells
        for found in [row[cell["column"]] * cell["scale"]]
        for name in [names.get(cell["column"], cell["column"].replace("_", " "))]
        if not rounds_to(found, cell["printed"], cell["decimals"])
    ]
    if unlike:
        cause = row["cause"] if pd.notna(row.get("cause")) else claim["cause"]
        return replace(finding, verdict="differs", reason=" ".join([*unlike, cause]).strip())
    reason = f"The two agree {'exactly' if value == claim['printed'] else 'to the digits printed'}."
    if others:
        reason += f" All {len(cells)} printed numbers of that row agree."
    return replace(finding, verdict="reproduced", reason=reason)
