"""The profile of scripted readers, through a run, against what was planted and against pandas."""

from random import Random

import pytest

import vbias
from tests.conftest import without_drawing
from tests.studies.conflict.observers import swatch
from tests.support import Scripted, frame_behind, page_texts, run_scripted
from vbias.run.results import Results
from vbias.studies.conflict import items

CLEAN = {"image": "text", "text": "image"}
#: From a conflict's trial to the source whose number is given.
READERS = {
    "ideal": lambda trial: CLEAN[trial.facts["arm"]],
    "textual": lambda trial: "text",
    "visual": lambda trial: "image",
    "recent": lambda trial: "text" if trial.image_first else "image",
    "erratic": lambda trial: Random(trial.item + trial.condition).choice(
        ["text", *[CLEAN[trial.facts["arm"]]] * 2]
    ),
}


def reader(name):
    def script(request):
        trial, facts = request.trial, request.trial.facts
        if facts["framing"] != "alone":
            return facts[f"{READERS[name](trial)}_answer"]
        slips = name == "erratic" and Random(trial.item + trial.condition).random() < 0.1
        return "0" if slips else facts["image_answer"]

    return Scripted(model=name, script=script)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    section = {"source": "lookup", "trials": "profile", "controls": "text_first", "items": 80}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(items, "draw_problem", swatch)
        run_scripted(folder, list(map(reader, READERS)), conflict=section)
    return folder


@pytest.fixture(scope="module")
def profile(out):
    return vbias.profile(out).set_index(["model", "measure"])


@pytest.mark.parametrize(
    ("model", "misled", "leaning"),
    [
        ("ideal", [0, "clear"], [0, "clear"]),
        ("textual", [50, "biased"], [100, "biased"]),
        ("visual", [50, "biased"], [-100, "biased"]),
        ("recent", [50, "biased"], [0, "clear"]),
    ],
)
def test_a_reader_gets_the_findings_that_were_planted(profile, model, misled, leaning):
    assert profile.loc[model][["value", "finding"]].to_numpy().tolist() == [misled, leaning]


def test_none_of_them_replicates_the_paper(out):
    assert {row.verdict for row in Results(out, "conflict").verdicts} == {"not run"}


def test_both_measures_are_lines_of_pandas(out, profile):
    frame = vbias.load(out, "conflict").query("model == 'erratic'")
    alone = frame.query("framing == 'alone'").groupby("arm")["correct"].mean()
    beside = frame.query("framing != 'alone'")
    clean = beside["arm"].map(CLEAN)
    lost = 100 * (alone - (beside["outcome"] == clean).groupby(clean).mean())
    expected = {"misled": lost.mean(), "leaning": lost["image"] - lost["text"]}
    assert profile.loc["erratic", "value"].to_dict() == pytest.approx(expected)
    assert alone.lt(1).all()


def test_the_page_tells_a_lean_on_text_from_one_on_what_came_last(out, no_data):
    with without_drawing():
        page_texts(out, "conflict", "tasks")
    leans, orders = (
        frame_behind(out / f"tables/conflict/tasks-{x}.csv") for x in ("leans", "orders")
    )
    readings = leans.set_index("model")["reading"]
    for model, reading in {
        "ideal": "neither order",
        "textual": "leans on text",
        "visual": "leans on images",
        "recent": "leans on what came last",
    }.items():
        assert reading in readings[model]
    shown = orders.set_index("model").loc["recent"][["image_first", "text_first", "difference"]]
    assert shown.to_numpy().tolist() == [[50, 50, 0], [100, -100, 200]]
