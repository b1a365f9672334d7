import type { CodeLine, CodeSide } from "./flow.ts";

export type ShownSource = NonNullable<CodeSide["source"]>;

/** The source lines that the next instruction brings in, on each side. */
export interface SourceRow {
  sources: (ShownSource | undefined)[];
}

/**
 * Puts each source line above the first of a block's instructions that came from it. An optimizer interleaves lines,
 * so to repeat them at each return would double the listing: a row is added only for new text or another file, and
 * otherwise the instruction carries its line's number.
 */
export function withSources<Line extends CodeLine | number>(lines: readonly Line[]): (Line | SourceRow)[] {
  const quoted = new Set<string>();
  const files: string[] = [];
  return lines.flatMap((line) => {
    if (typeof line === "number") return [line];
    const sources = line.sides.map((own, side) => {
      if (!own?.source) return undefined;
      const { file, line, text } = own.source;
      const key = `${side} ${line} ${file}`;
      if (file === files[side] && (!text || quoted.has(key))) return undefined;
      files[side] = file;
      quoted.add(key);
      return own.source;
    });
    return sources.some(Boolean) ? [{ sources }, line] : [line];
  });
}

/** `vm.cpp:28 if (top > limit) …` */
export function sourceLabel({ file, line, text }: ShownSource, withFile = true): string {
  const place = `${withFile ? file.slice(file.lastIndexOf("/") + 1) : ""}:${line}`;
  return text ? `${place} ${text.trim().replace(/\s+/g, " ")}` : place;
}
