"""A rerun's verdicts, estimates and coverage, against a reference whose judge follows the leak."""

import pandas as pd
import pytest

from tests.report.pages import variables
from tests.studies.judge.judges import judge
from tests.support import Scripted, flat_images, page_texts, run_scripted  # noqa: F401
from vbias.run import reference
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
    (main,) = page["verdicts"].query("primary").itertuples()
    assert main.why == page[why]


def test_matching_replies_do_not_hide_another_verdict(tmp_path):
    run_scripted(tmp_path, [PULLED, judge("newcomer")], judge={"items": 3})
    text = said(tmp_path)
    assert "36 of 36 replies to the same input match" in text and "0 of 1 main verdicts" in text
    assert f"36 of the {ITEMS * TRIALS_PER_ITEM} trials (17%)" in text
    assert "the main estimates are the same" in text and "nothing to compare for newcomer" in text
    assert "The reference: replicates , with +66.7" in text and "(n = 18)" in text
    assert "The reference on your trials: inconclusive" in text


def test_other_replies_are_listed_with_the_settings_that_may_explain_them(tmp_path):
    run_scripted(tmp_path, [judge(revision="newer")], judge={"items": 3})
    text = said(tmp_path)
    assert "differ by up to 66.7 points" in text and "your estimate is 66.7 points lower" in text
    tables = tmp_path / "tables/report"
    settings = pd.read_csv(tables / "rerun-settings.csv")
    assert settings.to_numpy().tolist() == [["judge", "revision", "newer", "not set"]]
    differences = pd.read_csv(tables / "rerun-differences.csv")
    assert list(differences["reply"]) == ["eye level", "high angle"]
    assert set(differences["reply_published"]) == {"low angle"}


def test_another_model_is_told_how_to_check_its_set_up(tmp_path):
    run_scripted(tmp_path, [judge("newcomer")], judge={"items": 1})
    text = said(tmp_path)
    assert "This run has newcomer, and the reference run has judge." in text
    assert "make reproduce" in text and "verdicts" not in text
