"""Figures at the book's width and at a paper's column."""

import io

import pandas as pd
import pytest

from tests.report.legibility import COLUMN, checked_figures, faults
from tests.report.pages import variables
from vbias import studies
from vbias.paths import SHIPPED
from vbias.report import book, fitting, style
from vbias.run import reference

NAMES = [
    f"a-very-long-organisation/Model-{size}B-Instruct, on the yellow format" for size in "2789"
]


def crowded(width):
    table = pd.DataFrame({"kind": "run", "model": NAMES, "value": range(4), "low": -1, "high": 5})
    figure, axes = style.panels(width, 3, 3, 1.3, share=True)
    for panel in axes:
        style.forest(panel, table, NAMES, hollow=NAMES[:1])
        panel.set(title="A title that is longer than its panel is", xlabel="Change in the score")
    for name in NAMES:
        axes[0].plot([], label=name)
    style.legend(figure, axes)
    return figure


@pytest.mark.filterwarnings("ignore:constrained_layout")
def test_the_check_sees_clipped_overlapping_and_internal_words():
    figure = crowded(COLUMN)
    figure.axes[0].text(0, 0, "unmasked_wo_img", size=4)
    found = " ".join(faults(figure))
    assert all(fault in found for fault in ("clipped", "overlaps", "too small", "internal name"))


@pytest.mark.parametrize("width", [7, COLUMN])
def test_a_crowded_figure_is_fitted_to_its_width(width):
    fitting.fit(figure := crowded(width))
    assert figure.get_figwidth() == width and not faults(figure)
    named = [len(panel.get_yticklabels()) == len(NAMES) for panel in figure.axes]
    assert named == [True, width == COLUMN, width == COLUMN]


def test_a_colour_with_a_meaning_is_not_used_for_another():
    reserved = [*style.KIND_COLOURS.values(), *style.RUN_SHADES[1:], style.CUE, style.TEXT]
    every = [*reserved, style.IMAGE, style.NEITHER, style.UNUSABLE, *style.PALETTE]
    assert len(set(every)) == len(every)
    sheet = (SHIPPED / "book/_static/vbias.css").read_text("utf-8")
    for kind, colour in style.KIND_COLOURS.items():
        (rule,) = (line for line in sheet.splitlines() if line.startswith(f".vbias-kind.{kind}:"))
        assert colour.lower() in rule


@pytest.mark.slow
@pytest.mark.parametrize("chapter", [*studies.NAMES, "helps", "report"])
def test_every_published_figure_is_legible_at_both_widths(chapter, tmp_path):
    reference.copy_to(tmp_path)
    found, widths = {}, set()
    for notebook in book.chapter(chapter):
        for width in (7, COLUMN):
            with checked_figures() as seen:
                name = f"{chapter}/{notebook.source.stem}"
                variables(name, tmp_path, width=width, **notebook.own_parameters)
            widths.update(each for each, _ in seen)
            found |= {(notebook.name, width, n): each for n, (_, each) in enumerate(seen) if each}
            if not seen:
                break
    assert widths == {7, COLUMN} and not found


def test_a_fitted_figure_is_drawn_once_for_each_file():
    figure, _ = style.panels(7)
    draws = []
    figure.canvas.mpl_connect("draw_event", draws.append)
    fitting.fit(figure)
    figure.savefig(io.BytesIO(), format="png")
    assert len(draws) == 1
