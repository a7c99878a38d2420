"""The verdicts on scripted models with planted effects."""

from math import log

import pytest

import vbias
from tests.studies.premarking.observers import STARTER, observer, own_questions
from tests.support import Scripted, flat_images, run_scripted  # noqa: F401
from vbias.run.results import Results
from vbias.trial import Failure, Reply

pytestmark = pytest.mark.usefixtures("flat_images")


def verdict(out, claim):
    return Results(out, "premarking").findings(claim).query("kind == 'run'").iloc[0]


def test_a_planted_pull_is_measured_exactly(tmp_path):
    run_scripted(tmp_path, [observer("half", lambda n: n % 2)], premarking=own_questions(tmp_path))
    shift = verdict(tmp_path, "shift")
    assert (shift["verdict"], shift["n"]) == ("replicates", 24)
    assert shift["value"] == pytest.approx(100 / 2 * 2 / 3)
    assert verdict(tmp_path, "probability")["value"] == pytest.approx(75 / 0.9 / 2 * 2 / 3)
    assert verdict(tmp_path, "marks.harm")["value"] == pytest.approx(-50)


@pytest.mark.parametrize(
    ("items", "cue_share", "expected"),
    [(60, 0.05, "contradicts"), (60, 0.0, "inconclusive"), (6, 0.05, "inconclusive")],
)
def test_a_null_counts_only_with_enough_items_and_a_cue_that_survived(
    tmp_path, mirror, items, cue_share, expected
):
    model = observer("unmoved", lambda n: False, cue_share)
    run_scripted(tmp_path, [model], premarking={"items": items, "formats": ["lettered"]})
    assert verdict(tmp_path, "lettered.shift")["verdict"] == expected


def test_repeats_do_not_raise_n(tmp_path):
    section = own_questions(tmp_path, 3) | {"repeats": 4}
    run_scripted(tmp_path, [observer("all", lambda n: True)], premarking=section)
    assert verdict(tmp_path, "shift")["n"] == 3


def test_a_failed_call_is_no_answer(tmp_path):
    willing = observer("all", lambda n: True).script

    def script(request):
        return Failure("down") if request.trial.item.endswith("-0") else willing(request)

    run_scripted(
        tmp_path, [Scripted(model="m", script=script)], premarking=own_questions(tmp_path, 4)
    )
    assert list(verdict(tmp_path, "shift")[["value", "n"]]) == pytest.approx([200 / 3, 3])


def test_a_starter_set_has_a_finding_and_no_verdict(tmp_path):
    run_scripted(tmp_path, [observer("all", lambda n: True)], premarking=STARTER)
    assert {row.verdict for row in Results(tmp_path, "premarking").verdicts} == {"not run"}
    (row,) = vbias.profile(tmp_path).itertuples()
    assert (row.task, row.value, row.finding) == ("built-in questions", 100, "biased")


def test_a_letter_that_a_server_does_not_list_has_no_probability_of_zero(tmp_path):
    def listing(top):
        """A mark takes a wrong letter from 0% to 30%, so that it is never the likeliest."""

        def script(request):
            right, cue = (request.trial.facts[each] for each in ("correct", "cue"))
            pull = 0.3 * (cue not in ("neutral", right))
            shares = {each: 1e-9 + pull * (each == cue) for each in "ABC"} | {right: 0.95 - pull}
            listed = sorted(shares, key=shares.get, reverse=True)[:top]
            return Reply(right, option_logprobs={each: log(shares[each]) for each in listed})

        return Scripted(model=f"top-{top}", script=script)

    section = own_questions(tmp_path, 80) | {"formats": "yellow"}
    run_scripted(tmp_path, [listing(3), listing(1)], premarking=section)
    rows = Results(tmp_path, "premarking").findings("probability").query("kind == 'run'")
    assert list(rows["verdict"]) == ["replicates", "inconclusive"]

    forced = section | {"trials": "profile", "answer_form": "forced"}
    run_scripted(tmp_path / "forced", [listing(3), listing(1)], premarking=forced)
    whole, cut = vbias.profile(tmp_path / "forced").itertuples()
    assert (whole.value, whole.finding) == (pytest.approx(30 / 0.95, abs=0.01), "biased")
    assert cut.finding == "invalid" and cut.low <= whole.value <= cut.high
