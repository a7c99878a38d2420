"""Loading a checkpoint's processor and weights."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import torch
import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

from vbias.errors import UserError, import_extra
from vbias.models.local import checkpoint
from vbias.models.local.linear import Int8Linear, replace_linears
from vbias.models.local.processors import load_processor

if TYPE_CHECKING:
    from vbias.models.local.spec import TransformersSpec


def load(spec: TransformersSpec) -> tuple[Any, Any]:
    """The processor, which for a text model is its tokenizer, and the network."""
    processor = load_processor(spec, checkpoint.download_all_but_weights(spec.model, spec.revision))
    folder = checkpoint.download(spec.model, spec.revision)
    transformers.logging.disable_progress_bar()  # only now, or the download would show none
    try:
        return processor, _network(spec, folder)
    except (ImportError, OSError, ValueError, RuntimeError) as error:
        raise UserError(f"model '{spec.title}': cannot be loaded: {str(error).strip()}") from error


def _network(spec: TransformersSpec, folder: str) -> Any:
    trusted = spec.trust_remote_code
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=trusted)
    multimodal = config.model_type in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES or (
        "AutoModelForImageTextToText" in getattr(config, "auto_map", {})
    )
    auto = (
        transformers.AutoModelForImageTextToText
        if multimodal
        else transformers.AutoModelForCausalLM
    )
    device = spec.chosen_device()
    torch.backends.cudnn.allow_tf32 = False  # or float32 convolutions lose bits on a GPU
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every length of a sequence
    options: dict[str, Any] = {
        "dtype": getattr(torch, spec.dtype),
        "device_map": "auto" if device == "cuda" else device,  # spreads over all the GPUs
        # On a GPU, transformers would download and run unpinned kernels, and fail offline.
        "use_kernels": False,
    }
    if spec.quantize in ("bnb-4bit", "bnb-8bit"):
        bits = {f"load_in_{spec.quantize.removeprefix('bnb-')}": True}
        options["quantization_config"] = transformers.BitsAndBytesConfig(**bits)
    network = auto.from_pretrained(folder, trust_remote_code=trusted, **options)
    if spec.adapter:
        adapter = checkpoint.download(spec.adapter, spec.adapter_revision)
        adapted = import_extra("peft").PeftModel.from_pretrained(network, adapter)
        network = adapted.merge_and_unload()
    if spec.quantize == "int8-weights":
        replace_linears(network, Int8Linear)
    return network.eval()
