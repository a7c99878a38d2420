"""Storing a batch's replies, each read as a live call's would be."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from vbias.design import SCREENING
from vbias.errors import UserError
from vbias.models.base import Model
from vbias.models.disclosure import withheld_in
from vbias.models.remote import faults
from vbias.models.remote.batch import BatchClient, is_completion, owner
from vbias.models.remote.client import Response, blanked
from vbias.progress import Progress
from vbias.run.batches.files import Replies
from vbias.run.batches.records import Batch, Records
from vbias.run.batches.requesting import client_of, image_url
from vbias.run.batches.rounds import jobs_of, pending, served
from vbias.run.database import Store, changed_model
from vbias.run.params import Params
from vbias.run.planning import Job
from vbias.trial import Reply, Request


class Importer:
    def __init__(self, replies: Replies, store: Store) -> None:
        self._replies, self._store, self.records = replies, store, Records(store)
        self._owners = set(map(owner, replies.places))
        #: The lines that belong to a run, and those of them that are of no further use.
        self.known, self._spent = set[str](), set[str]()
        #: Keys of trials.
        self.stored, self.already_stored = set[str](), set[str]()
        #: How many lines are kept until the other calls of their trial come.
        self.waiting = 0
        #: By reason, the gaps, and the screening's completions that are no answer.
        self.gaps, self._unfit = Counter[str](), Counter[str]()

    def batches(self) -> Iterator[Batch]:
        """The fewest that these lines answer."""
        left, every = set(self._replies.places), self.records.batches()
        while every := [each for each in every if not left.isdisjoint(each.custom_ids)]:
            best = max(every, key=lambda each: len(left.intersection(each.custom_ids)))
            left.difference_update(best.custom_ids)
            yield best

    def store_for(self, params: Params) -> None:
        for model in served(params):
            client, planned = client_of(model, self._find), {model.identity}
            self._store.remember_identity(model.identity, model.description)
            self._test_system(model, client)
            for job in jobs_of(params, model, self._store):
                answered = {request.key for request in job.requests} & self._owners
                stored = answered & self._store.stored_keys(model.identity)
                self.already_stored |= stored - self.stored
                new = answered - stored - planned
                planned |= answered
                if any(each.trial.continuations for each in pending(job)):
                    self._outcome(client, client.opening, self.gaps)
                self._collect(job, client, [each for each in pending(job) if each.key in new])
            self._hold_the_rest(model, client, planned)

    def count_unfit(self, is_screening: bool) -> None:
        """Once the screening has ended, they are of tasks that a live run would not have tried."""
        if is_screening:
            self.gaps += self._unfit
        self._unfit.clear()

    def _find(self, custom_id: str) -> Response | None:
        return self.records.held(custom_id) or self._replies.get(custom_id)

    def _outcome(
        self, client: BatchClient, call: Callable[[], object], unfit: Counter[str]
    ) -> object:
        """The call's result or its `Fault`, or None if some of its lines are yet to come."""
        client.found, client.missing = {}, {}
        try:
            return call()
        except faults.Awaited:
            return None
        except faults.Fault as fault:
            if all(map(is_completion, client.found.values())):  # so all must be asked again
                self._spend(client)
                unfit[str(fault)] += 1
            else:
                self.gaps[str(fault)] += 1
            return fault
        finally:
            self.known.update(client.found)

    def _spend(self, client: BatchClient) -> None:
        self._spent.update(client.found)
        self.records.release(client.found)

    def _test_system(self, model: Model, client: BatchClient) -> None:
        for with_image in (False, True):
            outcome = self._outcome(client, partial(client.test_system, with_image), self.gaps)
            if isinstance(outcome, faults.DropsSystem):
                self._store.forget_imported_with_system(model.identity, with_image)
                raise UserError(f"model '{model.spec.title}': {outcome}")

    def _collect(self, job: Job, client: BatchClient, requests: list[Request]) -> None:
        store, identity = self._store, job.model.identity
        first, pixels = store.served_as(identity), store.pixels_by_recipe()
        unfit = self._unfit if job.listing.purpose == SCREENING else self.gaps
        for request in Progress(requests, f"{job.listing}", unit="trial", delay=1, leave=False):
            image = request.trial.image
            call = partial(client.reply_to, request, image_url(image))
            if isinstance(outcome := self._outcome(client, call, unfit), faults.Fault):
                store.add_failure(request, str(outcome))
            if not isinstance(outcome, Reply):
                continue
            self._spend(client)
            name = outcome.details.get("served_model")
            first = first or name
            if name and name != first:  # a live run stops here, but these lines are paid for
                store.add_failure(request, changed := changed_model(str(first), name))
                self.gaps[changed] += 1
                continue
            store.add_reply(request, identity, image and pixels[image.recipe], outcome, seconds=0)
            self.stored.add(request.key)

    def _hold_the_rest(self, model: Model, client: BatchClient, planned: set[str]) -> None:
        done = self._store.stored_keys(model.identity)
        ours = self.records.written() | self.known
        secrets = [*client.spec.secrets(), *withheld_in(client.spec.extra_body)]
        for custom_id in self._replies.places:
            key = owner(custom_id)
            if key not in planned or not (custom_id in ours or key in done):
                continue
            self.known.add(custom_id)
            is_of_use = custom_id in self._replies.completed and custom_id not in self._spent
            if is_of_use and key not in done and (response := self._replies.get(custom_id)):
                self.records.hold(
                    custom_id, response._replace(body=blanked(response.body, secrets))
                )
                self.waiting += key != model.identity
