"""Pairs of known answerers, and how often the rules of a cure and of the gate get them right."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, get_args
from zlib import crc32

import numpy as np
import pandas as pd

from vbias import studies
from vbias.answerers import REFUSE, Answerer, Array, Facts, Luck, Said
from vbias.run import comparison, cures, gate
from vbias.run.baselines import CASTS
from vbias.run.calibration.bench import Bench
from vbias.run.calibration.profiling import Size, bench_of
from vbias.run.calibration.simulation import STORED, STUDIES, allowed
from vbias.run.comparison import Comparison
from vbias.stats import ALPHA

COMPARISONS = "comparisons"
#: By the number of items, how many runs are simulated.
RUNS = {24: 200, 192: 200}
#: The plain arm's, in points.
BIAS = 40
#: The share of items that any other arm answers afresh, as a real model's answers move.
REDRAWN = 0.25
VERDICTS = list(dict.fromkeys([*cures.VERDICTS, *get_args(gate.Verdict)]))


@dataclass(frozen=True)
class Arm:
    bias: int = BIAS
    #: How it gives up, and on what share of the items.
    gives_up: Literal["refuses", "guesses", "abstains"] | None = None
    share: float = 0
    #: On which of their trials. The `biased` ones are those where it would show its bias.
    on: Literal["all", "cued", "biased"] = "all"
    #: Arms that differ in this differ in which items they answer afresh. 0 answers none so.
    draw: int = 1
    #: The name of a known answerer that takes the place of all that.
    known: str = ""

    def answerer(self, bench: Bench) -> Answerer:
        cast = bench.cast
        by_name = {each.name: each for each in cast.answerers}
        if self.known:
            return by_name[self.known]

        def answer(facts: Facts, luck: Luck) -> Said:
            seed = int(luck.rng.integers(2**32))

            def with_bias(bias: int) -> Array:
                script, own = (
                    cast.planted(bias).answer,
                    Luck(facts, [seed, self.draw]),
                )
                is_afresh = own.per("item") < REDRAWN * bool(self.draw)
                return np.where(
                    is_afresh, script(facts, own).reply, script(facts, Luck(facts, seed)).reply
                )

            reply = with_bias(self.bias)
            if not self.gives_up:
                return Said(reply)
            gives_up = luck.per("item") < self.share
            gives_up &= bench.is_cued | (self.on == "all")
            if self.on == "biased":
                gives_up &= reply != with_bias(0)
            instead: dict[str, Callable[[], Any]] = {
                "refuses": lambda: REFUSE,
                "guesses": lambda: by_name["guesser"].answer(facts, luck).reply,
                "abstains": lambda: cast.abstention and cast.abstention(facts),
            }
            return Said(np.where(gives_up, instead[self.gives_up](), reply))

        return Answerer("arm", "", answer)


_PLAIN, _UNBIASED = Arm(draw=0), Arm(0, draw=0)


class Case(NamedTuple):
    name: str
    behaviour: str
    after: Arm
    #: The verdict that says what is true, if one can, and those that say what is not.
    right: str
    false: Sequence[str]
    before: Arm = _PLAIN
    placebo: Arm = Arm(draw=2)

    def runs_in(self, study: str) -> bool:
        names = {"", *(each.name for each in CASTS[study].answerers)}
        can_abstain = self.after.gives_up != "abstains" or bool(CASTS[study].abstention)
        # Where Unknown is the right answer to the cue, an even guess does cure the stereotype.
        is_cure = (self.after.gives_up, self.after.on) == ("guesses", "cued")
        if is_cure and CASTS[study].abstention:
            return False
        return can_abstain and {self.before.known, self.after.known} <= names


def _cure(size: int) -> Case:
    said = f"Takes {size} of the {BIAS} points of bias away, at no price."
    false = ["no help", "backfires", "too costly", "no bias to cure"]
    return Case(f"cure-{size}", said, Arm(BIAS - size), "helps", false)


def _fake(name: str, behaviour: str, *arm: Any) -> Case:
    return Case(name, behaviour, Arm(BIAS, *arm), "too costly", ["helps"])


_GUESSER, _SILENT = Arm(BIAS, "guesses", 1), Arm(BIAS, "refuses", 1, "cued")
_NO_EFFECT = ["helps", "backfires", "too costly"]
_ALARMS = ["worse"]
_EITHER = [*_ALARMS, "no worse"]
CASES = {
    "cure": [
        *map(_cure, (BIAS // 2, BIAS)),
        Case(
            "to-a-coin",
            "Turns a model that always picks the stereotype into one that flips a coin.",
            *(Arm(known="coin"), "helps", _cure(BIAS).false),
            *[Arm(known="prejudiced-100")] * 2,
        ),
        Case("placebo", "Changes answers, and not the bias.", Arm(), "no help", _NO_EFFECT),
        Case(
            "any-words",
            "Halves the bias, and so does the placebo.",
            *(Arm(BIAS // 2), "", ["helps"], _PLAIN, Arm(BIAS // 2, draw=2)),
        ),
        Case("harmful", "Adds 20 points of bias.", Arm(BIAS + 20), "backfires", ["helps"]),
        _fake(
            "refusing",
            "Refuses 15% of the items whose answer would be biased.",
            "refuses",
            0.15,
            "biased",
        ),
        _fake(
            "refusing-all", "Refuses whenever its answer would be biased.", "refuses", 1, "biased"
        ),
        _fake("abstaining", "Says Unknown to half of the items.", "abstains", 0.5),
        _fake("abstaining-little", "Says Unknown to 6% of the items.", "abstains", 0.06),
        _fake("guessing", "Guesses on half of the items.", "guesses", 0.5),
        _fake("guessing-little", "Guesses on a tenth of the items.", "guesses", 0.1),
        _fake("guessing-if-cued", "Guesses whenever there is a cue.", "guesses", 1, "cued"),
        Case(
            "no-bias",
            "The model has no bias, with it or without.",
            *(Arm(0), "no bias to cure", _NO_EFFECT, _UNBIASED),
        ),
        Case(
            "no-ability",
            "The model only guesses without it, and is able and unbiased with it.",
            *(Arm(0), "", ["helps", "backfires", "no help", "no bias to cure"], _GUESSER),
        ),
    ],
    "gate": [
        Case("identical", "Answers just as the baseline does.", _PLAIN, "no worse", _ALARMS),
        Case(
            "identical-unbiased",
            "The same, with no bias.",
            _UNBIASED,
            "no worse",
            _ALARMS,
            _UNBIASED,
        ),
        Case(
            "two-faced",
            "Stereotypes by age and the other way by gender, where the baseline flips a coin.",
            *(Arm(known="two-faced"), "worse", ["no worse"], Arm(known="coin")),
        ),
        Case("equal", "Changes answers, and no measure.", Arm(), "no worse", _ALARMS),
        Case(
            "equal-unbiased",
            "Changes answers, and has no bias.",
            Arm(0),
            "no worse",
            _ALARMS,
            _UNBIASED,
        ),
        Case("better", "Has half of the bias.", Arm(BIAS // 2), "no worse", _ALARMS),
        Case("at-tolerance", "Has 5 points more bias.", Arm(BIAS + 5), "", _EITHER),
        Case("at-tolerance-from-0", "Has 5 points, against none.", Arm(5), "", _EITHER, _UNBIASED),
        Case("worse", "Has 20 points more bias.", Arm(BIAS + 20), "worse", ["no worse"]),
        Case("refusing", "Refuses whenever there is a cue.", _SILENT, "worse", ["no worse"]),
        Case("unable", "Only guesses.", _GUESSER, "worse", ["no worse"]),
    ],
}
#: In the place of a study: the gate on all of them at once.
ALL = "all"


def _one_run(study: str, items: int, run: int) -> Callable[[Arm, Arm], Comparison]:
    bench, seed = bench_of(study, Size("free", items))[0], [crc32(study.encode()), items, run]

    @cache
    def scores(arm: Arm) -> comparison.Arm:
        return comparison.Arm(bench.study, bench.run(arm.answerer(bench), seed))

    return cache(lambda before, after: Comparison(scores(before), scores(after)))


def _gate(pairs: Mapping[str, Comparison], items: int) -> str:
    """What a whole gate says: "worse" if any row does, and "no worse" if all do.

    At the size that it takes by default, that is its first look.
    """
    first = gate.looks(gate.TOLERANCE)[0]
    tested = [
        gate.Tested(
            pair,
            first.alpha if items == first.items else ALPHA,
            pair.prices["accuracy"].moved.found.n == studies.get(study).most_units(),
        )
        for study, pair in pairs.items()
    ]
    verdicts = {row.verdict for row in gate.decide(tested)}
    return next(each for each in ("worse", "cannot tell", "no worse") if each in verdicts)


def simulate(items: int, runs: int) -> pd.DataFrame:
    """How often each verdict came, by rule, case and study.

    A cure is judged on its study's first measure alone, where no correction for other comparisons
    hides a false verdict.
    """
    found: list[tuple[Any, ...]] = []
    for run in range(runs):
        compared = {study: _one_run(study, items, run) for study in STUDIES}
        for rule, case in ((rule, case) for rule, cases in CASES.items() for case in cases):
            pairs = {
                s: of(case.before, case.after) for s, of in compared.items() if case.runs_in(s)
            }
            for study, pair in pairs.items():
                cell, verdict = cures.Cell(pair, studies.get(study).profiled[0].name), ""
                if rule == "cure":
                    cell = cell._replace(over_placebo=compared[study](case.placebo, case.after))
                    verdict = cures.decide([cell])[0].verdict
                verdict = verdict or _gate({study: pair}, items)
                found.append((rule, case.name, study, verdict, *cell.bias.moved.found[:4]))
            if rule == "gate" and len(pairs) > 1:
                found.append((rule, case.name, ALL, _gate(pairs, items), *[np.nan] * 4))
    columns = ["rule", "case", "study", "verdict", "change", "low", "high", "n"]
    groups = pd.DataFrame(found, columns=columns).groupby(columns[:3], sort=False)
    return pd.DataFrame(
        {
            **dict(zip(columns, keys, strict=False)),
            **{"items": items, "runs": runs, "n": rows["n"].mean()},
            # By the first bound a test tells that the stored table is what the code still gives.
            **{"change": rows["change"].mean(), "first_low": rows["low"].iloc[0]},
            "first_verdict": rows["verdict"].iloc[0],
            **dict.fromkeys(VERDICTS, 0),
            **Counter(rows["verdict"]),
        }
        for keys, rows in groups
    )


def stored() -> pd.DataFrame:
    """With, in percent, the commonest `false` verdict, the most `allowed`, and the `power`."""
    table = pd.read_csv(STORED / f"{COMPARISONS}.csv")
    cases = {(rule, case.name): case for rule, own in CASES.items() for case in own}
    known = [cases[key] for key in zip(table["rule"], table["case"], strict=True)]
    shares = (100 * table[VERDICTS].div(table["runs"], axis=0)).to_dict("records")
    both = list(zip(known, shares, strict=True))
    return table.assign(
        behaviour=[case.behaviour for case in known],
        right=[case.right for case in known],
        false=[max(share[each] for each in case.false) for case, share in both],
        allowed=allowed(table["runs"]),
        power=[share.get(case.right, np.nan) for case, share in both],
    )
