"""Finding a checkpoint or adapter, on the Hub or in a folder, and what exactly it holds."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
from huggingface_hub.errors import HTTPError

from vbias.digest import digest, file_digest
from vbias.errors import UserError
from vbias.paths import cache_folder

_NOT_THE_MODEL = [
    *("onnx/*", "runs/*", "original/*", "checkpoint-*/*", "consolidated*"),
    *("*.onnx", "*.gguf", "*.h5", "*.msgpack", "*.ot", "*.pt", "*.pth", "*.md"),
]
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
            path = Path(huggingface_hub.hf_hub_download(name, config_name, revision=revision))
        except (OSError, ValueError) as error:
            raise UserError(
                f"model '{name}': neither a folder nor to be had from the Hub "
                f"({type(error).__name__}). Check its id and revision and the network; "
                "a gated model needs `hf auth login`."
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
    try:
        return huggingface_hub.snapshot_download(
            name, revision=revision, ignore_patterns=_NOT_THE_MODEL
        )
    except (HTTPError, ConnectionError, FileNotFoundError) as error:
        raise UserError(
            f"model '{name}': its download is not complete ({type(error).__name__}). "
            "Check the network, and run the command again."
        ) from error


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
    if not note.is_file() or not note.read_text():
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(file_digest(file))
    return note.read_text()
