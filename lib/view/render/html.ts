import { type Document, type Figure, type Line, type Part, spansOf } from "./document.ts";
import { escapeHtml } from "./escape.ts";
import { STYLE } from "./html_style.ts";
import { htmlGridOf, linkHtml, tableHtml } from "./html_table.ts";

const UNDRAWN = "<p><i>Trust the notebook, or run the cell again, to see this as a graph.</i></p>";

/** A fragment that carries its own style and no script, as a notebook's output must. */
export function renderHtml(document: Document, pictures: Pictures = new Map()): string {
  // The last two classes keep MathJax away from names that hold a dollar sign.
  const classes = "hl tex2jax_ignore mathjax_ignore";
  const parts = document.map((part) => part.kind === "figure" ? figureHtml(part, pictures) : partHtml(part));
  return `<style>${STYLE}</style>\n<div class="${classes}">${parts.join("\n")}</div>\n`;
}

/** The drawn figures of a document. One that has not been drawn is shown as its text. */
export type Pictures = ReadonlyMap<Figure, Awaited<ReturnType<Figure["svg"]>>>;

export async function drawFigures(document: Document): Promise<Pictures> {
  const pictures = new Map();
  for (const part of document) if (part.kind === "figure") pictures.set(part, await part.svg());
  return pictures;
}

function figureHtml(figure: Figure, pictures: Pictures): string {
  const picture = pictures.get(figure);
  if (!picture) return partHtml(figure);
  // Jupyter takes the style sheet and the SVG's tags from a notebook that is not trusted, and leaves their text.
  return `<div class="drawing" style="display:none"><div class="picture">${picture.inline}</div></div>` +
    `<div class="undrawn">${UNDRAWN}${partHtml(figure)}</div>`;
}

/** A figure is given as its text. */
export function partHtml(part: Part): string {
  switch (part.kind) {
    case "heading":
      return `<h3>${escapeHtml(part.text)}</h3>${wholeNameHtml(part.whole)}`;
    case "paragraph":
      return `<p>${lineHtml(part.text)}</p>`;
    case "warning":
      return `<p class="warning"><b>Warning:</b> ${escapeHtml(part.text)}</p>`;
    case "list": {
      const tag = part.numbered ? "ol" : "ul";
      const items = part.items.map((item, i) => `<li>${linkHtml(lineHtml(item), part.links?.[i])}</li>`);
      return `<${tag}>${items.join("")}</${tag}>`;
    }
    case "table":
      return tableHtml(htmlGridOf(part));
    case "figure":
      return partHtml({ kind: "preformatted", lines: part.text(undefined) });
    case "subpages":
      return "";
    case "preformatted":
      return `<pre style="white-space:pre">${part.lines.map(lineHtml).join("\n")}</pre>`;
  }
}

export function wholeNameHtml(name: string | undefined): string {
  return name ? `<details><summary>The whole name</summary><p class="code">${escapeHtml(name)}</p></details>` : "";
}

function lineHtml(line: Line): string {
  return spansOf(line)
    .map(({ text, style }) => style ? `<span class="${style}">${escapeHtml(text)}</span>` : escapeHtml(text))
    .join("");
}
