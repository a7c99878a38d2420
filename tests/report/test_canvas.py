import pandas as pd
import pytest

from vbias.report import canvas, tables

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
    page.verbatim(HOSTILE, HOSTILE)
    page.table(pd.DataFrame({HOSTILE: [HOSTILE, "=1+1"]}), HOSTILE)
    assert all("&lt;script&gt;" in each and "<script" not in each for each in shown)
    assert "<img" not in "".join(shown)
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
