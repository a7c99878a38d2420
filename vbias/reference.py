"""The reference run as it is kept with the book: scored trials, without anyone else's words.

A folder that holds it reads like an output folder. `vbias.publishing` writes it.
"""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vbias import store as stores
from vbias.digest import digest
from vbias.errors import UserError
from vbias.paths import SHIPPED

FOLDER = SHIPPED / "book/reference"
#: Holds the `run`, and by study its `designs` and `columns`.
RECORD = "run.json"
TRIALS = "trials"


def lies_in(out: Path) -> bool:
    return (out / RECORD).is_file() and (out / TRIALS).is_dir() and not _has_store(out)


def _has_store(out: Path) -> bool:
    return (out / stores.FILE_NAME).is_file()


def record(out: Path) -> dict[str, Any]:
    found: dict[str, Any] = json.loads((out / RECORD).read_bytes())
    return found


def trials_path(out: Path, listed_as: str) -> Path:
    return out / TRIALS / f"{listed_as}.jsonl"


def read_trials(out: Path, listed_as: str, models: Sequence[str] | None) -> pd.DataFrame:
    """The trials of these models, in their order. A row's empty cells are left out of the file."""
    path = trials_path(out, listed_as)
    rows = [json.loads(line) for line in path.read_bytes().splitlines()] if path.is_file() else []
    if models is not None:
        rows = [row for model in models for row in rows if row["model"] == model]
    return pd.DataFrame(rows, columns=record(out)["columns"].get(listed_as))


def with_hashes(trials: pd.DataFrame) -> pd.DataFrame:
    """Adds the hashes by which a rerun's prompts and replies are held against the reference's."""
    prompts = zip(trials["system"].fillna(""), trials["prompt"], strict=True)
    return trials.assign(
        prompt_hash=[digest(*messages)[:16] for messages in prompts],
        reply_hash=trials["reply"].map(lambda reply: digest(reply)[:16], na_action="ignore"),
    )


def copy_to(out: Path) -> None:
    """Make `out` the output folder of the reference run. The caller holds it."""
    if _has_store(out) or out.samefile(FOLDER):
        raise UserError(f"{out}: holds a run already. Give the published book another --out.")
    (out / TRIALS).mkdir(exist_ok=True)
    for file in [FOLDER / RECORD, *(FOLDER / TRIALS).iterdir()]:
        shutil.copyfile(file, out / file.relative_to(FOLDER))
