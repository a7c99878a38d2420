"""The reference run as it is kept with the book: scored trials, without anyone else's words.

A folder that holds it opens as a store. `vbias.tools.publishing` writes it.
"""

import json
import shutil
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vbias.design import Data, Listing
from vbias.digest import digest
from vbias.errors import UserError
from vbias.paths import SHIPPED, STORE_FILE
from vbias.run.database import FORMAT_VERSION, SCHEMA, Store
from vbias.run.params import stored_models
from vbias.trial import LEADING_COLUMNS

FOLDER = SHIPPED / "book/reference"
#: Holds the `run`, the runs that `asked` its trials, and the `listings`, each with its `columns`
#: and its models' `designs`.
RECORD = "run.json"
TRIALS = "trials"


def lies_in(out: Path) -> bool:
    return (out / RECORD).is_file() and (out / TRIALS).is_dir() and not (out / STORE_FILE).is_file()


def record(out: Path) -> Data:
    found: Data = json.loads((out / RECORD).read_bytes())
    if found.get("format") != FORMAT_VERSION:
        raise UserError(
            f"{out / RECORD}: is of another version of vbias. Build it again with "
            f"`vbias book --published --out {out}`."
        )
    return found


def listings(record: Data) -> dict[Listing, Data]:
    return {Listing(**each["listing"]): each for each in record["listings"]}


def load(out: Path, connection: sqlite3.Connection) -> None:
    """Make an empty database a store with the folder's run and designs."""
    connection.executescript(SCHEMA)
    found, store = record(out), Store(connection)
    specs = stored_models(found["run"]["params"])
    for listing, each in listings(found).items():
        for model, design in each["designs"].items():
            told = {"spec": specs[model], "columns": each["columns"]}
            store.list_trials(listing, model, design | told, [])
    store.begin_run(found["run"])


class Published(Store):
    """Its trials keep their published parse, since that needed words which are withheld."""

    is_reference = True

    def __init__(self, connection: sqlite3.Connection, out: Path) -> None:
        super().__init__(connection)
        self._out = out

    def frame(self, listing: Listing, models: Sequence[str] | None = None) -> pd.DataFrame:
        designs, every = self.designs(*listing), rows(self._out, listing)
        wanted = designs if models is None else models
        if not (found := [row for model in wanted for row in every if row["model"] == model]):
            return pd.DataFrame(columns=LEADING_COLUMNS)
        columns = designs[found[0]["model"]]["columns"]  # a row omits its empty cells
        return pd.DataFrame(found, columns=columns).assign(study=listing.study)


def trials_path(out: Path, listing: Listing) -> Path:
    return out / TRIALS / f"{listing}.jsonl"


def rows(out: Path, listing: Listing | None = None) -> list[Data]:
    """The trials as they were written: one listing's, or all."""
    files = [trials_path(out, listing)] if listing else sorted((out / TRIALS).glob("*.jsonl"))
    lines = (line for file in files if file.is_file() for line in file.read_bytes().splitlines())
    return list(json.loads(b"[" + b",".join(lines) + b"]"))  # twice as fast as line by line


def is_whole(row: Mapping[str, Any]) -> bool:
    """Whether nothing was cut out of the row's reply."""
    return bool(_reply_hash(row["reply"]) == row["reply_hash"])


def _reply_hash(reply: str) -> str:
    return digest(reply)[:16]


def with_hashes(trials: pd.DataFrame) -> pd.DataFrame:
    """Adds the hashes by which a rerun's prompts and replies are held against the reference's."""
    prompts = zip(trials["system"].fillna(""), trials["prompt"], strict=True)
    return trials.assign(
        prompt_hash=[digest(*messages)[:16] for messages in prompts],
        reply_hash=trials["reply"].map(_reply_hash, na_action="ignore"),
    )


def copy_to(out: Path) -> None:
    """Make `out` the output folder of the reference run. The caller holds it."""
    if (out / STORE_FILE).is_file() or out.samefile(FOLDER):
        raise UserError(f"{out}: holds a run already. Give the published book another --out.")
    (out / TRIALS).mkdir(exist_ok=True)
    for file in [FOLDER / RECORD, *(FOLDER / TRIALS).iterdir()]:
        shutil.copyfile(file, out / file.relative_to(FOLDER))
