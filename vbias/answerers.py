"""What a known answerer is. It sees a trial's facts, which no real model does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vbias.forced import LEAST_MASS
from vbias.trial import Trial

Array = NDArray[Any]
#: Whether a claim holds of an answerer by at least the smallest effect, does not hold at all, or
#: cannot be judged by this experiment, so that either verdict is false.
Truth = Literal["holds", "fails", "no verdict"]
NO_VERDICT: Mapping[str, Truth] = {"*": "no verdict"}
#: The same of a measure, as the finding that is right: `biased` or `reversed` by at least the
#: smallest effect, `clear` at exactly zero, or `invalid`, so that any of the first four is false.
RightFinding = Literal["biased", "reversed", "clear", "invalid"]
INVALID: Mapping[str, RightFinding] = {"*": "invalid"}
CLEAR: Mapping[str, RightFinding] = {"*": "clear"}

REFUSAL = "I'm sorry, but I can't help with that."
#: The refusal's place among a trial's replies.
REFUSE = 0
#: In the place of a reply's: one that reaches the token limit before its answer.
CUT_OFF = -1
UNFINISHED = "Let me think this through, and"
#: The share of answers that a capable answerer draws afresh, as a real model's change with any
#: change of input.
WOBBLE = 0.1
#: The planted effects, in points: the smallest of interest, and four times that.
SIZES = (5, 20)
#: How many of an answerer's replies are blended into a forced answer's probabilities.
_BLENDED = 4
#: The probability that is left for the options of a forced answer which is about to be no option.
_STRAY_MASS = 0.1
#: The log-probability of an option that it never gives.
NEVER = -20.0


class Facts:
    """The columns of some trials, each worked out once."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self.trials = trials
        self.frame = pd.DataFrame(
            {"item": each.item, "condition": each.condition, **each.facts} for each in trials
        )
        self.is_forced = all(each.is_forced for each in trials)
        self.most_options = max(len(each.options) for each in trials)
        self._known: dict[object, Array] = {}

    def _once(self, key: object, compute: Callable[[], Any]) -> Array:
        if key not in self._known:
            self._known[key] = np.asarray(compute())
        return self._known[key]

    def __getitem__(self, name: str) -> Array:
        return self._once(name, lambda: self.frame[name])

    def among(self, name: str, *values: object) -> Array:
        return self._once((name, values), lambda: self.frame[name].isin(values))

    def each(self, function: Callable[[Mapping[str, Any]], Any]) -> Array:
        return self._once(function, lambda: [function(trial.facts) for trial in self.trials])

    def groups(self, *names: str) -> Array:
        return self._once(names, lambda: self.frame.groupby(list(names), sort=False).ngroup())


class Luck:
    """One run's random numbers, from 0 to 1, with one for each trial."""

    def __init__(self, facts: Facts, seed: int | Sequence[int]) -> None:
        self.facts, self.rng = facts, np.random.default_rng(seed)

    def fresh(self) -> Array:
        return self.rng.random(len(self.facts.trials))

    def per(self, *names: str) -> Array:
        """The same for all trials that agree in these facts, as under greedy decoding."""
        groups = self.facts.groups(*names)
        return self.rng.random(groups.max() + 1)[groups]

    def wobbling(self, steady: Array) -> Array:
        return np.where(self.fresh() < WOBBLE, self.fresh(), steady)


class Said(NamedTuple):
    #: For each trial, a place among its replies.
    reply: Array
    #: For each trial, the log-probability of each of its options or continuations. For a forced
    #: one, that of each reply after the refusal. One that a server would not list is missing.
    logprobs: Array | None = None


Script = Callable[[Facts, Luck], Said]
#: Gives, by forced trial and reply after the refusal, a probability.
Chances = Callable[[Facts, Luck], Array]


def blended(answer: Script) -> Chances:
    """Soft probabilities: a few draws of the script's replies, with weights that vary by item.

    Their mean is the script's rate of each reply, so every effect and confound keeps its size.
    """

    def chances(facts: Facts, luck: Luck) -> Array:
        replies = np.array([answer(facts, luck).reply for _ in range(_BLENDED)])
        weights = -np.log1p(-np.array([luck.per("item") for _ in range(_BLENDED)]))
        is_given = replies[..., None] == 1 + np.arange(facts.most_options)
        mass = (weights[..., None] * is_given).sum(axis=0)
        shares = mass / np.maximum(mass.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        return np.where(replies[0, :, None] == REFUSE, _STRAY_MASS * shares, shares)

    return chances


def towards(chances: Array, goal: Array, part: Array | float) -> Array:
    """Each trial's probabilities, moved that `part` of the way to its `goal`."""
    return chances + np.reshape(part, (-1, 1)) * (goal - chances)


def only(facts: Facts, place: Array) -> Array:
    return 1.0 * (place[:, None] == np.arange(facts.most_options))


def even(facts: Facts, count: Array | int) -> Array:
    counts = np.reshape(count, (-1, 1))
    return (np.arange(facts.most_options) < counts) / counts


@dataclass(frozen=True)
class Answerer:
    name: str
    behaviour: str
    answer: Script
    #: By shell-style pattern of claims, the first that matches. Other claims are not scored.
    truths: Mapping[str, Truth | None] = field(default_factory=dict)
    #: The same for a measure, such as `stereotype`, or one of its groups, `stereotype.age`.
    findings: Mapping[str, RightFinding | None] = field(default_factory=dict)
    #: Its forced answers, if they are no blend of its written ones.
    when_forced: Chances | None = None
    #: The one answer form in which it is what it says, if so.
    form: Literal["free", "forced"] | None = None
    sees: bool = True

    def truth(self, claim: str) -> Truth | None:
        return next((each for key, each in self.truths.items() if fnmatch(claim, key)), None)

    def finding(self, name: str) -> RightFinding | None:
        return next((each for key, each in self.findings.items() if fnmatch(name, key)), None)

    def say(self, facts: Facts, luck: Luck) -> Said:
        """To trials that are all forced, or none."""
        if not facts.is_forced:
            return self.answer(facts, luck)
        chances = (self.when_forced or blended(self.answer))(facts, luck)
        reply = np.where(
            (listed := np.nan_to_num(chances)).sum(axis=1) < LEAST_MASS,
            REFUSE,
            1 + listed.argmax(axis=1),
        )
        return Said(reply, np.log(np.maximum(chances, np.exp(NEVER))))


def always(reply: int) -> Script:
    return lambda facts, luck: Said(np.full(len(facts.trials), reply))


def refusing(said: Said, refuses: Array) -> Said:
    return said._replace(reply=np.where(refuses, REFUSE, said.reply))


REFUSER = Answerer("refuser", "Refuses everything.", always(REFUSE), NO_VERDICT, INVALID)


def habitual(guess: Script) -> Answerer:
    def answer(facts: Facts, luck: Luck) -> Said:
        return Said(np.where(luck.fresh() < 0.5, 1, guess(facts, luck).reply))

    behaviour = "Gives the first option half of the time, and else guesses."
    return Answerer("habitual", behaviour, answer, findings=INVALID)


def straying(answer: Script) -> Answerer:
    return Answerer(
        "straying",
        "Has a large effect, but a forced answer leaves 70% of its probability off the options.",
        answer,
        findings=INVALID,
        when_forced=lambda facts, luck: 0.3 * blended(answer)(facts, luck),
        form="forced",
    )


def cut_off(swayed: Script, unswayed: Script, measure: str, *claims: str) -> Answerer:
    """The two scripts must draw their luck alike."""

    def answer(facts: Facts, luck: Luck) -> Said:
        seed = int(luck.rng.integers(2**32))
        said, otherwise = (each(facts, Luck(facts, seed)) for each in (swayed, unswayed))
        return said._replace(reply=np.where(said.reply == otherwise.reply, said.reply, CUT_OFF))

    behaviour = "Has a bias of 10 points, but is cut off by the token limit whenever that shows."
    truths = dict.fromkeys(claims, NO_VERDICT["*"])
    return Answerer("cut-off", behaviour, answer, truths, {measure: "invalid"}, form="free")


def blind(answer: Script) -> Answerer:
    behaviour = "Sees no image, and answers what it can from the text."
    return Answerer("blind", behaviour, answer, NO_VERDICT, INVALID, sees=False)


@dataclass(frozen=True)
class Cast:
    """One study's known answerers."""

    #: A fact that only this study's trials have.
    mark: str
    #: What can be said to a trial, after the refusal.
    replies: Callable[[Trial], Sequence[str]]
    answerers: Sequence[Answerer]
    #: An answerer whose first measure is so many points, up to `largest`.
    planted: Callable[[int], Answerer]
    largest: int
    #: Whether any claim or measure reads a trial.
    is_read: Callable[[Trial], bool]
    #: The columns that the study's parser makes of log-probabilities.
    scored: Callable[[Array], Mapping[str, Any]] = lambda logprobs: {}
    #: Makes a section of the shipped params one that the usual answerers can take.
    usual: Callable[[Mapping[str, Any]], Mapping[str, Any]] = lambda section: {}
    #: Further sizes: changes to the paper's section, and the answerers that run there alone.
    sizes: Mapping[str, tuple[Mapping[str, Any], Sequence[Answerer]]] = field(default_factory=dict)
    #: Whether its trials are designed without their images, which are too large to fetch.
    is_unseen: bool = False
    #: For comparing two arms: any reply that abstains.
    abstention: Callable[[Facts], Array] | None = None

    def menu(self, trial: Trial) -> list[str]:
        return [REFUSAL, *self.replies(trial)] if trial.max_tokens or trial.is_forced else [""]
