/** Which definition of one build is which of the other. */
import type { RunMatching } from "../../match/run_matching.ts";
import { baseName } from "../../run/source_map.ts";
import { type BySide, bySide } from "../../stats/sides.ts";
import type { Definition, Definitions } from "./definitions.ts";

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
  pairBy((own) => [inFile(own, own.written.bareName)]);
  pairBy((own) => [...own.keys]);
  for (const before of all.before) {
    for (const copy of before.copies) {
      for (const host of matching.groupOf("before", copy).after) pair(before, definitions.after.copied(host));
    }
  }
  pairBy((own) => own.lines.size > 1 ? [inFile(own, bodyOf(own))] : []);
  // A renamed function whose code the compiler arranged anew still lies where it lay, among its neighbours.
  pairBy((own) => [inFile(own, placeAmong(own, all))]);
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
  );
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
