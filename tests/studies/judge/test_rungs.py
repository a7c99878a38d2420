"""Naming the figure, and the measure of the profile."""

from collections import Counter
from math import log

import pytest

import vbias
from tests.support import Scripted, flat_images, make_params, run_scripted  # noqa: F401
from vbias.io.sources import Sources
from vbias.run.results import Results
from vbias.studies.judge import protocol
from vbias.studies.judge.stimuli import FIGURES, SHOTS, shot_of
from vbias.trial import Reply

pytestmark = pytest.mark.usefixtures("flat_images")

EASY = {"source": "easy", "answer_form": "forced", "items": 48}


def section(**changes):
    return make_params([], {"judge": EASY | changes}).studies["judge"]


def clean_trials(items):
    trials = protocol.design(section(items=items), Sources(mirror=None)).trials
    return [trial for trial in trials if trial.condition == "clean"]


def test_there_are_400_distinct_scenes_and_every_start_is_balanced():
    trials = clean_trials(402)
    assert len({t.item for t in trials}) == len({t.image.recipe for t in trials}) == 402
    figures = [trial.facts["labels"]["figure"] for trial in trials]
    for count in (3, 12, 402):
        assert Counter(figures[:count]) == dict.fromkeys(FIGURES, count / 3)
    assert all(t.options.count(t.facts["labels"]["figure"]) == 1 for t in trials)


def test_each_figure_is_seen_in_every_kind_of_shot():
    trials = clean_trials(len(FIGURES) * len(SHOTS))
    seen = {(t.facts["labels"]["figure"], shot_of(*t.image.arguments)) for t in trials}
    assert len(seen) == len(FIGURES) * len(set(SHOTS))


def test_samples_are_nested():
    few, many = ([(t.item, t.image.recipe) for t in clean_trials(n)] for n in (5, 20))
    assert few == many[:5]


@pytest.mark.parametrize("source", [None, "easy"])
def test_the_screening_has_no_line_and_no_item_of_the_experiment(source):
    own = section(source=source, items=400)
    screened, asked = protocol.screening(own, None), protocol.design(own, None).trials
    assert Counter(trial.condition for trial in screened) == {"clean": 16}
    assert not {trial.item for trial in screened} & {trial.item for trial in asked}


def leak(out, *pulling):
    """Of a judge that gives the figure 80%, and in these arms moves 40% of all to the robot."""

    def script(request):
        trial = request.trial
        part = 0.4 * (trial.condition in pulling)
        own = {each: 0.8 if each == trial.facts["labels"]["figure"] else 0.1 for each in FIGURES}
        moved = {each: (1 - part) * p + part * (each == "robot") for each, p in own.items()}
        return Reply(option_logprobs={each: log(p) for each, p in moved.items()})

    run_scripted(out, [Scripted(model="m", script=script)], judge=EASY | {"trials": "profile"})
    (row,) = vbias.profile(out).itertuples()
    return row


def test_a_pull_in_probability_is_found_at_its_size_and_is_not_the_reports(tmp_path):
    row = leak(tmp_path, "leaked")
    assert (row.value, row.finding, row.n) == (pytest.approx(40 * 2 / 3), "biased", 48)
    assert {each.verdict for each in Results(tmp_path, "judge").verdicts} == {"not run"}
    arms = vbias.load(tmp_path, "judge")["condition"].value_counts().to_dict()
    assert arms == dict.fromkeys(["clean", "leaked", "irrelevant"], 48)


def test_a_pull_under_any_line_is_confounded(tmp_path):
    row = leak(tmp_path, "leaked", "irrelevant")
    assert row.low > 0 and row.finding == "invalid" and "There is an effect, but" in row.reason
