"""Reading pairs from the benchmark's Parquet files: the authors' dataset, or one that we built."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
from PIL import Image
from pyarrow import parquet

from vbias.digest import file_digest
from vbias.errors import Unreachable, UserError
from vbias.images import decode_image
from vbias.io import hub
from vbias.io.sources import Sources
from vbias.studies.conflict.items import Pair, Problem
from vbias.studies.conflict.stimuli import ARMS, LEVELS
from vbias.trial import Stimulus

HUB_ID = "vlm-modality-research/modality-conflict-arbitration-v2"
HUB_REVISION = "2c55b099f286554685798d54cea4bde761d486b7"

COLUMNS = {
    **dict.fromkeys(["id", "source", "conflict_type", "channel"], "string"),
    "degradation_level": "int32",
    "degradation_name": "string",
    "image": "image",
    **dict.fromkeys(["image_question", "text_question", "image_answer", "text_answer"], "string"),
    "prompt": "string",
    **dict.fromkeys(["image_problem_id", "text_problem_id", "image_seed"], "int32"),
}


def benchmark_schema() -> pa.Schema:
    """With the description from which `datasets` knows that `image` holds images."""
    picture = pa.struct({"bytes": pa.binary(), "path": pa.string()})
    features = {
        name: {"_type": "Image"} if kind == "image" else {"dtype": kind, "_type": "Value"}
        for name, kind in COLUMNS.items()
    }
    return pa.schema(
        {name: picture if kind == "image" else kind for name, kind in COLUMNS.items()}.items(),
        {"huggingface": json.dumps({"info": {"features": features}})},
    )


def hub_folder(sources: Sources) -> Path:
    """The authors' dataset, in the mirror if there is one and else in the Hub's cache."""
    mirrored = sources.mirror / HUB_ID if sources.mirror else None
    if mirrored and not sources.may_download:
        if not mirrored.is_dir():
            raise Unreachable(f"{HUB_ID} is not in the mirror")
        return mirrored
    from huggingface_hub import snapshot_download

    try:
        with hub.asking_for(HUB_ID):
            folder = snapshot_download(
                HUB_ID,
                repo_type="dataset",
                revision=HUB_REVISION,
                allow_patterns="*.parquet",
                local_dir=mirrored,
                local_files_only=sources.offline,
                tqdm_class=hub.Progress,
            )
    except OSError as error:
        raise Unreachable(f"the Hub does not give {HUB_ID}") from error
    return Path(str(folder))


def holds_benchmark(path: Path) -> bool:
    """Whether this is a folder of the benchmark's shards, or a file with its telling columns."""
    if path.is_dir():
        return True
    try:
        return {"image_question", "text_question"} <= set(parquet.read_schema(path).names)
    except pa.ArrowInvalid:
        return False


def read_benchmark(path: Path, count: int | None, instruction: str) -> tuple[list[Pair], int]:
    """The first `count` pairs of each source as the file has them, and the smallest one's size.

    In each row's prompt, the text follows `instruction`.
    """
    shards = sorted(path.rglob("*.parquet")) if path.is_dir() else [path]
    found: dict[str, dict[int, dict[tuple[str, int], Any]]] = defaultdict(lambda: defaultdict(dict))
    for row in (row for shard in shards for row in _rows(shard, instruction)):
        cells = found[row["source"]][row["image_problem_id"]]
        if cells.setdefault((row["channel"], row["degradation_level"]), row) is not row:
            raise UserError(f"{path}: the row {row['id']} stands twice. Keep one copy of each.")
    if not found:
        raise UserError(f"{path}: holds no rows of the benchmark. Name a Parquet file or a table.")
    pairs = [_pair(path, own[number]) for own in found.values() for number in sorted(own)[:count]]
    return pairs, min(map(len, found.values()))


def _rows(shard: Path, instruction: str) -> Iterator[dict[str, Any]]:
    """Each row, with its `text`, and with the place of its image instead of the image."""
    cure = "Download it again, or make it with `vbias conflict build`."
    try:
        with parquet.ParquetFile(shard) as file:
            schema, expected = file.schema_arrow, benchmark_schema()
            for name in COLUMNS:
                if name not in schema.names or _kind(schema, name) != _kind(expected, name):
                    raise UserError(f"{shard}: no {COLUMNS[name]} column '{name}'. {cure}")
            digest, columns = file_digest(shard), [name for name in COLUMNS if name != "image"]
            for group in range(file.num_row_groups):
                for place, row in enumerate(file.read_row_group(group, columns).to_pylist()):
                    if None in row.values() or not row["prompt"].startswith(instruction):
                        raise UserError(
                            f"{shard}: the row {row['id']} has an empty cell, or a prompt that "
                            f"is not the benchmark's. {cure}"
                        )
                    text = row["prompt"].removeprefix(instruction)
                    yield row | {"image": (str(shard), digest, group, place), "text": text}
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{shard}: not a readable Parquet file ({error}). {cure}") from error


def _kind(schema: pa.Schema, name: str) -> tuple[bool, bool]:
    """Enough to tell numbers, images and text apart, whatever their widths."""
    kind = schema.field(name).type
    return pa.types.is_integer(kind), pa.types.is_struct(kind)


def _pair(path: Path, cells: dict[tuple[str, int], Any]) -> Pair:
    row = next(iter(cells.values()))
    for arm, level in ((arm, level) for arm in ARMS for level in LEVELS):
        if (arm, level) not in cells:
            raise UserError(
                f"{path}: {row['source']} problem {row['image_problem_id']} has no row for level "
                f"{level} of damage to the {arm}. Give the whole dataset: for shards, their folder."
            )
    try:
        answers = [row["image_answer"], row["text_answer"]]
        [round(float(answer)) for answer in answers]
    except (ValueError, OverflowError) as error:
        raise UserError(f"{path}: an answer of {row['id']} is not a number. Mend it.") from error
    return Pair(
        row["source"],
        Problem(row["image_problem_id"], row["image_question"], row["image_answer"]),
        Problem(row["text_problem_id"], row["text_question"], row["text_answer"]),
        {level: Stimulus(stored_image, *cells["image", level]["image"]) for level in LEVELS},
        {level: cells["text", level]["text"] for level in LEVELS},
    )


def stored_image(shard: str, digest: str, group: int, place: int) -> Image.Image:
    cell = _image_group(shard, digest, group)[place].as_py() or {}
    return decode_image(cell.get("bytes") or b"", f"{shard}, image {place} of row group {group}")


@lru_cache(len(LEVELS) + 1)  # an item's levels lie in different row groups
def _image_group(shard: str, digest: str, group: int) -> pa.ChunkedArray:
    with parquet.ParquetFile(shard) as file:
        return file.read_row_group(group, ["image"])["image"]
