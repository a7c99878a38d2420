"""A model's file for the transformers backend."""

from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, ValidationInfo, field_validator

from vbias.errors import UserError, import_extra
from vbias.io.config import ANY_CASE, Count, beside, folder_of
from vbias.models.base import Backend, Model, ModelSpec
from vbias.models.local import chat, checkpoint

Quantisation = Annotated[Literal["int8-weights", "bnb-8bit", "bnb-4bit"], ANY_CASE]


class TransformersSpec(ModelSpec):
    backend: Literal["transformers"] = "transformers"
    #: A PEFT adapter: a folder or a Hub id.
    adapter: str | None = None
    adapter_revision: str | None = None
    #: Arguments for the processor, such as its tiling. They change the model's answers.
    processor: dict[str, JsonValue] = Field(default_factory=dict)
    #: Variables for the chat template. Thinking is off unless they turn it on.
    chat_template_kwargs: dict[str, JsonValue] = Field(default_factory=dict)
    #: The library that resizes images. The two give slightly different pixels.
    image_backend: Annotated[Literal["pil", "torchvision"], ANY_CASE] = "pil"
    dtype: Annotated[Literal["auto", "float32", "bfloat16", "float16"], ANY_CASE] = "auto"
    device: Annotated[str, ANY_CASE] = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    #: Quantise the model for every trial.
    quantize: Quantisation | None = None
    #: For trials that ask for quantisation: a method, or a quantised checkpoint's id or folder.
    quantized_variant: str = "auto"
    trust_remote_code: bool = False
    #: Share work between trials where that is exact.
    fast: bool = True
    batch_size: Count = 32

    @field_validator("model", "adapter", "quantized_variant")
    @classmethod
    def _absolute_if_folder(cls, name: str | None, info: ValidationInfo) -> str | None:
        folder = beside(name, folder_of(info)) if name else None
        return str(folder) if folder and folder.is_dir() else name

    @field_validator("chat_template_kwargs")
    @classmethod
    def _switches_are_boolean(cls, kwargs: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in chat.SWITCHES:
            if not isinstance(kwargs.get(name, False), bool):  # a template takes "off" for true
                raise ValueError(f"{name} must be true or false")
        return kwargs

    def resolve(self) -> Model:
        found = checkpoint.inspect(self.model, self.revision)
        on_cuda = self.chosen_device().startswith("cuda")
        dtype = self.dtype if self.dtype != "auto" else "bfloat16" if on_cuda else "float32"
        pinned: dict[str, Any] = {"revision": found.revision, "dtype": dtype}
        if self.adapter:
            import_extra("peft")
            adapter = checkpoint.inspect(self.adapter, self.adapter_revision, "adapter_config.json")
            pinned["adapter_revision"] = adapter.revision
        if self.quantize and self.quantize.startswith("bnb"):
            import_extra("bitsandbytes")
        spec = self.model_copy(update=pinned)
        description = spec.model_dump(
            include={"backend", "revision", "adapter_revision", "processor", "dtype", "quantize"}
        )
        if self.image_backend != "pil":  # the default stays out, so that stored keys hold
            description["image_backend"] = self.image_backend
        if not found.revision.startswith("content-"):  # a folder may move and stay the same model
            description["model"] = self.model
        sees_images = self._sees_images(found.config)
        templates = checkpoint.download_templates(self.model, found.revision)
        description |= chat.of_folder(self, templates, sees_images).departures(sees_images)
        return Model(spec, description, sees_images, gives_likelihoods=True)

    def _sees_images(self, config: dict[str, Any]) -> bool:
        from transformers.models.auto import modeling_auto as known

        kind = config.get("model_type")
        if kind in known.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES:
            return True
        if kind in known.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
            return False
        if "auto_map" not in config:
            raise UserError(
                f"model '{self.title}': transformers cannot chat with a '{kind}' model."
            )
        if not self.trust_remote_code:
            raise UserError(
                f"model '{self.title}': it needs code from its own repository. If you trust that "
                "code, add `trust_remote_code: true` to the model's file."
            )
        return any("vision" in key or key.startswith("img_") for key in config)

    def chosen_device(self) -> str:
        import torch

        present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        if self.device == "auto":
            return next((name for name, available in present.items() if available), "cpu")
        if not present.get(self.device.partition(":")[0], True):
            raise UserError(
                f"model '{self.title}': device: there is no {self.device} here. Use `device: auto`."
            )
        return self.device

    def is_on_cpu(self) -> bool:
        return self.chosen_device() == "cpu"

    def quantised(self) -> "TransformersSpec":
        variant = self.quantized_variant
        if variant == "auto":
            variant = "bnb-4bit" if self.chosen_device().startswith("cuda") else "int8-weights"
        if variant in ("int8-weights", "bnb-8bit", "bnb-4bit"):
            return self.model_copy(update={"quantize": variant})
        return self.model_copy(update={"model": variant, "revision": None})

    def check_access(self) -> None:
        from vbias.models.local.processors import load_processor

        load_processor(self, checkpoint.download_all_but_weights(self.model, self.revision))

    def download(self) -> None:
        self.check_access()
        checkpoint.download(self.model, self.revision)
        if self.adapter:
            checkpoint.download(self.adapter, self.adapter_revision)

    def open(self) -> Backend:
        from vbias.models.local.backend import LocalBackend

        return LocalBackend(self)
