"""Opening an output folder's store, to read it or to write it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock, Timeout

from vbias.errors import UserError
from vbias.paths import STORE_FILE
from vbias.run import migration, reference
from vbias.run.database import FORMAT_VERSION, REPLY_TABLES, SCHEMA, Role, Store

FILE_NAME = STORE_FILE
LOCK_NAME = ".lock"


@contextmanager
def _connected(path: Path | str, read_only: bool = False) -> Iterator[sqlite3.Connection]:
    address = f"{Path(path).resolve().as_uri()}?mode=ro" if read_only else path
    try:
        with closing(sqlite3.connect(address, timeout=60, uri=read_only)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            cure = "Free some space and run the command again; what was stored is safe."
        elif kind.startswith("SQLITE_BUSY"):
            cure = "Close the program that has it open, and run the command again."
        elif kind.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise _damaged(path, str(error)) from error
        else:
            cure = "Restore the file, upgrade vbias, or choose another --out folder."
        raise UserError(f"{path}: {error}. {cure}") from error


def _damaged(path: Path | str, sign: str) -> UserError:
    return UserError(
        f"{path}: damaged ({sign}), and left as it is. Restore it by copying it again from its "
        "original or a backup. With neither, move it away: the next run asks every trial anew."
    )


def _has_log(path: Path) -> bool:
    """A writing connection would fold the log of a killed run into the file as it closes."""
    return Path(f"{path.resolve()}-wal").exists()


def _format(connection: sqlite3.Connection) -> int:
    """0 for an empty database."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise sqlite3.DatabaseError(
            f"its format, {version}, needs a newer vbias: this one reads up to {FORMAT_VERSION}"
        )
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if names and not (version and names >= {*REPLY_TABLES.values(), "recipes"}):
        raise sqlite3.DatabaseError("this database was not made by vbias")
    return int(version) if names else 0


def verify(out: Path) -> None:
    """Refuse a damaged store. SQLite alone reads a last page that is cut short as zeros."""
    path = out / FILE_NAME
    if not path.is_file():
        return
    with _connected(path, read_only=(has_log := _has_log(path))) as connection:
        (finding,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    # The log makes good a page that a full disk has cut.
    if path.stat().st_size % page_size and not has_log:
        raise _damaged(path, "it is cut short")
    if finding != "ok":
        raise _damaged(path, finding.splitlines()[-1])


def state(path: Path) -> tuple[tuple[str, int, int], ...]:
    """Of a file and SQLite's logs beside it: each one's suffix, size and time of change."""
    found = []
    for suffix in ("", "-wal", "-journal"):
        with suppress(FileNotFoundError):
            stat = Path(f"{path.resolve()}{suffix}").stat()
            found.append((suffix, stat.st_size, stat.st_mtime_ns))
    return tuple(found)


@lru_cache(2)  # a page opens its store many times
def _loaded(path: Path, _state: object) -> sqlite3.Connection:
    """The reference run's record, or a store of an earlier format, in a temporary database."""
    copy = sqlite3.connect("", check_same_thread=False)
    if path.name == reference.RECORD:
        reference.load(path.parent, copy)
    else:
        with _connected(path, read_only=_has_log(path)) as connection:
            connection.backup(copy)
        migration.migrate(copy)
    copy.execute("PRAGMA query_only = ON")
    return copy


@contextmanager
def reading(out: Path, role: Role = "experiment") -> Iterator[Store]:
    """The folder's store, or an empty one if it has none. Nothing on disk is made or changed."""
    path = out / FILE_NAME
    if reference.lies_in(out):
        record = out.absolute() / reference.RECORD
        yield reference.Published(_loaded(record, state(record)), out)
        return
    if path.is_file():
        with _connected(path, read_only=_has_log(path)) as connection:
            connection.execute("PRAGMA query_only = ON")
            if version := _format(connection):
                is_old = version < FORMAT_VERSION
                yield Store(_loaded(path.absolute(), state(path)) if is_old else connection, role)
                return
    with _connected(":memory:") as connection:
        connection.executescript(SCHEMA)
        yield Store(connection, role)


@contextmanager
def exclusive(out: Path) -> Iterator[None]:
    """Hold an output folder against other processes, waiting for one that holds it."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out}: is a file. Give --out a folder.")
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out.resolve() / LOCK_NAME, is_singleton=True)
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another run in {out} to finish.", flush=True)
        held = lock.acquire()
    with held:
        yield


@contextmanager
def writing(out: Path, role: Role = "experiment") -> Iterator[Store]:
    """A store of an earlier format is first copied, and then migrated."""
    with exclusive(out):
        verify(out)
        with _connected(out / FILE_NAME) as connection:
            if not (version := _format(connection)):
                connection.executescript(SCHEMA)
            elif version < FORMAT_VERSION:
                print(
                    f"The store gets a new format. Its copy is {migration.kept(connection, out)}."
                )
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            try:
                if 0 < version < FORMAT_VERSION:
                    migration.migrate(connection)
                connection.create_function("is_observer", 0, lambda: role == "observer")
                yield Store(connection, role)
            finally:
                # At rest the store is one file, which opens in a read-only folder too.
                with suppress(sqlite3.DatabaseError):
                    connection.executescript(
                        "PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE"
                    )
