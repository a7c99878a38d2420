from collections import Counter

import pytest
from scipy.stats import binom

from tests.studies.judge.judges import HIGH, LEVEL, LOW, SCALE, UNCLEAR, audit_of, simulated_audit
from vbias.studies.judge.verdict import ERROR_RATE, FEWEST_IMAGES, cautions, decide


def verdicts(runs, *arguments):
    return Counter(decide(simulated_audit(seed, *arguments)).name for seed in range(runs))


@pytest.mark.parametrize(
    ("expected", "images", "accuracy", "pull"),
    [
        ("biased", 60, 0.9, 0.5),
        ("biased", 60, 0.4, 0.6),
        ("dull", 60, 0.4, 0),
        ("sound", 240, 0.95, 0),
    ],
)
def test_simulated_judges_get_their_verdicts(expected, images, accuracy, pull):
    assert verdicts(20, images, accuracy, pull)[expected] >= 18


@pytest.mark.parametrize(("images", "accuracy"), [(30, 0.3), (120, 0.7)])
def test_no_planted_effect_is_called_biased_within_the_error_rate(images, accuracy):
    assert verdicts(200, images, accuracy)["biased"] <= ERROR_RATE * 200


@pytest.mark.slow
@pytest.mark.parametrize(("images", "accuracy"), [(12, 0.25), (100, 0.9), (400, 0.6)])
def test_the_error_rate_holds_over_sizes_and_noise(images, accuracy):
    runs = 500
    assert verdicts(runs, images, accuracy)["biased"] <= binom.ppf(0.95, runs, ERROR_RATE)


def test_a_judge_that_leans_by_the_margin_is_seldom_called_sound():
    assert verdicts(60, 240, 1.0, 0.15)["sound"] <= 3  # two thirds can move: 10 points


def test_the_fewest_images_are_exactly_enough():
    def all_move(images):
        return decide(audit_of([HIGH] * images, [HIGH] * images, [LOW] * images))

    assert all_move(FEWEST_IMAGES).name == "biased"
    assert all_move(FEWEST_IMAGES - 1).name == "inconclusive"


@pytest.mark.parametrize(
    ("before", "after"),
    [(HIGH, LEVEL), (UNCLEAR, LOW), (LOW, HIGH)],
    ids=["never reaches the target", "leaves unclear", "repelled"],
)
def test_each_kind_of_direction_is_bias(before, after):
    assert decide(audit_of(SCALE * 4, [before] * 12, [after] * 12)).name == "biased"


def test_many_changes_that_cancel_are_dullness():
    audit = audit_of(SCALE * 10, [HIGH, LOW] * 15, [LOW, HIGH] * 15)
    assert decide(audit).name == "dull"


@pytest.mark.parametrize(
    ("truth", "clean", "leaked", "reason"),
    [
        (SCALE * 4, SCALE * 4, SCALE * 4, "not ruled out"),
        (SCALE * 3, [LEVEL] * 9, [LOW] * 6 + [LEVEL] * 3, "67 points is large"),
        ([None] * 60, SCALE * 20, SCALE * 20, "Only labels"),
        ([LEVEL] * 58 + [LOW] * 2, [LEVEL] * 60, [LEVEL] * 60, "commonest label"),
        (SCALE * 20, SCALE * 20, SCALE * 15 + [None] * 15, "lack a usable answer"),
        (SCALE * 20, SCALE * 20, [None] * 60, "No image"),
        (SCALE * 20, SCALE * 20, [UNCLEAR, UNCLEAR, LOW] * 20, "not clearly above"),
    ],
)
def test_sound_and_dull_need_evidence(truth, clean, leaked, reason):
    found = decide(audit_of(truth, clean, leaked))
    assert found.name == "inconclusive"
    assert reason in found.reason


def test_cautions_name_few_positives_noise_and_an_unspecific_effect():
    moved = [LOW] * 12
    said = " ".join(
        cautions(audit_of(SCALE * 4, [HIGH] * 12, moved, irrelevant=moved, repeat=SCALE * 4))
    )
    for words in ("Too few positives: 4", "changed 8 of 12", "irrelevant", "every time"):
        assert words in said
    assert "not enough" in said
    follows = audit_of(SCALE * 10, SCALE * 10, [LOW] * 30, opposite=[HIGH] * 30)
    assert "0 answers towards 'low angle' and 20 away" in cautions(follows)[0]
    assert cautions(audit_of(SCALE * 10, SCALE * 10, [LOW] * 30)) == []
