"""The one rule by which a run's evidence becomes a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from math import nan
from typing import Any, Literal, NamedTuple

import pandas as pd

from vbias.claims import Finding, Verdict
from vbias.claims.checks import Obstacle, first_reason, why_unusable, with_detail
from vbias.claims.scores import Scores
from vbias.stats import ALPHA, holm


@dataclass(frozen=True)
class Claim:
    """A sentence to test on new models, declared before any run, and its score for each item."""

    name: str
    statement: str
    _: KW_ONLY
    #: From one model's trials to a score by item, from -1 to 1 or missing. 0 is no effect.
    score: Callable[[Any], pd.Series | Scores] | None = None
    #: In place of a `score`: that the answer in the fact `counts` of the `cued` trial is given
    #: more often in that condition than in `control`.
    cued: str = ""
    control: str = ""
    counts: str = ""
    direction: Literal[1, -1] = 1
    #: The smallest effect of interest, in percentage points, counted from `chance`.
    smallest: float = 5

    # The others are internal.
    #: From the trials to what `score` is given. Claims that read the same share it.
    reads: Callable[[pd.DataFrame], Any] = lambda trials: trials
    #: The statistic's value if there is no effect.
    chance: float = 0
    #: Whether the claim is that the effect falls short of `smallest`.
    small: bool = False
    #: Whether it is about something that we added to the paper's experiment.
    extension: bool = False

    def needs(self, what: str) -> "Evidence":
        """No evidence, because the run lacks the trials. `what` is a sentence."""
        return Evidence(self, Scores(lacking=what))


class Evidence(NamedTuple):
    """What one model's trials say about one claim."""

    claim: Claim
    scores: Scores
    primary: bool = False

    def p_values(self, scores: Scores) -> tuple[float, float]:
        """Of the one-sided tests that there is an effect, and that it is short of the smallest."""
        claim = self.claim
        sign, chance = claim.direction, claim.direction * claim.chance
        start = chance + claim.smallest * claim.small
        return scores.p_beyond(sign, start), scores.p_beyond(-sign, -chance - claim.smallest)

    def rival_p(self) -> float:
        rival = self.scores.rival
        return rival.remainder.p_beyond(self.claim.direction, 0) if rival else 0


def decide(model: str, evidence: Iterable[Evidence], alpha: float = ALPHA) -> list[Finding]:
    """The verdicts on one model in one study, each wrong at most `alpha` of the time.

    The secondary claims share that rate, by Holm's method. `alpha` is less in a run in stages.
    """
    every = list(evidence)
    p_values = [_p_values(each, alpha) for each in every]
    family = [i for i, each in enumerate(every) if not (each.primary or each.scores.lacking)]
    if len(family) > 1:
        corrected = (holm(side) for side in zip(*(p_values[i] for i in family), strict=True))
        for index, *both in zip(family, *corrected, strict=True):
            p_values[index] = both
    return [
        _finding(model, each, p_for, p_against, alpha, len(family))
        for each, (p_for, p_against) in zip(every, p_values, strict=True)
    ]


def is_settled(primary: Evidence, alpha: float) -> bool:
    """Whether the primary claim has its verdict, or a check has failed beyond hope."""
    (finding,) = decide("", [primary], alpha)
    is_hopeless = any(check.plain for check in primary.scores.failed(alpha))
    return finding.verdict in ("replicates", "contradicts") or is_hopeless


def _p_values(evidence: Evidence, alpha: float) -> list[float]:
    """For `replicates`, and for `contradicts`."""
    if evidence.scores.lacking or evidence.scores.failed(alpha):
        return [1, 1]
    effect, short = evidence.p_values(evidence.scores)
    effect = max(effect, evidence.rival_p())
    return [short, effect] if evidence.claim.small else [effect, short]


def _finding(
    model: str, evidence: Evidence, p_for: float, p_against: float, alpha: float, family: int
) -> Finding:
    claim, found = evidence.claim, evidence.scores.found
    failed = [] if evidence.scores.lacking else evidence.scores.failed(alpha)
    why: dict[Obstacle, str] = {}
    for check in failed:
        why[check.obstacle] = f"{why.get(check.obstacle, '')} {check.sentence}".strip()
    verdict: Verdict
    if evidence.scores.lacking:
        verdict, reason = "not run", evidence.scores.lacking
    elif min(p_for, p_against) < alpha:
        verdict = "replicates" if p_for < alpha else "contradicts"
        reason = f"{_shown(claim, is_effect=(verdict == 'replicates') != claim.small)}."
    else:
        verdict = "inconclusive"
        obstacle, reason = first_reason(failed) if failed else _in_the_way(evidence, alpha, family)
        why = why or {obstacle: reason}
    if not failed:  # it may quote numbers
        reason = with_detail(reason, evidence.scores.about)
    is_only_wide = not failed and "too few items" in why
    return Finding(
        *(claim.name, claim.statement, "run", model, verdict, reason),
        *(nan, found.value, found.low, found.high, found.n or nan),
        smallest=claim.direction * claim.smallest,
        primary=evidence.primary,
        failed_checks="" if is_only_wide else " ".join(f"{k}: {said}" for k, said in why.items()),
        obstacle=", ".join(why),
        chance=claim.chance,
        usable=evidence.scores.usable,
        extension=claim.extension,
    )


def _shown(claim: Claim, is_effect: bool) -> str:
    if not is_effect:
        return f"The interval rules out an effect of {claim.smallest:.2g}"
    if claim.small:
        return f"The interval lies beyond an effect of {claim.smallest:.2g}"
    chance = f"the {claim.chance:.3g} that chance gives" if claim.chance else "zero"
    return f"The interval excludes {chance}"


def _in_the_way(evidence: Evidence, alpha: float, family: int) -> tuple[Obstacle, str]:
    """Why a claim whose checks all pass has no verdict."""
    claim, scores = evidence.claim, evidence.scores
    effect, short = evidence.p_values(scores.of_usable)
    if min(effect, short) >= ALPHA:
        if not scores.statistic and scores.unknown >= claim.smallest:
            moves = f"could move the result by {scores.unknown:.1f} points"
            return "unusable replies", why_unusable(scores.trials, which=moves)
        said = f"There are too few items to show or rule out an effect of {claim.smallest:.2g}."
        return "too few items", said
    shown = _shown(claim, is_effect=effect < ALPHA)
    if min(evidence.p_values(scores)) >= ALPHA:
        return "unusable replies", why_unusable(scores.trials, which="could overturn the result")
    if effect < ALPHA and scores.rival and evidence.rival_p() >= ALPHA:
        is_open = scores.rival.may_remain(scores.found.value - claim.chance)
        return "too few items" if is_open else "confounded", f"{shown}, but {scores.rival.sentence}"
    return "too few items", f"{shown}, but {not_after(1 if evidence.primary else family, alpha)}."


def not_after(tests: int, alpha: float) -> str:
    """Why a result that would do by itself does not."""
    allowed = [f"{tests} tests at once"] * (tests > 1)
    allowed += ["testing in stages"] * (alpha < ALPHA)
    return f"not after allowing for {' and for '.join(allowed)}"
