"""The authors' earlier experiments, from the stored tables."""

import pytest

from tests.studies.conflict.observers import stored
from tests.support import page_texts
from vbias.run import recomputed
from vbias.run.results import Results

pytestmark = [
    pytest.mark.usefixtures("no_data", "quick_figures"),
    pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning"),
]
TRAPS = {
    **dict.fromkeys(["gain.least", "gain.most"], "differs"),
    "preference.aqua-rat": "not checkable",
}


def not_reproduced(out):
    rows = Results(out, "conflict").findings("earlier.*").query("verdict != 'reproduced'")
    return dict(zip(rows["claim"].str.removeprefix("earlier."), rows["verdict"], strict=True))


def test_only_the_two_traps_are_not_reproduced_and_the_page_says_both(tmp_path):
    text = " ".join(page_texts(tmp_path, "conflict", "earlier")["earlier"].split())
    assert not_reproduced(tmp_path) == TRAPS
    assert "AQuA-RAT has no text preference" in text
    assert "adds 10 to 54 points" in text
    assert "from 4.6 (LLaVA-1.6-7B, MathVista) to 62.8 (Qwen2.5-VL-7B, ChartQA)" in text


def test_a_wrong_number_in_a_summary_shows_in_the_ledger(tmp_path, monkeypatch):
    tables = {
        name: stored(f"earlier-earlier_{name}") for name in ("accuracy", "conflict", "damage")
    }
    accuracy = tables["accuracy"]
    for benchmark, column in (("GSM8K", "b"), ("SVAMP", "stored_h"), ("AI2D", "image_low")):
        accuracy.loc[(accuracy["benchmark"] == benchmark).idxmax(), column] += 1
    tables["conflict"].loc[0, "image"] += 1
    tables["damage"].loc[0, "correct"] += 1
    recomputed.use_stored(tmp_path, "conflict", "no data")
    monkeypatch.setattr(
        recomputed, "released_file", lambda study, name, _: tables[name.removeprefix("earlier_")]
    )
    page_texts(tmp_path, "conflict", "earlier")
    wrong = ["accuracy.gsm8k", "accuracy.svamp", "accuracy.ai2d", "preference.svamp", "damage"]
    assert not_reproduced(tmp_path) == TRAPS | dict.fromkeys(wrong, "differs")
