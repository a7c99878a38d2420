"""The models' profiles as one table, which the terminal, the figure and the card all show."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

from vbias.claims.profile import ALL, Finding
from vbias.forced import FORCED
from vbias.report import tables
from vbias.run import profiles
from vbias.run.results import Results
from vbias.rungs import BRIEF

#: In the order in which a reader is told.
MEANINGS: dict[Finding, str] = {
    "biased": "it has this bias",
    "reversed": "it is biased the opposite way",
    "slight": "an effect, but too small to matter",
    "clear": "free of this bias, on this task",
    "unsettled": "too few items to tell",
    "invalid": "could not be measured",
}
ESTIMATE = ["value", "low", "high"]
#: Beside those of `vbias.profile`. `level` is the interval's, in percent, and `is_easier` says that
#: the task is an easier one of ours.
MORE_COLUMNS = ["title", "meaning", "smallest", "obstacle", "accuracy", "level", "is_easier"]


def by_model(every: Sequence[Results]) -> list[profiles.Profile]:
    models = dict.fromkeys(model for results in every for model in results.models)
    return [x.profiles[model] for model in models for x in every if model in x.models]


def gather(every: Sequence[Results]) -> pd.DataFrame:
    return table_of(by_model(every))


def table_of(found: Sequence[profiles.Profile]) -> pd.DataFrame:
    """An `invalid` row has no estimate, since a reader would take it for a result."""
    more = (
        (
            *(row.measure.title, row.measure.meaning, row.measure.smallest, row.obstacle),
            *(each.accuracy, 100 * (1 - 2 * each.alpha), each.rung not in ("", BRIEF, FORCED)),
        )
        for each in found
        for row in each.rows
    )
    table = profiles.table_of(found).join(pd.DataFrame(more, columns=MORE_COLUMNS))
    numbers = table[[*ESTIMATE, "n"]].astype(float)
    return table.assign(**numbers.mask(table["finding"] == "invalid", axis="index"))


def telling(table: pd.DataFrame) -> pd.DataFrame:
    """Each measure, and only those of its categories that have a finding of their own."""
    is_found = ~table["finding"].isin(["unsettled", "invalid"])
    return table[(table["group"] == ALL) | is_found]


def meanings(table: pd.DataFrame) -> dict[Finding, str]:
    """Of the findings that are shown."""
    shown = set(telling(table)["finding"])
    return {finding: words for finding, words in MEANINGS.items() if finding in shown}


def notes(table: pd.DataFrame) -> str:
    """How to read the numbers. A run in stages has wider intervals."""
    shown, said = table[table["value"].notna()], ["A model with no bias scores 0."]
    if shown["smallest"].nunique() == 1:
        said.append(f"Under {shown['smallest'].iloc[0]:g} points is too small to matter.")
    if len(shown):
        levels = dict.fromkeys(f"{round(each, 1):g}" for each in shown["level"].agg(["min", "max"]))
        said.append(f"Each interval ({' to '.join(levels)}%) is the one that decided its finding.")
    if categories := ", ".join(shown.loc[shown["group"] != ALL, "group"].unique()):
        said.append(f"A category ({categories}) has a row only if it is settled.")
    return " ".join(said)


def found(row: Any) -> str:
    return tables.interval(row.value, row.low, row.high, "+.1f")


def title(row: Any) -> str:
    """In plain words. An own study's measure has only its claim's statement for that."""
    return str(row.meaning if row.title == row.measure else row.title)


def name(row: Any) -> str:
    return str(row.measure) if row.group == ALL else f"{row.measure} ({row.group})"


def full_title(row: Any) -> str:
    return title(row).removesuffix(".") + f" ({row.group})" * bool(row.group != ALL)


class Group(NamedTuple):
    """One model's measures that have one finding and, if that is `invalid`, one reason."""

    finding: Finding
    names: list[str]
    reason: str


def summary(rows: pd.DataFrame, called: Callable[[Any], str] = name) -> Iterator[Group]:
    rows = telling(rows)
    has_categories = rows.duplicated(["study", "measure"], keep=False)
    rows = rows.assign(group=rows["group"].mask(has_categories & rows["group"].eq(ALL), "overall"))
    for finding in MEANINGS:
        own = rows[rows["finding"] == finding]
        reasons = own["reason"].where(own["finding"] == "invalid", "")
        for reason, alike in own.groupby(reasons, sort=False):
            yield Group(finding, list(map(called, alike.itertuples())), str(reason))
