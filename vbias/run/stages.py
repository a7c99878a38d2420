"""`until: settled`: which trials each model is asked next."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from vbias.claims import rule
from vbias.claims.looks import Look, looks
from vbias.design import RESULT, Design, Listing
from vbias.models.base import ModelSpec
from vbias.run.asking import on_ray
from vbias.run.designs import Choices, Designs, first_items, size_of
from vbias.run.params import Params
from vbias.run.planning import Job
from vbias.run.results import Results


class Stages:
    """Without `until`, the first stage is the whole run."""

    def __init__(
        self,
        params: Params,
        designs: Designs,
        choices: Choices,
        kept: Mapping[tuple[str, str], Look],
    ) -> None:
        self._whole, specs = designs, {spec.title: spec for spec in params.every_model}
        self._shortened = cache(
            lambda study, items: first_items(params, study, items, params.sources(), choices)
        )
        self._looks = {
            (title, listing): _due(params, specs[title], design, kept.get((title, listing.study)))
            for title, own in designs.items()
            for listing, design in own.items()
            if params.until and listing == listing.plain and design.trials
        }

    def at(self, place: int) -> Designs:
        """Those of the first look that is due, or with -1 of the last."""
        return {
            title: {listing: self._design(title, listing, place) for listing in own}
            for title, own in self._whole.items()
        }

    def _design(self, title: str, listing: Listing, place: int = 0) -> Design:
        """An intervention's arm keeps step."""
        whole, due = self._whole[title][listing], self._looks.get((title, listing.plain))
        if not due or listing.purpose != RESULT:
            return whole
        if (look := due[place]).items == size_of(whole):
            return replace(whole, look=look)
        asks = [ask._replace(stopped_at=look.items) for ask in whole.asks]
        start = self._shortened(listing.study, look.items)[title][listing]
        return replace(
            start, section=whole.section, asks=asks, look=look, most_items=whole.most_items
        )

    def has_next(self, job: Job) -> bool:
        return len(self._looks.get((job.title, job.listing), ())) > 1

    def after(self, answered: Sequence[Job], out: Path) -> dict[Listing, Design]:
        """The next stage of those of one model's jobs that are not settled."""
        following = {}
        for job in filter(self.has_next, answered):
            title, plain = job.title, job.listing
            done, *left = self._looks[title, plain]
            results = Results(out, plain.study, [title])
            primary, profiles = next(results.evidence(title)), results.on_each_task(title)
            is_open = [(each.rung, each.is_open) for each in profiles]
            if not primary.scores.lacking:
                is_open.append(("", not rule.is_settled(primary, done.alpha)))
            # A part that has no more items to give is no reason to go on.
            unasked = _by_rung(self._whole[title][plain]) - _by_rung(self._design(title, plain))
            watched = [each for each in is_open if each[0] in unasked] or is_open
            if watched and not any(still for _, still in watched):
                continue
            # With nothing to watch no look was spent, and only a CPU's limit is left to stop at.
            limit = [look for look in left[-1:] if look.items < look.most]
            self._looks[title, plain] = left if watched else limit
            for listing in self._whole[title]:
                if listing.plain == plain and listing.purpose == RESULT:
                    following[listing] = self._design(title, listing)
        return following


def _due(params: Params, spec: ModelSpec, design: Design, kept: Look | None) -> list[Look]:
    """The looks that a run may take. On a CPU it takes the first, however low its limit is."""
    most = size_of(design)
    if getattr(design.section, "is_brief", False):  # a later look would be stricter on the same n
        most = min(most, design.most_items or most)
    every = looks(most)
    if kept and kept.most == every[-1].most:
        return [kept]
    limit = getattr(design.section, "items_on_cpu", None)
    if limit and not on_ray(spec, params) and spec.is_on_cpu():
        return every[:1] + [look for look in every[1:] if look.items <= limit]
    return every


def _by_rung(design: Design) -> Counter[str]:
    return Counter(trial.facts.get("rung", "") for trial in design.trials)
