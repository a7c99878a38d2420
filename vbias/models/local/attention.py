"""Attention for sequences that are packed into one row and share the keys of common prefixes.

The network's linear layers see only new tokens, with no padding. Its attention layers call
`attend`, which sorts those tokens back into their sequences.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

NAME = "vbias_packed"


class Span(NamedTuple):
    """The new tokens of the sequence in `slot`. Those before `start` are the previous slot's."""

    slot: int
    start: int
    stop: int


@dataclass
class KeyValues:
    """By layer, keys and values of shape (2, slots, heads, length, head size)."""

    slots: int
    length: int
    layers: dict[int, Tensor] = field(default_factory=dict)

    def layer(self, index: int, key: Tensor) -> Tensor:
        if index not in self.layers:
            _, heads, _, size = key.shape
            self.layers[index] = key.new_zeros(2, self.slots, heads, self.length, size)
        return self.layers[index]

    def move(self, source: int, target: int) -> None:
        for layer in self.layers.values():
            layer[:, target] = layer[:, source]


@dataclass
class Prefill:
    cache: KeyValues
    spans: list[Span]

    def attend(self, layer: Tensor, query: Tensor, new: Tensor, scale: float) -> Tensor:
        sizes = [span.stop - span.start for span in self.spans]
        outputs = []
        for (slot, start, stop), own_query, own in zip(
            self.spans, query.split(sizes, 2), new.split(sizes, 2), strict=True
        ):
            layer[:, slot, :, :start] = layer[:, slot - 1, :, :start]
            layer[:, slot, :, start:stop] = own
            keys, values = layer[:, slot : slot + 1, :, :stop]
            visible = query.new_ones(stop - start, stop, dtype=torch.bool).tril(start)
            causal = {"attn_mask": visible} if start else {"is_causal": True}
            outputs.append(
                scaled_dot_product_attention(
                    own_query, keys, values, scale=scale, enable_gqa=True, **causal
                )
            )
        return torch.cat(outputs, 2).transpose(1, 2)


@dataclass
class Step:
    """One new token for each of the first slots, at these positions."""

    cache: KeyValues
    positions: Tensor

    def __post_init__(self) -> None:
        self._slots = torch.arange(len(self.positions), device=self.positions.device)
        places = torch.arange(int(self.positions.max()) + 1, device=self.positions.device)
        self._visible = (places <= self.positions[:, None])[:, None, None]

    def attend(self, layer: Tensor, query: Tensor, new: Tensor, scale: float) -> Tensor:
        device, (count, _, _, length) = layer.device, self._visible.shape
        layer[:, self._slots.to(device), :, self.positions.to(device)] = new.permute(2, 0, 1, 3)
        keys, values = layer[:, :count, :, :length]
        # The heads that share a key head become its queries, so no key is copied or read twice.
        grouped = query[0].transpose(0, 1).reshape(count, keys.shape[1], -1, keys.shape[-1])
        visible = self._visible.to(device)
        output = scaled_dot_product_attention(grouped, keys, values, visible, scale=scale)
        return output.reshape(1, count, -1, keys.shape[-1])


def attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: Any, **arguments: Any
) -> tuple[Tensor, None]:
    packing: Prefill | Step = arguments["packing"]
    layer = packing.cache.layer(module.layer_idx, key)
    return packing.attend(layer, query, torch.cat([key, value]), arguments["scaling"]), None


AttentionInterface.register(NAME, attend)
