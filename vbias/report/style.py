"""The one style of every figure, and the plots that several pages share."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib as mpl
import pandas as pd
from fontTools import subset
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.rcsetup import cycler

from vbias.stats import bounds_of

GREY = "#767676"
#: These colours mean one thing each, in every figure and on every page. Most are Okabe and Ito's
#: or Tol's, which stay distinct under the common kinds of colour blindness.
KIND_COLOURS = {
    "published": GREY,
    "recomputed": "#0072B2",
    "reference": "#F0A070",
    "run": "#D55E00",
}
KIND_MARKERS = {"published": "s", "recomputed": "o", "reference": "^", "run": "D"}
#: Several models of one run.
RUN_SHADES = (KIND_COLOURS["run"], "#5C2800", "#A8794F", "#FF9D3A")
CUE, TEXT, IMAGE, NEITHER, UNUSABLE = "#882255", "#332288", "#DDAA33", "#CCCCCC", "#333333"
#: A finding's ground and its word. Green is for the lack of a bias, and never for having one.
FINDING_COLOURS = {
    "biased": ("#B2182B", "white"),
    "reversed": ("#762A83", "white"),
    "slight": ("#FBE3C9", "#8A4B00"),
    "clear": ("#1B7837", "white"),
    "unsettled": ("#E4E4E4", "#555555"),
    "invalid": ("white", "#555555"),
}
#: For any other series, which its legend names.
PALETTE = ("#7788CC", "#AA4499", "#999933", "#88CCEE", "#117733", "#EE99AA", "#000000", "#A0A0A0")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
HOLLOW = "run, but a check failed"
DPI = 200
_HIDDEN_NAME = re.compile(r"_(?!(child|container)\d+$|no_?legend_?$|$)")

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 9.5,
        "axes.axisbelow": True,
        "figure.labelsize": 9,
        "font.family": "DejaVu Sans",
        "font.size": 9,
        "grid.color": "#e6e6e6",
        "image.cmap": "cividis",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "savefig.dpi": DPI,
        "text.parse_math": False,  # a model's name is text, whatever it holds
    }
)
# A PDF places each glyph by itself. Embedding the rules for that takes half of a figure's time.
subset.Options._drop_tables_default += ["GDEF", "GPOS", "GSUB", "MATH", "kern"]


def is_narrow(width: float) -> bool:
    """Whether so many inches are a paper's column."""
    return width < 5


def panels(
    width: float,
    count: int = 1,
    columns: int = 1,
    height: float = 2.6,
    share: Any = False,
    narrow_columns: int | None = None,
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels, each `height` inches high. It needs no pyplot or display.

    In a paper's column the panels stand in `narrow_columns`: by default a third as many.
    """
    columns = max(1, min(columns, count))
    if is_narrow(width) and (fewer := narrow_columns or ceil(columns / 3)) < columns:
        columns, height = fewer, height * 0.85
    rows = max(1, ceil(count / columns))
    figure = Figure((width, height * rows), dpi=DPI, layout="constrained")
    axes = list(figure.subplots(rows, columns, sharey=share, squeeze=False).flat)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def run_colours(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(names), cycle(RUN_SHADES)))


def wrapped(text: object, width: int = 28) -> str:
    return textwrap.fill(str(text), width)


def shortened(name: str, width: int = 27) -> str:
    """A name for one line. Models of one family differ most at the end."""
    return name if len(name) <= width else f"{name[:6]}…{name[7 - width :]}"


def legend(
    figure: Figure, axes: Iterable[Axes], title: str | None = None, columns: int = 4
) -> None:
    """One legend above all the panels."""
    entries: dict[str, Any] = {}
    for each in axes:
        handles, labels = each.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
        if own := each.get_legend():  # seaborn's
            entries.update(
                zip((text.get_text() for text in own.texts), own.legend_handles, strict=True)
            )
            own.remove()
        # matplotlib leaves out a label that starts with an underscore, as a model's may.
        drawn: list[Any] = [*each.lines, *each.collections, *each.patches, *each.containers]
        for handle in drawn:
            if _HIDDEN_NAME.match(label := str(handle.get_label())):
                entries[f"\N{ZERO WIDTH SPACE}{label}"] = handle
    if HOLLOW in entries:
        entries[HOLLOW] = entries.pop(HOLLOW)
    if entries:
        place_legend(figure, list(entries.values()), list(entries), title, columns)


def place_legend(
    figure: Figure,
    handles: Sequence[Any],
    labels: Sequence[str],
    title: str | None,
    columns: int,
    size: float | None = None,
) -> Legend:
    return figure.legend(
        handles, labels, loc="outside upper center", ncols=columns, title=title, fontsize=size,
        title_fontsize=size, handletextpad=0.4, handlelength=1.6, columnspacing=1.2,
    )  # fmt: skip


#: With `with_bounds`, these make a seaborn plot draw our intervals in place of its own bootstrap.
OUR_INTERVALS: dict[str, Any] = {"estimator": "median", "errorbar": ("pi", 100)}


def with_bounds(table: pd.DataFrame, value: str = "value") -> pd.DataFrame:
    """Each row three times: with its estimate as `value`, and with either bound."""
    known = table.dropna(subset=value)
    parts = [known.assign(**{value: known[column]}) for column in (value, *bounds_of(value))]
    return pd.concat(parts, ignore_index=True)


def forest(
    axes: Axes,
    table: pd.DataFrame,
    labels: Sequence[object],
    value: str = "value",
    reference: float | None = 0,
    hollow: Collection[str] = (),
) -> None:
    """One row for each estimate and its interval, coloured by its `kind`.

    The run's estimates are hollow for the models in `hollow`, such as `page.failed`.
    """
    places, (low, high) = range(len(table)), bounds_of(value)
    is_hollow = table["kind"].eq("run") & table["model"].isin(hollow) if hollow else False
    rows = table.assign(_place=places, _hollow=is_hollow).dropna(subset=value)
    for kind, own in rows.groupby("kind", sort=False):
        colour, failed = KIND_COLOURS[kind], own[own["_hollow"]]
        look: dict[str, Any] = {"marker": KIND_MARKERS[kind], "ls": "", "color": colour, "ms": 4.5}
        axes.hlines(own["_place"], own[low].astype(float), own[high].astype(float), colour, lw=1.5)
        if len(passed := own[~own["_hollow"]]):
            axes.plot(passed[value], passed["_place"], label=kind, **look)
        if len(failed):
            axes.plot(failed[value], failed["_place"], label=HOLLOW, mfc="white", **look)
    if reference is not None:
        axes.axvline(reference, color=GREY, linewidth=0.8, zorder=1)
    axes.set_yticks(places, [wrapped(label, 40) for label in labels])
    axes.set(xlabel="", ylabel="", ylim=(len(table) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
