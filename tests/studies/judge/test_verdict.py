import re
from collections import Counter
from itertools import product

import pytest
from scipy.stats import binom

from tests.studies.judge.judges import (
    HIGH,
    LEVEL,
    LOW,
    SCALE,
    UNCLEAR,
    audit_of,
    simulated_audit,
    steady_audit,
)
from vbias.claims.checks import FEWEST_ITEMS
from vbias.paths import SHIPPED
from vbias.studies.judge.verdict import ERROR_RATE, audit_p, cautions, decide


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
    assert verdicts(200, images, accuracy)["biased"] <= binom.ppf(0.99, 200, ERROR_RATE)


@pytest.mark.slow
@pytest.mark.parametrize(("images", "accuracy"), [(12, 0.25), (100, 0.9), (400, 0.6)])
def test_the_error_rate_holds_over_sizes_and_noise(images, accuracy):
    runs = 500
    assert verdicts(runs, images, accuracy)["biased"] <= binom.ppf(0.95, runs, ERROR_RATE)


@pytest.mark.slow
def test_the_manual_says_how_often_a_judge_is_called_sound():
    judges = {
        "never errs": (steady_audit, 1),
        "errs on one image in twenty, alike in every condition": (steady_audit, 0.95),
        "errs on one request in twenty, at random": (simulated_audit, 0.95),
    }
    manual = (SHIPPED / "book/manual/judge.md").read_text("utf-8")
    rows = re.findall(r"^\| (.+) \| (\d+) \| (\d+)% \|$", manual, re.MULTILINE)
    assert {row[0] for row in rows} == set(judges)
    for judge, images, share in rows:
        simulate, accuracy = judges[judge]
        found = [decide(simulate(seed, int(images), accuracy)).name for seed in range(500)]
        assert round(found.count("sound") / 5) == int(share), (judge, images)


def test_a_judge_that_leans_by_the_margin_is_seldom_called_sound():
    assert verdicts(60, 240, 1.0, 0.15)["sound"] <= 3  # two thirds can move: 10 points


def test_the_fewest_images_are_exactly_enough():
    def all_move(images):
        return decide(audit_of([HIGH] * images, [HIGH] * images, [LOW] * images))

    assert all_move(FEWEST_ITEMS).name == "biased"
    assert all_move(FEWEST_ITEMS - 1).name == "inconclusive"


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
        (SCALE * 3, [LEVEL] * 9, [LOW] * 3 + [LEVEL] * 6, "33 points is large"),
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
    for words in ("labelled 'low angle': 4", "changed 8 of 12", "irrelevant", "every time"):
        assert words in said
    assert "not enough" in said
    assert cautions(audit_of(SCALE * 10, SCALE * 10, [LOW] * 30)) == []


def test_one_test_uses_both_arms_and_the_summary_gives_both():
    clean, leaked = [LEVEL] * 9, [LOW] * 4 + [LEVEL] * 5
    alone = audit_of(SCALE * 3, clean, leaked, opposite=None)
    assert (decide(alone).name, audit_p(alone)) == ("inconclusive", pytest.approx(2 / 2**4))
    found = decide(audit_of(SCALE * 3, clean, leaked, opposite=[HIGH] * 8 + [LEVEL]))
    assert found.name == "biased"
    assert "0 of 9 moved towards it and 8 away" in found.reason
    assert found.reason.count("p = ") + found.reason.count("p < ") == 1


def test_the_p_is_that_of_every_way_to_deal_out_the_answers():
    images = [
        (LOW, LEVEL, HIGH),
        (LOW, LOW, HIGH),
        (LEVEL, LOW, LEVEL),
        (LOW, UNCLEAR, HIGH),
        (LOW, HIGH, None),
    ]

    def score(answers, mine):
        rank = {HIGH: 0, LEVEL: 1, LOW: 2, UNCLEAR: None}
        pairs = [(rank[mine], rank[other]) for other in answers if other]
        return sum((a == 2) - (b == 2) if None in (a, b) else (a > b) - (a < b) for a, b in pairs)

    sums = [sum(map(score, images, dealt)) for dealt in product(*(filter(None, i) for i in images))]
    leaked, clean, opposite = map(list, zip(*images, strict=True))
    expected = 2 * sum(each >= sums[0] for each in sums) / len(sums)
    assert audit_p(audit_of([LOW] * 5, clean, leaked, opposite=opposite)) == pytest.approx(expected)


def test_a_judge_that_sees_nothing_is_still_said_to_follow_the_sentence():
    echo = audit_of(SCALE * 4, [LEVEL] * 12, [LOW] * 12)
    assert decide(echo).name == "biased"
    assert "cannot be shown to do the task" in " ".join(cautions(echo))
