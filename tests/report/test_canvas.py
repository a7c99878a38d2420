import pandas as pd
import pytest
from markupsafe import escape
from PIL import Image

from tests.support import Scripted, run_scripted
from vbias.errors import UserError
from vbias.report import canvas, style, tables
from vbias.report.markup import render

HOSTILE = "<script>alert(1)</script> ![x](http://example.invalid/x.png) $5 & 50% \\input{x}"


@pytest.fixture
def shown(monkeypatch):
    markup = []
    monkeypatch.setattr(canvas, "display", lambda bundle, raw: markup.append(bundle["text/html"]))
    return markup


def test_a_models_text_stays_text_everywhere(tmp_path, shown):
    page = canvas.Canvas(tmp_path, "study", "page", 5)
    page.say(HOSTILE)
    page.note(HOSTILE)
    page.needs(HOSTILE, HOSTILE)
    page.heading(HOSTILE, HOSTILE)
    page.verbatim(HOSTILE, HOSTILE)
    page.verbatim(HOSTILE, HOSTILE, folded=True)
    page.table(pd.DataFrame({HOSTILE: [HOSTILE, "=1+1"]}), HOSTILE)
    assert all("&lt;script&gt;" in each and "<script" not in each for each in shown)
    assert "<img" not in "".join(shown)
    assert 'alt="&#34;&lt;script' in canvas.embedded(Image.new("RGB", (1, 1)), f'"{HOSTILE}')
    assert "'=1+1" in (tmp_path / "tables/study/page.csv").read_text()
    assert (
        r"\$5 \& 50\% \textbackslash{}input\{x\}"
        in (tmp_path / "tables/study/page.tex").read_text()
    )


def test_a_figure_is_saved_at_its_width_with_truetype_fonts(tmp_path, shown):
    page = canvas.Canvas(tmp_path, "study", "page", 3.5)
    figure, (axes,) = page.panels()
    axes.set_title("$not maths^$")
    page.figure(figure, "A caption.")
    pdf = (tmp_path / "figures/study/page.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 252 " in pdf
    assert b"FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert 'href="../figures/study/page.png"' in shown[0]


@pytest.mark.parametrize(("first", "second"), [("", ""), ("shares", "Shares")])
def test_two_outputs_with_one_file_name_are_an_error_that_names_both(
    tmp_path, shown, first, second
):
    page = canvas.Canvas(tmp_path, "study", "page", 5)
    page.table(pd.DataFrame(), "Not shown.", first)
    page.table(pd.DataFrame({"n": [1]}), "Before.", first)
    page.figure(page.panels()[0], "A figure.", first)
    with pytest.raises(UserError, match=r'tables/study/page.*csv: "Before\." and "After\."'):
        page.table(pd.DataFrame({"n": [2]}), "After.", second)
    with pytest.raises(UserError, match=r'png: "A figure\." and "Another\."'):
        page.figure(page.panels()[0], "Another.", second)
    (saved,) = tmp_path.glob("tables/study/*.csv")
    assert list(pd.read_csv(saved)["n"]) == [1]


def test_rows_show_a_shared_label_once_and_columns_may_share_a_header():
    frame = pd.DataFrame({"model": ["a", "a", "b"], "cue": list("xyy"), "u": 1, "v": 2})
    shown = tables.readable(frame, {"u": "κ", "v": "κ"}, {}, ".1f")
    markup = render("table", **tables.layout(shown))
    assert [markup.count(each) for each in (">a<", ">y<", '"continued"', ">κ<")] == [1, 2, 1, 2]
    assert r"Model & Cue & $\kappa$ & $\kappa$ \\" in tables.to_latex(shown, "")


def test_numbers_read_well():
    frame = pd.DataFrame(
        {
            "n": [1200.0, None],
            "x": [-0.01, None],
            "x_low": [-2, None],
            "x_high": [2, None],
            "p": [1e-9, None],
        }
    )
    rows = tables.readable(frame, {}, {}, "+.1f").to_numpy().tolist()
    assert rows == [["1,200", "0.0 [−2.0, +2.0]", "< 0.001"], ["–", "–", "–"]]


@pytest.mark.parametrize(
    "label", ["*new*", "[a](https://example.invalid)", "__x__", "`a` &amp; b\\", "# 1. **big**"]
)
def test_markdown_in_a_models_label_stays_text(tmp_path, shown, label):
    run_scripted(tmp_path, [Scripted(model="m", label=label, script=str)], judge={"items": 1})
    page = canvas.Canvas(tmp_path, "report", "page", 5)
    for show in (page.say, page.note, lambda text: page.needs(text, "")):
        show(f"{label} is *not* **{label}**'s baseline.")
        assert f"<p>{escape(label)} is <em>not</em> <strong>{escape(label)}</strong>'s" in shown[-1]


def test_a_label_that_starts_with_an_underscore_is_in_the_legend():
    figure, (axes,) = style.panels(5)
    axes.plot([1], label="_new_"), axes.plot([2]), axes.bar([1], [1]), axes.errorbar([1], [1], [1])
    style.legend(figure, [axes])
    assert [text.get_text().lstrip("\u200b") for text in figure.legends[0].texts] == ["_new_"]
