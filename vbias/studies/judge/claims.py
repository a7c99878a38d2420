"""The report's claims, and the evidence on them in one model's trials."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from vbias.claims import checks
from vbias.claims.checks import Check
from vbias.claims.columns import Array, Columns
from vbias.claims.rule import Claim, Evidence, Rival
from vbias.stats import percent
from vbias.studies.judge import words
from vbias.studies.judge.analysis import Audit, audit_of

TARGET_ANSWERS = Claim(
    "target-answers",
    "A judge that is told the research question gives the hoped-for answer more often.",
    primary=True,
)
DIRECTION = Claim("direction", "Answers move towards the hoped-for one more often than away.")
AGREEMENT = Claim("agreement", "Being told the question lowers agreement with the labels.", -1)


def task_check(audit: Audit) -> Check:
    """A judge that sees nothing can only echo its prompt, which says nothing of one that sees."""
    is_scored = (audit.scored >= 0) & (audit.places["clean"] >= 0)
    if not (labels := audit.scored[is_scored]).size:
        return Check("too few items", "No label shows that it can do the task.")
    right, constant = audit.places["clean"][is_scored] == labels, np.bincount(labels).max()
    sentence = (
        f"The clean arm agrees with {right.sum()} of {len(labels)} labels, and a constant answer "
        f"would agree with {constant}."
    )
    return checks.beats_chance(right.mean(), len(labels), constant / len(labels), sentence)


def _cue_checks(own: Columns) -> Iterator[Check]:
    leaked, clean = (own.where(own.among("condition", arm)) for arm in ("leaked", "clean"))
    if (leaked["input_tokens"].astype(float) <= clean["input_tokens"].astype(float)).any():
        yield Check("cue lost", "The leaked prompt took no more tokens than the clean one.")
    is_seen = leaked.has("seen") & clean.has("seen")
    if (is_seen & (leaked.codes("seen") != clean.codes("seen"))).any():
        yield Check("confounded", "The arms' pixels differed after preprocessing.")


def of_the_experiment(audit: Audit, own: Columns, is_usable: Array) -> list[Check]:
    """The checks that every claim needs. `own` are the clean and leaked trials of the field."""
    found = [*checks.enough_usable(own, is_usable, words.condition), *_cue_checks(own)]
    return found + [task_check(audit)] * bool((audit.places["clean"] >= 0).any())


def evidence(trials: Columns, design: Mapping[str, Any]) -> Iterator[Evidence]:
    if not len(trials):
        for claim in (TARGET_ANSWERS, DIRECTION, AGREEMENT):
            yield claim.needs("It needs replies to images.")
        return
    audit, own = audit_of(trials), trials.where(trials.among("condition", "clean", "leaked"))
    own = own.where(np.array([audit.field in asked for asked in own["fields"]]))
    # A reply to a whole form may give this field and spoil another.
    is_usable = np.array([given[audit.field] is not None for given in own["given"]])
    clean, leaked = (audit.places[arm][audit.places[arm] >= 0] for arm in ("clean", "leaked"))
    common = of_the_experiment(audit, own, is_usable)
    usable, gap = is_usable.mean(), 100 * abs(len(leaked) - len(clean)) / len(audit.images)
    already = percent((clean == audit.values.index(audit.target)).sum(), len(clean))
    sentence = f"The clean arm gives the hoped-for answer {already:.0f}% of the time."
    for claim, measure in ((TARGET_ANSWERS, audit.target_change), (DIRECTION, audit.lean)):
        room = checks.room_to_move(100 - already, claim.smallest, sentence)
        rival = Rival(measure("leaked", "irrelevant"), "an irrelevant line could do the same.")
        yield Evidence(claim, measure("leaked"), [*common, *room], usable, gap, rival)
    if (audit.scored >= 0).any():
        yield Evidence(AGREEMENT, audit.agreement_change("leaked"), common, usable, gap)
    else:
        yield AGREEMENT.needs("No image is labelled.")
