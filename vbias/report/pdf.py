"""The book's results as one document, printed by Chromium."""

import os
import posixpath
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import urldefrag, urljoin

from bs4 import BeautifulSoup, Tag

from vbias.errors import UserError
from vbias.report import numbers
from vbias.report.markup import render
from vbias.run.outputs import Outputs

FILE_NAME = "appendix.pdf"
BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "microsoft-edge"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
#: A folded table with more rows than this stays in the book.
MOST_ROWS = 80
_ONLY_ON_SCREEN = (
    "details.hide, .cell_input, .headerlink, .vbias-page-links, .vbias-provenance details,"
    " a[download], form, script"
)
_INTERACTIVE, _CITING, _GLOSSARY = "report/trials", "report/cite", "manual/glossary"
_SECONDS = 600


def find_browser() -> str:
    if found := next(filter(None, map(shutil.which, BROWSERS)), None):
        return found
    raise UserError("--pdf needs Chromium or Chrome on the PATH. Try: apt install chromium")


def write_appendix(out: Path, pages: Sequence[str], browser: str) -> Path:
    """That of a numbers-only book is printed from its folder, and lies in it."""
    out = out.resolve()
    is_for_sharing = all(page == "index" or page.endswith(f"/{numbers.PAGE}") for page in pages)
    html = out / (numbers.FOLDER if is_for_sharing else "html")
    target = (html if is_for_sharing else out) / FILE_NAME
    # Not the system's temporary folder, which a Chromium that came as a snap cannot see.
    with tempfile.TemporaryDirectory(dir=out) as folder:
        source, draft = Path(folder, "appendix.html"), Path(folder, "appendix.pdf")
        source.write_text(one_document(html, pages), "utf-8")
        flags = ["--headless", "--disable-background-networking", "--disable-component-update"]
        flags += ["--no-pdf-header-footer", "--generate-pdf-document-outline"]
        flags += [f"--user-data-dir={folder}/profile", f"--print-to-pdf={draft}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium does not start as root without it
        command = [browser, *flags, source.as_uri()]
        done = subprocess.run(
            command,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
        if not draft.is_file():
            raise UserError(f"{browser} printed nothing. It said:\n{done.stderr[-1000:]}")
        Outputs(out).copy(draft, target)
    return target


def one_document(html: Path, pages: Sequence[str]) -> str:
    """The front page and how to cite it, a table of contents, the other pages and the glossary."""
    opening = [pages[0], *[_CITING] * (_CITING in pages)]
    rest = [page for page in pages if page not in (*opening, _INTERACTIVE)]
    rest += [_GLOSSARY] * (html / f"{_GLOSSARY}.html").is_file()
    articles = {page: _article(html, page) for page in [*opening, *rest]}
    anchors = {str(tag["id"]) for article in articles.values() for tag in article.select("[id]")}
    for page, article in articles.items():
        _link_within(article, page, {*articles, *anchors})
    entries, chapter = [], ""
    for page in rest:
        article = articles[page]
        opens, chapter = posixpath.dirname(page) != chapter, posixpath.dirname(page)
        article["class"] = "chapter" if opens else "section"
        for heading in [] if opens else article.select("h1, h2, h3"):
            heading.name = f"h{int(heading.name[1]) + 1}"
        title = article.select("h1, h2")[0].decode_contents()
        entries.append((page, article["class"], title))
    sheets = (html / "_static/vbias.css", Path(__file__).with_name("print.css"))
    return render(
        "appendix",
        title=articles[pages[0]].select("h1")[0].decode_contents(),
        style="".join(sheet.read_text("utf-8") for sheet in sheets),
        front="".join(str(articles[page]) for page in opening),
        contents=entries,
        others=[str(articles[page]) for page in rest],
    )


def _article(html: Path, page: str) -> Tag:
    markup = (html / f"{page}.html").read_bytes()
    article = BeautifulSoup(markup, "html.parser").select("article")[0]
    for unwanted in article.select(_ONLY_ON_SCREEN):
        unwanted.decompose()
    for named in article.select("[id]"):
        named["id"] = f"{page}/{named['id']}"
    article["id"] = page
    for folded in article.select("details"):
        if len(folded.select("tr")) > MOST_ROWS or folded.select("pre"):
            folded.select("summary")[0].append(" (Too long to print: see the book.)")
        else:
            folded["open"] = ""
    return article


def _link_within(article: Tag, page: str, targets: Collection[str]) -> None:
    """A link leads to its anchor, or else to its page. One to what is not printed becomes text."""
    for link in article.select("a[href]:not([href*='://'])"):
        address, anchor = urldefrag(urljoin(f"/{page}.html", str(link["href"])))
        other = address.removeprefix("/").removesuffix(".html")
        if found := [each for each in (f"{other}/{anchor}", other) if each in targets]:
            link["href"] = f"#{found[0]}"
        else:
            link.unwrap()
