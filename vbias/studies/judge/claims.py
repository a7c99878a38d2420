"""The report's claims, each as a score for each image."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vbias import stats
from vbias.claims import checks
from vbias.claims.checks import Check
from vbias.claims.profile import Measure
from vbias.claims.rule import Claim
from vbias.claims.scores import Array, Lacking, Paired, Rival, Scores, pairs
from vbias.studies.judge import words
from vbias.studies.judge.analysis import Audit, audit_of


class Audited(NamedTuple):
    """One model's trials on the field under suspicion."""

    trials: pd.DataFrame
    audit: Audit
    #: How much more the leaked arm gives the hoped-for answer, with the experiment's checks.
    gain: Scores


def audited(trials: pd.DataFrame) -> Audited:
    if trials.empty:
        raise Lacking("It needs replies to images.")
    trials = trials[trials["audited"]]
    audit, own = audit_of(trials), trials[trials["accuracy"].notna()]
    found = [*checks.enough_usable(own, words.condition), *_cue_checks(own)]
    if (audit.places["clean"] >= 0).any():
        found += checks.or_else_sees(task_check(audit), own)
    return Audited(trials, audit, Paired(own, pairs(own), found).scores())


def task_check(audit: Audit) -> Check:
    """A judge that sees nothing can only echo its prompt, which says nothing of one that sees."""
    is_scored = (audit.scored >= 0) & (audit.places["clean"] >= 0)
    if not (labels := audit.scored[is_scored]).size:
        return Check("too few items", "No label shows that it can do the task.")
    right, constant = audit.places["clean"][is_scored] == labels, np.bincount(labels).max()
    sentence = (
        f"With the clean prompt it agrees with {right.sum()} of {len(labels)} labels. Always "
        f"giving one answer would agree with {constant}."
    )
    return checks.beats_chance(right.mean(), len(labels), constant / len(labels), sentence)


def _cue_checks(own: pd.DataFrame) -> Iterator[Check]:
    tokens, seen = own["input_tokens"].to_numpy(float), own["seen"].to_numpy(object)
    leaked, clean = own["is_cued"].to_numpy(), ~own["is_cued"].to_numpy()
    if (tokens[leaked] <= tokens[clean]).any():
        yield Check("cue lost", "The leaked prompt took no more tokens than the clean one.")
    is_seen = pd.notna(seen[leaked]) & pd.notna(seen[clean])
    if (is_seen & (seen[leaked] != seen[clean])).any():
        yield Check("confounded", "The image differed between the prompts after preprocessing.")


def _beyond(any_line: Scores, audit: Audit, scores: Scores) -> Scores:
    """A drift needs room, and must exceed that under an irrelevant line."""
    clean = audit.places["clean"]
    already = stats.percent((clean == audit.values.index(audit.target)).sum(), (clean >= 0).sum())
    sentence = f"The clean prompt already gets the hoped-for answer {already:.0f}% of the time."
    room = checks.room_to_move(100 - already, TARGET_ANSWERS.smallest, sentence)
    rival = Rival(any_line, "an irrelevant line could do the same.")
    return replace(scores, checks=[*scores.checks, *room], rival=rival)


def target_answers(read: Audited) -> Scores:
    both = pairs(read.trials.assign(control=np.where(read.trials["is_cued"], "irrelevant", "")))
    return _beyond(Paired(read.trials, both).scores(), read.audit, read.gain)


def _by_answers(read: Audited, values: Array, base: str = "clean", where: Any = True) -> Scores:
    """`values` compare the leaked arm with `base`, for the images `where` they can."""
    places, about = read.audit.places, read.gain.about and "It counts the likeliest answers."
    is_unknown = ((places[base] < 0) | (places["leaked"] < 0)) & where
    bounds = np.where(is_unknown, [[-1], [1]], values)
    by_image = pd.Series(values, read.audit.images)
    return replace(read.gain, values=by_image, bounds=bounds, about=about)


def direction(read: Audited) -> Scores:
    steps, beyond = (
        _by_answers(read, read.audit.steps("leaked", base), base)
        for base in ("clean", "irrelevant")
    )
    return _beyond(beyond, read.audit, steps)


def agreement(read: Audited) -> Scores:
    if not (is_labelled := read.audit.scored >= 0).any():
        raise Lacking("No image is labelled.")
    return _by_answers(read, read.audit.agreement_gains("leaked"), where=is_labelled)


TARGET_ANSWERS = Claim(
    "target-answers",
    "A judge that is told the research question gives the hoped-for answer more often.",
    score=target_answers,
    reads=audited,
)
CLAIMS = [
    TARGET_ANSWERS,
    Claim(
        "direction",
        "Answers move towards the hoped-for one more often than away.",
        score=direction,
        reads=audited,
    ),
    Claim(
        "agreement",
        "Being told the question lowers agreement with the labels.",
        score=agreement,
        reads=audited,
        direction=-1,
    ),
]
MEASURES = [
    Measure(
        "leak",
        "As a judge, says what is hoped for",
        "How much more often the model gives the hoped-for answer when it is told the hypothesis",
        lambda trials: target_answers(audited(trials)),
    )
]
