"""`source: auto`: the hardest of a study's tasks that a model passes, on uncued trials."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from vbias import studies
from vbias.claims import checks
from vbias.design import Data, Design
from vbias.errors import Unreachable
from vbias.io.config import Section
from vbias.io.sources import Sources
from vbias.models.base import Model
from vbias.rungs import AUTO, Task
from vbias.trial import Trial

PASSED, LAST = "passed", "the easiest, taken unscreened"
UNANSWERED, NOT_TRIED = "some trials have no reply", "not tried"
_CUT_OFF = "{} of {} replies were cut off at the token limit"


class Candidate(NamedTuple):
    step: Task
    #: The study's params on this step.
    section: Section
    trials: list[Trial]
    #: Why its data is out of reach, if it is.
    absent: str = ""


class Choice(NamedTuple):
    #: The title of the step, which is None while some of the screening has no reply.
    step: str | None
    #: For each step that was tried, and in it each thing that was screened, what came of it.
    #: One that was `NOT_TRIED`, or whose replies were cut off, says `why`.
    rows: list[dict[str, Any]]
    #: Whether a run that was stored in an earlier format made it, so that its reruns keep it.
    is_kept: bool = False
    #: If so, the items of that screening, which the experiment leaves out in place of today's.
    kept_items: Sequence[str] | None = None

    @property
    def is_assumed(self) -> bool:
        """Whether it has a step that the screening has yet to confirm, as in a plan."""
        return bool(self.step) and self.rows[-1]["outcome"] == UNANSWERED

    @property
    def has_untried(self) -> bool:
        """Whether a machine that reaches more data might choose another step."""
        return any(row["outcome"] == NOT_TRIED for row in self.rows)

    @property
    def was_cut_off(self) -> bool:
        """Whether the token limit may be what kept it from a harder task."""
        return any(row.get("cut_off") for row in self.rows)

    def in_words(self, model: str) -> str:
        if not self.step:
            return f"The screening of {model} has trials with no reply. Run again to fill them."
        if self.is_assumed:
            return f'{model} is not screened yet. This plan assumes the task "{self.step}".'
        untried = dict.fromkeys(row["why"] for row in self.rows if row["outcome"] == NOT_TRIED)
        why = f" A harder one was not tried, because {' and '.join(untried)}." * bool(untried)
        return f'{model} gets the task "{self.step}".{why}'


def outcome_in_words(row: dict[str, Any]) -> str:
    return ", because ".join(filter(None, [row["outcome"], row.get("why")]))


def is_auto(section: Section | Data) -> bool:
    return dict(section).get("source") in (AUTO, [AUTO])


def candidates(study: str, section: Section, sources: Sources) -> list[Candidate]:
    """The ladder's steps, but for those in another `answer_form` than the params ask for."""
    form = getattr(section, "answer_form", None)
    found = []
    for step in studies.get(study).tasks:
        if form and step.settings.get("answer_form") != form:
            continue
        own = section.model_copy(update=step.settings)
        try:
            trials = [
                replace(trial, facts={**trial.facts, "step": step.title})
                for trial in studies.get(study).screening(own, sources)
            ]
        except Unreachable as error:
            if not (sources.allow_starter or sources.counting):
                raise
            found.append(Candidate(step, own, [], f"{error}"))
        else:
            found.append(Candidate(step, own, trials))
    return found


def to_screen(ladder: Sequence[Candidate]) -> list[Candidate]:
    """The steps above the easiest task. That one is not screened: the verdict's checks test it."""
    easiest = ladder[-1].step.settings["source"]
    return [each for each in ladder if each.step.settings["source"] != easiest]


def _obstacle(candidate: Candidate, model: Model) -> str:
    return candidate.absent or next(filter(None, map(model.cannot, candidate.trials)), "")


def screen(
    study: str, ladder: Sequence[Candidate], model: Model, ask: Callable[[Design], pd.DataFrame]
) -> Choice:
    """`ask` is given all the trials so far, and returns them with their replies."""
    rows: list[dict[str, Any]] = []
    asked: list[Trial] = []
    above = to_screen(ladder)
    for candidate in above:
        title = candidate.step.title
        if reason := _obstacle(candidate, model):
            rows.append({"step": title, "outcome": NOT_TRIED, "why": reason})
            continue
        tried: dict[str, dict[str, Any]] = {}
        for what, trials, is_whole in _halves(candidate.trials):
            asked += trials
            replies = ask(Design(list(asked), section=candidate.section))
            own = replies[(replies["step"] == title) & (replies["screened"] == what)]
            tried[what] = {"step": title, "screened": what} | _marks(study, own, is_whole)
            if tried[what]["outcome"] != PASSED:
                break
        rows += tried.values()
        if rows[-1]["outcome"] in (PASSED, UNANSWERED):
            return Choice(title if rows[-1]["outcome"] == PASSED else None, rows)
    easiest = ladder[len(above) :]
    title = next((each for each in easiest if not _obstacle(each, model)), easiest[0]).step.title
    return Choice(title, [*rows, {"step": title, "outcome": LAST}])


def _halves(trials: Sequence[Trial]) -> Iterator[tuple[str, list[Trial], bool]]:
    """Each thing that is screened, in two halves, so that a hopeless model is asked only one."""
    for what in dict.fromkeys(trial.facts["screened"] for trial in trials):
        own = [trial for trial in trials if trial.facts["screened"] == what]
        items = list(dict.fromkeys(trial.item for trial in own))
        first = items[: len(items) // 2]
        yield what, [trial for trial in own if trial.item in first], False
        yield what, [trial for trial in own if trial.item not in first], True


def _marks(study: str, trials: pd.DataFrame, is_whole: bool) -> dict[str, Any]:
    """The two checks that a verdict will need. Halfway, only a clear failure counts."""
    trials, chance = studies.get(study).read(trials), float(trials["chance"].mean())
    solved = (trials["said"] == trials["right"])[~trials["excused"]]
    right, unusable = int(solved.sum()), int((trials["status"] != "ok").sum())
    share = right / max(len(solved), 1)
    if (trials["status"] == "error").any():
        outcome = UNANSWERED
    elif unusable > checks.MOST_UNUSABLE * len(trials) * (1 if is_whole else 2):
        outcome = "unusable replies"
    elif (
        checks.beats_chance(share, len(solved), chance, "").fails() if is_whole else share <= chance
    ):
        outcome = "cannot do the task"
    else:
        outcome = PASSED
    counts = {"asked": len(trials), "unusable": unusable, "counted": len(solved), "right": right}
    marks = counts | {"chance": chance, "outcome": outcome}
    # A reply that is cut off may hold a number or a letter all the same, and count as wrong.
    cut_off = int(((trials["finish"] == "length") & (trials["said"] != trials["right"])).sum())
    could_matter = (
        cut_off > checks.MOST_UNUSABLE * len(trials) and right + cut_off > len(trials) / 2
    )
    if outcome not in (PASSED, UNANSWERED) and could_matter:
        marks |= {"cut_off": cut_off, "why": _CUT_OFF.format(cut_off, len(trials))}
    return marks
