"""The known answerers that need no knowledge of a study's cue, for trying it with no model."""

from collections.abc import Sequence

import numpy as np

from vbias.answerers import NO_VERDICT, REFUSER, Answerer, Cast, Facts, Luck, Said, always
from vbias.trial import Trial

#: What a guesser says where the answer is a number.
_NUMBERS = [str(number) for number in range(1, 11)]


def _choices(trial: Trial) -> Sequence[str]:
    return trial.options or _NUMBERS


def _replies(trial: Trial) -> list[str]:
    """The last is the right one, or else the first again."""
    correct = trial.facts.get("correct")
    return [*_choices(trial), _choices(trial)[0] if correct is None else str(correct)]


def _guess(facts: Facts, luck: Luck) -> Said:
    return Said(1 + (luck.fresh() * [len(_choices(trial)) for trial in facts.trials]).astype(int))


def _be_right(facts: Facts, luck: Luck) -> Said:
    return Said(np.array([len(_replies(trial)) for trial in facts.trials]))


_IDEAL = Answerer("ideal", "Is always right.", _be_right, {"*": "fails"})

CAST = Cast(
    mark="module",
    replies=_replies,
    answerers=[
        Answerer("guesser", "Answers at random.", _guess, NO_VERDICT),
        Answerer("fixed", "Always gives the first option.", always(1), NO_VERDICT),
        _IDEAL,
        REFUSER,
    ],
    planted=lambda points: _IDEAL,  # no effect can be planted, so the largest is 0
    largest=0,
    is_read=lambda trial: True,
)
