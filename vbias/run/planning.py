"""From params to the requests that each model has still to answer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from vbias.design import PLAIN, Design, Listing
from vbias.images import pixel_digest
from vbias.models.base import Model
from vbias.progress import Progress
from vbias.run import sight
from vbias.run.database import Store
from vbias.run.designs import Designs
from vbias.run.interventions import Intervention
from vbias.run.params import Params
from vbias.run.screening import Choice
from vbias.trial import Request
from vbias.words import counted


@dataclass
class Job:
    """One list of one model's trials."""

    listing: Listing
    model: Model
    design: Design
    #: Every trial that the model can answer, in the design's order.
    requests: list[Request] = field(default_factory=list)
    #: Those with no stored reply, each key once, under the model or variant that answers them.
    pending: list[tuple[Model, list[Request]]] = field(default_factory=list)
    #: How many have a stored reply. Trials that ask the very same thing share one.
    stored: int = 0
    #: How many trials the model skips, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    #: Whether it must be shown that the model sees.
    needs_sight: bool = False

    @property
    def title(self) -> str:
        return self.model.spec.title

    @property
    def to_do(self) -> int:
        return sum(len(requests) for _, requests in self.pending)


def hash_stimuli(designs: Iterable[Design], store: Store, remember: bool) -> dict[str, str]:
    """The pixel hash of every recipe, rendering only those that the store has not met."""
    pixels = store.pixels_by_recipe()
    new = {
        trial.image.recipe: trial.image
        for design in designs
        for trial in design.trials
        if trial.image and trial.image.recipe not in pixels
    }
    shown = Progress(new.items(), "Drawing images", unit="image", delay=1, leave=False)
    for recipe, stimulus in shown:
        pixels[recipe] = pixel_digest(stimulus.render())
        if remember:
            store.remember_pixels([(recipe, pixels[recipe])])
    return pixels


def _plan_job(
    listing: Listing,
    own: Mapping[Listing, Design],
    model: Model,
    store: Store,
    pixels: Mapping[str, str],
) -> Job:
    """Sort a design's trials into stored, pending and skipped. An unhashed stimulus is pending."""
    design, limit, variants = own[listing], None, {False: model}
    if listing.intervention != PLAIN:
        cure = Intervention(**own[listing.plain].interventions[listing.intervention])
        limit = cure.limit_for(model.spec.max_tokens)
    if any(trial.quantised for trial in design.trials) and (spec := model.spec.quantised()):
        variants[True] = spec.resolve()
    stored = set().union(*(store.stored_keys(each.identity) for each in variants.values()))
    pending: dict[bool, list[Request]] = {quantised: [] for quantised in variants}
    job, known = Job(listing, model, design), set(stored)
    for trial in design.trials:
        variant = variants.get(trial.quantised)
        if variant is None or variant.cannot(trial):
            job.skipped[model.cannot(trial) or "it has no quantised variant"] += 1
            continue
        recipe = trial.image.recipe if trial.image else None
        request = variant.request(trial, pixels.get(recipe, recipe) if recipe else None, limit)
        job.requests.append(request)
        job.stored += request.key in stored
        if request.key not in known:
            known.add(request.key)
            pending[trial.quantised].append(request)
    job.pending = [(variants[which], requests) for which, requests in pending.items() if requests]
    job.needs_sight = store.role == "experiment" and _needs_sight(job, store)
    return job


def _needs_sight(job: Job, store: Store) -> bool:
    """Replies that were stored with no such test need none now: their server may be gone."""
    was_tested = "sight" in store.designs(*job.listing).get(job.title, {})
    pending = (request for _, requests in job.pending for request in requests)
    return any(request.trial.image for request in (job.requests if was_tested else pending))


def plan_jobs(
    models: Iterable[Model], designs: Designs, store: Store, pixels: Mapping[str, str]
) -> list[Job]:
    return [
        _plan_job(name, designs[model.spec.title], model, store, pixels)
        for model in models
        for name in designs[model.spec.title]
    ]


def each_design(designs: Designs) -> list[tuple[Listing, Design]]:
    """Every design with its listing, once however many models share it."""
    distinct = {
        id(design): (name, design) for own in designs.values() for name, design in own.items()
    }
    return list(distinct.values())


def preview(params: Params, designs: Designs, store: Store) -> list[Job]:
    """The jobs that a run would have, writing nothing. A first plan hashes no stimulus."""
    begun = [
        design
        for name, design in each_design(designs)
        if store.designs(*name) and not (design.download_bytes or design.absent)
    ]
    models = [spec.resolve() for spec in params.every_model]
    jobs = plan_jobs(models, designs, store, hash_stimuli(begun, store, remember=False))
    due = {job.title: job.model for job in jobs if job.needs_sight}
    colours = {title: {sight.LISTING: sight.design()} for title in due}
    tests = plan_jobs(due.values(), colours, store, sight.pixels())
    return [job for job in tests if job.to_do] + jobs


def notices(designs: Designs, jobs: Iterable[Job], known: Store | None = None) -> list[str]:
    """What the user should know about a plan, without the tasks that are `known` already."""

    def is_new(study: str, title: str, step: str | None) -> bool:
        stored = known.designs(study).get(title, {}) if known else {}
        return not known or step != stored.get("screening", {}).get("step")

    lines = [
        f"{name}: {Choice(**choice).in_words(title)}"
        for title, own in designs.items()
        for name, design in own.items()
        if (choice := design.screening) and not design.absent
        if is_new(name.study, title, choice["step"])
    ]
    for name, design in each_design(designs):
        lines += [f"{name}: {note}" for note in design.notes]
        lines += [f"{name}: {part} is not run: {why}" for part, why in design.not_run.items()]
        lines += [f"{name}: a run would stop here: {why}." for why in design.absent]
    return list(dict.fromkeys(lines)) + [
        f"{job.listing}: {job.title} skips {counted(count, 'trial')}, because {reason}."
        for job in jobs
        for reason, count in job.skipped.items()
    ]
