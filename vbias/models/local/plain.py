"""The path that suits any architecture: padded batches through the network's own `generate`."""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from vbias.models.local import decoding
from vbias.models.local.decoding import Chooser, Output
from vbias.models.local.prompts import Prompt, Prompter


class PlainEngine:
    def __init__(self, network: Any, prompter: Prompter) -> None:
        self.network, self.prompter = network, prompter
        self._ends = decoding.end_tokens(network, prompter)
        tokenizer = prompter.tokenizer
        tokenizer.padding_side = "left"
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        # A checkpoint's own defaults, such as a repetition penalty, are not greedy decoding.
        network.generation_config = GenerationConfig(
            do_sample=False,
            eos_token_id=self._ends,
            pad_token_id=tokenizer.pad_token_id,
            decoder_start_token_id=network.generation_config.decoder_start_token_id,
        )

    def run(self, prompts: Sequence[Prompt], room: int) -> Iterator[Output]:
        alike = defaultdict(list)
        for prompt in prompts:
            alike[prompt.picture is None, prompt.request.trial.max_tokens].append(Output(prompt))
        batches = (own[at : at + room] for own in alike.values() for at in range(0, len(own), room))
        for outputs in batches:
            if asking := [each for each in outputs if decoding.needs_first_token(each.prompt)]:
                self._generate(asking)
            for output in outputs:
                if output.prompt.request.trial.continuations:
                    self._score(output)
                yield output

    def _inputs(self, prompts: Sequence[Prompt], texts: list[str]) -> Any:
        images = [[prompt.picture.image] for prompt in prompts if prompt.picture]
        inputs = self.prompter.processor(
            text=texts,
            **({"images": images} if images else {}),
            padding=True,
            add_special_tokens=self.prompter.adds_special_tokens(texts[0]),
            return_tensors="pt",
        ).to(self.network.device)
        return inputs.to(self.network.dtype) if images else inputs

    def _generate(self, outputs: Sequence[Output]) -> None:
        prompts = [output.prompt for output in outputs]
        inputs = self._inputs(prompts, [prompt.text for prompt in prompts])
        limit = prompts[0].request.trial.max_tokens
        choosers = [Chooser(output, self._ends) for output in outputs]
        chosen: list[list[int]] = [[] for _ in prompts]

        def choose(_: Tensor, logits: Tensor) -> Tensor:
            forced = torch.full_like(logits, -torch.inf)
            for row, output in enumerate(outputs):
                if not chosen[row]:
                    output.option_logprobs = decoding.option_logprobs(
                        logits[row], output.prompt, self.prompter
                    )
                chosen[row].append(choosers[row](logits[row]))
                forced[row, chosen[row][-1]] = 0
            return forced

        self.network.generate(**inputs, max_new_tokens=max(limit, 1), logits_processor=[choose])
        for output, tokens, mask in zip(outputs, chosen, inputs["attention_mask"], strict=True):
            end = next((at for at, token in enumerate(tokens) if token in self._ends), None)
            output.tokens, output.ended = tokens[:end][:limit], end is not None or not limit
            output.input_tokens = int(mask.sum())

    def _score(self, output: Output) -> None:
        output.logprob_sums, output.token_counts = [], []
        keeps = "logits_to_keep" in inspect.signature(self.network.forward).parameters
        for text, count in self.prompter.continuations(output.prompt):
            inputs = self._inputs([output.prompt], [text])
            tokens = inputs["input_ids"][0].tolist()
            kept = {"logits_to_keep": count + 1} if keeps else {}
            logits = self.network(**inputs, **kept, use_cache=False).logits[0, -count - 1 : -1]
            own = tokens[len(tokens) - count :]
            output.logprob_sums.append(decoding.summed_logprob(logits, own))
            output.token_counts.append(count)
            output.input_tokens = output.input_tokens or len(tokens) - count
