"""How a run ends in the terminal: each model's profile, the papers' claims, and what to do next."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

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
        lines += [f"Bias profile of {model}, in percentage points:"]
        lines += [*_table(rows), "", *_summary(rows), *_claims(every, str(model)), ""]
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
    cells = [
        (
            str(row.measure),
            textwrap.shorten(profile.title(row), 44) if row.group == ALL else f"  by {row.group}",
            str(row.finding).upper() if row.finding in ("biased", "reversed") else row.finding,
            "" if pd.isna(row.value) else profile.found(row),
            "" if pd.isna(row.value) else f"n = {row.n:,.0f}",
        )
        for row in shown
    ]
    widths, study = [max(len(str(x)) for x in column) for column in zip(*cells, strict=True)], None
    for row, own in zip(shown, cells, strict=True):
        if row.study != study:
            study, facts = row.study, ["our easier task"] * bool(row.is_easier)
            facts += [f"accuracy {number(row.accuracy, '.0f')}%"] * pd.notna(row.accuracy)
            task = f", on {row.task}" * bool(row.task) + f" ({'; '.join(facts)})" * bool(facts)
            yield f"  {study}{task}:"
        padded = (str(cell).ljust(width) for cell, width in zip(own, widths, strict=True))
        yield f"    {'  '.join(padded)}".rstrip()


def _summary(rows: pd.DataFrame) -> Iterator[str]:
    for finding, names, reason in profile.summary(rows):
        said = f"{finding.capitalize()} ({profile.MEANINGS[finding]}): {', '.join(names)}."
        yield from _wrapped(f"{said} {reason}")
    yield from _wrapped(profile.notes(rows))


def _claims(every: Sequence[Results], model: str) -> Iterator[str]:
    ledgers = (claims.ledger(x.study.name, x.primary) for x in every if x.study.measures)
    tested = [row for each in ledgers for row in ledger.tested(each).itertuples()]
    if own := [row for row in tested if row.model == model]:
        yield ""
        yield "The papers' own claims, on their tasks. If one fails, the model may still be biased."
    for row in own:
        yield from _wrapped(f'{row.study}: "{row.statement}" {ledger.in_words(row)}')
