"""A run in which every model is asked what the baseline is, so that they compare in pairs."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from vbias import studies
from vbias.design import Listing
from vbias.errors import UserError
from vbias.run import screening
from vbias.run import store as stores
from vbias.run.designs import Choices, Designs, auto_sections, design_run
from vbias.run.params import Params


def check(params: Params, file: Path) -> None:
    """Refuse params that would give nothing to compare."""
    if not params.baseline:
        first = params.every_model[0].title
        raise UserError(
            f"{file}: baseline: name the model that the others are held against, as in "
            f"baseline: {first}"
        )
    if len(params.every_model) < 2:
        raise UserError(f"{file}: models: add a model to hold against '{params.baseline}'.")
    screened = auto_sections(params)
    for _, study in screened:
        if (params.baseline, study) not in screened:
            raise UserError(
                f"{file}: studies.{study}: `source: auto` takes the baseline's task, but "
                f"'{params.baseline}' does not run with it. Add it to those `models`."
            )


def afresh(params: Params) -> Params:
    """A server or a function may have new weights, unless a `revision` says which they are."""
    now = {"revision": f"as served at {datetime.now(UTC).isoformat(timespec='milliseconds')}"}
    specs = {spec.title: spec for spec in params.every_model}
    for title, spec in specs.items():
        if spec.hides_weights and not spec.revision and title != params.baseline:
            specs[title] = spec.model_copy(update=now)
    return params.with_models(specs)


def answered_as_baseline(given: Params, as_run: Params, out: Path) -> list[str]:
    """Some servers answer with the one model that they hold, whichever is asked for."""
    served = {spec.title: spec.resolve() for spec in as_run.every_model if spec.is_served}
    if not (baseline := served.get(str(given.baseline))):
        return []
    with stores.reading(out) as store:
        answered_as = {
            title: (model.description["base_url"], store.served_as(model.identity))
            for title, model in served.items()
        }
    address, name = answered_as[baseline.spec.title]
    return [
        f"{spec.title}: the server answered as '{name}', which is the baseline. Serve "
        f"'{spec.model}', or if it is another model under that name, set its `revision`."
        for spec in given.every_model
        if name
        and answered_as.get(spec.title) == (address, name)
        and spec.model != baseline.spec.model
        and not spec.revision
    ]


def on_baselines_tasks(params: Params, choices: Choices) -> Designs:
    """A model that has lost the task must not move to an easier one, where it would look well."""
    assert params.baseline
    every = {key: choices[params.baseline, key[1]] for key in auto_sections(params)}
    designs = {title: dict(own) for title, own in design_run(params, choices=every).items()}
    for (title, study), choice in every.items():
        if choice.step and title != params.baseline:
            own = designs[title][Listing(study)]
            designs[title][Listing(study)] = replace(
                own,
                notes=[f'{title} gets the baseline\'s task, "{choice.step}".', *own.notes],
                asks=[ask._replace(is_pinned=True) for ask in own.asks],
                screening=None,
            )
    return designs


def on_chosen_steps(params: Params, choices: Choices) -> Params:
    """For the lock file, which would otherwise screen every model."""
    settings = {
        study: step.settings
        for (_, study), choice in choices.items()
        for step in studies.get(study).tasks
        if step.title == choice.step
    }

    return params.with_sections(
        lambda name, each: dict(settings.get(name, {})) if screening.is_auto(each) else {}
    )
