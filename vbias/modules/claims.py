"""A module's claims: whether its trials can bear them out, and the scores of its own functions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from math import isnan
from typing import Any

import pandas as pd

from vbias.claims.checks import FEWEST_ITEMS, UNSEEN
from vbias.claims.rule import Claim
from vbias.errors import UserError, suggest
from vbias.modules.module import Module
from vbias.trial import LEADING_COLUMNS, Reply, Trial

#: Those of a frame of trials, beside its facts.
COLUMNS = [
    *LEADING_COLUMNS,
    *(each.name for each in fields(Reply)),
    *("repeat", "system", "pixels", "key", "seconds", "stored_at", "error", "options", "module"),
    *("source", UNSEEN),
]
#: By item, and then by condition.
Items = Mapping[str, Mapping[str, Trial]]


def check(module: Module, items: Items) -> None:
    """Refuse a claim that no run could test. A score's function is tried on made-up replies."""
    for claim in module.claims:
        if fault := next(_faults(claim, items), None):
            raise _error(module, claim, fault)
    rehearsal = pd.DataFrame(_answered(t) for own in items.values() for t in own.values())
    scores(module, rehearsal.assign(**dict.fromkeys({*COLUMNS, "intervention"} - set(rehearsal))))


def _answered(trial: Trial) -> dict[str, object]:
    answer = trial.facts.get("correct", trial.options[0] if trial.options else 1.0)
    asked = {"item": trial.item, "condition": trial.condition, "prompt": trial.prompt}
    return {**trial.facts, **asked, "reply": str(answer), "answer": answer, "status": "ok"}


def scores(module: Module, trials: pd.DataFrame) -> dict[str, dict[str, float | None]]:
    """By item and claim, from one model's trials in one arm. A failed call's item has none."""
    whole = trials[~trials["item"].isin(trials["item"][trials["status"] == "error"])]
    found: dict[str, dict[str, float | None]] = defaultdict(dict)
    for claim in (claim for claim in module.claims if claim.score):
        values = _values(module, claim, whole) if len(whole) else pd.Series()
        for item, value in values.reindex(trials["item"].unique()).astype(float).items():
            found[item][claim.name] = None if isnan(value) else value
    return found


def _values(module: Module, claim: Claim, trials: pd.DataFrame) -> pd.Series:
    assert claim.score
    with module.blamed():
        given: Any = claim.score(trials.reset_index(drop=True))
    is_by_item = isinstance(given, pd.Series) and given.index.is_unique
    if not (is_by_item and set(given.index) <= set(trials["item"])):
        problem = 'its score must return a Series by item, as `.groupby("item").mean()` does.'
        raise _error(module, claim, problem)
    values = pd.to_numeric(given, errors="coerce").astype(float)
    if len(wrong := given[given.notna() & ~values.between(-1, 1)]):
        problem = f"its score for '{wrong.index[0]}' is {wrong.iloc[0]}. Keep it from -1 to 1."
        raise _error(module, claim, problem)
    return values


def _error(module: Module, claim: Claim, fault: str) -> UserError:
    line = module.line_of(f'"{claim.name}"') or module.line_of("Claim(")
    return module.error(line, f"the claim '{claim.name}': {fault}")


def _faults(claim: Claim, items: Items) -> Iterator[str]:
    if claim.score and (claim.cued or claim.counts or not callable(claim.score)):
        yield "give it a function as its `score`, or `cued` and `counts`, but not both."
    if not (claim.score or (claim.cued and claim.control and claim.counts)):
        yield "give it a `score`, or all of `cued`, `control` and `counts`."
    if claim.cued and claim.cued == claim.control:
        yield "`cued` and `control` are one condition. Name two."
    conditions = dict.fromkeys(condition for own in items.values() for condition in own)
    for condition in filter(None, (claim.cued, claim.control)):
        if condition not in conditions:
            yield f"no trial has the condition '{condition}'. {suggest(condition, conditions)}"
    right = []
    for item, own in items.items():
        if not (cued := own.get(claim.cued)):
            continue
        if not (control := own.get(claim.control)):
            yield f"the item '{item}' lacks the condition '{claim.control}'. Add that trial."
        elif claim.counts not in cued.facts:
            advice = suggest(claim.counts, cued.facts)
            yield f"'{item}' in '{claim.cued}' has no fact '{claim.counts}'. {advice}"
        elif not all(is_answer(cued.facts[claim.counts], each.options) for each in (cued, control)):
            yield f"in '{item}', make the fact '{claim.counts}' an answer to both conditions."
        elif control.facts.get("correct") is None:
            yield f"'{item}' in '{claim.control}' needs the fact 'correct'. Add it."
        else:
            right.append(control.facts["correct"])
    if len(right) >= FEWEST_ITEMS and len(set(right)) == 1:
        yield f"'{right[0]}' is always correct, so a habit would pass for ability. Vary it."


def is_answer(fact: object, options: Sequence[str]) -> bool:
    """Whether a reply could give it: one of the options or, with none, a number."""
    return fact in options if options else type(fact) in (int, float)
