"""A study: what it asks, and what it claims. Everything else is derived from that."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import nan
from typing import Any

import pandas as pd

from vbias.claims import usual
from vbias.claims.profile import ALL, Measure, Measured
from vbias.claims.rule import Claim, Evidence
from vbias.claims.scores import Lacking, Scores
from vbias.design import STARTER
from vbias.paper import Paper
from vbias.rungs import BRIEF, Task, rung_of
from vbias.trial import Stimulus, Trial

#: The columns that `Study.read` adds to a frame of trials, with their defaults. Choices are named
#: as the trial's options are.
ROLES = {
    "said": None,  # the choice that a `usable` reply makes, by default its `answer`
    "usable": None,  # by default, that its status is ok
    "right": None,  # the right choice
    "abstention": None,  # the choice that declines to choose
    "excused": False,  # whether the reply says nothing of its ability, and so is not screened
    "control": None,  # the condition of the same item that it is held against
    "towards": None,  # the choice that its cue points to
    "is_cued": None,
    "accuracy": None,  # the name of the accuracy that it counts in when two arms are compared
    "floor": 0,  # what is left of that accuracy once a model has given up
    "pool": "",  # its source of items or its setting. No two are pooled in a measure.
}
PUBLISHED, UNPUBLISHED = "The paper's benchmark", "Not the paper's benchmark"
OWN_ITEMS = "the evaluator's own items"


#: A list or, if they depend on what was run, a function from one model's trials and the record of
#: their design to the evidence on each.
Claims = Sequence[Claim] | Callable[[pd.DataFrame, Mapping[str, Any]], Iterable[Evidence]]


@dataclass(frozen=True, kw_only=True)
class Study:
    """A module of one's own gives the first four fields, and defines the study as `STUDY`."""

    title: str
    question: str
    #: Yields the trials, item by item. A run takes the first `items`, so it may go on for ever.
    #: A study with `params` is given its section and the `Sources`, and returns a `Design`.
    trials: Callable[..., Any]
    #: They are judged on the paper's task alone. The first is the primary claim.
    claims: Claims

    # What it asks
    name: str = ""
    paper: Paper = field(default_factory=lambda: Paper(""))
    #: The `Section` of a params file that is its own.
    params: Any = None
    #: Hardest first. `source: auto` chooses among them.
    tasks: Sequence[Task] = ()
    #: From a task's section and the sources to uncued trials from the end of the sample. Their
    #: facts say what they have `screened`, and the `chance` of a right answer.
    screening: Callable[[Any, Any], list[Trial]] = lambda section, sources: []
    #: From params to the trials of one item that is ours to show, if the study's own are not.
    example: Callable[[Any], list[Trial]] | None = None
    #: From a stored trial to its image, if its facts settle that. Otherwise it is designed again.
    stimulus_of: Callable[[Any], Stimulus] | None = None
    #: The installed packages that hold its items, whose versions a run records.
    packages: Sequence[str] = ()
    #: By kind of page, what a model must be able to do for it, as `vbias check` names that.
    needs: Mapping[str, Sequence[str]] = field(default_factory=dict)

    # What it measures
    #: Adds `answer`, missing where unparsed, and any other columns to a frame of trials, whose
    #: `text` is the reply without its reasoning. A `status` that it sets for a row is kept.
    parse: Callable[[pd.DataFrame], pd.DataFrame] = usual.parse
    #: From a parsed frame to those of its `ROLES` that are not the default.
    roles: Callable[[pd.DataFrame], Mapping[str, Any]] | None = None
    #: Those of a model's profile, which is on any task. By default they are its claims.
    measures: Sequence[Measure] = ()
    #: The column of the independent units, and how many there are if they soon run out.
    unit: str = "item"
    most_units: Callable[[], int | None] = lambda: None

    # How a reader is told
    #: What the primary claim's statistic is.
    effect_label: str = "Mean score"
    #: The same in plain words, with a place for its signed value.
    effect_sentence: str = "the effect is {} points"
    #: What completes "The cue is …".
    cue: str = "what a claim's condition adds to its control, and it points the way that it says"
    #: For the viewer, where a trial's roles do not say it well: its `answer`, `listed` options,
    #: `right` answer, `condition_words`, where its cue `points_to`, and by choice the `distances`
    #: from there. `cue_words` stand for "the cue".
    describe: Callable[[Any], Mapping[str, Any]] = usual.describe
    #: From the trials that a claim read to whose items they are, and which.
    items: Callable[[pd.DataFrame], tuple[str, str]] | None = None
    #: The title of each source and setting that the project knows by name.
    titles: Mapping[str, str] = field(default_factory=dict)
    #: The sources whose words and images the published book may show.
    made: Sequence[str] = ()
    #: The columns that hold other people's words, which the reference results leave out.
    quoted: Sequence[str] = ()
    #: What each of a trial's `continuations` is.
    continuations: Sequence[str] = ()

    def task_in_words(self, rung: str, pool: str = "") -> str:
        """What a measure was taken on."""
        words = {each.rung: each.words for each in self.tasks}.get(rung, "")
        return ", ".join(filter(None, [pool, words])) or self.title

    def items_in_words(self, trials: pd.DataFrame) -> str:
        """Whose items these are, in words that never pass our task off as a paper's."""
        if not self.items:
            return "A study of the evaluator's own"
        return "{}: {}".format(*self.items(trials))

    def read(self, trials: pd.DataFrame) -> pd.DataFrame:
        """A frame of parsed trials with their `ROLES`."""
        found: dict[str, Any] = {"said": trials["answer"], "usable": trials["status"] == "ok"}
        if len(trials):
            found |= (self.roles or partial(usual.roles, claims=self._listed))(trials)
        defaults = {role: nan if value is None else value for role, value in ROLES.items()}
        trials = trials.assign(**(defaults | found))
        return trials.assign(said=trials["said"].where(trials["usable"]))

    def described(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The same with the columns of `describe`, which by default say what the roles do."""
        trials = self.read(trials)
        rows = (
            {"answer": trial.answer, "right": trial.right, "listed": None}
            | {"condition_words": trial.condition, "points_to": trial.towards}
            | {"distances": {} if pd.isna(trial.towards) else {trial.towards: 0}}
            | dict(self.describe(trial))
            for trial in trials.itertuples()
        )
        return trials.assign(**pd.DataFrame(rows, trials.index))

    @property
    def _listed(self) -> Sequence[Claim]:
        assert not callable(self.claims)
        return self.claims

    @property
    def profiled(self) -> Sequence[Measure]:
        return self.measures or list(map(_as_measure, self._listed))

    def measured(self, pool: pd.DataFrame, with_groups: bool = True) -> list[Measured]:
        """Each measure on one of the `pools`, as a whole and in its groups."""
        checked, found = cache(lambda checks: checks(pool)), []
        counted = pool[pool["accuracy"].notna()] if with_groups else pool[:0]
        for measure in self.profiled:
            whole = measure.score(pool)
            checks = [*checked(measure.checks), *whole.checks]
            found.append(Measured(measure, ALL, replace(whole, checks=checks)))
            found += [
                Measured(measure, str(group), replace(measure.score(rows), checks=checks))
                for group, rows in (counted.groupby(measure.by) if measure.by else ())
            ]
        return found

    def pools(self, trials: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
        """One model's `read` trials by rung and `pool`, hardest first, where they can be measured.

        That takes trials both with the cue and without it.
        """
        rungs = self._rungs(trials)
        order = dict.fromkeys([BRIEF, "", *(each.rung for each in self.tasks)])
        read = {rung: self.read(trials[rungs == rung]) for rung in order if rungs.eq(rung).any()}
        return {
            (rung, str(name)): pool
            for rung, rows in read.items()
            for name, pool in rows.groupby("pool", sort=False)
            if pool.loc[pool["accuracy"].notna(), "is_cued"].nunique() == 2
        }

    def on_papers_task(self, trials: pd.DataFrame) -> pd.DataFrame:
        """The trials that a claim may be judged on: none of an easier task or a starter set."""
        is_starter = trials.get("source", pd.Series("", trials.index)) == STARTER
        return trials[(self._rungs(trials) == "") & ~is_starter]

    def _rungs(self, trials: pd.DataFrame) -> pd.Series:
        return rung_of(trials) if self.tasks else pd.Series("", trials.index)

    def evidence(self, trials: pd.DataFrame, design: Mapping[str, Any]) -> Iterator[Evidence]:
        """On each claim, from one model's `read` trials `on_papers_task`. The primary is first."""
        claims = self.claims
        every = claims(trials, design) if callable(claims) else _on_each(claims, trials)
        for place, (claim, scores, _) in enumerate(every):
            sources = scores.trials.get("source", pd.Series())
            is_users = bool(self.titles and len(sources)) and sources.iloc[0] not in self.titles
            marked = replace(claim, extension=claim.extension or is_users)
            yield Evidence(marked, scores, not place)


def _on_each(claims: Iterable[Claim], trials: pd.DataFrame) -> Iterator[Evidence]:
    """A claim about an addition of ours is left out if the run lacks that."""
    read = cache(lambda reads: reads(trials))
    for claim in claims:
        try:
            found = claim.score(read(claim.reads)) if claim.score else usual.counted(claim, trials)
        except Lacking as lack:
            found = Scores(lacking=str(lack))
        scores = found if isinstance(found, Scores) else Scores(found, trials)
        if not (claim.extension and scores.lacking):
            yield Evidence(claim, scores)


def _as_measure(claim: Claim) -> Measure:
    """Above zero is the way that the claim says."""

    def score(trials: pd.DataFrame) -> Scores:
        scores = next(_on_each([claim], trials)).scores
        if claim.direction > 0 or scores.lacking:
            return scores
        return replace(scores, values=-scores.values, bounds=-scores.span[:0:-1])

    return Measure(claim.name, claim.name, claim.statement, score, smallest=claim.smallest)


def sources_in_words(
    trials: pd.DataFrame, titles: Mapping[str, str], benchmarks: Iterable[str]
) -> tuple[str, str]:
    """The usual `Study.items`, which never passes our items or a user's off as a paper's."""
    known = {**titles, STARTER: "vbias's built-in, model-written questions"}
    names = dict.fromkeys(known.get(source, OWN_ITEMS) for source in trials["source"])
    is_published = set(trials["source"]) <= set(benchmarks)
    return PUBLISHED if is_published else UNPUBLISHED, " and ".join(names)
