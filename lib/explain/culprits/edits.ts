/** Which lines of a function were edited: from the two texts or, where the old one is gone, from the machine code. */
import { type LinePairing, SAME_LINES } from "../../match/source/line_pairing.ts";
import { pairByText } from "../../match/source/line_text_pairing.ts";
import type { SourceMap } from "../../run/source_map.ts";
import { type BySide, bySide, otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import { alignLines } from "./align_lines.ts";
import { type CalleeNames, isDestructor } from "./callee_names.ts";
import { type CallTarget, type Definition, LineCode } from "./definitions.ts";

/** Neighbouring lines that differ between the builds. */
export interface SourceEdit {
  /** Of the new build; it has a partner. */
  readonly definition: Definition;
  /** Those with code. */
  readonly lines: BySide<number[]>;
  /** The new build's line that shows it best; 0 without debug information. */
  line: number;
  status: "added" | "removed" | "changed";
  /** From 0 to 1, how sure it is that the source changed here, and not only what the compiler made of it. */
  certainty: number;
  /** A function called here that now takes other types, where nothing else was edited: the cause is in its head. */
  retyped?: Definition;
  /** The functions that only one build calls here, by name, each with the calls in the machine code that it leads to. */
  readonly calls: BySide<Map<string, readonly CallTarget[]>>;
}

export function causeOf({ retyped, definition }: SourceEdit): Definition {
  return retyped ?? definition;
}

/** A line of each build, or of only one. */
type LinePair = Partial<BySide<number>> & { isSameText?: boolean; isAtEnd?: boolean };

/** How surely each sign in the machine code means an edit. Tuned on the culprit benchmark. */
const CERTAINTY = {
  text: 1,
  shifted: 0.9,
  callee: 0.9,
  columns: 0.8,
  constant: 0.6,
  inlinedCallee: 0.5,
  /** It runs where a scope ends, which is not where the edit is. */
  destructor: 0.4,
  lostOrGainedCode: 0.35,
  /** For each column, constant and operation that only one build has, up to that of lost or gained code. */
  mark: 0.07,
  noLines: 0.7,
};
/** A line whose text is the same may still use a macro, a constant or a type that changed. */
const SAME_TEXT = 0.5;
/** Edits at least this certain are kept apart from the compiler's doings next to them. */
export const CERTAIN = 0.5;
/** An inlined function with fewer instructions comes and goes with the compiler's choice of lines. */
const MIN_INLINED = 4;
/** Lines further than this from a function's first are taken for damage. */
const MAX_SPAN = 20_000;
const NO_CODE = new LineCode();

export class EditFinder {
  readonly #maps: BySide<SourceMap>;
  readonly #names: CalleeNames;
  readonly #texts = new Map<string, LinePairing | undefined>();

  constructor(maps: BySide<SourceMap>, names: CalleeNames) {
    this.#maps = maps;
    this.#names = names;
  }

  /** `definition` is the new build's, and has a partner. */
  of(definition: Definition): SourceEdit[] {
    const own = { before: definition.partner!, after: definition };
    if (!own.before.hasLines || !own.after.hasLines) {
      return [{ ...this.#compare(own, { before: 0, after: 0 }), certainty: CERTAINTY.noLines }];
    }
    const edits: SourceEdit[] = [];
    let open: SourceEdit | undefined;
    let lastLine = definition.written.line - 1;
    for (const pair of this.#pairByText(own) ?? this.#pairByCode(own)) {
      const edit = this.#compare(own, pair);
      edit.line ||= lastLine + 1;
      lastLine = pair.after ?? lastLine;
      const hasCode = SIDES.some((side) => edit.lines[side].length > 0);
      if (!hasCode && edit.certainty === 0) continue;
      if (edit.certainty === 0) open = undefined;
      else if (open && open.certainty >= CERTAIN && edit.certainty >= CERTAIN && !(isAlone(open) && isAlone(edit))) {
        join(open, edit);
      } else edits.push(open = edit);
    }
    return edits;
  }

  #compare(own: BySide<Definition>, pair: LinePair): SourceEdit {
    const code = bySide((side) => own[side].lines.get(pair[side] ?? -1) ?? NO_CODE);
    const named = bySide((side) => this.#names.onLine(side, code[side]));
    const only = (side: SideName) => [...named[side]].filter(([name]) => !named[otherSide(side)].has(name));
    const lone = bySide(only);
    const calls = bySide((side) =>
      new Map(lone[side].filter(([, { calls }]) => calls.length > 0).map(([name, { calls }]) => [name, calls]))
    );
    const edit: Omit<SourceEdit, "certainty"> = {
      definition: own.after,
      lines: bySide((side) => code[side] === NO_CODE ? [] : [pair[side]!]),
      line: pair.after ?? 0,
      status: pair.before === undefined ? "added" : pair.after === undefined ? "removed" : "changed",
      calls,
    };
    const isRenaming = this.#names.hasRenamed(code.before) && code.after !== NO_CODE &&
      lone.before.length + lone.after.length === 0;
    if (pair.isSameText === false && !isRenaming) {
      return {
        ...edit,
        certainty: SIDES.some((side) => code[side] !== NO_CODE) || pair.before && pair.after ? CERTAINTY.text : 0,
      };
    }
    if (code.before === NO_CODE && code.after === NO_CODE) return { ...edit, certainty: 0 };
    if ((pair.before === undefined || pair.after === undefined) && !pair.isAtEnd) {
      return { ...edit, certainty: CERTAINTY.shifted };
    }
    // The compiler moves and merges calls, so one that the other build makes on any line proves little.
    const isNew = (side: SideName, name: string) =>
      !this.#names.inFunction(otherSide(side), own[otherSide(side)]).has(name);
    const differs = (marks: "columns" | "constants") =>
      SIDES.filter((side) => !code[side][marks].isSubsetOf(code[otherSide(side)][marks])).length;
    const isOneSided = code.before === NO_CODE || code.after === NO_CODE;
    const all = [...lone.before, ...lone.after];
    const signs: [boolean, number][] = [
      [all.length > 0 && all.every(([name]) => isDestructor(name)), CERTAINTY.destructor],
      [SIDES.some((side) => calls[side].keys().some((name) => isNew(side, name))), CERTAINTY.callee],
      [differs("columns") === 2 && !isIndented(code) && !pair.isSameText && !isRenaming, CERTAINTY.columns],
      [differs("constants") === 2 && !isFrameLine(own.after, pair.after!), CERTAINTY.constant],
      [
        SIDES.some((side) => lone[side].some(([, { size, calls }]) => size >= MIN_INLINED || calls.length > 0)),
        CERTAINTY.inlinedCallee,
      ],
      [isOneSided, CERTAINTY.lostOrGainedCode],
    ];
    const certainty = signs.find(([isSeen]) => isSeen)?.[1] ??
      Math.min(CERTAINTY.lostOrGainedCode, CERTAINTY.mark * loneMarks(code));
    const retyped = certainty >= CERTAIN && calls.after.size > 0 ? this.#names.retypedOn(code.after) : undefined;
    if (retyped) return { ...edit, retyped, certainty };
    return { ...edit, certainty: pair.isSameText ? certainty * SAME_TEXT : certainty };
  }

  /** Nothing unless each build's own text is known. */
  #pairByText(own: BySide<Definition>): LinePair[] | undefined {
    const files = bySide((side) => own[side].written.file);
    const pairing = this.#texts.getOrInsertComputed(`${files.before}\0${files.after}`, () => {
      const md5 = bySide((side) => this.#maps[side].ownerOf(files[side])?.debugInfo.sourceFile(files[side])?.md5);
      if (md5.before && md5.before === md5.after) return SAME_LINES;
      const [before, after] = SIDES.map((side) => this.#maps[side].file(files[side]));
      // One file may suit both builds although it was edited between them.
      if (!before || !after || before.path === after.path) return undefined;
      return pairByText(before.lines, after.lines);
    });
    if (!pairing) return undefined;
    const lines = bySide((side) => spanOf(own[side]));
    const removed = lines.before.filter((line) => pairing.toAfter(line) === undefined);
    const pairs: LinePair[] = [];
    for (const after of lines.after) {
      const before = pairing.toBefore(after);
      while (before !== undefined && removed[0] < before) pairs.push({ before: removed.shift(), isSameText: false });
      pairs.push({ before, after, isSameText: before !== undefined && pairing.isSame(before, after) });
    }
    return [...pairs, ...removed.map((before) => ({ before, isSameText: false }))];
  }

  #pairByCode(own: BySide<Definition>): LinePair[] {
    const lines = bySide((side) => spanOf(own[side]));
    const marks = bySide((side) =>
      lines[side].map((line) => {
        const code = own[side].lines.get(line);
        if (line === own[side].written.line) return new Set(["name", "of", "function"]);
        return code && new Set([...code.columns, ...this.#names.onLine(side, code).keys()]);
      })
    );
    const pairs: LinePair[] = [];
    let next = 0;
    alignLines(marks.before, marks.after).forEach((partner, i) => {
      while (next < partner) pairs.push({ after: lines.after[next++] });
      pairs.push({ before: lines.before[i], after: partner < 0 ? undefined : lines.after[next++] });
    });
    pairs.push(...lines.after.slice(next).map((after) => ({ after })));
    // Before the first pair and after the last, no shift proves that the other build lacks a line.
    const isPaired = ({ before, after }: LinePair) => before !== undefined && after !== undefined;
    const [first, last] = [pairs.findIndex(isPaired), pairs.findLastIndex(isPaired)];
    return pairs.map((pair, i) => i < first || i > last ? { ...pair, isAtEnd: true } : pair);
  }
}

/** From its first line to its last. Rust's macros put code on lines above the function's name. */
function spanOf({ lines, written }: Definition): number[] {
  const near = [written.line, ...lines.keys()].filter((line) => line > 0 && Math.abs(line - written.line) < MAX_SPAN);
  const first = Math.min(...near);
  return Array.from({ length: Math.max(...near) - first + 1 }, (_, i) => first + i);
}

/** Whether all columns moved alike, as they do when a line is put under a condition. */
function isIndented({ before, after }: BySide<LineCode>): boolean {
  const shift = Math.min(...after.columns) - Math.min(...before.columns);
  return before.columns.size > 1 && before.columns.size === after.columns.size &&
    before.columns.values().every((column) => after.columns.has(column + shift));
}

function loneMarks({ before, after }: BySide<LineCode>): number {
  return (["columns", "constants", "operations"] as const)
    .reduce((sum, marks) => sum + before[marks].symmetricDifference(after[marks]).size, 0);
}

/** A function's first and last lines hold the size of its stack frame. */
function isFrameLine({ written, lines }: Definition, line: number): boolean {
  return line === written.line || line === Math.max(...lines.keys());
}

/** One line that was edited and calls what it called before, as when an argument changed, needs no other. */
function isAlone({ lines, calls }: SourceEdit): boolean {
  return SIDES.every((side) => lines[side].length === 1 && calls[side].size === 0);
}

function join(edit: SourceEdit, next: SourceEdit): void {
  const isBetter = next.lines.after.length > 0 && (edit.lines.after.length === 0 || next.certainty > edit.certainty);
  if (edit.status !== next.status) edit.status = "changed";
  if (isBetter) edit.line = next.line;
  edit.certainty = Math.max(edit.certainty, next.certainty);
  for (const side of SIDES) {
    edit.lines[side].push(...next.lines[side]);
    for (const [name, calls] of next.calls[side]) {
      if (!edit.calls[otherSide(side)].delete(name)) edit.calls[side].set(name, calls);
    }
  }
}
