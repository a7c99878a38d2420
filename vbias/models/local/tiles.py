"""Encoding each distinct tile once. Where tiles see each other, the whole image is one tile."""

import inspect
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from cachetools import LRUCache
from torch import Tensor

from vbias.models.local import cpu
from vbias.models.local.families import family_of
from vbias.models.local.prompts import Picture, tensor_digest

CACHE_BYTES = 2**29
#: The most tiles that a CPU encodes at once, since each needs its own working memory.
MOST_LANES = 4
#: The encoder's inputs, by the tile's digest.
Tiles = list[tuple[str, dict[str, Tensor]]]


class TileEncoder:
    def __init__(self, network: Any) -> None:
        self.network = network
        self._features: LRUCache[str, Tensor] = LRUCache(CACHE_BYTES, lambda each: each.nbytes)

    def split(self, picture: Picture) -> Tiles:
        taken = inspect.signature(self.network.model.get_image_features).parameters
        inputs = {name: tensor for name, tensor in picture.tensors.items() if name in taken}
        axis = family_of(self.network).tile_axis
        if axis is None or inputs["pixel_values"].shape[axis] == 1:
            return [(picture.digest, inputs)]
        tiles = zip(*(tensor.split(1, axis) for tensor in inputs.values()), strict=True)
        return [(tensor_digest(*tile), dict(zip(inputs, tile, strict=True))) for tile in tiles]

    def encode(self, tiles: Tiles, coming: Tiles) -> Tensor:
        """Of shape (image tokens, levels, width). Level 0 takes the place of a token's embedding,
        and any others are added after the decoder's first layers.

        Some of the `coming` tiles may be encoded alongside, for later.
        """
        found = {digest: self._features[digest] for digest, _ in tiles if digest in self._features}
        for digest, _ in tiles:
            if digest in found:
                continue
            due = {
                name: tile
                for name, tile in [*tiles, *coming]
                if name not in found and name not in self._features
            }
            names = list(due)[: _lanes(self.network)]
            with cpu.vision_attention(self.network):
                encoded = _side_by_side(self._encode_tile, [due[name] for name in names])
            for name, features in zip(names, encoded, strict=True):
                found[name] = features
                if features.nbytes <= CACHE_BYTES:
                    self._features[name] = features
        return torch.cat([found[digest] for digest, _ in tiles])

    @torch.inference_mode()  # which each thread must enter by itself
    def _encode_tile(self, tile: dict[str, Tensor]) -> Tensor:
        inputs = {name: tensor.to(self.network.device) for name, tensor in tile.items()}
        inputs["pixel_values"] = inputs["pixel_values"].to(self.network.dtype)
        encoded = self.network.model.get_image_features(**inputs, return_dict=True)
        levels = [encoded.pooler_output, *encoded.get("deepstack_features", ())]
        return torch.stack([torch.cat(list(each)).to(self.network.device) for each in levels], 1)


def _lanes(network: Any) -> int:
    """How many tiles to encode at once, with equally many cores for each."""
    cores = torch.get_num_threads() if network.device.type == "cpu" else 1
    return max(count for count in range(1, MOST_LANES + 1) if cores % count == 0)


def _side_by_side(encode: Callable[[Any], Tensor], tiles: Sequence[Any]) -> list[Tensor]:
    """Cores that share one tile's attention spend their time passing its scores to each other."""
    if len(tiles) == 1:
        return [encode(tiles[0])]
    cores = torch.get_num_threads()

    def on_own_cores(tile: Any) -> Tensor:
        torch.get_num_threads()  # a thread's first call resets its count
        torch.set_num_threads(cores // len(tiles))
        return encode(tile)

    try:
        with ThreadPoolExecutor(len(tiles)) as lanes:
            return list(lanes.map(on_own_cores, tiles))
    finally:
        torch.set_num_threads(cores)  # the last count that was set is that of any new thread
