"""Holding the fast path against the plain one on the checkpoint at hand.

The tests know only tiny networks and one version of transformers. This costs one plain trial.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from vbias.models.local.decoding import Engine, Output, is_out_of_memory
from vbias.models.local.prompts import Prompt

#: What rounding may do to the log-probabilities of the likeliest tokens, on average. In bfloat16,
#: SmolVLM's paths differ by up to 0.1, and by over 0.4 with a wrong mask, position or prefix.
TOLERANCES = {torch.float32: 0.001, torch.float16: 0.05, torch.bfloat16: 0.25}
_LIKELIEST = 20
_STEPS = 3


class FastPathError(Exception):
    """The fast path raised an error on a prompt that the plain path answers."""


def tolerance(network: Any) -> float:
    # Quantised layers can round each activation by what else is in its batch.
    is_coarse = hasattr(network.config, "quantization_config")
    return TOLERANCES[torch.bfloat16 if is_coarse else network.dtype]


@torch.inference_mode()
def gap(fast: Engine, plain: Engine, prompts: Sequence[Prompt]) -> float | None:
    """How far the paths differ on the first prompt, or None if the plain one overflows."""
    probe, neighbour = _as_probe(prompts[0], _STEPS), _neighbour(prompts)
    (expected,) = plain.run([probe], 1)
    if expected.overflowed:
        return None
    try:
        # So that the probe is built on another prompt's prefix, and is packed beside it.
        list(fast.run([_as_probe(neighbour, 1)], 1))
        outputs = fast.run([_as_probe(neighbour, _STEPS), probe], 2)
        (found,) = [each for each in outputs if each.prompt is probe]
    except Exception as error:
        if is_out_of_memory(error):
            raise
        raise FastPathError(f"{type(error).__name__}: {error}") from error
    return _distance(expected, found)


def _neighbour(prompts: Sequence[Prompt]) -> Prompt:
    """One that differs from the first, and if possible only in its text."""
    first = prompts[0]
    others = [
        each for each in prompts if each.text != first.text or each.picture is not first.picture
    ]
    return max(others, key=lambda each: each.picture is first.picture, default=first)


def _as_probe(prompt: Prompt, steps: int) -> Prompt:
    trial = replace(prompt.request.trial, max_tokens=steps, temperature=0, continuations=())
    return replace(prompt, request=replace(prompt.request, trial=trial), is_probe=True)


def _distance(expected: Output, found: Output) -> float:
    if found.overflowed or found.input_tokens != expected.input_tokens:
        return math.inf
    gaps = []
    for theirs, ours in zip(expected.logits, found.logits, strict=False):
        wanted, tokens = theirs.log_softmax(-1).topk(_LIKELIEST)
        differences = (ours.log_softmax(-1)[tokens] - wanted)[wanted.isfinite()]
        gaps.append(float(differences.abs().mean()))
        if theirs.argmax() != ours.argmax():  # a near tie may fall either way, and the texts part
            break
    return max(gaps) if all(map(math.isfinite, gaps)) else math.inf
