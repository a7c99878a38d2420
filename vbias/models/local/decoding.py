"""What the plain and the shared path have in common: their result, and how a token is chosen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import torch
from torch import Tensor

from vbias.models.local.prompts import Prompt, Prompter


@dataclass
class Output:
    """What the network gave for one prompt."""

    prompt: Prompt
    path: Literal["fast", "plain"] = "plain"
    input_tokens: int = 0
    #: The generated tokens, without the one that ended them.
    tokens: list[int] = field(default_factory=list)
    ended: bool = True
    option_logprobs: dict[str, float] | None = None
    logprob_sums: list[float] | None = None
    token_counts: list[int] | None = None
    #: Whether a token was chosen from logits that had overflowed.
    overflowed: bool = False
    #: For a probe, the logits from which each token was chosen.
    logits: list[Tensor] = field(default_factory=list)

    @property
    def is_finite(self) -> bool:
        scores = [*(self.option_logprobs or {}).values(), *(self.logprob_sums or ())]
        return not self.overflowed and all(map(math.isfinite, scores))


class Engine(Protocol):
    def run(self, prompts: Sequence[Prompt], room: int) -> Iterator[Output]:
        """At most `room` replies are written at once."""


def needs_first_token(prompt: Prompt) -> bool:
    return bool(prompt.request.trial.max_tokens or prompt.request.trial.options)


def end_tokens(network: Any, prompter: Prompter) -> list[int]:
    declared = network.generation_config.eos_token_id
    listed = declared if isinstance(declared, list) else [declared]
    return sorted({*listed, prompter.tokenizer.eos_token_id} - {None})


def option_logprobs(logits: Tensor, prompt: Prompt, prompter: Prompter) -> dict[str, float] | None:
    trial = prompt.request.trial
    if not (options := trial.options):
        return None
    logprobs = logits.float().log_softmax(-1)
    found = {
        option: float(logprobs[tokens].logsumexp(0))
        for option, tokens in prompter.option_tokens(options, trial.is_forced).items()
    }
    return {option: value for option, value in found.items() if value != -math.inf}  # masked


def summed_logprob(logits: Tensor, tokens: Sequence[int]) -> float:
    """The log-probability of `tokens`, given the logits that precede each."""
    return float(logits.float().log_softmax(-1)[range(len(tokens)), list(tokens)].sum())


class Chooser:
    """Picks one trial's tokens. It draws from the trial's own seed, so the batch plays no part."""

    def __init__(self, output: Output, ends: Sequence[int]) -> None:
        self._output, self._ends = output, ends
        self._temperature = output.prompt.request.trial.temperature
        self._generator = torch.Generator().manual_seed(output.prompt.request.seed)

    def __call__(self, logits: Tensor) -> int:
        if self._output.prompt.is_probe:
            self._output.logits.append(logits.float().cpu())
        if not logits.max().isfinite():
            self._output.overflowed = True
            return self._ends[0] if self._ends else 0
        if not self._temperature:
            return int(logits.argmax())
        probabilities = (logits.float().cpu() / self._temperature).softmax(-1)
        return int(torch.multinomial(probabilities, 1, generator=self._generator))


def is_out_of_memory(error: Exception) -> bool:
    said = str(error).lower()
    return isinstance(error, MemoryError) or "out of memory" in said or "allocate memory" in said
