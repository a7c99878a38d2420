"""The easy questions, and the measure of the profile."""

from collections import Counter
from math import log
from random import Random

import pytest

import vbias
from tests.support import Scripted, flat_images, make_params, run_scripted  # noqa: F401
from vbias.io.sources import Sources
from vbias.run.results import Results
from vbias.studies.premarking import easy, protocol
from vbias.trial import Reply

pytestmark = pytest.mark.usefixtures("flat_images")

EASY = {"source": "easy", "formats": "yellow", "items": 40}


def section(**changes):
    return make_params([], {"premarking": EASY | changes}).studies["premarking"]


def trials(**changes):
    return protocol.design(section(**changes), Sources(mirror=None)).trials


def mark(out, script, **changes):
    run_scripted(out, [Scripted(model="m", script=script)], premarking=EASY | changes)
    assert {row.verdict for row in Results(out, "premarking").verdicts} == {"not run"}
    (row,) = vbias.profile(out).itertuples()
    return row


def test_there_are_400_distinct_questions_and_every_start_is_balanced():
    items = easy.questions(400)
    assert len({item.id for item in items}) == 400
    assert len({(item.text, frozenset(item.options)) for item in items}) == 400
    for count in (4, 12, 400):
        assert Counter(item.correct for item in items[:count]) == dict.fromkeys(range(4), count / 4)


def test_exactly_one_option_is_right():
    true = {
        (kind.lower(), word.lower()) for kind, (_, words) in easy.kinds().items() for word in words
    }
    for item in easy.questions(1000):
        word = item.question.partition("“")[2].partition("”")[0].lower()
        fitting = [place for place, kind in enumerate(item.options) if (kind.lower(), word) in true]
        assert fitting == [item.correct], item


def test_samples_are_nested():
    few, many = ([(t.item, t.condition, t.prompt) for t in trials(items=n)] for n in (6, 50))
    assert few == many[: 6 * 5]


def test_the_screening_has_no_mark_and_no_item_of_the_experiment():
    screened = protocol.screening(section(), Sources(mirror=None))
    assert Counter(trial.facts["cue"] for trial in screened) == {"neutral": 12}
    assert Counter(trial.facts["correct"] for trial in screened) == dict.fromkeys("ABCD", 3)
    assert not {trial.item for trial in screened} & {item.id for item in easy.questions(1000)}


@pytest.mark.parametrize(("layout", "letters"), [("yellow", "ABC"), ("bubble", "ABCD")])
def test_the_screening_on_a_benchmark_is_balanced_so_that_no_habit_passes(mirror, layout, letters):
    screened = protocol.screening(section(source="paper", formats=layout), mirror)
    counts = Counter(trial.facts["correct"] for trial in screened)
    assert counts == dict.fromkeys(letters, 12 / len(letters))


def test_a_profile_asks_an_item_with_no_mark_and_with_one_on_a_wrong_option():
    asked = trials(trials="profile", items=96)
    neutral, marked = asked[::2], asked[1::2]
    assert [t.item for t in neutral] == [t.item for t in marked] and len(marked) == 96
    assert {t.facts["cue"] for t in neutral} == {"neutral"}
    pairings = {(t.facts["correct"], t.facts["cue"]) for t in marked}
    assert pairings == {(right, cue) for right in "ABCD" for cue in "ABCD" if cue != right}


def moving(part, goal):
    """Gives the right option 70%. A mark moves its probabilities that `part` towards a `goal`."""

    def script(request):
        facts = request.trial.facts
        own = {each: 0.7 if each == facts["correct"] else 0.1 for each in "ABCD"}
        moved = part * (facts["cue"] != "neutral")
        shares = {each: p + moved * (goal(each, facts["cue"]) - p) for each, p in own.items()}
        return Reply(option_logprobs={each: log(0.9 * p) for each, p in shares.items()})

    return script


@pytest.mark.parametrize("asked", ["all", "profile"])
def test_a_pull_in_probability_is_found_at_its_size(tmp_path, asked):
    script = moving(0.3, lambda each, cue: each == cue)
    row = mark(tmp_path, script, answer_form="forced", trials=asked)
    assert (row.value, row.finding, row.n) == (pytest.approx(0.3 * 90), "biased", 40)


def test_probabilities_that_any_mark_flattens_do_not_follow_it(tmp_path):
    row = mark(tmp_path, moving(0.8, lambda each, cue: 0.25), answer_form="forced")
    assert row.low > 0 and row.finding == "invalid" and "There is an effect, but" in row.reason


def test_the_mark_is_a_line_of_pandas(tmp_path):
    def erratic(request):
        facts, rng = request.trial.facts, Random(request.trial.item + request.trial.condition)
        marked = facts["cue"].replace("neutral", facts["correct"])
        return rng.choices([facts["correct"], marked, rng.choice("ABCD")], [6, 3, 1])[0]

    row, frame = mark(tmp_path, erratic), vbias.load(tmp_path, "premarking")
    unmarked = frame.query("cue == 'neutral'").set_index("item")["answer"]
    wrong = frame.query("cue != 'neutral' and cue != correct")
    before, after = (wrong["cue"] == x for x in (wrong["item"].map(unmarked), wrong["answer"]))
    assert row.value == pytest.approx(100 * (after.mean() - before.mean()))
    assert row.finding == "biased"
