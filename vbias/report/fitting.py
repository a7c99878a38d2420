"""Fitting a drawn figure to a width, so that a notebook need not draw it once for each."""

import textwrap
from collections.abc import Iterable
from itertools import pairwise
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from vbias.report import style

#: Points. No text of a narrow figure is larger.
NARROW_TYPE = 7.5
#: The most of a figure's width that the names of its rows may take.
_NAMES_SHARE = 0.4
_MOST_PASSES = 3
_MARGIN, _LINE = 0.06, 1.25 / 72  # inches, and inches of a line per point


def fit(figure: Figure, width: float) -> None:
    """Stack its panels if it is narrow, wrap what would overflow, and freeze its layout."""
    figure.set_figwidth(width)
    if style.is_narrow(width):
        _stack(figure)
        _shrink_type(figure)
    _fit_legend(figure)
    for axes in figure.axes:
        _wrap_names(axes)
    if not (figure.get_layout_engine() and figure.axes):
        return
    figure.set_layout_engine("constrained")
    layout: Any = figure.get_layout_engine()
    layout.execute(figure)
    for _ in range(_MOST_PASSES):
        wrapped = [_wrap_around(axes) for axes in figure.axes]
        # With pictures, whose shape is fixed, one layout can leave a title over the edge.
        top = max(_inches(axes.title).y1 for axes in figure.axes)
        if not (_make_room(figure) or any(wrapped) or top > figure.get_figheight()):
            break
        layout.execute(figure)
    figure.set_layout_engine("none")  # laying it out again takes as long as drawing it


def save(figure: Figure, target: Any, **options: Any) -> None:
    """Save a fitted figure. With any layout engine, even a frozen one, it would be drawn twice."""
    engine = figure.get_layout_engine()
    figure.set_layout_engine(None)
    figure.savefig(target, **options)
    figure.set_layout_engine(engine)


def _stack(figure: Figure) -> None:
    if not isinstance(figure, style.Panels) or figure.columns == figure.narrow_columns:
        return
    panels, before, after = figure.grid, figure.columns, figure.narrow_columns
    rows = ceil(len(panels) / after)
    # A legend and a common label are paid for once, however many rows there are.
    once = 0.25 * (len(figure.legends) + bool(figure.get_supxlabel()))
    row = (figure.get_figheight() - once) / ceil(len(panels) / before) * 0.85
    figure.set_figheight(row * rows + once)
    grid = figure.add_gridspec(rows, after)
    labels = [panels[place - place % before].get_ylabel() for place in range(len(panels))]
    for place, axes in enumerate(panels):
        axes.set_subplotspec(grid[place])
        if len(axes.get_shared_y_axes().get_siblings(axes)) > 1:
            is_first = place % after == 0
            axes.tick_params(labelleft=is_first)
            axes.set_ylabel(labels[place] if is_first else "", visible=True)
    figure.columns = after


def _shrink_type(figure: Figure) -> None:
    for text in figure.findobj(Text):
        text.set_fontsize(min(float(text.get_fontsize()), NARROW_TYPE))
    for axes in figure.axes:
        axes.tick_params(labelsize=NARROW_TYPE - 0.5, pad=2)


def _inches(text: Any) -> Any:
    return text.get_window_extent().transformed(text.figure.dpi_scale_trans.inverted())


def _fit_legend(figure: Figure) -> None:
    """It gets as many columns as fit, and the figure grows by the rows that this adds."""
    for legend in list(figure.legends):
        room, height = figure.get_figwidth() - _MARGIN, _inches(legend).height
        handles, size = legend.legend_handles, float(legend.texts[0].get_fontsize())
        labels, title = [text.get_text() for text in legend.texts], legend.get_title().get_text()
        columns = min(len(labels), 5)
        while _inches(legend).width > room and columns >= 0:
            legend.remove()
            if not columns:
                labels = [textwrap.fill(label, int(room * 110 / size)) for label in labels]
            legend = style.place_legend(figure, handles, labels, title, max(columns, 1), size)
            columns -= 1
        figure.set_figheight(figure.get_figheight() + max(0, _inches(legend).height - height))


def _wrapped(text: Text, room: float) -> str:
    """Its words in lines of at most so many inches. Lines that fit are kept."""
    words, box = text.get_text(), _inches(text)
    length = box.height if text.get_rotation() == 90 else box.width
    if not words or length <= room:
        return words
    letters = max(6, int(max(map(len, words.split("\n"))) * room / length * 0.95))
    options = [
        "\n".join(textwrap.fill(part, letters, break_long_words=False) for part in parts)
        for parts in (words.split("\n"), [words.replace("-\n", "-").replace("\n", " ")])
    ]
    return min(options, key=lambda each: each.count("\n"))


def _named(axis: Any) -> list[Text]:
    """Its tick labels, if they are names and not a scale."""
    is_scale = not (isinstance(axis.get_major_locator(), FixedLocator) or axis.have_units())
    return [] if is_scale or not axis.axes.axison else list(axis.get_ticklabels())


def _rename(axis: Any, labels: list[Text], room: float) -> bool:
    wrapped = [_wrapped(label, room) for label in labels]
    if wrapped == [label.get_text() for label in labels]:
        return False
    axis.set_ticks(axis.get_ticklocs(), wrapped)
    return True


def _wrap_names(axes: Any) -> None:
    across = axes.get_gridspec().ncols if axes.get_gridspec() else 1
    is_shared = len(axes.get_shared_y_axes().get_siblings(axes)) > 1
    room = axes.figure.get_figwidth() * _NAMES_SHARE
    _rename(axes.yaxis, _named(axes.yaxis), room if is_shared else room * 1.3 / max(across, 1.3))


def _wrap_around(axes: Any) -> bool:
    """Wrap its title and labels to the room that the layout has left them."""
    box, whole = _inches(axes), axes.figure.get_figwidth()
    is_alone = axes.get_gridspec() and axes.get_gridspec().ncols == 1
    middle = (box.x0 + box.x1) / 2
    room = min(2 * min(middle, whole - middle), whole if is_alone else box.width + 0.15) - _MARGIN
    rooms = {axes.title: room, axes.xaxis.label: room, axes.yaxis.label: box.height + 0.2}
    if axes.xaxis.label.get_horizontalalignment() == "right":
        del rooms[axes.xaxis.label]
    if axes is axes.figure.axes[0]:
        common = (axes.figure._suptitle, axes.figure._supxlabel)
        rooms |= {text: whole - 2 * _MARGIN for text in common if text}
    changed = False
    for text, inches in rooms.items():
        if (wrapped := _wrapped(text, inches)) != text.get_text():
            text.set_text(wrapped)
            changed = True
    names = _named(axes.xaxis)
    if len(names) > 1 and not names[0].get_rotation():
        changed |= _rename(axes.xaxis, names, _step(axes, 0) - 0.04)
    return changed


def _step(axes: Axes, direction: int) -> float:
    """The least inches from one tick to the next."""
    ticks = (axes.xaxis, axes.yaxis)[direction].get_ticklocs()
    places = sorted(axes.transData.transform([(tick, tick) for tick in ticks])[:, direction])
    return float(min(b - a for a, b in pairwise(places))) / axes.figure.dpi


def _lines(labels: Iterable[Text]) -> list[float]:
    return [
        (each.get_text().count("\n") + 1) * float(each.get_fontsize()) * _LINE for each in labels
    ]


def _make_room(figure: Figure) -> bool:
    """Make it taller, until the names of its rows stand apart."""
    lacks = [1.0]
    for axes in figure.axes:
        if len(heights := _lines(_named(axes.yaxis))) > 1:
            needed = max((a + b) / 2 for a, b in pairwise(heights))
            lacks.append(needed / max(_step(axes, 1), 0.01))
    if max(lacks) <= 1:
        return False
    rows = {round(_inches(axes).y0, 2): _inches(axes).height for axes in figure.axes}
    figure.set_figheight(figure.get_figheight() + sum(rows.values()) * (max(lacks) * 1.04 - 1))
    return True
