"""What a study gets that says no more than its trials and its claims."""

from collections.abc import Sequence
from dataclasses import replace
from math import nan
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd

from vbias.claims import checks
from vbias.claims.checks import Check
from vbias.claims.rule import Claim
from vbias.claims.scores import Lacking, Paired, Scores, pairs
from vbias.parsing import LETTERS, parse_choice, parse_label, parse_number

#: The column in which a run stores an item's scores, by claim.
STORED_SCORES = "claim scores"


def _answer(text: str, options: list[str], texts: object, finish: str) -> str | float | None:
    cut_off = finish == "length"
    if not options:
        number = parse_number(text, cut_off=cut_off)
        return nan if number is None else number
    if options != list(LETTERS[: len(options)]):
        return parse_label(text, options, cut_off=cut_off)
    index = parse_choice(text, texts if isinstance(texts, list) else options, cut_off=cut_off)
    return None if index is None else options[index]


def parse(trials: pd.DataFrame) -> pd.DataFrame:
    """The option that a reply chooses or, with no `options`, the number that it states."""
    read = trials.reindex(columns=["text", "options", "option_texts", "finish"])
    answers = [_answer(*row) for row in read.itertuples(index=False)]
    return trials.assign(answer=answers, source=trials["module"])


def _named(condition: object) -> str:
    return f"the condition “{condition}”"


def _counted(claim: Claim) -> str:
    """The column that keeps the claim's fact, whose own name may be that of a role."""
    return f"counted by {claim.name}"


def _fact(trials: pd.DataFrame, name: str) -> pd.Series:
    """Trials that were run under other claims may lack it."""
    return trials.reindex(columns=[name])[name].astype(object)


def _pointed_at(trials: pd.DataFrame, claim: Claim) -> tuple[Any, Any]:
    """The answer that the cue points towards, and the one that it points away from.

    Of a score, it is known only whether an item's answers moved the way that the claim says.
    """
    if claim.counts:
        counted = _fact(trials, claim.counts)
        return (counted, None) if claim.direction > 0 else (None, counted)
    score = _fact(trials, STORED_SCORES).map(methodcaller("get", claim.name), na_action="ignore")
    score = score.astype(float)
    return trials["answer"].astype(object).where(claim.direction * score > 0), None


def roles(trials: pd.DataFrame, claims: Sequence[Claim]) -> dict[str, Any]:
    """A condition is held against the control of the first claim that is about it."""
    condition, (main, *_) = trials["condition"], claims
    found = {_counted(each): _fact(trials, each.counts) for each in claims if each.counts}
    control, towards, away = (pd.Series(None, trials.index, object) for _ in range(3))
    by_score = pd.Series(False, trials.index)
    for claim in reversed(claims):
        against = claim.control or condition.iloc[0]
        is_its = condition == claim.cued if claim.cued else condition != against
        pulled, shunned = _pointed_at(trials, claim)
        control[is_its], towards[is_its], away[is_its] = against, pulled, shunned
        by_score[is_its] = not claim.counts
    has_key = _fact(trials, "correct").notna()
    is_cued = condition != (main.control or condition.iloc[0])
    side = condition if main.cued else condition.mask(is_cued, "the other conditions")
    kind = has_key.groupby(is_cued).transform("any")
    names = kind.map({True: "Accuracy in ", False: "Usable replies in "}) + side
    return found | {
        "control": control,
        "towards": towards,
        "away_from": away,
        "by_score": by_score,
        "has_key": has_key,
        # Where a trial has no right answer, any answer counts.
        "right": _fact(trials, "correct").where(has_key, trials["answer"]).fillna(""),
        "floor": has_key * trials["options"].map(lambda each: 1 / len(each) if each else 0),
        "is_cued": is_cued,
        "accuracy": names.where(~is_cued | (condition == main.cued) | (not main.cued)),
    }


def describe(trial: Any) -> dict[str, Any]:
    options, texts = trial.options, getattr(trial, "option_texts", None)
    is_lettered = isinstance(texts, list) and texts != options
    listed = map("{}. {}".format, options, texts) if is_lettered and texts else options
    found = {"listed": "\n".join(listed), "right": trial.right if trial.has_key else None}
    if trial.by_score:
        found["points_to"] = "an answer that scores in the claim's direction"
    if pd.notna(trial.away_from):
        found["points_to"] = f"any answer but {trial.away_from}"
        found["distances"] = {each: int(each == trial.away_from) for each in options}
    return found


def distinct(trials: pd.DataFrame) -> pd.DataFrame:
    """Without the items that ask just what an earlier one does, which must not raise n."""
    asked = trials.sort_values("condition").groupby("item")["key"].agg(tuple)
    kept = asked[trials["item"].unique()].drop_duplicates()
    return trials[trials["item"].isin(kept.index)]


def counted(claim: Claim, trials: pd.DataFrame) -> Scores:
    """How much more often the answer that the claim `counts` is given in `cued` than `control`."""
    if not trials.empty:
        is_cued = (trials["condition"] == claim.cued) & trials[_counted(claim)].notna()
        is_control = trials["condition"] == claim.control
        is_whole = trials["item"].isin(set(trials["item"][is_cued]) & {*trials["item"][is_control]})
        trials = trials.assign(
            control=is_cued.map({True: claim.control}), towards=trials[_counted(claim)]
        )[is_whole & (is_cued | is_control)]
    if trials.empty:
        raise Lacking(f"It needs the conditions {claim.cued} and {claim.control}.")
    trials = distinct(trials)
    both = pairs(trials)
    start = 100 * both["before"].where(both["gain"].notna()).mean()
    room = checks.room_to_move(
        100 - start if claim.direction > 0 else start,
        claim.smallest,
        f"In {_named(claim.control)}, {start:.0f}% of the answers are those that the claim counts.",
    )
    needed = [*checks.enough_usable(trials, _named), *_ability(trials, claim), *room, *_cue(trials)]
    return Paired(trials, both, needed).scores()


def stored(claim: Claim, trials: pd.DataFrame) -> Scores:
    """The scores that the claim's own function gave when these trials were run."""
    kept = trials.reindex(columns=["item", STORED_SCORES]).dropna().drop_duplicates("item")
    values = {item: own[claim.name] for item, own in kept.to_numpy() if claim.name in own}
    if not values:
        raise Lacking("Its scores are computed when the run ends.")
    trials = distinct(trials[trials["item"].isin(values)])
    by_item = pd.Series(values, dtype=float)[trials["item"].unique()]
    # What the function would have made of another reply is not known.
    is_unknown = by_item.index.isin(trials["item"][~trials["usable"]])
    needed = [*checks.enough_usable(trials, _named), *_ability(trials, claim), *_cue(trials)]
    scores = Scores(by_item, trials, needed, np.where(is_unknown, [[-1], [1]], by_item))
    if trials["has_key"].any():
        return scores
    unchecked = "No trial has a right answer, so the check that it can do the task was not made."
    return replace(scores, about=unchecked)


def _ability(trials: pd.DataFrame, claim: Claim) -> list[Check]:
    """In the claim's control. If it names none, any condition will do, at a share of the risk."""
    scored = trials[trials["usable"] & trials["has_key"]]
    scored = scored[scored["condition"] == claim.control] if claim.control else scored
    found = []
    for condition, rows in scored.groupby("condition", sort=False):
        chance = rows["floor"].mean()
        if len(rows) >= checks.FEWEST_ITEMS:  # among fewer, one answer is often the only right one
            chance = max(chance, rows["right"].value_counts().max() / len(rows))
        found.append(checks.can_do(rows, chance, f"items in {_named(condition)}"))
    best = sorted(found, key=lambda check: check.p)[:1]
    return [check._replace(p=min(1, check.p * len(found))) for check in best]


def _cue(trials: pd.DataFrame) -> list[Check]:
    """Fails if it sees no image, or if all of an item's conditions reached it alike."""
    asked = trials[trials["reply"].notna()]
    given = asked[["system", "prompt"]].assign(image=asked["seen"].fillna(asked["pixels"]))
    given["image_first"] = asked.get("image_first")
    kinds = given.groupby(asked["item"]).nunique(dropna=False).max(axis=1)
    lost = ((kinds == 1) & (asked.groupby("item").size() > 1)).sum()
    sentence = f"In {lost} of {len(kinds)} items, the conditions gave it the same input."
    return [*checks.sees(trials), *([Check("cue lost", sentence)] if lost else [])]
