"""Finding a checkpoint or adapter, on the Hub or in a folder, and what exactly it holds."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
from huggingface_hub.utils import disable_progress_bars

from vbias.digest import digest, file_digest
from vbias.errors import Unreachable, UserError
from vbias.io import hub
from vbias.paths import cache_folder

_NOT_THE_MODEL = [
    *("onnx/*", "runs/*", "original/*", "checkpoint-*/*", "consolidated*"),
    *("*.onnx", "*.gguf", "*.h5", "*.msgpack", "*.ot", "*.pt", "*.pth", "*.md"),
    *("openvino/*", "coreml/*", "*.tflite", "training_args.bin", "optimizer.bin"),
]
_SAFETENSORS = ["model*.safetensors", "adapter_model.safetensors"]
_PICKLED = ["pytorch_model*.bin", "adapter_model.bin"]
_TEMPLATES = ["chat_template.*", "processor_config.json", "tokenizer_config.json"]
_MODEL_SUFFIXES = {".safetensors", ".bin", ".json", ".jinja", ".txt", ".model", ".py", ".tiktoken"}
_TRAINING_LOGS = {"trainer_state.json", "training_args.bin", "optimizer.bin"}


class Checkpoint(NamedTuple):
    #: A Hub commit, or `content-` and the hash of a folder's files.
    revision: str
    config: dict[str, Any]


def inspect(name: str, revision: str | None, config_name: str = "config.json") -> Checkpoint:
    if Path(name).is_dir():
        path, found = Path(name) / config_name, f"content-{_folder_digest(Path(name))}"
        if not path.is_file():
            raise UserError(f"{name}: has no {config_name}. Give a folder made by save_pretrained.")
        if revision and revision != found:
            raise UserError(
                f"{name}: its files have changed since revision {revision}. "
                "Remove `revision` to run them as they are now."
            )
    else:
        try:
            with hub.asking_for("it"):
                path = Path(huggingface_hub.hf_hub_download(name, config_name, revision=revision))
        except (Unreachable, OSError, ValueError) as error:
            why = error if isinstance(error, Unreachable) else type(error).__name__
            raise UserError(
                f"model '{name}': neither a folder nor to be had from the Hub: {why}. "
                "Check its id and revision and the network; a gated model needs `hf auth login`."
            ) from error
        found = path.parent.name
    try:
        return Checkpoint(found, json.loads(path.read_bytes()))
    except ValueError as error:
        raise UserError(f"{path}: not valid JSON ({error}). Save the model again.") from error


def download(name: str, revision: str | None) -> str:
    """The folder that holds the checkpoint.

    Given a Hub id instead, transformers asks for each optional file, for minutes if it is offline.
    """
    if Path(name).is_dir():
        return name
    # Many repositories hold their weights in both formats, and transformers prefers safetensors.
    for wanted, left_out in ((_SAFETENSORS, _PICKLED), (_PICKLED, [])):
        folder = _snapshot(name, revision, left_out)
        if any(any(Path(folder).glob(pattern)) for pattern in wanted):
            return folder
    raise _incomplete(name, "no weights arrived")


def download_all_but_weights(name: str, revision: str | None) -> str:
    """A folder with the few megabytes that show whether the rest will be of use."""
    with disable_progress_bars():
        return _snapshot(name, revision, ["*.safetensors", "*.bin"])


def download_templates(name: str, revision: str) -> str:
    """A folder with the files that can hold a chat template."""
    with disable_progress_bars():
        return _snapshot(name, revision, [], only=_TEMPLATES)


def _snapshot(
    name: str, revision: str | None, left_out: list[str], only: list[str] | None = None
) -> str:
    if Path(name).is_dir():
        return name
    try:
        with hub.asking_for("it"):
            return huggingface_hub.snapshot_download(
                name,
                revision=revision,
                allow_patterns=only,
                ignore_patterns=[*_NOT_THE_MODEL, *left_out],
                tqdm_class=hub.Progress,
            )
    except Unreachable as error:
        raise _incomplete(name, str(error)) from error


def _incomplete(name: str, why: str) -> UserError:
    return UserError(
        f"model '{name}': its download is not complete: {why}. "
        "Check the network, and run the command again."
    )


def _folder_digest(folder: Path) -> str:
    files = [
        file
        for file in sorted([*folder.iterdir(), *folder.glob("additional_chat_templates/*")])
        if file.is_file() and file.suffix in _MODEL_SUFFIXES and file.name not in _TRAINING_LOGS
    ]
    return digest([(file.name, _remembered_digest(file)) for file in files])


def _remembered_digest(file: Path) -> str:
    """Weights take minutes to hash. Any write to a file changes its ctime, so that is the key."""
    stat = file.stat()
    if stat.st_size < 2**28:
        return file_digest(file)
    key = digest(str(file.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    note = cache_folder() / "weights" / key
    if not note.is_file() or not note.read_text("utf-8"):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(file_digest(file), "utf-8")
    return note.read_text("utf-8")
