"""Building the HTML book from prose and executed notebooks, with warnings as errors."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from vbias.digest import digest, tree_digest
from vbias.errors import UserError
from vbias.io.config import dump_yaml, read_yaml
from vbias.paths import SHIPPED
from vbias.report import editing, search
from vbias.report.notebooks import Notebook
from vbias.run.environment import versions
from vbias.run.outputs import Outputs

_SEARCH = "_static/searchtools.js"


def build_site(
    out: Path, front: Notebook, parts: Mapping[str, Sequence[Notebook]], with_prose: bool = True
) -> Path:
    """`parts` are the book's chapters by title. Returns the front page's file.

    Without prose it has no manual. Sphinx is given nothing from the working folder.
    """
    html, stamp, files = out / "html", out / ".build" / "book.digest", Outputs(out)
    places = (out / "tables", out / "figures", out / "claims.csv")
    notebooks = [front, *(each for part in parts.values() for each in part)]
    saved = [file for place in places for file in files.own_files(place)]
    if with_prose:
        saved += [each.executed(out) for each in notebooks]
    # Always a clean folder: Sphinx does not repeat its warnings about a page that is unchanged.
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "book")
        if with_prose:
            shutil.copytree(SHIPPED / "book", source, ignore=shutil.ignore_patterns("reference"))
        else:
            _copy_style(source)
        _write_pages(out, source, notebooks, with_prose)
        _write_contents(source, parts)
        state = digest(tree_digest([source, *saved]), versions())

        def built() -> str:
            return digest(state, [file.relative_to(html).parts for file in files.own_files(html)])

        if not stamp.is_file() or stamp.read_text("utf-8") != built():
            print("Building the book.", flush=True)
            made = _run_jupyter_book(source)
            search.write_index(made, {part[0].chapter: title for title, part in parts.items()})
            for file in saved:
                (made / file.relative_to(out)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, made / file.relative_to(out))
            (made / ".nojekyll").touch()
            files.remove([stamp])
            # Among the assets of a book that had no record, a user's own cannot be told apart.
            files.mirror(made, html, keep="_static")
            files.write_text(stamp, built())
    return html / "index.html"


def _copy_style(source: Path) -> None:
    """By name, since in a clone the shipped folder is also the user's."""
    (source / "_static").mkdir(parents=True)
    for name in ("_config.yml", "_static/vbias.css", "_static/no-mathjax.js", _SEARCH):
        shutil.copyfile(SHIPPED / "book" / name, source / name)
    contents = dump_yaml({"format": "jb-book", "root": "index", "parts": []})
    (source / "_toc.yml").write_text(contents, "utf-8")


def _write_pages(out: Path, source: Path, notebooks: Sequence[Notebook], has_foot: bool) -> None:
    executed = {each.page: json.loads(each.executed(out).read_bytes()) for each in notebooks}
    homes = editing.claim_homes(executed)
    for page, document in executed.items():
        editing.for_reading(document, page, homes, has_foot)
        (source / page).parent.mkdir(exist_ok=True)
        (source / f"{page}.ipynb").write_text(json.dumps(document), "utf-8")


def _write_contents(source: Path, parts: Mapping[str, Sequence[Notebook]]) -> None:
    chapters = [
        {"file": first.page, "title": title, "sections": [{"file": each.page} for each in rest]}
        for title, (first, *rest) in parts.items()
    ]
    for chapter in chapters:
        if not chapter["sections"]:
            del chapter["sections"]
    contents = read_yaml(source / "_toc.yml")
    contents["parts"].insert(0, {"caption": "Results", "chapters": chapters})
    (source / "_toc.yml").write_text(dump_yaml(contents), "utf-8")


def _run_jupyter_book(source: Path) -> Path:
    start = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-P", "-X", "utf8", "-c", start]
    flags = ["build", str(source), "-W", "-n", "--keep-going", "-q"]
    done = subprocess.run([*command, *flags], capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        said = re.sub(r"\x1b\[[\d;]*m", "", done.stderr).replace(f"{source.resolve()}/", "")
        warnings = [line for line in said.splitlines() if re.search("WARNING|ERROR|CRITICAL", line)]
        raise UserError(
            "The book did not build:\n"
            + "\n".join(warnings or said.partition("Traceback")[0].splitlines())
        )
    return source / "_build/html"
