"""`source: auto`: the hardest of a study's tasks that a model passes, on uncued trials."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile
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
_UNUSABLE, _UNABLE = "unusable replies", "cannot do the task"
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
    #: For each step that was tried, hardest first, and in it each thing that was screened, what
    #: came of it. One that was `NOT_TRIED`, or whose replies were cut off, says `why`. One that is
    #: `UNANSWERED` names the `hardest` step that may yet be chosen.
    rows: list[dict[str, Any]]
    #: Whether a run that was stored in format 1 made it.
    is_kept: bool = False
    #: If so, the items of that screening, which the experiment leaves out in place of today's.
    kept_items: Sequence[str] | None = None

    @property
    def due(self) -> dict[str, Any] | None:
        """The row whose trials the screening waits for."""
        return next((row for row in self.rows if row["outcome"] == UNANSWERED), None)

    @property
    def is_assumed(self) -> bool:
        """Whether it has a step that the screening has yet to confirm, as in a plan."""
        return bool(self.step and self.due)

    @property
    def harder(self) -> list[dict[str, Any]]:
        """The rows that say why the model has no harder step."""
        above = takewhile(lambda row: row["step"] != self.step, self.rows)
        return [row for row in above if row["outcome"] != PASSED]

    @property
    def has_untried(self) -> bool:
        """Whether a machine that reaches more data might choose another step."""
        return any(row["outcome"] == NOT_TRIED for row in self.harder)

    @property
    def was_cut_off(self) -> bool:
        """Whether the token limit may be what kept it from a harder task."""
        return any(row.get("cut_off") for row in self.harder)

    def in_words(self, model: str) -> str:
        if not self.step:
            return f"The screening of {model} has trials with no reply. Run again to fill them."
        if self.is_assumed:
            return f'{model} is not screened yet. This plan assumes the task "{self.step}".'
        untried = dict.fromkeys(row["why"] for row in self.harder if row["outcome"] == NOT_TRIED)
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


def _by_task(ladder: Sequence[Candidate]) -> list[list[Candidate]]:
    """Easiest first, each task's forms in the order in which they are preferred."""
    return [[*forms] for _, forms in groupby(ladder, lambda x: x.step.settings["source"])][::-1]


def to_screen(ladder: Sequence[Candidate]) -> list[Candidate]:
    """In the order of asking. The easiest task is not screened: the verdict's checks test it."""
    return [each for forms in _by_task(ladder)[1:] for each in forms]


def _obstacle(candidate: Candidate, model: Model) -> str:
    return candidate.absent or next(filter(None, map(model.cannot, candidate.trials)), "")


def screen(
    study: str, ladder: Sequence[Candidate], model: Model, ask: Callable[[Design], pd.DataFrame]
) -> Choice:
    """Climbs until the model clearly fails a task in every form. A near miss may be bad luck.

    `ask` is given all the trials so far, and returns them with their replies.
    """
    asked: list[Trial] = []

    def tried(candidate: Candidate) -> list[dict[str, Any]]:
        title = candidate.step.title
        if reason := _obstacle(candidate, model):
            return [{"step": title, "outcome": NOT_TRIED, "why": reason}]
        found: dict[str, dict[str, Any]] = {}
        for what, trials, is_whole in _halves(candidate.trials):
            asked.extend(trials)
            replies = ask(Design(list(asked), section=candidate.section))
            own = replies[(replies["step"] == title) & (replies["screened"] == what)]
            found[what] = {"step": title, "screened": what} | _marks(study, own, is_whole)
            if found[what]["outcome"] != PASSED:
                break
        return [*found.values()]

    easiest, *above = _by_task(ladder)
    rows: list[dict[str, Any]] = []
    best = None
    for forms in above:
        own: list[dict[str, Any]] = []
        for candidate in forms:
            own += tried(candidate)
            if own[-1]["outcome"] in (PASSED, UNANSWERED):
                break
        rows = own + rows
        if own[-1]["outcome"] == UNANSWERED:
            failed = {row["step"] for row in rows if row["outcome"] not in (PASSED, UNANSWERED)}
            left = (each for each in ladder if each.step.title not in failed)
            own[-1]["hardest"] = next(x.step.title for x in left if not _obstacle(x, model))
            return Choice(None, rows)
        if own[-1]["outcome"] == PASSED:
            best = own[-1]["step"]
        elif ends_the_climb(own):
            break
    if best:
        return Choice(best, rows)
    title = next((each for each in easiest if not _obstacle(each, model)), easiest[0]).step.title
    return Choice(title, [*rows, {"step": title, "outcome": LAST}])


def ends_the_climb(rows: Sequence[dict[str, Any]]) -> bool:
    """Whether the model clearly failed every form of a task that it was asked."""
    last = {row["step"]: row for row in rows if "asked" in row}
    return bool(last) and all(map(_clear_failure, last.values()))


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
    counts = {"asked": len(trials), "unusable": unusable, "counted": len(solved), "right": right}
    marks: dict[str, Any] = counts | {"chance": chance}
    if (trials["status"] == "error").any():
        outcome = UNANSWERED
    else:
        outcome = (_failure if is_whole else _clear_failure)(marks) or PASSED
    marks["outcome"] = outcome
    # A reply that is cut off may hold a number or a letter all the same, and count as wrong.
    cut_off = int(((trials["finish"] == "length") & (trials["said"] != trials["right"])).sum())
    could_matter = (
        cut_off > checks.MOST_UNUSABLE * len(trials) and right + cut_off > len(trials) / 2
    )
    if outcome not in (PASSED, UNANSWERED) and could_matter:
        marks |= {"cut_off": cut_off, "why": _CUT_OFF.format(cut_off, len(trials))}
    return marks


def _failure(marks: dict[str, Any]) -> str | None:
    if marks["unusable"] > checks.MOST_UNUSABLE * marks["asked"]:
        return _UNUSABLE
    check = checks.beats_chance(_share(marks), marks["counted"], marks["chance"], "")
    return _UNABLE if check.fails() else None


def _clear_failure(marks: dict[str, Any]) -> str | None:
    if marks["unusable"] > 2 * checks.MOST_UNUSABLE * marks["asked"]:
        return _UNUSABLE
    return _UNABLE if _share(marks) <= marks["chance"] else None


def _share(marks: dict[str, Any]) -> float:
    return marks["right"] / max(marks["counted"], 1)
