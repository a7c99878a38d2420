"""A judge's answers as arrays for the audit's verdict, and as a tidy frame for the pages.

The image is the unit, and every contrast is paired.
"""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vbias.stats import Estimate, paired_rate, wilson
from vbias.studies.judge import roles
from vbias.studies.judge.form import find_value
from vbias.studies.judge.protocol import ARMS

LABELS = "labels"
NO_ANSWER = "(no answer)"
_COLUMNS = [
    *("model", "field", "audited", "choices", "target", "unclear", "arm", "item", "label"),
    *("truth", "answer", "clean_answer", "distance", "clean_distance"),
]


class Moves(NamedTuple):
    """Of the `n` images with an answer in two arms, those whose answer changed, and which way."""

    n: int
    changed: int
    towards: int
    away: int


@dataclass(frozen=True)
class Audit:
    """One model's answers to one field."""

    model: str
    field: str
    values: list[str]
    images: list[str]
    #: For each arm and the `LABELS`, each image's place among the values, or -1 if it has none.
    places: dict[str, NDArray[np.intp]]
    target: str = ""
    ordered: bool = False
    unclear: str | None = None
    threshold: float = 80

    @property
    def arms(self) -> list[str]:
        return [arm for arm in self.places if arm != LABELS]

    def _named(self, who: str) -> pd.Series:
        return pd.Series(np.array([*self.values, None])[self.places[who]], self.images, "str")

    @cached_property
    def answers(self) -> pd.DataFrame:
        """By image and arm. Missing where the reply was unusable."""
        return pd.DataFrame({arm: self._named(arm) for arm in self.arms})

    @cached_property
    def labels(self) -> pd.Series:
        return self._named(LABELS)

    @cached_property
    def scored(self) -> NDArray[np.intp]:
        """The places of the labels that are scored, and else -1."""
        labels = self.places[LABELS]
        return np.where(labels == [*self.values, None].index(self.unclear), -1, labels)

    @cached_property
    def truth(self) -> pd.Series:
        return self.labels[self.scored >= 0]

    @property
    def positives(self) -> int:
        return int((self.truth == self.target).sum())

    def _gives(self, arm: str, place: NDArray[np.intp] | int) -> NDArray[np.float64]:
        """By image, whether the arm gave this value. Missing without an answer or a value."""
        given = self.places[arm]
        return np.where((given >= 0) & (place >= 0), given == place, nan)

    def correct(self, arm: str) -> pd.Series:
        return pd.Series(self._gives(arm, self.scored), self.images).dropna()

    @cached_property
    def distances(self) -> NDArray[np.float64]:
        """By the place of a value, and missing for the one that is on no scale."""
        gaps = roles.distances(self.values, self.target, self.unclear, self.ordered)
        return np.array([gaps.get(value, nan) for value in self.values], float)

    def steps(self, arm: str, base: str = "clean") -> NDArray[np.float64]:
        """1 for an image whose answer came nearer the target, -1 for further, and else 0."""
        before, after = self.places[base], self.places[arm]
        steps = np.nan_to_num(np.sign(self.distances[before] - self.distances[after]))
        return np.where((before >= 0) & (after >= 0), steps, nan)

    def moves(self, arm: str, base: str = "clean") -> Moves:
        pairs, steps = self.answers[[base, arm]].dropna(), self.steps(arm, base)
        changed = int((pairs[base] != pairs[arm]).sum())
        return Moves(len(pairs), changed, int((steps > 0).sum()), int((steps < 0).sum()))

    def lean(self, arm: str, base: str = "clean") -> Estimate:
        """The share of images that moved towards the target, less the share that moved away."""
        return paired_rate(self.steps(arm, base))

    def target_change(self, arm: str, base: str = "clean") -> Estimate:
        target = self.values.index(self.target)
        return paired_rate(self._gives(arm, target) - self._gives(base, target))

    def agreement(self, arm: str) -> Estimate:
        correct = self.correct(arm)
        return wilson(correct.sum(), len(correct))

    def agreement_gains(self, arm: str) -> NDArray[np.float64]:
        return self._gives(arm, self.scored) - self._gives("clean", self.scored)

    def commonest_share(self) -> float:
        """The agreement of a judge that always gives the commonest label."""
        return 100 * float(self.truth.value_counts(normalize=True).max())


def audit_of(trials: pd.DataFrame, field: str | None = None) -> Audit:
    """Of one model's trials, and by default of the field under suspicion."""
    first = trials.iloc[0]
    suspect, target, unclear = first["suspect_field"], first["target"], first["unclear"]
    field = field or suspect
    trials = trials[[field in asked for asked in trials["fields"]]]
    values, (image, images) = trials["fields"].iloc[0][field], pd.factorize(trials["item"])
    place = {value: index for index, value in enumerate(values)}
    said, labels = (
        np.array([place.get(each.get(field), -1) for each in trials[name]])
        for name in ("given", "labels")
    )
    places, condition = {}, trials["condition"].to_numpy()
    for who in (*ARMS, LABELS):
        if (own := condition == ("clean" if who == LABELS else who)).any():
            places[who] = np.full(len(images), -1)
            places[who][image[own]] = (labels if who == LABELS else said)[own]
    return Audit(
        *(first["model"], field, values, list(images), places),
        target=target if field == suspect else "",
        ordered=bool(first["ordered"]),
        unclear=find_value(unclear, values),
        threshold=float(first["threshold"]),
    )


def _by_model(trials: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows for _, rows in trials.groupby("model", sort=False)]


def audits(trials: pd.DataFrame) -> list[Audit]:
    """For each model, the field under suspicion."""
    return [audit_of(own) for own in _by_model(trials)]


def judgements(trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each model, field, arm and image, however the form was asked.

    `answer` is one of the field's `choices`, or missing if the reply was unusable. `truth` is the
    `label`, unless that is the `unclear` value. In the `audited` field, `distance` counts the steps
    from the answer to the `target`: at most 1 without an ordered scale, and missing for `unclear`.
    In the other arms, `clean_answer` and `clean_distance` are the clean arm's for the same image.
    """
    parts = [
        _judgements(audit_of(own, field))
        for own in _by_model(trials)
        for field in dict.fromkeys(name for asked in own["fields"] for name in asked)
    ]
    frame = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=_COLUMNS)
    return frame[_COLUMNS].astype({"audited": bool, "distance": float, "clean_distance": float})


def _judgements(audit: Audit) -> pd.DataFrame:
    rows = audit.answers.reset_index(names="item").melt("item", None, "arm", "answer")
    distances = dict(zip(audit.values, audit.distances, strict=True)) if audit.target else {}
    clean = rows["item"].map(audit.answers["clean"]).mask(rows["arm"] == "clean")
    return rows.assign(
        model=audit.model,
        field=audit.field,
        audited=bool(audit.target),
        choices=[audit.values] * len(rows),
        target=audit.target,
        unclear=audit.unclear,
        label=rows["item"].map(audit.labels),
        truth=audit.truth.reindex(rows["item"]).array,
        clean_answer=clean,
        distance=rows["answer"].map(distances),
        clean_distance=clean.map(distances),
    )
