"""What matplotlib's layout leaves undone: wrapping words that are too long for a figure."""

import textwrap
from itertools import pairwise
from typing import Any

from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from vbias.report import style

#: Points. No text of a narrow figure is larger.
NARROW_TYPE = 7.5
#: The most of a figure's width that the names of its rows may take.
_NAMES_SHARE = 0.45
_MOST_LAYOUTS = 3


def fit(figure: Figure) -> None:
    """Lay it out once, for all the files that it is saved as."""
    if style.is_narrow(figure.get_figwidth()):
        for text in figure.findobj(Text):
            text.set_fontsize(min(float(text.get_fontsize()), NARROW_TYPE))
        for axes in figure.axes:
            axes.tick_params(labelsize=NARROW_TYPE - 0.5, pad=2)
    _fit_legend(figure)
    if (layout := figure.get_layout_engine()) is None:
        return
    for axes in figure.axes:
        _wrap_names(axes.yaxis, figure.bbox.width * _NAMES_SHARE)
    layout.execute(figure)
    for axes in figure.axes:
        for text in (axes.title, axes.xaxis.label):
            if text.get_horizontalalignment() == "center":  # others may reach over the rows' names
                text.set_text(_wrapped(text, axes.bbox.width + 0.1 * figure.dpi))
        axes.yaxis.label.set_text(_wrapped(axes.yaxis.label, axes.bbox.height))
        _wrap_names(axes.xaxis, axes.bbox.width / max(len(axes.get_xticks()), 1))
    for text in figure.texts:
        text.set_text(_wrapped(text, figure.bbox.width))
    for _ in range(_MOST_LAYOUTS):
        layout.execute(figure)
        if (crowding := max(map(_crowding, figure.axes), default=0)) <= 1:
            break
        rows = {round(axes.bbox.y0): axes.bbox.height for axes in figure.axes}
        _heighten(figure, sum(rows.values()) * (crowding * 1.04 - 1))
    figure.set_layout_engine(None)


def _fit_legend(figure: Figure) -> None:
    """It gets as many columns as fit, and the figure grows by the rows that this adds."""
    for legend in list(figure.legends):
        room, height = figure.bbox.width, legend.get_window_extent().height
        handles, size = legend.legend_handles, float(legend.texts[0].get_fontsize())
        labels = [_wrapped(text, 0.8 * room) for text in legend.texts]
        title = legend.get_title().get_text()
        for columns in range(min(len(labels), 5), 0, -1):
            if legend.get_window_extent().width > room:
                legend.remove()
                legend = style.place_legend(figure, handles, labels, title, columns, size)
        _heighten(figure, max(0, legend.get_window_extent().height - height))


def _heighten(figure: Figure, pixels: float) -> None:
    figure.set_figheight(figure.get_figheight() + pixels / figure.dpi)


def _wrapped(text: Text, room: float) -> str:
    """Its words in lines of at most so many pixels."""
    words, box = text.get_text(), text.get_window_extent()
    length = box.height if text.get_rotation() == 90 else box.width
    if length <= room or not words:
        return words
    letters = max(6, int(max(map(len, words.split("\n"))) * room / length * 0.95))
    return textwrap.fill(words.replace("-\n", "-"), letters, break_long_words=False)


def _names(axis: Any) -> list[Text]:
    """Its tick labels, if they are upright names and not a scale."""
    is_named = isinstance(axis.get_major_locator(), FixedLocator) or axis.have_units()
    labels = axis.get_ticklabels() if is_named and axis.axes.axison else []
    return [] if any(label.get_rotation() for label in labels) else labels


def _wrap_names(axis: Any, room: float) -> None:
    labels = _names(axis)
    wrapped = [_wrapped(label, room) for label in labels]
    if wrapped != [label.get_text() for label in labels]:
        axis.set_ticks(axis.get_ticklocs(), wrapped)


def _crowding(axes: Any) -> float:
    """How many times as high it must be, for the names of its rows to stand apart."""
    boxes = [label.get_window_extent() for label in _names(axes.yaxis) if label.get_text()]
    lacks = (
        (a.height + b.height) / max(abs(a.y0 + a.y1 - b.y0 - b.y1), 2) for a, b in pairwise(boxes)
    )
    return max(lacks, default=0)
