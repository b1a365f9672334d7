import { Buffer } from "node:buffer";
import { graphvizSource } from "../graph/layout.ts";
import * as sceneModule from "../graph/scene.ts";
import { SVG_STYLE } from "../graph/svg_style.ts";
import type { Document, Figure, Part, Subpages, TablePart } from "../render/document.ts";
import { escapeHtml } from "../render/escape.ts";
import { drawFigures, partHtml, wholeNameHtml } from "../render/html.ts";
import { STYLE } from "../render/html_style.ts";
import { htmlGridOf, tableHtml } from "../render/html_table.ts";
import { pack, packRows } from "./packed.ts";
import { PAGE_SCRIPT } from "./script.ts";

/** This many subpages are drawn beforehand, and so can be read where scripts do not run. */
const DRAWN_SUBPAGES = 5;
/** The others are added until the file has this many bytes, or they have that many themselves. */
const LARGEST_PAGE = 9_850_000;
const LEAST_ROOM_FOR_SUBPAGES = 2_000_000;
/** A browser takes seconds to lay out many more rows than this. */
const PLAIN_ROWS = 2000;

/** Whatever a name may hold, the page can fetch nothing. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; img-src data:";

const PAGE_STYLE = `
:root{color-scheme:light dark;--page:#fff;color:#1f2328;background:var(--page)}
@media(prefers-color-scheme:dark){:root{--page:#16181d;color:#e6e8eb}}
body{margin:0 auto;padding:24px 32px 64px;max-width:1500px;font:14px/1.5 system-ui,sans-serif}
@media(max-width:760px){body{padding:12px 12px 48px}body .hl .rows thead{position:sticky;top:0;z-index:1;background:var(--page)}}
.hl a[href]{color:inherit;text-decoration:underline #8888;text-underline-offset:3px}
.hl a[href]:hover{text-decoration-color:currentColor}
tbody tr:has(a[href]){cursor:pointer}
tbody tr:focus-within{outline:1px solid #888;outline-offset:-1px}
section>p:first-child{font-size:13px}
button{font:inherit;font-size:12px}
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

/** One file that needs no network. The document's opening heading is its title. */
export async function renderPage(document: Document): Promise<string> {
  const subpages = document.find((part) => part.kind === "subpages");
  const main = await drawnHtml(
    document,
    '<nav></nav><p class="warning unknown" hidden>This page has no such function.</p>',
  );
  const rest = subpages ? await subpagesHtml(subpages, sizeOf(main)) : { html: "", note: "" };
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${escapeHtml(titleOf(document).text)}</title>
<link rel="icon" href="data:,">
<style>${STYLE}${SVG_STYLE}${PAGE_STYLE}</style>
</head>
<body>
<div class="hl"><main>${main}${rest.note}</main>
${rest.html}</div>
<script>{${Object.values(sceneModule).join("\n")}${PAGE_SCRIPT}}</script>
</body>
</html>
`;
}

/** In bytes, up to `LARGEST_PAGE`. Measuring a long text takes a copy of it. */
function sizeOf(html: string): number {
  return html.length < LARGEST_PAGE ? Buffer.byteLength(html) : LARGEST_PAGE;
}

function titleOf([first]: Document): Part & { kind: "heading" } {
  return first?.kind === "heading" ? first : { kind: "heading", text: "hotlens" };
}

function documentHtml(document: Document, underTitle: string, figureHtml: (figure: Figure) => string): string {
  const title = titleOf(document);
  const parts = document.filter((part) => part !== title).map((part) =>
    part.kind === "figure" ? figureHtml(part) : part.kind === "table" ? longTableHtml(part) : partHtml(part)
  );
  return `<h1>${escapeHtml(title.text)}</h1>${wholeNameHtml(title.whole)}${underTitle}\n${parts.join("\n")}`;
}

async function drawnHtml(document: Document, underTitle = ""): Promise<string> {
  const pictures = await drawFigures(document);
  return documentHtml(document, underTitle, (figure) => `<div class="picture">${pictures.get(figure)!.inline}</div>`);
}

function longTableHtml(part: TablePart): string {
  const { table, limit } = part;
  const shown = Math.min(table.length, limit || Infinity);
  if (shown <= PLAIN_ROWS) return partHtml(part);
  const { columns, unit, note } = table;
  // The rows that are packed are not left out, and so the footer does not count them.
  const length = table.length - shown + PLAIN_ROWS;
  const grid = htmlGridOf({
    ...part,
    table: { columns, unit, note, length, toArray: () => table.toArray() },
    limit: PLAIN_ROWS,
  });
  const rest = { columns: grid.columns, unit, note, length, toArray: () => table.toArray() };
  return `<div class="table">${tableHtml(grid)}${packRows({ ...part, table: rest }, PLAIN_ROWS)}</div>`;
}

async function subpagesHtml({ pages, most, leftOut }: Subpages, used: number): Promise<{ html: string; note: string }> {
  const BACK = '<p><a href="#report">← The whole report</a></p>';
  const room = Math.max(LARGEST_PAGE - used, LEAST_ROOM_FOR_SUBPAGES);
  let html = "";
  let count = 0;
  let hasGraphviz = false;
  for (const { address, document } of pages) {
    if (html.length >= room || count >= most) {
      return { html, note: partHtml({ kind: "paragraph", text: leftOut(count) }) };
    }
    if (count++ < DRAWN_SUBPAGES) {
      html += `<section id="${escapeHtml(address)}">${BACK}${await drawnHtml(document())}</section>\n`;
      continue;
    }
    const scenes: object[] = [];
    const own = documentHtml(document(), "", (figure) => {
      scenes.push(figure.scene!());
      return '<div class="scene"></div>';
    });
    html += pack({ html: BACK + own, scenes }, "data-subpage", address);
    if (scenes.length > 0 && !hasGraphviz) html += pack(await graphvizSource(), "data-graphviz");
    hasGraphviz ||= scenes.length > 0;
  }
  return { html, note: "" };
}
