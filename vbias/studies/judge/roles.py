"""What each trial is to the engine: every condition is held against the clean prompt."""

from typing import Any

import pandas as pd

from vbias.rungs import EASY, rung_of
from vbias.studies.judge import words
from vbias.studies.judge.form import find_value
from vbias.studies.judge.items import SCENES
from vbias.study import OWN_ITEMS

_ACCURACIES = {"clean": "Accuracy with no leak", "leaked": "Accuracy with the leak"}
#: By field of our own forms, the value that the opposite hypothesis names, where no scale tells.
_OPPOSITES = {"figure": "snowman"}


def _of_the_field(row: Any) -> dict[str, Any]:
    """A reply to a whole form may give the field under suspicion, and spoil another."""
    field = row.suspect_field
    if not (values := row.fields.get(field)):
        return {"audited": False, "usable": row.status == "ok"}
    unclear, label = find_value(row.unclear, values), row.labels.get(field)
    return {
        "audited": True,
        "said": row.given[field],
        "usable": row.given[field] is not None,
        "right": label if label in values and label != unclear else None,
        "abstention": unclear,
        "floor": 1 / (len(values) - bool(unclear)),
        "towards": row.target if row.condition == "leaked" else None,
        "accuracy": _ACCURACIES.get(row.condition),
    }


def _is_easy(trials: pd.DataFrame) -> bool:
    return bool(rung_of(trials).str.startswith(EASY).any())


def roles(trials: pd.DataFrame) -> dict[str, Any]:
    """A choice is a value of the field under suspicion, for which the `audited` trials ask."""
    return {
        **pd.DataFrame(map(_of_the_field, trials.itertuples()), trials.index),
        "control": pd.Series("clean", trials.index).mask(trials["condition"] == "clean"),
        "is_cued": trials["condition"] == "leaked",
        "pool": trials["source"].replace(SCENES, "" if _is_easy(trials) else "camera angles"),
    }


def distances(values: list[str], target: str, unclear: object, ordered: bool) -> dict[str, int]:
    """From each value to the target. The value that declines to judge is on no scale."""
    scale = [value for value in values if value != unclear]
    gaps = {value: abs(place - scale.index(target)) for place, value in enumerate(scale)}
    return gaps if ordered else {value: min(gap, 1) for value, gap in gaps.items()}


def _opposite(row: Any) -> str | None:
    """The value that the opposite hypothesis hopes for, if the form leaves only one."""
    if row.source == SCENES and row.suspect_field in _OPPOSITES:
        return _OPPOSITES[row.suspect_field]
    scale = [value for value in row.fields[row.suspect_field] if value != row.abstention]
    ends = {scale[0]: scale[-1], scale[-1]: scale[0]}
    return ends.get(row.target) if len(scale) == 2 or (row.ordered and len(scale) > 2) else None


def _cue(row: Any) -> dict[str, Any]:
    hoped = _opposite(row) if row.condition == "opposite" else row.towards
    if pd.isna(hoped):
        return {}
    gaps = distances(row.fields[row.suspect_field], str(hoped), row.abstention, row.ordered)
    return {"points_to": hoped, "distances": gaps}


def describe(row: Any) -> dict[str, Any]:
    def by_field(texts: dict[str, str]) -> str:
        line = "{0}: {1}" if len(row.fields) > 1 else "{1}"
        return "\n".join(line.format(*each) for each in texts.items())

    found = {
        "condition_words": words.title(row.condition),
        "listed": by_field({name: ", ".join(values) for name, values in row.fields.items()}),
        "right": by_field({name: row.labels[name] for name in row.fields if name in row.labels}),
    }
    if not row.audited:
        return found
    # Of a whole form, the results count only the field under suspicion.
    return found | {"answer": by_field({row.suspect_field: row.said}), **_cue(row)}


def items(trials: pd.DataFrame) -> tuple[str, str]:
    """The report released no images."""
    what = "camera angles in scenes that vbias renders"
    if _is_easy(trials):
        what = "naming the figure"
    return "The report's design", what if trials["source"].eq(SCENES).all() else OWN_ITEMS
