"""The lines that ask what a run still lacks."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import cast

from vbias.models.base import Model
from vbias.models.remote import faults, wire
from vbias.models.remote.batch import BatchClient
from vbias.models.remote.client import Response
from vbias.models.remote.spec import OpenAISpec
from vbias.progress import Progress
from vbias.run.batches.records import Records
from vbias.run.batches.rounds import Round, served
from vbias.run.cost import most_requests
from vbias.run.params import Params
from vbias.trial import Request, Stimulus


def client_of(model: Model, find: Callable[[str], Response | None]) -> BatchClient:
    return BatchClient(cast(OpenAISpec, model.spec), model.identity, find)


@lru_cache(16)  # an item's trials stand together, and may share an image
def image_url(image: Stimulus | None) -> str | None:
    return wire.data_url(image.render()) if image else None


def _missing(client: BatchClient, records: Records, call: Callable[[], object]) -> dict[str, bytes]:
    client.found, client.missing = {}, {}
    try:
        with suppress(faults.Awaited):
            call()
    except faults.Fault:  # in a line that was held unread, behind one that had failed
        records.release(client.found)
        return _missing(client, records, call)
    return client.missing


def system_tests(model: Model, due: Sequence[Request], records: Records) -> dict[str, bytes]:
    """Those that these trials need, and those that an earlier batch has left open."""
    client, written, lines = client_of(model, records.held), records.written(), dict[str, bytes]()
    needed = {bool(each.trial.image) for each in due if client.sends_system(each.trial)}
    for with_image in (False, True):
        missing = _missing(client, records, partial(client.test_system, with_image))
        lines |= missing if with_image in needed or missing.keys() & written else {}
    return lines


def within_limits(params: Params, round_: Round) -> list[tuple[Model, list[Request]]]:
    """Each model's trials, as far as `max_requests` allows."""
    room, allowed = params.max_requests or sys.maxsize, []
    for model in served(params):
        due = round_.due(model.spec.title)[: min(room, most_requests(model.spec, params))]
        room -= len(due)
        allowed.append((model, due))
    return allowed


def lines(
    asked: Sequence[tuple[Model, list[Request]]], records: Records
) -> Iterator[tuple[str, str, bytes]]:
    """Each with its model and its `custom_id`, and each once."""
    seen = set()
    for model, due in asked:
        for missing in _calls(model, due, records):
            for custom_id, line in missing.items():
                if custom_id not in seen:
                    seen.add(custom_id)
                    yield model.spec.title, custom_id, line


def _calls(model: Model, due: Sequence[Request], records: Records) -> Iterator[dict[str, bytes]]:
    yield system_tests(model, due, records)
    client = client_of(model, records.held)
    for each in Progress(due, model.spec.title, unit="trial", delay=1, leave=False):
        yield _missing(client, records, partial(client.reply_to, each, image_url(each.trial.image)))
