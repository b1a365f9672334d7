/** The script of a page, in two parts that share `unpack`. */

const UNPACK = `
async function unpack(template) {
  const bytes = Uint8Array.from(atob(template.content.textContent), (character) => character.charCodeAt(0));
  return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
`;

/** Sorting and searching use a cell's number or its whole name, not the text that is shown. */
const TABLES = `
const SEARCHABLE_ROWS = 6;
const ROWS_AT_ONCE = 2000;
const collator = new Intl.Collator("en", { numeric: true });

const shownRow = (element) => ({
  element: () => element,
  text: (i) => element.cells[i].title || element.cells[i].textContent,
  value: (i) => Number(element.cells[i].dataset.value),
  keywords: element.dataset.keywords,
});

class PackedRow {
  constructor(fields, names, headings) { Object.assign(this, { fields, names, headings }); }
  get keywords() { return this.fields[1]; }
  text(i, form = 1) { const text = this.fields[2 + 3 * i]; return typeof text === "number" ? this.names[text][form] : text; }
  value(i) { return this.fields[3 + 3 * i]; }
  element() {
    const row = make("tr");
    let address = isKept(this.fields[0]) && this.fields[0];
    this.headings.forEach((heading, i) => {
      const [textContent, whole] = [this.text(i, 0), this.text(i)];
      const className = heading.className + " " + (this.fields[4 + 3 * i] ?? "");
      const cell = row.appendChild(make("td", { className, title: whole === textContent ? "" : whole }));
      if (!address || typeof this.fields[2 + 3 * i] !== "number") return cell.append(textContent);
      cell.append(make("a", { href: "#" + address, textContent }));
      address = false;
    });
    return row;
  }
}

function enliven(table) {
  const box = table.parentNode, body = table.tBodies[0], headings = [...table.tHead.rows[0].cells];
  const packs = [...box.closest(".table")?.querySelectorAll("[data-rows]") ?? []];
  const input = make("input", { type: "search", placeholder: "Search", ariaLabel: "Search the table" });
  const count = make("output");
  const more = make("button", { textContent: "Show more rows", hidden: packs.length === 0 });
  let loading;
  let limit = ROWS_AT_ONCE;
  const load = async () => {
    const rows = Array.from(body.rows, shownRow), names = [];
    for (const pack of packs) {
      const own = await unpack(pack);
      for (const name of own.names) names.push(name);
      for (const fields of own.rows) rows.push(new PackedRow(fields, names, headings));
    }
    return rows;
  };
  const show = async (change) => {
    const rows = await (loading ??= load());
    change?.(rows);
    const words = input.value.toLowerCase().split(" ").filter(Boolean);
    const found = words.length === 0 ? rows : rows.filter((row) => {
      const text = (headings.map((_, i) => row.text(i)).join(" ") + " " + (row.keywords ?? "")).toLowerCase();
      return words.every((word) => text.includes(word));
    });
    body.replaceChildren(...found.slice(0, limit).map((row) => row.element()));
    count.value = found.length + " of " + rows.length + " rows";
    more.hidden = found.length <= limit;
  };
  const sortBy = (heading) => {
    const numeric = heading.classList.contains("number"), previous = heading.ariaSort, i = heading.cellIndex;
    const sign = (previous ? previous === "ascending" : numeric) ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign < 0 ? "descending" : "ascending";
    const compare = numeric ? (a, b) => a.value(i) - b.value(i) : (a, b) => collator.compare(a.text(i), b.text(i));
    show((rows) => rows.sort((a, b) => !a.text(i) - !b.text(i) || compare(a, b) * sign));
  };
  for (const heading of headings) {
    heading.tabIndex = 0;
    heading.onclick = () => sortBy(heading);
    heading.onkeydown = (event) => { if (event.key === "Enter") sortBy(heading); };
  }
  input.oninput = () => show();
  more.onclick = () => show(() => limit += ROWS_AT_ONCE);
  body.onclick = ({ target }) => {
    if (!target.closest("a") && getSelection().isCollapsed) target.closest("tr")?.querySelector("a[href]")?.click();
  };
  if (body.rows.length >= SEARCHABLE_ROWS) box.before(input, count);
  box.after(more);
}
`;

/** The address names the subpage that is shown. The browser's history does the rest. */
const SUBPAGES = `
const overview = document.querySelector("main");
const subpages = new Map(Array.from(document.querySelectorAll("section[id]"), (section) => [section.id, section]));
const packed = new Map(Array.from(document.querySelectorAll("[data-subpage]"), (own) => [own.dataset.subpage, own]));
const isKept = (address) => subpages.has(address) || packed.has(address);
const places = new Map();
let shown = overview;
let graphviz;

async function loadGraphviz() {
  const source = await unpack(document.querySelector("[data-graphviz]"));
  const loaded = new Promise((resolve) => globalThis.onGraphviz = resolve);
  document.head.append(make("script", { type: "module", textContent: source + ";onGraphviz(instance())" }));
  return await loaded;
}

function prepare(root) {
  for (const link of root.querySelectorAll("a[href^='#fn-']")) {
    if (!isKept(link.getAttribute("href").slice(1))) link.removeAttribute("href");
  }
  root.querySelectorAll(".rows table").forEach(enliven);
  for (const panes of root.querySelectorAll(".panes")) {
    const figures = [...panes.querySelectorAll(".figure")];
    const [one, other] = figures;
    const follow = (from, to) => from.onscroll = () => {
      if (from.scrollWidth === to.scrollWidth) to.scrollLeft = from.scrollLeft;
    };
    if (other) { follow(one, other); follow(other, one); }
  }
}

async function open(address) {
  const { html, scenes } = await unpack(packed.get(address));
  const section = make("section", { innerHTML: html, hidden: true });
  for (const [i, place] of section.querySelectorAll(".scene").entries()) {
    place.innerHTML = panesHtml(scenes[i], drawSides(scenes[i], await (graphviz ??= loadGraphviz())));
  }
  prepare(section);
  return overview.parentNode.appendChild(section);
}

async function navigate() {
  const { hash } = location;
  const address = hash.slice(1);
  if (packed.has(address) && !subpages.has(address)) subpages.set(address, open(address));
  const next = await subpages.get(address) ?? overview;
  if (location.hash !== hash) return;
  document.querySelector(".unknown").hidden = !address.startsWith("fn-") || next !== overview;
  if (next !== shown) {
    const boxes = Array.from(shown.querySelectorAll(".rows, .figure"), (box) => [box, box.scrollLeft, box.scrollTop]);
    places.set(shown, { boxes, top: scrollY, focus: document.activeElement });
    shown.hidden = true;
    next.hidden = false;
    shown = next;
    const place = places.get(next);
    for (const [box, left, top] of place?.boxes ?? []) box.scrollTo(left, top);
    place?.focus.focus({ preventScroll: true });
    scrollTo(0, place?.top ?? 0);
    document.title = next.querySelector("h1").textContent;
  }
  for (const lead of places.has(next) ? [] : next.querySelectorAll(".lead")) {
    const figure = lead.closest(".figure");
    figure.scrollLeft = lead.offsetLeft - figure.clientWidth / 2;
  }
  if (address.startsWith("section-")) document.getElementById(address)?.scrollIntoView();
}

const headings = overview.querySelectorAll("h3");
if (headings.length > 2) {
  headings.forEach((heading, index) => {
    heading.id = "section-" + index;
    overview.querySelector("nav").append(make("a", { href: "#" + heading.id, textContent: heading.textContent }));
  });
}
for (const section of subpages.values()) section.hidden = true;
prepare(document);
history.scrollRestoration = "manual";
onhashchange = navigate;
navigate();
`;

export const PAGE_SCRIPT = UNPACK + TABLES + SUBPAGES;
