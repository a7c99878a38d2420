"""The ledger of published numbers follows the notebooks' tables."""

import json
from pathlib import Path

import pytest

from tests.support import page_texts
from vbias import studies
from vbias.paths import SHIPPED
from vbias.run import recomputed
from vbias.run.results import Results


def ledger(out):
    return Results(out, "premarking").findings("*").set_index("claim")


def test_the_ledger_shows_what_holds_and_what_differs(tmp_path):
    rows = ledger(tmp_path)
    holding = ["t1.gemini_least_shift", "t1.gemini_most_shift", "t1.gemini_drop"]
    holding += [f"f{number}.deltas" for number in range(5, 10)]
    assert set(rows["verdict"][holding]) == {"reproduced"}
    assert set(rows["verdict"][["t1.haiku_most_shift", "f9.llava_skew"]]) == {"differs"}
    assert list(rows.loc["llava.resilient", ["value", "n"]]) == [227, 400]


@pytest.mark.parametrize("study", studies.NAMES)
def test_every_printed_number_has_a_source(study):
    assert studies.get(study).paper.printed.dropna(subset="printed")["source"].ne("").all()


def test_another_grouping_in_a_copy_of_the_notebook_changes_the_verdict(
    tmp_path, mirror, quick_figures, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    source = (SHIPPED / (name := "notebooks/premarking/05_shares.py")).read_text("utf-8")
    pooled = 'analysis.shares(trials.assign(model="Claude 3 Haiku").query('
    Path(name).parent.mkdir(parents=True)
    Path(name).write_text(source.replace("analysis.shares(trials.query(", pooled))
    page_texts(out := tmp_path / "out", "premarking", "t1_*")
    verdicts = ledger(out)["verdict"]
    assert verdicts["t1.gemini_drop"] == "differs" and verdicts["f5.deltas"] == "reproduced"


def test_tables_that_another_release_left_in_a_folder_are_not_read(tmp_path):
    (folder := recomputed.folder(tmp_path, "premarking")).mkdir(parents=True)
    (folder / "origin.json").write_text(json.dumps({"code": "earlier"}))
    (folder / "t1_bubble_shares-extremes.csv").write_text("model,drop\nGemini 1.5 Flash,0\n")
    assert ledger(tmp_path).at["t1.gemini_drop", "verdict"] == "reproduced"
    assert recomputed.stored_because(tmp_path, "premarking")
