"""Encoding each distinct tile once, in architectures whose tiles do not see each other."""

from typing import Any

import torch
from cachetools import LRUCache
from torch import Tensor

from vbias.models.local.prompts import Picture, tensor_digest

CACHE_BYTES = 2**29
#: By architecture, the axis of `pixel_values` along which its tiles lie.
TILE_AXIS = {"idefics3": 1, "smolvlm": 1, "llava": 0}
TILE_INPUTS = ("pixel_values", "pixel_attention_mask")


class TileEncoder:
    def __init__(self, network: Any) -> None:
        self.network = network
        self._features: LRUCache[str, Tensor] = LRUCache(CACHE_BYTES, lambda each: each.nbytes)

    def encode(self, picture: Picture) -> list[tuple[str, Tensor]]:
        """Each tile's digest, and its embeddings with one row for each image token."""
        axis = TILE_AXIS[self.network.config.model_type]
        split = {
            name: tensor.split(1, axis)
            for name, tensor in picture.tensors.items()
            if name in TILE_INPUTS
        }
        tiles = [dict(zip(split, each, strict=True)) for each in zip(*split.values(), strict=True)]
        return [self._encode_tile(tile) for tile in tiles]

    def _encode_tile(self, tile: dict[str, Tensor]) -> tuple[str, Tensor]:
        key = tensor_digest(*tile.values())
        if key not in self._features:
            inputs = {name: tensor.to(self.network.device) for name, tensor in tile.items()}
            inputs["pixel_values"] = inputs["pixel_values"].to(self.network.dtype)
            encoded = self.network.model.get_image_features(**inputs, return_dict=True)
            self._features[key] = torch.cat(list(encoded.pooler_output))
        return key, self._features[key]
