// Filters the ledger's rows. The choice is kept in the address, so a view can be linked to.
document.addEventListener("DOMContentLoaded", () => {
  const root = document.getElementById("ledger");
  if (!root) return;
  const form = root.querySelector("form");
  const rows = [...root.querySelectorAll("tr[data-study]")];
  const { plain, terms } = vbiasWords;
  const said = (cell) => [...cell.childNodes].map((node) => node.textContent).join(" ");
  const texts = rows.map((row) => {
    const cells = [...row.parentNode.rows[0].cells, ...row.cells];
    return plain([row.parentNode.dataset.words, ...cells.map(said)].join(" · "));
  });
  const topics = new Map([...form.elements.study].map((each) => [each.value, plain(each.dataset.words ?? "")]));
  const ofStudies = rows.map((row) => topics.get(row.dataset.study));

  // For each row, whether it has the term. One that no row has may be a whole study's topic.
  function holding(term) {
    const pattern = new RegExp(term);
    const own = texts.map((text) => pattern.test(text));
    return own.includes(true) ? own : ofStudies.map((text) => pattern.test(text));
  }

  function show() {
    const chosen = [...new FormData(form)].filter(([, value]) => value);
    const held = terms(form.elements.text.value).map(holding);
    rows.forEach((row, place) => {
      const fits = ([name, value]) => name === "text" || row.dataset[name] === value;
      row.hidden = !(chosen.every(fits) && held.every((each) => each[place]));
    });
    for (const group of root.querySelectorAll("tbody")) {
      group.hidden = !group.querySelector("tr[data-study]:not([hidden])");
    }
    const count = rows.filter((row) => !row.hidden).length;
    root.querySelector("[role=status]").textContent = `${count} of ${rows.length} rows`;
    return new URLSearchParams(chosen);
  }

  function fromAddress() {
    const chosen = new URLSearchParams(location.hash.slice(1));
    for (const field of form.elements) {
      const wanted = chosen.get(field.name) ?? "";
      const isOffered = !field.options || [...field.options].some(({ value }) => value === wanted);
      if (!isOffered) field.add(new Option(wanted, wanted));
      field.value = wanted;
    }
    show();
    (document.getElementById(location.hash.slice(1)) ?? (location.hash ? root : null))?.scrollIntoView();
  }

  form.hidden = false;
  form.addEventListener("input", () => history.replaceState(null, "", `#${show()}`));
  form.addEventListener("submit", (event) => event.preventDefault());
  window.addEventListener("hashchange", fromAddress);
  fromAddress();
});

// A link from the ledger may lead into a fold, which not every browser opens by itself.
window.addEventListener("load", () => {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.closest("details")) return;
  target.closest("details").open = true;
  target.scrollIntoView();
});
