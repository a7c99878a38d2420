"""The same float32 arithmetic on a CPU, through oneDNN where that beats PyTorch's default."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface

from vbias.models.local.attention import switched
from vbias.models.local.linear import replace_linears

_NAME = "vbias_onednn"
#: By its name in a configuration, oneDNN's name for an activation and its variant.
_ACTIVATIONS = {"gelu": ("gelu", "none"), "gelu_pytorch_tanh": ("gelu", "tanh")}
#: Queries a thread, so that their scores stay in its cache.
_QUERIES = 512


def suits(network: Any) -> bool:
    on_cpu = network.device.type == "cpu" and torch.backends.mkldnn.is_available()
    return bool(on_cpu and network.dtype == torch.float32)


class PackedLinear(nn.Module):
    """A linear layer whose weights are laid out once. PyTorch's default does it on every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), None)
        self.bias = linear.bias
        self.activation = "none", ""

    def forward(self, inputs: Tensor) -> Tensor:
        return _product(inputs, self.packed, self.bias, self.activation)


def _product(
    inputs: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    activation: tuple[str, str] = ("none", ""),
) -> Tensor:
    name, variant = activation
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, name, [], variant)


def pack(network: Any) -> None:
    """Pack the linear layers, and fold a vision encoder's activations into their products."""
    replace_linears(network, PackedLinear)
    for block in list(network.modules()):
        if isinstance(block, nn.Conv2d):  # or the patches stay transposed through every layer
            block.weight.data = block.weight.contiguous(memory_format=torch.channels_last)
        first = getattr(block, "fc1", None)
        if isinstance(first, PackedLinear) and hasattr(block, "activation_fn"):
            name = getattr(getattr(block, "config", None), "hidden_act", "")
            if name in _ACTIVATIONS:
                first.activation, block.activation_fn = _ACTIVATIONS[name], nn.Identity()


def vision_attention(network: Any) -> AbstractContextManager[None]:
    """PyTorch's attention multiplies with MKL, which has no fast kernels for AMD's processors."""
    if suits(network) and _is_mkl_slow():
        return switched(network.config.vision_config, _NAME)
    return nullcontext()


@cache
def _is_mkl_slow() -> bool:
    about: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(torch.backends.mkl.is_available() and "AMD" in about.get("cpu_name", ""))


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
