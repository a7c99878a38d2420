"""Tables that users bring: CSV or TSV, JSON Lines, a JSON list, or Parquet. Every cell is text."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator

from vbias.errors import UserError, suggest
from vbias.io.table_formats import Headerless, Wanted, column_key, read_cells

__all__ = ["CONTEXTS", "IGNORE", "Encoding", "Note", "Row", "Table", "column_key", "read_table"]

MOST_PROBLEMS_SHOWN = 20
#: The key of `columns` that sets columns aside.
IGNORE = "ignore"
#: What benchmarks call text that goes before a question.
CONTEXTS = ("context", "passage", "article", "paragraph", "story", "scenario", "body", "hint")
#: Takes a sentence that the user should read.
Note = Callable[[str], None]
T = TypeVar("T")

_PICTURE_COLUMN = re.compile(
    r"(image|img|picture|photo|figure|diagram|screenshot)s?(\d+|id|url|(file)?(name|path)?)"
)
#: A picture's file name, its data address, or the bytes of one in a Hub dataset.
_PICTURE = re.compile(
    r"""(?i)\w\.(png|jpe?g|gif|webp|bmp|tiff?|heic|avif|svg)\b|data:image/|'bytes': b"""
)


def _known_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "ascii")
    except (LookupError, ValueError) as error:
        raise ValueError(f"no encoding is called '{name}'. Name one such as cp1250.") from error
    return name


Encoding = Annotated[str | None, AfterValidator(_known_encoding)]


@dataclass(frozen=True, slots=True)
class Row:
    #: As a spreadsheet counts rows; in JSON Lines, the line; else the record, from 1.
    number: int
    #: Among the table's rows, from 0.
    index: int
    _columns: Mapping[str, list[str]]

    def __getitem__(self, name: str) -> str:
        """The cell under one of the wanted names, or "" if the file lacks that column."""
        return self._columns[name][self.index] if name in self._columns else ""


@dataclass(frozen=True)
class Table:
    path: Path
    #: The columns' names as written.
    header: list[str]
    #: For each wanted name that the file has, its place in `header`.
    places: dict[str, int]
    rows: list[Row]
    #: The places of the columns that hold something, and that the user has not set aside.
    filled: list[int]
    #: Whether the file has no header, so that `header` is the caller's.
    headerless: bool = False
    #: The columns that a Hub dataset's Parquet file declares to be classes, numbered from 0.
    class_labels: Collection[str] = ()

    def each(self, read: Callable[[Row], T]) -> list[T]:
        """What `read` makes of each row. Those at which it raises are listed in one `UserError`."""
        made, problems = [], []
        for row in self.rows:
            try:
                made.append(read(row))
            except (ValueError, UserError) as fault:
                problems.append((row.number, str(fault)))
        self.refuse(problems)
        return made

    def refuse(self, problems: Sequence[tuple[int, str]]) -> None:
        """Raise one `UserError` that lists these problems by row number, if there are any."""
        lines = [f"{self.path}, row {n}: {text}" for n, text in problems[:MOST_PROBLEMS_SHOWN]]
        if len(problems) > len(lines):
            lines.append(f"{self.path}: and {len(problems) - len(lines)} more.")
        if lines:
            raise UserError("\n".join(lines))

    def name_unused(self, used: Collection[str], note: Note | None) -> None:
        taken = {place for name, place in self.places.items() if name in used}
        unused = [self.header[at] or f"column {at + 1}" for at in self.filled if at not in taken]
        if note and unused:
            note(f"These columns of `{self.path.name}` are not used: {', '.join(unused)}.")


def read_table(
    path: Path,
    columns: Mapping[str, Sequence[str]],
    mapping: Mapping[str, str | list[str]] | None = None,
    optional: Collection[str] = (),
    headerless: Headerless | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a table with at least one row, and find the wanted columns in it.

    `columns` gives each wanted name its aliases, best first; `mapping` is the user's own choice
    (`columns:` in their file, or None if it has no such key), which replaces them. Under `ignore`
    it lists columns to set aside. A column that is not `optional` must exist, and one of pictures
    may only if `image` is wanted. `encoding` is that of a file that is not Unicode.
    Cells are stripped, and never converted: `NA` and `007` stay as they are, a null is "", a list
    of one value is that value, and any other list or object is its JSON text. Empty rows and lines
    above the header are left out.

        table = read_table(path, {"question": ["problem"], "id": []}, optional=["id"])
        table.refuse([(row.number, "no question.") for row in table.rows if not row["question"]])
    """
    remappable, mapping = mapping is not None, mapping or {}
    chosen = {
        name: [column_key(each) for each in ([written] if isinstance(written, str) else written)]
        for name, written in mapping.items()
    }
    taken = set().union(*chosen.values())
    accepted = {
        name: chosen.get(name) or [k for k in map(column_key, (name, *aliases)) if k not in taken]
        for name, aliases in columns.items()
    }
    required = {name: accepted[name] for name in columns if name in mapping or name not in optional}
    wanted = Wanted(list(required.values()), set().union(*accepted.values()), headerless)
    read = read_cells(path, wanted, encoding)

    keys, places = [column_key(name) for name in read.header], {}
    for name, choices in accepted.items():
        if key := next((key for key in choices if key in keys), None):
            if keys.count(key) > 1:
                raise UserError(f"{path}: two columns are named '{read.header[keys.index(key)]}'.")
            places[name] = keys.index(key)
        elif name in required:
            or_map = f", or say which it is with columns: {{{name}: its name}}" * remappable
            raise UserError(
                f"{path}: no column named '{mapping.get(name, name)}'. Its header has: "
                f"{', '.join(filter(None, read.header))[:300]}. Rename one{or_map}."
            )
    for key in set(chosen.get(IGNORE, ())).difference(keys):
        raise UserError(
            f"{path}: columns: {IGNORE}: no column '{key}'. {suggest(key, read.header)}"
        )
    if not read.numbers:
        raise UserError(f"{path}: no rows under the header. Add some.")
    cells = {name: read.columns[place] for name, place in places.items()}
    rows = [Row(number, index, cells) for index, number in enumerate(read.numbers)]
    filled = [at for at in sorted(read.samples) if keys[at] not in chosen.get(IGNORE, ())]
    table = Table(path, read.header, places, rows, filled, read.headerless, read.class_labels)
    spilt = "more cells than the header has. Put quotes around text that holds the separator."
    table.refuse([(number, spilt) for number in read.spilt])
    for name, place in places.items():
        if name not in optional and isinstance(sample := read.samples.get(place), dict):
            raise UserError(
                f"{path}: the column '{read.header[place]}' holds objects. Give it plain text, or "
                f"name their field, as in {read.header[place]}.{next(iter(sample))}."
            )
    if "image" not in columns:
        _refuse_pictures(table, read.samples)
    return table


def _refuse_pictures(table: Table, samples: Mapping[int, Any]) -> None:
    pictures = [
        table.header[place]
        for place in table.filled
        if place not in table.places.values()
        and (
            _PICTURE_COLUMN.fullmatch(column_key(table.header[place]))
            or _PICTURE.search(str(samples[place]))
        )
    ]
    if pictures:
        raise UserError(
            f"{table.path}: the column '{pictures[0]}' has images, which the model would not be "
            "shown. If the questions can be answered without them, set it aside with "
            f"columns: {{{IGNORE}: {json.dumps(pictures, ensure_ascii=False)}}}"
        )
