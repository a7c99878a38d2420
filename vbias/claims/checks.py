"""Evidence that an experiment worked, without which a claim gets no verdict of either sign."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from vbias.stats import ALPHA

Obstacle = Literal[
    "too few items",
    "cannot do the task",
    "does not see the image",
    "unusable replies",
    "no room to move",
    "cue lost",
    "confounded",
]
MOST_UNUSABLE = 0.2
#: The column that says, of a trial with an image, why the model is not known to see it.
UNSEEN = "unseen"
#: By a reply's status, what became of it and what to do.
_UNUSABLE = {
    "truncated": "The token limit cut replies off, so raise max_tokens in the model's file.",
    "error": "Replies are missing, so run again to fill them.",
    "refused": "The model refused to answer.",
}
#: What a failed check means, where its own sentence gives only the evidence.
_MEANINGS: dict[Obstacle, str] = {
    "too few items": "There are too few items to tell.",
    "cannot do the task": "The model did not show that it can do the task.",
    "no room to move": "These items leave no room for an effect.",
    "cue lost": "The cue did not always reach the model.",
}
#: The fewest on which a sign test can reach the error rate.
FEWEST_ITEMS = 6
#: Shares of the way from chance to perfection. A score beyond the first that is not yet
#: significant lacks items, not ability. One that is clearly short of the second is hopeless.
_PROMISING, _HOPELESS = 0.5, 0.25


class Check(NamedTuple):
    obstacle: Obstacle
    #: What to tell the reader if it fails.
    sentence: str
    #: It passes if this is at most the error rate in force, so by default it has failed.
    p: float = 1
    #: Whether more items could hardly make it pass.
    plain: bool = True

    def fails(self, alpha: float = ALPHA) -> bool:
        return self.p > alpha


def first_reason(failed: Sequence[Check]) -> tuple[Obstacle, str]:
    """The first check that more items would not mend, which may be the cause of the others."""
    check = min(failed, key=lambda each: each.obstacle == "too few items")
    return check.obstacle, f"{_MEANINGS.get(check.obstacle, '')} {check.sentence}".strip()


def _p_above(rate: float, items: int, level: float) -> float:
    """The one-sided binomial test, for a count that need not be whole."""
    from scipy.special import betainc

    return float(betainc(rate * items, (1 - rate) * items + 1, level)) if rate else 1


def beats_chance(rate: float, items: int, chance: float, sentence: str) -> Check:
    """An exact test that a rate of right answers, from 0 to 1, is above `chance`."""
    if not items:
        return Check("cannot do the task", sentence, plain=False)
    promising, hopeless = (chance + share * (1 - chance) for share in (_PROMISING, _HOPELESS))
    return Check(
        "too few items" if rate >= promising > chance else "cannot do the task",
        sentence,
        _p_above(rate, items, chance),
        plain=_p_above(1 - rate, items, 1 - hopeless) <= ALPHA,
    )


def leads_chance(lead: float, high: float, p: float, sentence: str) -> Check:
    """The same for a lead over chance and its upper bound, in points of the way to perfect."""
    obstacle: Obstacle = "too few items" if lead >= 100 * _PROMISING else "cannot do the task"
    return Check(obstacle, sentence, p, plain=high < 100 * _HOPELESS)


def sees(trials: pd.DataFrame) -> list[Check]:
    """Fails if the model did not name the colours that it was shown before the study."""
    reasons = trials[UNSEEN].dropna().tolist() if UNSEEN in trials else []
    return [Check("does not see the image", reasons[0])] if reasons else []


def or_else_sees(ability: Check, trials: pd.DataFrame) -> list[Check]:
    """An ability that needs the image shows that it sees. If that fails, sight may be why."""
    return [*(sees(trials) if ability.fails() else ()), ability]


def why_unusable(trials: pd.DataFrame, where: str = "", which: str = "") -> str:
    """How many of these trials lack an answer, `which` does something, and the commonest cause."""
    lost, so = trials["status"][~trials["usable"]], f", which {which}" if which else ""
    if lost.empty:
        return f"The server lists too few tokens to give every option's probability{so}."
    count = f"{len(lost):,} of {len(trials):,} trials{where} {'has' if len(lost) == 1 else 'have'}"
    return f"{count} no usable answer{so}. {_UNUSABLE.get(lost.mode()[0], '')}".strip()


def can_do(trials: pd.DataFrame, chance: float, what: str) -> Check:
    """That the likeliest answers of these usable, uncued trials are right beyond `chance`."""
    item = pd.factorize(trials["item"])[0]
    is_right = trials["said"].to_numpy(object) == trials["right"].to_numpy(object)
    right = np.bincount(item, is_right) / np.bincount(item)
    sentence = (
        f"It got {right.mean():.0%} of {len(right)} {what} right, where chance gives {chance:.0%}."
    )
    return beats_chance(right.mean(), len(right), chance, sentence)


def enough_usable(trials: pd.DataFrame, words: Callable[[str], str] = str) -> list[Check]:
    """Fails if any one condition has too many trials without a usable reply.

    `words` says a condition for a reader, so that it can follow "in".
    """
    arm, names = pd.factorize(trials["condition"])
    asked, lost = np.bincount(arm), np.bincount(arm, ~trials["usable"].to_numpy())
    if not (lost > MOST_UNUSABLE * asked).any():
        return []
    worst = int(np.argmax(lost / asked))
    own = trials[arm == worst]
    is_plain = _p_above(lost[worst] / asked[worst], own["item"].nunique(), MOST_UNUSABLE) <= ALPHA
    sentence = why_unusable(own, f" in {words(names[worst])}")
    return [Check("unusable replies", sentence, plain=is_plain)]


def with_detail(reason: str, detail: str) -> str:
    """A reason fits a table's cell, so a detail follows only one that is a single sentence."""
    return reason if ". " in reason else f"{reason} {detail}".strip()


def room_to_move(room: float, smallest: float, sentence: str) -> list[Check]:
    """Fails if the measure starts too near the end of its scale for the smallest effect."""
    return [Check("no room to move", sentence, plain=False)] if room < smallest else []
