import { type Document, type Figure, type Line, type Part, spansOf } from "./document.ts";
import { escapeHtml } from "./escape.ts";
import { gridOf } from "./grid.ts";
import { STYLE } from "./html_style.ts";
import { tableHtml } from "./html_table.ts";

const UNDRAWN = "<p><i>Trust the notebook, or run the cell again, to see this as a graph.</i></p>";

/** A fragment that carries its own style and no script, as a notebook's output must. */
export function renderHtml(document: Document, pictures: Pictures = new Map(), { inNotebook = true } = {}): string {
  // The last two classes keep MathJax away from names that hold a dollar sign.
  const classes = "hl tex2jax_ignore mathjax_ignore";
  const parts = document.map((part) => partHtml(part, pictures, inNotebook));
  return `<style>${STYLE}</style>\n<div class="${classes}">${parts.join("\n")}</div>\n`;
}

/** The drawn figures of a document. One that has not been drawn is shown as its text. */
export type Pictures = ReadonlyMap<Figure, Awaited<ReturnType<Figure["svg"]>>>;

export async function drawFigures(document: Document): Promise<Pictures> {
  const pictures = new Map();
  for (const part of document) if (part.kind === "figure") pictures.set(part, await part.svg());
  return pictures;
}

function partHtml(part: Part, pictures: Pictures, inNotebook: boolean): string {
  switch (part.kind) {
    case "heading":
      return `<h3>${escapeHtml(part.text)}</h3>`;
    case "paragraph":
      return `<p>${lineHtml(part.text)}</p>`;
    case "warning":
      return `<p class="warning"><b>Warning:</b> ${escapeHtml(part.text)}</p>`;
    case "list": {
      const tag = part.numbered ? "ol" : "ul";
      return `<${tag}>${part.items.map((item) => `<li>${lineHtml(item)}</li>`).join("")}</${tag}>`;
    }
    case "table":
      return tableHtml(gridOf(part));
    case "figure": {
      const picture = pictures.get(part);
      const text = () => partHtml({ kind: "preformatted", lines: part.text(undefined) }, pictures, inNotebook);
      if (!picture) return text();
      // A wide graph is shrunk to fit. The checkbox undoes that by style alone.
      const zoom = '<label class="zoom footer"><input type="checkbox"> actual size</label>';
      const drawing = `${zoom}<div class="figure">${picture.inline}</div>`;
      if (!inNotebook) return drawing;
      // Jupyter takes the style sheet and the SVG's tags from a notebook that is not trusted, and leaves their text.
      return `<div class="drawing" style="display:none">${drawing}</div><div class="undrawn">${UNDRAWN}${text()}</div>`;
    }
    case "preformatted":
      return `<pre style="white-space:pre">${part.lines.map(lineHtml).join("\n")}</pre>`;
  }
}

function lineHtml(line: Line): string {
  return spansOf(line)
    .map(({ text, style }) => style ? `<span class="${style}">${escapeHtml(text)}</span>` : escapeHtml(text))
    .join("");
}
