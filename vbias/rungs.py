"""A study's tasks. A trial that leaves the paper's task or answer form names its `rung`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from vbias.forced import FORCED, forced
from vbias.trial import Trial

AUTO, EASY = "auto", "easy"
#: The rung of the paper's items under `trials: profile`, which leaves out much of its protocol.
BRIEF = "brief"
#: How many items a task is screened on.
SCREENED = 16


class Task(NamedTuple):
    """One way of asking: the paper's, or an easier one of ours."""

    title: str
    #: The keys that it sets in the study's section of the params.
    settings: Mapping[str, Any]
    #: For one of ours: its name, and what it is in a few words.
    rung: str = ""
    words: str = ""


def in_both_forms(*tasks: Task) -> list[Task]:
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
        )

    *screened, easiest = tasks
    harder = [form(task) for task in screened for form in (free, with_force)]
    # The easiest is not screened, so its free text is only for a model that cannot be forced.
    return [*harder, with_force(easiest), free(easiest)]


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
