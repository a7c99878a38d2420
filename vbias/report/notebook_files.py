"""Which file makes a page: the shipped notebook, or the working folder's edited copy of it."""

import re
import runpy
from pathlib import Path
from typing import Any

import yaml

from vbias.errors import UserError
from vbias.paths import SHIPPED, locate

_HEADER = re.compile(rb"# ---\s(.*?)^# ---", re.DOTALL | re.MULTILINE)
STORIES = SHIPPED / "notebooks/_stories"


def _lines(notebook: Path) -> list[bytes]:
    """The same whichever line ends git or an editor gave it."""
    return notebook.read_bytes().splitlines()


def of_chapter(name: str) -> dict[str, Path]:
    """By page: the shipped notebook or an edited copy in its place, and the user's own."""
    shipped = sorted((SHIPPED / "notebooks" / name).glob("*.py"))
    unedited = [_lines(path) for path in shipped]
    copies = sorted(locate(f"notebooks/{name}").glob("*.py"))
    edited = [path for path in copies if _lines(path) not in unedited]
    files = {page: path for path in (*shipped, *edited) for page in pages_of(path)}
    return dict(sorted(files.items(), key=lambda each: each[1].name))


def pages_of(notebook: Path) -> dict[str, dict[str, Any]]:
    """The pages that its header lists, each with its parameters, or else the one of its name.

    Pages keep their names from version to version, but files not their numbers.
    """
    alone: dict[str, dict[str, Any]] = {re.sub(r"^\d+_", "", notebook.stem): {}}
    if not (header := _HEADER.match(notebook.read_bytes())):
        return alone
    try:  # jupytext would read the whole notebook, which takes a rerun a second in all
        metadata = yaml.safe_load(re.sub(rb"(?m)^# ?", b"", header[1]).decode()) or {}
        listed = metadata.get("jupyter", {}).get("pages", {})
        pages = {name: {"name": name, **values} for name, values in listed.items()}
        if all(map(str.isidentifier, pages)):
            return pages or alone
    except (yaml.YAMLError, UnicodeError, AttributeError, TypeError):
        pass
    raise UserError(
        f"{notebook}: its header must be YAML, in which `pages` lists each "
        "`name: {parameter: value}`, with only letters, digits and _ in a name."
    )


def story_of(study: str) -> dict[str, Any]:
    """The functions that give the report a paper's own lines, as far as it has them.

    `story(ledger, effects, stored)` fills its card on the front page, from its rows of the two
    tables and its stored ones. `asked(condition)` names the part of a run that a condition is in.
    """
    path = STORIES / f"{study}.py"
    return runpy.run_path(str(path)) if path.is_file() else {}


def cure(notebook: Path, page: str) -> str:
    """What to add to an error, if the notebook is a user's copy of a shipped one."""
    for original in (SHIPPED / "notebooks" / notebook.parent.name).glob("*.py"):
        if page in pages_of(original) and not original.samefile(notebook):
            return (
                f"\n{notebook} stands in for {original}. If an earlier vbias made it, move it "
                "away: the shipped page is then used, and `vbias init` copies that to edit again."
            )
    return ""
