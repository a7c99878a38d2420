"""What a study is to the runner and the pages. A user's module declares less: `vbias.Study`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from vbias.claims.columns import Columns
from vbias.claims.rule import Evidence
from vbias.claims.scores import Scores
from vbias.design import Design
from vbias.paper import Paper
from vbias.rungs import Rungs
from vbias.trial import Stimulus, Trial

if TYPE_CHECKING:
    from vbias.io.config import Section
    from vbias.io.sources import Sources

#: What the trial viewer is told of a trial.
CONTRAST_COLUMNS = [
    "answer",  # as a reader should see it
    "compared_with",  # the condition of the same item that it is held against
    "condition_words",
    "listed",  # its options, one to a line
    "right",  # the right answer
    "points_to",  # where its cue points, in words
    "choice",  # the part of its answer that a cue is about, if that is not the whole
    "distances",  # by choice, how far that is from where its cue points
]


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    #: What it asks, for the front page.
    question: str
    paper: Paper
    params: type[Section]
    #: From params to trials. It renders nothing, and raises `Unreachable` only if the sources
    #: allow no starter set.
    design: Callable[[Any, Sources], Design]
    #: Adds `answer`, missing where unparsed, and any other columns to a frame of trials, whose
    #: `text` is the reply without its reasoning. A `status` that it sets for a row is kept.
    parse: Callable[[pd.DataFrame], pd.DataFrame]
    #: From one model's trials, and the record of their design, to the evidence on each claim. The
    #: primary claim comes first.
    evidence: Callable[[Columns, Mapping[str, Any]], Iterable[Evidence]]
    #: What the primary contrast measures, in percentage points.
    effect_label: str
    #: From one arm's answered trials on one rung, or on the paper's task, to its scores on each
    #: source of items, on which two arms are compared in pairs.
    item_scores: Callable[[Columns], Iterable[Scores]]
    #: For each trial, the `CONTRAST_COLUMNS` that apply to it.
    contrast: Callable[[pd.DataFrame], pd.DataFrame]
    #: What completes "The cue is …", for the trial viewer.
    cue: str = ""
    #: From a stored trial to its image, if its facts settle that. Otherwise it is designed again.
    stimulus_of: Callable[[Any], Stimulus] | None = None
    #: What each of a trial's `continuations` is, for a reader.
    continuations: tuple[str, ...] = ()
    #: The columns that hold other people's words, which the reference results leave out.
    quoted: tuple[str, ...] = ()
    #: From params to the trials of one item that is ours to show, if the study's own are not.
    example: Callable[[Any], list[Trial]] | None = None
    #: Its easier tasks, and how `source: auto` chooses among them.
    rungs: Rungs | None = None
    #: Its main effect in plain words, with a place for the signed number of points.
    effect_sentence: str = "the effect is {} points"

    def families(self, trials: Columns, design: Mapping[str, Any]) -> list[Iterable[Evidence]]:
        """One model's evidence on the paper's task, and then on each rung that it ran.

        Each is an experiment of its own, with one primary claim, which comes first.
        """
        if not (self.rungs and "rung" in trials):
            return [self.evidence(trials, design)]
        is_ours = trials.has("rung")
        return [
            self.evidence(trials.where(~is_ours), design),
            *(
                self.rungs.named_evidence(rung, rows, design)
                for rung, rows in trials.where(is_ours).groups("rung").items()
            ),
        ]
