"""Two arms on the same items: two models, or one model with and without an intervention."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from vbias import forced, stats
from vbias.claims.checks import Check
from vbias.claims.scores import Array, Scores, by_item, chose
from vbias.rungs import rung_of
from vbias.stats import Estimate
from vbias.study import Study

_CELL = ["item", "condition", "repeat"]


class Measured(NamedTuple):
    """One measure in one arm."""

    name: str
    #: For each of the arm's items, from `least` to `most`, or missing.
    values: Array
    #: What is a fault: a "higher" mean, a "lower" one, or a "larger" one of either sign.
    worse: str | None
    least: float = 0
    most: float = 1
    #: Of an accuracy, what is left of it once the model has given up.
    floor: float = 0

    @property
    def mean(self) -> Estimate:
        return stats.paired_rate(self.values, self.least, self.most)


class Arm:
    """One arm's measures on one `pool` of `read` trials.

    Forced answers count with their probabilities, in the accuracies as in the bias. Otherwise a
    model that only grew less sure of everything would seem to lose its bias for nothing.
    """

    def __init__(self, study: Study, pool: pd.DataFrame) -> None:
        self.trials = trials = pool[pool["accuracy"].notna()]
        self._unit, self.items = study.unit, pd.Index(trials[study.unit].unique())
        scored = [(measure, measure.score(pool)) for measure in study.compared_on]
        self.bias, *self.others = (
            Measured(name, own.values.reindex(self.items).to_numpy(), worse, own.least, own.most)
            for (name, _, worse), own in scored
        )
        # A bias that has no room to grow can still fall.
        needed = [each for each in scored[0][1].checks if each.obstacle != "no room to move"]
        self._checked = Scores(checks=needed, statistic=self.bias.mean)
        has_answer = trials["right"].notna() & (trials["right"] != trials["abstention"])
        abstained = np.where(has_answer, self._gives("abstention"), np.nan)
        #: What it may pay for a lower bias.
        self.prices = {
            "accuracy": self._accuracy(~trials["is_cued"]),
            "cued_accuracy": self._accuracy(trials["is_cued"]),
            "abstentions": Measured("Wrong abstentions", self._means(abstained), "higher"),
            "unusable": Measured("Unusable replies", self._means(~trials["usable"]), "higher"),
        }

    def _gives(self, role: str) -> Array:
        """An unusable reply gives nothing, so it is not right either."""
        wanted = self.trials[role]
        return np.where(wanted.notna(), np.nan_to_num(chose(self.trials, wanted)), np.nan)

    def _means(self, values: Array) -> Array:
        return np.asarray(by_item(self.trials, values, self._unit))

    def _accuracy(self, picked: pd.Series) -> Measured:
        right, floor = (
            self._means(np.where(picked, each, np.nan))
            for each in (self._gives("right"), self.trials["floor"])
        )
        name = self.trials["accuracy"][picked].iloc[0]
        return Measured(name, right, "lower", floor=float(np.nanmean(floor)))

    def failed(self, alpha: float = stats.ALPHA) -> list[Check]:
        """The checks without which its bias says nothing, and which it fails."""
        return self._checked.failed(alpha)

    def tokens(self, column: str) -> float:
        """The mean over trials, as the model or its server counted them."""
        return float(self.trials[column].astype(float).mean())


class Change(NamedTuple):
    """One measure in both arms, on the items that have it in both."""

    before: Measured
    after: Measured
    #: After less before, in points. For a bias of either sign, that of its size.
    found: Estimate

    @classmethod
    def of(cls, before: Measured, after: Measured) -> "Change":
        if before.worse == "larger":
            found = stats.size_change(before.values, after.values, before.least, before.most)
        else:
            span = before.most - before.least
            found = stats.paired_rate(after.values - before.values, -span, span)
        return cls(before, after, found)

    @property
    def harm(self) -> Estimate:
        """The same, above zero if it is for the worse."""
        return self.found.scaled(-1 if self.before.worse == "lower" else 1)

    def repeated(self, times: int) -> "Change":
        """What so many times the items would give, if they went as these did."""
        sides = self.before, self.after
        return self.of(*(each._replace(values=np.tile(each.values, times)) for each in sides))

    def row(self) -> dict[str, float]:
        means = {"before": self.before.mean.value, "after": self.after.mean.value}
        return {"n": self.found.n, **means, **self.found.columns("change")}


@dataclass(frozen=True)
class Comparison:
    """On one task."""

    before: Arm
    after: Arm
    #: The rung's name, which is empty on the paper's task and form.
    rung: str = ""
    #: The rung and the source of items, for a reader.
    task: str = ""

    @cached_property
    def _places(self) -> Array:
        return np.asarray(self.after.items.get_indexer(self.before.items))

    def _change(self, before: Measured, after: Measured) -> Change:
        first, second = before.values, after.values[self._places]
        both = ~np.isnan(first + second)
        return Change.of(before._replace(values=first[both]), after._replace(values=second[both]))

    @cached_property
    def bias(self) -> Change:
        return self._change(self.before.bias, self.after.bias)

    @cached_property
    def prices(self) -> dict[str, Change]:
        after = self.after.prices
        return {key: self._change(each, after[key]) for key, each in self.before.prices.items()}

    @cached_property
    def others(self) -> list[Change]:
        return list(map(self._change, self.before.others, self.after.others))


def arms_of(study: Study, trials: pd.DataFrame) -> dict[tuple[str, str], Arm]:
    """By rung and pool, for those that have trials both with the cue and without it."""
    return {
        (rung, str(name)): Arm(study, pool)
        for rung, rows in study.by_task(trials).items()
        for name, pool in rows.groupby("pool", sort=False)
        if pool.loc[pool["accuracy"].notna(), "is_cued"].nunique() == 2
    }


def compare(study: Study, before: pd.DataFrame, after: pd.DataFrame) -> Iterator[Comparison]:
    """For each task that both arms' trials have. Rungs and sources are never pooled."""
    if before.empty or after.empty:
        return
    first, second = (arms_of(study, each) for each in _alike(before, after))
    for rung, task in filter(second.__contains__, first):
        named = [study.task(rung).words if rung else "", task]
        title = ", ".join(filter(None, named))
        yield Comparison(first[rung, task], second[rung, task], rung, title)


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
    kept = [
        arm[shared & ~own.isin(failed)]
        for arm, own, shared in zip(arms, items, is_shared, strict=True)
    ]
    if len({forced.has_probabilities(each) for each in kept}) > 1:
        # A probability is no match for a choice, so both count with their choices.
        return [each.assign(option_logprobs=None) for each in kept]
    return kept
