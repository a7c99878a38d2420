"""The real book, built by papermill and Jupyter Book, and read in Chromium."""

import re
import shutil
from urllib.parse import unquote, urlparse

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import missing
from tests.support import Scripted, executed_text, make_params
from vbias import runner, studies
from vbias.report.book import build_book
from vbias.sources import Sources
from vbias.trial import Reply

SCRIPT = "<script>document.title='run'</script>"


def hostile(request):
    if request.trial.continuations:
        return Reply(logprob_sums=[-1.0, -request.seed % 7 - 1.0], token_counts=[1, 1])
    return f"{'ABC'[request.seed % 3]}. {SCRIPT}"


def build(out, names, models, **options):
    scripted = [Scripted(model=name, script=hostile) for name in models]
    runner.run(make_params(scripted, {name: {"items": 3} for name in names}, **options), out)
    return build_book(out, names, Sources(allow_starter=True))


def read_in_chromium(html):
    """Every page's text, after checking its links, its scripts and its width on a phone."""
    chromium = shutil.which("chromium") or missing("chromium")
    texts = {}
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        tab = browser.new_page(viewport={"width": 390, "height": 800})
        tab.route(re.compile("^http"), lambda route: route.abort())
        for page in [html / "index.html", *html.glob("[a-z]*/*.html")]:
            tab.goto(page.as_uri())
            assert tab.title() != "run", page
            assert tab.evaluate("document.documentElement.scrollWidth") <= 390, page
            for link in tab.eval_on_selector_all("a[href]", "links => links.map(a => a.href)"):
                if link.startswith("file:"):
                    assert (html / unquote(urlparse(link).path)).exists(), (page, link)
            texts[page.relative_to(html).as_posix()] = tab.inner_text("article")
    return texts


@pytest.mark.parametrize("names", [["judge"], pytest.param(studies.NAMES, marks=pytest.mark.slow)])
def test_the_book_builds_reads_cleanly_and_is_not_built_twice(tmp_path, no_data, names):
    book = build(tmp_path, names, ["first", f"second {SCRIPT}"], baseline="first")
    texts = read_in_chromium(book.front_page.parent)
    for page, text in texts.items():
        assert not re.search(r"\bnan\b|Traceback|Warning:", text), page
    for name in names:
        assert SCRIPT in texts[f"{name}/examples.html"]
        assert "first" in texts[f"{name}/baseline.html"]
    for notebook in tmp_path.glob("notebooks/**/*.ipynb"):
        outputs = [o for cell in nbformat.read(notebook, 4).cells for o in cell.get("outputs", [])]
        assert {output.output_type for output in outputs} <= {"display_data"}, notebook
    for kind, first, second in (("tables", ".csv", ".tex"), ("figures", ".png", ".pdf")):
        files = list((tmp_path / kind).rglob(f"*{first}"))
        assert files
        assert all(file.with_suffix(second).exists() for file in files)
    assert set(pd.read_csv(tmp_path / "claims.csv")["study"]) == set(names)

    built_at = book.front_page.stat().st_mtime_ns
    assert build(tmp_path, names, ["first", f"second {SCRIPT}"], baseline="first").executed == 0
    assert book.front_page.stat().st_mtime_ns == built_at


@pytest.mark.slow
def test_swapping_the_model_changes_every_page(tmp_path, no_data):
    build(tmp_path, ["premarking"], ["old-model", "other"], baseline="old-model")
    build(tmp_path, ["premarking"], ["new-model"])
    for notebook in tmp_path.glob("notebooks/**/*.ipynb"):
        text = executed_text(notebook)
        assert "new-model" in text, notebook
        assert "old-model" not in text, notebook
