import { type Document, type Line, type Part, spansOf } from "./document.ts";
import { escapeHtml } from "./escape.ts";
import { gridOf } from "./grid.ts";
import { STYLE } from "./html/style.ts";
import { tableHtml } from "./html/table.ts";

/** A fragment that carries its own style and no script, as a notebook's output must. */
export function renderHtml(document: Document): string {
  // The last two classes keep MathJax away from names that hold a dollar sign.
  const classes = "hl tex2jax_ignore mathjax_ignore";
  return `<style>${STYLE}</style>\n<div class="${classes}">${document.map(partHtml).join("\n")}</div>\n`;
}

function partHtml(part: Part): string {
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
    case "preformatted":
      return `<pre>${part.lines.map(lineHtml).join("\n")}</pre>`;
  }
}

function lineHtml(line: Line): string {
  return spansOf(line)
    .map(({ text, style }) => style ? `<span class="${style}">${escapeHtml(text)}</span>` : escapeHtml(text))
    .join("");
}
