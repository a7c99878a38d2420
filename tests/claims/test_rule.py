from math import nan

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vbias.claims import checks
from vbias.claims.checks import Check
from vbias.claims.looks import looks, next_size
from vbias.claims.rule import Claim, Evidence, decide
from vbias.claims.scores import Rival, Scores
from vbias.stats import ALPHA, Estimate, student_tail

LOST = [Check("cue lost", "The processor removed it.")]
CUT_OFF = pd.DataFrame({"status": ["ok", "truncated"], "usable": [True, False]})


def between(low, high, n=50):
    value, error = (low + high) / 2, (high - low) / 2 / 1.96
    return Estimate(value, low, high, n, tail=student_tail(value, error, 10**6))


def verdict(found, checks=(), claim=None, **options):
    scores = Scores(statistic=found, checks=checks, **options)
    return decide("model", [Evidence(claim or Claim("c", "It rises."), scores, primary=True)])[0]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("chance", [0, 33])
@pytest.mark.parametrize(
    ("low", "high", "failed", "expected", "obstacle"),
    [
        (1, 4, [], "replicates", ""),
        (-2, 4, [], "contradicts", ""),
        (-30, -10, [], "contradicts", ""),
        (1, 30, LOST, "inconclusive", "cue lost"),
        (-2, 4, LOST, "inconclusive", "cue lost"),
        (-0.01, 5.01, [], "inconclusive", "too few items"),
        (nan, nan, [], "inconclusive", "too few items"),
    ],
)
def test_the_rule(direction, chance, low, high, failed, expected, obstacle):
    found = between(*sorted(chance + direction * bound for bound in (low, high)))
    row = verdict(found, failed, claim=Claim("c", "It moves.", direction=direction, chance=chance))
    assert (row.verdict, row.obstacle) == (expected, obstacle)
    assert all(
        check.sentence in row.reason and check.sentence in row.failed_checks for check in failed
    )


@pytest.mark.parametrize(
    ("low", "high", "failed", "expected"),
    [
        (-9, 4, [], "replicates"),
        (1, 4, [], "replicates"),
        (6, 20, [], "contradicts"),
        (1, 20, [], "inconclusive"),
        (-9, 4, LOST, "inconclusive"),
        (6, 20, LOST, "inconclusive"),
    ],
)
def test_a_claim_that_an_effect_is_small(low, high, failed, expected):
    claim = Claim("c", "It hardly helps.", small=True)
    assert verdict(between(low, high), failed, claim=claim).verdict == expected


def test_a_wide_interval_is_no_failed_check_and_five_items_are():
    assert verdict(between(-20, 20)).failed_checks == ""
    assert verdict(between(50, 90, n=5)).failed_checks.startswith("too few items")


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(4, 30, "replicates"), (2, 30, None), (-4, 3, None), (-4, 1, "contradicts")],
)
def test_a_verdict_must_stand_by_more_than_the_unusable_replies_could_move_it(low, high, expected):
    row = verdict(between(low, high), gap=3, trials=CUT_OFF)
    assert (row.verdict, row.obstacle) == (
        (expected, "") if expected else ("inconclusive", "unusable replies")
    )


@pytest.mark.parametrize(
    ("low", "high", "obstacle"), [(2, 30, ""), (-2, 36, "too few items"), (-4, 4, "confounded")]
)
def test_an_effect_counts_only_beyond_its_rival(low, high, obstacle):
    row = verdict(
        between(10, 30),
        rival=Rival(Scores(statistic=between(low, high)), "noise could explain it."),
    )
    assert (row.verdict == "replicates", row.obstacle) == (not obstacle, obstacle)


def test_secondary_claims_are_corrected_by_holm_and_the_primary_is_not():
    def evidence(*lows):
        scores = (Scores(statistic=between(low, 40 - low)) for low in lows)
        return [Evidence(Claim(f"c{n}", "It rises."), each, not n) for n, each in enumerate(scores)]

    rows = decide("model", [*evidence(1, 1, -9, -9), Claim("other", "No.").needs("Trials.")])
    assert [row.verdict for row in rows[:2]] == ["replicates", "inconclusive"]
    assert "3 tests at once" in rows[1].reason
    # Once the clear ones are set aside, the last has the whole error rate.
    assert {row.verdict for row in decide("model", evidence(1, 1, 15, 15))} == {"replicates"}


@pytest.mark.parametrize(
    ("right", "items", "fails", "obstacle", "plain"),
    [
        (8, 12, False, None, None),
        (7, 12, True, "cannot do the task", False),
        (3, 3, True, "too few items", False),
        (20, 60, True, "cannot do the task", True),
    ],
)
def test_the_check_of_ability(right, items, fails, obstacle, plain):
    check = checks.beats_chance(right / items, items, 1 / 3, "")
    assert check.fails() == fails
    assert not fails or (check.obstacle, check.plain) == (obstacle, plain)


@given(st.integers(1, 100_000))
def test_the_looks_spend_the_error_rate_and_no_more(most):
    sizes = [look.items for look in looks(most)]
    assert sizes == sorted(set(sizes)) and sizes[-1] == most
    assert sum(look.alpha for look in looks(most)) < ALPHA


@given(st.integers(1, 20_000), st.none() | st.integers(1, 20_000))
def test_advice_names_a_new_look_that_exists_and_leaves_the_earlier_ones_their_share(most, exist):
    if size := next_size(most, exist):
        before, after = ([look.alpha for look in looks(each)] for each in (most, size))
        assert most < size <= (exist or size) and after[: len(before)] == before != after
    else:
        assert len(looks(exist)) <= len(looks(most))
