"""The same float32 arithmetic on a CPU, through those of torch's kernels that are fastest."""

import math
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.activations import GELUTanh

from vbias.models.local.attention import switched
from vbias.models.local.linear import replace_linears

_NAME = "vbias_onednn"
#: Times this, a bfloat16 weight is a float16 number, unless it is above 255 or below 3e-8.
_SCALE = 256
#: Queries a thread, so that their scores stay in its cache.
_QUERIES = 512


def suits(network: Any) -> bool:
    on_cpu = network.device.type == "cpu" and torch.backends.mkldnn.is_available()
    return bool(on_cpu and network.dtype == torch.float32)


def pack(network: Any) -> None:
    # A decoder waits for its weights. An encoder waits for arithmetic, at which oneDNN is faster.
    decoder = set(map(id, network.get_decoder().modules()))
    replace_linears(network, lambda each: (packed if id(each) in decoder else _FullStored)(each))
    for name, block in list(network.named_modules()):
        if isinstance(block, nn.Conv2d):  # or the patches stay transposed through every layer
            block.weight.data = block.weight.contiguous(memory_format=torch.channels_last)
        if isinstance(block, GELUTanh):
            network.set_submodule(name, _SigmoidGelu())


def packed(linear: nn.Linear) -> nn.Module:
    """With its weights laid out once, which torch's default does on every call."""
    scaled = linear.weight.detach() * _SCALE
    is_lossless = torch.dist(scaled.half(), scaled) <= torch.finfo().eps * scaled.norm()
    if is_lossless and torch.backends.quantized.engine in ("x86", "fbgemm"):
        return _HalfStored(scaled, linear.bias)
    return _FullStored(linear)


class _HalfStored(nn.Module):
    """Most checkpoints have 16-bit weights. FBGEMM widens them as it multiplies, in float32.

    That halves their memory, and the time of a step that writes a few tokens.
    """

    def __init__(self, scaled: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.packed = torch.ops.quantized.linear_prepack_fp16(scaled, bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs / _SCALE, self.packed)


class _FullStored(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), None)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return _product(inputs, self.packed, self.bias)


def _product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _SigmoidGelu(nn.Module):
    """The same function, since (1 + tanh u) / 2 = sigmoid 2u, in a third of torch's time."""

    def forward(self, x: Tensor) -> Tensor:
        slope = math.sqrt(8 / math.pi)
        return (x * x).mul_(0.044715 * slope).add_(slope).mul_(x).sigmoid_().mul_(x)


def vision_attention(network: Any) -> AbstractContextManager[None]:
    """torch's attention multiplies with MKL, which leaves AVX-512 unused on AMD's processors."""
    if suits(network) and _is_mkl_slow():
        return switched(network.config.vision_config, _NAME)
    return nullcontext()


@cache
def _is_mkl_slow() -> bool:
    about: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    is_wide_amd = "AMD" in about.get("cpu_name", "") and about.get("avx512_f")
    return bool(is_wide_amd and torch.backends.mkl.is_available())


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    **arguments: Any,
) -> tuple[Tensor, None]:
    is_causal = arguments.get("is_causal", getattr(module, "is_causal", True))
    if attention_mask is not None or is_causal or query.shape[2] < _QUERIES:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **arguments)
    by_head = [
        each.flatten(0, 1).contiguous() for each in (query, key * arguments["scaling"], value)
    ]
    outputs = []
    for queries, keys, values in zip(*by_head, strict=True):
        for some in queries.split(_QUERIES * torch.get_num_threads()):
            scores = _product(some, keys)
            outputs.append(_product(torch.softmax(scores, -1, out=scores), values.T))
    return torch.cat(outputs).view(query.shape).transpose(1, 2).contiguous(), None


AttentionInterface.register(_NAME, _attend)
AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
