"""What the rest of a run will take, in requests, tokens and money."""

import sys
from collections.abc import Sequence

import pandas as pd

from vbias.errors import UserError
from vbias.models.base import ModelSpec
from vbias.run import sight
from vbias.run.database import Store
from vbias.run.designs import Designs, auto_sections, design_run
from vbias.run.params import Params
from vbias.run.planning import Job, preview
from vbias.run.stored_choices import foreseen
from vbias.trial import Trial

_BYTES_PER_TOKEN = 4
_TEMPLATE_TOKENS = 10
#: The most requests that one run sends to a model with `prices`, unless `max_requests` is set.
DEFAULT_CAP = 5000


def most_requests(spec: ModelSpec, params: Params) -> int:
    return spec.max_requests or (DEFAULT_CAP if _has_default_cap(spec, params) else sys.maxsize)


def _has_default_cap(spec: ModelSpec, params: Params) -> bool:
    return bool(spec.prices) and not (spec.max_requests or params.max_requests)


def check_spending(params: Params, store: Store, designs: Designs) -> None:
    """Refuse a run that would pass the default cap, before it sends anything."""
    capped = [spec for spec in params.every_model if _has_default_cap(spec, params)]
    if not capped:
        return
    if auto_sections(params):
        sources = params.sources()
        designs = design_run(params, sources, foreseen(params, store, sources))
    for spec in capped:
        listed = (sight.design(), *designs[spec.title].values())
        if sum(len(design.trials) for design in listed) <= DEFAULT_CAP:
            continue
        jobs = [job for job in preview(params, designs, store) if job.title == spec.title]
        if (count := sum(job.to_do for job in jobs)) > DEFAULT_CAP:
            raise UserError(
                f"model '{spec.title}': this run may send {count:,} paid requests, which "
                f"`vbias plan` prices. To allow them, set `max_requests: {count}` in the params "
                "or the model's file."
            )


def _input_tokens(trial: Trial, spec: ModelSpec) -> float:
    text = "".join((trial.system or "", trial.prompt, trial.reply_start, *trial.continuations))
    image = spec.image_tokens if trial.image else 0
    return spec.calls_for(trial) * (
        len(text.encode()) / _BYTES_PER_TOKEN + _TEMPLATE_TOKENS + image
    )


def tokens_to_do(job: Job, store: Store) -> tuple[int, int]:
    """An estimate of the input tokens, and the most output tokens.

    The estimate is scaled by how far it was off for the job's stored trials, if it has any.
    """
    spec, counted = job.model.spec, store.input_tokens(job.model.identity)
    done = [request for request in job.requests if request.key in counted]
    real = sum(counted[request.key] for request in done)
    scale = real / sum(_input_tokens(request.trial, spec) for request in done) if done else 1
    trials = [request.trial for _, requests in job.pending for request in requests]
    estimate = scale * sum(_input_tokens(trial, spec) for trial in trials)
    return round(estimate), sum(map(spec.most_tokens, trials))


def plan_table(jobs: Sequence[Job], store: Store) -> str:
    rows = []
    for job in jobs:
        tokens, prices = tokens_to_do(job, store), job.model.spec.prices
        rows.append(
            {
                "study": str(job.listing),
                "model": job.title,
                "trials": len(job.requests),
                "stored": job.stored,
                "requests to do": job.to_do,
                "tokens in (about)": tokens[0],
                "tokens out (at most)": tokens[1],
                "cost (about)": prices.cost(*tokens) if prices else float("nan"),
            }
        )
    table = pd.DataFrame(rows)
    if len(table) > 1:
        total = table.sum(numeric_only=True, min_count=1).to_frame().T
        table = pd.concat([table, total.assign(study="total", model="")])
    counts = dict.fromkeys(table.columns[2:-1], "{:,.0f}".format)
    shown = table.dropna(axis="columns", how="all")
    formats = counts | {"cost (about)": _dollars}
    return shown.to_string(index=False, formatters=formats, na_rep="no prices")


def _dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.01 else f"${amount:,.2f}"
