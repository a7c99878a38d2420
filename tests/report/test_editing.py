"""From executed notebooks to the pages that a reader sees."""

from pathlib import Path

import pytest
from nbformat import v4

from vbias import claims
from vbias.errors import UserError
from vbias.paths import SHIPPED
from vbias.report import book, editing, inline, ledger
from vbias.report.canvas import Canvas
from vbias.report.notebooks import Notebook


def document(*shown):
    cells = [v4.new_markdown_cell("# Title\n\nIts question.\n\n## A section")]
    for html in shown:
        output = v4.new_output("display_data", {"text/html": html})
        cells += [v4.new_markdown_cell("Below is"), v4.new_code_cell("code", outputs=[output])]
    return v4.new_notebook(cells=cells)


@pytest.mark.parametrize("has_result", [True, False])
def test_a_page_with_no_result_shows_its_question_and_what_would_fill_it(tmp_path, tab, has_result):
    page = Canvas(tmp_path, "study", "page", 7)
    with inline.captured() as shown:
        page.needs("For this page.", "study: {items: 3}")
        page.verbatim("A reply", "Its label") if has_result else page.say("Nothing moved.")
    cells = "".join(f"<p>Below is</p><div>{each}</div>" for each in shown)
    opening = "<h1>Title</h1><p>Its question.</p>"
    tab.set_content(f"<article><section>{opening}<section><h2>A section</h2>{cells}")
    tab.add_style_tag(path=SHIPPED / "book/_static/vbias.css")
    text = tab.inner_text("article")
    assert "Its question" in text and "study: {items: 3}" in text
    assert [each in text for each in ("A section", "Below is")] == [has_result] * 2


def test_a_claim_on_several_pages_links_to_the_one_with_its_evidence():
    def showing(*names):
        rows = [
            claims.Finding(name, f"{name}.", "recomputed", "model", "reproduced") for name in names
        ]
        return document(ledger.findings_html(claims.ledger("conflict", rows), to_ledger=True))

    pages = {
        "conflict/overview": showing("shift", "weighting.text", "chart_labels.main"),
        "conflict/examples": showing("shift"),
        "conflict/chart_frontier": showing("chart_labels.main"),
        "conflict/chart_answers": showing("chart_labels.main"),
        "conflict/verdicts": showing("weighting.text"),
    }
    assert editing.claim_homes(pages) == {
        "claim-conflict-shift": "conflict/overview",
        "claim-conflict-weighting.text": "conflict/verdicts",
        "claim-conflict-chart_labels.main": "conflict/chart_answers",
    }


def test_each_statement_of_a_claim_has_an_anchor_of_its_own():
    said = [("a", "One."), ("a", "Two."), ("a", "One."), ("é", "One."), ("è", "One.")]
    rows = [claims.Finding(*each, "run", "model", "replicates") for each in said]
    anchors = ledger.anchored(claims.ledger("s", rows))["anchor"]
    assert list(anchors.factorize()[0]) == [0, 1, 0, 2, 3] and anchors[0] == ledger.anchor("s", "a")


def test_two_pages_whose_files_could_share_a_name_stop_the_build():
    pages = [Notebook(Path(f"{name}.py"), "study", name) for name in ("shares", "Shares-wide")]
    with pytest.raises(UserError, match=r"Shares-wide\.py: .* shares\.py\. Rename"):
        book._refuse_shared_names(pages)
