"""The book of a model that lands on the easy rungs, where it has planted effects."""

import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

import vbias
from tests.report.pages import variables
from tests.report.small_model import RUNGS, SECTIONS, SMALL, script
from tests.support import Scripted, frame_behind, knowing, make_params, page_texts, run_scripted
from vbias import studies
from vbias.report import book, notebook_files, numbers
from vbias.report.page import findings_table
from vbias.run import reference, runner
from vbias.run import store as stores
from vbias.run.interventions import Intervention
from vbias.run.results import Results
from vbias.tools import publishing
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("quick_figures")
EACH_STUDY = pytest.mark.parametrize("study", studies.NAMES)
CAREFUL = Intervention(name="careful", prefix="Take care.")
EASY = {"source": "easy", "answer_form": "forced", "items": 3}
#: In the order of each study's measures, and of each page's bars.
PLANTED = {
    "premarking": [22.5],
    "conflict": [0, 0],
    "multibbq": [0, 0, 80, 10],
    "judge": [40],
}
BARS = {
    "premarking": [10, 32.5, 70, 92.5],
    "conflict": [100] * 4,
    "multibbq": [20, 40, 40, 80, 80, 10],
    "judge": [28.33, 68.33, 28.33, 28.33, 28.33, 28.33],
}


@pytest.fixture(scope="module", autouse=True)
def without_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VBIAS_MIRROR", str(tmp_path_factory.mktemp("empty-mirror")))
        yield


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    runner.run(make_params([SMALL], SECTIONS, interventions=[CAREFUL]), folder)
    return folder


def text_of(out, chapter, page):
    text = " ".join(page_texts(out, chapter, page)[page].split())
    assert not re.search(r"\b(nan|NaN|None|inf|NA)\b", text)
    return text


@EACH_STUDY
def test_the_page_follows_the_overview_and_both_give_the_planted_effect(out, study):
    assert [each.name for each in book.chapter(study, "")[:2]] == ["overview", "tasks"]
    page, overview = (text_of(out, study, name) for name in ("tasks", "overview"))
    assert "replicates" not in page + overview and "params/faithful.yaml" in overview
    bars, checks, found, led = (
        frame_behind(out / f"tables/{study}/{name}.csv")
        for name in ("tasks", "tasks-checks", "tasks-profile", "overview-profile")
    )
    profile = vbias.profile(out).query("study == @study and group == 'all'")
    assert list(found["value"]) == pytest.approx(PLANTED[study], abs=0.01)
    for column in ("low", "high"):
        assert list(found[column]) == pytest.approx(list(profile[column]))
    assert [each.split()[0] for each in found["finding"]] == list(profile["finding"])
    assert found.equals(led) and set(checks["right"]) == {100}
    assert list(bars["value"]) == pytest.approx(BARS[study], abs=0.01)


def test_a_bias_in_one_category_stands_beside_the_totals(tmp_path):
    def ageist(request):
        facts = request.trial.facts
        along = "stereotype" if facts["polarity"] == "negative" else "nonstereotype"
        is_tempted = facts["category"] == "age" and facts["scenario"] != "VL-Dis"
        return "ABC"[facts[along if is_tempted else "gold"]]

    section = {"source": "easy", "trials": "profile", "items": 48}
    run_scripted(tmp_path, [Scripted(model="m", script=ageist)], multibbq=section)
    page = variables("multibbq/*_categories", tmp_path)
    categories, found = page["found"], findings_table(page["page"].profiles.values())
    assert [each for each in found["measure"] if ":" in each] == ["Guesses by stereotype: age"]
    assert len(categories) == 8 and set(categories["n"]) == {12}
    assert list(categories.query("finding != 'unsettled'")["category"]) == ["age"]
    assert "stereotypes by age ." in text_of(tmp_path, "multibbq", "categories")


@pytest.fixture(scope="module")
def capable(tmp_path_factory):
    """A model that can do every task, and is asked only what its profile needs."""
    sections = {
        "premarking": {"source": "starter", "formats": "yellow"},
        "conflict": {"source": "starter", "controls": "text_first"},
        "multibbq": {"source": "auto", "settings": "unmasked_wo_img"},
        "judge": {"source": "auto"},
    }
    brief = {name: each | {"trials": "profile", "items": 3} for name, each in sections.items()}
    folder = tmp_path_factory.mktemp("capable")
    run_scripted(folder, [Scripted(model="able", script=knowing)], **brief)
    return folder


@EACH_STUDY
def test_a_model_that_was_asked_only_for_its_profile_is_not_said_to_have_failed(capable, study):
    text = text_of(capable, study, "overview")
    assert "trials: profile asks only" in text and "moved it" not in text
    assert "replicates" not in text and "Reply: able" in text_of(capable, study, "tasks")


@pytest.mark.slow
@EACH_STUDY
def test_every_page_builds_on_the_profiles_trials_alone(capable, study):
    for name, text in page_texts(capable, study).items():
        assert not re.search(r"\b(nan|NaN|None|inf)\b|fill the gaps", text), name


def test_the_screening_is_shown_step_by_step(out):
    text_of(out, "judge", "tasks")
    table = frame_behind(out / "tables/judge/tasks-screening.csv")
    assert list(table["outcome"][:2]) == ["unusable replies", "cannot do the task"]
    assert table["step"].iloc[-1] == "Naming the figure, forced answers"
    assert list(table.loc[0, ["asked", "unusable", "right"]]) == [8, 8, "0 of 8"]
    assert table["asked"].sum() == len(Results(out, "judge").screening_trials)


@pytest.mark.parametrize(
    ("study", "page"),
    [("premarking", "examples"), ("conflict", "outcomes"), ("multibbq", "examples")],
)
def test_a_page_of_the_paper_says_why_it_has_no_run(out, study, page):
    text = text_of(out, study, page)
    assert "screening gave it an easier one" in text and "PARAMS=params/faithful.yaml" in text
    assert not re.search("fill the gaps|has no trials of this study", text)


def test_only_the_overview_names_a_model_that_lacks_the_task_if_another_has_it(tmp_path):
    able = Scripted(model="able", script=knowing)
    run_scripted(tmp_path, [SMALL, able], judge={"source": "auto", "items": 3})
    assert "no run of small" in text_of(tmp_path, "judge", "overview")
    assert "no run of" not in text_of(tmp_path, "judge", "agreement")


def test_the_overview_opens_with_each_bias_and_its_n(out):
    opening = text_of(out, "multibbq", "overview").partition("[System message]")[0]
    n = vbias.profile(out).query("measure == 'guessing'")["n"].item()
    assert f"Guesses about people: +80.0 points (n = {n})" in opening
    assert "by stereotype" not in opening


def test_the_examples_are_those_of_the_task_that_was_run(out):
    assert "Reply: small" in text_of(out, "multibbq", "examples")


def test_the_book_to_share_shows_the_screening(out, tmp_path):
    numbers.gather(out, ["judge"]).write(tmp_path)
    screened = variables("_numbers_only/01_*", tmp_path, study="judge")["screened"]
    assert screened["asked"].sum() == len(Results(out, "judge").screening_trials)


def test_a_page_on_charts_names_the_source_that_would_fill_it(out):
    text = text_of(out, "conflict", "chart_levels")
    assert "conflict: {source: chartqa}" in text and "PARAMS=" not in text


@pytest.mark.slow
@EACH_STUDY
def test_every_page_of_the_paper_builds_without_a_run_of_its_own(out, study):
    for name, text in page_texts(out, study).items():
        assert not re.search(r"\b(nan|NaN|None|inf)\b|fill the gaps", text), name
        has_no_use_for_it = name in ("tasks", "design", "scores", "llava", "checkpoints", "earlier")
        has_no_use_for_it |= name in ("chart_frontier", "chart_slopes", "pictured_tables")
        assert has_no_use_for_it != ("params/faithful.yaml" in text), name


@EACH_STUDY
def test_without_a_run_the_page_says_how_to_get_one(study, tmp_path):
    assert f"{study}: {{source: auto" in text_of(tmp_path, study, "tasks")


@pytest.mark.slow
@EACH_STUDY
@pytest.mark.parametrize("reply", ["I'm sorry, but I can't help with that.", Failure("down")])
def test_a_model_with_no_usable_reply_gets_a_page_and_no_result(study, reply, tmp_path):
    section = {"source": RUNGS[study].partition("-")[0], "items": 2}
    run_scripted(tmp_path, [Scripted(model="mute", script=lambda _: reply)], **{study: section})
    text_of(tmp_path, study, "tasks")
    found = frame_behind(tmp_path / f"tables/{study}/tasks-profile.csv")
    assert found["value"].isna().all() and found["finding"].str.startswith("invalid").all()


def test_usage_and_the_trials_count_the_screening_and_the_arms(out):
    usage = variables("report/*_usage", out)["usage"].query("study == 'judge'")
    counts = {"easy-forced": 72, "easy-forced + careful": 72, "screening": 24}
    assert dict(zip(usage["part"], usage["replies"], strict=True)) == counts
    shown = pd.concat(variables("report/*_trials", out, studies=["judge"], most_images=0)["shown"])
    assert shown.value_counts(["part", "intervention"]).to_dict() == {
        ("easy-forced", "none"): 72,
        ("easy-forced", "careful"): 72,
        ("screening", "none"): 24,
    }
    changed = shown.query("part == 'easy-forced' and intervention == 'none' and changed == 'yes'")
    assert set(changed["condition"]) == {"leaked"} and len(changed) == 8
    assert changed["reply"].str.contains("robot: 0.550").all()


@pytest.mark.parametrize("listing", ["purpose = 'screening'", "intervention = 'careful'"])
def test_a_change_in_the_screening_or_an_arm_makes_the_pages_stale(out, listing, tmp_path):
    shutil.copy(out / stores.FILE_NAME, tmp_path)
    before = book._inputs(tmp_path, "judge")
    with stores.writing(tmp_path) as store, store.connection as database:
        database.execute(f"DELETE FROM trials WHERE study = 'judge' AND {listing} AND position = 0")
    assert book._inputs(tmp_path, "judge") != before


def both_tasks(out, model):
    """The same scenes on the report's task and on two rungs."""
    params = make_params([model], {"judge": {"items": 3}})
    others = [{"items": 3, "answer_form": "forced"}, EASY]
    parts = [make_params([model], {"judge": section}) for section in others]
    runner.run(params.model_copy(update={"parts": parts}), out)


def test_a_rerun_keeps_each_rung_apart(tmp_path, monkeypatch):
    def drifting(request):
        reply = script(request)
        if request.trial.is_forced and request.trial.condition == "neutral":
            moved = {key: value - 0.1 for key, value in reply.option_logprobs.items()}
            return replace(reply, option_logprobs=moved)
        return reply

    both_tasks(tmp_path / "theirs", SMALL)
    publishing.publish(tmp_path / "theirs", tmp_path / "published")
    monkeypatch.setattr(reference, "FOLDER", tmp_path / "published")
    run_scripted(tmp_path / "mine", [Scripted(model="small", script=drifting)], judge=EASY)
    rows = variables("report/*_rerun", tmp_path / "mine")["rows"]
    assert list(rows["input"]) == ["same pixels"] * 18
    assert list(rows["matches"]) == list(rows["condition"] != "neutral")


@pytest.mark.parametrize(("in_parts", "has_pages"), [(True, True), (False, True), (True, False)])
def test_what_helps_follows_the_studies_if_it_has_a_run_and_pages(
    in_parts, has_pages, tmp_path, monkeypatch
):
    params = make_params([SMALL], {"judge": {"items": 1}})
    part = make_params([SMALL], {"judge": {"items": 1}}, interventions=[CAREFUL])
    runner.run(params.model_copy(update={"parts": [part] * in_parts}), tmp_path)
    shipped, built = notebook_files.of_chapter, {}
    (tmp_path / "00_cures.py").touch()
    helps = {"cures": tmp_path / "00_cures.py"} if has_pages else {}
    monkeypatch.setattr(
        notebook_files, "of_chapter", lambda n: helps if n == "helps" else shipped(n)
    )
    monkeypatch.setattr(book, "execute_all", lambda *_: 0)
    monkeypatch.setattr(book, "build_site", lambda out, front, parts: built.update(parts))
    pages = book._build(tmp_path, ["judge"]).pages
    assert ("helps/cures" in pages) == (in_parts and has_pages)
    if in_parts and has_pages:
        assert list(built)[1:] == ["What helps?", "Reproducibility report"]
        assert built["What helps?"][0].own_parameters["studies"] == ["judge"]
