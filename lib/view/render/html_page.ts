import type { Document } from "./document.ts";
import { escapeHtml } from "./escape.ts";
import { drawFigures, renderHtml } from "./html.ts";

/** Whatever a name may hold, the page can fetch nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

const PAGE_STYLE = `
:root{color-scheme:light dark;--page:#fff;color:#1f2328;background:var(--page)}
@media(prefers-color-scheme:dark){:root{--page:#16181d;color:#e6e8eb}}
body{margin:0 auto;padding:24px 32px 64px;max-width:1500px;font:14px/1.5 system-ui,sans-serif}
h1{font-size:20px;margin:0 0 4px;overflow-wrap:anywhere}
nav{display:flex;flex-wrap:wrap;gap:2px 16px;margin-bottom:16px;font-size:13px}
nav a{color:inherit;opacity:.75;max-width:32ch;overflow:hidden;text-overflow:ellipsis;white-space:nowrap}
body div.hl h3{font-size:16px;margin-top:1.8em}
body .hl .rows{max-height:460px;overflow-y:auto;width:fit-content;max-width:100%}
th{position:sticky;top:0;z-index:1;background:var(--page);cursor:pointer;user-select:none}
th[aria-sort=ascending]:after{content:" ▲"}
th[aria-sort=descending]:after{content:" ▼"}
input[type=search]{font:inherit;padding:3px 8px;width:260px;border:1px solid #8888;border-radius:4px;background:none;color:inherit}
output{margin-left:12px;font-size:12px;opacity:.7}
`.replaceAll("\n", "");

/** Sorting and searching use a cell's number or its whole name, not the text that is shown. */
const PAGE_SCRIPT = `
const SEARCHABLE_ROWS = 6;
const wholeText = (cell) => cell.title || cell.textContent;
const collator = new Intl.Collator("en", { numeric: true });

function sortBy(table, heading) {
  const numeric = heading.classList.contains("number"), previous = heading.ariaSort;
  const descending = previous ? previous === "ascending" : numeric;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
  const compare = numeric ? (a, b) => a.dataset.value - b.dataset.value
    : (a, b) => collator.compare(wholeText(a), wholeText(b));
  const cells = Array.from(table.tBodies[0].rows, (row) => row.cells[heading.cellIndex]);
  cells.sort((a, b) => !a.textContent - !b.textContent || compare(a, b) * (descending ? -1 : 1));
  for (const cell of cells) table.tBodies[0].append(cell.parentNode);
}

function addSearch(table) {
  const input = Object.assign(document.createElement("input"), { type: "search", placeholder: "Search" });
  const count = document.createElement("output"), rows = [...table.tBodies[0].rows];
  input.ariaLabel = "Search the table";
  input.oninput = () => {
    const words = input.value.toLowerCase().split(" ");
    for (const row of rows) {
      const text = Array.from(row.cells, wholeText).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    count.value = rows.filter((row) => !row.hidden).length + " of " + rows.length + " rows";
  };
  table.parentNode.before(input, count);
}

for (const table of document.querySelectorAll(".rows table")) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.tabIndex = 0;
    heading.onclick = () => sortBy(table, heading);
    heading.onkeydown = (event) => { if (event.key === "Enter") sortBy(table, heading); };
  }
  if (table.tBodies[0].rows.length >= SEARCHABLE_ROWS) addSearch(table);
}

const headings = document.querySelectorAll("h3");
if (headings.length > 2) {
  headings.forEach((heading, index) => {
    heading.id = "section-" + index;
    const link = Object.assign(document.createElement("a"), { href: "#" + heading.id, textContent: heading.textContent });
    document.querySelector("nav").append(link);
  });
}
`;

/** One file that needs no network. The document's opening heading is its title. */
export async function renderPage(document: Document): Promise<string> {
  const [first, ...rest] = document;
  const title = escapeHtml(first?.kind === "heading" ? first.text : "hotlens");
  const body = first?.kind === "heading" ? rest : document;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title}</title>
<link rel="icon" href="data:,">
<style>${PAGE_STYLE}</style>
</head>
<body>
<h1>${title}</h1>
<nav></nav>
${renderHtml(body, await drawFigures(body), { inNotebook: false })}<script>{${PAGE_SCRIPT}}</script>
</body>
</html>
`;
}
