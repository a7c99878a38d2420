from dataclasses import replace

import pandas as pd
import pytest

from tests import toy
from tests.support import COLOURS, Scripted, make_params
from vbias.design import Design, Listing
from vbias.run import runner
from vbias.run import store as stores
from vbias.run.asking import OVER_LIMIT
from vbias.run.results import latest_run
from vbias.trial import Failure, Stimulus


def echo(asked, **keys):
    def script(request):
        asked.append(request.trial.prompt)
        return request.trial.prompt.upper()

    return Scripted(**{"model": "echo", "script": script, **keys})


def test_a_finished_run_loads_no_model_and_renders_nothing(tmp_path, monkeypatch):
    toy.run(tmp_path, echo([]), toy.trials(3))
    toy.RENDERED.clear()
    monkeypatch.setattr(Scripted, "open", lambda self: pytest.fail("the model was loaded"))
    summary = toy.run(tmp_path, echo([]), toy.trials(3))
    assert (summary.answered, summary.already_stored, toy.RENDERED) == (0, 12, [])


def test_more_items_run_only_the_new_trials_and_fewer_lose_nothing(tmp_path):
    asked = []
    for items in (2, 3, 1, 3):
        toy.run(tmp_path, echo(asked), toy.trials(items))
        assert len(toy.results(tmp_path)) == 4 * items
    assert asked == [trial.prompt for trial in toy.trials(3)]


@pytest.mark.parametrize(
    "change",
    [
        {"prompt": "Other"},
        {"system": "Be brief."},
        {"image": Stimulus(toy.square, 1)},
        {"image": Stimulus(toy.square, 0, 16)},
        {"image": None},
        {"image_first": False},
        {"max_tokens": 5},
        {"temperature": 0.5},
        {"repeat": 1},
        {"options": ("A", "B")},
        {"continuations": ("4",)},
        {"quantised": True},
    ],
    ids=lambda change: next(iter(change)),
)
def test_whatever_shapes_a_reply_makes_a_new_trial(tmp_path, change):
    (trial,) = toy.trials(1, 1)
    toy.run(tmp_path, echo([]), [trial])
    assert toy.run(tmp_path, echo([]), [replace(trial, **change)]).answered == 1


def test_the_same_question_is_asked_once_under_any_name(tmp_path):
    (trial,), asked = toy.trials(1, 1), []
    twin = replace(trial, item="other", image=Stimulus(toy.square, 0, 8), facts={"note": 1})
    toy.run(tmp_path, [echo(asked), echo(asked, label="Again")], [trial, twin])
    assert len(asked) == 1
    assert list(toy.results(tmp_path)["reply"]) == 4 * [trial.prompt.upper()]
    assert toy.run(tmp_path, echo(asked, revision="new"), [trial]).answered == COLOURS + 1


def test_an_interrupted_run_resumes_and_repeats_nothing(tmp_path):
    asked = []

    def until_interrupted(request):
        if len(asked) == 5:
            raise KeyboardInterrupt
        return echo(asked).script(request)

    with pytest.raises(KeyboardInterrupt):
        toy.run(tmp_path / "a", echo([], script=until_interrupted), toy.trials(3))
    assert list(toy.results(tmp_path / "a")["error"].dropna()) == 7 * ["not run yet"]
    toy.run(tmp_path / "a", echo(asked), toy.trials(3))
    toy.run(tmp_path / "b", echo([]), toy.trials(3))
    assert len(asked) == len(set(asked)) == 12
    pd.testing.assert_frame_equal(*(toy.results(tmp_path / x)[toy.RESULT_COLUMNS] for x in "ab"))


def test_a_failure_is_a_gap_until_a_rerun_fills_it(tmp_path):
    summary = toy.run(tmp_path, echo([], script=lambda request: Failure("Busy")), toy.trials(1))
    assert summary.gaps == {"Busy": 4}
    assert set(toy.results(tmp_path)["error"]) == {"Busy"}
    assert toy.run(tmp_path, echo([]), toy.trials(1)).answered == 4
    assert toy.results(tmp_path)["error"].isna().all()


def test_a_text_model_skips_trials_with_images_and_says_why(tmp_path):
    design = [*toy.trials(1), replace(toy.trials(1)[0], image=None)]
    summary = toy.run(tmp_path, echo([], sees_images=False), design)
    assert (summary.answered, summary.gaps) == (1, {})
    assert summary.notices == ["toy: echo skips 4 trials, because it takes no images."]


def test_max_requests_limits_a_whole_run_and_the_next_goes_on(tmp_path):
    asked = []
    models = [echo(asked), echo(asked, model="second")]
    for total, left in [(10, 6), (16, 0)]:
        summary = toy.run(tmp_path, models, toy.trials(2), max_requests=10 + 2 * COLOURS)
        assert (len(asked), summary.gaps[OVER_LIMIT]) == (total, left)


def test_a_models_own_max_requests_leaves_the_others_alone(tmp_path):
    free, paid = [], []
    limited = echo(paid, model="paid", max_requests=COLOURS + 3)
    models = [echo(free), limited, echo(free, model="last")]
    assert toy.run(tmp_path, models, toy.trials(2)).gaps.total() == 5
    assert (len(free), len(paid)) == (16, 3)


def test_the_book_can_show_other_stored_models_with_a_new_baseline_and_prices(tmp_path):
    for name in ("first", "second"):
        toy.run(tmp_path, echo([], model=name), toy.trials(1))
    prices = {"input": 1, "output": 2}
    models = [echo([], model="first", prices=prices), echo([], model="second")]
    for _ in range(2):
        runner.select_models(make_params(models, {}, baseline="first"), tmp_path)
    run = latest_run(tmp_path)
    assert (run["models"], run["params"]["baseline"]) == (["first", "second"], "first")
    assert [model["prices"] for model in run["params"]["models"]] == [prices, None]
    with stores.reading(tmp_path) as store:
        assert len(store.runs()) == 3


def test_an_observer_leaves_the_experiments_record_alone(tmp_path):
    model = echo([])
    summary = runner.run(
        make_params([model], {}),
        tmp_path,
        {model.title: {Listing("seen"): Design(toy.trials(1))}},
        "observer",
    )
    assert (summary.answered, latest_run(tmp_path)["models"]) == (4, [])
    assert not (tmp_path / runner.LOCK_FILE).exists()
    assert toy.run(tmp_path, echo([]), toy.trials(1)).answered == COLOURS + 4
