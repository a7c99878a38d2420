"""A rerun's verdicts, estimates and coverage, against a reference whose judge follows the leak."""

import pandas as pd
import pytest

from tests.report.pages import variables
from tests.studies.judge.judges import judge
from tests.support import (  # noqa: F401
    Scripted,
    flat_images,
    frame_behind,
    knowing,
    make_params,
    page_texts,
    run_scripted,
)
from vbias.cli import commands
from vbias.run import reference, runner
from vbias.tools import publishing
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("flat_images", "no_data")
ITEMS, TRIALS_PER_ITEM = 18, 12
PULLED = judge(pull=True)


def failing(request):
    is_down = request.trial.condition == "leaked" and request.trial.item != "scene-000"
    return Failure("down") if is_down else PULLED.script(request)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return tmp_path_factory.mktemp("reference")


@pytest.fixture(autouse=True)
def as_reference(published, monkeypatch, tmp_path, flat_images):  # noqa: F811
    if not reference.lies_in(published):
        run_scripted(tmp_path / "theirs", [PULLED], judge={"items": ITEMS})
        publishing.publish(tmp_path / "theirs", published)
    monkeypatch.setattr(reference, "FOLDER", published)


def said(out):
    return " ".join(page_texts(out, "report", "rerun")["rerun"].split())


def summary(out):
    return dict(pd.read_csv(out / "tables/report/rerun-summary.csv").to_numpy()[:, 1:])


@pytest.mark.parametrize(
    ("model", "section", "why"),
    [
        pytest.param(PULLED, {"items": ITEMS}, "AGREES", marks=pytest.mark.slow),
        (PULLED, {"items": 3}, "SMALLER"),
        (judge(), {"items": ITEMS}, "OTHER_REPLIES"),
        (Scripted(model="judge", script=failing), {"items": ITEMS}, "GAPS"),
        (PULLED, {"items": 3, "ask": "json"}, "OTHER_TRIALS"),
        (PULLED, {"items": 3, "source": "easy"}, "UNTESTED"),
    ],
)
def test_a_verdict_that_differs_gets_its_cause(model, section, why, tmp_path):
    run_scripted(tmp_path, [model], judge=section)
    page = variables("report/*_rerun", tmp_path)
    main = page["verdicts"].query("primary")
    assert main["kind"].iloc[0] == "measure" and set(main["why"]) == {page[why]}


def test_matching_replies_do_not_hide_another_verdict(tmp_path):
    run_scripted(tmp_path, [PULLED, judge("newcomer")], judge={"items": 3})
    text = said(tmp_path)
    assert "Yes." in text and "nothing to compare for newcomer" in text
    assert summary(tmp_path) == {
        "Replies that match, given the same input": "36 of 36",
        "Findings that agree": "0 of 1",
        "Verdicts on the papers' claims that agree": "0 of 3",
        "Largest gap in a measure, on the same trials": "0.0 points",
        "The reference run's trials that were repeated": f"36 of {ITEMS * TRIALS_PER_ITEM}",
    }
    (row,) = variables("report/*_rerun", tmp_path)["verdicts"].query("kind == 'measure'").iloc
    assert (row["reference_verdict"], round(row["reference_value"], 1)) == ("biased", 66.7)
    assert (row["shared_value"], row["shared_n"]) == (row["value"], 3)
    assert commands._rerun(tmp_path) == {"judge": {"same_input": 36, "matched": 36}}


def test_other_replies_are_listed_with_the_settings_that_may_explain_them(tmp_path):
    run_scripted(tmp_path, [judge(revision="newer")], judge={"items": 3})
    assert "No." in said(tmp_path) and "66.7 points" in summary(tmp_path).values()
    tables = tmp_path / "tables/report"
    settings = frame_behind(tables / "rerun-settings.csv")
    assert settings.to_numpy().tolist() == [["judge", "revision", "newer", "not set"]]
    differences = pd.read_csv(tables / "rerun-differences.csv")
    assert list(differences.iloc[:, -2]) == ["eye level", "high angle"]
    assert set(differences.iloc[:, -1]) == {"low angle"}


def test_another_model_is_told_how_to_check_its_set_up(tmp_path):
    run_scripted(tmp_path, [judge("newcomer")], judge={"items": 1})
    text = said(tmp_path)
    assert "This run has newcomer, and the reference run has judge." in text
    assert "make reproduce" in text and "verdicts" not in text


def test_a_profile_in_stages_is_held_against_the_references_on_its_task(tmp_path, monkeypatch):
    def run(folder, items, **options):
        sections = {"multibbq": {"source": "easy", "trials": "profile", "items": items}}
        runner.run(make_params([Scripted(model="m", script=knowing)], sections, **options), folder)

    run(tmp_path / "longer", 24)
    publishing.publish(tmp_path / "longer", tmp_path / "published")
    monkeypatch.setattr(reference, "FOLDER", tmp_path / "published")
    run(tmp_path / "mine", 12, until="settled")
    found = variables("report/*_rerun", tmp_path / "mine")["verdicts"]
    assert list(found["kind"]) == ["measure"] * 4 and set(found["drift"]) == {0}
    assert found["shared_n"].equals(found["n"]) and found["reference_n"].gt(found["n"]).all()
