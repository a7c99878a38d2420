"""`until: settled`: which trials each model is asked next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from vbias.claims.looks import Look, is_settled, looks
from vbias.design import RESULT, Design, Listing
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
            (title, listing): looks(size_of(design))
            for title, own in designs.items()
            for listing, design in own.items()
            if params.until and listing == listing.plain and design.trials
        }
        self.first = {
            title: {listing: self._design(title, listing) for listing in own}
            for title, own in designs.items()
        }

    def _design(self, title: str, listing: Listing) -> Design:
        """The trials of the look that is due. An intervention's arm keeps step."""
        whole, due = self._whole[title][listing], self._looks.get((title, listing.plain))
        if not due or listing.purpose != RESULT:
            return whole
        look, *later = due
        if not later:
            return replace(whole, look=look)
        asks = [ask._replace(stopped_at=look.items) for ask in whole.asks]
        start = self._shortened(listing.study, look.items)[title][listing]
        return replace(start, section=whole.section, asks=asks, look=look)

    def has_next(self, job: Job) -> bool:
        return len(self._looks.get((job.title, job.listing), ())) > 1

    def after(self, answered: Sequence[Job]) -> dict[Listing, Design]:
        """The next stage of those of one model's jobs that are not settled."""
        following = {}
        for job in filter(self.has_next, answered):
            title, plain = job.title, job.listing
            done, *left = self._looks[title, plain]
            primaries = Results(self._out, plain.study, [title]).primary_evidence(title)
            # A part that has no more items to give is no reason to go on.
            unasked = _by_rung(self._whole[title][plain]) - _by_rung(self._design(title, plain))
            watched = [each for each in primaries if each.rung in unasked] or primaries
            if all(is_settled(each, done.alpha) for each in watched):
                continue
            # With no primary claim to watch there is nothing to stop for, and no look was spent.
            self._looks[title, plain] = (
                [] if all(each.scores.lacking for each in primaries) else left
            )
            for listing in self._whole[title]:
                if listing.plain == plain and listing.purpose == RESULT:
                    following[listing] = self._design(title, listing)
        return following


def _by_rung(design: Design) -> Counter[str]:
    return Counter(trial.facts.get("rung", "") for trial in design.trials)


def last_look(params: Params, design: Design) -> Look:
    """The look at which a study that is not settled early ends."""
    size = size_of(design)
    return looks(size)[-1] if params.until else Look(size, size)
