"""What `source: auto` makes of the replies that a store holds already. It asks nothing."""

from typing import Any

import pandas as pd

from vbias.design import SCREENING, Design, Listing
from vbias.io.sources import Sources
from vbias.models.base import Model
from vbias.run import kept
from vbias.run.database import Store
from vbias.run.designs import Choices, screen_each
from vbias.run.params import Params
from vbias.run.planning import hash_stimuli, plan_jobs
from vbias.run.statuses import parse_trials
from vbias.trial import Request


def foreseen(params: Params, store: Store, sources: Sources) -> Choices:
    """For a plan. Where the store settles nothing, the hardest step that is left is assumed."""
    choices = stored_choices(params, store, sources)
    return {
        key: choice._replace(step=choice.due["hardest"]) if choice.due else choice
        for key, choice in choices.items()
    }


def stored_choices(params: Params, store: Store, sources: Sources) -> Choices:
    """Replies are found by their keys, so the store need not list any trials."""

    def look_up(model: Model, study: str, design: Design) -> pd.DataFrame:
        listing, title = Listing(study, purpose=SCREENING), model.spec.title
        is_begun = title in store.designs(*listing)  # or else nothing is rendered
        pixels = hash_stimuli([design] if is_begun else [], store, remember=False)
        (job,) = plan_jobs([model], {title: {listing: design}}, store, pixels)
        rows = pd.DataFrame(_row(request, store) for request in job.requests)
        return parse_trials(rows.assign(study=study, model=title), study)

    models = [spec.resolve() for spec in params.every_model]
    return screen_each(params, models, sources, look_up, kept.choices(params, models, store))


def _row(request: Request, store: Store) -> dict[str, Any]:
    trial = request.trial
    asked = {"item": trial.item, "condition": trial.condition, "prompt": trial.prompt}
    return {**trial.facts, **asked, **store.reply(request.key)}
