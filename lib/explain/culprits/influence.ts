/** Whether an edit can have led to the change on other lines of its function, going by their text. */
import type { SourceMap } from "../../run/source_map.ts";
import type { Definition } from "./definitions.ts";
import type { SourceEdit } from "./edits.ts";
import { blockHeadOf, variablesIn, withoutProse } from "./line_text.ts";
import { changeOf, type Trails } from "./trails.ts";

/** A line has a part in its function's change from this share of the largest line's. */
const MIN_PART = 0.4;
/** The text is followed over this many lines at most. */
const MAX_DISTANCE = 300;
const JUMP = /\b(return|break|continue|goto|else)\b/;
const ASSIGNED = /(\w+)(?:\[.*\]|:[^:=][^=]*)?\s*[-+*/|&^]?=(?!=)/g;

/** The lines of the new build that have most of a function's change. */
export function costliestLines(definition: Definition, trails: Trails): number[] {
  const changes = Array.from(definition.lines.keys().filter(Boolean), (line) => {
    const old = definition.oldLines.get(line);
    const before = old ? trails.atLine(definition.partner!, old) : [];
    return { line, change: Math.abs(changeOf([...before, ...trails.atLine(definition, line)])) };
  });
  const largest = changes.reduce((most, { change }) => Math.max(most, change), 0);
  return changes.filter(({ change }) => change > largest * MIN_PART).map(({ line }) => line);
}

/** True unless the text shows that none of the lines uses what the edit touches, or runs under its control. */
export function mayInfluence(edit: SourceEdit, lines: readonly number[], map: SourceMap): boolean {
  const { definition } = edit;
  const source = map.file(definition.written.file)?.lines;
  // What was removed is unknown.
  if (!source || lines.length === 0 || edit.lines.before.length > edit.lines.after.length) return true;
  const last = lines.reduce((a, b) => Math.max(a, b));
  const end = Math.min(definition.lastLine, edit.line + MAX_DISTANCE);
  if (last > end) return true;
  const textOf = (line: number) => withoutProse(source[line - 1] ?? "");
  const reached = new Set([edit.line, ...edit.lines.after]);
  const names = new Set(reached.values().map(textOf).flatMap(variablesIn));
  const isUnder = (line: number) => reached.has(blockHeadOf(source, line) ?? 0);
  const isReached = (line: number) =>
    reached.has(line) || isUnder(line) || variablesIn(textOf(line)).some((name) => names.has(name));
  for (let line = edit.line; line <= end; line++) {
    if (!isReached(line)) continue;
    if (JUMP.test(textOf(line)) && line < last) return true;
    reached.add(line);
    for (const [, name] of textOf(line).matchAll(ASSIGNED)) names.add(name);
  }
  return lines.some(isReached);
}
