"""A built book's tables held against their files, and its ledger against the pages it links to."""

import csv
import re
from functools import cache

from bs4 import BeautifulSoup

from vbias import studies
from vbias.paper import page_of
from vbias.report import ledger, tables

_BOUNDS = (" [low]", " [high]")
_ABSENT = ("", tables.MISSING)


def article(page):
    markup = re.search(r"(?s)<article.*</article>", page.read_text("utf-8"))[0]
    return BeautifulSoup(markup, "html.parser")


def _own(tag):
    """A cell's words and its code in turn, without what stands under it."""
    pieces = [""]
    for child in tag.children:
        if child.name == "code":
            pieces += [child.get_text(), ""]
        elif child.name != "small":
            pieces[-1] += child.get_text()
    if tag.get("data-label") == "n" and tag.name == "small":
        pieces[0] = pieces[0].removeprefix("n = ")
    return tables.Cell("".join(pieces), (), pieces)


def _verdict_rows(holder):
    """Each with the heading that it stands under."""
    return [
        {
            tag["data-label"]: _own(tag)
            for tr in (first, row)
            for tag in tr(attrs={"data-label": True})
        }
        for body in ([holder] if holder.name == "tbody" else holder("tbody"))
        for first, *rows in [body("tr")]
        for row in rows
    ]


def _rounds_to(shown, saved):
    if shown in _ABSENT or not saved:
        return shown in _ABSENT and not saved
    value, text = float(saved), shown.replace("−", "-").replace(",", "")
    if text[0] in "<>":
        return value < float(text[1:]) if text[0] == "<" else value > float(text[1:])
    digits, _, exponent = text.partition("e")
    half = 0.500001 * 10 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return value == float(text) or abs(value - float(text)) <= half


def _agrees(shown, value, *bounds):
    if bounds:
        estimate, *ends = re.split(r" \[|, ", shown.removesuffix("]"))
        if not ends:
            return _rounds_to(estimate, value) and not all(bounds)
        return all(map(_rounds_to, [estimate, *ends], [value, *bounds]))
    try:
        return value in (shown, f"'{shown}") or _rounds_to(shown, value)
    except ValueError:
        return False


def compare_table(holder, file):
    """The same headers, rows, order and words, and numbers that round to those shown."""
    with file.open(encoding="utf-8", newline="") as opened:
        names, *lines = csv.reader(opened)
    names = [re.sub(r"^'(?=\s*[-+=@])", "", name) for name in names]
    saved = [name for name in names if not name.endswith(_BOUNDS)]
    headers = [th.get_text() for th in holder.thead("th")]
    assert len(set(names)) == len(names), file
    if holder.select(".vbias-claims"):
        rows = _verdict_rows(holder)
        assert headers == [name for name in saved if name in headers], file
        assert {name for row in rows for name in row} == set(saved), file
    else:
        rows = [dict(zip(headers, map(_own, tr("td")), strict=True)) for tr in holder.tbody("tr")]
        assert headers == saved, file
    assert len(rows) == len(lines), file
    table = {name: [] for name in saved}
    for row, line in zip(rows, (dict(zip(names, x, strict=True)) for x in lines), strict=True):
        for name, cells in table.items():
            cells.append(row.get(name, tables.word(tables.MISSING if name == "n" else "")))
            exact = [line[name + end] for end in ("", *_BOUNDS) if name + end in line]
            assert _agrees(cells[-1].text, *exact), (file, name, cells[-1].text, exact)
    caption = holder.find(["figcaption", "summary"]).contents[0].strip()
    latex = file.with_suffix(".tex").read_text("utf-8")
    assert latex.split() == tables.to_latex(table, caption).split(), file


def _facts(body):
    """What the rows under one heading say, with each model on its own."""
    facts = set()
    for row in _verdict_rows(body):
        said = {name: cell.text for name, cell in row.items() if cell.text not in _ABSENT}
        said.pop("Study", None)
        models = said["Model"].split(", ") if said["Verdict"] == "not run" else [said["Model"]]
        facts.update(frozenset((said | {"Model": model}).items()) for model in models)
    return facts


def compare_ledger(html):
    """Follows each link to its evidence and back. Returns how many rows it has found there."""

    @cache
    def bodies(file):
        spans = article(file).select(".vbias-claims span[id]")
        assert len({span["id"] for span in spans}) == len(spans), file
        return {span["id"]: span.find_parent("tbody") for span in spans}

    def follow(file, link):
        address, _, anchor = link["href"].partition("#")
        target = (file.parent / address).resolve()
        assert anchor in bodies(target), link
        return target, bodies(target)[anchor]

    computed_on = {
        ledger.anchor(name, row.claim): f"{name}/{page_of(row.table)}.html"
        for name in studies.NAMES
        for row in studies.get(name).paper.printed.itertuples()
        if row.statement and row.table
    }
    count, file = 0, (html / "report/ledger.html").resolve()
    for anchor, body in bodies(file).items():
        page, evidence = follow(file, body.a)
        assert _facts(body) <= _facts(evidence), body.a
        assert page.as_posix().endswith(computed_on.get(anchor.partition("--")[0], "")), body.a
        home, back = follow(page, evidence.a)
        assert home == file and _facts(back) <= _facts(evidence), evidence.a
        count += len(body("tr")) - 1
    return count
