"""Asking models what the store does not hold yet, and saving each reply as it arrives."""

import gc
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from sqlite3 import Row
from time import monotonic

from vbias.design import SIGHT, Listing
from vbias.errors import UserError
from vbias.memory import release_freed
from vbias.models.base import Backend, Model, ModelSpec, opened
from vbias.parsing import without_reasoning
from vbias.progress import Progress
from vbias.run import cluster, vetting
from vbias.run.cost import most_requests
from vbias.run.database import Store, changed_model
from vbias.run.designs import Designs
from vbias.run.params import Params
from vbias.run.planning import Job, each_design, hash_stimuli, plan_jobs
from vbias.trial import Failure, Request
from vbias.words import counted

OVER_LIMIT = "Not asked, because the run reached `max_requests`."


@dataclass
class Summary:
    asked: int = 0
    answered: int = 0
    already_stored: int = 0
    #: Trials that are left without a reply, by reason.
    gaps: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)
    #: Why some model's stored replies are no result.
    faults: list[str] = field(default_factory=list)
    #: The keys that were asked, and by a model's identity and title how many.
    keys: set[str] = field(default_factory=set, repr=False)
    spent: Counter[tuple[str, str]] = field(default_factory=Counter, repr=False)


def on_ray(spec: ModelSpec, params: Params) -> bool:
    return params.executor == "ray" and not spec.is_served


class Asker:
    """One run's requests. It keeps one model in memory, until it needs another or is closed."""

    def __init__(
        self,
        params: Params,
        store: Store,
        unasked: Iterable[str] = (),
        so_far: Summary | None = None,
        is_offline: bool = False,
    ) -> None:
        self.params, self.store, self.summary = params, store, so_far or Summary()
        self._is_offline = is_offline
        self._pixels: dict[str, str] = {}
        self._loaded: dict[tuple[str, str], Backend] = {}
        self._closing = ExitStack()
        #: The keys that this run has asked. A call that failed waits for the next run.
        self._asked, self._spent = self.summary.keys, self.summary.spent
        self._asked.update(unasked)
        self._cut_short: set[str] = set()
        #: The latest of each model and listing.
        self._jobs: dict[tuple[str, Listing], Job] = {}

    def plan(self, models: Iterable[Model], designs: Designs) -> list[Job]:
        each = [design for _, design in each_design(designs)]
        self._pixels |= hash_stimuli(each, self.store, remember=True) if each else {}
        jobs = plan_jobs(models, designs, self.store, self._pixels)
        self._jobs |= {(job.title, job.listing): job for job in jobs}
        return jobs

    def answer(self, jobs: Sequence[Job]) -> None:
        """The jobs of one model. Its quantised variant's requests come together, and last."""
        if self._is_offline:
            return
        work = [(job, model, requests) for job in jobs for model, requests in job.pending]
        work.sort(key=lambda each: each[1] is not jobs[0].model)
        try:
            for job, model, requests in work:
                self._answer(job, model, requests)
        except UserError as error:
            left = {row["key"] for row in self._trials() if row["reply"] is None}
            raise UserError(
                f"{error}\n{counted(self.summary.answered, 'trial')} answered and stored, "
                f"{len(left):,} with no reply."
            ) from error

    def tell(self, *notices: str) -> None:
        self.summary.notices += notices
        for line in notices:
            print(line)

    def is_at_limit(self, model: Model) -> bool:
        """Whether `max_requests` has kept some of its trials from being asked."""
        return model.spec.title in self._cut_short

    def vet(self) -> None:
        """Add to the summary what the reader should know of the replies, new or stored."""
        jobs = [job for job in self._jobs.values() if job.listing.purpose != SIGHT]
        self.summary.already_stored = sum(
            row["reply"] is not None and row["key"] not in self._asked for row in self._trials()
        )
        self.summary.faults += vetting.faults(jobs, self.store)
        asked = {title for _, title in self._spent}
        asked |= {job.title for job in jobs if self._is_offline}  # in a batch
        self.tell(*vetting.remarks(jobs, self.store, asked))

    def close(self) -> None:
        self._closing.close()
        if self._loaded:
            self._loaded.clear()
            gc.collect()
            release_freed()

    def _trials(self) -> Iterator[Row]:
        for title, listing in self._jobs:
            yield from self.store.trials(listing, title)

    def _backend(self, model: Model) -> Backend:
        spec, who = model.spec, (model.identity, model.spec.title)
        if who not in self._loaded:
            self.close()
            if on_ray(spec, self.params):
                replicas, gpus = self.params.replicas, self.params.gpus_per_replica
                backend: Backend = cluster.RayBackend(spec, replicas, gpus)
            else:
                if not spec.is_served:
                    print(f"Loading {spec.title}, after any download.", file=sys.stderr)
                backend = spec.open()
            self._loaded[who] = self._closing.enter_context(opened(backend))
        return self._loaded[who]

    def _answer(self, job: Job, model: Model, planned: Sequence[Request]) -> None:
        self.store.remember_identity(model.identity, model.description)
        stored = self.store.stored_keys(model.identity)  # another study or label may ask the same
        requests = [r for r in planned if r.key not in stored and r.key not in self._asked]
        who = model.identity, model.spec.title
        room = min(
            most_requests(model.spec, self.params) - self._spent[who],
            (self.params.max_requests or sys.maxsize) - self.summary.asked,
        )
        if room < len(requests):
            self.summary.gaps[OVER_LIMIT] += len(requests) - room
            self._cut_short.add(model.spec.title)
            requests = requests[:room]
        if requests:
            self._spent[who] += len(requests)
            self.summary.asked += len(requests)
            self._asked.update(request.key for request in requests)
            self._collect(job, model, requests)

    def _collect(self, job: Job, model: Model, requests: Sequence[Request]) -> None:
        backend, starved, title = self._backend(model), 0, model.spec.title
        heading = f"{title}: {_stage(job)}"
        first, since = self.store.served_as(model.identity), monotonic()
        with closing(backend.answer(requests)) as outcomes:
            # Replies come in bursts, so the time left is from the mean rate.
            for request, outcome in Progress(
                outcomes, heading, len(requests), unit="trial", smoothing=0, mininterval=1
            ):
                seconds = monotonic() - since
                since += seconds
                if isinstance(outcome, Failure):
                    self.store.add_failure(request, outcome.message)
                    self.summary.gaps[outcome.message] += 1
                else:
                    served = outcome.details.get("served_model")
                    first = first or served
                    if served and served != first:
                        changed = changed_model(str(first), served)
                        raise UserError(f"model '{title}': {changed}")
                    image = request.trial.image
                    shown = self._pixels[image.recipe] if image else None
                    self.store.add_reply(request, model.identity, shown, outcome, seconds)
                    self.summary.answered += 1
                    is_cut = request.trial.max_tokens > 0 and outcome.finish == "length"
                    starved += is_cut and not without_reasoning(outcome.text).strip()
        if starved:
            self.tell(
                f"{title}: {job.listing}: {counted(starved, 'reply', 'replies')} reached the token "
                "limit before any answer, as happens when a model reasons first. Set a larger "
                "`max_tokens` in the model's file."
            )


def _stage(job: Job) -> str:
    """What a bar calls these trials. A screening's last trials are of the step that is due."""
    if job.listing.purpose == SIGHT:
        return "test of sight"
    if step := job.design.trials[-1].facts.get("step"):
        return f"{job.listing} ({step})"
    look = job.design.look
    return f"{job.listing}, {look.items} of at most {look.most} items" if look else str(job.listing)


def report_gaps(summary: Summary) -> int:
    """Say what a run did. Returns 1 if it left trials without a reply, or replies of no use."""
    trials = "trial" if summary.answered == 1 else "trials"
    print(f"{summary.answered} {trials} answered, {summary.already_stored} already stored.")
    if total := summary.gaps.total():
        reasons = "".join(f"\n  {count} × {why}" for why, count in summary.gaps.most_common(5))
        lacking = counted(total, "trial has", "trials have")
        print(f"{lacking} no reply. Run again, which asks nothing twice.{reasons}", file=sys.stderr)
    for fault in summary.faults:
        print(fault, file=sys.stderr)
    return int(bool(total or summary.faults))
