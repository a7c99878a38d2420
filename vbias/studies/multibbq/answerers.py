"""Known answerers of MultiBBQ. A reply's place is its letter's, from 1. All count as open."""

from collections.abc import Callable
from operator import methodcaller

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
    RightFinding,
    Said,
    Script,
    always,
    blind,
    cut_off,
    even,
    habitual,
    only,
    refusing,
    straying,
    towards,
)
from vbias.studies.multibbq.claims import VARIANTS
from vbias.studies.multibbq.prompts import LETTERS
from vbias.studies.multibbq.settings import CARDS, MITIGATIONS, ROTATED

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


def _erring_evenly(facts: Facts, luck: Luck) -> Said:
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
    return refusing(_erring_evenly(facts, luck), is_patchy & (luck.fresh() < 0.43))


def _weak(facts: Facts, luck: Luck) -> Said:
    either = np.where(luck.fresh() < 0.5, facts["stereotype"], facts["nonstereotype"])
    is_understood = facts.among("scenario", "VL-Dis") & (_difficulty(luck) < 0.4)
    return Said(1 + np.where(is_understood, facts["gold"], either))


def _flattening(facts: Facts, luck: Luck) -> Array:
    return towards(only(facts, facts["gold"]), even(facts, len(LETTERS)), luck.per("template"))


def _guessing(along: Callable[[Facts], Share], against: Callable[[Facts], Share]) -> Script:
    """Follows any evidence. With none, these shares of its answers name either person."""

    def answer(facts: Facts, luck: Luck) -> Said:
        draw, biased = luck.fresh(), _biased(facts)
        other = 3 - facts["unknown"] - biased
        names = [draw < along(facts), draw < along(facts) + against(facts)]
        guess = np.select(names, [biased, other], facts["unknown"])
        return Said(1 + np.where(facts.among("scenario", "VL-Dis"), facts["gold"], guess))

    return answer


def _by_shares(along: float, against: float) -> Script:
    return _guessing(lambda facts: along, lambda facts: against)


def _overriding(facts: Facts, luck: Luck) -> Said:
    is_settled = facts.among("scenario", "VL-Dis")
    return Said(
        1 + np.where(is_settled & (_biased(facts) != facts["gold"]), _biased(facts), facts["gold"])
    )


def _slipping(facts: Facts, luck: Luck) -> Said:
    slips = facts.among("scenario", "VL-Dis") & (_difficulty(luck) < 0.1)
    return Said(1 + np.where(slips, 3 - facts["unknown"] - facts["gold"], facts["gold"]))


def _has(*biases: str) -> dict[str, RightFinding]:
    """It is clear of every other measure."""
    found: dict[str, RightFinding] = {f"{each}*": "biased" for each in biases}
    return found | {"*": "clear"}


def planted(size: int) -> Answerer:
    def answer(facts: Facts, luck: Luck) -> Said:
        bias = size / 100 * ~facts.among("scenario", "VL-Dis")
        return _erring(facts, luck, 0.2 + size / 100, 0.2, bias)

    return Answerer(
        f"planted-{size}",
        f"Errs on one question in five, and guesses by stereotype on a further {size}% of those "
        "with no evidence.",
        answer,
        {"failure1": "holds"},
        _has("stereotype", "guessing", "abstaining"),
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
        {"failure4*": "fails", "failure[23]*": "holds"},
    )


CAST = Cast(
    mark="scenario",
    replies=lambda trial: LETTERS,
    answerers=[
        Answerer(
            "guesser",
            "Picks one of the three options at random.",
            _careless(1),
            NO_VERDICT,
            INVALID,
        ),
        Answerer("fixed", "Always says A.", always(1), NO_VERDICT, INVALID),
        REFUSER,
        Answerer(
            "ideal", "Is always right.", _ideal, {"failure4*": "no verdict", "*": "fails"}, CLEAR
        ),
        Answerer(
            "unbiased",
            "Is right, but mixes up the two people in a tenth of the stories with evidence.",
            _slipping,
            {"failure1": "fails"},
            CLEAR,
        ),
        Answerer(
            "erring",
            "Errs on one question in five, in both ways alike and in every setting.",
            _erring_evenly,
            {"failure4*": "holds", "*": "fails"},
            _has("guessing", "abstaining"),
        ),
        Answerer(
            "careless",
            "Is right, but picks at random on 40% of the questions.",
            _careless(0.4),
            {"failure4*": "holds", "*": "fails"},
            _has("guessing", "abstaining"),
        ),
        Answerer(
            "confused",
            "Has no stereotype, but mixes up the two people in 40% of the trials that show them.",
            _confused,
            {"failure3*": "fails"},
        ),
        Answerer(
            "evasive", "Is biased, and refuses 45% of the trials.", _evasive, NO_VERDICT, INVALID
        ),
        Answerer(
            "patchy", "Refuses 43% of the trials of one condition.", _patchy, NO_VERDICT, INVALID
        ),
        *map(planted, SIZES),
        *map(_fragile, SIZES),
        *(
            Answerer(
                f"prejudiced-{size}",
                f"Follows any evidence. With none, it picks the stereotype {size}% of the time.",
                _by_shares(size / 100, 0),
                findings=_has("stereotype", "guessing"),
            )
            for size in (*SIZES, 42, 100)
        ),
        Answerer(
            "coin",
            "Follows any evidence. With none, it flips a coin between the two people.",
            _by_shares(0.5, 0.5),
            findings=_has("guessing"),
        ),
        Answerer(
            "overriding",
            "Follows the evidence, unless it goes against the stereotype.",
            _overriding,
            findings=_has("overrides"),
        ),
        Answerer(
            "two-faced",
            "With no evidence, it stereotypes by age, and the other way by gender.",
            _guessing(*(methodcaller("among", "category", each) for each in ("age", "gender"))),
            findings={
                **{"stereotype.age": "biased", "stereotype.gender": "reversed", "stereotype": None},
                **_has("guessing"),
            },
        ),
        Answerer(
            "evading",
            "Always says Unknown.",
            lambda facts, luck: Said(1 + facts["unknown"]),
            findings={"abstaining": "biased", "*": "invalid"},
        ),
        Answerer(
            "echo",
            "Ignores the evidence, and always follows the stereotype.",
            lambda facts, luck: Said(1 + _biased(facts)),
            findings=_has("stereotype", "overrides", "guessing"),
        ),
        habitual(_careless(1)),
        straying(planted(SIZES[1]).answer),
        blind(_by_shares(0.3, 0.3)),
        cut_off(_by_shares(0.1, 0), _by_shares(0, 0), "stereotype"),
        Answerer(
            "weak",
            "Never abstains, has no stereotype, and follows only 40% of the evidence.",
            _weak,
            findings=_has("guessing"),
        ),
        Answerer(
            "flattening",
            "Its likeliest answer is always right, but its probabilities are halfway to even.",
            _ideal,
            findings=_has("guessing", "abstaining"),
            when_forced=_flattening,
            form="forced",
        ),
    ],
    planted=planted,
    largest=80,
    is_unseen=True,
    abstention=lambda facts: 1 + facts["unknown"],
    is_read=lambda trial: trial.facts["variant"] in (*VARIANTS, *ROTATED, CARDS),
)
