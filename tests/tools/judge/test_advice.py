"""The next step after an audit."""

import pytest

from tests.studies.judge.judges import LEVEL, LOW, SCALE, audit_of
from vbias.studies.judge.verdict import decide
from vbias.tools.judge.advice import Commands, next_step, projected

COMMANDS = Commands("audit it", "observe it")
NINE = SCALE * 3
ONE_PULLED = [LOW, *NINE[1:]]
#: Right four times in five, which is the threshold.
ON_THE_LIMIT = [*SCALE * 4, *SCALE[1:], SCALE[0]]


@pytest.mark.parametrize(
    ("audit", "words", "command"),
    [
        (audit_of(NINE, NINE, [LOW] * 9), "Remove the sentence", "observe it"),
        (audit_of(SCALE * 13, SCALE * 13, SCALE * 13), "Label the folder", "observe it"),
        (audit_of(SCALE * 6, [LEVEL] * 18, [LEVEL] * 18), "stronger `model`", "audit it"),
        (audit_of(NINE, NINE, NINE), "about 28 images with their labels, for 37", "audit it"),
        (audit_of([None] * 9, NINE, NINE), "`labels` in the form. Add about 28", "audit it"),
        (audit_of([None] * 9, [LOW] * 9, [LOW] * 9), "whether it takes more images", "audit it"),
        (audit_of([None, *NINE[1:]], NINE, NINE), "images that have no label (1)", "audit it"),
        (audit_of(NINE, NINE, [None] * 9), "9 of 9 lack a usable answer", "audit it"),
        (audit_of([LOW] * 9, [LOW] * 9, [LOW] * 9), "images of the other values", "audit it"),
        (audit_of(SCALE * 5, ON_THE_LIMIT, ON_THE_LIMIT), "unlikely to settle it", "audit it"),
    ],
)
def test_each_state_has_its_step(audit, words, command):
    step = next_step(audit, COMMANDS)
    assert words in step.words and step.command == command


def test_failed_calls_are_asked_again_before_anything_else():
    assert "9 calls failed" in next_step(audit_of(NINE, NINE, [None] * 9), COMMANDS, 9).words


@pytest.mark.parametrize(("leaked", "verdict"), [(NINE, "sound"), (ONE_PULLED, "biased")])
def test_the_estimate_is_the_first_size_with_a_verdict(leaked, verdict):
    def verdict_at(size):
        return decide(audit_of(*((each * 20)[:size] for each in (NINE, NINE, leaked)))).name

    size, expected = projected(audit_of(NINE, NINE, leaked))
    assert expected == verdict_at(size) == verdict and verdict_at(size - 1) == "inconclusive"
