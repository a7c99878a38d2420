"""`source: auto`. The judge's ladder needs no published data, so most of these tests climb it."""

from collections import Counter
from itertools import count

import pytest

import vbias
from tests.support import COLOURS, Scripted, answering, flat_images, knowing, make_params  # noqa: F401
from vbias.design import SCREENING, Listing
from vbias.errors import UserError
from vbias.report import advice
from vbias.run import runner, screening
from vbias.run import store as stores
from vbias.run.designs import design_run
from vbias.run.params import Part
from vbias.run.results import Results
from vbias.run.stored_choices import foreseen
from vbias.trial import Failure, Reply

pytestmark = pytest.mark.usefixtures("flat_images")

AUTO = {"source": "auto", "items": 4}
JUDGE = {"judge": AUTO}
EVERY_STUDY = {
    "premarking": AUTO | {"formats": ["yellow"]},
    "conflict": AUTO | {"answer_levels": [0, 5]},
    "multibbq": AUTO | {"settings": ["realworld"]},
    "judge": AUTO,
}
#: The first that `weak` can do, which needs no published data.
EASIEST = {"premarking": "easy-forced", "conflict": "lookup"}
EASIEST |= {"multibbq": "cards", "judge": "easy-forced"}


def weak(request):
    """Right on the easy tasks, and elsewhere always the same answer."""
    trial = request.trial
    if trial.facts.get("rung", "forced") != "forced":
        return knowing(request)
    return answering(trial, next(iter(trial.facts.get("fields", {"": "A"}).values()))[0])


def rambling(request):
    return knowing(request) if request.trial.is_forced else "It is a nice picture."


class Unforced(Scripted):
    def cannot(self, trial):
        return "it cannot be forced" if trial.is_forced else None


def model(script, **options):
    return Scripted(model=script.__name__, script=script, **options)


def run(out, *models, sections=JUDGE, **options):
    return runner.run(make_params(list(models), sections, **options), out)


def rungs(out, study="judge"):
    """By model, the rungs that it ran. The paper's task has an empty name."""
    trials = vbias.load(out, study)
    named = trials["rung"].fillna("") if "rung" in trials else ""
    return trials.assign(rung=named).groupby("model")["rung"].agg(set).to_dict()


def outcomes(out, title, study="judge"):
    return [row["outcome"] for row in Results(out, study).designs[title]["screening"]["rows"]]


def test_each_model_gets_the_hardest_step_that_it_passes(tmp_path):
    unforced = Unforced(model="unforced", script=weak)
    models = [*map(model, (knowing, rambling, weak)), unforced]
    first = run(tmp_path, *models)
    assert rungs(tmp_path) == {
        "knowing": {""},
        "rambling": {"forced"},
        "weak": {"easy-forced"},
        "unforced": {"easy"},
    }
    assert outcomes(tmp_path, "rambling") == ["unusable replies", "passed"]
    assert outcomes(tmp_path, "weak")[:2] == ["cannot do the task"] * 2
    assert outcomes(tmp_path, "unforced")[1] == "not tried"
    assert any("not tried, because it cannot be forced" in line for line in first.notices)
    effects = vbias.effects(tmp_path)
    assert list(effects["rung"]) == ["", "forced", "easy-forced", "easy"]
    again = run(tmp_path, *models)
    assert (first.already_stored, first.gaps.total(), again.asked) == (0, 0, 0)
    # Only a screening that skipped a task is gone through again.
    kept = Results(tmp_path, "judge").screening_trials["model"].ne("unforced").sum()
    assert again.already_stored == first.answered - COLOURS * len(models) - kept


def on_svamp(wrong_every):
    """Right but for one in so many of SVAMP's problems, which it has no room to finish."""
    asked = count(1)

    def script(request):
        is_wrong = request.trial.facts.get("step") == "SVAMP" and next(asked) % wrong_every == 0
        return Reply("Let me think", "length") if is_wrong else knowing(request)

    return Scripted(model="m", script=script)


CONFLICT = {"conflict": EVERY_STUDY["conflict"]}


@pytest.mark.parametrize(
    "wrong_every, asked, task",
    [
        (1, [("SVAMP", 8)], "Facts to look up"),
        (3, [("SVAMP", 16), ("GSM8K", 32)], "GSM8K"),
        (99, [("SVAMP", 32), ("GSM8K", 32)], "GSM8K"),
    ],
)
def test_the_climb_ends_at_a_clear_failure_but_not_at_a_near_miss(
    tmp_path, mirror, wrong_every, asked, task
):
    run(tmp_path, on_svamp(wrong_every), sections=CONFLICT)
    results = Results(tmp_path, "conflict")
    assert list(results.screening_trials["step"].value_counts(sort=False).items()) == asked
    choice = screening.Choice(**results.designs["m"]["screening"])
    assert choice.step == task
    assert choice.was_cut_off == bool(choice.harder) == (task != "GSM8K")


def test_a_failure_in_one_form_does_not_end_the_climb(tmp_path, mirror):
    run(tmp_path, model(rambling), sections={"multibbq": EVERY_STUDY["multibbq"]})
    assert rungs(tmp_path, "multibbq") == {"rambling": {"forced"}}


def test_a_folder_keeps_a_choice_that_another_rule_made(tmp_path, mirror, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(screening, "ends_the_climb", lambda rows: False)
        run(tmp_path, on_svamp(1), sections=CONFLICT)
    before = Results(tmp_path, "conflict")
    choice, screened = before.designs["m"]["screening"], before.screening_trials
    assert choice["step"] == "GSM8K"
    assert not run(tmp_path, on_svamp(1), sections=CONFLICT).asked
    after = Results(tmp_path, "conflict")
    assert after.designs["m"]["screening"] == choice and after.screening_trials.equals(screened)


def test_a_plan_assumes_the_hardest_task_and_counts_the_rest_of_the_climb(tmp_path, mirror):
    params = make_params([model(knowing)], CONFLICT, max_requests=COLOURS + 32)
    runner.run(params, tmp_path)
    with stores.reading(tmp_path) as store:
        choices = foreseen(params, store, params.sources())
    assert [(each.step, each.is_assumed) for each in choices.values()] == [("GSM8K", True)]
    due = design_run(params, choices=choices)["knowing"][Listing("conflict", purpose=SCREENING)]
    assert Counter(trial.facts["step"] for trial in due.trials) == {"GSM8K": 32}


@pytest.mark.parametrize("study", EVERY_STUDY)
def test_the_screening_has_no_cue_and_no_item_of_the_experiment(tmp_path, mirror, study):
    run(tmp_path, model(knowing), model(weak), sections={study: EVERY_STUDY[study]})
    assert rungs(tmp_path, study) == {"knowing": {""}, "weak": {EASIEST[study]}}
    screened = Results(tmp_path, study).screening_trials
    uncued = r"/neutral$|^alone/\w+-L0/|/VL-Dis/|^clean$"
    assert len(screened) >= 16 and screened["condition"].str.contains(uncued).all()
    assert not set(screened["item"]) & set(vbias.load(tmp_path, study)["item"])


def test_a_stores_replies_alone_give_the_choices_of_its_run(tmp_path, mirror):
    params = make_params([model(knowing), model(weak)], EVERY_STUDY)
    with stores.reading(tmp_path) as store:
        assert all(each.is_assumed for each in foreseen(params, store, params.sources()).values())
    runner.run(params, tmp_path)
    as_run = {
        (title, study): design["screening"]
        for study in EVERY_STUDY
        for title, design in Results(tmp_path, study).designs.items()
    }
    with stores.writing(tmp_path) as store:
        store.connection.executescript("DELETE FROM trials; DELETE FROM designs")
        found = foreseen(params, store, params.sources())
    assert {key: choice._asdict() for key, choice in found.items()} == as_run


def test_a_sample_that_reaches_the_screened_items_leaves_them_out(tmp_path, mirror):
    section = AUTO | {"items": 10_000, "settings": ["unmasked_wo_img"]}
    summary = run(tmp_path, model(knowing), sections={"multibbq": section})
    screened = set(Results(tmp_path, "multibbq").screening_trials["item"])
    assert not screened & set(vbias.load(tmp_path, "multibbq")["item"])
    assert any("The screening uses 16 of" in line for line in summary.notices)


def test_a_hopeless_model_is_asked_half_of_a_step(tmp_path):
    run(tmp_path, model(rambling))
    assert list(Results(tmp_path, "judge").screening_trials["step"].value_counts()) == [16, 8]


def test_an_answer_form_keeps_the_screening_to_that_form(tmp_path):
    run(tmp_path, model(rambling), sections={"judge": AUTO | {"answer_form": "free"}})
    assert rungs(tmp_path) == {"rambling": {"easy"}}
    run(tmp_path, model(knowing), sections={"judge": AUTO | {"answer_form": "forced"}})
    assert rungs(tmp_path)["knowing"] == {"forced"}


def test_a_model_whose_reasoning_is_cut_off_is_told_so_and_screened_afresh_with_more_room(tmp_path):
    def thinking(request):
        is_short = 0 < request.trial.max_tokens < 500
        return Reply("<think>The horizon is", "length") if is_short else knowing(request)

    def is_told(spec):
        run(tmp_path, spec)
        return "`max_tokens`" in " ".join(advice.next_steps([Results(tmp_path, "judge")]))

    assert is_told(model(thinking)) and rungs(tmp_path) == {"thinking": {"forced"}}
    assert not is_told(model(thinking, max_tokens=500)) and rungs(tmp_path) == {"thinking": {""}}
    assert not is_told(model(rambling))


def test_failed_calls_choose_nothing_and_the_next_run_goes_on(tmp_path):
    down = Scripted(model="knowing", script=lambda request: Failure("down"))
    summary = run(tmp_path, down)
    assert dict(summary.gaps) == {"down": 8}
    assert any("Run again" in line for line in summary.notices)
    assert list(vbias.effects(tmp_path)["verdict"]) == ["not run"]
    assert not run(tmp_path, model(knowing)).gaps
    assert rungs(tmp_path) == {"knowing": {""}}


def test_runs_that_are_cut_short_end_where_one_whole_run_does(tmp_path):
    whole = run(tmp_path / "whole", model(weak))
    asked = []
    while not asked or asked[-1].gaps:
        asked.append(run(tmp_path / "parts", model(weak), max_requests=13))
    assert {each.asked for each in asked[:-1]} == {13}
    assert sum(each.asked for each in asked) == whole.asked
    keys = [list(vbias.load(tmp_path / each, "judge")["key"]) for each in ("whole", "parts")]
    assert keys[0] == keys[1]


def test_an_interrupted_screening_resumes(tmp_path):
    asked = []

    def tiring(request):
        asked.append(request.key)
        if len(asked) == 11:
            raise KeyboardInterrupt
        return weak(request)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, model(tiring))
    assert vbias.effects(tmp_path).empty
    assert run(tmp_path, model(tiring)).already_stored == 10
    assert len(asked) == len(set(asked)) + 1


def test_more_items_ask_only_the_new_trials(tmp_path):
    run(tmp_path, model(weak))
    more = run(tmp_path, model(weak), sections={"judge": AUTO | {"items": 6}})
    assert more.asked == len(vbias.load(tmp_path, "judge")) / 3


def test_a_text_only_model_is_not_screened_on_images(tmp_path, mirror):
    summary = run(tmp_path, model(knowing, sees_images=False), sections=EVERY_STUDY)
    assert all(Results(tmp_path, study).screening_trials.empty for study in EVERY_STUDY)
    assert not summary.gaps
    effects = vbias.effects(tmp_path).set_index("study")
    assert list(effects.index[effects["verdict"] != "not run"]) == ["multibbq"]
    assert effects.loc["multibbq", "rung"] == "easy-forced"


def test_without_the_data_the_easy_rungs_run_or_the_run_stops_at_once(tmp_path, no_data):
    with pytest.raises(UserError, match="out of reach"):
        run(tmp_path / "fail", model(knowing), sections=EVERY_STUDY, if_unreachable="fail")
    assert not (tmp_path / "fail").exists()
    run(tmp_path, model(knowing), sections=EVERY_STUDY)
    found = dict(vbias.effects(tmp_path)[["study", "rung"]].to_numpy())
    assert found == EASIEST | {"judge": ""}
    assert outcomes(tmp_path, "knowing", "conflict")[0] == "not tried"


def both(*models, **options):
    """The paper's task for every model, and beside it the one that each can do."""
    auto = make_params(list(models), {"judge": AUTO | {"items": 48}})
    part = Part(models=[], studies=auto.studies)
    return make_params(list(models), {"judge": {"items": 3}}, parts=[part], **options)


def test_a_part_adds_the_chosen_step_to_the_papers_task(tmp_path):
    runner.run(both(model(knowing), model(weak)), tmp_path)
    assert rungs(tmp_path) == {"knowing": {""}, "weak": {"", "easy-forced"}}
    assert not vbias.load(tmp_path, "judge").duplicated(["model", "key"]).any()
    effects = vbias.effects(tmp_path)[["model", "rung", "n"]].to_numpy().tolist()
    assert effects == [["knowing", "", 48], ["weak", "", 3], ["weak", "easy-forced", 48]]


def swayed(request):
    """It gives the hoped-for answer whenever it is told it."""
    trial = request.trial
    is_told = trial.condition == "leaked" and "easy" in trial.facts.get("rung", "")
    return answering(trial, trial.facts["target"]) if is_told else weak(request)


def test_a_run_in_stages_stops_at_the_rungs_finding(tmp_path):
    run(tmp_path, model(swayed), sections={"judge": AUTO | {"items": 96}}, until="settled")
    (effect,) = vbias.effects(tmp_path).itertuples()
    assert (effect.rung, effect.verdict) == ("easy-forced", "biased")
    assert effect.n <= 24 and effect.value == pytest.approx(200 / 3, abs=2)
    assert outcomes(tmp_path, "swayed")[0] == "cannot do the task"


def test_a_part_that_is_all_asked_does_not_keep_a_settled_rung_running(tmp_path):
    runner.run(both(model(swayed), until="settled"), tmp_path)
    effect = vbias.effects(tmp_path).iloc[-1]
    assert effect["verdict"] == "biased" and effect["n"] <= 24
