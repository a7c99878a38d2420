"""Asking models what the store does not hold yet, and saving each reply as it arrives."""

import gc
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from vbias import cluster
from vbias import store as stores
from vbias.config import dump_yaml
from vbias.designs import Designs, design_run
from vbias.environment import describe_environment
from vbias.errors import UserError
from vbias.models.base import Backend, Model, ModelSpec, opened
from vbias.params import Params, stored_models
from vbias.parsing import without_reasoning
from vbias.planning import Job, each_design, hash_stimuli, notices, plan_jobs
from vbias.store import Role, Store
from vbias.trial import Failure, Request

LOCK_FILE = "params.lock.yaml"
OVER_LIMIT = "Not asked, because the run reached `max_requests`."


@dataclass
class Summary:
    asked: int = 0
    answered: int = 0
    already_stored: int = 0
    #: Trials that are left without a reply, by reason.
    gaps: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)


def run(
    params: Params,
    out: Path,
    designs: Designs | None = None,
    role: Role = "experiment",
) -> Summary:
    """Bring the store in `out` up to date. `designs` replace those that the params would give."""
    models = [spec.resolve() for spec in params.every_model]
    designs = design_run(params) if designs is None else designs
    locked = params.with_models({model.spec.title: model.spec for model in models})
    with stores.writing(out, role) as store, ExitStack() as stack:
        pixels = hash_stimuli((each for _, each in each_design(designs)), store, remember=True)
        jobs = plan_jobs(models, designs, store, pixels)
        pending = _by_model(jobs)
        for model, _ in pending:  # now, not after another model's hours
            model.spec.check_access()
        if any(_on_ray(model.spec, params) for model, _ in pending):
            stack.enter_context(cluster.connected())
        if role == "experiment":  # an observer shares its folder with the audit, and has no book
            _record_run(locked, store, out)
        _record_designs(designs, jobs, store)
        summary = Summary(notices=notices(designs, jobs))
        summary.already_stored = sum(job.stored for job in jobs)
        for line in summary.notices:
            print(line)
        for model, work in pending:
            try:
                _answer_all(model, work, params, store, pixels, summary)
            except UserError as error:
                left = sum(job.to_do for job in jobs) - summary.answered
                state = f"{summary.answered} trials were answered and stored; {left} have no reply."
                raise UserError(f"{error}\n{state}") from error
            if not model.spec.is_served:
                gc.collect()  # one model in memory at a time
    return summary


def select_models(params: Params, out: Path) -> None:
    """Make the book show the stored results of these params' models, asking them nothing."""
    titles = [spec.title for spec in params.every_model]
    with stores.reading(out) as store:
        runs = store.runs()
        stored = {model for study in params.studies for model in store.designs(study)}
    for title in sorted(set(titles) - stored):
        print(f"{out} holds no results of {title}; `vbias reproduce` would run it.")
    if not runs:
        return
    latest = {key: value for key, value in runs[-1].items() if key != "started_at"}
    as_run = {title: spec for run in runs for title, spec in stored_models(run["params"]).items()}
    named = stored_models(params.model_dump(mode="json"))
    models = [
        as_run.get(spec.title, named[spec.title]) | {"prices": named[spec.title]["prices"]}
        for spec in params.models
    ]
    shown = latest["params"] | {"models": models, "baseline": params.baseline}
    if (record := latest | {"models": titles, "params": shown}) != latest:
        with stores.writing(out) as store:
            store.begin_run(record)


def _record_run(params: Params, store: Store, out: Path) -> None:
    as_data = params.model_dump(mode="json")
    draft = out / f".{LOCK_FILE}"
    draft.write_text(dump_yaml(as_data), "utf-8")
    draft.replace(out / LOCK_FILE)
    titles = [spec.title for spec in params.every_model]
    store.begin_run({"models": titles, "params": as_data, **describe_environment()})


def _record_designs(designs: Designs, jobs: Sequence[Job], store: Store) -> None:
    for job in jobs:
        design = designs[job.model.spec.title][job.study]
        record = {
            "params": design.section.model_dump(mode="json") if design.section else None,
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
    params: Params,
    store: Store,
    pixels: Mapping[str, str],
    summary: Summary,
) -> None:
    store.remember_identity(model.identity, model.description)
    own_limit = summary.asked + (model.spec.max_requests or sys.maxsize)
    last_allowed = min(own_limit, params.max_requests or sys.maxsize)
    with ExitStack() as stack:
        backend: Backend | None = None
        for study, planned in work:
            stored = store.stored_keys(model.identity)  # another study or label may ask the same
            requests = [request for request in planned if request.key not in stored]
            if (room := last_allowed - summary.asked) < len(requests):
                summary.gaps[OVER_LIMIT] += len(requests) - room
                requests = requests[:room]
            if requests:
                backend = backend or stack.enter_context(opened(_open(model.spec, params)))
                _answer(backend, model, study, requests, store, pixels, summary)


def _open(spec: ModelSpec, params: Params) -> Backend:
    if _on_ray(spec, params):
        return cluster.RayBackend(spec, params.replicas, params.gpus_per_replica)
    return spec.open()


def _on_ray(spec: ModelSpec, params: Params) -> bool:
    return params.executor == "ray" and not spec.is_served


def _answer(
    backend: Backend,
    model: Model,
    study: str,
    requests: Sequence[Request],
    store: Store,
    pixels: Mapping[str, str],
    summary: Summary,
) -> None:
    title, starved = f"{model.spec.title}: {study}", 0
    summary.asked += len(requests)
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
                is_cut = request.trial.max_tokens > 0 and outcome.finish == "length"
                starved += is_cut and not without_reasoning(outcome.text).strip()
            bar.update()
    if starved:
        summary.notices.append(
            f"{title}: {starved} replies reached the token limit before any answer, as happens "
            "when a model reasons first. Set a larger `max_tokens` in the model's file."
        )
        print(summary.notices[-1])
