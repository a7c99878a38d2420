"""What a run's stored replies show when they are taken together."""

from collections.abc import Collection, Iterator, Sequence

from vbias.parsing import without_reasoning
from vbias.run.database import Store, changed_model, served_model
from vbias.run.planning import Job


def faults(jobs: Sequence[Job], store: Store) -> Iterator[str]:
    """Why a job's replies are no result."""
    for job in jobs:
        for fault in (_silence(job, store), _mixture(job, store)):
            if fault:
                yield f"{job.title}: {job.listing}: {fault}"


def _silence(job: Job, store: Store) -> str | None:
    """Why no reply has any words, if none has."""
    empty = []
    for request in job.requests:
        row, trial = store.reply(request.key), request.trial
        if row["error"] or trial.continuations:
            continue
        is_scored = row["option_logprobs"] is not None and (trial.is_forced or not trial.max_tokens)
        if is_scored or row["finish"] == "refusal" or without_reasoning(row["reply"]).strip():
            return None
        empty.append(row)
    if not empty:
        return None
    if any(row["finish"] == "length" for row in empty):
        cause = "the token limit came first. Set a larger `max_tokens` in the model's file."
    elif any(row["reply"].strip() or "reasoning" in (row["details"] or ()) for row in empty):
        cause = (
            "all of their text is marked as reasoning, as by `reasoning_content`. Switch off "
            "thinking or the server's reasoning parser, and set a new `revision`."
        )
    else:
        cause = "they are empty. Check the model's chat template, and set a new `revision`."
    return f"none of {len(empty):,} replies has an answer, because {cause}"


def _mixture(job: Job, store: Store) -> str | None:
    if first := store.served_as(job.model.identity):
        for request in job.requests:
            later = served_model(store.reply(request.key))
            if later and later != first:
                return changed_model(first, later)
    return None


def remarks(jobs: Sequence[Job], store: Store, asked: Collection[str]) -> Iterator[str]:
    """Whose replies these are, and how old. `asked` are the models that this run has asked."""
    for title, model in {job.title: job.model for job in jobs}.items():
        own = [job for job in jobs if job.title == title]
        if (served := store.served_as(model.identity)) and served != model.spec.model:
            yield f"{title}: asked for '{model.spec.model}', the server answered as '{served}'."
        samples = any(request.trial.temperature for job in own for request in job.requests)
        if samples and getattr(model.spec, "sampling", None) == {}:
            yield f"{title}: trials that sample get the server's own top_k, top_p and min_p."
        if title not in asked:
            rows = (row for job in own for row in store.trials(job.listing, title))
            if days := sorted({row["stored_at"][:10] for row in rows if row["stored_at"]}):
                dates = " to ".join(dict.fromkeys([days[0], days[-1]]))
                yield f"{title} was asked nothing: its replies are stored ones, of {dates}."
