"""What a reader comes to a built book to do."""

import json
import re
from functools import cache
from urllib.parse import unquote, urlparse

import pandas as pd
from playwright.sync_api import expect

from tests.report import downloads
from vbias.report import ledger
from vbias.report.markup import data_url

PHONE = 390
_SEEN = """() => ({
  width: document.documentElement.scrollWidth,
  links: [...document.querySelectorAll("article a[href]")].map((a) => a.href),
  text: document.querySelector("article").innerText,
  broken: [...document.images].filter((image) => image.complete && !image.naturalWidth).length,
  hidden: [...document.querySelectorAll("figure .vbias-scroll")]
    .filter((box) => box.scrollWidth > box.clientWidth + 8).map((box) => box.parentNode.id),
  unlabelled: [...document.querySelectorAll(".vbias td:not(.blank, .empty)")].filter((cell) => {
    const isCard = cell.checkVisibility() && !cell.closest("table").tHead.checkVisibility();
    const { content } = getComputedStyle(cell, "::before");
    const isLost = content == "none" || !parseFloat(getComputedStyle(cell).fontSize);
    return isCard && cell.dataset.label && isLost;
  }).length,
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
        assert not seen["unlabelled"], page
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
    headings = len(rows.drop_duplicates(["claim", "statement"]))
    expect(tab.locator("#ledger tr.statement:visible")).to_have_count(headings)
    tab.fill("#ledger input", rows["statement"].iloc[0].upper())
    expect(shown.first).to_contain_text(rows["reason"].iloc[0].replace("`", ""))
    tab.fill("#ledger input", "xylophone")
    expect(tab.locator("#ledger [role=status]")).to_contain_text("0 of")


def rows_with(tab, words):
    """The texts of the open ledger's rows that its filter keeps, each after its heading."""
    tab.fill("#ledger input", words)
    return tab.eval_on_selector_all(
        "#ledger tr[data-study]:not([hidden])",
        "rows => rows.map((row) => `${row.parentNode.rows[0].textContent} ${row.textContent}`)",
    )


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


def compare_downloads(out):
    """Holds every table, figure and notebook against its page. Returns how many there are."""
    taken = set()
    for page in pages_of(out / "html"):
        article = downloads.article(page)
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
            downloads.compare_table(holder, first)
            for cell in holder.select("td:is(.prose, .word)"):
                assert "`" not in cell.get_text(), (page, cell)
        for table in article.select(".vbias table:not(.vbias-map)"):
            assert table.find_parent(id=re.compile("^table-")), page
        if page.parent.name != "manual":
            file = page.parent / article.select_one(".vbias-page-links a[download]")["href"]
            text = file.read_text("utf-8")
            assert str(out) not in text, file
            title = "".join(json.loads(text)["cells"][0]["source"]).splitlines()[0]
            assert re.findall(r"\w+", title) == re.findall(r"\w+", article.h1.get_text()), file
    return len(taken)
