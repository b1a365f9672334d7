import { FileComparison, type FileDetails } from "../../../compare/files/file_comparison.ts";
import { hex } from "../../../io/count.ts";
import { plural } from "../../../table/numbers.ts";
import { Table } from "../../../table/table.ts";
import { type Document, type Line, type Part, type Span, warningParts } from "../../render/document.ts";
import { elfParts, type ReportOptions, SHOWN_ROWS } from "./elf_report.ts";

const EXCERPT_ROW = 16;

export function fileComparisonDocument(comparison: FileComparison, options: ReportOptions = {}): Document {
  const details = comparison.equal ? [] : detailParts(comparison, options);
  return [{ kind: "paragraph", text: verdict(comparison) }, ...warningParts(comparison.warnings), ...details];
}

function verdict({ before, after, firstOffset, details }: FileComparison): string {
  const files = `${before.name} and ${after.name}`;
  if (firstOffset !== null) {
    const sizes = before.size === after.size ? "" : `; their sizes are ${before.size} and ${after.size} bytes`;
    return `${files} differ, first at offset ${hex(firstOffset)} (${firstOffset})${sizes}.`;
  }
  if (details.kind === "identical") return `${files} are identical.`;
  return `${files} are equal, ${details.kind === "elf" ? "apart from ignored sections" : "as profiles"}.`;
}

function detailParts({ before, after, details }: FileComparison, options: ReportOptions): Part[] {
  switch (details.kind) {
    case "identical":
      return [];
    case "elf":
      return elfParts(details, options);
    case "profile":
      return profileParts(details, options);
    case "text": {
      const lines = [`--- ${before.name}`, `+++ ${after.name}`, ...details.diff.map(diffLine)];
      return [{
        kind: "preformatted",
        lines: details.truncated ? [...lines, "… and more differences further on"] : lines,
      }];
    }
    case "bytes":
      return byteParts(details);
  }
}

function diffLine(line: string): Line {
  const styles: Record<string, Span["style"]> = { "-": "worse", "+": "better", "@": "dim" };
  // The renderers show a tab as an escape, which would clutter every indented line.
  return [{ text: line.replaceAll("\t", "    "), style: styles[line[0]] }];
}

function profileParts({ description, differences }: FileDetails & { kind: "profile" }, { top }: ReportOptions): Part[] {
  const functions = new Set(differences.map(({ symbol }) => symbol).filter((symbol) => symbol !== null)).size;
  const rows = differences.map(({ symbol, record, before, after }) => ({
    symbol: symbol ?? "(profile)",
    record,
    before: before ?? "absent",
    after: after ?? "absent",
  }));
  const columns = [{ key: "symbol", label: "function", format: "name" }, { key: "record", format: "name" }] as const;
  const counts = `${plural(differences.length, "difference")} in ${plural(functions, "function")}`;
  return [
    { kind: "paragraph", text: `Each is ${description}. In any order of their records, they have ${counts}.` },
    {
      kind: "table",
      table: new Table(rows, { columns: [...columns, { key: "before" }, { key: "after" }] }),
      limit: top ?? SHOWN_ROWS,
    },
  ];
}

function byteParts({ differingBytes, start, before, after }: FileDetails & { kind: "bytes" }): Part[] {
  const [a, b] = [before, after].map((digits) => digits.match(/../g) ?? [] as string[]);
  const lines: Line[] = [];
  for (let at = 0; at < Math.max(a.length, b.length); at += EXCERPT_ROW) {
    const row = (mark: string, own: string[], other: string[]): Line => [
      `${mark}${(start + at).toString(16).padStart(8, "0")} `,
      ...own.slice(at, at + EXCERPT_ROW).map((byte, i): Span => ({
        text: ` ${byte}`,
        style: byte === other[at + i] ? undefined : "changed",
      })),
    ];
    const same = a.slice(at, at + EXCERPT_ROW).join() === b.slice(at, at + EXCERPT_ROW).join();
    lines.push(...same ? [row(" ", a, b)] : [row("-", a, b), row("+", b, a)]);
  }
  return [
    { kind: "paragraph", text: `They differ in ${plural(differingBytes, "byte")}. Around the first:` },
    { kind: "preformatted", lines },
  ];
}
