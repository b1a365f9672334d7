/** Which definition of one build is which of the other. */
import type { RunMatching } from "../../match/run_matching.ts";
import { baseName, type SourceMap } from "../../run/source_map.ts";
import { type BySide, bySide } from "../../stats/sides.ts";
import { memberName } from "./callee_names.ts";
import type { Definition, Definitions } from "./definitions.ts";
import { withoutProse } from "./line_text.ts";

/** Sets `partner`: by name, then as the matchers paired their copies, then by their bodies. */
export function pairDefinitions(matching: RunMatching, definitions: BySide<Definitions>): void {
  const all = bySide((side) => definitions[side].all.sort((a, b) => a.written.line - b.written.line));
  const pairBy = (keysOf: (definition: Definition) => string[]) => {
    const groups = bySide((side) =>
      Map.groupBy(
        all[side].filter((own) => !own.partner && own.hasLines).flatMap((own) =>
          keysOf(own).map((key) => ({ key, own }))
        ),
        ({ key }) => key,
      )
    );
    for (const [key, before] of groups.before) {
      const after = groups.after.get(key);
      if (after?.length === before.length) before.forEach(({ own }, i) => pair(own, after[i].own));
    }
  };
  const inFile = ({ written }: Definition, key: string) => `${baseName(written.file)}\0${key}`;
  pairBy((own) => Array.from(own.keys, (key) => inFile(own, key)));
  pairBy((own) => [inFile(own, nameOf(own))]);
  pairBy((own) => [...own.keys]);
  // A function that fell out of use is gone from the binary, but not from the source. It was not renamed.
  const free = new Set(all.after.filter(({ partner }) => !partner).map(nameOf));
  const unused = new Set(
    all.before.filter((own) => !own.partner && !free.has(nameOf(own)) && isStillWritten(own, definitions.after.map)),
  );
  all.before = all.before.filter((own) => !unused.has(own));
  pairBy((own) => [inFile(own, own.written.bareName)]);
  for (const before of all.before) {
    for (const copy of before.copies) {
      for (const host of matching.groupOf("before", copy).after) pair(before, definitions.after.copied(host));
    }
  }
  pairBy((own) => own.lines.size > 1 ? [inFile(own, bodyOf(own))] : []);
  // A renamed function whose code the compiler arranged anew still lies where it lay, among its neighbours.
  pairBy((own) => [inFile(own, placeAmong(own, all))]);
  // One that was also edited has another length, but is still used where it was.
  for (const caller of all.after) {
    if (!caller.partner) continue;
    const [before, after] = [caller.partner, caller].map((own) => unpairedUnder(own, definitions[own.side]));
    if (before.length === 1 && after.length === 1 && !unused.has(before[0]) && areAlike(before[0], after[0])) {
      pair(before[0], after[0]);
    }
  }
}

export function nameOf({ written: { symbol, bareName } }: Definition): string {
  return symbol ? memberName(symbol) : bareName;
}

/** Whether the new text of an old definition's file has the head of such a function, and the name of its class. */
function isStillWritten(definition: Definition, after: SourceMap): boolean {
  const { file, bareName } = definition.written;
  const lines = after.file(file)?.lines ?? [];
  const head = new RegExp(String.raw`\w[\s*&:>]+${RegExp.escape(bareName)}\s*[(<][^;]*$`);
  const [owner] = nameOf(definition).split("::");
  const hasOwner = baseName(file).startsWith(owner) || lines.some((line) => line.includes(owner));
  return hasOwner && lines.some((line) => line.includes(bareName) && head.test(withoutProse(line)));
}

function unpairedUnder({ lines }: Definition, definitions: Definitions): Definition[] {
  const named = lines.values().flatMap(({ inlined, calls }) => [
    ...inlined.keys().map((written) => definitions.of(written)),
    ...calls.map(({ target, through }) =>
      through || typeof target === "string" ? undefined : definitions.copied(target)
    ),
  ]);
  return [...new Set(named)].filter((own): own is Definition => !!own?.hasLines && !own.partner);
}

/** Whether they are of one file, and half of the lines of the shorter have the same operations in the same columns. */
function areAlike(before: Definition, after: Definition): boolean {
  const [old, current] = [before, after].map(({ lines, written }) =>
    new Set(
      [...lines].filter(([line]) => line > written.line).map(([, { columns, operations }]) =>
        [...columns, ...operations].sort().join()
      ),
    )
  );
  return baseName(before.written.file) === baseName(after.written.file) &&
    old.intersection(current).size >= Math.max(1, Math.min(old.size, current.size) / 2);
}

/**
 * Whether a definition without a partner was written anew. One that is only new in the binary may be a template, or
 * may have been unused, so the lines around it must have made room.
 */
export function isNewInSource(definition: Definition, { before, after }: BySide<Definitions>): boolean {
  if (definition.partner) return false;
  if (!definition.hasLines) return true;
  const { file, line } = definition.written;
  const kept = after.all.filter(({ partner, written }) => partner && written.file === file)
    .sort((a, b) => a.written.line - b.written.line);
  const shift = (own?: Definition) => own ? own.written.line - own.partner!.written.line : 0;
  const below = kept.find(({ written }) => written.line > line);
  const above = kept.findLast(({ written }) => written.line < line);
  if (!below) return false;
  const end = below.partner!.written;
  const replaced = before.all.filter(({ partner, written }) =>
    !partner && written.file === end.file && written.line < end.line &&
    written.line > (above?.partner?.written.line ?? 0)
  ).filter((own) => !isStillWritten(own, after.map));
  return replaced.reduce((room, own) => room + lengthOf(own), shift(below) - shift(above)) >= lengthOf(definition);
}

function lengthOf({ written: { line }, lines }: Definition): number {
  return Math.max(line, ...lines.keys()) - line + 1;
}

function pair(before: Definition, after: Definition | undefined): void {
  if (!after || before.partner || after.partner) return;
  before.partner = after;
  after.partner = before;
}

function bodyOf({ lines, written }: Definition): string {
  return [...lines.keys()].filter((line) => line > written.line).sort((a, b) => a - b)
    .map((line) => `${line - written.line}:${Math.min(...lines.get(line)!.columns)}`).join();
}

/** Its distance from the next paired definition of its file, which is named by the new build's. */
function placeAmong(own: Definition, all: BySide<Definition[]>): string {
  const { side } = own;
  const { file, line } = own.written;
  const next = all[side].find(({ partner, written }) => partner && written.file === file && written.line > line);
  if (!next) return `${side}${line}`;
  return `${(side === "after" ? next : next.partner!).written.line}-${next.written.line - line}`;
}
