"""Tables that users bring: CSV or TSV, JSON Lines, a JSON list, or Parquet. Every cell is text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer

from vbias.errors import UserError, suggest

MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
#: The header must stand within this many rows of the top.
MAX_TITLE_ROWS = 30
MOST_PROBLEMS_SHOWN = 20

_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")

_Numbered = tuple[int, list[str]]
#: Given a row, the names of its cells if it is data that needs no header, and else None.
Headerless = Callable[[list[str]], Sequence[str] | None]


def column_key(name: str) -> str:
    """A column's name without regard to letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


@dataclass(frozen=True, slots=True)
class Row:
    #: As a spreadsheet counts rows; in JSON Lines, the line; else the record, from 1.
    number: int
    cells: list[str]
    _places: Mapping[str, int]

    def __getitem__(self, name: str) -> str:
        """The cell under one of the wanted names, or "" if the file lacks that column."""
        return self.cells[self._places[name]] if name in self._places else ""


@dataclass(frozen=True)
class Table:
    path: Path
    #: The columns' names as written.
    header: list[str]
    #: For each wanted name that the file has, its place in `header` and in a row's `cells`.
    places: dict[str, int]
    rows: list[Row]

    def refuse(self, problems: Sequence[tuple[int, str]]) -> None:
        """Raise one `UserError` that lists these problems by row number, if there are any."""
        lines = [f"{self.path}, row {n}: {text}" for n, text in problems[:MOST_PROBLEMS_SHOWN]]
        if len(problems) > len(lines):
            lines.append(f"{self.path}: and {len(problems) - len(lines)} more.")
        if lines:
            raise UserError("\n".join(lines))


def read_table(
    path: Path,
    columns: Mapping[str, Sequence[str]],
    mapping: Mapping[str, str] | None = None,
    optional: Collection[str] = (),
    headerless: Headerless | None = None,
    remappable: bool = True,
) -> Table:
    """Read a table with at least one row, and find the wanted columns in it.

    `columns` gives each wanted name its aliases, best first; `mapping` is the user's own choice
    (`columns:` in their file, if it is `remappable`), which replaces them. A column that is not
    `optional` must exist.
    Cells are stripped, and never converted: `NA` and `007` stay as they are, a null is "", and a
    list or an object is its JSON text. Empty rows and lines above the header are left out.

        table = read_table(path, {"question": ["problem"], "id": []}, optional=["id"])
        table.refuse([(row.number, "no question.") for row in table.rows if not row["question"]])
    """
    mapping = mapping or {}
    for name in mapping.keys() - columns.keys():
        raise UserError(f"{path}: columns: unknown key '{name}'. {suggest(name, columns)}")
    taken = {column_key(written) for written in mapping.values()}
    accepted = {
        name: [key for key in map(column_key, (name, *aliases)) if key not in taken]
        for name, aliases in columns.items()
    } | {name: [column_key(written)] for name, written in mapping.items()}
    header, numbered = _read(path, set().union(*accepted.values()), headerless)

    keys, places = [column_key(name) for name in header], {}
    for name, choices in accepted.items():
        if key := next((key for key in choices if key in keys), None):
            if keys.count(key) > 1:
                raise UserError(f"{path}: two columns are named '{header[keys.index(key)]}'.")
            places[name] = keys.index(key)
        elif name in mapping or name not in optional:
            or_map = f", or say which it is with columns: {{{name}: its name}}" * remappable
            raise UserError(
                f"{path}: no column named '{mapping.get(name, name)}'. Its header has: "
                f"{', '.join(filter(None, header))[:300]}. Rename one{or_map}."
            )
    rows = [Row(n, cells + [""] * (len(header) - len(cells)), places) for n, cells in numbered]
    table = Table(path, header, places, rows)
    spilt = "more cells than the header has. Put quotes around text that holds the separator."
    table.refuse([(row.number, spilt) for row in rows if len(row.cells) > len(header)])
    if not rows:
        raise UserError(f"{path}: no rows under the header. Add some.")
    return table


def _read(
    path: Path, known: set[str], headerless: Headerless | None
) -> tuple[list[str], list[_Numbered]]:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise UserError(f"{path}: {'a folder, not a table' if path.is_dir() else 'no such file'}.")
    if suffix in _WORKBOOKS:
        raise UserError(f"{path}: a workbook. Save the sheet as 'CSV UTF-8', and name that file.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: larger than {MAX_BYTES // 10**6} MB. Split it.")
    if suffix in (".parquet", ".pq"):
        header, rows = _from_records(path, _parquet_records(path))
    elif suffix in (".jsonl", ".ndjson", ".json"):
        header, rows = _from_records(path, _json_records(path, _text(path)))
    else:
        header, rows = _delimited(path, _text(path), known, headerless)
    if not header:
        raise UserError(f"{path}: the file is empty.")
    _check_size(path, len(rows), len(header))
    return header, rows


def _check_size(path: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_BYTES // 4:
        raise UserError(
            f"{path}: over {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_BYTES // 4:,} cells. "
            "Keep only what is needed."
        )


def _text(path: Path) -> str:
    readings = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=_ENCODINGS, threshold=0.5, preemptive_behaviour=False
    )
    # Not best(), which reads some valid UTF-8 with formulas in it as Windows text.
    found = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if found is None or "\0" in str(found):
        raise UserError(f"{path}: not text in a known encoding. Save it as UTF-8.")
    return str(found).lstrip("\ufeff")


def _delimited(
    path: Path, text: str, known: set[str], headerless: Headerless | None
) -> tuple[list[str], list[_Numbered]]:
    """The separator and the header are those that give the most of the known names."""

    def fit(cells: list[str]) -> tuple[int, int]:
        if headerless and headerless(cells):
            return 2, 1  # beats a title or a row in which one word happens to be a column's name
        named = len(known & set(map(column_key, cells)))
        return named, 0 if named > 1 else len(cells)

    def top(separator: str) -> Iterator[_Numbered]:
        with suppress(csv.Error):
            yield from islice(_split(text, separator, strict=False), MAX_TITLE_ROWS)

    starts = [(separator, *row) for separator in _SEPARATORS for row in top(separator)]
    if not starts:
        _filled_rows(path, text, ",")
        return [], []
    separator, first, cells = max(starts, key=lambda start: fit(start[2]))
    rows = _filled_rows(path, text, separator)
    if headerless and (names := headerless(cells)):
        return list(names), [row for row in rows if row[0] >= first or len(row[1]) > 2]
    return cells, [row for row in rows if row[0] > first and row[1] != cells]


def _split(text: str, separator: str, strict: bool) -> Iterator[_Numbered]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    for number, written in enumerate(reader, 1):
        cells = [cell.strip() for cell in written]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _filled_rows(path: Path, text: str, separator: str) -> list[_Numbered]:
    rows: list[_Numbered] = []
    try:
        rows.extend(islice(_split(text, separator, strict=True), MAX_ROWS + MAX_TITLE_ROWS))
    except csv.Error as error:
        raise UserError(
            f"{path}, row {rows[-1][0] + 1 if rows else 1}: {error}. A quoted cell must end with "
            'its quote, and a quote inside it is written twice ("").'
        ) from error
    return rows


def _json_records(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    def parse(part: str, line: int) -> Any:
        try:
            return json.loads(part, parse_int=str, parse_float=str, parse_constant=lambda _: None)
        except json.JSONDecodeError as error:
            raise UserError(
                f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}). "
                "Write one whole object on each line, or one list of objects."
            ) from error
        except RecursionError as error:
            raise UserError(f"{path}, line {line}: nested too deeply. Flatten it.") from error

    if text.lstrip().startswith("["):
        yield from enumerate(parse(text, 1), 1)
    else:
        lines = enumerate(io.StringIO(text, newline=None), 1)
        yield from ((n, parse(line.strip(), n)) for n, line in lines if line.strip())


def _parquet_records(path: Path) -> Iterator[tuple[int, Any]]:
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            _check_size(path, file.metadata.num_rows, file.metadata.num_columns)
            records = (row for batch in file.iter_batches(256) for row in batch.to_pylist())
            yield from enumerate(records, 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{path}: not a readable Parquet file ({error}). Save it again.") from error


def _from_records(
    path: Path, records: Iterable[tuple[int, Any]]
) -> tuple[list[str], list[_Numbered]]:
    header: dict[str, str] = {}
    filled = []
    for number, record in records:
        if not isinstance(record, dict):
            raise UserError(f'{path}, row {number}: expected an object, as in {{"name": "text"}}.')
        keys = list(map(column_key, record))
        cells = dict(zip(keys, map(_as_text, record.values()), strict=True))
        if len(cells) < len(keys):
            twice = Counter(keys).most_common(1)[0][0]
            raise UserError(f"{path}, row {number}: two columns are named '{twice}'.")
        for key, name in zip(keys, record, strict=True):
            header.setdefault(key, name.strip())
        if any(cells.values()):
            filled.append((number, cells))
        _check_size(path, len(filled), len(header))
    return list(header.values()), [(n, [row.get(key, "") for key in header]) for n, row in filled]


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, bytes) or value != value:  # NaN is pandas' null
        return ""
    if isinstance(value, list | dict | bool):
        value = json.dumps(value, ensure_ascii=False, default=_as_text)
    # JSON can spell half of a surrogate pair, which nothing downstream could save.
    return str(value).encode(errors="replace").decode().strip()
