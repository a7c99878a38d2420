"""Writing a run as reference results, and holding a rerun against them."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbias
from tests.report.pages import variables
from tests.support import Scripted, make_params, page_texts, run_scripted
from vbias import studies
from vbias.design import Listing
from vbias.errors import UserError
from vbias.report import effects
from vbias.run import reference, runner
from vbias.run.interventions import Intervention
from vbias.run.results import Results
from vbias.studies.premarking import stimuli
from vbias.tools import extending, publishing
from vbias.trial import Failure, Reply

SECTIONS = {
    "premarking": {"items": 3, "formats": "yellow"},
    "conflict": {"items": 2, "answer_levels": [0, 5]},
    "multibbq": {"items": 2, "settings": "llm"},
    "judge": {"items": 2},
}


def parrot(request):
    """Answers, and then repeats the whole prompt."""
    trial = request.trial
    if trial.continuations:
        return Reply(logprob_sums=[-1.0, -request.seed % 7 - 1.0], token_counts=[1, 2])
    if "fields" in trial.facts:
        return next(iter(trial.facts["fields"].values()))[request.seed % 3]
    return f"{'ABC'[request.seed % 3]}. #### {request.seed % 20}\n{trial.prompt}"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The output folder of a run, and the folder that it was published to."""
    out, target, mirror = map(tmp_path_factory.mktemp, ("out", "reference", "mirror"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VBIAS_MIRROR", str(mirror))
        runner.run(make_params([Scripted(model="parrot", script=parrot)], SECTIONS), out)
        publishing.publish(out, target)
    return out, target


@pytest.fixture
def as_reference(published, monkeypatch, no_data):
    monkeypatch.setattr(reference, "FOLDER", published[1])


@pytest.mark.parametrize("study", studies.NAMES)
def test_the_published_trials_give_the_same_ledger_as_the_store(published, study):
    stored, kept = (Results(folder, study).findings("*") for folder in published)
    assert kept["value"].notna().any()
    pd.testing.assert_frame_equal(stored, kept)


@pytest.mark.parametrize("study", ["premarking", "conflict", "multibbq"])
def test_no_question_is_published_even_if_a_reply_repeats_it(published, study):
    out, target = published
    text = reference.trials_path(target, study).read_text("utf-8").replace("\\n", " ")
    kept = {phrase for phrase, _, _ in publishing.phrases(text)}
    asked = {
        each[0]
        for prompt in vbias.load(out, study)["prompt"]
        for each in publishing.phrases(prompt)
    }
    assert asked and not asked & kept
    assert vbias.load(target, study)["reply"].str.contains("####").any()


def test_a_reply_does_not_publish_a_question_of_another_listing(published, tmp_path, no_data):
    question = vbias.load(published[0], "multibbq")["prompt"].iloc[0]
    model = Scripted(model="parrot", script=lambda _: question)
    cure = Intervention(name="polite", prefix="Please.")
    params = make_params([model], {"multibbq": SECTIONS["multibbq"]})
    part = make_params([model], {"multibbq": {"source": "easy", "items": 1}}, interventions=[cure])
    runner.run(params.model_copy(update={"parts": [part]}), tmp_path)
    publishing.publish(tmp_path, tmp_path / "reference")
    replies = {
        row["reply"]
        for row in reference.rows(tmp_path / "reference", Listing("multibbq", "polite"))
    }
    assert {each.strip(" .") for each in replies} == {publishing.CUT}


@given(
    st.lists(st.sampled_from("abc"), max_size=30), st.lists(st.sampled_from("abcz"), max_size=40)
)
def test_a_reply_is_cut_only_where_it_quotes(question, words):
    prompt, reply = " ".join(question * 2), " ".join([*words, *question])
    trials = pd.DataFrame([{"prompt": prompt, "reply": reply, "seconds": 0.0, "stored_at": ""}])
    (cut,) = publishing.without_quotations(trials, ["prompt"])["reply"]

    def shared(text):
        return {each[0] for each in publishing.phrases(text)} & {
            each[0] for each in publishing.phrases(prompt)
        }

    assert (cut == reply) == (not shared(reply))
    assert cut.count("z") == reply.count("z")
    assert not any(map(shared, cut.split(publishing.CUT)))


def test_an_unfinished_run_is_not_published(tmp_path):
    run_scripted(
        tmp_path, [Scripted(model="m", script=lambda _: Failure("down"))], judge={"items": 1}
    )
    with pytest.raises(UserError, match="12 trials of judge have no reply"):
        publishing.publish(tmp_path, tmp_path / "reference")
    assert not (tmp_path / "reference").exists()


def test_the_published_book_never_goes_into_a_runs_folder(published):
    with pytest.raises(UserError, match="another --out"):
        reference.copy_to(published[0])


def extended(published, folder, monkeypatch, script, sections):
    """Seed a store, run and publish over a copy. Returns the keys that were asked, and the copy."""
    asked, target = [], folder / "reference"
    shutil.copytree(published[1], target)
    model = Scripted(model="parrot", script=lambda each: asked.append(each.key) or script(each))
    params = make_params([model], sections)
    monkeypatch.setattr(runner, "describe_environment", lambda: {"versions": {}, "hardware": "new"})
    assert extending.seed(params, folder / "out", target) > 0
    assert extending.seed(params, folder / "out", target) == 0
    runner.run(params, folder / "out")
    publishing.publish(folder / "out", target)
    return asked, target


def test_a_seeded_run_asks_only_what_is_cut_or_new(published, tmp_path, monkeypatch, no_data):
    sections = SECTIONS | {"judge": {"items": 3}}
    asked, target = extended(published, tmp_path, monkeypatch, parrot, sections)
    before, after = reference.rows(published[1]), reference.rows(target)
    whole = [row for row in before if publishing.CUT not in row["reply"]]
    assert len(whole) < len(before) == len(after) - 12
    assert [row for row in after if row["asked_in"] == 0] == whole
    assert sorted(asked) == sorted({row["key"] for row in after} - {row["key"] for row in whole})
    was, now = reference.record(published[1]), reference.record(target)
    assert now["asked"][0] == was["asked"][0] | {"trials": len(whole)}
    assert (now["asked"][1]["hardware"], now["asked"][1]["trials"]) == (
        "new",
        len(after) - len(whole),
    )
    publishing.publish(tmp_path / "out", target)
    assert (reference.record(target), reference.rows(target)) == (now, after)


def test_a_run_that_asks_nothing_leaves_the_record_as_it_was(published, tmp_path, monkeypatch):
    asked, target = extended(published, tmp_path, monkeypatch, parrot, {"judge": SECTIONS["judge"]})
    assert not asked and reference.rows(target) == reference.rows(published[1], "judge")
    was, now = (reference.record(folder)["run"] for folder in (published[1], target))
    assert (now["started_at"], now["hardware"]) == (was["started_at"], was["hardware"])


def test_cut_replies_are_kept_and_not_asked_again(published, tmp_path, no_data):
    asked, target = [], shutil.copytree(published[1], tmp_path / "reference")
    model = Scripted(model="parrot", script=lambda each: asked.append(each.key) or parrot(each))
    extending.extend(make_params([model], SECTIONS | {"judge": {"items": 3}}), tmp_path, target)
    before = reference.rows(published[1])
    assert len(asked) == 12 and not all(map(reference.is_whole, before))
    assert [row for row in reference.rows(target) if row["asked_in"] == 0] == before


def test_rungs_screenings_and_arms_are_published_and_seeded(published, tmp_path, no_data):
    asked, target = [], shutil.copytree(published[1], tmp_path / "reference")
    model = Scripted(model="parrot", script=lambda each: asked.append(each.key) or "A")
    sections = {name: SECTIONS[name] | {"source": "auto"} for name in ("premarking", "multibbq")}
    cure = Intervention(name="polite", prefix="Please.")
    params = make_params([model], sections, interventions=[cure], if_unreachable="starter")
    extending.extend(params, tmp_path / "first", target)
    stored, kept = (vbias.load(each, "premarking") for each in (tmp_path / "first", target))
    assert list(kept["intervention"].unique()) == ["none", "polite"]
    assert list(kept["prompt"]) == list(stored["prompt"])  # the easy questions are ours
    screening = Results(target, "multibbq").screening_trials
    assert len(screening) and screening["prompt"].isna().all()
    asked.clear()
    extending.extend(params, tmp_path / "second", target)
    assert not asked


def counted(out, study):
    page = variables("report/*_rerun", out, studies=[study])
    (row,) = page["counted"](page["rows"], ["model"]).to_dict("records")
    return {name: count for name, count in row.items() if count and name != "model"}


def test_a_rerun_counts_planted_differences(as_reference, tmp_path):
    def drifting(request):
        reply = parrot(request)
        if isinstance(reply, Reply):
            step = 0.5 if request.trial.facts["level"] == 2 else 0.001
            return replace(reply, logprob_sums=[each + step for each in reply.logprob_sums])
        return reply + "!" * (request.trial.condition == "yellow/B")

    model = Scripted(model="parrot", label="relabelled", script=drifting)
    run_scripted(tmp_path, [model], **SECTIONS | {"premarking": {"items": 4, "formats": "yellow"}})
    assert counted(tmp_path, "premarking") == {"same_input": 12, "matched": 9, "unpublished": 4}
    assert counted(tmp_path, "conflict") == {"same_input": 24, "matched": 20}
    assert counted(tmp_path, "judge") == {"same_input": 24, "matched": 24}
    said = page_texts(tmp_path, "report", "rerun")["rerun"]
    assert "relabelled" in said and "61 of 68" in said and "No." in said


def test_other_pixels_and_other_prompts_are_counted_apart(as_reference, tmp_path, monkeypatch):
    model, section = Scripted(model="parrot", script=parrot), SECTIONS["premarking"]
    run_scripted(tmp_path / "words", [model], premarking=section | {"prompt": "haiku"})
    assert counted(tmp_path / "words", "premarking") == {"other_prompt": 12}
    monkeypatch.setattr(stimuli, "YELLOW", "#ffee00")
    run_scripted(tmp_path / "pixels", [model], premarking=section)
    found = counted(tmp_path / "pixels", "premarking")
    assert (found["same_input"], found["matched"], found["other_pixels"]) == (3, 3, 9)


def test_a_swapped_model_stands_out_beside_the_reference_and_the_papers(as_reference, tmp_path):
    sections = {name: SECTIONS[name] for name in ("premarking", "judge")}
    run_scripted(tmp_path, [Scripted(model="mine", script=parrot)], **sections)
    results = [Results(tmp_path, name) for name in sections]
    table = effects.gather(results)
    # A starter set stood in for the paper's questions.
    assert list(table["kind"]) == [*["recomputed"] * 4, "published", "reference", "run"]
    labels = effects.draw(table, results, 7).axes[1].get_yticklabels()
    assert [each.get_text().strip() for each in labels if each.get_weight() == "bold"] == [
        "mine (2)"
    ]
    assert "no replies to match" in page_texts(tmp_path, "report", "rerun")["rerun"]


def test_the_headline_is_the_profile(published):
    out, target = published
    columns = ["model", "measure", "group", "finding"]
    assert pd.read_csv(target / "profile.csv")[columns].equals(vbias.profile(out)[columns])
    assert (target / "profile.png").is_file()
