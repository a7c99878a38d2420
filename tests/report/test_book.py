"""The real book, built by papermill and Jupyter Book, and read in Chromium."""

import re
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pybtex.database import parse_file

import vbias
from tests.report import downloads, errands
from tests.support import Scripted, executed_text, make_params
from vbias import studies
from vbias.io.config import read_yaml
from vbias.io.export import as_csv
from vbias.io.sources import Sources
from vbias.paths import PACKAGE
from vbias.report import pdf
from vbias.report.book import build_book
from vbias.run import runner
from vbias.trial import Reply

SCRIPT = "<script>document.title='run'</script>"
MODELS = ["first", f"second {SCRIPT}"]


def hostile(request):
    if request.trial.continuations:
        return Reply(logprob_sums=[-1.0, -request.seed % 7 - 1.0], token_counts=[1, 1])
    if "camera_height" in request.trial.facts.get("fields", ()):
        return f"{'low angle' if request.trial.condition == 'leaked' else 'eye level'} {SCRIPT}"
    if "fields" in request.trial.facts:
        return "level"
    return f"{'ABC'[request.seed % 3]}. {SCRIPT}"


def build(out, names, models, **options):
    scripted = [Scripted(model=name, script=hostile) for name in models]
    runner.run(make_params(scripted, {name: {"items": 3} for name in names}, **options), out)
    return build_book(out, names, Sources(allow_starter=True))


@pytest.fixture(scope="module", autouse=True)
def without_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VBIAS_MIRROR", str(tmp_path_factory.mktemp("empty-mirror")))
        yield


@pytest.fixture(
    scope="module", params=[["judge"], pytest.param(studies.NAMES, marks=pytest.mark.slow)]
)
def built(request, tmp_path_factory):
    """One book for all the tests that leave it as it is: its folder, its studies and itself."""
    out = tmp_path_factory.mktemp("book")
    return out, request.param, build(out, request.param, MODELS, baseline="first")


def test_every_page_reads_cleanly(built, tab):
    _, names, book = built
    texts = errands.read_every_page(tab, book.front_page.parent, with_manual=len(names) > 1)
    for name in names:
        assert SCRIPT in texts[f"{name}/examples.html"]
        assert "first" in texts[f"{name}/baseline.html"]


def test_the_front_page_leads_with_the_users_models_and_on_to_their_trials(built, tab):
    tab.set_viewport_size({"width": 1280, "height": 800})
    tab.goto(built[2].front_page.as_uri())
    expect(tab.locator("h2#profile")).to_have_text(f"Your run: {', '.join(MODELS)}")
    expect(tab.locator("#figure-index-profile img")).to_be_in_viewport(ratio=1)
    expect(tab.locator(".vbias-profile .model")).to_have_text(MODELS)
    expect(tab.locator(".vbias a[href='report/rerun.html']")).to_have_count(0)  # it would be empty
    tab.locator(".vbias-study").get_by_text(studies.get("judge").title).click()
    tab.wait_for_url("**/judge/overview.html")
    tab.get_by_text("filter and read them all").click()
    expect(tab.locator("#trial-filter [role=status]")).to_contain_text("72 of")
    tab.locator(".bd-sidebar-primary").get_by_text("Rerun the studies").click()
    tab.wait_for_url("**/manual/running.html")


def test_the_front_page_links_to_no_page_that_is_empty(built):
    html = built[2].front_page.parent
    links = BeautifulSoup(built[2].front_page.read_bytes(), "html.parser").select(".vbias a[href]")
    pages = {link["href"].partition("#")[0] for link in links if ".html" in link["href"]}
    assert len(pages) > 3
    for page in (page for page in pages if not page.startswith("manual/")):
        shown = BeautifulSoup((html / page).read_bytes(), "html.parser")
        assert shown.select(".vbias :is(img, form, table)"), page


def test_the_ledgers_filters_agree_with_its_file(built, tab):
    errands.filter_the_ledger(tab, built[0], "judge", "run", "inconclusive", MODELS[1])


def test_a_claim_leads_to_its_evidence_and_back(built, tab):
    errands.follow_a_claim(tab, built[0], "judge", "recall-clean", "judge/precision_recall.html")


@pytest.mark.slow
def test_search_finds_titles_claims_and_cells_and_shows_them_as_text(built, tab):
    for words, page in {
        "precision recall judge": "judge/precision_recall.html",
        "true low angles found with the clean prompt": "judge/precision_recall.html#claim-",
        "44.4": "judge/",
        "bibtex": "report/cite.html",
    }.items():
        assert any(page in each for each in errands.search(tab, built[0], words)[:4]), words
    assert errands.search(tab, built[0], SCRIPT)
    assert tab.title() != "run" and not tab.locator("#search-results script").count()
    assert not errands.search(tab, built[0], "xylophone (")
    expect(tab.locator("#search-results")).to_contain_text("No pages hold")


def test_each_download_holds_what_its_page_shows(built):
    assert errands.compare_downloads(built[0]) > 20


def test_each_link_of_the_ledger_leads_to_its_numbers(built):
    assert downloads.compare_ledger(built[0] / "html") == len(vbias.ledger(built[0]))


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("report/ledger.html", "judge/agreement.html#", "judge/transitions.html#"),
        ("report/ledger.html", "#claim-judge-recall-clean", "#claim-judge-recall-earlier"),
        ("judge/agreement.html", ">first<", ">third<"),
    ],
)
def test_a_link_to_other_numbers_would_be_noticed(built, tmp_path, file, old, new):
    for folder in ("report", *built[1]):
        shutil.copytree(built[0] / "html" / folder, tmp_path / folder)
    (tmp_path / file).write_text((tmp_path / file).read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(AssertionError, match="claim-judge"):
        downloads.compare_ledger(tmp_path)


def test_the_ledgers_filter_takes_a_word_in_any_usual_form(built, tab):
    tab.goto((built[0] / "html/report/ledger.html").as_uri())
    for usual, others in {
        "low angle": ["Low-Angles", "the low angle"],
        "agreement": ["agreements", "AGREEMENT?"],
        "not checkable": ["Not checkable."],
    }.items():
        rows = set(errands.rows_with(tab, usual))
        assert 0 < len(rows) < len(errands.rows_with(tab, ""))
        assert all(set(errands.rows_with(tab, each)) == rows for each in others), usual


def test_the_bibtex_parses_and_names_the_release(built):
    entries = parse_file(built[0] / "html/tables/report/cite.bib").entries
    assert len(entries) == 1 + len(set(built[1]) - {"judge"})
    citation = read_yaml(PACKAGE.parent / "CITATION.cff")
    assert entries["vbias"].fields["title"] == citation["title"]
    assert entries["vbias"].fields["note"].endswith(citation["version"])


def test_code_is_one_click_away_and_no_fold_stands_on_another(built, tab):
    tab.goto((built[0] / "html/report/usage.html").as_uri())
    for code in ("status_counts(trials", "stored_models(page"):
        fold = tab.locator("details.hide", has_text=code).first
        expect(fold.locator("pre")).to_be_hidden()
        fold.locator("summary").click()
        expect(fold.locator("pre")).to_be_visible()
    assert not tab.locator("div.cell:not(:has(.cell_output)) + div.cell").count()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390


def test_it_shows_only_what_pages_mean_to_and_saves_each_in_both_formats(built):
    out, names, _ = built
    for notebook in out.glob("notebooks/**/*.ipynb"):
        outputs = [o for cell in nbformat.read(notebook, 4).cells for o in cell.get("outputs", [])]
        assert {output.output_type for output in outputs} <= {"display_data"}, notebook
    for kind, first, second in (("tables", ".csv", ".tex"), ("figures", ".png", ".pdf")):
        files = list((out / kind).rglob(f"*{first}"))
        assert files
        assert all(file.with_suffix(second).exists() for file in files)
    assert set(pd.read_csv(out / "claims.csv")["study"]) == set(names)
    assert (out / "profile.csv").read_bytes() == as_csv(vbias.profile(out))


def test_the_appendix_links_only_to_itself(built):
    book = built[2]
    document = pdf.one_document(book.front_page.parent, book.pages)
    targets = set(re.findall(r'href="([^"]*)"', document))
    assert {"#judge/verdict", "#manual/glossary"} <= targets and "<script" not in document
    assert "#judge/precision_recall/claim-judge-recall-clean" in targets
    ids = set(re.findall(r' id="([^"]*)"', document))
    assert {target.removeprefix("#") for target in targets} <= ids
    assert document.index("Your run") < document.index("@misc{vbias") < document.index("<nav>")


def test_no_file_names_the_folder_that_it_was_built_in_or_from(built):
    places = [str(place).encode() for place in (built[0].parent, PACKAGE.parent)]
    for file in filter(Path.is_file, built[0].rglob("*")):
        assert not any(place in file.read_bytes() for place in places), file


def test_it_is_not_built_twice(built):
    out, names, book = built
    built_at = book.front_page.stat().st_mtime_ns
    assert build(out, names, MODELS, baseline="first").executed == 0
    assert book.front_page.stat().st_mtime_ns == built_at


@pytest.mark.slow
def test_swapping_the_model_changes_every_page(tmp_path):
    build(tmp_path, ["premarking"], ["old-model", "other"], baseline="old-model")
    build(tmp_path, ["premarking"], ["new-model"])
    for notebook in tmp_path.glob("notebooks/**/*.ipynb"):
        text = executed_text(notebook)
        assert "new-model" in text or notebook.stem in ("map", "calibration"), notebook
        assert "old-model" not in text, notebook
