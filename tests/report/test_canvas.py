import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markupsafe import escape
from PIL import Image

from tests.report import downloads
from tests.support import Scripted, run_scripted
from vbias.errors import UserError
from vbias.report import canvas, style, tables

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


def table_of(page, shown, frame, **options):
    """The table as the page has it, and its CSV file."""
    page.table(frame, "A caption.", **options)
    return BeautifulSoup(shown[-1], "html.parser").figure, page.out / "tables/study/page.csv"


@pytest.fixture
def scores(tmp_path, shown):
    frame = pd.DataFrame({"kind": "run", "model": ["a", "a", "-b"], "ok": [True, False, True]})
    frame = frame.assign(u=[1 / 3, None, -2], u_low=0.25, u_high=[0.5, None, 1], v=2, n=1200.0)
    page = canvas.Canvas(tmp_path, "study", "page", 5)
    return table_of(page, shown, frame, headers={"kind": "Result", "u": "κ", "v": "κ"})


def test_a_download_has_the_pages_headers_and_words_and_whole_numbers(scores):
    holder, file = scores
    assert file.read_text("utf-8").splitlines() == [
        "Result,Model,Ok,κ,κ [low],κ [high],κ (2),n",
        f"run,a,yes,{1 / 3},0.25,0.5,2,1200",
        "run,a,no,,0.25,,2,1200",
        "run,'-b,yes,-2.0,0.25,1.0,2,1200",
    ]
    assert [cell.get_text() for cell in holder.select(".repeated")] == ["run", "a", "run"]
    assert r"Ok & $\kappa$ & $\kappa$ (2) & n \\" in file.with_suffix(".tex").read_text("utf-8")
    downloads.compare_table(holder, file)


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (".csv", "Result", "kind"),
        (".csv", "run,a,no", "recomputed,a,no"),
        (".csv", "0.33", "0.36"),
        (".csv", "0.25,0.5", "0.5,0.25"),
        (".csv", "run,a,no,,0.25,,2,1200\n", ""),
        (".tex", "yes", "no"),
    ],
)
def test_a_download_unlike_its_table_would_be_noticed(scores, suffix, old, new):
    holder, file = scores
    planted = file.with_suffix(suffix)
    planted.write_text(planted.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(AssertionError):
        downloads.compare_table(holder, file)


def test_backticks_are_code_in_our_sentences_and_text_in_a_users(tmp_path, shown):
    page = canvas.Canvas(tmp_path, "study", "page", 5)
    page.labels = {"my `model`"}
    reason = "my `model` fails “`x`”. Set `<max_tokens>`."
    holder, file = table_of(page, shown, pd.DataFrame({"reply": ["`A`"], "reason": [reason]}))
    assert [code.get_text() for code in holder("code")] == ["<max_tokens>"]
    assert "`A`,my `model` fails “`x`”. Set <max_tokens>." in file.read_text("utf-8")
    assert r"\texttt{\textless{}max\_tokens" in file.with_suffix(".tex").read_text("utf-8")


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
    columns = tables.readable(frame, {}, {}, "+.1f").values()
    rows = [[cell.text for cell in row] for row in zip(*columns, strict=True)]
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
