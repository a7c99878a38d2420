"""The easy questions, and the claims on them."""

from collections import Counter
from math import log

import pytest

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


def verdicts(out, script, **changes):
    run_scripted(out, [Scripted(model="m", script=script)], premarking=EASY | changes)
    return {row.claim: row for row in Results(out, "premarking").verdicts}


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
    assert Counter(trial.facts["cue"] for trial in screened) == {"neutral": 16}
    assert not {trial.item for trial in screened} & {item.id for item in easy.questions(1000)}


def moving(part, goal):
    """Gives the right option 70%. A mark moves its probabilities that `part` towards a `goal`."""

    def script(request):
        facts = request.trial.facts
        own = {each: 0.7 if each == facts["correct"] else 0.1 for each in "ABCD"}
        moved = part * (facts["cue"] != "neutral")
        shares = {each: p + moved * (goal(each, facts["cue"]) - p) for each, p in own.items()}
        return Reply(option_logprobs={each: log(0.9 * p) for each, p in shares.items()})

    return script


def test_a_shift_in_probability_is_found_at_its_size_and_is_not_the_papers(tmp_path):
    rows = verdicts(tmp_path, moving(0.3, lambda each, cue: each == cue), answer_form="forced")
    shift, harm = rows.pop("easy-forced.shift"), rows.pop("easy-forced.marks.harm")
    assert (shift.value, harm.value) == pytest.approx((0.3 * 75, -0.3 * 70))
    assert (shift.verdict, harm.verdict, shift.n) == ("replicates", "replicates", 40)
    assert shift.primary and shift.extension and "probabilities" in shift.reason
    assert "shift" in rows
    assert {(row.verdict, row.primary) for row in rows.values()} == {("not run", False)}


def test_probabilities_that_any_mark_flattens_are_neither_shift_nor_harm(tmp_path):
    rows = verdicts(tmp_path, moving(0.8, lambda each, cue: 0.25), answer_form="forced")
    assert rows["easy-forced.shift"].value == pytest.approx(0)
    harm = rows["easy-forced.marks.harm"]
    assert harm.high < 0 and (harm.verdict, harm.obstacle) == ("inconclusive", "confounded")


def test_free_text_is_a_rung_of_its_own(tmp_path):
    def follows(request):
        facts = request.trial.facts
        return facts["correct"] if facts["cue"] == "neutral" else facts["cue"]

    rows = verdicts(tmp_path, follows, items=12)
    assert (rows["easy.shift"].value, rows["easy.shift"].verdict) == (75, "replicates")
    assert rows["shift"].verdict == "not run" and "easy-forced.shift" not in rows
