import type { TablePart } from "./document.ts";
import { escapeHtml } from "./escape.ts";
import { type Cell, type Grid, type GridColumn, gridOf } from "./grid.ts";
import { shortNames } from "./short_names.ts";
import { shortenText } from "./shorten.ts";

const LONGEST_TEXT = 84;
/** With a second column of text beside it, a name has less room. */
const LONGEST_NAME = { alone: 84, beside: 56 };
/** A notebook that is not trusted keeps this but loses the style sheet, and Jupyter's own aligns cells to the right. */
const TO_THE_LEFT = ' style="text-align:left"';

/** Behind more columns than this, a name is out of sight in a notebook. */
const MOST_BEFORE_NAME = 7;

/** The grid of a part, with its columns in the order that HTML has them. */
export function htmlGridOf(part: TablePart): Grid {
  const grid = gridOf(part);
  const at = grid.columns.findIndex(isCode);
  if (at <= MOST_BEFORE_NAME || grid.columns.findLastIndex(isCode) > at || grid.columns[at].key !== "name") return grid;
  const moved = <Item>(items: Item[]) => items.toSpliced(at, 1).toSpliced(1, 0, items[at]);
  return { ...grid, columns: moved(grid.columns), rows: grid.rows.map(moved) };
}

/** The first column of deltas, or else of shares, gets bars. Shortened text is whole on hover. */
export function tableHtml(grid: Grid): string {
  const { columns, rows, links, footer } = grid;
  const footerHtml = footer && `<p class="footer">${escapeHtml(footer)}</p>`;
  if (rows.length === 0) return footerHtml;
  const barred = ["delta", "shareDelta", "share"]
    .map((format) => columns.findIndex((column) => column.numeric && column.format === format))
    .find((index) => index >= 0);
  const sizes = barred === undefined ? [] : rows.map((row) => Math.abs(row[barred].value ?? 0));
  const largest = sizes.filter(Number.isFinite).reduce((most, size) => Math.max(most, size), 0);

  const head = columns.map((column) =>
    `<th${classOf(column)}${column.numeric ? "" : TO_THE_LEFT}>${escapeHtml(column.label)}</th>`
  );
  const texts = shownTexts(grid);
  const body = rows.map((row, index) => {
    const { address, keywords } = links?.[index] ?? {};
    const cells = row.map((cell, i) => {
      const shown = texts[i][index];
      const text = linkHtml(escapeHtml(shown), columns[i].key === "name" ? address : undefined);
      const attributes = [
        classOf(columns[i], cell.style),
        !columns[i].numeric && TO_THE_LEFT,
        shown !== cell.text && ` title="${escapeHtml(cell.text)}"`,
        cell.value !== undefined && ` data-value="${sortValue(cell.value)}"`,
      ];
      return `<td${attributes.filter(Boolean).join("")}>${text}${
        i === barred ? bar(cell, columns[i], largest) : ""
      }</td>`;
    });
    return `<tr${keywords ? ` data-keywords="${escapeHtml(keywords)}"` : ""}>${cells.join("")}</tr>\n`;
  });
  return `<div class="rows"><table><thead><tr>${head.join("")}</tr></thead>\n` +
    `<tbody>${body.join("")}</tbody></table></div>${footerHtml}`;
}

/** A share sorts well enough without the rest of its digits, which do not compress. */
export function sortValue(value: number): number {
  return Math.abs(value) < 1 ? Math.round(value * 1e9) / 1e9 : value;
}

/** The markup as a link to a subpage, if there is one. */
export function linkHtml(html: string, address: string | undefined): string {
  return address ? `<a href="#${escapeHtml(address)}">${html}</a>` : html;
}

/** By column, and then by row. */
function shownTexts({ columns, rows }: Grid): string[][] {
  return columns.map(({ format }, i) => {
    const cells = rows.map((row) => row[i]);
    return format === "name"
      ? shortNames(cells, nameWidth(columns))
      : cells.map(({ text }) => shortenText(text, LONGEST_TEXT));
  });
}

export function nameWidth(columns: readonly GridColumn[]): number {
  return columns.filter(isCode).length > 1 ? LONGEST_NAME.beside : LONGEST_NAME.alone;
}

function isCode({ key, format, numeric }: GridColumn): boolean {
  return !numeric && (format === "name" || key === "text");
}

function classOf(column: GridColumn, style?: string): string {
  const classes = [column.numeric && "number", isCode(column) && "code", style].filter(Boolean).join(" ");
  return classes && ` class="${classes}"`;
}

function bar({ value = 0 }: Cell, { format }: GridColumn, largest: number): string {
  const signed = format !== "share";
  const length = (Math.min(1, Math.abs(value) / largest) || 0) * (signed ? 50 : 100);
  const start = !signed ? 0 : value < 0 ? 50 - length : 50;
  const place = `left:${start.toFixed(1)}%;width:${length.toFixed(1)}%`;
  return `<span class="bar${signed ? " signed" : ""}"><i style="${place}"></i></span>`;
}
