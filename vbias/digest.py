"""Content hashes, by which the project knows that something is unchanged."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path


def digest(*parts: object) -> str:
    """The hash of JSON-like values."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def tree_digest(paths: Iterable[Path]) -> str:
    """The hash of the names and contents of some files and folders, wherever they lie."""
    return digest(
        [
            (file.relative_to(path.parent).as_posix(), file_digest(file))
            for path in sorted(paths)
            for file in sorted([path, *path.rglob("*")])
            if file.is_file() and "__pycache__" not in file.parts
        ]
    )
