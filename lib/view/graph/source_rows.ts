import type { CodeLine, CodeSide } from "./flow.ts";

export type Source = NonNullable<CodeSide["source"]>;

/** The source lines that the next instruction brings in, on each side. */
export interface SourceRow {
  sources: (Source | undefined)[];
}

/**
 * Puts each source line above the first of a block's instructions that came from it. An optimizer interleaves lines,
 * so to repeat them at each return would double the listing; every instruction carries its line's number instead.
 */
export function withSources<Line extends CodeLine | number>(lines: readonly Line[]): (Line | SourceRow)[] {
  const seen = new Set<string>();
  return lines.flatMap((line) => {
    if (typeof line === "number") return [line];
    const sources = line.sides.map((own, side) => {
      const key = own?.source && `${side} ${own.source.line} ${own.source.file}`;
      if (!key || seen.has(key)) return undefined;
      seen.add(key);
      return own.source;
    });
    return sources.some(Boolean) ? [{ sources }, line] : [line];
  });
}

/** `vm.cpp:28 if (top > limit) …` */
export function sourceLabel({ file, line, text }: Source): string {
  const place = `${file.slice(file.lastIndexOf("/") + 1)}:${line}`;
  return text ? `${place} ${text.trim().replace(/\s+/g, " ")}` : place;
}
