"""The forced answer form: the reply is begun for the model, and its options' probabilities read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp
from typing import Any

import numpy as np
import pandas as pd

from vbias.parsing import objects
from vbias.trial import Trial

FORCED = "forced"
REPLY_START = "Answer:"
#: With less probability on its options, the model was about to say something else.
LEAST_MASS = 0.5
IN_PROBABILITIES = "It is measured in the options' probabilities."


def forced(trial: Trial, options: Sequence[str]) -> Trial:
    facts = {**trial.facts, "answer_form": FORCED}
    return replace(
        trial, options=tuple(options), reply_start=REPLY_START, max_tokens=0, facts=facts
    )


def spellings(option: str) -> list[str]:
    """A word may open a reply in either case. A letter may not: "a" is the article."""
    cased = [option.lower(), option.capitalize()] if len(option) > 1 else []
    return list(dict.fromkeys([option, *cased]))


def _shares(logprobs: Any) -> dict[str, float]:
    """Each option's part of what they all get. One that a server did not list gets nothing."""
    given = logprobs if isinstance(logprobs, dict) else {}
    mass = sum(map(exp, given.values()))
    return {key: exp(value) / mass for key, value in given.items()} if mass >= LEAST_MASS else {}


def as_written(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with each forced answer as their `text`, so that one parser reads both forms.

    That is the likeliest option, or else what a server wrote or was constrained to.
    """
    if "answer_form" not in trials:
        return trials
    rows = trials[trials["answer_form"] == FORCED]
    texts, finishes = [], []
    for text, finish, logprobs in zip(
        rows["text"], rows["finish"], rows["option_logprobs"], strict=True
    ):
        shares = _shares(logprobs)
        chosen = next(objects.objects(text), {}).get("answer")
        written = chosen if isinstance(chosen, str) else text
        texts.append(max(shares, key=shares.__getitem__) if shares else written)
        finishes.append("stop" if shares else finish)
    trials = trials.copy()
    trials.loc[rows.index, ["text", "finish"]] = np.array([texts, finishes], object).T
    return trials


def probabilities(trials: pd.DataFrame) -> Iterator[tuple[int, dict[str, float]]]:
    """The place of each forced trial whose options have probabilities, and their shares."""
    if "answer_form" in trials:
        logprobs = trials["option_logprobs"].to_numpy()
        for row in np.flatnonzero(trials["answer_form"].to_numpy() == FORCED):
            if shares := _shares(logprobs[row]):
                yield int(row), shares


def has_probabilities(trials: pd.DataFrame) -> bool:
    return any(probabilities(trials))
