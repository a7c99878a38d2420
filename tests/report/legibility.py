"""What would keep a reader from reading a figure."""

import re
from contextlib import contextmanager
from itertools import combinations

import pytest
from matplotlib.text import Text

from vbias.report import fitting

#: Such as `unmasked_wo_img` and `failure3.matched`.
INTERNAL_NAME = re.compile(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b|\b[a-z]{3,}\d\.[a-z]{3,}\b")
COLUMN = 3.3
LEAST_TYPE, LEAST_INCHES = 6.5, 0.45


def _drawn_texts(figure):
    drawn, draw = [], Text.draw

    def noting(text, renderer):
        if text.get_visible() and text.get_text().strip():
            drawn.append(text)
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", noting)
        figure.draw_without_rendering()
    return list(dict.fromkeys(drawn))


def faults(figure):
    boxes = {text: text.get_window_extent() for text in _drawn_texts(figure)}
    page, found = figure.bbox.padded(1), []
    for text, box in boxes.items():
        words = text.get_text()
        if not (page.contains(*box.min) and page.contains(*box.max)):
            found.append(f"{words!r} is clipped")
        if text.get_fontsize() < LEAST_TYPE:
            found.append(f"{words!r} is too small")
        if INTERNAL_NAME.search(words):
            found.append(f"{words!r} holds an internal name")
    upright = {
        text: box.padded(-0.4) for text, box in boxes.items() if not text.get_rotation() % 90
    }
    for (one, its), (other, others) in combinations(upright.items(), 2):
        if its.overlaps(others):
            found.append(f"{one.get_text()!r} overlaps {other.get_text()!r}")
    for axes in (each for each in figure.axes if each.axison):
        box = axes.get_window_extent()
        if box.width / figure.dpi < LEAST_INCHES or box.height / figure.dpi < LEAST_INCHES / 2:
            found.append(
                f"a panel is only {box.width / figure.dpi:.2f} × {box.height / figure.dpi:.2f}"
            )
        if any(legend.get_window_extent().padded(-2).overlaps(box) for legend in figure.legends):
            found.append("the legend covers a panel")
    return found


@contextmanager
def checked_figures():
    """Collects the width and the faults of every figure that is fitted."""
    seen, fit = [], fitting.fit

    def checking(figure):
        fit(figure)
        seen.append((figure.get_figwidth(), faults(figure)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "fit", checking)
        yield seen
