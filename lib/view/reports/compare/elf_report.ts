import type { ComparedInstruction, InstructionPair } from "../../../compare/code/code_pair.ts";
import type { FunctionComparisonRow } from "../../../compare/code/compare_functions.ts";
import type { ElfDetails, SectionComparisonRow } from "../../../compare/files/file_comparison.ts";
import { hex } from "../../../io/count.ts";
import { Table } from "../../../table/table.ts";
import type { Line, Part } from "../../render/document.ts";

export interface ReportOptions {
  /** How many rows of each listing to show; 0 shows all. */
  top?: number;
  /** Marks a differing section by bold type alone, where that can be seen, and not by `>`. */
  bold?: boolean;
}

export const SHOWN_ROWS = 20;
/** A program has a few dozen sections, but an object file may have thousands: then only those that differ are listed. */
const MAX_SECTIONS = 100;
/** A longer cell pushes its neighbours aside, so that one long name does not widen every line. */
const MAX_PADDED_COLUMNS = 64;

export function elfParts(details: ElfDetails, { top = SHOWN_ROWS, bold = false }: ReportOptions): Part[] {
  const headers = details.headers.map(({ field, before, after }) => ({
    field,
    before: before ?? "absent",
    after: after ?? "absent",
  }));
  return [
    ...sectionParts(details.sections, top, bold),
    { kind: "heading", text: "Headers" },
    headers.length > 0 ? { kind: "table", table: headers, limit: top } : { kind: "paragraph", text: "No differences." },
    ...functionParts(details, top),
  ];
}

function sectionParts(sections: Table<SectionComparisonRow>, top: number, bold: boolean): Part[] {
  const differs = ({ status }: SectionComparisonRow) => status !== "same" && status !== "ignored";
  const all = sections.toArray();
  const differing = all.filter(differs);
  const shown = top === 0 || all.length <= MAX_SECTIONS ? all : differing.slice(0, Math.max(top, MAX_SECTIONS));
  const [heading, ...rows] = aligned([
    ["name", "address", "offset", "size", "difference"],
    ...shown.map((row) => [
      row.name,
      change(row.beforeAddress, row.address),
      change(row.beforeOffset, row.offset),
      change(row.beforeSize, row.size),
      row.difference || (row.status === "same" ? "" : row.status),
    ]),
  ]);
  const lines = rows.map((text, i): Line =>
    differs(shown[i]) ? [{ text: `${bold ? " " : ">"} ${text}`, style: "bold" }] : `  ${text}`
  );
  if (shown.length < all.length) lines.push(`  … and ${all.length - shown.length} more`);
  return [
    { kind: "heading", text: `Sections: ${differing.length} of ${all.length} differ` },
    { kind: "preformatted", lines: [[{ text: `  ${heading}`, style: "dim" }], ...lines] },
  ];
}

function functionParts({ functions, instructions }: ElfDetails, top: number): Part[] {
  if (functions.length === 0) {
    return [{ kind: "heading", text: "Functions" }, { kind: "paragraph", text: functions.note ?? "No differences." }];
  }
  const groups = Map.groupBy(functions, ({ status }) => status);
  const label = (status: FunctionComparisonRow["status"]) => status === "moved" ? "only moved" : status;
  const counts = Array.from(groups, ([status, rows]) => `${rows.length} ${label(status)}`).join(", ");
  const parts: Part[] = [{ kind: "heading", text: `Functions: ${counts}` }];
  for (const [status, rows] of groups) {
    const shown = rows.slice(0, top || undefined);
    const lines = shown.flatMap((row): Line[] => {
      const place = `at ${change(row.beforeAddress, row.address)}, ${change(row.beforeSize, row.size)} bytes`;
      const cause = status === "moved" && row.beforeAddress === row.address ? "; what it refers to has moved" : "";
      const title: Line = [`${label(status)}: `, { text: row.name, style: "bold" }, `  ${place}${cause}`];
      return [title, ...listing(instructions(row))];
    });
    if (shown.length < rows.length) lines.push(`… and ${rows.length - shown.length} more ${label(status)}`);
    parts.push({ kind: "preformatted", lines });
  }
  return parts;
}

/** Two listings side by side, with the marks of `diff -y` between them. */
function listing(pairs: readonly InstructionPair[]): Line[] {
  // Two encodings can read alike, and then only the bytes show the difference.
  const withBytes = pairs.some(({ before, after, differs }) => differs && before?.text === after?.text);
  const cells = (side: ComparedInstruction | null) =>
    side ? [`+${hex(side.offset)}`, withBytes ? `${side.text}  [${side.bytes}]` : side.text] : ["", ""];
  const rows = pairs.map(({ before, after, differs }) => {
    const mark = !differs ? " " : !before ? ">" : !after ? "<" : "|";
    return [...cells(before), mark, ...cells(after)];
  });
  return aligned(rows).map((
    text,
    i,
  ) => [{ text: `  ${pairs[i].differs ? "!" : " "} ${text}`, style: pairs[i].differs ? "changed" : "dim" }]);
}

function change(before: string | number | null, after: string | number | null): string {
  return before === null || after === null || before === after ? `${before ?? after ?? ""}` : `${before} -> ${after}`;
}

function aligned(rows: readonly string[][]): string[] {
  const widths = rows[0]?.map((_, i) => rows.reduce((width, row) => Math.max(width, row[i].length), 0));
  return rows.map((row) =>
    row.map((cell, i) => cell.padEnd(Math.min(widths[i], MAX_PADDED_COLUMNS))).join("  ").trimEnd()
  );
}
