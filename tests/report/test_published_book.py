"""The published book, built as `make pdf` builds it, and read as a reviewer would."""

import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from playwright.sync_api import expect

from tests.report import downloads, errands
from tests.report.legibility import INTERNAL_NAME
from vbias import studies
from vbias.io.config import read_yaml
from vbias.io.sources import pins
from vbias.paths import PACKAGE
from vbias.report import paper_map, style

pytestmark = pytest.mark.slow
CODE = "https://example.org/someone/vbias"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Built with no data, locale or home, and with model libraries that stop their importer."""
    folder = tmp_path_factory.mktemp("published")
    for name in ("torch", "transformers"):
        (folder / f"{name}.py").write_text("raise SystemExit('a model library was imported')")
    path = os.pathsep.join([str(folder), str(PACKAGE.parent)])
    environment = {**os.environ, "PYTHONPATH": path, "HF_HUB_OFFLINE": "1"}
    environment["VBIAS_CODE_URL"] = CODE
    environment["VBIAS_MIRROR"] = str(tmp_path_factory.mktemp("empty-mirror"))
    environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment["HOME"] = str(folder / "torch.py/home")  # which cannot be made
    command = [sys.executable, "-m", "vbias", "book", "--published", "--pdf"]
    subprocess.run(command, cwd=folder, env=environment, check=True)
    return folder / "out/published"


def article(page):
    return BeautifulSoup(page.read_bytes(), "html.parser").article


def test_every_page_reads_cleanly(out, tab):
    assert len(errands.read_every_page(tab, out / "html")) > 70


def test_its_first_screen_says_what_was_found(out, tab):
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto((out / "html/index.html").as_uri())
    expect(tab.locator(".vbias-summary")).to_be_in_viewport(ratio=1)
    expect(tab.locator(".vbias-study")).to_have_count(len(studies.NAMES))
    for study in tab.locator(".vbias-study").all():
        expect(study.locator("dt")).to_have_count(5)


def test_it_says_where_the_code_lives(out):
    assert article(out / "html/index.html").find("a", href=CODE)
    assert read_yaml(out / "html/tables/report/cite.cff")["repository-code"] == CODE
    assert CODE in (out / "html/tables/report/cite.bib").read_text("utf-8")


def test_what_differs_comes_first_and_leads_to_its_evidence(out, tab):
    errands.filter_the_ledger(tab, out, "premarking", "recomputed", "differs", "Claude 3 Haiku")
    errands.follow_a_claim(tab, out, "premarking", "llava.resilient", "premarking/llava.html")
    errands.follow_a_claim(tab, out, "conflict", "chart_labels.main", "conflict/chart_answers.html")
    errands.follow_a_claim(tab, out, "conflict", "slopes.gsm8k.text", "conflict/slopes.html")
    firsts = tab.locator("#ledger tr.statement + tr")
    differs = firsts.evaluate_all("rows => rows.map((row) => row.dataset.verdict == 'differs')")
    assert differs[0] and differs == sorted(differs, reverse=True)


@pytest.mark.parametrize(
    ("words", "page"),
    [
        ("Table 7", "conflict/slopes.html"),
        ("table 1 conflict", "conflict/asymmetry.html"),
        ("premarking table 2", "premarking/t2_social_shares.html"),
        ("multibbq figure 3", "multibbq/backbone.html"),
        ("LLaVA crop", "premarking/llava.html"),
        ("quantization", "multibbq/degradation.html"),
        ("Ollama", "manual/models.html"),
        ("941 stale", "conflict/chart_frontier.html"),
    ],
)
def test_search_finds_what_a_reader_would_type(out, tab, words, page):
    assert errands.search(tab, out, words)[0].endswith(page)


def test_each_download_holds_what_its_page_shows(out):
    assert errands.compare_downloads(out) > 250


def test_each_link_of_the_ledger_leads_to_its_numbers(out):
    assert downloads.compare_ledger(out / "html") == len(pd.read_csv(out / "claims.csv"))


def test_the_ledgers_filter_finds_what_a_reader_would_type(out, tab):
    tab.goto((out / "html/report/ledger.html").as_uri())
    for words, in_each in {
        "gpt4o": "GPT-4o mini",
        "qwen 2.5 differs": "Qwen2.5-VL-7B",
        "pre-marking": studies.get("premarking").title,
        "MultiBBQ": studies.get("multibbq").title,
        "stereotypes": studies.get("multibbq").title,
        "Table 7": studies.get("conflict").title,
        "not run": "not run",
        "quantization smolvlm": "uantis",
    }.items():
        rows = errands.rows_with(tab, words)
        assert 0 < len(rows) < 100 and all(in_each in row for row in rows), words


def test_no_internal_name_stands_in_a_page_of_results(out):
    found = {}
    for page in errands.pages_of(out / "html"):
        if page.parent.name != "manual" and page.stem not in ("provenance", "cite"):
            seen = article(page)
            for code in seen.select("pre, code, script"):
                code.decompose()
            # A reason names that key of a model's file as its cure.
            found[page.name] = set(INTERNAL_NAME.findall(seen.get_text(" "))) - {"max_tokens"}
    assert not {page: names for page, names in found.items() if names}


@pytest.mark.parametrize("study", studies.NAMES)
def test_titles_have_the_papers_numbers_and_mark_our_extensions(out, study):
    titles = {page.stem: article(page).h1.get_text() for page in out.glob(f"html/{study}/*.html")}
    entries = paper_map.read(study).map
    for entry in entries:
        if number := re.match(r"(Table|Figure) \d+", entry.item):
            assert all(number[0] in titles[page] for page in entry.pages), entry
    mapped = {"overview", *(page for entry in entries for page in entry.pages)}
    ours = {page for page in titles if page not in mapped and not page.endswith("examples")}
    assert {page for page, title in titles.items() if "(our extension)" in title} == ours


def test_the_page_on_citing_has_every_commit_and_revision(out):
    text = article(out / "html/report/cite.html").get_text()
    revisions = re.findall(r'"revision": "(\w{40})"', (out / "run.json").read_text())
    assert revisions and all(each in text for each in revisions)
    assert all(pin.commit in text for pin in pins().values())


def test_a_page_with_nothing_to_show_says_what_would_fill_it(out, tab):
    tab.goto((out / "html/multibbq/generators.html").as_uri())
    expect(tab.locator(".vbias-note pre:visible").last).to_contain_text("generators")
    expect(tab.locator("article h2:visible")).to_have_count(0)


def test_the_appendix_has_its_pages_and_links(out):
    printed = (out / "appendix.pdf").read_bytes()
    assert printed.count(b"/Type /Page\n") > 50
    assert printed.count(b"/Subtype /Image") > 50
    assert printed.count(b"/Subtype /Link") > 400 and b"file://" not in printed


def test_a_downloaded_notebook_runs_as_the_manual_says(out, tmp_path):
    shutil.copytree(out, tmp_path / "out/published", ignore=shutil.ignore_patterns("html"))
    shutil.copy(out / "html/notebooks/premarking/overview.ipynb", tmp_path)
    command = [sys.executable, "-m", "papermill", "overview.ipynb", "mine.ipynb"]
    options = ["-p", "width", "3.3", "-y", "models: [smolvlm-500m, GPT-4o mini]"]
    subprocess.run([*command, *options], cwd=tmp_path, check=True)
    with Image.open(tmp_path / "out/published/figures/premarking/overview.png") as figure:
        assert figure.width == round(3.3 * style.DPI)
    table = (tmp_path / "out/published/tables/premarking/overview.csv").read_text()
    assert "GPT-4o mini" in table and "Haiku" not in table
