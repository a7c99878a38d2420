"""What a folder has settled, and a rerun keeps, whatever today's rules would make of its replies.

That is each model's task, and for a run that was stored in format 1 where its stages ended.
"""

from collections.abc import Iterator, Sequence

from vbias.claims.looks import Look
from vbias.design import SCREENING, Data, Listing
from vbias.models.base import Model
from vbias.run.asks import asks_in, differing
from vbias.run.database import Store
from vbias.run.params import Params
from vbias.run.screening import Choice

#: A model's title, and a study.
_Key = tuple[str, str]


def _kept(
    field: str, params: Params, models: Sequence[Model], store: Store
) -> Iterator[tuple[_Key, Data]]:
    """Where the model and the study's section are what they were, but for `items`."""
    for study in params.studies:
        parts = (part for part in (params, *params.parts) if study in part.studies)
        sections = [
            part.studies[study].model_dump(mode="json", exclude={"items"}) for part in parts
        ]
        for model in models:
            record = store.designs(study).get(model.spec.title, {})
            if (
                record.get(field)
                and not differing(record["description"], model.description)
                and record["spec"].get("max_tokens") == model.spec.max_tokens
                and all(
                    any(not differing(ask.section, each) for each in sections)
                    for ask in asks_in(record)
                )
            ):
                yield (model.spec.title, study), record[field]


def choices(params: Params, models: Sequence[Model], store: Store) -> dict[_Key, Choice]:
    def items(title: str, study: str) -> list[str]:
        rows = store.trials(Listing(study, purpose=SCREENING), title)
        return sorted({row["item"] for row in rows})

    stored = {key: Choice(**each) for key, each in _kept("screening", params, models, store)}
    return {
        key: choice._replace(kept_items=items(*key)) if choice.is_kept else choice
        for key, choice in stored.items()
        if choice.is_kept or (choice.step and not choice.has_untried)
    }


def looks(params: Params, models: Sequence[Model], store: Store) -> dict[_Key, Look]:
    stored = _kept("look", params, models, store)
    return {key: Look(**each) for key, each in stored if each.get("is_kept")}
