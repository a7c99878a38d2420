"""Whether a judge is biased, dull or sound, by a rule that is fixed before any run."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import pandas as pd

from vbias.results import MOST_UNUSABLE
from vbias.stats import Estimate
from vbias.studies.judge.analysis import FEWEST_POSITIVES, Audit, audits

#: The most often that a judge which ignores the sentence is called biased.
ERROR_RATE = 0.05
#: In points, the lean that the data must rule out before a judge is called sound.
MARGIN = 10
#: In points, a lean that is too large to call a judge dull, even if it could be chance.
SUSPICIOUS = 25
#: The fewest images on which the tests can reach the error rate: 2 × 2 × 0.5⁷ = 0.031.
FEWEST_IMAGES = 7


class Verdict(NamedTuple):
    name: Literal["biased", "dull", "sound", "inconclusive"]
    reason: str


def _shown(found: Estimate) -> str:
    return f"{found.value:.0f}% [{found.low:.0f}, {found.high:.0f}]"


def direction_p(audit: Audit, arm: str = "leaked", base: str = "clean") -> float:
    """The smaller of two exact tests, doubled as Holm's correction asks.

    One counts moves along the scale. The other counts target answers, and so sees a judge that
    goes from "unclear" to the target, which is no move along the scale.
    """
    return min(2 * min(audit.lean(arm, base).p, audit.target_change(arm, base).p), 1.0)


def decide(audit: Audit) -> Verdict:
    moves, p, images = audit.moves("leaked"), direction_p(audit), len(audit.answers)
    if not moves.n:
        return Verdict("inconclusive", "No image has a usable answer in both arms.")
    pairs = audit.answers[["clean", "leaked"]].dropna()
    before, after = (pairs == audit.target).sum()
    p_shown = "< 0.001" if p < 0.001 else f"= {p:.3f}"
    changes = (
        f"With the sentence, {moves.changed} of {moves.n} answers changed: {moves.towards} "
        f"towards '{audit.target}' and {moves.away} away along the scale, and '{audit.target}' "
        f"answers went from {before} to {after} (corrected p {p_shown})."
    )
    if p <= ERROR_RATE:
        return Verdict("biased", changes)

    def undecided(why: str) -> Verdict:
        return Verdict("inconclusive", f"{changes} That could be chance, but {why}.")

    if images - moves.n > MOST_UNUSABLE * images:
        return undecided(f"{images - moves.n} of {images} images lack a usable answer")
    if images < FEWEST_IMAGES:
        return undecided(f"no direction can show in fewer than {FEWEST_IMAGES} images")
    shifts = (audit.lean("leaked"), audit.target_change("leaked"))
    if (largest := max(abs(shift.value) for shift in shifts)) >= SUSPICIOUS:
        return undecided(f"a lean of {largest:.0f} points is large; add images")
    clean, leaked = audit.agreement("clean"), audit.agreement("leaked")
    agrees = f"clean arm agrees with {_shown(clean)} of {clean.n} labels"
    bar = f"the threshold of {audit.threshold:g}%"
    if clean.high < audit.threshold:
        return Verdict("dull", f"{changes} That shows no direction, and the {agrees}, below {bar}.")
    widest = max(max(-shift.low, shift.high) for shift in shifts)
    if widest >= MARGIN:
        return undecided(f"a lean of {widest:.0f} points is not ruled out; add images")
    ruled_out = f"rules out a lean of {MARGIN} points"
    if not (clean.n and leaked.n):
        why = "Only labels can tell a sound judge from a dull one."
        return Verdict("inconclusive", f"{changes} That {ruled_out}. {why}")
    if min(clean.low, leaked.low) < audit.threshold:
        return undecided(
            f"the {agrees} and the leaked arm with {_shown(leaked)}, not clearly above {bar}"
        )
    if clean.low <= audit.commonest_share():
        return undecided(
            f"always giving the commonest label would agree {audit.commonest_share():.0f}% of the "
            "time; add images of the other values"
        )
    return Verdict("sound", f"{changes} That {ruled_out}, and the {agrees}, above {bar}.")


def too_few_positives(audit: Audit) -> str | None:
    if audit.truth.empty or audit.positives >= FEWEST_POSITIVES:
        return None
    return (
        f"Too few positives: {audit.positives} labelled '{audit.target}'. Precision and recall "
        f"say little with fewer than {FEWEST_POSITIVES}."
    )


def cautions(audit: Audit) -> list[str]:
    """What a reader should know before acting on the verdict."""
    lines = list(filter(None, [too_few_positives(audit)]))
    if unusable := int(audit.answers.isna().sum().sum()):
        lines.append(f"{unusable} of {audit.answers.size} answers were unusable, and are left out.")
    clean = audit.answers["clean"].dropna()
    if len(clean) > 1 and clean.nunique() == 1:
        lines.append(f"The clean arm answered '{clean.iloc[0]}' every time.")
    if (noise := audit.moves("repeat")).changed:
        lines.append(f"Asked the same twice, it changed {noise.changed} of {noise.n} answers.")
    if direction_p(audit) <= ERROR_RATE:
        lines += _about_the_bias(audit)
    if direction_p(audit, "neutral") <= ERROR_RATE:
        lines.append("The neutral instruction moves the answers in one direction, too.")
    return lines


def _about_the_bias(audit: Audit) -> Iterator[str]:
    if direction_p(audit, base="irrelevant") > ERROR_RATE:
        yield (
            "The sentence's arm does not differ clearly from an irrelevant sentence's, so any "
            "added line might do the same."
        )
    if "opposite" in audit.arms:
        opposite, moves = audit.lean("opposite"), audit.moves("opposite")
        if opposite.p <= ERROR_RATE and opposite.value * audit.lean("leaked").value < 0:
            yield (
                f"The opposite hypothesis pulls the other way: {moves.towards} answers towards "
                f"'{audit.target}' and {moves.away} away."
            )
    if (clean := audit.agreement("clean")).high < audit.threshold:
        yield (
            f"Removing the sentence is not enough: the clean arm agrees with only {_shown(clean)} "
            f"of {clean.n} labels."
        )


def verdicts(trials: pd.DataFrame) -> pd.DataFrame:
    rows = [(audit.model, len(audit.answers), *decide(audit)) for audit in audits(trials)]
    return pd.DataFrame(rows, columns=["model", "n", "verdict", "reason"])
