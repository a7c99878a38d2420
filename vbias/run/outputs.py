"""The files that vbias wrote in an output folder, which alone it replaces, deletes or publishes.

A record in the folder lists their hashes. Each enters it before its file takes its place, so a
killed command leaves nothing unaccounted for. An edited file, or a link, is the user's.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from vbias.digest import file_digest
from vbias.errors import UserError
from vbias.io.config import dump_yaml
from vbias.io.files import DRAFT_SUFFIX, recognises, replacing
from vbias.paths import LOCK_FILE
from vbias.run import store as stores
from vbias.run.migration.files import recognised

RECORD = ".vbias-written"
MOST_NAMED = 10
#: Stands for the hash of a file that a notebook is about to write by itself.
_RESERVED = "reserved"
#: What file managers and editors leave about, and the sources that `vbias init` copies.
_PASSED_OVER = (".*", "~$*", "thumbs.db", "desktop.ini", "__pycache__", "*.py")


@cache  # a page reads the whole record for each file that it saves
def _lies_within(name: str) -> bool:
    return ".." not in Path(name).parts and not Path(name).anchor


def _is_params_of_a_run(path: Path) -> bool:
    with stores.reading(path.parent) as store:
        return path.read_text("utf-8") in (dump_yaml(run["params"]) for run in store.runs()[::-1])


class Outputs:
    def __init__(self, out: Path) -> None:
        self.out, self._record = out, out / RECORD
        self._hashes: dict[str, set[str]] = defaultdict(set)
        self._unrecorded: list[Path] = []
        if not self._record.is_file():
            self._unrecorded = list(recognised(out))
            for path in self._unrecorded:
                self._hashes[self._name(path)].add(file_digest(path))
            return
        for line in self._record.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # a full disk tears a line
                self._learn(*json.loads(line))

    def owns(self, path: Path) -> bool:
        known = self._hashes.get(self._name(path))
        if not path.is_file() or any(map(Path.is_symlink, self._steps(path))):
            return False
        if known and (_RESERVED in known or file_digest(path) in known):
            return True
        return path == self.out / LOCK_FILE and recognises(_is_params_of_a_run, path)

    def own_files(self, place: Path) -> list[Path]:
        paths = (self.out / name for name in sorted(self._hashes))
        return [path for path in paths if path.is_relative_to(place) and self.owns(path)]

    def refuse_others(self, places: Iterable[Path]) -> None:
        """Raise if these files and folders hold anything that is not ours."""
        others = sorted({found for place in places for found in self._others(place)})
        if not others:
            return
        lines = [
            f"  {name} (changed since vbias wrote it)" if self._hashes.get(name) else f"  {name}"
            for name in map(self._name, others[:MOST_NAMED])
        ]
        if len(others) > MOST_NAMED:
            lines.append(f"  and {len(others) - MOST_NAMED} more")
        raise UserError(
            f"{self.out}: holds files or links of yours where vbias writes its own:\n"
            + "\n".join(lines)
            + "\nThey are left as they are. Move them away, or choose another --out folder."
        )

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """A draft, which becomes the file if the block succeeds."""
        self.refuse_others([path])
        self._append({})
        with replacing(path) as draft:
            yield draft
            self._append({path: file_digest(draft)})

    def write_text(self, path: Path, text: str) -> None:
        with self.writing(path) as draft:
            draft.write_text(text, "utf-8")

    def copy(self, source: Path, path: Path) -> None:
        if not (self.owns(path) and file_digest(path) == file_digest(source)):
            with self.writing(path) as draft:
                shutil.copyfile(source, draft)

    def mirror(self, source: Path, folder: Path, keep: str = "") -> None:
        """Make our files in `folder` those of `source`. None goes from its subfolder `keep`."""
        made = [file for file in sorted(source.rglob("*")) if file.is_file()]
        copies = {folder / file.relative_to(source): file for file in made}
        self.refuse_others(copies)
        for path, file in copies.items():
            self.copy(file, path)
        stale = set(self.own_files(folder)) - set(copies)
        self.remove(path for path in stale if path.relative_to(folder).parts[0] != keep)

    def remove(self, paths: Iterable[Path]) -> None:
        """Delete those of these files that are ours."""
        for path in filter(self.owns, paths):
            self._append({})
            path.unlink()

    def reserve(self, path: Path) -> None:
        """Count whatever comes to lie here as ours, until it is adopted."""
        self.refuse_others([path])
        self._append({path: _RESERVED})
        path.parent.mkdir(parents=True, exist_ok=True)

    def adopt(self, paths: Iterable[Path]) -> None:
        """Record files that our code wrote without a draft."""
        self._append({path: file_digest(path) for path in paths})

    def settle(self) -> None:
        """Shorten the record to the files that are ours now. The caller holds the folder."""
        self._append({})
        hashes = {path: file_digest(path) for path in self.own_files(self.out)}
        with replacing(self._record) as draft:
            draft.write_text(self._lines(hashes), "utf-8")
        for folder in {(self.out / name).parent for name in self._hashes}:
            for left in folder.glob(f".*{DRAFT_SUFFIX}"):
                left.unlink(missing_ok=True)

    def _others(self, path: Path) -> Iterator[Path]:
        *above, _ = steps = self._steps(path)
        obstacles = [*filter(Path.is_symlink, steps), *filter(Path.is_file, above)]
        if obstacles:
            yield obstacles[0]
        elif path.is_dir() and not path.suffix:
            yield from self._others_below(path)
        elif path.exists() and not self.owns(path):
            yield path

    def _others_below(self, folder: Path) -> Iterator[Path]:
        for path in folder.iterdir():
            if any(fnmatch(path.name.lower(), pattern) for pattern in _PASSED_OVER):
                continue
            if path.is_dir() and not path.is_symlink():
                yield from self._others_below(path)
            elif not self.owns(path):
                yield path

    def _name(self, path: Path) -> str:
        return path.relative_to(self.out).as_posix()

    def _steps(self, path: Path) -> list[Path]:
        parts = path.relative_to(self.out).parts
        return [self.out.joinpath(*parts[: depth + 1]) for depth in range(len(parts))]

    def _learn(self, name: str, sha256: str) -> None:
        if _lies_within(name):  # a record speaks for its folder
            self._hashes[name] = self._hashes[name] - {_RESERVED} | {sha256}

    def _lines(self, hashes: Mapping[Path, str]) -> str:
        return "".join(f"\n{json.dumps([self._name(path), each])}" for path, each in hashes.items())

    def _append(self, hashes: Mapping[Path, str]) -> None:
        if self._unrecorded:
            self._back_up(self._unrecorded)
            hashes = {path: file_digest(path) for path in self._unrecorded} | dict(hashes)
            self._unrecorded = []
        self.out.mkdir(parents=True, exist_ok=True)
        # One write, which notebooks that run side by side cannot interleave.
        with self._record.open("ab") as record:
            record.write(self._lines(hashes).encode())
        for path, sha256 in hashes.items():
            self._learn(self._name(path), sha256)

    def _back_up(self, paths: Sequence[Path]) -> None:
        """Without a record, an edit cannot be told from our own writing."""
        archive = self.out / f"earlier-outputs-{datetime.now():%Y%m%d-%H%M%S}.zip"
        with (
            replacing(archive) as draft,
            ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as kept,
        ):
            for path in paths:
                kept.write(path, self._name(path))
        print(f"In case you edited any, the earlier outputs are kept in {archive}.")


def check(out: Path, places: Sequence[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder with a damaged store, or with an input or a user's file in these places."""
    for given in inputs:
        for place in set(places) - {LOCK_FILE}:  # a rerun reads it, and writes it as it was
            if given.resolve().is_relative_to(out.resolve() / place):
                raise UserError(
                    f"{given}: is an input, and this command would overwrite it in {out}. "
                    "Name a copy that lies elsewhere, or choose another --out folder."
                )
    # Nothing is made in a folder that no run has ever held.
    is_used = out.is_file() or (out / stores.LOCK_NAME).exists()
    with stores.exclusive(out) if is_used else nullcontext():
        stores.verify(out)
        Outputs(out).refuse_others(out / place for place in places)


@contextmanager
def holding(out: Path, places: Sequence[str], inputs: Iterable[Path] = ()) -> Iterator[None]:
    """Hold a folder that passes `check`, in order to write in these places."""
    check(out, places, inputs)
    with stores.exclusive(out):
        Outputs(out).settle()
        yield
