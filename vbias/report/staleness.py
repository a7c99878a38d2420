"""Telling which pages of a built book are out of date."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from vbias.digest import digest, file_digest, tree_digest
from vbias.run.environment import versions

#: Either kind of heading, or a label.
_HEADING = re.compile(r"^ *#+ .*|^.+\n *[=-]+ *$|^\(.+\)=", re.MULTILINE)


def page_inputs(source: Path, apart: Path) -> dict[str, str]:
    """By address, the digest of a page's source and of what any page may show of the rest.

    The folder `apart` holds files that Sphinx does not read.
    """
    files = [file for file in sorted(source.rglob("*")) if file.is_file()]
    files = [file for file in files if not file.is_relative_to(apart)]
    texts = {file: file.read_text("utf-8") for file in files if file.suffix in (".md", ".ipynb")}
    common = digest(
        [
            (file.relative_to(source).parts, file_digest(file))
            for file in files
            if file not in texts
        ],
        [_headings(file, text) for file, text in texts.items()],
        (versions(), tree_digest([Path(__file__).parent])),
    )
    return {
        file.relative_to(source).with_suffix(".html").as_posix(): digest(common, text)
        for file, text in texts.items()
    }


def _headings(file: Path, text: str) -> list[str]:
    """The contents and the links of other pages repeat these."""
    if file.suffix == ".ipynb":
        prose = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "markdown"]
        text = "\n\n".join("".join(cell["source"]) for cell in prose)
    return [file.name, *_HEADING.findall(text)]


def page_states(html: Path, inputs: Mapping[str, str]) -> dict[str, str]:
    """Of each built page. It changes with the page's inputs, and with its file."""
    built = {page: html / page for page in inputs if (html / page).is_file()}
    return {page: digest(inputs[page], file_digest(file)) for page, file in built.items()}
