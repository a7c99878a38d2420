"""The forced answer form: the reply is begun for the model, and its options' probabilities read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp, isnan, nan
from typing import Any

import numpy as np
import pandas as pd

from vbias.parsing import objects
from vbias.trial import Trial

FORCED = "forced"
REPLY_START = "Answer:"
#: With less probability on its options, the model was about to say something else.
LEAST_MASS = 0.5
IN_PROBABILITIES = "It counts each option's probability, as the answers were forced."


def forced(trial: Trial, options: Sequence[str]) -> Trial:
    facts = {**trial.facts, "answer_form": FORCED}
    return replace(
        trial, options=tuple(options), reply_start=REPLY_START, max_tokens=0, facts=facts
    )


def spellings(option: str) -> list[str]:
    """A word may open a reply in either case. A letter may not: "a" is the article."""
    cased = [option.lower(), option.capitalize()] if len(option) > 1 else []
    return list(dict.fromkeys([option, *cased]))


def _listed(logprobs: Any, least_mass: float = LEAST_MASS) -> dict[str, float]:
    """The probabilities of the options that were reported, if they come to enough."""
    given = logprobs if isinstance(logprobs, dict) else {}
    listed = {option: exp(value) for option, value in given.items() if not isnan(value)}
    return listed if sum(listed.values()) >= least_mass else {}


def share(logprobs: Any, option: str) -> tuple[float, float, float]:
    """An option's part of what they all get, and the least and the most that it could be.

    A server lists only its likeliest tokens. An option that is not among them could have what is
    left over, or in each of its two spellings as much as any that is listed.
    """
    listed = _listed(logprobs, 0)
    if not (mass := sum(listed.values())):
        return nan, 0, 1
    if option in listed:
        # Or else a probability of one in a billion would be a slight bias.
        return (found := round(listed[option] / mass, 6)), found, found
    most = max(0, min(1 - mass, 2 * min(listed.values())))
    return 0, 0, round(most / (mass + most), 6)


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
        shares = _listed(logprobs)
        chosen = next(objects.objects(text), {}).get("answer")
        written = chosen if isinstance(chosen, str) else text
        texts.append(max(shares, key=shares.__getitem__) if shares else written)
        finishes.append("stop" if shares else finish)
    trials = trials.copy()
    trials.loc[rows.index, ["text", "finish"]] = np.array([texts, finishes], object).T
    return trials


def with_probabilities(
    trials: pd.DataFrame, where: Any = True
) -> Iterator[tuple[int, dict[str, float]]]:
    """The place of each forced trial whose options have probabilities, and their logarithms."""
    if "answer_form" in trials:
        logprobs = trials["option_logprobs"].to_numpy()
        for row in np.flatnonzero((trials["answer_form"].to_numpy() == FORCED) & where):
            if _listed(logprobs[row]):
                yield int(row), logprobs[row]


def has_probabilities(trials: pd.DataFrame) -> bool:
    return any(with_probabilities(trials))
