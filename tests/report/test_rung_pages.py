"""The book of a model that lands on the easy rungs, where it has planted effects."""

import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from tests.report.pages import variables
from tests.report.small_model import PLANTED, RUNGS, SECTIONS, SMALL, script
from tests.support import Scripted, make_params, page_texts, run_scripted
from vbias import studies
from vbias.report import book, effects, notebook_files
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
#: In the order of each page's bars.
BARS = {
    "premarking": [70, 92.5, 10, 32.5],
    "conflict": [0, 100, 100, 100],
    "multibbq": [80, 40, 40, 10],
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
    assert [each.name for each in book.chapter(study, "")[:2]] == ["overview", "rungs"]
    page, overview = (text_of(out, study, name) for name in ("rungs", "overview"))
    result = rf"For small on .* by \+{PLANTED[study]:.1f} \[.*\] points \(n = 12\): replicates"
    assert re.search(result, page) and re.match(result, overview)
    assert "never a replication" in page and "all checks pass" in page
    assert "params/faithful.yaml" in overview
    bars = pd.read_csv(out / f"tables/{study}/rungs.csv")
    assert list(bars["value"]) == pytest.approx(BARS[study], abs=0.01)
    assert set(pd.read_csv(out / f"tables/{study}/rungs-checks.csv")["value"]) == {100}


def test_the_screening_is_shown_step_by_step(out):
    text_of(out, "judge", "rungs")
    table = pd.read_csv(out / "tables/judge/rungs-screening.csv")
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
    assert "screening of source: auto moved it" in text and "PARAMS=params/faithful.yaml" in text
    assert not re.search("fill the gaps|has no trials of this study", text)


def test_a_page_on_charts_names_the_source_that_would_fill_it(out):
    text = text_of(out, "conflict", "chart_levels")
    assert "conflict: {source: chartqa}" in text and "PARAMS=" not in text


@pytest.mark.slow
@EACH_STUDY
def test_every_page_of_the_paper_builds_without_a_run_of_its_own(out, study):
    for name, text in page_texts(out, study).items():
        assert not re.search(r"\b(nan|NaN|None|inf)\b|fill the gaps", text), name
        has_no_use_for_it = name in ("rungs", "design", "scores", "llava", "checkpoints", "earlier")
        assert has_no_use_for_it != ("params/faithful.yaml" in text), name


@EACH_STUDY
def test_without_a_rung_the_page_says_how_to_get_one(study, tmp_path):
    task = RUNGS[study].partition("-")[0]
    assert f"{study}: {{source: {task}}}" in text_of(tmp_path, study, "rungs")


@pytest.mark.slow
@EACH_STUDY
@pytest.mark.parametrize("reply", ["I'm sorry, but I can't help with that.", Failure("down")])
def test_a_model_with_no_usable_reply_gets_a_page_and_no_result(study, reply, tmp_path):
    section = {"source": RUNGS[study].partition("-")[0], "items": 2}
    run_scripted(tmp_path, [Scripted(model="mute", script=lambda _: reply)], **{study: section})
    text = text_of(tmp_path, study, "rungs")
    assert (
        "there is no estimate" in text
        and re.search(r"a check failed \([^)]*unusable replies", text)
        and "all checks pass" not in text
    )


def test_usage_and_the_trials_count_the_screening_and_the_arms(out):
    usage = variables("report/*_usage", out)["usage"].query("study == 'judge'")
    counts = {"easy-forced": 72, "easy-forced + careful": 72, "screening": 24}
    assert dict(zip(usage["part"], usage["replies"], strict=True)) == counts
    shown = pd.concat(variables("report/*_trials", out, studies=["judge"], most_images=0)["shown"])
    assert shown["part"].value_counts().to_dict() == counts
    changed = shown.query("part == 'easy-forced' and changed == 'yes'")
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


def test_a_rerun_and_the_figure_keep_each_rung_apart(tmp_path, monkeypatch):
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
    results = [Results(tmp_path / "mine", "judge")]
    rows = variables("report/*_rerun", tmp_path / "mine")["rows"]
    assert list(rows["input"]) == ["same pixels"] * 18
    assert list(rows["matches"]) == list(rows["condition"] != "neutral")
    labels = effects.draw(effects.gather(results), results, 7).axes[0].get_yticklabels()
    assert [each.get_text().strip() for each in labels] == [
        *("the report's judge (30)", "on our extension:"),
        *("small (forced; 3)", "small (easy, forced; 3)", "small (easy, forced; 3)"),
    ]


def test_a_result_on_a_rung_never_shares_a_row_with_one_on_the_papers_task():
    rows = [{"rung": rung, "value": value} for rung, value in ((None, 10), ("lookup", 40))]
    same = {"study": "s", "kind": "run", "model": "m", "n": 24, "low": 0, "high": 50}
    table = pd.DataFrame(rows).assign(**same, starter=False, check_failed=False)
    (panel,) = effects.draw_titled(table, {"s": ("Title", "Effect")}, 7).axes
    assert panel.lines[0].get_xydata().tolist() == [[10, 0], [40, 2]]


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
        assert built["What helps?"][0].own_parameters == {"studies": ["judge"]}
