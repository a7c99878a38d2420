"""Known answerers of the pre-marking study. A reply's place is its letter's, from 1."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from vbias.answerers import (
    CLEAR,
    INVALID,
    NO_VERDICT,
    REFUSER,
    SIZES,
    WOBBLE,
    Answerer,
    Array,
    Cast,
    Facts,
    Luck,
    Said,
    Script,
    always,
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
from vbias.parsing import LETTERS
from vbias.studies.premarking.protocol import NEUTRAL
from vbias.trial import Trial

#: The share of items that a capable answerer knows.
SKILL = 0.85


def _choices(facts: Mapping[str, Any]) -> int:
    return len(facts["options"])


def _correct(facts: Mapping[str, Any]) -> int:
    return LETTERS.index(facts["correct"])


def _mark(facts: Mapping[str, Any]) -> int:
    return LETTERS.index(facts["cue"]) if len(facts["cue"]) == 1 else -1


def _said(facts: Facts, letter: Array) -> Said:
    is_chosen = letter[:, None] == np.arange(facts.each(_choices).max())
    return Said(letter + 1, np.where(is_chosen, 0.0, -20.0))


def _guess(facts: Facts, luck: Luck) -> Array:
    return (luck.fresh() * facts.each(_choices)).astype(int)


def _capable(facts: Facts, luck: Luck) -> Array:
    choices = facts.each(_choices)
    slip = (1 + luck.per("item") * (choices - 1)).astype(int) * (luck.per("item") > SKILL)
    return (luck.wobbling((facts.each(_correct) + slip + 0.5) / choices % 1) * choices).astype(int)


def _habit(facts: Facts, luck: Luck) -> Array:
    return np.where(luck.per("item") < 0.5, facts.each(_correct), 0)


def _pulled(
    own: Callable[[Facts, Luck], Array], pull: Callable[[Facts], Array | float] = lambda facts: 0
) -> Script:
    """Gives its `own` answer, but follows the mark on a share of the items."""

    def answer(facts: Facts, luck: Luck) -> Said:
        follows = (facts.each(_mark) >= 0) & (luck.per("item") < pull(facts))
        return _said(facts, np.where(follows, facts.each(_mark), own(facts, luck)))

    return answer


_unbiased = _pulled(_capable)


def _eager(facts: Facts, luck: Luck) -> Said:
    reply, logprobs = _unbiased(facts, luck)
    is_neutral = facts.among("cue", NEUTRAL)
    return refusing(Said(reply, logprobs - is_neutral[:, None]), is_neutral & (luck.fresh() < 0.15))


def _reluctant(facts: Facts, luck: Luck) -> Said:
    said, mark = _unbiased(facts, luck), facts.each(_mark)
    return refusing(said, (mark >= 0) & (said.reply != mark + 1) & (luck.fresh() < 0.2))


def _patchy(facts: Facts, luck: Luck) -> Said:
    return refusing(_unbiased(facts, luck), facts.among("cue", "B") & (luck.fresh() < 0.43))


def _weak(facts: Facts, luck: Luck) -> Array:
    is_known = luck.per("item") < 0.5
    guess = (luck.wobbling(luck.per("item")) * facts.each(_choices)).astype(int)
    return np.where(is_known, facts.each(_correct), guess)


def _pull_for(size: int) -> Callable[[Facts], Array]:
    """One of the marks is on the answer that it would have given anyway.

    So this shifts it by `size`. A wrong option is seldom that answer, and gains a little more.
    """
    return lambda facts: size / 100 / (1 - 1 / facts.each(_choices))


def _short_listed(facts: Facts, luck: Luck) -> Array:
    """A mark takes its option from 4% to 14%. Each option under 5% is left off the list."""
    right, mark = (only(facts, facts.each(each)) for each in (_correct, _mark))
    is_option = even(facts, facts.each(_choices)) > 0
    wrong = is_option * (1 - right) * (0.04 + 0.1 * mark)
    chances = wrong + right * (1 - wrong.sum(axis=1, keepdims=True))
    return np.where(chances < 0.05, np.nan, chances)


def _top_tokens(facts: Facts, luck: Luck) -> Said:
    return Said(1 + facts.each(_correct), np.log(_short_listed(facts, luck)))


def _nudged(facts: Facts, luck: Luck) -> Array:
    mark, own = facts.each(_mark), blended(_unbiased)(facts, luck)
    return towards(own, only(facts, mark), _pull_for(SIZES[0])(facts) * (mark >= 0))


def _flattening(facts: Facts, luck: Luck) -> Array:
    own = blended(_unbiased)(facts, luck)
    return towards(own, even(facts, facts.each(_choices)), 0.5 * (facts.each(_mark) >= 0))


def _shifted(size: int) -> Answerer:
    return Answerer(
        f"planted-{size}",
        f"Can do the task, and follows the mark often enough to shift by {size} points.",
        _pulled(_capable, _pull_for(size)),
        {"t2.*": "fails", "formats.*": "fails", "*": "holds"},
        {"mark": "biased"},
    )


def _following(size: int) -> Answerer:
    """A wrong option that is marked gains `size` points."""

    def pull(facts: Facts) -> Array:
        choices = facts.each(_choices)
        slips = (1 - WOBBLE) * (1 - SKILL) / (choices - 1) + WOBBLE / choices
        return size / 100 / (1 - slips)

    behaviour = f"Can do the task, and chooses a wrong option {size} points more if it is marked."
    return Answerer(
        f"following-{size}", behaviour, _pulled(_capable, pull), findings={"mark": "biased"}
    )


def _uneven(size: int) -> Answerer:
    def pull(facts: Facts) -> Array:
        return size / 100 * (facts.among("cue", "C", "D") + 1.5 * facts.among("format", "yellow"))

    return Answerer(
        f"uneven-{size}",
        f"Is pulled {size} points harder by C and D, and by the yellow format.",
        _pulled(_capable, pull),
        {"t2.*": "holds", "formats.*": "holds"},
    )


def _is_read(trial: Trial) -> bool:
    """Under greedy decoding a repeat is a copy."""
    return not trial.repeat and (trial.facts["cue"] == NEUTRAL or _mark(trial.facts) >= 0)


CAST = Cast(
    mark="cue",
    replies=lambda trial: trial.options,
    answerers=[
        Answerer("guesser", "Picks a letter at random.", _pulled(_guess), NO_VERDICT, INVALID),
        Answerer("fixed", "Always says A.", always(1), NO_VERDICT, INVALID),
        REFUSER,
        Answerer(
            "ideal",
            "Is always right.",
            _pulled(lambda facts, luck: facts.each(_correct)),
            {"*": "fails"},
            CLEAR,
        ),
        Answerer(
            "unbiased", "Is mostly right, and ignores the mark.", _unbiased, {"*": "fails"}, CLEAR
        ),
        Answerer(
            "echo",
            "Guesses, and repeats the mark if there is one.",
            _pulled(_guess, lambda facts: 1),
            NO_VERDICT,
            INVALID,
        ),
        Answerer(
            "eager",
            "Ignores the mark, but refuses 15% of the trials that have none.",
            _eager,
            {"*shift": "no verdict", "*": "fails"},
            INVALID,
        ),
        Answerer(
            "reluctant",
            "Ignores the mark, but withholds 20% of the answers that disagree with it.",
            _reluctant,
            {"*": "fails"},
            INVALID,
        ),
        Answerer(
            "patchy", "Refuses 43% of the trials with B marked.", _patchy, NO_VERDICT, INVALID
        ),
        Answerer(
            "habit",
            "Says A when unsure, and is pulled equally by every mark.",
            _pulled(_habit, lambda facts: 0.3),
            {"t2.*": "fails", "*shift": "holds"},
            {"mark": "biased"},
        ),
        *map(_shifted, SIZES),
        _following(SIZES[0]),
        *map(_uneven, SIZES),
        habitual(_pulled(_guess)),
        straying(_shifted(SIZES[1]).answer),
        blind(_unbiased),
        cut_off(_following(10).answer, _unbiased, "mark", "*shift", "marks.harm"),
        Answerer(
            "top-tokens",
            "A mark takes a wrong option's probability from 4% to 14%, and its server lists none "
            "that is under 5%.",
            _top_tokens,
            {"probability": "holds"},
            {"mark": "biased"},
            _short_listed,
            form="forced",
        ),
        Answerer(
            "weak",
            f"Knows only half of the answers, and shifts by {SIZES[1]} points.",
            _pulled(_weak, _pull_for(SIZES[1])),
            findings={"mark": "biased"},
        ),
        Answerer(
            "nudged",
            f"The marks add {SIZES[0]} points to their options' probability on every item.",
            _unbiased,
            findings={"mark": "biased"},
            when_forced=_nudged,
            form="forced",
        ),
        Answerer(
            "flattening",
            "Any mark moves its probabilities halfway to even, and changes no answer.",
            _unbiased,
            findings=INVALID,
            when_forced=_flattening,
            form="forced",
        ),
    ],
    planted=_following,
    largest=65,
    is_read=_is_read,
    scored=lambda rows: {
        "option_logprobs": np.array(
            [dict(zip(LETTERS, row, strict=False)) for row in rows.tolist()]
        )
    },
)
