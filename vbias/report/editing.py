"""From an executed notebook to the page that a reader sees."""

import re
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from vbias.report import ledger, paper_map, public
from vbias.report.markup import parts
from vbias.run import reference

Document = dict[str, Any]
_ANCHOR = re.compile(r'<span id="(claim-[^"]+)"')
_TO_EVIDENCE = re.compile(r'(href="(?:\.\./)?)[^"/]+/overview\.html#(claim-[^"]+)"')
_SETTING = re.compile(r"^(\w+) = (.*)", re.MULTILINE)


def _html(output: Document) -> str:
    return "".join(output.get("data", {}).get("text/html", ""))


def _outputs(document: Document) -> list[Document]:
    return [output for cell in document["cells"] for output in cell.get("outputs", ())]


def claim_homes(documents: Mapping[str, Document]) -> dict[str, str]:
    """For each claim's anchor, the page with its evidence.

    Of several, that is the one which the paper's map names, or else the first after the overview.
    """
    ranked: dict[str, list[tuple[int, str]]] = {}
    maps = {page.partition("/")[0] for page in documents if "/" in page} - {"report"}
    papers = {study: paper_map.read(study) for study in maps}
    for page, document in documents.items():
        study, _, name = page.partition("/")
        if study not in papers:
            continue
        entries = paper.map if (paper := papers[study]) else []
        patterns = [claim for entry in entries if name in entry.pages for claim in entry.claims]
        prefix = ledger.anchor(study, "")
        for anchor in _ANCHOR.findall("".join(map(_html, _outputs(document)))):
            is_mapped = any(fnmatch(anchor.removeprefix(prefix), each) for each in patterns)
            rank = 0 if is_mapped else 1 + (name == "overview") + 2 * name.endswith("examples")
            ranked.setdefault(anchor, []).append((rank, page))
    return {anchor: min(pages, key=lambda each: each[0])[1] for anchor, pages in ranked.items()}


def for_reading(document: Document, page: str, homes: Mapping[str, str], has_foot: bool) -> None:
    """Link its claims to their evidence, join its folds, and end it with its download."""

    def to_home(found: re.Match[str]) -> str:
        return f'{found[1]}{homes[found[2]]}.html#{found[2]}"' if found[2] in homes else found[0]

    document["cells"] = _with_fewer_folds(document["cells"])
    for output in filter(_html, _outputs(document)):
        output["data"]["text/html"] = _TO_EVIDENCE.sub(to_home, _html(output))
    if has_foot:
        root = "../" * page.count("/")
        links = parts.page_links(root, f"{root}notebooks/{page}.ipynb")
        foot = {"cell_type": "markdown", "id": "foot", "metadata": {}, "source": str(links)}
        document["cells"].append(foot)


def make_portable(document: Document, out: Path) -> None:
    """Take this machine's folders out of a notebook that papermill has executed."""
    named = "out/published" if reference.lies_in(out) else public.place(out)
    _strip_run(document)
    # papermill replaces its injected cell, so the build's values become the defaults.
    cells = document["cells"]
    tagged = {tag: cell for cell in cells for tag in cell["metadata"]["tags"]}
    if injected := tagged.get("injected-parameters"):
        given = dict(_SETTING.findall("".join(injected["source"]))) | {"out": f"{named!r}"}
        tagged["parameters"]["source"] = _SETTING.sub(
            lambda found: f"{found[1]} = {given.get(found[1], found[2])}",
            "".join(tagged["parameters"]["source"]),
        )
        cells.remove(injected)


def _strip_run(document: Document) -> None:
    """papermill's paths and times, and the cells' random names: a page's only changes are real."""
    document["metadata"].pop("papermill", None)
    for place, cell in enumerate(document["cells"]):
        cell["id"] = f"cell-{place}"
        cell["metadata"] = {"tags": cell["metadata"].get("tags", [])}


def _with_fewer_folds(given: list[Document]) -> list[Document]:
    """Code that shows nothing joins the next cell's, so that no fold stands on another."""
    cells: list[Document] = []
    for cell in given:
        if "remove-cell" in cell["metadata"].get("tags", []):
            continue
        last = cells[-1] if cells else {}
        if last.get("cell_type") == cell["cell_type"] == "code" and not last["outputs"]:
            cell["source"] = "".join([*cells.pop()["source"], "\n\n", *cell["source"]])
        cells.append(cell)
    return cells
