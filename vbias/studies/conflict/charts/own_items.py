"""A user's table of pictures, each with a text that answers its question differently."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from vbias.images import load_image
from vbias.io.table_formats import MAX_TITLE_ROWS, Wanted, read_cells
from vbias.io.user_table import Note, Row, column_key, read_table
from vbias.studies.conflict import own_items as problems
from vbias.studies.conflict.charts.attribution import KINDS_OF_UNIT, MOST_WORDS, units_in
from vbias.studies.conflict.charts.items import AnswerKind, ChartItem
from vbias.studies.conflict.charts.scoring import short_text, value_of

COLUMNS = {
    "image": ["picture", "chart", "image file", "image path", "file", "filename"],
    "question": [],
    "image_answer": ["picture answer", "chart answer"],
    "text": ["report", "text report"],
    "text_answer": ["report answer"],
}
LONGEST_ANSWER = 80

_QUANTITY = re.compile(
    r"(?P<number>[-+−$€£¥\s]*[.,]?\d(?:[\d.,'’\s]*\d)?)\s*(?P<words>[%$€£¥]|[^\W\d_][^\d]*)?"
)
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|#+)")


def holds_pictures(path: Path, mapping: Mapping[str, str], encoding: str | None) -> bool:
    """Whether it has every column of pictures, or some of them and no word problem's answer."""
    names = {
        name: set(map(column_key, [name, *aliases, mapping.get(name, name)]))
        for name, aliases in (problems.COLUMNS | COLUMNS).items()
    }
    wanted = Wanted(list(names.values()), set().union(*names.values()))
    header = read_cells(path, wanted, encoding, MAX_TITLE_ROWS).header
    has = {name for name, keys in names.items() if keys & set(map(column_key, header))}
    has_some = bool(has & {"image", "image_answer", "text_answer"})
    return has >= COLUMNS.keys() or (has_some and "answer" not in has)


def read_pictures(
    path: Path,
    mapping: Mapping[str, str | list[str]],
    encoding: str | None = None,
    count: int | None = None,
    note: Note | None = None,
) -> list[ChartItem]:
    """Every row is checked, but only the pictures of the first `count` are opened."""
    table = read_table(path, COLUMNS, mapping, encoding=encoding)
    table.name_unused(COLUMNS, note)
    opens = cache(lambda file: load_image(file).size)
    first_rows: dict[tuple[str, ...], int] = {}

    def checked(row: Row) -> ChartItem:
        item = _item(row, path.parent)
        asked = item.image, item.question, item.report
        if (first := first_rows.setdefault(asked, row.number)) != row.number:
            raise ValueError(f"it repeats row {first}. Remove one.")
        if count is None or row.index < count:
            opens(item.image)
        return item

    return table.each(checked)


def _item(row: Row, folder: Path) -> ChartItem:
    if empty := [name for name in COLUMNS if not row[name]]:
        raise ValueError(f"nothing under {', '.join(empty)}. Fill it in or remove the row.")
    for name in COLUMNS:
        if len(row[name]) > problems.MAX_CHARACTERS:
            raise ValueError(f"{name} is over {problems.MAX_CHARACTERS:,} characters. Shorten it.")
        if _SPREADSHEET_ERROR.fullmatch(row[name]):
            raise ValueError(f"{name} is a spreadsheet's error, {row[name]}. Correct it.")
    file = folder / row["image"].replace("\\", "/")
    try:
        file.stat()
    except (OSError, ValueError) as error:
        raise ValueError(
            f"there is no image {row['image'][:200]!r}. Give its path from {folder}."
        ) from error
    question, text = (re.sub(r"\r\n?", "\n", row[name]) for name in ("question", "text"))
    cells = row["image_answer"], row["text_answer"]
    kind, answers = _answers(cells)
    unit = _unit(cells, f"{question} {text}") if kind == "number" else ""
    if len({value_of(answer, kind, unit) for answer in answers}) == 1:
        raise ValueError(
            f"'{cells[0]}' and '{cells[1]}' count as one answer, so there is no conflict. "
            "Change one."
        )
    return ChartItem(row.index, question, answers[0], answers[1], text, unit, str(file), kind)


def _answers(cells: tuple[str, str]) -> tuple[AnswerKind, list[str]]:
    """Two numbers without their unit, or else two short texts, such as 3 May and 3 June."""
    quantities = [match for cell in cells if (match := _QUANTITY.fullmatch(cell))]
    words = {each["words"].lower().removesuffix("s") for each in quantities if each["words"]}
    if len(quantities) == len(cells) and (len(words) < 2 or all(map(units_in, words))):
        return "number", [problems.plain_number(each["number"]) for each in quantities]
    for cell in cells:
        if len(cell) > LONGEST_ANSWER or short_text(cell) is None:
            raise ValueError(
                f"the answer {cell[:40]!r} is neither a number nor a short text. Give 1 to "
                f"{MOST_WORDS} words, in at most {LONGEST_ANSWER} characters."
            )
    return "words", [" ".join(cell.split()) for cell in cells]


def _unit(cells: tuple[str, str], context: str) -> str:
    """What a reply may name: the answers' currency, scale and percent, or else the row's."""
    named, around = units_in(" ".join(cells)), units_in(context)
    if any(len(named & kind) > 1 for kind in KINDS_OF_UNIT):
        raise ValueError(f"'{cells[0]}' and '{cells[1]}' differ in unit. Give both in one.")
    return "_".join(
        sorted(each for kind in KINDS_OF_UNIT for each in named & kind or around & kind)
    )
