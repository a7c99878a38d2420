"""What the book's search looks through: every passage that a reader sees, with its anchor.

Sphinx's own drops numbers, so it cannot find "Table 7". It also leads only to the top of a page,
and quotes nothing in a book that is opened from a folder.
"""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from bs4 import BeautifulSoup, Tag

_ARTICLE = re.compile(r"<article.*</article>", re.DOTALL)
#: Folded code and the links beside captions and headings, which are dropped before parsing.
_CONTROLS = re.compile(
    r'<details class="[^"]*\bhide above-input.*?</details>|<span class="vbias-files">.*?</span>'
    r'|<a class="headerlink".*?</a>',
    re.DOTALL,
)
#: Classes and ids. The ledger would only repeat every claim of the other pages.
_UNSEEN = {"vbias-files", "vbias-provenance", "vbias-page-links", "ledger"}
_KINDS = {
    **dict.fromkeys(("h2", "h3", "dt"), "heading"),
    **dict.fromkeys(("figcaption", "summary"), "caption"),
    **dict.fromkeys(("p", "pre"), "text"),
}


def write_index(html: Path, chapters: Mapping[str, str]) -> None:
    """`chapters` are the titles of the book's folders."""
    titles, pages = {"manual": "Manual", **chapters}, []
    for file in [html / "index.html", *sorted(html.glob("[!_]*/*.html"))]:
        page = file.relative_to(html)
        if found := _ARTICLE.search(file.read_text("utf-8")):
            markup = _CONTROLS.sub("", found[0]).replace("<small", " <small")
            article = BeautifulSoup(markup, "html.parser")
            pages.append(
                {
                    "address": page.as_posix(),
                    "chapter": titles.get(page.parent.name, ""),
                    "title": _text(article.h1) if article.h1 else page.stem,
                    "passages": list({each[2]: each for each in _passages(article)}.values()),
                }
            )
    (html / "passages.js").write_text(f"vbiasSearch({json.dumps(pages)});", "utf-8")
    (html / "searchindex.js").touch()  # every page loads it


def _text(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def _passages(tag: Tag, anchor: str = "") -> Iterator[tuple[str, str, str]]:
    """Each as its anchor, its kind and its words."""
    for child in tag.find_all(recursive=False):
        classes, own = child.get_attribute_list("class"), str(child.get("id", anchor))
        if child.name in ("script", "style", "form", "h1") or _UNSEEN.intersection([*classes, own]):
            continue
        if child.name == "tr":
            if "statement" in classes and (claim := child.find("span", id=True)):
                anchor = str(claim["id"])  # for the rows under it too
            cells = filter(None, map(_text, child.find_all(recursive=False)))
            yield anchor, "claim" if "statement" in classes else "row", " · ".join(cells)
        elif child.name in _KINDS or any(map(str.strip, child(string=True, recursive=False))):
            yield own, _KINDS.get(child.name, "text"), _text(child)
        else:
            yield from _passages(child, own)
