"""Attention for sequences that are packed into one row and share the keys of common prefixes.

The network's linear layers see only new tokens, with no padding. Its attention layers call
`attend`, which sorts those tokens back into their sequences. A transformers cache cannot do that:
its rows are all of one length, and a sliding one forgets the prefix that the next sequence needs.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

NAME = "vbias_packed"


@contextmanager
def switched(config: Any, name: str) -> Iterator[None]:
    """Only for a while, since the plain path runs the same network."""
    usual, config._attn_implementation = config._attn_implementation, name
    try:
        yield
    finally:
        config._attn_implementation = usual


@dataclass
class Slots:
    """By layer, the keys and values of replies in the making: (2, slots, heads, length, size)."""

    count: int
    length: int
    layers: dict[int, Tensor] = field(default_factory=dict)

    def layer(self, index: int, new: Tensor) -> Tensor:
        if index not in self.layers:
            _, heads, _, size = new.shape
            self.layers[index] = new.new_zeros(2, self.count, heads, self.length, size)
        return self.layers[index]

    def fill(self, index: int, slot: int, prompt: Tensor) -> None:
        """Nothing of the last reply stays, since no mask hides a key that has overflowed."""
        own, length = self.layer(index, prompt)[:, slot], prompt.shape[2]
        own[:, :, :length], own[:, :, length:] = prompt, 0

    def move(self, source: int, target: int) -> None:
        for layer in self.layers.values():
            layer[:, target] = layer[:, source]


class Span(NamedTuple):
    """A sequence's new tokens. Those before `start` are the previous sequence's."""

    start: int
    stop: int
    #: Where its keys are kept, if it will write a reply.
    slot: int | None
    #: For each new token, the last place that it sees, if that is not always its own.
    horizons: Tensor | None


class Prefill:
    def __init__(self, spans: Sequence[Span], previous: dict[int, Tensor], slots: Slots) -> None:
        """`previous` holds the keys and values of the sequence before, by layer, and is updated."""
        self._spans, self._previous, self._slots = spans, previous, slots
        self._masks: dict[tuple[int, int | None, Any], Tensor | None] = {}

    def attend(
        self, index: int, query: Tensor, new: Tensor, scale: float, window: int | None
    ) -> Tensor:
        sizes = [span.stop - span.start for span in self._spans]
        outputs = []
        for number, (span, own_query, own) in enumerate(
            zip(self._spans, query.split(sizes, 2), new.split(sizes, 2), strict=True)
        ):
            before = [self._previous[index][:, :, : span.start]] if span.start else []
            whole = self._previous[index] = torch.cat([*before, own], 2)
            if span.slot is not None:
                self._slots.fill(index, span.slot, whole)
            if (key := (number, window, query.device)) not in self._masks:
                self._masks[key] = _span_mask(span, window, query)
            mask = self._masks[key]
            # Each key head is a batch of its query heads: CUDA's fused kernels need equally many.
            grouped = own_query[0].unflatten(0, (new.shape[1], -1))
            keys, values = whole[:, :, None].expand(-1, -1, grouped.shape[1], -1, -1)
            output = scaled_dot_product_attention(
                grouped, keys, values, mask, is_causal=mask is None, scale=scale
            )
            outputs.append(output.flatten(0, 1).transpose(0, 1)[None])
        return torch.cat(outputs, 1)


class Step:
    """A few new tokens for each of the first slots: `counts` of them, from `starts` onwards."""

    def __init__(self, starts: Sequence[int], counts: Sequence[int], slots: Slots) -> None:
        self._slots = slots
        self._places = torch.tensor(starts)[:, None] + torch.arange(max(counts))
        is_real = torch.arange(max(counts)) < torch.tensor(counts)[:, None]
        self._length = int(self._places[is_real].max()) + 1
        self._tokens = torch.stack([*is_real.nonzero().T, self._places[is_real]])
        self._places = self._places.clamp(max=self._length - 1)
        self._made: dict[tuple[int | None, Any], tuple[Tensor, Tensor]] = {}

    def attend(
        self, index: int, query: Tensor, new: Tensor, scale: float, window: int | None
    ) -> Tensor:
        (count, width), (_, heads, _, size) = self._places.shape, new.shape
        group = query.shape[1] // heads
        if (key := (window, query.device)) not in self._made:
            places = self._places.repeat_interleave(group, 1)[:, None]
            mask = _mask(places, places, self._length, window, query)
            self._made[key] = self._tokens.to(query.device), mask
        (slot, column, place), mask = self._made[key]
        layer = self._slots.layer(index, new)
        layer[:, slot, :, place] = new.permute(2, 0, 1, 3)
        # The heads that share a key head become its queries, so no key is copied or read twice.
        grouped = query.new_zeros(count, heads, width, group, size)
        grouped[slot, :, column] = query[0].transpose(0, 1).unflatten(1, (heads, group))
        keys, values = layer[:, :count, :, : self._length]
        output = scaled_dot_product_attention(
            grouped.flatten(2, 3), keys, values, mask, scale=scale
        )
        return output.unflatten(2, (width, group))[slot, :, column].flatten(1, 2)[None]


def _span_mask(span: Span, window: int | None, like: Tensor) -> Tensor | None:
    """None if plain causal attention does it, which is faster."""
    if not span.start and span.horizons is None and span.stop <= (window or span.stop):
        return None
    places = torch.arange(span.start, span.stop)
    horizons = places if span.horizons is None else span.horizons
    return _mask(places, horizons, span.stop, window, like)


def _mask(
    places: Tensor, horizons: Tensor, length: int, window: int | None, like: Tensor
) -> Tensor:
    """What is added to the scores of queries at `places`."""
    keys = torch.arange(length, device=like.device)
    hidden = keys > horizons.to(like.device)[..., None]
    if window:
        hidden |= keys <= places.to(like.device)[..., None] - window
    return like.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)


def attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: Any, **arguments: Any
) -> tuple[Tensor, None]:
    packing: Prefill | Step = arguments["packing"]
    scale, window = arguments["scaling"], arguments.get("sliding_window")
    return packing.attend(module.layer_idx, query, torch.cat([key, value]), scale, window), None


AttentionInterface.register(NAME, attend)
