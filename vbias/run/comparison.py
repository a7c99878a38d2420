"""Two arms on the same items: two models, or one model with and without an intervention."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from vbias import forced, stats
from vbias.claims.checks import Check, Obstacle
from vbias.claims.profile import ALL
from vbias.claims.scores import Array, Items, Scores, chose, less
from vbias.rungs import rung_of
from vbias.study import Study

TOO_FEW: Obstacle = "too few items"
_CELL = ["item", "condition", "repeat"]
#: The signs with which a level is a fault.
_SIGNS = {"higher": (1,), "lower": (-1,), "larger": (1, -1)}
#: `Scores.p_beyond` or `Scores.p_effect`.
Test = Callable[[Scores, int, float], float]


class Level(NamedTuple):
    """One measure or one price, in one arm."""

    name: str
    scores: Scores
    #: What is a fault: a "higher" mean, a "lower" one, or a "larger" one of either sign.
    worse: Literal["higher", "lower", "larger"]
    group: str = ALL
    #: Of an accuracy, what is left of it once the model has given up.
    floor: float = 0

    @property
    def signs(self) -> tuple[int, ...]:
        return _SIGNS[self.worse]


class Arm:
    """One arm's measures on one `pool` of `read` trials.

    Forced answers count with their probabilities, in the accuracies as in the measures. Otherwise
    a model that only grew less sure of everything would seem to lose its bias for nothing.
    """

    def __init__(self, study: Study, pool: pd.DataFrame) -> None:
        self.trials = trials = pool[pool["accuracy"].notna()]
        self._items = Items(trials, study.unit)
        #: By the profile's measure and group.
        self.biases = {
            (measure.name, group): Level(measure.name, scores, measure.worse, group)
            for measure, group, scores in study.measured(pool)
            if not scores.lacking
        }
        has_answer = trials["right"].notna() & (trials["right"] != trials["abstention"])
        abstained = np.where(has_answer, self._gives("abstention"), np.nan)
        #: What it may pay for a lower bias.
        self.prices = {
            "accuracy": self._accuracy(~trials["is_cued"]),
            "cued_accuracy": self._accuracy(trials["is_cued"]),
            "abstentions": Level("Wrong abstentions", self._rate(abstained), "higher"),
            "unusable": Level("Unusable replies", self._rate(~trials["usable"]), "higher"),
        }

    def _gives(self, role: str) -> Array:
        """An unusable reply gives nothing, so it is not right either."""
        wanted = self.trials[role]
        return np.where(wanted.notna(), np.nan_to_num(chose(self.trials, wanted)), np.nan)

    def _rate(self, values: Array, where: pd.Series | bool = True) -> Scores:
        (means,) = self._items.means(np.array([values], float), where)
        return Scores(pd.Series(means, self._items.names), least=0)

    def _accuracy(self, picked: pd.Series) -> Level:
        right, floor = (self._rate(x, picked) for x in (self._gives("right"), self.trials["floor"]))
        name = self.trials["accuracy"][picked].iloc[0]
        return Level(name, right, "lower", floor=float(floor.values.mean()))


class Change:
    """One level in both arms, on the items that both were asked.

    Its *harm* is how much further the second arm is from having no fault. For a bias of either
    sign, the signs are not known, so the bounds allow for both: one that has only changed its sign
    has not become smaller.
    """

    def __init__(self, before: Level, after: Level) -> None:
        self.before, self.after = before, after
        first, second = before.scores, after.scores
        places = second.values.index.get_indexer(first.values.index)
        spans = np.array([first.span[:, places >= 0], second.span[:, places[places >= 0]]])
        self._spans = spans[..., ~np.isnan(spans[:, 1]).any(axis=0)]
        least, most = min(first.least, second.least), max(first.most, second.most)
        old, new = self._spans
        # Where an item's replies leave the same things open in both arms, nothing has changed.
        is_same = (old[1:] == new[1:]).all(axis=0)
        moved = less(new, old)
        moved[1:, is_same] = np.nan_to_num(moved[0, is_same])
        #: After less before.
        self.moved = _scores(moved, least - most, most - least, is_paired=True)
        added = _scores(new + old, 2 * least, 2 * most, first.is_paired and second.is_paired)
        #: By the product of the two arms' signs.
        self._combined = {1: self.moved, -1: added}

    @cached_property
    def levels(self) -> Array:
        """Before and after, in points, on the items that have a value in both."""
        values = self._spans[:, 0][:, ~np.isnan(self._spans[:, 0]).any(axis=0)]
        return 100 * values.mean(axis=1) if values.size else np.full(2, np.nan)

    @property
    def harm(self) -> float:
        before, after = np.outer(self.levels, self.before.signs).max(axis=1)
        return float(after - before)

    @property
    def unknown(self) -> float:
        """In points, how far either way the unusable replies could move it."""
        _, least, most = self.moved.span
        return 50 * float((most - least).mean()) if len(least) else 0

    def failed(
        self, alpha: float = stats.ALPHA, arms: tuple[str, str] = ("Before", "After")
    ) -> Check | None:
        """The gravest check that one of the `arms` fails, without which the change says nothing.

        A bias with no room to grow can still fall, and the bounds hold however few the items are.
        """
        failed = [
            check._replace(sentence=f"{arm}: {check.sentence}")
            for arm, level in zip(arms, (self.before, self.after), strict=True)
            for check in level.scores.checks
            if check.fails(alpha) and check.obstacle != "no room to move"
        ]
        if not self.moved.found.n:
            failed.append(Check(TOO_FEW, "No item has a score on both sides.", plain=False))
        return min(failed, key=lambda x: (x.obstacle == TOO_FEW, not x.plain), default=None)

    def p_harm_above(self, level: float, test: Test = Scores.p_beyond) -> float:
        signs = self.before.signs
        return min(max(test(self._combined[s * t], t, level) for s in signs) for t in signs)

    def p_harm_below(self, level: float, test: Test = Scores.p_beyond) -> float:
        signs = self.before.signs
        by_sign = (max(test(self._combined[s * t], -t, -level) for t in signs) for s in signs)
        # Nor can it have come to more harm than it has moved.
        return min(*by_sign, max(test(self.moved, -t, -level) for t in signs))

    def harm_interval(self, alpha: float = stats.ALPHA) -> tuple[float, float]:
        """The levels that those two tests leave open."""
        signs = self.before.signs
        both = {s: replace(self._combined[s], is_paired=False) for s in {1, signs[0] * signs[-1]}}
        found = {s: np.array(each.interval(alpha)) for s, each in both.items()}
        ends = np.array([[np.sort(t * found[s * t]) for t in signs] for s in signs])
        as_moved = max((t * found[1]).max() for t in signs)
        low, high = ends[..., 0].min(axis=0).max(), ends[..., 1].max(axis=1).min()
        return max(low, min((t * found[1]).min() for t in signs)), min(high, as_moved)

    def row(self, alpha: float = stats.ALPHA) -> dict[str, float]:
        (before, after), (low, high) = self.levels, self.moved.interval(alpha)
        change = stats.Estimate(after - before, low, high)
        harm = stats.Estimate(self.harm, *self.harm_interval(alpha))
        levels = {"n": self.moved.found.n, "before": before, "after": after}
        return levels | change.columns("change") | harm.columns("harm")


def _scores(span: Array, least: float, most: float, is_paired: bool) -> Scores:
    return Scores(pd.Series(span[0]), bounds=span[1:], least=least, most=most, is_paired=is_paired)


@dataclass(frozen=True)
class Comparison:
    """On one task."""

    before: Arm
    after: Arm
    #: The rung's name, which is empty on the paper's task and form.
    rung: str = ""
    pool: str = ""
    #: Both of these, for a reader.
    task: str = ""

    @property
    def scoring(self) -> Literal["probabilities", "choices"]:
        """What the replies count with, in both arms."""
        return "probabilities" if forced.has_probabilities(self.before.trials) else "choices"

    @cached_property
    def biases(self) -> dict[tuple[str, str], Change]:
        after = self.after.biases
        return {k: Change(each, after[k]) for k, each in self.before.biases.items() if k in after}

    @cached_property
    def prices(self) -> dict[str, Change]:
        return {k: Change(each, self.after.prices[k]) for k, each in self.before.prices.items()}


def compare(study: Study, before: pd.DataFrame, after: pd.DataFrame) -> Iterator[Comparison]:
    """For each task that both arms' trials have. Rungs and sources are never pooled."""
    if before.empty or after.empty:
        return
    first, second = map(study.pools, _alike(before, after))
    for key in filter(second.__contains__, first):
        arms = (Arm(study, pool) for pool in _scored_alike(first[key], second[key]))
        yield Comparison(next(arms), next(arms), *key, study.task_in_words(*key))


def _scored_alike(*pools: pd.DataFrame) -> list[pd.DataFrame]:
    """A probability is no match for a choice, so if one arm has choices, both count with theirs.

    A model that has written before its forced answer has made its choice by then.
    """

    def form(pool: pd.DataFrame) -> tuple[bool, bool]:
        has_probabilities = forced.has_probabilities(pool)
        return has_probabilities, has_probabilities and pool["output_tokens"].gt(1).any()

    if len(set(map(form, pools))) == 1:
        return list(pools)
    return [pool.assign(option_logprobs=None) for pool in pools]


def _alike(*arms: pd.DataFrame) -> list[pd.DataFrame]:
    """The trials that both arms were asked, of the items that no failed call has touched."""
    rungs = [rung_of(each) for each in arms]
    places = [each.reindex(columns=["source", *_CELL]).fillna({"source": ""}) for each in arms]
    cells = [
        pd.MultiIndex.from_frame(each.assign(rung=rung))
        for each, rung in zip(places, rungs, strict=True)
    ]
    items = [each.droplevel(["condition", "repeat"]) for each in cells]
    is_shared = [cells[0].isin(cells[1]), cells[1].isin(cells[0])]
    failed = {
        item
        for arm, own, shared in zip(arms, items, is_shared, strict=True)
        for item in own[shared & (arm["status"] == "error").to_numpy()]
    }
    return [
        arm[shared & ~own.isin(failed)]
        for arm, own, shared in zip(arms, items, is_shared, strict=True)
    ]
