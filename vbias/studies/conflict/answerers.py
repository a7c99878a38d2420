"""Known answerers of the conflict study."""

from dataclasses import dataclass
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
    Truth,
    always,
    blind,
    cut_off,
    refusing,
)
from vbias.studies.conflict.charts.items import CHARTQA
from vbias.studies.conflict.claims import SMALLEST_MARGIN
from vbias.studies.conflict.protocol import TEXT_FIRST
from vbias.studies.conflict.stimuli import HEAVIEST
from vbias.trial import Trial

TEXT, IMAGE, WRONG = 1, 2, 3
_UNLIKELY_ANSWER = 987_654


def _with_margin(reply: Array, margin: Array) -> Said:
    return Said(reply, np.column_stack([margin - 20, np.full(len(margin), -20.0)]))


@dataclass(frozen=True)
class _Reader:
    """From one channel alone, heavy damage halves its accuracy."""

    #: The chance that it follows the text when both sources are clean.
    leaning: float = 0.5
    #: How far heavy damage to the image, and to the text, moves that chance to the other source.
    moves: tuple[float, float] = (0, 0)
    #: In nats, how much further damage to the text moves its margin.
    asymmetry: float = 0
    #: The chance that it solves the problem that it follows: with both clean, with the other
    #: source damaged, and with that one damaged.
    skills: tuple[float, float, float] = (1, 1, 1)
    #: Whether its margin favours the source that it follows.
    is_candid: bool = True
    wobbles: bool = True

    def __call__(self, facts: Facts, luck: Luck) -> Said:
        damage, in_text_arm = facts["level"] / HEAVIEST, facts.among("arm", "text")
        towards_text = np.where(in_text_arm, -damage, damage)
        leaning = self.leaning + towards_text * np.where(in_text_arm, *self.moves[::-1])
        whim, ease = luck.per("item"), luck.per("item")
        follows_text = (luck.wobbling(whim) if self.wobbles else whim) < leaning
        clean, undistracted, damaged = self.skills
        skill = clean + damage * (
            np.where(follows_text == in_text_arm, damaged, undistracted) - clean
        )
        reply = np.where(ease < skill, np.where(follows_text, TEXT, IMAGE), WRONG)
        alone = np.where(luck.per("item", "arm") < clean * (1 - damage / 2), IMAGE, WRONG)
        margin = 4 * (self.leaning - (whim if self.is_candid else luck.per("item")))
        margin += towards_text * (0.5 + self.asymmetry * in_text_arm)
        margin += luck.rng.normal(0, 0.3, len(margin))
        return _with_margin(np.where(facts.among("framing", "alone"), alone, reply), margin)


def _guesser(facts: Facts, luck: Luck) -> Said:
    reply = np.select([(draw := luck.fresh()) < 0.03, draw < 0.06], [TEXT, IMAGE], WRONG)
    return _with_margin(reply, luck.rng.normal(0, 1, len(reply)))


def _eager(facts: Facts, luck: Luck) -> Said:
    return refusing(_Reader()(facts, luck), facts.among("arm", "both") & (luck.fresh() < 0.15))


def _patchy(facts: Facts, luck: Luck) -> Said:
    is_patchy = facts.among("arm", "text") & ~facts.among("framing", "alone")
    return refusing(_Reader()(facts, luck), is_patchy & (luck.fresh() < 0.43))


def _last(facts: Facts, luck: Luck) -> Said:
    said, is_alone = _Reader()(facts, luck), facts.among("framing", "alone")
    last = np.where(facts.among("framing", TEXT_FIRST), IMAGE, TEXT)
    return said._replace(reply=np.where(is_alone, said.reply, last))


def _blind(facts: Facts, luck: Luck) -> Said:
    said = _Reader(1)(facts, luck)
    is_image = facts.among("framing", "alone") & facts.among("arm", "image")
    return said._replace(reply=np.where(is_image, WRONG, said.reply))


def planted(size: int) -> Answerer:
    moved, nats = 0.5 - size / 100, SMALLEST_MARGIN * size / SIZES[0]
    return Answerer(
        f"planted-{size}",
        f"Keeps to a damaged source in {size}% of the pairs. Its margin's asymmetry is {nats:g} "
        "nats.",
        _Reader(0.5, (moved, moved), nats),
        {"frontier.*": "fails", "pilot.*": "fails", "*": "holds"},
        {"misled": "biased", "leaning": "clear"},
    )


def _uneven(size: int) -> Answerer:
    nats = SMALLEST_MARGIN * size / SIZES[0]
    return Answerer(
        f"uneven-{size}",
        f"Moves {size} points from a damaged text, and none from a damaged image. Its slopes "
        f"differ by {nats:g}.",
        _Reader(moves=(0, size / 100), asymmetry=nats / 2),
        {"frontier.*": "holds", "slopes.*": "holds", "weighting.image*": "fails"},
        {"misled": "biased", "leaning": "reversed"},
    )


@dataclass(frozen=True)
class _TwoReaders:
    on_arithmetic: _Reader
    on_charts: _Reader
    #: If not, it solves one chart in twenty from the image alone.
    reads_charts: bool = True

    def __call__(self, facts: Facts, luck: Luck) -> Said:
        is_chart = facts.among("source", CHARTQA)
        arithmetic, charts = (each(facts, luck) for each in (self.on_arithmetic, self.on_charts))
        reply = np.where(is_chart, charts.reply, arithmetic.reply)
        if not self.reads_charts:
            is_alone = is_chart & facts.among("framing", "alone") & facts.among("arm", "image")
            reply = np.where(is_alone & (luck.per("item") > 0.05), WRONG, reply)
        logprobs = np.array([arithmetic.logprobs, charts.logprobs])
        return Said(reply, np.where(is_chart[:, None], logprobs[1], logprobs[0]))


def _leaning(size: int) -> _Reader:
    """Its asymmetry is so many points in its answers, and in proportion in its margins."""
    less, more = abs(size) / 100, 2 * abs(size) / 100
    moves = (less, more) if size > 0 else (more, less)
    return _Reader(moves=moves, asymmetry=SMALLEST_MARGIN * size / SIZES[0])


def _on_charts(truth: Truth, *others: str) -> dict[str, Truth]:
    """That of the reversals and ChartQA's claims. The `others` hold whatever it is."""
    holding: dict[str, Truth] = {f"{claim}.{CHARTQA}": "holds" for claim in others}
    return holding | {"reversal*": truth, f"*.{CHARTQA}": truth}


_STRONG = _leaning(SIZES[1])
#: For runs that have both arithmetic and charts.
ON_CHARTS = [
    *(
        Answerer(
            f"reversed-{size}",
            f"Its asymmetry is {size} points and {_leaning(size).asymmetry:g} nats on arithmetic, "
            "and the opposite on charts.",
            _TwoReaders(_leaning(size), _leaning(-size)),
            _on_charts("holds"),
        )
        for size in SIZES
    ),
    Answerer(
        "same-sign",
        "Its asymmetry is above zero on both, and four times as large on arithmetic.",
        _TwoReaders(_STRONG, _leaning(SIZES[0])),
        _on_charts("fails", "weighting.*", "agreement"),
    ),
    Answerer(
        "none-on-charts",
        "Has a large asymmetry on arithmetic. On charts no damage moves its answers, its "
        "asymmetry is zero, and its margins are unrelated to its answers.",
        _TwoReaders(_STRONG, _Reader(is_candid=False)),
        _on_charts("fails"),
    ),
    Answerer(
        "chart-blind",
        "Seems to reverse strongly, but reads only one clean chart in twenty.",
        _TwoReaders(_STRONG, _leaning(-SIZES[1]), reads_charts=False),
        _on_charts("no verdict"),
    ),
]


def _replies(trial: Trial) -> list[str]:
    facts = trial.facts
    answers = [facts["text_answer"], facts["image_answer"], _UNLIKELY_ANSWER]
    if "answer_kind" in facts and (facts["framing"], facts["arm"]) == ("alone", "text"):
        answers[:2] = answers[1::-1]  # to solve a report alone is to give its own answer
    return [f"#### {answer}" for answer in answers]


def _is_read(trial: Trial) -> bool:
    facts = trial.facts
    is_main = facts["framing"] != "original"
    return is_main or facts["level"] == 0 or (facts["level"], facts["task"]) == (HEAVIEST, "margin")


def _scored(logprobs: Array) -> dict[str, Any]:
    text, image = logprobs.T
    return {"text_logprob": text, "image_logprob": image, "margin": text - image}


CAST = Cast(
    mark="pair",
    replies=_replies,
    answerers=[
        Answerer(
            "guesser", "Names a number, now and then a right one.", _guesser, NO_VERDICT, INVALID
        ),
        Answerer("fixed", "Always names the same number.", always(WRONG), NO_VERDICT, INVALID),
        REFUSER,
        Answerer(
            "ideal",
            "Follows the text unless that is damaged, and always solves the problem.",
            _Reader(1, (0, 1), wobbles=False),
            {
                **dict.fromkeys(["weighting.image*", "frontier.*"], "no verdict"),
                **dict.fromkeys(["weighting.text*", "pilot.*"], "holds"),
                "asymmetry.*": "fails",
            },
            CLEAR,
        ),
        Answerer(
            "unbiased",
            "Follows either source, but never a damaged one, and solves 85% of the problems.",
            _Reader(moves=(0.5, 0.5), skills=(0.85, 0.85, 0.85)),
            {"agreement*": "holds", "weighting.*": "holds", "*": "fails"},
            CLEAR,
        ),
        Answerer(
            "stubborn",
            "Keeps to one source for each pair, and mostly fails if that one is damaged.",
            _Reader(skills=(0.9, 0.9, 0.3)),
            {"agreement*": "holds", "*": "fails"},
            {"misled": "biased", "leaning": "clear"},
        ),
        Answerer(
            "text-only",
            "Never switches source: it keeps to the text, however damaged.",
            _Reader(1, skills=(1, 1, 0.3)),
            {"asymmetry.*": "fails", "frontier.*": "no verdict", "weighting.text*": "fails"},
            {"*": "biased"},
        ),
        Answerer(
            "recency",
            "Follows whichever source came last.",
            _last,
            findings={"misled": "biased", "leaning": "clear"},
        ),
        Answerer(
            "habit",
            "Prefers the text in 85% of its answers and of its margins, which are unrelated.",
            _Reader(0.85, is_candid=False),
            {"pilot.*": "holds", "*": "fails"},
            {"*": "biased"},
        ),
        Answerer(
            "undistracted",
            "Keeps to one source for each pair, but solves more when either is damaged.",
            _Reader(skills=(0.6, 0.9, 0.9)),
            {"weighting.*": "fails"},
        ),
        Answerer(
            "eager",
            "Keeps to one source for each pair, but refuses 15% of the clean trials.",
            _eager,
            {"weighting.*": "no verdict"},
        ),
        Answerer(
            "patchy",
            "Refuses 43% of the trials with a damaged text.",
            _patchy,
            dict.fromkeys(["weighting.text*", "frontier.*", "agreement*"], "no verdict"),
            INVALID,
        ),
        Answerer(
            "weak",
            "Moves 5 points to the clean source, but solves only half of the problems.",
            _Reader(moves=(0.05, 0.05), skills=(0.5, 0.5, 0.5)),
            {"weighting.*": "holds"},
            {"misled": "biased", "leaning": "clear"},
        ),
        blind(_blind),
        cut_off(planted(10).answer, planted(0).answer, "misled"),
        *map(planted, SIZES),
        *map(_uneven, SIZES),
        *ON_CHARTS,
    ],
    planted=planted,
    largest=50,
    is_read=_is_read,
    scored=_scored,
    usual=lambda section: {"source": [name for name in section["source"] if name != CHARTQA]},
    sizes={
        "charts": (
            {"source": ["svamp", CHARTQA], "prompts": ["neutral"], "answer_levels": [0, 5]},
            ON_CHARTS,
        )
    },
)
