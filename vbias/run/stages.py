"""`until: settled`: which trials each model is asked next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from vbias.claims.looks import Look, is_settled, looks
from vbias.design import Design, study_of_arm
from vbias.run.designs import Choices, Designs, first_items, size_of
from vbias.run.params import Params
from vbias.run.planning import Job
from vbias.run.results import Results


class Stages:
    """Without `until`, the first stage is the whole run."""

    def __init__(self, params: Params, designs: Designs, out: Path, choices: Choices) -> None:
        self._whole, self._out = designs, out
        self._shortened = cache(
            lambda study, items: first_items(params, study, items, params.sources(), choices)
        )
        self._looks = {
            (title, study): looks(size_of(design))
            for title, own in designs.items()
            for study, design in own.items()
            if params.until and study in params.studies and design.trials
        }
        self.first = {
            title: {study: self._design(title, study) for study in own}
            for title, own in designs.items()
        }

    def _design(self, title: str, listed_as: str) -> Design:
        """The trials of the look that is due. An intervention's arm keeps step."""
        study = study_of_arm(listed_as)
        whole, due = self._whole[title][listed_as], self._looks.get((title, study))
        if not due:
            return whole
        start = self._shortened(study, due[0].items)[title][listed_as] if due[1:] else whole
        return replace(start, section=whole.section, look=due[0])

    def has_next(self, job: Job) -> bool:
        return len(self._looks.get((job.title, job.study), ())) > 1

    def after(self, answered: Sequence[Job]) -> dict[str, Design]:
        """By study, the next stage of those of one model's jobs that are not settled."""
        following = {}
        for job in filter(self.has_next, answered):
            title, study = job.title, job.study
            done, *left = self._looks[title, study]
            primaries = Results(self._out, study, [title]).primary_evidence(title)
            # A part that has no more items to give is no reason to go on.
            unasked = _by_rung(self._whole[title][study]) - _by_rung(self._design(title, study))
            watched = [each for each in primaries if each.claim.rung in unasked] or primaries
            if all(is_settled(each, done.alpha) for each in watched):
                continue
            # With no primary claim to watch there is nothing to stop for, and no look was spent.
            self._looks[title, study] = [] if all(each.lacking for each in primaries) else left
            for listed_as in self._whole[title]:
                if study_of_arm(listed_as) == study:
                    following[listed_as] = self._design(title, listed_as)
        return following


def _by_rung(design: Design) -> Counter[str]:
    return Counter(trial.facts.get("rung", "") for trial in design.trials)


def last_look(params: Params, design: Design) -> Look:
    """The look at which a study that is not settled early ends."""
    size = size_of(design)
    return looks(size)[-1] if params.until else Look(size, size)
