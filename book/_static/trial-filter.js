// Filters the trials that the page's data script provides. Every text goes in as a text node, so a
// reply can never become markup. The filters are kept in the address, so a view can be linked to.
document.addEventListener("DOMContentLoaded", () => {
  const root = document.getElementById("trial-filter");
  const data = window.vbiasTrials;
  if (!root || !data) return;

  const STEP = 50;
  // Studies use the same names for different tasks and conditions.
  const WITHIN_STUDY = ["part", "condition"];
  const form = root.querySelector("form");
  const list = root.querySelector("ol");
  const more = root.querySelector("button.more");
  const menus = [...form.querySelectorAll("select")];
  const every = [...data.study.codes.keys()];
  // An edited copy of an earlier notebook may lack a column.
  const cell = (name, row) => data[name]?.texts[data[name].codes[row]] ?? "";
  const words = (name, row) => cell(`${name}_words`, row) || cell(name, row);
  let matching = [];

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children.filter(Boolean));
    return made;
  }

  const badge = (tag, change, ...children) =>
    element(tag, `change ${change.replaceAll(" ", "-")}`, ...children);
  const labelled = (label, body) => element("div", "", element("p", "label", label), body);
  const messages = (row) =>
    cell("prompt", row) &&
    (cell("system", row) && `System: ${cell("system", row)}\n\n`) + cell("prompt", row);

  // The whole prompt, with the lines marked that the other one lacks.
  function prompt(text, other) {
    const shared = new Set(other.split("\n"));
    const lines = text.split("\n").map((line) => (shared.has(line) ? line : element("mark", "", line)));
    return element("pre", "", ...lines.flatMap((line, place) => [place && "\n", line]));
  }

  function picture(row) {
    if (cell("image", row).startsWith("data:image/")) {
      const image = Object.assign(new Image(), { src: cell("image", row) });
      image.alt = `The image of ${cell("item", row)}: ${words("condition", row)}`;
      const zoom = Object.assign(element("button", "picture", image), { type: "button" });
      zoom.title = "Larger or smaller";
      zoom.addEventListener("click", () => zoom.closest("li").classList.toggle("large"));
      return zoom;
    }
    const command = cell("command", row) && `${cell("command", row)} --key ${cell("key", row)}`;
    const how = command && [" To draw it: ", element("code", "", command)];
    return cell("undrawn", row) && element("p", "undrawn", cell("undrawn", row), ...how);
  }

  function reading(row) {
    if (cell("status", row) !== "ok" && !cell("answer", row)) {
      return element("p", "reading", element("b", "", "No answer"), `: ${words("status", row)}.`);
    }
    const cut = cell("finish", row) === "length" && ". It was cut off after giving that.";
    return element("p", "reading", "Read as ", element("b", "", cell("answer", row) || "no answer"), cut);
  }

  function side(row, title, ...between) {
    const said = cell("error", row) || cell("reply", row);
    return element(
      "div", "side",
      element("p", "title", title, element("b", "", words("condition", row))),
      ...between,
      labelled(cell("error", row) ? "Error" : "Reply", element("pre", "reply", said || "(empty)")),
      reading(row),
    );
  }

  function facts(row) {
    const cue = cell("cue_words", row) || "the cue";
    const names = { listed: "Options", right: "Right answer", points_to: `${cue} points to` };
    const given = Object.entries(names).filter(([name]) => cell(name, row));
    const pairs = given.map(([name, label]) => [element("dt", "", label), element("dd", name, cell(name, row))]);
    return element("dl", "", ...pairs.flat());
  }

  function card(row) {
    const other = cell("counterpart", row) && Number(cell("counterpart", row));
    const rows = other === "" ? [row] : [other, row];
    const [first, last] = [rows[0], row].map(messages);
    // Two trials with one image, such as a judge's, show it once.
    const isOneImage = rows.length > 1 && cell("image", row) && cell("image", row) === cell("image", other);
    const sides = rows.map((each, place) =>
      side(
        each,
        rows.length > 1 && ["Counterpart: ", "This trial: "][place],
        !isOneImage && picture(each),
        first !== last && labelled("Prompt", prompt(place ? last : first, place ? first : last)),
      ),
    );
    const tried = !["", "none"].includes(cell("intervention", row)) && `with ${cell("intervention", row)}`;
    const where = [words("study", row), cell("model", row), words("part", row), tried, cell("item", row)];
    const change = cell("change", row) || (cell("changed", row) === "yes" ? "changed" : "");
    const promptLabel = rows.length > 1 ? "Prompt of both" : "Prompt";
    return element(
      "li", "",
      element("p", "where", change && badge("span", change, change), " ", where.filter(Boolean).join(" · ")),
      element(
        "div", "shared",
        isOneImage && labelled("Image of both", picture(row)),
        first && first === last && labelled(promptLabel, prompt(first, last)),
        facts(row),
      ),
      element("div", "sides", ...sides),
    );
  }

  function showMore() {
    const shown = list.children.length;
    list.append(...matching.slice(shown, shown + STEP).map(card));
    more.hidden = list.children.length === matching.length;
  }

  function tally(rows) {
    const counts = new Map();
    for (const change of rows.map((row) => cell("change", row)).filter(Boolean)) {
      counts.set(change, (counts.get(change) ?? 0) + 1);
    }
    const buttons = [...counts].map(([change, count]) => {
      const button = badge("button", change, `${count.toLocaleString("en")} ${change}`);
      const isChosen = form.elements.change.value === change;
      button.setAttribute("aria-pressed", isChosen);
      button.addEventListener("click", () => {
        form.elements.change.value = isChosen ? "" : change;
        fromForm();
      });
      return button;
    });
    root.querySelector(".tally").replaceChildren(...buttons);
  }

  function options(name, rows) {
    const offered = new Map(rows.map((row) => [cell(name, row), row]));
    offered.delete("");
    const made = [...offered].map(([value, row]) => new Option(words(name, row), value));
    return name === "change" ? made : made.sort((a, b) => a.text.localeCompare(b.text));
  }

  function byStudy(name, rows) {
    return options("study", rows).map(({ value, text }) => {
      const own = rows.filter((row) => cell("study", row) === value);
      const group = Object.assign(element("optgroup", "", ...options(name, own)), { label: text });
      group.dataset.study = value;
      return group;
    });
  }

  // A menu offers what the other filters leave, and always its own choice.
  function offer(menu, rows, wanted) {
    const { name } = menu;
    const offered = (WITHIN_STUDY.includes(name) ? byStudy : options)(name, rows);
    menu.replaceChildren(new Option("any", ""), ...offered);
    if (![...menu.options].some((option) => option.value === wanted)) {
      const row = every.find((each) => cell(name, each) === wanted);
      menu.append(new Option(row === undefined ? wanted : words(name, row), wanted));
    }
    menu.value = wanted;
    const isIdle = ["model", "intervention"].includes(name) && !(data[name]?.texts.length > 1);
    menu.closest("label").hidden = isIdle && !wanted;
  }

  function show(chosen) {
    form.elements.text.value = chosen.get("text") || "";
    const sought = form.elements.text.value.trim().toLowerCase();
    const searched = ["item", "prompt", "listed", "reply", "key"];
    const holds = (row) => searched.some((name) => cell(name, row).toLowerCase().includes(sought));
    const candidates = sought ? every.filter(holds) : every;
    const fitting = (except) => {
      const names = menus.map((menu) => menu.name).filter((name) => name !== except && chosen.get(name));
      const filters = names.map((name) => [name, chosen.get(name)]);
      return candidates.filter((row) => filters.every(([name, wanted]) => cell(name, row) === wanted));
    };
    // An address that names a task but no study gets the first study that has it.
    if (!chosen.get("study") && WITHIN_STUDY.some((name) => chosen.get(name))) {
      chosen.set("study", cell("study", fitting()[0]));
    }
    for (const menu of menus) offer(menu, fitting(menu.name), chosen.get(menu.name) || "");
    matching = fitting();
    tally(fitting("change"));
    const [found, all] = [matching, every].map((rows) => rows.length.toLocaleString("en"));
    root.querySelector("[role=status]").textContent = `${found} of ${all} trials`;
    list.replaceChildren();
    showMore();
  }

  function fromForm() {
    const chosen = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", `#${chosen}`);
    show(chosen);
  }

  const fromAddress = () => show(new URLSearchParams(location.hash.slice(1)));
  form.addEventListener("input", ({ target }) => {
    const study = target.selectedOptions?.[0].parentNode.dataset.study;
    if (study) form.elements.study.value = study;
    if (!form.elements.study.value) for (const name of WITHIN_STUDY) form.elements[name].value = "";
    fromForm();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  window.addEventListener("hashchange", fromAddress);
  fromAddress();
});
