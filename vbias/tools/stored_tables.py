"""`make stored-tables`: rewrite what the book shows of the authors' replies if they are absent."""

import shutil
import sys
import tempfile
from pathlib import Path

from vbias import studies
from vbias.io.sources import Sources
from vbias.report import book, inline
from vbias.run import recomputed


def compute(study: str, out: Path, sources: Sources) -> list[Path]:
    """Execute the study's notebooks in `out`, and return the tables that they save."""
    recomputed.refresh(out, study, sources)
    with inline.captured():
        for notebook in book.chapter(study):
            inline.execute(notebook.source, out=str(out), **notebook.own_parameters)
    return sorted(recomputed.folder(out, study).glob("*.csv"))


if __name__ == "__main__":
    for name in sys.argv[1:] or studies.NAMES:
        with tempfile.TemporaryDirectory() as scratch:
            fresh = compute(name, Path(scratch), Sources())
            for earlier in (recomputed.STORED / name).glob("*.csv"):
                earlier.unlink()
            for table in fresh:
                (recomputed.STORED / name).mkdir(exist_ok=True)
                shutil.copy(table, recomputed.STORED / name)
