"""The authors' files as frames, and the tables that notebooks make of them."""

import json
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import pandas as pd
from filelock import FileLock

from vbias import studies
from vbias.design import PLAIN
from vbias.digest import digest, file_digest, tree_digest
from vbias.errors import Unreachable
from vbias.io.files import replacing
from vbias.io.sources import Sources, pins
from vbias.paper import Paper, Problem, page_of
from vbias.paths import PACKAGE, SHIPPED, cache_folder
from vbias.run.columns import in_order
from vbias.run.environment import versions
from vbias.run.outputs import Outputs
from vbias.trial import LEADING_COLUMNS

STORED = SHIPPED / "book/reference/recomputed"
#: Why a build that was asked for no download has the stored tables.
BY_CHOICE = "this build fetched none of the authors' files"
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
            studies.get(study).paper.fingerprint(sources),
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
    return in_order(frame.assign(intervention=PLAIN), study)


def released_file(study: str, name: str, sources: Sources) -> pd.DataFrame:
    """What one of `Paper.files` reads."""
    return _remembered(study, name, sources, studies.get(study).paper.files[name])


def folder(out: Path, study: str) -> Path:
    return out / "recomputed" / study


def refresh(out: Path, study: str, sources: Sources) -> None:
    """Fetch and read the authors' files for the study's pages, which work offline."""
    if study not in studies.NAMES:  # one's own has no authors
        return
    paper = studies.get(study).paper

    def inputs() -> str:
        return digest(code_digest(study), paper.fingerprint(sources))

    may_come = sources.may_download and any(not each.part for each in problems(out, study))
    if origin(out, study).get("inputs") == inputs() and not may_come:
        return
    try:
        found = _read_replies(study, paper, sources) if paper.released else []
        for name in paper.files:
            released_file(study, name, sources)
        _begin(out, study, inputs=inputs(), problems=list(map(list, found)))
    except Unreachable as error:
        if not sources.allow_starter:
            raise Unreachable(
                f"The authors' outputs for {study} are out of reach: {error}. Check the network, "
                "set VBIAS_MIRROR, or allow the stored tables with `if_unreachable: starter`."
            ) from error
        use_stored(out, study, str(error))


def _read_replies(study: str, paper: Paper, sources: Sources) -> list[Problem]:
    print(f"Reading the authors' files for {study}.", file=sys.stderr)
    try:
        released(study, sources)
    except Unreachable as error:
        if not paper.is_optional:
            raise
        why = str(error).splitlines()[0]
        if sources.may_download:
            print(f"{why} Going on without them.", file=sys.stderr)
        return [Problem("", why)]
    return _remembered(study, "problems", sources, paper.problems)


def use_stored(out: Path, study: str, reason: str) -> None:
    _begin(out, study, stored_because=reason)


def _begin(out: Path, study: str, **basis: object) -> None:
    """Record what the folder's tables are to rest on, and drop those that rest on anything else."""
    if origin(out, study) != (basis := basis | {"published": _published(study)}):
        files = Outputs(out)
        files.remove(files.own_files(folder(out, study)))
        files.write_text(folder(out, study) / _ORIGIN, json.dumps(basis))


def _published(study: str) -> str:
    numbers = studies.get(study).paper.numbers
    return file_digest(numbers) if numbers else ""


def origin(out: Path, study: str) -> dict[str, Any]:
    """Empty if the tables were made for another release's `published.csv`, or not at all."""
    if study not in studies.NAMES or not (path := folder(out, study) / _ORIGIN).is_file():
        return {}
    found: dict[str, Any] = json.loads(path.read_text("utf-8"))
    return found if found.get("published") == _published(study) else {}


def stored_because(out: Path, study: str) -> str | None:
    """Why the tables are the stored ones, or None if they were computed for this folder."""
    basis = origin(out, study)
    if not (STORED / study).is_dir() or (
        "inputs" in basis and any(folder(out, study).glob("*.csv"))
    ):
        return None
    return str(basis.get("stored_because", "no full book of this folder has computed them"))


def problems(out: Path, study: str) -> list[Problem]:
    return [Problem(*each) for each in origin(out, study).get("problems", ())]


def save(out: Path, study: str, name: str, table: pd.DataFrame) -> None:
    if origin(out, study) and len(table):
        text = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
        with Outputs(out).writing(folder(out, study) / f"{name}.csv") as draft:
            draft.write_bytes(text.encode())


def table(out: Path, study: str, name: str) -> pd.DataFrame:
    """The folder's, if the table's page has saved any there, and else the stored one."""
    own = folder(out, study)
    is_saved = origin(out, study) and any(own.glob(f"{page_of(name)}-*.csv"))
    return read_table(own if is_saved else STORED / study, name)


def read_table(folder: Path, name: str) -> pd.DataFrame:
    try:
        return pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""])
    except (FileNotFoundError, pd.errors.EmptyDataError):
        return pd.DataFrame()
