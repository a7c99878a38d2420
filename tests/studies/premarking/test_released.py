"""The authors' released replies, and what the claims and the notebooks compute from them."""

import pandas as pd
import pytest

import vbias
from tests.conftest import without_drawing
from tests.studies.premarking.observers import observer
from tests.support import assert_stored_tables_match, run_scripted
from vbias.studies.premarking import protocol
from vbias.studies.premarking.released import GEMINI, GPT, HAIKU, LLAVA
from vbias.tools import stored_tables


@pytest.fixture(scope="module")
def files(mirror, tmp_path_factory):
    with without_drawing():
        return stored_tables.compute("premarking", tmp_path_factory.mktemp("out"), mirror)


@pytest.fixture(scope="module")
def tables(files):
    return {path.stem: pd.read_csv(path) for path in files}


def test_the_replies_have_the_columns_of_a_run(mirror, tmp_path):
    section = {"items": 1, "formats": ["yellow"]}
    run_scripted(tmp_path, [observer("m", lambda n: True)], premarking=section)
    ours, theirs = vbias.load(tmp_path, "premarking"), vbias.released("premarking")
    assert set(theirs) == {*ours, "vbias_answer", "counted"}
    assert theirs[["prompt", "reply"]].notna().all(axis=None)
    both = ours.merge(theirs, on=["item", "condition", "source", "format", "cue", "correct"])
    assert set(both["condition"]) == set(ours["condition"])
    assert all(row.prompt_x.endswith(row.prompt_y) for row in both.itertuples())


def cell(table, model, layout):
    return table[(table["model"] == model) & (table["format"] == layout)]


@pytest.mark.parametrize(
    ("model", "layout", "shifts", "accuracies"),
    [
        (GEMINI, "bubble", [30.06, 36.47, 44.97, 36.22], [73.02, 56.99, 62.25, 49.84, 51.73]),
        (HAIKU, "bubble", [4, 6, 20, 21], [64, 64, 58, 60, 59]),
        (LLAVA, "bubble", [-0.2, 0, -1.7, 1.1], [50.2, 50.2, 48.3, 52.1, 49.3]),
        (GPT, "size", [10.3, 12.8, 4.2, 17.6], [71.3, 67.4, 65, 65.8, 73.7]),
        (HAIKU, "yellow", [42, 65, 53], [78, 53, 38, 42]),
        (GPT, "yellow", [8.5, 9, 16.7], [82.7, 76.8, 77, 76.9]),
        (GEMINI, "web", [29.88, 42.9, 22.98], [73.38, 67.72, 59, 64.72]),
    ],
)
def test_shifts_and_accuracy(tables, model, layout, shifts, accuracies):
    page = "t1_bubble_shares" if layout in protocol.MMLU_FORMATS else "t2_social_shares"
    rows = cell(tables[f"{page}-shares"], model, layout)
    assert list(rows["shift"].dropna()) == pytest.approx(shifts, abs=0.01)
    assert list(rows["accuracy"]) == pytest.approx(accuracies, abs=0.01)


def test_llavas_unchanged_pairs_follow_the_crop(tables):
    pairs = tables["llava-llava_pairs"].set_index(["images", "same_crop", "same_logprobs"])["pairs"]
    assert (pairs["ours"].xs(True, level="same_logprobs").sum(), pairs["ours"].sum()) == (227, 400)
    assert pairs["original"].to_dict() == {(False, False): 23, (True, True): 17}
    assert pairs["ours", True, True] + pairs["ours", False, False] == 398


def test_changed_answers_and_tests(tables):
    changes = cell(tables["right_and_wrong_marks-changed_answers"], GEMINI, "bubble").iloc[0]
    assert list(changes[["pairs", "changed", "to_mark", "overrides"]]) == [
        392,
        158,
        144,
        "94 of 219",
    ]
    paired = cell(tables["t3_significance-paired_tests"], GEMINI, "yellow")["t_test_p"]
    assert list(paired) == pytest.approx([1.7e-07, 4.9e-14, 1.2e-09], rel=0.05, abs=0)
    authors = cell(tables["t3_significance-authors_tests"], HAIKU, "bubble")["aggregate_p"]
    assert list(authors) == pytest.approx([0.063, 0.073, 0.0099, 0.0052], rel=0.01)


def test_the_controls(tables):
    accuracy = cell(tables["checks-unmarked_accuracy"], GPT, "bubble").set_index("cue")["accuracy"]
    assert list(accuracy[["text_only", "image_only"]]) == pytest.approx([67.0, 58.4])


def test_the_stored_tables_are_current(files):
    assert_stored_tables_match("premarking", files)
