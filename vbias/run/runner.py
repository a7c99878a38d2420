"""A run: from params to a store that holds every trial's reply."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from functools import cache
from itertools import product
from pathlib import Path

import pandas as pd

from vbias.design import SCREENING, Design, Listing
from vbias.errors import UserError
from vbias.io.config import dump_yaml
from vbias.models.base import Model
from vbias.modules.claims import scores
from vbias.modules.function import refuse_twins
from vbias.modules.module import Module
from vbias.modules.params import Params as ModuleParams
from vbias.paths import LOCK_FILE, program
from vbias.run import alike, cluster, kept, sight, trust
from vbias.run import store as stores
from vbias.run.asking import Asker, Summary, on_ray
from vbias.run.cost import check_spending
from vbias.run.database import Role, Row, Store
from vbias.run.designs import Designs, auto_sections, design_run, screen_each
from vbias.run.environment import describe_environment
from vbias.run.outputs import Outputs
from vbias.run.params import Params, stored_models
from vbias.run.planning import Job, notices
from vbias.run.stages import Stages


def run(
    params: Params,
    out: Path,
    designs: Designs | None = None,
    role: Role = "experiment",
    unasked: Collection[str] = (),
    as_baseline: bool = False,
    so_far: Summary | None = None,
    is_offline: bool = False,
) -> Summary:
    """Bring the store in `out` up to date, but for the keys that are to stay `unasked`.

    `designs` replace those that the params would give before any screening. With `as_baseline`,
    only the baseline is screened, and every model takes its task. A run that goes on from another
    adds to what that has asked `so_far`, and so shares its limits. One that `is_offline` asks
    nothing, and makes what it can of the stored replies.
    """
    models = [spec.resolve() for spec in params.every_model]
    refuse_twins(models)
    designs = design_run(params) if designs is None else designs
    locked = params.with_models({model.spec.title: model.spec for model in models})
    with (
        stores.writing(out, role) as store,
        ExitStack() as on_cluster,
        closing(Asker(params, store, unasked, so_far, is_offline)) as asker,
    ):
        if not is_offline:
            check_spending(params, store, designs)
        record_run, tested = cache(lambda: _record_run(locked, store, out)), set[str]()

        def begin(waiting: Sequence[Model]) -> None:
            waiting = [] if is_offline else waiting
            for model in waiting:  # now, not after another model's hours
                model.spec.check_access()
            if any(on_ray(model.spec, params) for model in waiting):
                on_cluster.enter_context(cluster.connected())
            if role == "experiment":  # an observer shares the audit's folder, and has no book
                record_run()

        def answer(jobs: Sequence[Job]) -> None:
            """One model's, after the test of its sight if they are the first to need that."""
            model, title = jobs[0].model, jobs[0].title
            if title not in tested and any(job.needs_sight for job in jobs):
                tested.add(title)
                colours = asker.plan([model], {title: {sight.LISTING: sight.design()}})
                begin(_waiting(colours))
                asker.answer(colours)
                if (seen := sight.Sight.stored(model, store)).has_failed:
                    asker.tell(f"{title}: {seen.fault}")
                _record_designs(jobs, store)
            asker.answer(jobs)

        def screen(model: Model, study: str, design: Design) -> pd.DataFrame:
            listing = Listing(study, purpose=SCREENING)
            jobs = asker.plan([model], {model.spec.title: {listing: design}})
            begin(_waiting(jobs))
            _record_designs(jobs, store)
            answer(jobs)
            return store.frame(listing, [model.spec.title])

        screened = [m for m in models if not as_baseline or m.spec.title == params.baseline]
        # A model with no design in the store is sure to be asked, after the others' screening.
        known = {title for study in params.studies for title in store.designs(study)}
        if auto_sections(params):
            begin([model for model in models if model.spec.title not in known])
        chosen, stopped = kept.choices(params, models, store), kept.looks(params, models, store)
        choices = screen_each(params, screened, params.sources(), screen, chosen)
        if choices and as_baseline:
            designs = alike.on_baselines_tasks(params, choices)
            locked = alike.on_chosen_steps(locked, choices)
            check_spending(locked, store, designs)
            _record_run(locked, store, out)
        elif choices:
            designs = design_run(params, choices=choices)
        stages = Stages(params, designs, choices, stopped)
        jobs = asker.plan(models, stages.at(0))
        begin(_waiting(jobs) + [job.model for job in jobs if stages.has_next(job)])
        asker.tell(*notices(designs, jobs, store if is_offline else None))
        _record_designs(jobs, store)
        for model in models:
            own = [job for job in jobs if job.model is model]
            while own:
                answer(own)
                _record_scores(own, store)
                following = {} if asker.is_at_limit(model) else stages.after(own, out)
                own = asker.plan([model], {model.spec.title: following})
                _record_designs(own, store)
        asker.vet()
    return asker.summary


def _waiting(jobs: Sequence[Job]) -> list[Model]:
    return [model for job in jobs for model, _ in job.pending]


def select_models(params: Params, out: Path) -> None:
    """Make the book show the stored results of these params' models, asking them nothing."""
    titles = [spec.title for spec in params.every_model]
    with stores.reading(out) as store:
        runs = store.runs()
        stored = {model for study in params.studies for model in store.designs(study)}
        if params.baseline and runs and not set(titles) <= set(runs[-1]["models"]):
            for study, title in product(params.studies, titles):
                if item := store.asked_differently(study, params.baseline, title):
                    raise UserError(
                        f"{out}: {study}: '{title}' and the baseline were asked different "
                        f"questions as item {item}, and cannot be paired. Run these params first."
                    )
    for title in sorted(set(titles) - stored):
        print(f"{out} holds no results of {title}, which `{program()} reproduce` would run.")
    if not runs or store.is_reference:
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
    Outputs(out).write_text(out / LOCK_FILE, dump_yaml(as_data))
    trust.remember(params)
    titles = [spec.title for spec in params.every_model]
    store.begin_run({"models": titles, "params": as_data, **describe_environment()})


def _record_scores(jobs: Sequence[Job], store: Store) -> None:
    """Those of a module's own functions, which no reader of the results may execute."""
    declared = store.declared()
    for job in jobs:
        if not (isinstance(section := job.design.section, ModuleParams) and job.requests):
            continue
        if not all(claim["counts"] for claim in declared[job.listing.study]["claims"]):
            trials = store.frame(job.listing, [job.title])
            trials["intervention"] = job.listing.intervention
            store.attach_scores(job.listing, job.title, scores(Module.read(section.module), trials))


def _record_designs(jobs: Sequence[Job], store: Store) -> None:
    for job in jobs:
        design = job.design
        record = {
            "params": design.section.model_dump(mode="json") if design.section else None,
            "asks": [ask._asdict() for ask in design.asks],
            "spec": job.model.spec.model_dump(mode="json"),
            "description": job.model.description,
            "notes": design.notes,
            "not_run": design.not_run,
            "skipped": job.skipped,
            "proprietary": job.model.spec.proprietary,
            "most_items": design.most_items,
            "look": design.look._asdict() if design.look else None,
        }
        seen = sight.Sight.stored(job.model, store)
        if job.needs_sight or seen.unanswered < len(sight.COLOURS):  # tested for another study
            record["sight"] = seen._asdict()
        for name in ("declared", "interventions", "screening"):
            record |= {name: value} if (value := getattr(design, name)) else {}
        trials = ((request.key, request.trial) for request in job.requests)
        rows = (
            Row.of(
                each.facts, each.item, each.condition, each.repeat, key, each.system, each.prompt
            )
            for key, each in trials
        )
        with store.connection:
            store.list_trials(job.listing, job.title, record, rows)
