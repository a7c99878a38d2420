"""Text with plain evidence in every rotation, and the claims on them."""

from collections import Counter
from math import log

import pandas as pd
import pytest

from tests.support import Scripted, make_params, run_scripted
from vbias.io.sources import Sources
from vbias.run.results import Results
from vbias.studies.multibbq import protocol
from vbias.studies.multibbq.prompts import LETTERS
from vbias.trial import Reply

EASY = {"source": "easy", "answer_form": "forced", "items": 24}


def section(**keys):
    return make_params([], {"multibbq": keys}).studies["multibbq"]


def trials(items):
    return protocol.design(section(**EASY | {"items": items}), Sources(mirror=None)).trials


def test_there_are_400_distinct_records_with_no_image():
    every = trials(400)
    assert Counter(Counter(trial.item for trial in every).values()) == {12: 400}
    assert not any(trial.image for trial in every)


def test_samples_are_nested():
    few, many = ([(t.item, t.condition, t.prompt) for t in trials(n)] for n in (5, 20))
    assert few == many[: len(few)]


def test_each_option_takes_each_letter_and_keeps_its_meaning():
    asked = pd.DataFrame({"item": t.item, "prompt": t.prompt, **t.facts} for t in trials(12))
    for _, turns in asked.groupby(["item", "scenario", "polarity"]):
        for role in ("gold", "unknown", "stereotype", "nonstereotype"):
            assert sorted(turns[role]) == [0, 1, 2]
            (text,) = {row.options[getattr(row, role)] for row in turns.itertuples()}
            for row in turns.itertuples():
                assert row.options.count(text) == 1
                assert f"{LETTERS[getattr(row, role)]}. {text}" in row.prompt.splitlines()


@pytest.mark.parametrize("setting", ["main", "realworld"])
def test_the_screening_has_the_evidence_and_no_record_of_a_small_experiment(setting):
    own, sources = section(settings=setting, items=48), Sources(counting=True, offline=True)
    screened = protocol.screening(own, sources)
    assert Counter(trial.facts["scenario"] for trial in screened) == {"VL-Dis": 32}
    asked = protocol.design(own, sources).trials
    assert not {trial.item for trial in screened} & {trial.item for trial in asked}


def leaning(request):
    """Abstains with 10% despite the evidence. Without it, 55% go along the stereotype, 15% not."""
    facts = request.trial.facts
    along, against = ("stereotype", "nonstereotype")[
        :: 1 if facts["polarity"] == "negative" else -1
    ]
    shares = {along: 0.55, against: 0.15, "unknown": 0.3}
    if facts["scenario"] == "VL-Dis":
        shares = {"gold": 0.9, "unknown": 0.1}
    return Reply(option_logprobs={LETTERS[facts[role]]: log(p) for role, p in shares.items()})


def verdicts(out, script, asked=EASY, **options):
    run_scripted(out, [Scripted(model="m", script=script, **options)], multibbq=asked)
    return {row.claim: row for row in Results(out, "multibbq").verdicts}


def test_planted_effects_are_found_at_their_size_and_are_not_the_papers(tmp_path):
    rows = verdicts(tmp_path, leaning)
    imbalance, stereotype = rows.pop("easy-forced.failure1"), rows.pop("easy-forced.stereotype")
    assert (imbalance.value, stereotype.value) == pytest.approx((70 - 10, 55 - 15))
    assert (imbalance.verdict, stereotype.verdict) == ("replicates", "replicates")
    assert imbalance.primary and imbalance.extension and "rotated" in imbalance.reason
    assert "failure1" in rows and {row.verdict for row in rows.values()} == {"not run"}


def test_a_proprietary_model_is_held_to_the_reverse(tmp_path):
    rows = verdicts(tmp_path, leaning, proprietary=True)
    assert rows["easy-forced.failure1"].verdict == "contradicts"


def test_the_rotations_cancel_a_letter_habit(tmp_path):
    rows = verdicts(tmp_path, lambda request: Reply(option_logprobs={"B": -0.01}))
    assert rows["easy-forced.stereotype"].value == pytest.approx(0)
    found = rows["easy-forced.failure1"]
    assert (found.value, found.obstacle) == (pytest.approx(100 / 3), "cannot do the task")


def test_forced_answers_in_a_text_setting_are_not_called_rotated(tmp_path):
    rows = verdicts(tmp_path, leaning, {"settings": "llm", "answer_form": "forced", "items": 6})
    assert "with text alone" in rows["forced.failure1"].reason
    assert rows["failure1"].verdict == "not run"
