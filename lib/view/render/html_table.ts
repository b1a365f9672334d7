import { escapeHtml } from "./escape.ts";
import type { Cell, Grid, GridColumn } from "./grid.ts";
import { shortenName, shortenText } from "./shorten.ts";

const LONGEST_TEXT = 64;
/** A notebook that is not trusted keeps this but loses the style sheet, and Jupyter's own aligns cells to the right. */
const TO_THE_LEFT = ' style="text-align:left"';

/** The first column of deltas, or else of shares, gets bars. Shortened text is whole on hover. */
export function tableHtml({ columns, rows, footer }: Grid): string {
  const footerHtml = footer && `<p class="footer">${escapeHtml(footer)}</p>`;
  if (rows.length === 0) return footerHtml;
  const barred = ["delta", "shareDelta", "share"]
    .map((format) => columns.findIndex((column) => column.numeric && column.format === format))
    .find((index) => index >= 0);
  const sizes = barred === undefined ? [] : rows.map((row) => Math.abs(row[barred].value ?? 0));
  const largest = sizes.filter(Number.isFinite).reduce((most, size) => Math.max(most, size), 0);

  const head = columns.map(({ label, numeric }) =>
    `<th${numeric ? ' class="number"' : TO_THE_LEFT}>${escapeHtml(label)}</th>`
  );
  const body = rows.map((row) => {
    const cells = row.map((cell, i) => cellHtml(cell, columns[i], i === barred ? bar(cell, columns[i], largest) : ""));
    return `<tr>${cells.join("")}</tr>\n`;
  });
  return `<div class="rows"><table><thead><tr>${head.join("")}</tr></thead>\n` +
    `<tbody>${body.join("")}</tbody></table></div>${footerHtml}`;
}

function cellHtml({ text, style, value }: Cell, { key, format, numeric }: GridColumn, bar: string): string {
  const shown = (format === "name" ? shortenName : shortenText)(text, LONGEST_TEXT);
  const classes = [numeric ? "number" : (format === "name" || key === "text") && "code", style].filter(Boolean).join(
    " ",
  );
  const attributes = [
    classes && ` class="${classes}"`,
    !numeric && TO_THE_LEFT,
    shown !== text && ` title="${escapeHtml(text)}"`,
    value !== undefined && ` data-value="${value}"`,
  ];
  return `<td${attributes.filter(Boolean).join("")}>${escapeHtml(shown)}${bar}</td>`;
}

function bar({ value = 0 }: Cell, { format }: GridColumn, largest: number): string {
  const signed = format !== "share";
  const length = (Math.min(1, Math.abs(value) / largest) || 0) * (signed ? 50 : 100);
  const start = !signed ? 0 : value < 0 ? 50 - length : 50;
  const place = `left:${start.toFixed(1)}%;width:${length.toFixed(1)}%`;
  return `<span class="bar${signed ? " signed" : ""}"><i style="${place}"></i></span>`;
}
