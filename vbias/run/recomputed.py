"""The authors' released replies, and the tables computed from them: afresh, or as stored."""

import json
import pickle
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar, cast

import pandas as pd
from filelock import FileLock

from vbias import studies
from vbias.design import PLAIN
from vbias.digest import digest, tree_digest
from vbias.errors import Unreachable
from vbias.io.files import replacing
from vbias.io.sources import Sources, pins
from vbias.paths import PACKAGE, SHIPPED, cache_folder
from vbias.run.environment import versions
from vbias.run.outputs import Outputs
from vbias.trial import LEADING_COLUMNS

STORED = SHIPPED / "book/reference/recomputed"
_ORIGIN = "origin.json"
T = TypeVar("T")


def code_digest(study: str) -> str:
    """The hash of the code and libraries that a study's numbers depend on."""
    shared = [
        *PACKAGE.glob("*.py"),
        *(PACKAGE / name for name in ("claims", "io", "parsing", "run")),
    ]
    package = PACKAGE / "studies" / (study if study in studies.NAMES else "own")
    return digest(tree_digest([*shared, package]), versions())


def _remembered(study: str, what: str, sources: Sources, compute: Callable[[Sources], T]) -> T:
    """What a study makes of the authors' files, kept in the user's cache until either changes."""

    def state() -> str:
        files = [sources.folder / path for path in pins(study)]
        stamps = [
            (file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()
        ]
        return digest(
            code_digest(study),
            sources.folder,
            stamps,
            studies.get(study).paper.recompute_inputs(sources),
        )

    path = cache_folder() / "released" / f"{study}-{what}-{digest(PACKAGE)[:8]}.pickle"
    with ExitStack() as stack:
        with suppress(OSError):  # a cache that cannot be written only costs time
            # Pages that start together wait for the first, rather than all compute the same.
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        with suppress(OSError), path.open("rb") as file:
            if file.readline().strip() == state().encode():
                return cast(T, pickle.load(file))
        found = compute(sources)
        with suppress(OSError), replacing(path) as draft:
            draft.write_bytes(f"{state()}\n".encode() + pickle.dumps(found))
    return found


def released(study: str, sources: Sources | None = None) -> pd.DataFrame:
    """The replies that a study's authors released, with the columns of `vbias.load`."""
    if not (load := studies.get(study).paper.released):
        raise Unreachable(f"the authors of {study} released no replies")
    if (frame := _remembered(study, "replies", sources or Sources(), load)).empty:
        raise Unreachable(f"the authors' replies of {study} are not at hand")
    others = frame.columns.difference(LEADING_COLUMNS, sort=False)
    frame = frame.assign(study=study).reindex(columns=[*LEADING_COLUMNS, *others])
    return frame.assign(intervention=PLAIN)


def folder(out: Path, study: str) -> Path:
    return out / "recomputed" / study


def write_tables(tables: Mapping[str, pd.DataFrame], target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(target / f"{name}.csv", index=False, float_format="%.10g", lineterminator="\n")


def _keep(out: Path, study: str, tables: Mapping[str, pd.DataFrame], **origin: str) -> None:
    files, target = Outputs(out), folder(out, study)
    with tempfile.TemporaryDirectory() as made:
        write_tables(tables, Path(made))
        files.remove([target / _ORIGIN])  # it comes last, and vouches for the tables
        files.mirror(Path(made), target)
    files.write_text(target / _ORIGIN, json.dumps(origin))


def refresh(out: Path, study: str, sources: Sources) -> None:
    """Recompute a study's tables into `out`, unless this code has done so already."""
    if study not in studies.NAMES:  # one's own has no authors
        return
    code = digest(code_digest(study), studies.get(study).paper.recompute_inputs(sources))
    if _origin(out, study) == {"code": code}:
        return
    try:
        print(f"Recomputing the authors' results for {study}.", file=sys.stderr)
        tables = _remembered(study, "tables", sources, studies.get(study).paper.recompute)
        _keep(out, study, tables, code=code)
    except Unreachable as error:
        if not sources.allow_starter:
            raise Unreachable(
                f"The authors' outputs for {study} are out of reach: {error}. Check the network, "
                "set VBIAS_MIRROR, or allow the stored tables with `if_unreachable: starter`."
            ) from error
        use_stored(out, study, str(error))


def use_stored(out: Path, study: str, reason: str) -> None:
    _keep(out, study, {}, stored_because=reason)


def _origin(out: Path, study: str) -> dict[str, str]:
    path = folder(out, study) / _ORIGIN
    return json.loads(path.read_text("utf-8")) if path.is_file() else {}


def stored_because(out: Path, study: str) -> str | None:
    """Why the tables are the stored ones, or None if they were computed for this folder."""
    origin = _origin(out, study)
    if "code" in origin or study not in studies.NAMES:
        return None
    return origin.get("stored_because", "no data was fetched")


def tables_folder(out: Path, study: str) -> Path:
    return STORED / study if stored_because(out, study) else folder(out, study)


def read_table(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.csv"
    if not path.is_file() or not path.read_text("utf-8").strip():
        return pd.DataFrame()
    return pd.read_csv(path, keep_default_na=False, na_values=[""])
