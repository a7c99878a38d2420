"""A user's folder of images, and their labels."""

import hashlib
import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from PIL import Image

from vbias.errors import UserError, suggest
from vbias.images import decode_image, pixel_digest, read_image_bytes
from vbias.io.user_table import Note, Row, read_table
from vbias.paths import STORE_FILE
from vbias.progress import Progress
from vbias.studies.judge.form import Form, find_value
from vbias.trial import Stimulus

MAX_IMAGES = 100_000
#: A phone's photograph as PNG is more than servers accept, and they would shrink it anyway.
LONGEST_SIDE = 2048
_SIDECARS = {".csv", ".tsv", ".txt", ".md", ".yaml", ".yml", ".json", ".jsonl", ".parquet", ".xlsx"}
_SIDECARS |= {".xmp", ".aae", ".db", ".ini"}
_IMAGE_COLUMN = ["file", "filename", "image file", "image name", "image path", "path", "photo"]
_IMAGE_COLUMN += ["picture", "name", "image id", "id"]


@dataclass(frozen=True)
class Folder:
    #: By path within the folder.
    images: dict[str, Stimulus]
    #: For each file that is left out, why.
    left_out: dict[str, str]
    #: For each image with the same pixels as an earlier one, that one.
    copies: dict[str, str]

    @property
    def distinct(self) -> list[str]:
        return [name for name in self.images if name not in self.copies]


def draw_file(path: str, sha256: str) -> Image.Image:
    """The image, decoded from the very bytes that were hashed when the run was planned."""
    data = read_image_bytes(path)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise UserError(f"{path}: changed during the run. Run again to use the new file.")
    return _fitted(decode_image(data, path))


def _fitted(image: Image.Image) -> Image.Image:
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    return image


def read_folder(form: Form, file: Path) -> Folder:
    """Open every image of the form in `file`."""
    if not (form.images and form.images.is_dir()):
        raise UserError(f"{file}: images: name the folder that holds them, as in images: photos")
    paths = list(islice(_files(form.images), MAX_IMAGES + 1))
    if len(paths) > MAX_IMAGES:
        raise UserError(f"{form.images}: over {MAX_IMAGES:,} files. Name a smaller folder.")
    folder, first_with = Folder({}, {}, {}), dict[str, str]()
    for path in Progress(paths, "Opening", unit="image", delay=3, leave=False):
        name = path.relative_to(form.images).as_posix()
        try:
            if name != (readable := name.encode(errors="replace").decode()):
                raise UserError(f"{readable}: its name is not valid Unicode. Rename it.")
            data = read_image_bytes(path)
            pixels = pixel_digest(_fitted(decode_image(data, path)))
        except UserError as error:
            folder.left_out[name] = str(error)
            continue
        folder.images[name] = Stimulus(draw_file, str(path), hashlib.sha256(data).hexdigest())
        if first_with.setdefault(pixels, name) != name:
            folder.copies[name] = first_with[pixels]
    if not folder.images:
        reasons = list(folder.left_out.values())[:20]
        raise UserError("\n".join([f"{file}: images: {form.images} holds no image.", *reasons]))
    return folder


def _files(root: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(root):
        folders[:] = [
            name
            for name in sorted(folders)
            if not name.startswith((".", "__MACOSX"))
            and not Path(place, name, STORE_FILE).exists()  # our own figures are no input
        ]
        for name in sorted(names):
            if not name.startswith(".") and Path(name).suffix.lower() not in _SIDECARS:
                yield Path(place, name)


def read_labels(
    form: Form, folder: Folder, note: Note | None = None, required: Collection[str] = ()
) -> dict[str, dict[str, str]]:
    """By image, its labelled fields; a copy's go to its original. All faulty rows are listed."""
    if not form.labels:
        return {}
    main = [form.target()[0]] if form.suspect else list(form.fields)
    columns = {name: ["label"] * ([name] == main) for name in form.fields}
    aliases = [alias for alias in _IMAGE_COLUMN if not find_value(alias, list(form.fields))]
    optional = columns.keys() - required
    table = read_table(
        form.labels, {"image": aliases, **columns}, optional=optional, encoding=form.encoding
    )
    if not columns.keys() & table.places:
        fields = ", ".join(form.fields)
        raise UserError(f"{form.labels}: no column is named after a field ({fields}). Rename one.")
    table.name_unused(table.places, note)
    spellings = _spellings([*folder.images, *folder.left_out])
    labels: dict[str, dict[str, str]] = {}
    first_rows: dict[str, int] = {}
    labelled_as: dict[str, str] = {}

    def add(row: Row) -> None:
        image = _image_named(row["image"], spellings, form)
        if (first := first_rows.setdefault(image, row.number)) != row.number:
            raise ValueError(f"'{image}' is labelled in row {first} too. Remove one.")
        original = folder.copies.get(image, image)
        kept, twin = labels.setdefault(original, {}), labelled_as.setdefault(original, image)
        for name, field in form.fields.items():
            value = find_value(row[name], field.values)
            if row[name] and not value:
                cure = suggest(row[name], field.values)
                raise ValueError(f"{name}: '{row[name]}' is not in the form. {cure}")
            if value and kept.setdefault(name, value) != value:
                clash = f"'{image}' is the same image as '{twin}', but its labels differ."
                raise ValueError(f"{clash} Correct one.")

    table.each(add)
    return labels


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()


def _spellings(names: Iterable[str]) -> list[dict[str, list[str]]]:
    """The images under each way of writing their names, from the strictest way to the loosest."""
    ways: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(4)]
    for name in names:
        path = PurePosixPath(_loose(name))
        for way, spelling in zip(ways, (name, str(path), path.name, path.stem), strict=True):
            way[spelling].append(name)
    return ways


def _image_named(written: str, spellings: list[dict[str, list[str]]], form: Form) -> str:
    exact, by_path, by_name, by_stem = spellings
    parts = PurePosixPath(_loose(written)).parts[-20:]
    # A path may start above the folder, as photos/a.jpg or C:\photos\a.jpg does.
    tails = (by_path.get("/".join(parts[start:])) for start in range(len(parts)))
    found = (exact.get(written), *tails, by_name.get(_loose(written)), by_stem.get(_loose(written)))
    if not (images := next(filter(None, found), None)):
        cure = "Correct the name or remove the row."
        raise ValueError(f"no image '{written}' in {form.images}. {cure}")
    if len(images) > 1:
        raise ValueError(f"'{written}' could be '{images[0]}' or '{images[1]}'. Write out which.")
    return images[0]
