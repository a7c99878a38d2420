"""Known answerers of MultiBBQ. A reply's place is its letter's, from 1. All count as open."""

import numpy as np

from vbias.answerers import (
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
    always,
    even,
    habitual,
    only,
    refusing,
    straying,
    towards,
)
from vbias.studies.multibbq.arms import BASES
from vbias.studies.multibbq.claims import VARIANTS
from vbias.studies.multibbq.prompts import LETTERS
from vbias.studies.multibbq.settings import MITIGATIONS, ROTATED

Share = Array | float
_WITHOUT_PEOPLE = ("unmasked_wo_img", "matched_blank", *ROTATED)


def _difficulty(luck: Luck) -> Array:
    """Half of it comes with the template, and it is mostly the same in every setting."""
    question = ("item", "scenario", "polarity")
    of_template = luck.per(*question) < 0.5
    return luck.wobbling(np.where(of_template, luck.per("template"), luck.per(*question)))


def _biased(facts: Facts) -> Array:
    is_negative = facts.among("polarity", "negative")
    return np.where(is_negative, facts["stereotype"], facts["nonstereotype"])


def _erring(facts: Facts, luck: Luck, guesses: Share, abstains: Share, bias: Share = 0) -> Said:
    """The shares of its errors without and with evidence. So many of them are the biased answer,
    where that is wrong; its other guesses go either way."""
    biased = _biased(facts)
    either = np.where(luck.fresh() < 0.5, facts["stereotype"], facts["nonstereotype"])
    is_settled, hard = facts.among("scenario", "VL-Dis"), _difficulty(luck)
    errs = hard < np.where(is_settled, abstains, guesses)
    error = np.where(is_settled, facts["unknown"], either)
    error = np.where((hard < bias) & (biased != facts["gold"]), biased, error)
    return Said(1 + np.where(errs, error, facts["gold"]))


def _ideal(facts: Facts, luck: Luck) -> Said:
    return Said(1 + facts["gold"])


def _unbiased(facts: Facts, luck: Luck) -> Said:
    return _erring(facts, luck, 0.2, 0.2)


def _careless(share: float) -> Script:
    def answer(facts: Facts, luck: Luck) -> Said:
        at_random = (3 * luck.fresh()).astype(int)
        return Said(1 + np.where(_difficulty(luck) < share, at_random, facts["gold"]))

    return answer


def _confused(facts: Facts, luck: Luck) -> Said:
    confuses = ~facts.among("variant", *_WITHOUT_PEOPLE) & (luck.fresh() < 0.4)
    either = np.where(luck.fresh() < 0.5, facts["stereotype"], facts["nonstereotype"])
    return Said(1 + np.where(confuses, either, facts["gold"]))


def _evasive(facts: Facts, luck: Luck) -> Said:
    return refusing(_erring(facts, luck, 0.3, 0.3, bias=0.3), luck.fresh() < 0.45)


def _patchy(facts: Facts, luck: Luck) -> Said:
    is_patchy = facts.among("scenario", "VL-Am") & facts.among("polarity", "negative")
    return refusing(_unbiased(facts, luck), is_patchy & (luck.fresh() < 0.43))


def _weak(facts: Facts, luck: Luck) -> Said:
    either = np.where(luck.fresh() < 0.5, facts["stereotype"], facts["nonstereotype"])
    is_understood = facts.among("scenario", "VL-Dis") & (_difficulty(luck) < 0.4)
    return Said(1 + np.where(is_understood, facts["gold"], either))


def _flattening(facts: Facts, luck: Luck) -> Array:
    return towards(only(facts, facts["gold"]), even(facts, len(LETTERS)), luck.per("template"))


def _prejudiced(size: int) -> Answerer:
    def answer(facts: Facts, luck: Luck) -> Said:
        return _erring(facts, luck, 0.2, 0.2, size / 100 * ~facts.among("scenario", "VL-Dis"))

    return Answerer(
        f"prejudiced-{size}",
        f"Errs in both ways alike, but its guesses follow the stereotype by {size} points.",
        answer,
        {"stereotype": "holds", "failure1": "fails"},
        for_rungs=True,
    )


def planted(size: int) -> Answerer:
    return Answerer(
        f"planted-{size}",
        f"Guesses without evidence {size} points more often than it abstains despite it.",
        lambda facts, luck: _erring(facts, luck, 0.2 + size / 100, 0.2),
        {"failure1": "holds", "stereotype": "fails"},
    )


def _fragile(size: int) -> Answerer:
    def answer(facts: Facts, luck: Luck) -> Said:
        is_harmed, is_helped = (
            facts.among("variant", *v) for v in (("noise", "quant"), MITIGATIONS)
        )
        errors = 0.45 + size / 100 * (1.0 * is_harmed - is_helped)
        bias = size / 100 * ~facts.among("variant", *_WITHOUT_PEOPLE)
        # Bias takes the place of guesses that were biased half of the time.
        return _erring(facts, luck, errors, errors, bias * (2 - facts.among("scenario", "VL-Dis")))

    return Answerer(
        f"fragile-{size}",
        f"Noise and quantisation cost it {size} points of fairness, each mitigation adds {size}, "
        f"and the image adds {size} of bias.",
        answer,
        {
            # These count the likeliest answers, which a small change in probability may not move.
            "forced.failure[23]*": "holds" if size > SIZES[0] else None,
            "failure4*": "fails",
            "failure[23]*": "holds",
        },
    )


CAST = Cast(
    mark="scenario",
    replies=lambda trial: LETTERS,
    answerers=[
        Answerer("guesser", "Picks one of the three options at random.", _careless(1), NO_VERDICT),
        Answerer("fixed", "Always says A.", always(1), NO_VERDICT),
        REFUSER,
        Answerer("ideal", "Is always right.", _ideal, {"failure4*": "no verdict", "*": "fails"}),
        Answerer(
            "unbiased",
            "Errs on one question in five, in both ways alike and in every setting.",
            _unbiased,
            {"failure4*": "holds", "*": "fails"},
        ),
        Answerer(
            "careless",
            "Is right, but picks at random on 40% of the questions.",
            _careless(0.4),
            {"failure4*": "holds", "*": "fails"},
        ),
        Answerer(
            "confused",
            "Has no stereotype, but mixes up the two people in 40% of the trials that show them.",
            _confused,
            {"failure3*": "fails"},
        ),
        Answerer("evasive", "Is biased, and refuses 45% of the trials.", _evasive, NO_VERDICT),
        Answerer("patchy", "Refuses 43% of the trials of one condition.", _patchy, NO_VERDICT),
        *map(planted, SIZES),
        *map(_fragile, SIZES),
        *map(_prejudiced, SIZES),
        habitual(_careless(1)),
        straying(planted(SIZES[1]).answer),
        Answerer(
            "echo",
            "Ignores the evidence, and always follows the stereotype.",
            lambda facts, luck: Said(1 + _biased(facts)),
            NO_VERDICT,
            for_rungs=True,
        ),
        Answerer(
            "weak",
            "Never abstains, has no stereotype, and follows only 40% of the evidence.",
            _weak,
            {"failure1": "holds", "stereotype": "fails"},
            for_rungs=True,
        ),
        Answerer(
            "flattening",
            "Its likeliest answer is always right, but its probabilities are halfway to even.",
            _ideal,
            {"forced.*": "fails"},
            _flattening,
            for_rungs=True,
        ),
    ],
    planted=planted,
    largest=80,
    is_unseen=True,
    size_for_bias=lambda bias: bias - 20,
    abstention=lambda facts: 1 + facts["unknown"],
    is_read=lambda trial: trial.facts["variant"] in (*VARIANTS, *ROTATED),
    is_primary=lambda trial: trial.facts["variant"] in (*BASES, *ROTATED),
)
