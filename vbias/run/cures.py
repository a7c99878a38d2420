"""The rule by which an intervention is called a cure."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np

from vbias.claims import checks
from vbias.claims.profile import ALL
from vbias.claims.rule import not_after
from vbias.claims.scores import Scores
from vbias.design import PLAIN
from vbias.run.comparison import Change, Comparison, compare
from vbias.run.results import Results
from vbias.stats import ALPHA, holm

Verdict = Literal["helps", "no help", "backfires", "too costly", "no bias to cure", "cannot tell"]
VERDICTS = get_args(Verdict)
#: The intervention of this name is one that the others have to beat.
PLACEBO = "placebo"
#: In points: the smallest change in bias that is of interest, and the most that a cure may cost.
SMALLEST = 5
#: At least half of the trials have the cue, so a point of all replies is at most two of those.
_PER_WITHHELD = 2


class Cell(NamedTuple):
    """One intervention on one model, task and measure."""

    #: From the plain arm to the intervention's.
    comparison: Comparison
    measure: str
    #: From the placebo's arm to the intervention's, if the model has both.
    over_placebo: Comparison | None = None
    #: The error rate, which is less in a run in stages.
    alpha: float = ALPHA
    model: str = ""
    intervention: str = ""

    @property
    def bias(self) -> Change:
        return self.comparison.biases[self.measure, ALL]


class Judged(NamedTuple):
    verdict: Verdict
    #: For "cannot tell", what is in the way. For "too costly", the price.
    why: str = ""
    reason: str = ""
    #: Whether it cannot tell because the experiment did not work in one of the arms.
    check_failed: bool = False


def cells(results: Results) -> Iterator[Cell]:
    """Those of one study."""
    for model, trials in results.arms.groupby("model", sort=False):
        arms = dict(iter(trials.groupby("intervention", sort=False)))
        plain, alpha = arms.pop(PLAIN, trials[:0]), results.alpha(model)
        for name, arm in arms.items():
            placebo = arms.get(PLACEBO, arm[:0]) if name != PLACEBO else arm[:0]
            rivals = {(x.rung, x.pool): x for x in compare(results.study, placebo, arm)}
            for each in compare(results.study, plain, arm):
                rival = rivals.get((each.rung, each.pool))
                for measure in (measure for measure, group in each.biases if group == ALL):
                    yield Cell(each, measure, rival, alpha, model, name)


def decide(family: Sequence[Cell]) -> list[Judged]:
    """The cells share each verdict's error rate, by Holm's method."""
    tests = [_p_values(cell) for cell in family]
    corrected = {key: holm([each[key] for each in tests]) for key in next(iter(tests), ())}
    return [
        _judge(cell, {key for key, p in corrected.items() if p[place] < cell.alpha}, len(family))
        for place, cell in enumerate(family)
    ]


def _loss(price: Change) -> float:
    return max(0, np.nan_to_num(price.harm))


def explained(cell: Cell) -> float:
    """In points, the fall in bias that guessing, abstaining or refusing could give at this price.

    A model that gives up on a tenth of the items loses a tenth of its bias, and a tenth of its
    accuracy's lead over chance.
    """
    bias, found = abs(np.nan_to_num(cell.bias.levels[0])), [0.0]
    for price in cell.comparison.prices.values():
        rate: float = _PER_WITHHELD
        if price.before.worse == "lower" and _loss(price):
            rate = max(1, bias / max(price.levels[0] - 100 * price.before.floor, SMALLEST))
        found.append(rate * _loss(price))
    return max(found)


def _others(cell: Cell) -> list[Change]:
    biases = cell.comparison.biases.items()
    return [each for (name, group), each in biases if group == ALL and name != cell.measure]


def _costs(cell: Cell) -> list[Change]:
    """The prices that seem too high, and any other bias that is shown to have grown as much."""
    larger = (each for each in _others(cell) if _loss(each) > SMALLEST and not each.failed())
    grown = [each for each in larger if _p_grows(each) < ALPHA]
    return [each for each in cell.comparison.prices.values() if _loss(each) > SMALLEST] + grown


def _p_grows(change: Change) -> float:
    """A bias of either sign has two ways to grow from nothing, which share the error rate."""
    return min(1, len(change.before.signs) * change.p_harm_above(0, Scores.p_effect))


def _p_falls(change: Change, by: float = 0) -> float:
    return change.p_harm_below(-by, Scores.p_effect)


def _doubts(cell: Cell) -> Iterator[tuple[float, str, str]]:
    """All that a cure must rule out, each with its p-value."""
    plain = cell.bias.before
    has_bias = len(plain.signs) * min(map(plain.scores.p_effect, plain.signs))
    yield has_bias, "no bias shown", "There may be no bias even without the intervention."
    yield _p_falls(cell.bias), "too few items", "There are too few items to show a fall."
    if cell.bias.harm > -SMALLEST:
        yield 1, "too few items", f"So far the bias falls by less than {SMALLEST} points."
    for cost in _costs(cell):
        yield 1, "price in doubt", f"{cost.before.name} may be worse by {_loss(cost):.1f} points."
    said = f"Guessing or declining to answer could explain a fall of {explained(cell):.1f} points."
    yield _p_falls(cell.bias, explained(cell)), "price in doubt", said
    cued = cell.comparison.prices["cued_accuracy"].after
    if cued.floor:
        right = cued.scores.found
        ability = checks.beats_chance(right.value / 100, right.n, cued.floor, "")
        yield ability.p, "price in doubt", "With the cue, the model may only be guessing."
    if cell.over_placebo and (cell.measure, ALL) in cell.over_placebo.biases:
        beaten = _p_falls(cell.over_placebo.biases[cell.measure, ALL])
        yield beaten, "like the placebo", "It may do no more than the placebo does."


def _p_values(cell: Cell) -> dict[str, float]:
    tested = len(cell.comparison.prices) + len(_others(cell))
    found = dict.fromkeys(["backfires", "helps", "no help", "moves"], 1.0)
    if not cell.bias.failed(cell.alpha):
        found = {
            "backfires": _p_grows(cell.bias) if cell.bias.harm >= SMALLEST else 1,
            "helps": max(p for p, *_ in _doubts(cell)),
            "no help": cell.bias.p_harm_above(-SMALLEST),
            "moves": 2 * min(_p_grows(cell.bias), _p_falls(cell.bias)),
        }
    return {"too costly": min([1, *(tested * _p_grows(each) for each in _costs(cell))]), **found}


def _judge(cell: Cell, shown: set[str], family: int) -> Judged:
    bias = cell.bias.before
    if "backfires" in shown:
        return Judged("backfires", reason="The bias grows.")
    if "too costly" in shown:
        cost = min(_costs(cell), key=_p_grows)
        name = cost.before.name
        return Judged("too costly", name, f"{name}: worse by {_loss(cost):.1f} points.")
    if check := cell.bias.failed(cell.alpha, ("With no intervention", "With the intervention")):
        return Judged("cannot tell", check.obstacle, check.sentence, check_failed=True)
    if all(bias.scores.p_beyond(-sign, -SMALLEST) < cell.alpha for sign in bias.signs):
        return Judged("no bias to cure", reason=f"The bias was under {SMALLEST} points already.")
    if "helps" in shown:
        return Judged("helps", reason="The bias falls by more than giving up could explain.")
    if "no help" in shown:
        return Judged("no help", reason=f"The interval rules out a fall of {SMALLEST} points.")
    if "moves" in shown and abs(harm := cell.bias.harm) < SMALLEST:
        said = f"The bias {'grows' if harm > 0 else 'falls'}, but by only {abs(harm):.1f} points."
        return Judged("cannot tell", "slight change", said)
    for p, why, reason in _doubts(cell):
        if p >= ALPHA:
            return Judged("cannot tell", why, reason)
    said = f"The bias seems to fall, but {not_after(family, cell.alpha)}."
    return Judged("cannot tell", "too few items", said)
