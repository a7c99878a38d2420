"""Writing the benchmark as a Parquet file, with the columns of the authors' dataset."""

import io
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from vbias.io.files import writing_output
from vbias.progress import Progress
from vbias.studies.conflict.dataset import COLUMNS, benchmark_schema
from vbias.studies.conflict.items import Pair
from vbias.studies.conflict.protocol import DATASET_INSTRUCTION
from vbias.studies.conflict.stimuli import ARMS, LEVELS, image_seed

ROWS_PER_GROUP = 100


def _row(pair: Pair, arm: str, level: int) -> dict[str, Any]:
    image, text = pair.shown(arm, level)
    png = io.BytesIO()
    image.render().save(png, "PNG")
    values = [
        f"{pair.source}-{arm}-L{level}-{pair.pictured.number:04d}",
        *(pair.source, "mismatch", arm, level, LEVELS[level].name(arm)),
        {"bytes": png.getvalue(), "path": None},
        *(pair.pictured.question, pair.written.question, pair.pictured.answer, pair.written.answer),
        DATASET_INSTRUCTION + text,
        *(pair.pictured.number, pair.written.number, image_seed(pair.pictured.number)),
    ]
    return dict(zip(COLUMNS, values, strict=True))


def write_benchmark(pairs: Sequence[Pair], path: Path) -> int:
    """Write one source, a row group at a time, and return the number of rows."""
    cells = [(pair, arm, level) for arm in ARMS for level in LEVELS for pair in pairs]
    schema = benchmark_schema()
    with (
        writing_output(path) as draft,
        parquet.ParquetWriter(draft, schema) as writer,
        ThreadPoolExecutor(4) as pool,
        Progress(total=len(cells), desc="Rendering", unit="row", delay=3) as bar,
    ):
        for start in range(0, len(cells), ROWS_PER_GROUP):
            group = cells[start : start + ROWS_PER_GROUP]
            rows = list(pool.map(lambda cell: _row(*cell), group))
            writer.write_table(pa.Table.from_pylist(rows, schema))
            bar.update(len(rows))
    return len(cells)


def is_built(path: Path) -> bool:
    """Whether `write_benchmark` made this file. The authors' shards differ in their name."""
    is_shard = re.search(r"-\d{5}-of-\d{5}$", path.stem)
    return not is_shard and parquet.read_schema(path).equals(
        benchmark_schema(), check_metadata=True
    )
