"""The profile as a figure: a row for each measure, with its finding in a word."""

import textwrap
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from vbias.claims.profile import ALL
from vbias.report import profile, style
from vbias.report.canvas import Canvas

#: In inches, as is every place here, from the top left.
_ROW, _LINE, _MARGIN = 0.17, 0.108, 0.04
#: In points, and how many of the small letters an inch holds.
_TYPE, _SMALL, _LETTERS = 7.5, 6.5, 19
_MUTED, _RULE, _BAND = "#555555", "#DDDDDD", "#E8E8E8"


class _Columns(NamedTuple):
    name: float
    finding: float
    left: float
    right: float
    number: float
    n: float
    task: float
    #: In a paper's column, the result stands so far under the title, and the task under that.
    drop: float

    @classmethod
    def of(cls, width: float) -> "_Columns":
        end = width - _MARGIN
        if width < 7:
            return cls(end, 0.37, 0.8, width - 1.55, width - 0.32, end, _MARGIN, 0.15)
        return cls(2.5, 2.9, 3.34, width - 2.7, width - 1.56, width - 1.28, width - 1.2, 0)


class _Sheet:
    """Draws from the top down, and takes its height from what it holds."""

    def __init__(self, table: pd.DataFrame, width: float) -> None:
        self.figure, self.width, self.at = Figure(dpi=style.DPI), width, _Columns.of(width)
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.top = _MARGIN
        ends = table[profile.ESTIMATE].clip(-100, 100).stack().dropna()
        self.scale = 25 * floor(min([-25, *ends]) / 25), 25 * ceil(max([25, *ends]) / 25)

    def x(self, points: float) -> float:
        return float(np.interp(points, self.scale, (self.at.left, self.at.right)))

    def write(self, x: float, y: float, words: str, size: float = _SMALL, **look: Any) -> None:
        self.axes.text(x, y, words, size=size, va="center_baseline", **look)

    def rule(self, colour: str) -> None:
        self.axes.plot([0, self.width], [self.top] * 2, color=colour, linewidth=0.6)

    def badge(self, x: float, y: float, finding: str) -> None:
        ground, ink = style.FINDING_COLOURS[finding]
        edge = style.GREY if finding == "invalid" else ground
        box = {"boxstyle": "round,pad=0.16,rounding_size=0.45", "fc": ground, "ec": edge, "lw": 0.5}
        self.write(x, y, finding, color=ink, weight="bold", ha="center", bbox=box)

    def paragraph(self, x: float, top: float, words: str) -> float:
        """Returns where it ends."""
        lines = textwrap.wrap(words, int((self.width - x) * _LETTERS), break_on_hyphens=False)
        for place, line in enumerate(lines):
            self.write(x, top + _ROW / 2 + place * _LINE, line, color=_MUTED)
        return top + _ROW - _LINE + len(lines) * _LINE if lines else top

    def heading(self, model: str) -> None:
        at, y = self.at, self.top + _ROW / 2 + 0.03
        self.write(_MARGIN, y, style.shortened(model, 32), 8.5, weight="bold")
        y += at.drop
        self.write(at.finding, y, "Finding", color=_MUTED, ha="center")
        step = 25 if self.scale[1] - self.scale[0] <= 75 else 50 if self.scale[0] > -75 else 100
        for tick in range(step * ceil(self.scale[0] / step), self.scale[1] + 1, step):
            self.write(self.x(tick), y, str(tick).replace("-", "−"), color=_MUTED, ha="center")
        self.write(at.number, y, "Points [interval]", color=_MUTED, ha="right")
        self.write(at.n, y, "n", color=_MUTED, ha="right")
        if not at.drop:
            self.write(at.task, y, "Task", color=_MUTED)
        self.top = y + _ROW / 2
        self.rule("black")

    def study(self, rows: pd.DataFrame) -> None:
        start, first = self.top, next(rows.itertuples())
        for row in rows.itertuples():
            self.measure(row)
        task = style.shortened(first.task, 60) + "*" * bool(first.is_easier)
        self.top = max(
            self.top, self.paragraph(self.at.task, self.top if self.at.drop else start, task)
        )
        self.rule(_RULE)

    def measure(self, row: Any) -> None:
        at, y = self.at, self.top + _ROW / 2
        words = profile.title(row) if row.group == ALL else f"     by {row.group}"
        if row.title == row.measure:  # a user's, which may be of any length
            words = f"{row.measure}: {words}"
        else:
            self.write(at.name, y, row.measure, color=_MUTED, style="italic", ha="right")
        for place, line in enumerate(textwrap.wrap(words, 38, max_lines=3, placeholder="…")):
            y += 0.13 * bool(place)
            self.write(_MARGIN, y, line, _TYPE)
        y += at.drop
        self.badge(at.finding, y, row.finding)
        if pd.isna(row.value):
            why = row.obstacle or "not run"
            self.write(at.left, y, why, color=_MUTED, style="italic")
        else:
            self.estimate(row, y)
        self.top = y + _ROW / 2

    def estimate(self, row: Any, y: float) -> None:
        left, right = self.x(-row.smallest), self.x(row.smallest)
        self.axes.add_patch(Rectangle((left, y - _ROW / 2), right - left, _ROW, color=_BAND, lw=0))
        self.axes.plot([self.x(0)] * 2, [y - _ROW / 2, y + _ROW / 2], color=style.GREY, lw=0.5)
        ground, ink = style.FINDING_COLOURS[row.finding]
        colour = ground if ink == "white" else ink
        self.axes.plot([self.x(row.low), self.x(row.high)], [y, y], color=colour, lw=1.2)
        self.axes.plot(self.x(row.value), y, "o", color=colour, ms=3)
        self.write(self.at.number, y, profile.found(row), ha="right")
        self.write(self.at.n, y, f"{row.n:.0f}", ha="right")

    def key(self, table: pd.DataFrame) -> None:
        columns = 1 if self.at.drop else 3
        self.top += 0.06
        for place, (finding, words) in enumerate(profile.meanings(table).items()):
            self.top += _ROW * (place % columns == 0)
            x, y = place % columns * self.width / columns, self.top - _ROW / 2
            self.badge(x + 0.33, y, finding)
            self.write(x + 0.68, y, words)
        easier = " * An easier task of ours, which tests no paper." * int(table["is_easier"].any())
        self.top = self.paragraph(_MARGIN, self.top, profile.notes(table) + easier)

    def finished(self) -> Figure:
        self.figure.set_size_inches(self.width, self.top)
        self.axes.set(xlim=(0, self.width), ylim=(self.top, 0))
        return self.figure


def draw(table: pd.DataFrame, width: float) -> Figure:
    """`table` is what `profile.gather` gives."""
    shown = profile.telling(table)
    sheet = _Sheet(shown, width)
    for model, rows in shown.groupby("model", sort=False):
        sheet.heading(str(model))
        for _, own in rows.groupby("study", sort=False):
            sheet.study(own)
        sheet.top += 0.04
    sheet.key(table)
    return sheet.finished()


def show(page: Canvas, table: pd.DataFrame, folded: bool = False) -> None:
    """The figure, the same in words, which may be `folded`, and all of its rows."""
    if table.empty:
        page.say("No model was run.")
        return
    page.figure(
        draw(table, page.width),
        "The profile: each bias in percentage points, on the hardest task that the model can do. "
        "An effect within the grey band is too small to matter.",
        "profile",
    )
    models = table.groupby("model", sort=False)
    groups = {model: list(profile.summary(rows, profile.full_title)) for model, rows in models}
    page.show("profile", models=groups, prose=page.prose, folded=folded)
    page.table(
        table[["model", "measure", "group", "task", "accuracy", *profile.ESTIMATE, "n", "finding"]],
        "Every measure and category, with n and the accuracy on its task.",
        "profile",
        {"value": "Points", "group": "Category", "accuracy": "Right with no cue (%)"},
        {"value": "+.1f", "accuracy": ".0f"},
        folded=True,
    )
    page.table(
        table[["measure", "meaning"]].drop_duplicates(),
        "What each measure counts.",
        "measures",
        folded=True,
    )
