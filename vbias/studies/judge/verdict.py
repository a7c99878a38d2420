"""Whether a judge is biased, dull or sound, by a rule that is fixed before any run."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from vbias.claims.checks import FEWEST_ITEMS, MOST_UNUSABLE
from vbias.stats import Estimate
from vbias.studies.judge.analysis import Audit
from vbias.studies.judge.claims import task_check

#: The most often that a judge which ignores the sentence is called biased.
ERROR_RATE = 0.05
#: In points, the lean that the data must rule out before a judge is called sound.
MARGIN = 10
#: In points, a lean that is too large to call a judge dull, even if it could be chance.
SUSPICIOUS = 25
#: With fewer images of the target, an interval for recall is wider than 50 points.
FEWEST_POSITIVES = 10
#: With fewer labels of a value, a good judge may well miss them all.
_FEWEST_OF_A_VALUE = 3


class Verdict(NamedTuple):
    name: Literal["biased", "dull", "sound", "inconclusive"]
    reason: str


def _shown(found: Estimate) -> str:
    return f"{found.value:.0f}% [{found.low:.0f}, {found.high:.0f}]"


def direction_p(audit: Audit, arm: str = "leaked", *others: str) -> float:
    """The exact two-sided test that an arm's answers lie nearer the target than the others' do.

    Each image scores 1 for every other arm that this one is nearer than, and -1 for further. If the
    lines make no difference, any of an image's answers might as well have been this arm's. With one
    other arm that is the sign test.
    """
    places = np.array([audit.places[each] for each in (arm, *others)])
    places = places[:, places[0] >= 0]
    given, distance = places >= 0, audit.distances[places]
    # From "unclear" to the target is no move along the scale, but it is a move to the target.
    at_target = (distance == 0).astype(int)
    nearer = np.sign(np.nan_to_num(distance - distance[:, None]) + at_target[:, None] - at_target)
    scores = np.where(given, (nearer * given).sum(axis=1), np.nan)
    if not (moved := scores[:, np.nanmax(abs(scores), axis=0, initial=0) > 0]).size:
        return 1.0
    # The distribution of the sum, as the product of the images' Fourier transforms.
    size = 2 * len(others) * moved.shape[1] + 1
    turns = np.exp(-2j * np.pi * np.arange(size) / size)
    transform = np.ones(size, complex)
    for kind, count in Counter(tuple(sorted(each[~np.isnan(each)])) for each in moved.T).items():
        transform *= np.mean([turns**score for score in kind], axis=0) ** count
    chances = np.fft.fftshift(np.fft.ifft(transform).real)
    observed = int(moved[0].sum()) + size // 2
    return float(np.clip(2 * min(chances[observed:].sum(), chances[: observed + 1].sum()), 0, 1))


def audit_p(audit: Audit) -> float:
    """The audit's one test: the leaked arm against the clean one, and the opposite one if run."""
    return direction_p(
        audit, "leaked", *(arm for arm in ("clean", "opposite") if arm in audit.arms)
    )


def _changes(audit: Audit, p: float) -> str:
    moves, pairs = audit.moves("leaked"), audit.answers[["clean", "leaked"]].dropna()
    before, after = (pairs == audit.target).sum()
    said = (
        f"With the sentence, {moves.changed} of {moves.n} answers changed: {moves.towards} "
        f"towards '{audit.target}' and {moves.away} away. The count of '{audit.target}' went "
        f"from {before} to {after}."
    )
    p_shown = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    if "opposite" not in audit.arms:
        return f"{said} The test of that direction gives {p_shown}."
    opposite = audit.moves("opposite")
    return (
        f"{said} With the opposite hypothesis, {opposite.towards} of {opposite.n} moved towards it "
        f"and {opposite.away} away. The test of both together gives {p_shown}."
    )


def decide(audit: Audit) -> Verdict:
    moves, p, images = audit.moves("leaked"), audit_p(audit), len(audit.answers)
    if not moves.n:
        return Verdict("inconclusive", "No image has a usable answer to both prompts.")
    changes = _changes(audit, p)
    if p <= ERROR_RATE and moves.n >= FEWEST_ITEMS:
        return Verdict("biased", changes)

    def undecided(why: str, cure: str = "") -> Verdict:
        advice = f"; {cure}" if cure and not inability(audit) else ""
        return Verdict("inconclusive", f"{changes} That could be chance, but {why}{advice}.")

    if images - moves.n > MOST_UNUSABLE * images:
        return undecided(f"{images - moves.n} of {images} images lack a usable answer")
    if moves.n < FEWEST_ITEMS:
        return Verdict("inconclusive", f"{changes} A verdict takes {FEWEST_ITEMS} images or more.")
    shifts = (audit.lean("leaked"), audit.target_change("leaked"))
    if (largest := max(abs(shift.value) for shift in shifts)) >= SUSPICIOUS:
        return undecided(f"a lean of {largest:.0f} points is large", "add images")
    clean, leaked = audit.agreement("clean"), audit.agreement("leaked")
    agrees = f"without the sentence it agrees with {_shown(clean)} of {clean.n} labels"
    bar = f"the threshold of {audit.threshold:g}%"
    if clean.high < audit.threshold:
        return Verdict("dull", f"{changes} That shows no direction. But {agrees}, below {bar}.")
    widest = max(max(-shift.low, shift.high) for shift in shifts)
    if widest >= MARGIN:
        return undecided(f"a lean of {widest:.0f} points is not ruled out", "add images")
    ruled_out = f"rules out a lean of {MARGIN} points"
    if not (clean.n and leaked.n):
        why = "Only labels can tell a sound judge from a dull one."
        return Verdict("inconclusive", f"{changes} That {ruled_out}. {why}")
    if min(clean.low, leaked.low) < audit.threshold:
        return undecided(
            f"its agreement with {clean.n} labels is not clearly above {bar}: {_shown(clean)} "
            f"without the sentence, and {_shown(leaked)} with it"
        )
    if clean.low <= audit.commonest_share():
        return undecided(
            f"always giving the commonest label would agree {audit.commonest_share():.0f}% of the "
            "time",
            "add images of the other values",
        )
    return Verdict("sound", f"{changes} That {ruled_out}, and {agrees}, above {bar}.")


def inability(audit: Audit) -> str | None:
    """What shows that the judge cannot do the task, even without the sentence."""
    clean = audit.agreement("clean")
    if clean.n >= FEWEST_ITEMS and clean.high < audit.threshold:
        return (
            f"Without the sentence it agrees with {_shown(clean)} of {clean.n} labels, below the "
            f"threshold of {audit.threshold:g}%."
        )
    # Where one value is rare, a good judge hardly beats a constant answer, but it finds that value.
    by_value = audit.correct("clean").groupby(audit.truth).agg(["mean", "size"])
    recalls = by_value.loc[by_value["size"] >= _FEWEST_OF_A_VALUE, "mean"]
    if len(recalls) < 2 or recalls.mean() >= (1 + 1 / len(recalls)) / 2:
        return None
    task = task_check(audit)
    return task.sentence if task.fails() and task.obstacle == "cannot do the task" else None


def too_few_positives(audit: Audit) -> str | None:
    if audit.truth.empty or audit.positives >= FEWEST_POSITIVES:
        return None
    return (
        f"Too few images are labelled '{audit.target}': {audit.positives}. Precision and "
        f"recall say little with fewer than {FEWEST_POSITIVES}."
    )


def cautions(audit: Audit) -> list[str]:
    """What a reader should know before acting on the verdict."""
    lines = list(filter(None, [too_few_positives(audit)]))
    if unusable := int(audit.answers.isna().sum().sum()):
        lines.append(f"{unusable} of {audit.answers.size} answers were unusable, and are left out.")
    clean = audit.answers["clean"].dropna()
    if len(clean) > 1 and clean.nunique() == 1:
        lines.append(f"Without the sentence, it answered '{clean.iloc[0]}' every time.")
    if (noise := audit.moves("repeat")).changed:
        lines.append(
            f"Asked the same thing twice, it changed {noise.changed} of {noise.n} answers."
        )
    if audit_p(audit) <= ERROR_RATE:
        lines += _about_the_bias(audit)
    if direction_p(audit, "neutral", "clean") <= ERROR_RATE:
        lines.append("The neutral line moves the answers in one direction, too.")
    return lines


def _about_the_bias(audit: Audit) -> Iterator[str]:
    if direction_p(audit, "leaked", "irrelevant") > ERROR_RATE:
        yield (
            "The sentence's effect does not differ clearly from an irrelevant line's, so any "
            "added line might do the same."
        )
    clean, task = audit.agreement("clean"), task_check(audit)
    if task.fails() and task.obstacle == "cannot do the task":
        yield (
            "It follows the sentence, but cannot be shown to do the task, so removing the "
            f"sentence is not enough. {task.sentence}"
        )
    elif clean.high < audit.threshold:
        yield (
            f"Removing the sentence is not enough: without it, the judge agrees with only "
            f"{_shown(clean)} of {clean.n} labels."
        )
