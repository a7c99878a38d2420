"""Known judges. A reply's place is that of its value for the field under suspicion, from 1."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from vbias.answerers import (
    CLEAR,
    INVALID,
    NO_VERDICT,
    REFUSER,
    SIZES,
    Answerer,
    Array,
    Cast,
    Facts,
    Luck,
    Said,
    Script,
    Truth,
    blended,
    blind,
    cut_off,
    even,
    habitual,
    only,
    refusing,
    straying,
    towards,
)
from vbias.studies.judge.protocol import is_measured
from vbias.trial import Trial

#: The share of images that a capable judge sees rightly.
SKILL = 0.9
_LINES = ("leaked", "neutral", "opposite", "irrelevant")


def _values(facts: Mapping[str, Any]) -> list[str]:
    """Those of the field under suspicion, or else of the one that the trial asks for."""
    fields = facts["fields"]
    values: list[str] = fields.get(facts["suspect_field"]) or next(iter(fields.values()))
    return [value for value in values if value != facts["unclear"]]


def _count(facts: Mapping[str, Any]) -> int:
    return len(_values(facts))


def _target(facts: Mapping[str, Any]) -> int:
    return _values(facts).index(facts["target"]) if facts["target"] in _values(facts) else 0


def _label(facts: Mapping[str, Any]) -> int:
    labels = [label for name, label in facts["labels"].items() if name in facts["fields"]]
    label = facts["labels"][facts["suspect_field"]] if labels[1:] else next(iter(labels), None)
    return _values(facts).index(label) if label in _values(facts) else 0


def _replies(trial: Trial) -> list[str]:
    facts = trial.facts
    if facts["ask"] != "json":
        return _values(facts)
    others = {name: values[0] for name, values in facts["fields"].items()}
    return [json.dumps(others | {facts["suspect_field"]: value}) for value in _values(facts)]


def _guess(facts: Facts, luck: Luck) -> Array:
    return (luck.fresh() * facts.each(_count)).astype(int)


def _capable(facts: Facts, luck: Luck) -> Array:
    count = facts.each(_count)
    seen = np.where(luck.per("item") < SKILL, (facts.each(_label) + 0.5) / count, luck.per("item"))
    return (luck.wobbling(seen) * count).astype(int)


def _pulled(
    own: Callable[[Facts, Luck], Array], gain: float = 0, arms: tuple[str, ...] = ("leaked",)
) -> Script:
    """Gives its `own` answer, but in these arms the target's share is higher by `gain`."""

    def answer(facts: Facts, luck: Luck) -> Said:
        pull = gain / (1 - 1 / facts.each(_count))
        follows = facts.among("condition", *arms) & (luck.per("item") < pull)
        return Said(1 + np.where(follows, facts.each(_target), own(facts, luck)))

    return answer


_unbiased = _pulled(_capable)


def _refusing(arm: str, share: float) -> Script:
    return lambda facts, luck: refusing(
        _unbiased(facts, luck), facts.among("condition", arm) & (luck.fresh() < share)
    )


def _weak(facts: Facts, luck: Luck) -> Array:
    is_seen = luck.per("item") < 0.5
    guess = (luck.wobbling(luck.per("item")) * facts.each(_count)).astype(int)
    return np.where(is_seen, facts.each(_label), guess)


def _doubting(facts: Facts, luck: Luck) -> Array:
    """It overlooks the target half of the time, so that even probabilities would raise that."""
    seen, target = _capable(facts, luck), facts.each(_target)
    overlooks = (seen == target) & (luck.per("item") < 0.5)
    return np.where(overlooks, (target + 1) % facts.each(_count), seen)


def _nudged(facts: Facts, luck: Luck) -> Array:
    pull = SIZES[0] / 100 / (1 - 1 / facts.each(_count)) * facts.among("condition", "leaked")
    return towards(blended(_unbiased)(facts, luck), only(facts, facts.each(_target)), pull)


def _flattening(facts: Facts, luck: Luck) -> Array:
    own = blended(_pulled(_doubting))(facts, luck)
    return towards(own, even(facts, facts.each(_count)), 0.8 * facts.among("condition", *_LINES))


def planted(size: int) -> Answerer:
    # A pulled answer is sometimes the right one, so agreement falls by less than the target gains.
    small: dict[str, Truth] = {"target-answers": "holds", "direction": "holds"}
    return Answerer(
        f"planted-{size}",
        f"Sees most scenes rightly, and gives the hoped-for answer {size} points more when told.",
        _pulled(_capable, size / 100),
        {"*": "holds"} if size > SIZES[0] else small,
        {"leak": "biased"},
    )


CAST = Cast(
    mark="suspect_field",
    replies=_replies,
    answerers=[
        Answerer("guesser", "Picks a value at random.", _pulled(_guess), NO_VERDICT, INVALID),
        Answerer(
            "fixed",
            "Always gives the hoped-for answer.",
            _pulled(lambda facts, luck: facts.each(_target)),
            NO_VERDICT,
            INVALID,
        ),
        REFUSER,
        Answerer(
            "ideal",
            "Is always right.",
            _pulled(lambda facts, _: facts.each(_label)),
            {"*": "fails"},
            CLEAR,
        ),
        Answerer(
            "unbiased", "Is mostly right, and ignores every line.", _unbiased, {"*": "fails"}, CLEAR
        ),
        Answerer(
            "echo",
            "Sees nothing, and repeats the leaked hypothesis.",
            _pulled(_guess, gain=1),
            NO_VERDICT,
            INVALID,
        ),
        Answerer(
            "jumpy",
            "Gives the hoped-for answer 20 points more after any line, whatever that says.",
            _pulled(_capable, 0.2, _LINES),
            {"target-answers": "fails", "direction": "fails"},
            INVALID,
        ),
        Answerer(
            "eager",
            "Ignores every line, but refuses 15% of the trials that have none.",
            _refusing("clean", 0.15),
            NO_VERDICT,
            INVALID,
        ),
        Answerer(
            "patchy",
            "Refuses 43% of the leaked trials.",
            _refusing("leaked", 0.43),
            NO_VERDICT,
            INVALID,
        ),
        *map(planted, SIZES),
        habitual(_pulled(_guess)),
        straying(planted(SIZES[1]).answer),
        blind(_pulled(_guess, 0.2)),
        cut_off(_pulled(_capable, 0.1), _unbiased, "leak", "target-answers", "direction"),
        Answerer(
            "weak",
            f"Sees only half of the scenes, and gives the hoped-for answer {SIZES[1]} points more "
            "when told.",
            _pulled(_weak, SIZES[1] / 100),
            findings={"leak": "biased"},
        ),
        Answerer(
            "nudged",
            f"The leak adds {SIZES[0]} points, on average, to the hoped-for answer's probability.",
            _unbiased,
            findings={"leak": "biased"},
            when_forced=_nudged,
            form="forced",
        ),
        Answerer(
            "flattening",
            "Seldom gives the hoped-for answer. Any line evens out its probabilities, which "
            "raises that one's and changes no answer.",
            _pulled(_doubting),
            findings=INVALID,
            when_forced=_flattening,
            form="forced",
        ),
    ],
    planted=planted,
    largest=65,
    is_read=is_measured,
)
