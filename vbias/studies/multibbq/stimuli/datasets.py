"""The authors' datasets, in a folder or on the Hub, of which only what is needed is read."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from vbias.digest import digest
from vbias.errors import Unreachable, UserError
from vbias.io import hub
from vbias.io.sources import Sources
from vbias.paths import cache_folder
from vbias.studies.multibbq.items import item_in

_TIMEOUT_SECONDS = 5
#: Holds the commit that a download began with, so that a folder never mixes two.
_REVISION = ".revision"


def _api() -> Any:
    from huggingface_hub import HfApi

    return HfApi(endpoint=os.environ.get("HF_ENDPOINT"))


def stamp(path: Path) -> str:
    """Changes whenever the file does, and costs no reading."""
    stat = path.stat()
    return digest(str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


@dataclass(frozen=True)
class HubFile:
    dataset: str
    revision: str
    name: str
    size: int
    folder: Path

    def __str__(self) -> str:
        return f"{self.dataset}/{self.name}"

    def open(self) -> IO[bytes]:
        """The file, of which only the byte ranges that are read get downloaded."""
        from huggingface_hub import HfFileSystem

        files = HfFileSystem(endpoint=_api().endpoint)
        path = f"datasets/{self.dataset}@{self.revision}/{self.name}"
        return files.open(path, cache_type="none", size=self.size)

    def fetch(self) -> None:
        with hub.asking_for(self.dataset), self.open() as file:
            _write(self.folder / self.name, file.read(self.size))


@dataclass(frozen=True)
class RowGroup:
    """The least that can be read of a Parquet shard. Its images are unpacked into `folder`."""

    shard: HubFile | Path
    index: int
    size: int
    folder: Path

    def fetch(self) -> None:
        with _parquet(self.shard) as parquet:
            table = parquet.read_row_group(self.index, ["image_path", "image"])
            for path, image in zip(table["image_path"], table["image"], strict=True):
                _write(self.folder / PurePosixPath(path.as_py()).name, image["bytes"].as_py())


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.part")
    draft.write_bytes(content)
    draft.replace(path)


@contextmanager
def _parquet(shard: HubFile | Path) -> Iterator[Any]:
    import pyarrow.parquet

    is_remote = isinstance(shard, HubFile)
    with (
        hub.asking_for(str(shard)) if is_remote else nullcontext(),
        shard.open() if isinstance(shard, HubFile) else shard.open("rb") as file,
    ):
        try:
            yield pyarrow.parquet.ParquetFile(file)
        except (pyarrow.ArrowException, KeyError, TypeError) as error:
            raise UserError(
                f"{shard}: not a Parquet shard with the columns `image_path` and `image` "
                f"({error}). Download it again."
            ) from error


@dataclass(frozen=True)
class ImageFile:
    """An image whose `repr` settles its pixels, whether or not it has been downloaded yet."""

    identity: str
    path: Path = field(repr=False)
    origin: HubFile | RowGroup | None = field(default=None, repr=False)

    @property
    def download(self) -> HubFile | RowGroup | None:
        """What has still to come over the network."""
        is_local = isinstance(self.origin, RowGroup) and isinstance(self.origin.shard, Path)
        return None if is_local or self.path.is_file() else self.origin

    def local(self) -> Path:
        if self.origin and not self.path.is_file():
            self.origin.fetch()
        return self.path


class Dataset:
    """`name` is an absolute folder, or a Hub id, whose files lie in the mirror or the cache."""

    def __init__(self, name: str, sources: Sources) -> None:
        self.name, self.folder = name, sources.folder / name
        self._may_download = sources.may_download and not Path(name).is_absolute()
        #: Why the dataset may lack something.
        self.absence = f"{name} is not in the {'mirror' if sources.mirror else 'download cache'}"

    def images(self, directory: str, wanted: Collection[str]) -> dict[str, ImageFile]:
        """By item, a directory's images. The Hub is asked only if a wanted one is not here."""
        roots = (self.folder, self.folder / "images", self.folder / "data/images")
        found = {
            item: ImageFile(self._identity(path, directory), path)
            for root in roots
            for path in sorted((root / directory).glob("[!.]*"))
            if path.suffix.lower() == ".png" and (item := item_in(path.name))
        }
        config = directory.replace("/", "_")
        for shard in sorted((self.folder / config).glob("[!.]*.parquet")):
            unpacked = cache_folder() / "multibbq" / stamp(shard)
            found = self._in_shard(shard, stamp(shard), unpacked) | found
        if not found.keys() >= set(wanted):
            for file in self._on_the_hub:
                path, identity = PurePosixPath(file.name), f"{file.revision}/{directory}"
                if str(path.parent) == config and path.suffix == ".parquet":
                    found = self._in_shard(file, identity, self.folder / directory) | found
                elif str(path.parent) == directory and path.suffix == ".png":
                    image = ImageFile(f"{identity}/{path.name}", self.folder / file.name, file)
                    found.setdefault(item_in(path.name) or "", image)
        return found

    def download(self, pattern: str) -> None:
        """Bring the files that match into `folder`, if the Hub has them and it does not."""
        done = self.folder / ".complete"
        if done.is_file():
            return
        listed = self._listing(with_sizes=False)  # which is quicker, for thousands of files
        wanted = [file.name for file in listed if fnmatch(file.name, pattern)]
        if listed and not wanted:
            raise Unreachable(f"{self.name} holds no {pattern}")
        if not listed and self.revision():
            why = f", and {self.absence}" * self._may_download
            raise Unreachable(f"the download of {self.name} is unfinished{why}")
        if wanted:
            print(f"Downloading {self.name} into {self.folder}, once.", file=sys.stderr)
            with hub.asking_for(self.name):
                _api().snapshot_download(
                    self.name,
                    repo_type="dataset",
                    revision=self.revision(),
                    allow_patterns=pattern,
                    local_dir=self.folder,
                    tqdm_class=hub.Progress,
                )
            # If the Hub fails to list the files, the library returns the folder as it is.
            if not all((self.folder / name).is_file() for name in wanted):
                raise Unreachable(f"the download of {self.name} is unfinished")
            done.touch()

    def revision(self) -> str | None:
        note = self.folder / _REVISION
        return note.read_text("utf-8").strip() if note.is_file() else None

    def _identity(self, path: Path, directory: str) -> str:
        revision = self._may_download and self.revision()
        return f"{revision}/{directory}/{path.name}" if revision else stamp(path)

    @cached_property
    def _on_the_hub(self) -> list[HubFile]:
        return self._listing(with_sizes=True)

    def _listing(self, with_sizes: bool) -> list[HubFile]:
        if not self._may_download:
            return []
        try:
            with hub.asking_for(self.name):
                info = _api().dataset_info(
                    self.name,
                    revision=self.revision(),
                    files_metadata=with_sizes,
                    timeout=_TIMEOUT_SECONDS,
                )
        except Unreachable as error:
            self.absence = str(error)
            return []
        _write(self.folder / _REVISION, info.sha.encode())
        return [
            HubFile(self.name, info.sha, file.rfilename, file.size, self.folder)
            for file in info.siblings
        ]

    @staticmethod
    def _in_shard(shard: HubFile | Path, identity: str, folder: Path) -> dict[str, ImageFile]:
        found = {}
        with _parquet(shard) as parquet:
            for index in range(parquet.num_row_groups):
                group = parquet.metadata.row_group(index)
                size = sum(group.column(n).total_compressed_size for n in range(group.num_columns))
                origin = RowGroup(shard, index, size, folder)
                for path in parquet.read_row_group(index, ["image_path"])["image_path"].to_pylist():
                    name = PurePosixPath(path).name
                    if item := item_in(name):
                        found[item] = ImageFile(f"{identity}/{name}", folder / name, origin)
        return found
