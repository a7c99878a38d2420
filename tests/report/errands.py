"""What a reader comes to a built book to do."""

import csv
import json
import re
from functools import cache
from urllib.parse import unquote, urlparse

import pandas as pd
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from vbias.report import ledger, tables
from vbias.report.markup import data_url

PHONE = 390
_SEEN = """() => ({
  width: document.documentElement.scrollWidth,
  links: [...document.querySelectorAll("article a[href]")].map((a) => a.href),
  text: document.querySelector("article").innerText,
  broken: [...document.images].filter((image) => image.complete && !image.naturalWidth).length,
  hidden: [...document.querySelectorAll("figure .vbias-scroll")]
    .filter((box) => box.scrollWidth > box.clientWidth + 8).map((box) => box.parentNode.id),
})"""


def pages_of(html):
    return [html / "index.html", *sorted(html.glob("[a-z]*/*.html"))]


def read_every_page(tab, html, with_manual=True):
    """Every page's text, after checking its links, its scripts and how it fits a phone."""
    texts = {}

    @cache
    def anchors(file):
        return set(re.findall(r' id="([^"]+)"', file.read_text("utf-8")))

    for page in pages_of(html):
        if page.parent.name == "manual" and not with_manual:
            continue
        tab.goto(page.as_uri())
        seen = tab.evaluate(_SEEN)
        assert tab.title() != "run", page
        assert seen["width"] <= PHONE, page
        assert not (seen["broken"] or seen["hidden"]), (page, seen["hidden"])
        for link in (urlparse(each) for each in seen["links"] if each.startswith("file:")):
            target = html / unquote(link.path)
            assert target.exists(), (page, link)
            if link.fragment and "=" not in link.fragment:
                assert unquote(link.fragment) in anchors(target), (page, link)
        texts[page.relative_to(html).as_posix()] = seen["text"]
        assert not re.search(r"\bnan\b|Traceback|Warning:", seen["text"]), page
    return texts


def filter_the_ledger(tab, out, *choices):
    rows = pd.read_csv(out / "claims.csv", keep_default_na=False)
    tab.goto((out / "html/report/ledger.html").as_uri())
    shown = tab.locator("#ledger tr[data-study]:visible")
    expect(shown).to_have_count(len(rows))
    for menu, choice in zip(("study", "kind", "verdict", "model"), choices, strict=True):
        tab.select_option(f"#ledger select[name={menu}]", choice)
        rows = rows[rows[menu] == choice]
        expect(shown).to_have_count(len(rows))
    tab.reload()
    expect(shown).to_have_count(len(rows))
    expect(tab.locator("#ledger tr.statement:visible")).to_have_count(rows["statement"].nunique())
    tab.fill("#ledger input", rows["statement"].iloc[0].upper())
    expect(shown.first).to_contain_text(rows["reason"].iloc[0])
    tab.fill("#ledger input", "xylophone")
    expect(tab.locator("#ledger [role=status]")).to_contain_text("0 of")


def follow_a_claim(tab, out, study, claim, page):
    anchor = ledger.anchor(study, claim)
    tab.goto((out / "html/report/ledger.html").as_uri())
    heading = tab.locator(f"th:has([id='{anchor}'])")
    statement = heading.locator("a").inner_text()
    heading.locator("a").click()
    tab.wait_for_url(f"**/{page}#{anchor}")
    expect(heading).to_be_in_viewport()
    expect(heading).to_contain_text(statement)
    heading.get_by_text("in the ledger").click()
    tab.wait_for_url(f"**/report/ledger.html#{anchor}")
    expect(heading).to_be_in_viewport()


def search(tab, out, words):
    """The addresses that the results link to, in their order."""
    tab.goto((out / "html/search.html").as_uri())
    tab.fill(".bd-search-container input[name=q]", words)
    tab.press(".bd-search-container input[name=q]", "Enter")
    expect(tab.locator("#search-results [role=status]")).to_be_visible()
    return tab.eval_on_selector_all("#search-results a", "all => all.map((a) => a.href)")


def _cells(table):
    """With the labels that a row shares with the one above filled in."""
    rows = [[cell.get_text() for cell in row.select("th, td")] for row in table.select("tr")]
    for above, row, tag in zip(rows, rows[1:], table.select("tr")[1:], strict=False):
        for place in range(len(row) if "continued" in tag["class"] else 0):
            if row[place]:
                break
            row[place] = above[place]
    return rows


def _compare_table(shown, saved, latex):
    header, *rows = _cells(shown)
    assert len(rows) == len(saved)
    caption = shown.find_previous(["figcaption", "summary"]).contents[0].strip()
    again = tables.to_latex(pd.DataFrame(rows, columns=header, dtype=str), caption)
    assert latex.split() == again.split()
    for row, line in zip(rows, saved, strict=True):
        numbers = [
            float(each) for each in line.values() if re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", each)
        ]
        words = " ".join(line.values())
        for cell in row:
            if re.fullmatch(r"[+−]?[\d,]+(\.\d+)?", first := cell.partition(" [")[0]):
                value = float(first.replace("−", "-").replace(",", ""))
                half = 0.5001 * 10 ** -len(first.partition(".")[2])
                assert first in words or any(abs(each - value) <= half for each in numbers), row


def compare_downloads(out):
    """Holds every table, figure and notebook against its page. Returns how many there are."""
    taken = set()
    for page in pages_of(out / "html"):
        markup = re.search(r"(?s)<article.*</article>", page.read_text("utf-8"))[0]
        article = BeautifulSoup(markup, "html.parser")
        for holder in article.select("[id^=table-]:is(figure, details), figure[id^=figure-]"):
            first, second = (
                (page.parent / link["href"]).resolve() for link in holder.select("a[download]")
            )
            assert first not in taken and first.stem == second.stem, first
            taken.add(first)
            if holder.img:
                assert data_url(first.read_bytes()) == holder.img["src"], first
                assert second.read_bytes().startswith(b"%PDF")
                continue
            with first.open(encoding="utf-8-sig", newline="") as file:
                saved = list(csv.DictReader(file))
            if "vbias-verdicts" in holder.get("class", ()):
                statements = [th.get_text() for th in holder.select("tr.statement th")]
                expected = dict.fromkeys(f"{line['statement']} in the ledger" for line in saved)
                assert sorted(statements) == sorted(expected), first
                assert all(line["reason"].lstrip("'") in holder.get_text() for line in saved), first
            else:
                _compare_table(holder.table, saved, second.read_text("utf-8"))
        for table in article.select(".vbias table:not(.vbias-map)"):
            assert table.find_parent(id=re.compile("^table-|^ledger$")), page
        if page.parent.name != "manual":
            file = page.parent / article.select_one(".vbias-page-links a[download]")["href"]
            text = file.read_text("utf-8")
            assert str(out) not in text, file
            title = "".join(json.loads(text)["cells"][0]["source"]).splitlines()[0]
            assert re.findall(r"\w+", title) == re.findall(r"\w+", article.h1.get_text()), file
    return len(taken)
