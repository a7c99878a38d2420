"""A study's tasks. A trial that leaves the paper's task or answer form names its `rung`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from vbias.claims.rule import Claim, Evidence
from vbias.forced import FORCED, forced
from vbias.trial import Trial

AUTO, EASY = "auto", "easy"
#: How many items a task is screened on.
SCREENED = 16
#: A list or, if they depend on what was run, a function from one model's trials and the record of
#: their design to the evidence on each.
Claims = Sequence[Claim] | Callable[[pd.DataFrame, Mapping[str, Any]], Iterable[Evidence]]


class Task(NamedTuple):
    """One way of asking: the paper's, or an easier one of ours."""

    title: str
    #: The keys that it sets in the study's section of the params.
    settings: Mapping[str, Any]
    #: For one of ours: its name, what it is in a few words, and its claims.
    rung: str = ""
    words: str = ""
    claims: Claims = ()


def in_both_forms(paper: Task, easy: Task) -> list[Task]:
    """The tasks of a study whose answers are options. Forced, the paper's is one of ours too."""

    def free(task: Task) -> Task:
        settings = {**task.settings, "answer_form": "free"}
        return task._replace(title=f"{task.title}, free text", settings=settings)

    def with_force(task: Task) -> Task:
        return Task(
            f"{task.title}, forced answers",
            {**task.settings, "answer_form": FORCED},
            "-".join(filter(None, [task.rung, FORCED])),
            " with ".join(filter(None, [task.words, "forced answers"])),
            easy.claims,
        )

    # The last is for a model that cannot be forced.
    return [free(paper), with_force(paper), with_force(easy), free(easy)]


def on_rung(trial: Trial, task: str | None, options: Iterable[str] | None = None) -> Trial:
    """A trial of an easier `task`, or forced to answer with `options`, or both, or neither."""
    if not (rung := "-".join(filter(None, [task, FORCED if options else None]))):
        return trial
    trial = forced(trial, list(options)) if options else trial
    return replace(trial, facts={**trial.facts, "rung": rung})


def screened(trial: Trial, what: str, chance: float) -> Trial:
    return replace(trial, facts={**trial.facts, "screened": what, "chance": chance})


def rung_of(trials: pd.DataFrame) -> pd.Series:
    """Each trial's rung, which is empty on the paper's own task and form."""
    return trials.get("rung", pd.Series("", trials.index)).fillna("").astype("str")
