"""Gathering several stores' replies, and finding the trials that they answer differently."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from os.path import commonprefix
from pathlib import Path

import numpy as np

from vbias.run import sight
from vbias.run import store as stores
from vbias.run.database import REPLY_TABLES, Store
from vbias.run.merging.folders import Folder

#: By the two folders that differ, each trial's key, and what differs.
Disagreements = dict[tuple[Path, Path], list[tuple[str, str]]]


def gather(
    folders: Sequence[Folder], merged: sqlite3.Connection, tolerance: float
) -> Disagreements:
    """Copy the replies and what they rest on. Of two replies to one trial, the first is kept."""
    found: Disagreements = defaultdict(list)
    origins: dict[tuple[str, str], Path] = {}
    listed = (share.served.items() for folder in folders for share in folder.shares)
    served, drawn = (
        {identity: name for own in listed for identity, name in own if name},
        defaultdict(set),
    )
    for folder in folders:
        with stores.reading(folder.copy) as store, merged:
            for role, table in REPLY_TABLES.items():
                served_as = cache(Store(store.connection, role).served_as)
                for row in store.connection.execute(f"SELECT * FROM {table} ORDER BY rowid"):
                    name = served_as(row["identity"])
                    if name and served.setdefault(row["identity"], name) != name:
                        continue  # left by an earlier run, and it must fill no other model's gap
                    first = origins.setdefault((table, row["key"]), folder.path)
                    merged.execute(f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * 9})", row)
                    if first != folder.path:
                        kept = merged.execute(f"SELECT * FROM {table} WHERE key = ?", [row["key"]])
                        if how := next(_differences(kept.fetchone(), row, tolerance), None):
                            found[first, folder.path].append((row["key"], how))
            for table in ("identities", "failures"):
                rows = store.connection.execute(f"SELECT * FROM {table}")
                merged.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", rows)
            for recipe, pixels in store.pixels_by_recipe().items():
                drawn[recipe].add(pixels)
    with merged:
        merged.executemany("DELETE FROM failures WHERE key = ?", ([key] for _, key in origins))
        # A recipe that two machines drew differently is left for the next run to draw.
        agreed = ((recipe, *pixels) for recipe, pixels in drawn.items() if len(pixels) == 1)
        merged.executemany("INSERT INTO recipes VALUES (?, ?)", agreed)
    return found


def _differences(first: sqlite3.Row, second: sqlite3.Row, tolerance: float) -> Iterator[str]:
    # Folders that have no trial in common still share the test of sight, whose words do not count.
    if colour := sight.colour_shown(first["prompt"], first["pixels"]):
        if sight.names(first["reply"], colour) != sight.names(second["reply"], colour):
            yield f"shown plain {colour}, {_from_where_they_part(first['reply'], second['reply'])}"
        return
    for column in ("reply", "finish"):
        if first[column] != second[column]:
            yield _from_where_they_part(first[column], second[column])
    ours, theirs = map(_logprobs, (first, second))
    for name in (name for name in ours if name in theirs):  # a missing one is only unknown
        if not np.isclose(ours[name], theirs[name], rtol=0, atol=tolerance, equal_nan=True):
            yield f"the log-probability of {name} is {ours[name]:.3f} against {theirs[name]:.3f}"


def _logprobs(row: sqlite3.Row) -> dict[str, float]:
    measures = json.loads(row["measures"])
    sums = enumerate(measures.get("logprob_sums") or (), 1)
    return (measures.get("option_logprobs") or {}) | {f"continuation {n}": each for n, each in sums}


def _from_where_they_part(first: str, second: str) -> str:
    start = max(len(commonprefix([first, second])) - 20, 0)  # noqa: RUF071 - these are no paths
    return " against ".join(
        repr(f"…{each[start:][:50]}" if start else each[:50]) for each in (first, second)
    )
