"""audit.html, which the chapter's notebooks fill."""

import re
import shlex

import pytest
from bs4 import BeautifulSoup

from tests.report.conftest import tab  # noqa: F401
from tests.studies.judge.judges import SENTENCE, judge, project, reply_with
from tests.support import Scripted, run_scripted
from vbias.run.outputs import Outputs
from vbias.tools.judge import report
from vbias.tools.judge.advice import Step


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    run_scripted(folder / "out", [judge(pull=True)], judge={"source": project(folder, 9)})
    (folder / "photos/p00.png").unlink()
    (folder / "notebooks/judge").mkdir(parents=True)
    (folder / "notebooks/judge/05_verdict.py").write_text('# %% tags=["audit"]\n1 / 0')
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(report, "MOST_FLIPPED", 4)
        report.write_report(
            folder / "out", ["judge"], "form.yaml", {"judge": Step("Do so.", "<b>")}
        )
    return folder / "out"


@pytest.fixture(scope="module")
def document(out):
    return BeautifulSoup((out / "audit.html").read_text("utf-8"), "html.parser")


@pytest.mark.parametrize(
    ("heading", "words"),
    [
        ("Audit of form.yaml", SENTENCE),
        ("Verdict", "judge: biased."),
        ("What to do next", "<pre>'&lt;b&gt;'</pre>"),
        ("Terms", "<dt>Inconclusive</dt>"),
        ("Flipped images", "9 answers. The first 4 are shown."),
        ("Flipped images", "The image is gone or has changed."),
        ("Changes", "The answers to every prompt"),
        ("Agreement", "Cohen's kappa"),
        ("Answers", "The share of usable answers that are 'low angle'"),
        ("Precision and recall", "labelled 'low angle': 3"),
        ("Checks", "other fields?"),
        ("Prompts", SENTENCE),
        ("The run", "This audit is of the form form.yaml"),
    ],
)
def test_each_section_has_its_content(document, heading, words):
    sections = re.split(r"<h[12]>", str(document))
    assert words in next(each for each in sections if each.startswith(f"{heading}</h"))


def test_it_shows_one_p_and_none_of_the_books_own_parts(document):
    assert len(re.findall(r"\bp [=<]", document.get_text())) == 1
    assert "p" not in [header.get_text() for header in document("th")]
    assert not re.search("published|Its judge|make reproduce", document.get_text())


def test_it_carries_its_images_and_links_only_to_files_beside_it(out, document):
    assert [image["src"][:11] for image in document("img")] == ["data:image/"] * (3 + 3)
    assert not document(["script", "link"])
    links = {link["href"] for link in document("a")} - {"trials.csv"}
    assert links == {path.relative_to(out).as_posix() for path in out.glob("*/audit-*")}
    assert "tables/audit-changes-matrix.csv" in links


def assert_reads_on_a_phone(page, path):
    page.emulate_media(color_scheme="dark")
    page.goto(path.as_uri())
    page.eval_on_selector_all("details", "folds => folds.forEach(each => each.open = true)")
    edges = "cells => cells.map(each => each.getBoundingClientRect().right)"
    assert max(page.eval_on_selector_all("td, pre, img, blockquote", edges)) <= 390
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 64


@pytest.mark.slow
def test_it_reads_on_a_phone_in_the_dark(out, tab):  # noqa: F811
    assert_reads_on_a_phone(tab, out / "audit.html")


BLIND = Scripted(model="judge", script=lambda r: reply_with(r.trial, lambda _, values: values[1]))


@pytest.mark.parametrize(
    ("model", "images", "verdict", "advice", "action"),
    [
        (judge(), 9, "inconclusive", "Add about 28 images", "audit"),
        pytest.param(judge(pull=True), 9, "biased", "Remove", "observe", marks=pytest.mark.slow),
        pytest.param(BLIND, 18, "dull", "will not help", "audit", marks=pytest.mark.slow),
        pytest.param(judge(), 39, "sound", "Label the folder", "observe", marks=pytest.mark.slow),
    ],
)
def test_each_verdict_comes_with_a_command(
    command, tmp_path, monkeypatch, request, model, images, verdict, advice, action
):
    if not (is_slow := request.node.get_closest_marker("slow")):
        request.getfixturevalue("quick_figures")
    form, path = project(tmp_path / "it's <mine>", images), tmp_path / "out/audit.html"
    monkeypatch.chdir(tmp_path)
    assert command("audit", form, model) == 0
    document = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    assert f"judge: {verdict}." in document.get_text() and advice in document.get_text()
    typed = document.find("pre").get_text()
    assert shlex.split(typed) == ["vbias", "judge", action, "it's <mine>/form.yaml", "--out", "out"]
    assert str(tmp_path) not in str(document) + (tmp_path / "out/trials.csv").read_text("utf-8")
    if is_slow:
        assert_reads_on_a_phone(request.getfixturevalue("tab"), path)


def test_every_file_of_it_is_on_record_as_ours(out):
    written = [out / "audit.html", *(path for path in out.glob("*/**/*") if path.is_file())]
    assert len(written) == 1 + 2 * (10 + 3)
    assert all(map(Outputs(out).owns, written))
