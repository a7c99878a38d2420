"""How a run ends in the terminal: each model's profile, the papers' claims, and what to do next."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vbias import claims
from vbias.claims.profile import ALL
from vbias.report import advice, ledger, profile
from vbias.report.tables import number
from vbias.run.results import Results

_WIDTH = 100
#: A terminal may lack them.
_ASCII = str.maketrans("−–“”", '--""')


def closing_lines(out: Path, names: Sequence[str], command: advice.Command) -> list[str]:
    """On these studies, for the models of the folder's latest run."""
    every = [Results(out, name) for name in names]
    table = profile.gather(every)
    lines = [f"{each.study.name}: no model was run." for each in every if not each.models]
    for model, rows in table.groupby("model", sort=False):
        notes = [*advice.early_ends(every, str(model)), *_notes(profile.telling(rows))]
        lines += [f"Bias profile of {model}, in percentage points (0 is no bias)", ""]
        lines += [*_table(rows), "", *(line for each in notes for line in _wrapped(each))]
        lines += [*_claims(every, str(model)), ""]
    lines = [line.translate(_ASCII) for line in lines]
    if steps := advice.next_steps(every, command):
        lines.append("Next:")
    for step in steps:
        paragraph, *commands = step.split("\n")
        lines += [*_wrapped(paragraph), *(f"      {each}" for each in commands)]
    return lines if steps or table.empty else lines[:-1]


def _wrapped(words: str) -> list[str]:
    wrapper = textwrap.TextWrapper(
        _WIDTH, "  ", "    ", break_long_words=False, break_on_hyphens=False
    )
    return wrapper.wrap(words)


def _table(rows: pd.DataFrame) -> Iterator[str]:
    shown = list(profile.telling(rows).itertuples())
    cells = [("Measure", "", "Finding", "Points [interval]", "n"), *map(_cells, shown)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    # An own study's title is its claim, which takes what room is left.
    widths[1] = max(min(widths[1], _WIDTH - 12 - sum(widths) + widths[1]), 10)
    layout = "    {{:{}}}  {{:{}}}  {{:{}}}  {{:{}}}  {{:>{}}}".format(*widths)
    header, *lines = (
        layout.format(name, _cut(title, widths[1]), *rest).rstrip() for name, title, *rest in cells
    )
    yield header
    for place, (row, line) in enumerate(zip(shown, lines, strict=True)):
        if not place or row.study != shown[place - 1].study:
            yield from _wrapped(_heading(row))
        yield line


def _cut(words: str, width: int) -> str:
    return words if len(words) <= width else textwrap.shorten(words, width, placeholder="...")


def _cells(row: Any) -> tuple[str, ...]:
    title = profile.title(row) if row.group == ALL else f"  by {row.group}"
    finding = row.finding.upper() if row.finding in ("biased", "reversed") else row.finding
    numbers = ("", "") if pd.isna(row.value) else (profile.found(row), f"{row.n:,.0f}")
    return row.measure, title, finding, *numbers


def _heading(row: Any) -> str:
    facts = ["an easier task"] * bool(row.is_easier)
    facts += [f"accuracy {number(row.accuracy, '.0f')}%"] * pd.notna(row.accuracy)
    about = [row.task, f"({'; '.join(facts)})" * bool(facts)]
    return " ".join(filter(None, [f"{row.study}:", *about]))


def _notes(rows: pd.DataFrame) -> Iterator[str]:
    """What the findings mean, and why each invalid one is so."""
    for finding, meaning in profile.meanings(rows).items():
        if finding != "invalid":
            yield f"{finding.capitalize()}: {meaning}."
    for reason, alike in rows[rows["finding"] == "invalid"].groupby("reason", sort=False):
        yield f"Invalid ({', '.join(alike['measure'])}): {reason}"
    if levels := sorted({round(each, 1) for each in rows["level"][rows["value"].notna()]}):
        shown = dict.fromkeys(f"{each:g}%" for each in (levels[0], levels[-1]))
        yield f"Intervals are {' to '.join(shown)}."


def _claims(every: Sequence[Results], model: str) -> Iterator[str]:
    ledgers = (claims.ledger(x.study.name, x.primary) for x in every if x.study.measures)
    tested = [row for each in ledgers for row in ledger.tested(each).itertuples()]
    if own := [row for row in tested if row.model == model]:
        yield ""
        yield "The papers' claims, on their own tasks. If one fails, the model may still be biased."
    for row in own:
        yield from _wrapped(f'{row.study}: "{row.statement}" {ledger.in_words(row)}')
