"""Asking models what the store does not hold yet, and saving each reply as it arrives."""

import gc
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from vbias import store as stores
from vbias.config import dump_yaml
from vbias.environment import describe_environment
from vbias.models.base import Backend, Model
from vbias.params import Params
from vbias.planning import Job, design_studies, hash_stimuli, notices, plan_job
from vbias.store import Role, Store
from vbias.studies.base import Design
from vbias.trial import Failure, Request

LOCK_FILE = "params.lock.yaml"


@dataclass
class Summary:
    answered: int = 0
    already_stored: int = 0
    #: Trials that are left without a reply, by reason.
    gaps: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)


def run(
    params: Params,
    out: Path,
    designs: Mapping[str, Design] | None = None,
    role: Role = "experiment",
) -> Summary:
    """Bring the store in `out` up to date. `designs` replace those that the params would give."""
    models = [spec.resolve() for spec in params.models]
    designs = design_studies(params) if designs is None else designs
    locked = params.model_copy(update={"models": [model.spec for model in models]})
    with stores.writing(out, role) as store:
        pixels = hash_stimuli(designs.values(), store, remember=True)
        jobs = [
            plan_job(name, design, model, store, pixels)
            for model in models
            for name, design in designs.items()
        ]
        _record(locked, designs, jobs, store, out)
        summary = Summary(notices=notices(designs, jobs))
        summary.already_stored = sum(job.stored for job in jobs)
        for line in summary.notices:
            print(line)
        for model, work in _by_model(jobs):
            _answer_all(model, work, store, pixels, summary)
            gc.collect()  # one model in memory at a time
    return summary


def select_models(params: Params, out: Path) -> None:
    """Make the book show the stored results of these params' models, asking them nothing."""
    titles = [spec.title for spec in params.models]
    with stores.writing(out) as store:
        latest = next(reversed(store.runs()), None)
        stored = {model for study in params.studies for model in store.designs(study)}
        for title in sorted(set(titles) - stored):
            print(f"{out} holds no results of {title}; `vbias reproduce` would run it.")
        if latest and latest["models"] != titles:
            del latest["started_at"]
            store.begin_run({**latest, "models": titles})


def _record(
    params: Params, designs: Mapping[str, Design], jobs: Sequence[Job], store: Store, out: Path
) -> None:
    as_data = params.model_dump(mode="json")
    draft = out / f".{LOCK_FILE}"
    draft.write_text(dump_yaml(as_data), "utf-8")
    draft.replace(out / LOCK_FILE)
    titles = [spec.title for spec in params.models]
    store.begin_run({"models": titles, "params": as_data, **describe_environment()})
    for job in jobs:
        design = designs[job.study]
        record = {
            "params": as_data["studies"].get(job.study),
            "description": job.model.description,
            "notes": design.notes,
            "not_run": design.not_run,
            "skipped": job.skipped,
        }
        store.replace_design(job.study, job.model.spec.title, record, job.requests)


def _by_model(jobs: Sequence[Job]) -> list[tuple[Model, list[tuple[str, list[Request]]]]]:
    """The pending requests, gathered so that each model is loaded once."""
    gathered: dict[tuple[str, str], tuple[Model, list[tuple[str, list[Request]]]]] = {}
    for job in jobs:
        for model, requests in job.pending:
            _, work = gathered.setdefault((model.identity, model.spec.title), (model, []))
            work.append((job.study, requests))
    return list(gathered.values())


def _answer_all(
    model: Model,
    work: Sequence[tuple[str, list[Request]]],
    store: Store,
    pixels: Mapping[str, str],
    summary: Summary,
) -> None:
    store.remember_identity(model.identity, model.description)
    backend: Backend | None = None
    for study, planned in work:
        stored = store.stored_keys(model.identity)  # another study or label may have asked the same
        requests = [request for request in planned if request.key not in stored]
        if not requests:
            continue
        backend = backend or model.spec.open()
        title = f"{model.spec.title}: {study}"
        with (
            tqdm(desc=title, total=len(requests), unit="trial", smoothing=0, mininterval=1) as bar,
            closing(backend.answer(requests)) as outcomes,
        ):
            last = time.monotonic()
            for request, outcome in outcomes:
                seconds, last = time.monotonic() - last, time.monotonic()
                if isinstance(outcome, Failure):
                    store.add_failure(request, outcome.message)
                    summary.gaps[outcome.message] += 1
                else:
                    image = request.trial.image
                    shown = pixels[image.recipe] if image else None
                    store.add_reply(request, model.identity, shown, outcome, seconds)
                    summary.answered += 1
                bar.update()
