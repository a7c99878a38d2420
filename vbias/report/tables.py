"""A frame of numbers as a reader sees it. The page, the CSV and the LaTeX all show one `Table`."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vbias.claims.scores import JUST_OVER_ZERO
from vbias.io.export import as_csv
from vbias.stats import bounds_of

MISSING = "–"
#: The columns of our own sentences, in which backticks mark code. Any other may hold a user's text.
_SENTENCES = ("reason", "outcome", "why")
_NUMERIC = re.compile(r"[\d\s.,+−–<>%\[\]()/e]*|\d+ of \d+")
_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
        **{"−": "$-$", "–": "--", "≤": r"$\le$", "≥": r"$\ge$", "→": r"$\to$", "×": r"$\times$"},
        **{"α": r"$\alpha$", "β": r"$\beta$", "κ": r"$\kappa$", "σ": r"$\sigma$", "₃": "$_3$"},
        **{"Δ": r"$\Delta$", "²": "$^2$", "±": r"$\pm$", "≈": r"$\approx$", "\n": " "},
    }
)


class Cell(NamedTuple):
    text: str
    #: What the CSV has in its place: the same words, or the number unrounded and then its bounds.
    exact: Sequence[Any]
    #: The text again, as words and code in turn, if it has code.
    pieces: Sequence[str] = ()


#: Each column's cells, by its header.
Table = dict[str, list[Cell]]


def number(value: Any, spec: str = ".1f") -> str:
    """A number with a real minus sign, no sign on zero, and a dash if it is missing."""
    if pd.isna(value):
        return MISSING
    text = format(float(value), spec)
    is_zero = not text.strip("+-0.")
    return text.lstrip("+-") if is_zero else text.replace("-", "−")


def interval(value: Any, low: Any, high: Any, spec: str = ".1f") -> str:
    """One that leaves out zero never seems to touch it."""
    if pd.isna(low) or pd.isna(high):
        return number(value, spec)
    start, end, zero = (number(each, spec) for each in (low, high, 0))
    start = "> 0" if start == zero and low >= JUST_OVER_ZERO else start
    end = "< 0" if end == zero and high <= -JUST_OVER_ZERO else end
    return f"{number(value, spec)} [{start}, {end}]"


def p_value(value: Any) -> str:
    return "< 0.001" if value < 0.001 else number(value, ".3f" if value < 0.1 else ".2f")


def word(text: str) -> Cell:
    return Cell(text, [text])


def whole(value: Any) -> Cell:
    return Cell(number(value, ",.0f"), [int(value) if float(value).is_integer() else value])


def estimate(value: Any, low: Any, high: Any, spec: str) -> Cell:
    return Cell(interval(value, low, high, spec), [value, low, high])


def sentence(text: str, names: Collection[str]) -> Cell:
    """Backticks mark code, except in a quotation or in one of the `names` that users chose."""
    kept = ["“[^”]*”", *(re.escape(name) for name in names if re.search(r"`.*\w|\w.*`", name))]
    pieces, start = [], 0
    for found in re.finditer("|".join([*kept, r"(?<![\w`])`([^`]+)`(?![\w`])"]), text):
        if found[1]:
            pieces += [text[start : found.start()], found[1]]
            start = found.end()
    return word("".join([*pieces, text[start:]]))._replace(pieces=[*pieces, text[start:]])


def _cell(value: Any, column: str, spec: str, names: Collection[str]) -> Cell:
    if isinstance(value, bool | np.bool_):
        return word("yes" if value else "no")
    if pd.isna(value) is True:
        return Cell(MISSING, [None])
    if not isinstance(value, Real):
        return sentence(str(value), names) if column in _SENTENCES else word(str(value))
    if column == "p" or column.endswith("_p") or column.startswith("p_"):
        return Cell(p_value(value), [value])
    if isinstance(value, Integral) or column == "n":
        return whole(value)
    return Cell(number(value, spec), [value])


def readable(
    frame: pd.DataFrame,
    headers: Mapping[str, str],
    formats: Mapping[str, str],
    spec: str,
    names: Collection[str] = (),
) -> Table:
    """`x_low` and `x_high` (or `low` and `high`) share the cell of `x` (or `value`)."""
    bounded = {name: bounds_of(name) for name in frame if set(bounds_of(name)) <= set(frame)}
    table: Table = {}
    for name in frame.columns.drop([bound for pair in bounded.values() for bound in pair]):
        own, header = formats.get(name, spec), headers.get(name, _header(str(name)))
        if header in table:  # a program, like a phone's card, tells columns apart by name alone
            header = next(other for n in count(2) if (other := f"{header} ({n})") not in table)
        if name in bounded:
            rows = frame[[name, *bounded[name]]].itertuples(index=False)
            table[header] = [estimate(value, low, high, own) for value, low, high in rows]
        else:
            table[header] = [_cell(value, str(name), own, names) for value in frame[name]]
    return table


def _header(name: str) -> str:
    words = name.replace("_", " ")
    return words if name in ("n", "p") else words[:1].upper() + words[1:]


def _class(cells: Sequence[Cell], longest_word: int) -> str:
    if all(_NUMERIC.fullmatch(cell.text) for cell in cells):
        return "number"
    return "prose" if max(len(cell.text) for cell in cells) > longest_word else "word"


def layout(table: Table) -> dict[str, Any]:
    """What `table.html` needs: each column's class, and how many labels each row repeats."""
    classes = [_class(cells, 28) for cells in table.values()]
    rows = list(zip(*table.values(), strict=True))
    # Rows share their first labels with the row above; showing these once makes groups visible.
    most = max(0, min(3, len(classes) - 2, [*classes, "number"].index("number")))
    labels = np.array([[cell.text for cell in row[:most]] for row in rows], dtype=object)
    repeats = [0, *(labels[1:] == labels[:-1]).cumprod(axis=1).sum(axis=1).tolist()]
    return {"headers": list(table), "classes": classes, "rows": zip(rows, repeats, strict=True)}


def to_csv(table: Table) -> bytes:
    """The bounds of "Points" follow it, as "Points [low]" and "Points [high]"."""
    columns = {
        header + ("", " [low]", " [high]")[place]: values
        for header, cells in table.items()
        for place, values in enumerate(zip(*(cell.exact for cell in cells), strict=True))
    }
    return as_csv(pd.DataFrame(columns, dtype=object))


def to_latex(table: Table, caption: str) -> str:
    """A table for the booktabs package."""

    def escaped(cell: Cell) -> str:
        pieces = enumerate(each.translate(_LATEX) for each in cell.pieces or [cell.text])
        return "".join(rf"\texttt{{{each}}}" if place % 2 else each for place, each in pieces)

    rows = [map(word, table), *zip(*table.values(), strict=True)]
    head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in rows)
    kinds = {"number": "r", "word": "l", "prose": r"p{0.3\linewidth}"}
    alignment = "".join(kinds[_class(cells, 50)] for cells in table.values())
    lines = [
        *(r"\begin{table}", r"\centering", rf"\caption{{{caption.translate(_LATEX)}}}"),
        *(rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body),
        *(r"\bottomrule", r"\end{tabular}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def grouped_by_model(table: pd.DataFrame) -> pd.DataFrame:
    """Each model's rows together, with the models in their order of appearance."""
    return table.iloc[pd.factorize(table["model"])[0].argsort(kind="stable")]
