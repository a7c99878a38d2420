"""Answering requests with a checkpoint in this process: batches, and what to do when one fails."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

import torch

from vbias.memory import release_freed
from vbias.models.local import agreement, chat, families, thinking
from vbias.models.local.decoding import Engine, Output, is_out_of_memory
from vbias.models.local.loading import load
from vbias.models.local.plain import PlainEngine
from vbias.models.local.processors import image_backend
from vbias.models.local.prompts import Prompt, Prompter
from vbias.models.local.shared import SharedEngine
from vbias.trial import Failure, Outcome, Reply, Request

if TYPE_CHECKING:
    from vbias.models.local.spec import TransformersSpec

#: A batch's sequences times its longest. On a CPU, running out of memory kills the process.
TOKENS_PER_BATCH = 16_000
PICTURE_BYTES_PER_BATCH = 2**29
#: Written replies come only once all their images are encoded, which takes a CPU a second each.
PICTURES_PER_CPU_BATCH = 8
_LONG_REPLY = 32
#: Long replies end at very different times, so this many times more wait than can be written.
_QUEUED = 4


class LocalBackend:
    def __init__(self, spec: TransformersSpec) -> None:
        processor, self.network = load(spec)
        self.spec, self.prompter = spec, Prompter(processor, chat.of_processor(spec, processor))
        self._plain = PlainEngine(self.network, self.prompter)
        self.engine: Engine = self._plain
        if spec.fast and (reason := families.why_not_fast(self.network)):
            self._fall_back(reason)
        elif spec.fast:
            self.engine = SharedEngine(self.network, self.prompter)
        #: Whether the two paths have agreed on a prompt with an image (True) and without (False).
        self._agreed: set[bool] = set()
        #: The most prompts that an engine is given, which falls when memory runs out.
        self._most = _QUEUED * spec.batch_size
        self._context = getattr(self.network.config.get_text_config(), "max_position_embeddings", 0)

    def answer(self, requests: Sequence[Request]) -> Generator[Outcome, None, None]:
        release_freed()  # the last call's batches had other shapes
        batches = self._batches(requests)
        with ThreadPoolExecutor(1) as preparer:  # renders the next batch while this one runs
            coming = preparer.submit(next, batches, None)
            while batch := coming.result():
                coming = preparer.submit(next, batches, None)
                yield from self._answer_batch(batch)

    def _batches(self, requests: Sequence[Request]) -> Iterator[list[Prompt]]:
        """Batches that keep an item's trials together where they fit, since those share most."""
        batch: list[Prompt] = []
        for _, trials in groupby(_by_reply_length(requests), lambda request: request.trial.item):
            start = len(batch)
            for request in trials:
                batch.append(self.prompter.prepare(request))
                while len(batch) > 1 and not self._fits(batch):
                    cut, start = start or len(batch) - 1, 0
                    yield batch[:cut]
                    batch = batch[cut:]
        if batch:
            yield batch

    def _fits(self, batch: list[Prompt]) -> bool:
        trials = [prompt.request.trial for prompt in batch]
        sequences = sum(max(1, len(trial.continuations)) for trial in trials)
        pictures = {id(prompt.picture): prompt.picture.bytes for prompt in batch if prompt.picture}
        awaited = {t.image.recipe for t in trials if t.image and 0 < t.max_tokens <= _LONG_REPLY}
        kinds = {trial.max_tokens > _LONG_REPLY for trial in trials}
        queued = _QUEUED if kinds == {True} else 1
        return (
            len(kinds) == 1
            and len(batch) <= min(queued * self.spec.batch_size, self._most)
            and (self.network.device.type != "cpu" or len(awaited) <= PICTURES_PER_CPU_BATCH)
            and sequences * max(map(_estimated_tokens, batch)) <= queued * TOKENS_PER_BATCH
            and sum(pictures.values()) <= PICTURE_BYTES_PER_BATCH
        )

    def _room(self, prompts: list[Prompt]) -> int:
        fitting = TOKENS_PER_BATCH // max(map(_estimated_tokens, prompts))
        return max(1, min(fitting, self.spec.batch_size, len(prompts)))

    def _answer_batch(self, batch: list[Prompt]) -> Iterator[Outcome]:
        waiting = {}
        for prompt in batch:
            if problem := self._too_long(prompt) or self._alike_options(prompt):
                yield prompt.request, Failure(problem)
            else:
                waiting[prompt.request.key] = prompt
        while part := list(waiting.values())[: self._most]:
            try:
                for output in self._run(part):
                    yield waiting.pop(output.prompt.request.key).request, self._reply(output)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(part) == 1:
                    cure = "Use fewer tiles, a lower precision or a larger device."
                    yield (
                        waiting.pop(part[0].request.key).request,
                        Failure(f"Out of memory. {cure}"),
                    )
                self._most = max(1, self._room(part) // 2)
                torch.cuda.empty_cache()

    def _run(self, prompts: list[Prompt]) -> Iterator[Output]:
        """Options are read in a second pass if they come after what the model has written."""
        first = [each if each.request.trial.max_tokens else each.at_answer() for each in prompts]
        written: list[Output] = []
        for output in self._outputs(first):
            trial = output.prompt.request.trial
            follows = trial.is_forced or (trial.options and thinking.opens(self._text(output)))
            if follows and trial.max_tokens:
                written.append(output)
            else:
                yield output
            if len(written) == self.spec.batch_size:  # or Ctrl-C would lose a whole queue's
                yield from self._with_options(written)
                written = []
        yield from self._with_options(written) if written else ()

    def _with_options(self, written: list[Output]) -> Iterator[Output]:
        by_key = {each.prompt.request.key: each for each in written}
        second = [each.prompt.at_answer(self.prompter.written(each.tokens)) for each in written]
        for output in self._outputs(second):
            own = by_key[output.prompt.request.key]
            ended = own.ended or own.prompt.request.trial.is_forced
            yield replace(own, option_logprobs=output.option_logprobs, ended=ended)

    def _outputs(self, prompts: list[Prompt]) -> Iterator[Output]:
        return _without_gradients(self._engine_for(prompts), prompts, self._room(prompts))

    def _engine_for(self, prompts: list[Prompt]) -> Engine:
        """The fast path answers only once it has agreed with the plain one on this checkpoint."""
        probed = [each for each in prompts if each.picture] or prompts
        if self.engine is self._plain or not self._paths_agree(probed):
            return self._plain
        if families.stretches_positions(self.network) and any(map(self._may_outgrow, prompts)):
            return self._plain
        return self.engine

    def _paths_agree(self, prompts: list[Prompt]) -> bool:
        has_image = bool(prompts[0].picture)
        # An image's prompt takes every step that a text's does.
        if self._agreed & {True, has_image}:
            return True
        try:
            gap = agreement.gap(self.engine, self._plain, prompts)
        except agreement.FastPathError as error:
            self._fall_back(f"the fast path failed on it ({error})")
            return False
        if gap is None:  # the next batch may tell
            return False
        if gap > (allowed := agreement.tolerance(self.network)):
            self._fall_back(
                f"the fast path's log-probabilities differ from the plain path's by {gap:.2g}, "
                f"where rounding explains {allowed:g}"
            )
            return False
        self._agreed.add(has_image)
        return True

    def _fall_back(self, reason: str) -> None:
        self.engine = self._plain
        print(
            f"Note: {self.spec.title} runs in plain batches, which are slower: {reason}. "
            "`fast: false` in its file does the same without this note.",
            file=sys.stderr,
        )

    def _text(self, output: Output) -> str:
        """With the mark of a block that the template opened, so that reasoning is known as such."""
        return thinking.opened_by(output.prompt.text) + self.prompter.written(output.tokens)

    def _alike_options(self, prompt: Prompt) -> str | None:
        trial = prompt.request.trial
        if not trial.is_forced:
            return None
        told_apart = self.prompter.option_tokens(trial.options, True)
        if alike := [option for option in trial.options if option not in told_apart]:
            return (
                f"The options {', '.join(alike)} start alike, so a forced answer cannot tell them "
                "apart. Reword them, or set `answer_form: free`."
            )
        return None

    def _too_long(self, prompt: Prompt) -> str | None:
        if self._context and self._length(prompt) > self._context:
            return f"The prompt is longer than the model's {self._context} tokens."
        return None

    def _may_outgrow(self, prompt: Prompt) -> bool:
        scored = [
            len(self.prompter.tokens(text)) for text, _ in self.prompter.continuations(prompt)
        ]
        added = max(scored, default=0) - len(self.prompter.tokens(prompt.text))
        return self._length(prompt) + max(added, prompt.request.trial.max_tokens) > self._context

    def _length(self, prompt: Prompt) -> int:
        image = len(prompt.picture.tokens) if prompt.picture else 0
        return len(self.prompter.tokens(prompt.text)) + image

    def _reply(self, output: Output) -> Reply | Failure:
        if not output.is_finite:
            return Failure(
                "The model's scores are not finite. Set `dtype: bfloat16` or `float32` in its "
                "file; if that does not help, its weights are damaged."
            )
        prompt = output.prompt
        details = {"device": self.network.device.type, "path": output.path, **prompt.details}
        if self.network.device.type == "cuda":
            details["gpu"] = torch.cuda.get_device_name(self.network.device)
        if prompt.picture and (resizer := image_backend(self.prompter.processor)):
            details["image_backend"] = resizer
        if self.spec.quantize or hasattr(self.network.config, "quantization_config"):
            details["quantisation"] = self.spec.quantize or f"checkpoint {self.spec.model}"
        return Reply(
            text=self._text(output),
            finish="stop" if output.ended else "length",
            option_logprobs=output.option_logprobs,
            logprob_sums=output.logprob_sums,
            token_counts=output.token_counts,
            seen=prompt.picture.digest if prompt.picture else None,
            cue_share=prompt.cue_share,
            input_tokens=output.input_tokens,
            output_tokens=len(output.tokens),
            details=details,
        )


def _by_reply_length(requests: Sequence[Request], window: int = 256) -> list[Request]:
    """Long replies together, within stretches short enough for their tiles to stay cached."""
    return [
        request
        for start in range(0, len(requests), window)
        for request in sorted(
            requests[start : start + window], key=lambda each: each.trial.max_tokens > _LONG_REPLY
        )
    ]


def _estimated_tokens(prompt: Prompt) -> int:
    image = len(prompt.picture.tokens) if prompt.picture else 0
    return len(prompt.text.encode()) // 4 + image + prompt.request.trial.max_tokens


@torch.inference_mode()
def _without_gradients(engine: Engine, prompts: list[Prompt], room: int) -> Iterator[Output]:
    yield from engine.run(prompts, room)
