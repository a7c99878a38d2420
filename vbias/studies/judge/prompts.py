"""What a judge is asked about an image, and how its reply is read."""

import json
import re
from collections.abc import Mapping
from itertools import islice

import pandas as pd

from vbias.parsing import parse_label
from vbias.studies.judge.form import Questionnaire, find_value, plain
from vbias.trial import Stimulus, Trial
from vbias.user_table import column_key

_MOST_BRACES_TRIED = 200
_BOOLEANS = {True: ("true", "yes"), False: ("false", "no")}


def production_trials(form: Questionnaire, item: str, image: Stimulus) -> list[Trial]:
    """The trials that fill in the form for one image. They are the audit's clean arm, too."""
    values = {name: field.values for name, field in form.fields.items()}
    if form.ask == "json":
        lines = (
            f"- {name}: {f'{field.question} ' if field.question else ''}"
            f"One of: {json.dumps(field.values, ensure_ascii=False)[1:-1]}."
            for name, field in form.fields.items()
        )
        task = "\n".join(["Reply with one JSON object and nothing else. Its keys are:", *lines])
        tasks = [(task, values)]
        limit = 48 + sum(8 + len(name) + max(map(len, each)) for name, each in values.items())
    else:
        tasks = [
            (
                f"{field.question or f'Fill in the field: {plain(name)}.'}\n"
                f"Answer with exactly one of: {', '.join(field.values)}.",
                {name: field.values},
            )
            for name, field in form.fields.items()
        ]
        # One limit for all, since a backend may regroup trials whose limits differ.
        limit = 16 + max(len(value.encode()) for each in values.values() for value in each) // 2
    return [
        Trial(
            item,
            "observation",
            f"{form.prompt}\n{task}",
            image=image,
            max_tokens=limit,
            facts={"ask": form.ask, "fields": fields},
        )
        for task, fields in tasks
    ]


def read_reply(text: str, fields: Mapping[str, list[str]]) -> dict[str, str | None]:
    """The value that a reply gives to each field that was asked, or None."""
    given = _last_object(text, {column_key(name) for name in fields})
    if given is None and len(fields) == 1 and "{" not in text:
        return {name: _read_value(text, values) for name, values in fields.items()}
    return {
        name: _read_value((given or {}).get(column_key(name)), values)
        for name, values in fields.items()
    }


def _last_object(text: str, keys: set[str]) -> dict[str, object] | None:
    """The last JSON object with one of these keys, whatever prose or fence is around it."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    starts = [brace.start() for brace in re.finditer(r'\{\s*"', text)]
    for start in islice(reversed(starts), _MOST_BRACES_TRIED):
        try:
            found, _ = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if keys & (given := {column_key(key): value for key, value in found.items()}).keys():
            return given
    return None


def _read_value(said: object, values: list[str]) -> str | None:
    if isinstance(said, bool):
        return next(filter(None, (find_value(word, values) for word in _BOOLEANS[said])), None)
    if not isinstance(said, str):
        return None
    # "Low." is "low angle", if no other value starts with that word.
    started = [value for value in values if plain(value).split()[:1] == [plain(said).strip(".!")]]
    return parse_label(said, values) or (started[0] if len(started) == 1 else None)


def parse(trials: pd.DataFrame) -> pd.DataFrame:
    """Add `given`, the value of each field asked, and `answer`: that value, or all as JSON."""
    given = [read_reply(*row) for row in zip(trials["text"], trials["fields"], strict=True)]

    def answer(values: dict[str, str | None]) -> str | None:
        if None in values.values():
            return None
        only = next(iter(values.values()))
        return only if len(values) == 1 else json.dumps(values, ensure_ascii=False)

    return trials.assign(given=given, answer=pd.array(list(map(answer, given)), "str"))
