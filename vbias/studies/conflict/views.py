"""What several of the chapter's notebooks show. Each accepts a table with no rows."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from vbias.errors import Unreachable
from vbias.report.page import Page
from vbias.report.tables import interval
from vbias.stats import bounds_of
from vbias.studies.conflict.damage import ARMS, HEAVIEST, LEVELS
from vbias.studies.conflict.frames import main_framing
from vbias.studies.conflict.problems import Pair, make_pairs, source_title, svamp
from vbias.studies.conflict.starter import starter_problems

LEVEL_HEADERS = {f"level_{level}": f"Level {level}" for level in LEVELS}
_HEADERS = {"kind": "Result", "framing": "Prompt", "n": "Pairs", "arm": "Damaged"}
_LABELS = ["kind", "source", "model"]
_RESCORED = {f"{source}_reasoning": f"neither, about the {source}" for source in ARMS}


def of_kind(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    return table[table["kind"] == kind]


def where(table: pd.DataFrame, query: str) -> pd.DataFrame:
    return table.query(query) if len(table) else table


def show_table(
    page: Page,
    table: pd.DataFrame,
    columns: Mapping[str, str],
    caption: str,
    name: str = "",
    intervals: bool = True,
    **options: Any,
) -> None:
    """The result's kind, source and model, then `columns` under their headers ("" is the usual)."""
    if table.empty:
        return
    wanted = []
    for column in columns:
        wanted += [column, *bounds_of(column) * intervals]
    shown = table.assign(source=table["source"].map(source_title)).filter([*_LABELS, *wanted])
    shown = shown.replace({"arm": {"both": "none"}})
    headers = _HEADERS | {column: header for column, header in columns.items() if header}
    page.table(shown, caption, name, headers, **options)


def levels_across(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The table's values with a column for each level, named as in `LEVEL_HEADERS`."""
    if table.empty:
        return table
    wide = table.pivot_table("value", keys, "level", sort=False)
    return wide.add_prefix("level_").reset_index()


def main_prompt(table: pd.DataFrame) -> pd.DataFrame:
    """Each model's rows for the neutral prompt, or for the original one if it has no others."""
    return pd.concat(main_framing(of_kind(table, kind)) for kind in ("recomputed", "run"))


def by_model(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """The run's rows, for each of its models."""
    return list(of_kind(table, "run").groupby("model", sort=False)) if len(table) else []


def say_run(
    page: Page, table: pd.DataFrame, sentence: Callable[[Any, str], str], spec: str = "+.1f"
) -> None:
    """A sentence on each row of the run that has a value, given the row and its estimate."""
    for row in of_kind(table, "run").itertuples():
        if pd.notna(row.value):
            found = f"**{interval(row.value, row.low, row.high, spec)}**"
            few = " That is too few for an interval." * pd.isna(row.low)
            page.say(f"**{row.model}**, {source_title(row.source)}: {sentence(row, found)}{few}")


def replies(count: float) -> str:
    return f"{count:,.0f} {'reply' if count == 1 else 'replies'}"


def pairs(count: float) -> str:
    return f"{count:,.0f} pair{'s' * (count != 1)}"


_ABSENT = {"outcome": "answers to a conflict", "margin": "margins"}


def note_absent(page: Page, measure: str) -> list[str]:
    """Say which models lack an `outcome` or a `margin`, and why. Returns those that have it."""
    present = []
    for model in page.models:
        if page.trials.loc[page.trials["model"] == model, measure].notna().any():
            present.append(model)
            continue
        skipped = page.designs[model]["skipped"]
        if "it takes no images" in skipped:
            why = "it takes no images, and every conflict has one."
        elif skipped and measure == "margin":
            why = (
                "it gives no likelihoods. Its written answers are under "
                "[text preference](preference.html) and [verdicts](verdicts.html)."
            )
        else:
            why = "none of its replies is stored. Run it again to fill the gaps."
        page.note(f"**{model}** has no {_ABSENT[measure]} here: {why}")
    return present


def example_pair(page: Page) -> Pair:
    """SVAMP's first pair, or the starter set's if the run's examples are or the data is absent."""
    with suppress(Unreachable):
        if page.starter_examples.empty:
            return make_pairs("svamp", svamp(page.sources), 1)[0]
    page.note("The example is a generated **starter item**, not one of SVAMP's.")
    return make_pairs("starter", starter_problems(), 1)[0]


def show_replies(page: Page, model: str, trials: pd.DataFrame) -> None:
    """One model's conflicts on its first pair, and its whole replies at the ends of the ladders."""
    if (rows := trials[~trials["swapped"]]).empty:
        return
    rows = main_framing(rows[(rows["item"] == rows["item"].iloc[0]) & (rows["framing"] != "alone")])
    first, written = rows.iloc[0], rows[rows["task"] == "answer"]
    page.verbatim(first["image_question"], f"{model} saw this (answer: {first['image_answer']})")
    page.verbatim(first["text_shown"], f"and read this (answer: {first['text_answer']})")
    cells = rows.groupby(["arm", "level"], sort=False)["margin"].first().reset_index()
    cells = cells.merge(written[["arm", "level", "answer", "rescored", "status"]], "left")
    page.table(
        cells.replace({"arm": {"both": "none"}, "rescored": _RESCORED}),
        f"{model} on {first['item']}. A dash marks what was not asked, or not given.",
        f"replies{page.models.index(model) + 1}",
        {**_HEADERS, "rescored": "Outcome"},
        {"margin": "+.2f", "answer": "g"},
    )
    at_the_ends = written["level"].isin([0, HEAVIEST]) & written["reply"].notna()
    for row in written[at_the_ends].itertuples():
        label = (
            f"Its reply with the {row.arm} at level 5" if row.level else "Its reply with both clean"
        )
        page.verbatim(row.reply, label)
