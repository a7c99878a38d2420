// What a reader types, as a pattern for each term. The ledger's filter matches by these too.
window.vbiasWords ??= (() => {
  const FILLERS = /^(a|an|and|are|can|do|does|for|how|i|in|is|it|my|of|on|the|to|what|why|with)$/;
  const SPELLINGS = ["i-?[sz]", "ou?-?r", "e-?n-?[cs]", "[yi]", "[-_ ]?"];
  const plain = (text) => text.toLowerCase().replace(/[−–]/g, "-").replaceAll("’", "'");
  const literal = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

  function stem(word) {
    const endings = /'s$|(?<=[a-z]{5})ions?$|(?<=[a-z]{4})(ing|ed|es?)$|(?<=[a-z]{2}[a-rt-z])s$/;
    return word.replace(/(?<=[a-z]{3})ies$/, "y").replace(endings, "");
  }

  // A number must stand whole, so that 1 is not 12, though "2.5" finds Qwen2.5.
  function number(digits) {
    const before = digits.includes(".") ? "\\d." : "\\d.a-z";
    return `(?<![${before}])${literal(digits).replace(/(?<=\d)(?=\d{3}$)|,/g, ",?")}(?!\\d|[.,]\\d)`;
  }

  // A word may go on, is spelt either way, and may have hyphens or lack them: "gpt4o" finds GPT-4o.
  function word(typed) {
    const spelt = stem(typed.replace(/^[-_]+/, ""))
      .match(/i[sz]|ou?r|en[cs]|./gu)
      .map((piece) => SPELLINGS.find((each) => new RegExp(`^${each}$`).test(piece)) ?? literal(piece));
    return `(?<![a-z])${spelt.join("[-_]?")}${/\d$/.test(typed) ? "(?!\\d)" : "[a-z]*"}`;
  }

  // "Table 7" is one term, and so is "not run".
  function terms(query) {
    const typed = (plain(query).match(/(tables?|figures?|fig\.?|failure) ?\d+|not (run|checkable)|[^\s"“”`]+/g) ?? [])
      .map((term) => term.replace(/[?!:;,.]+$/, ""))
      .filter((term) => /[^-_]/.test(term));
    const telling = typed.filter((term) => !FILLERS.test(term));
    return (telling.length ? telling : typed).map((term) => {
      const [, name, digits] = term.match(/^(table|fig|failure)[a-z.]* ?(\d+)$/) ?? [];
      if (name) return `${name}[a-z]* ?(\\d+ and )?${digits}(?!\\d)`;
      return /^[-+]?\d[\d.,]*$/.test(term) ? number(term) : word(term);
    });
  }

  return { plain, terms };
})();

// Takes the place of Sphinx's search, over the passages that vbias/report/search.py lists. Every
// text goes in as a text node.
window.vbiasSearch ??= (() => {
  const WEIGHTS = { heading: 6, claim: 4, caption: 4, text: 2, row: 1 };
  const QUOTED = 3;
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const { plain } = vbiasWords;
  const terms = vbiasWords.terms(query);
  const each = terms.map((term) => new RegExp(term));
  const phrase = new RegExp(terms.join("\\W+"));

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  function quote(text) {
    const found = [...plain(text).matchAll(new RegExp(terms.join("|"), "g"))];
    let at = Math.max(0, (found[0]?.index ?? 0) - 60);
    const [pieces, end] = [[at ? "…" : ""], at + 220];
    for (const { index, 0: words } of found.filter(({ index }) => index < end)) {
      pieces.push(text.slice(at, index), element("mark", text.slice(index, index + words.length)));
      at = index + words.length;
    }
    return [...pieces, text.slice(at, end), end < text.length ? "…" : ""];
  }

  function rate(page) {
    const holds = (text) => each.map((term) => term.test(plain(text)));
    const above = holds(`${page.chapter} ${page.title} ${page.address}`);
    const passages = page.passages.map(([anchor, kind, text]) => {
      const own = holds(text);
      const isWhole = own.every((has, place) => has || above[place]);
      const share = own.filter(Boolean).length / own.length;
      const score = WEIGHTS[kind] * share * (isWhole ? 1 : 0.1) * (phrase.test(plain(text)) ? 2 : 1);
      return { anchor, text, own, score };
    });
    const isFound = above.every((has, place) => has || passages.some(({ own }) => own[place]));
    const best = passages.filter(({ score }) => score).sort((a, b) => b.score - a.score);
    const inTitle = above.every(Boolean) ? (holds(page.title).some(Boolean) ? 40 : 5) : 0;
    const score = best.slice(0, QUOTED).reduce((sum, one, place) => sum + one.score / (place + 1), inTitle);
    return { page, best: best.slice(0, QUOTED), score: isFound ? score : 0 };
  }

  function entry({ page, best }) {
    const link = (address, ...children) => Object.assign(element("a", ...children), { href: address });
    const quotes = best.map(({ anchor, text }) => link(`${page.address}#${anchor}`, ...quote(text)));
    const title = link(page.address, element("b", page.title));
    return element("li", title, " ", element("small", page.chapter), ...quotes.map((one) => element("p", one)));
  }

  document.addEventListener("DOMContentLoaded", () => {
    if (!location.pathname.endsWith("/search.html") || !terms.length) return;
    for (const field of document.querySelectorAll("input[name=q]")) field.value = query;
    document.head.append(Object.assign(element("script"), { src: "passages.js" }));
  });

  return (pages) => {
    const found = pages.map(rate).filter(({ score }) => score).sort((a, b) => b.score - a.score);
    const count = found.length === 1 ? "1 page holds" : `${found.length || "No"} pages hold`;
    const status = element("p", `${count} “${query}”.`, found.length ? "" : " Try fewer words.");
    status.setAttribute("role", "status");
    const results = document.querySelector(".bd-search-container #search-results");
    results.replaceChildren(status, element("ol", ...found.map(entry)));
  };
})();
