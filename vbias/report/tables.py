"""A frame of numbers as a reader sees it, in HTML and LaTeX."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from vbias.claims.scores import JUST_OVER_ZERO
from vbias.stats import bounds_of

MISSING = "–"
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


def _cell(value: Any, column: str, spec: str) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, str) or not (isinstance(value, Real) or pd.isna(value) is True):
        return str(value)
    if pd.isna(value):
        return MISSING
    if column == "p" or column.endswith("_p") or column.startswith("p_"):
        return p_value(value)
    return number(value, ",.0f" if isinstance(value, Integral) or column == "n" else spec)


def readable(
    frame: pd.DataFrame, headers: Mapping[str, str], formats: Mapping[str, str], spec: str
) -> pd.DataFrame:
    """Text cells, with `x_low` and `x_high` (or `low` and `high`) folded into `x` (or `value`)."""
    shown, folded = {}, set()
    for column in frame:
        bounds = bounds_of(column)
        own = formats.get(column, spec)
        if all(bound in frame for bound in bounds):
            folded.update(bounds)
            rows = frame[[column, *bounds]].itertuples(index=False)
            shown[column] = [interval(value, low, high, own) for value, low, high in rows]
        else:
            shown[column] = [_cell(value, str(column), own) for value in frame[column]]
    table = pd.DataFrame({name: cells for name, cells in shown.items() if name not in folded})
    return table.rename(columns=lambda name: headers.get(name, _header(str(name))))


def _header(name: str) -> str:
    words = name.replace("_", " ")
    return words if name in ("n", "p") else words[:1].upper() + words[1:]


def _is_numeric(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(r"[\d\s.,+−–<>%\[\]()/e]*|\d+ of \d+").all())


def layout(table: pd.DataFrame) -> dict[str, Any]:
    """What `table.html` needs: each column's class, and how many labels each row repeats."""
    classes = [
        "number" if _is_numeric(cells) else "prose" if cells.str.len().max() > 28 else "word"
        for _, cells in table.items()
    ]
    # Rows share their first labels with the row above; showing these once makes groups visible.
    labels = table.iloc[:, : max(0, min(3, len(classes) - 2, [*classes, "number"].index("number")))]
    repeats = labels.eq(labels.shift()).to_numpy(bool).cumprod(axis=1).sum(axis=1)
    rows = zip(table.to_numpy().tolist(), repeats.tolist(), strict=True)
    return {"headers": list(table.columns), "classes": classes, "rows": list(rows)}


def to_latex(table: pd.DataFrame, caption: str) -> str:
    """A table for the booktabs package."""

    def escaped(text: str) -> str:
        return text.translate(_LATEX)  # pandas' own escaping leaves Greek, signs and brackets

    styled = table.style.hide().format(escaped).format_index(escaped, axis="columns")
    alignment = "".join(
        "r" if _is_numeric(cells) else r"p{0.3\linewidth}" if cells.str.len().max() > 50 else "l"
        for _, cells in table.items()
    )
    return styled.to_latex(
        column_format=alignment, position_float="centering", hrules=True, caption=escaped(caption)
    )


def grouped_by_model(table: pd.DataFrame) -> pd.DataFrame:
    """Each model's rows together, with the models in their order of appearance."""
    return table.iloc[pd.factorize(table["model"])[0].argsort(kind="stable")]
