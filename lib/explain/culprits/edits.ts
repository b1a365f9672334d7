/** Which lines of a function were edited: from the two texts or, where the old one is gone, from the machine code. */
import { type LinePairing, SAME_LINES } from "../../match/source/line_pairing.ts";
import { pairByText } from "../../match/source/line_text_pairing.ts";
import type { SourceMap, WrittenFunction } from "../../run/source_map.ts";
import { type BySide, bySide, otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import { alignLines } from "./align_lines.ts";
import type { CalleeNames } from "./callee_names.ts";
import type { CallTarget, Definition, Definitions } from "./definitions.ts";
import type { Effect } from "./effect.ts";
import { LineChange, type LinePair } from "./line_change.ts";
import { withoutProse, wordsIn } from "./line_text.ts";
import type { Setting } from "./setting_text.ts";
import { haveSameChecksum, Settings } from "./settings.ts";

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
  /** Whether the text, or the lines and columns, show it. Else only the machine code does. */
  readonly isInText: boolean;
  /** Whether both texts are known, and agree. */
  readonly isSameText: boolean;
  effect: Effect;
  /** Of its lines in the new build, where the source was found. */
  readonly texts: string[];
  /** A constant or variable that is used here and has another value now: the cause is where that is defined. */
  setting?: Setting;
  /** The old build's line that this took the place of, where both builds' own sources are known. */
  readonly former?: Pick<Setting, "file" | "line" | "texts">;
  /** A function that now takes or returns other types, or is kept from being inlined: the cause is in its head. */
  head?: { definition: Definition; line: number; isOutlined?: boolean };
  /** The functions that only one build calls here, by name, each with the calls in the machine code that it leads to. */
  readonly calls: BySide<Map<string, readonly CallTarget[]>>;
}

export function causeOf({ setting, head, definition }: SourceEdit): Setting | Definition {
  return setting ?? head?.definition ?? definition;
}

/** The certainties of edits that show only where they are used, and of one in a function without lines. */
const SETTING = 0.9;
const HEAD = 0.8;
const NO_LINES = 0.7;
/** Lines further than this from a function's first are taken for damage. */
const MAX_SPAN = 20_000;
const MAX_HEAD = 4;
/** The compiler may copy this many bytes of fields at once, or one by one. */
const MAX_ACCESS = 32;

export class EditFinder {
  readonly #maps: BySide<SourceMap>;
  readonly #names: CalleeNames;
  readonly #settings: Settings;
  /** The functions that returned a reference, and now return a copy. */
  readonly #copying = new Set<Definition>();
  readonly #texts = new Map<string, LinePairing | undefined>();

  constructor(definitions: BySide<Definitions>, names: CalleeNames) {
    this.#maps = bySide((side) => definitions[side].map);
    this.#names = names;
    this.#settings = new Settings(definitions);
  }

  /**
   * For each definition, an edit for each line, with a certainty of 0 where it is the same. The definitions are the new
   * build's, and have partners. Those whose code is the same can only have uses of a setting that changed.
   */
  among(changed: readonly Definition[], same: readonly Definition[]): SourceEdit[][] {
    const look = () => [
      ...changed.map((definition) => this.#of(definition)),
      ...same.map((definition) => this.#of(definition).filter(({ setting }) => setting)),
    ];
    const edits = look();
    // What one line shows of a setting or a head holds for the others too, which takes a second look.
    return edits.flat().some(({ setting, head }) => setting || head) ? look() : edits;
  }

  #of(definition: Definition): SourceEdit[] {
    const own = { before: definition.partner!, after: definition };
    if (!own.before.hasLines || !own.after.hasLines) {
      return [{ ...this.#compare(own, { before: 0, after: 0 }), certainty: NO_LINES, effect: "rewrite" }];
    }
    if (isImplicit(definition, this.#maps.after) && !hasOtherOffsets(own)) return [];
    let lastLine = definition.written.line - 1;
    let isAfterNewText = false;
    return this.#withMoves(own, this.#pairByText(own) ?? this.#pairByCode(own)).flatMap((pair) => {
      if (pair.before && pair.after) definition.oldLines.set(pair.after, pair.before);
      const edit = this.#compare(own, pair);
      if (pair.after) {
        lastLine = pair.after;
        isAfterNewText = pair.isSameText === false && edit.texts.flatMap(wordsIn).length > 0;
      } else if (isAfterNewText) {
        // The new line took its place, though it may have no code.
        edit.line = lastLine;
        edit.status = "changed";
      } else edit.line = lastLine + 1;
      return edit.certainty > 0 || SIDES.some((side) => edit.lines[side].length > 0) ? edit : [];
    });
  }

  /** For an edit of a function's parameters or attributes, which shows only in the code around it. */
  atHead(definition: Definition): SourceEdit {
    const own = { before: definition.partner!, after: definition };
    return { ...this.#compare(own, bySide((side) => own[side].written.line)), effect: "rewrite" };
  }

  #compare(own: BySide<Definition>, pair: LinePair): SourceEdit {
    const change = new LineChange(this.#names, own, pair, this.#maps.after.file(own.after.written.file)?.lines);
    const { calls, text } = change;
    const isTextual = pair.isSameText === false || change.isShifted;
    const setting = isTextual || !text || !SIDES.some((side) => change.hasCode(side)) || change.misfits()
      ? undefined
      : this.#settings.behind(own.after, pair.after!, change);
    const certainty = setting ? SETTING : change.certainty();
    const head = isTextual ? undefined : this.#editedHead(own.after, change, certainty);
    return {
      definition: own.after,
      lines: bySide((side) => change.hasCode(side) ? [pair[side]!] : []),
      line: pair.after ?? 0,
      status: pair.before === undefined ? "added" : pair.after === undefined ? "removed" : "changed",
      certainty: head ? Math.max(certainty, HEAD) : certainty,
      isInText: isTextual || change.misfits(),
      isSameText: pair.isSameText === true,
      effect: setting ? "number" : head ? "rewrite" : change.effect(),
      texts: text ? [text] : [],
      calls,
      head,
      setting,
      former: setting ? this.#settings.formerOf(setting, own.after)?.[0] : this.#formerLine(own.before, pair),
    };
  }

  /** The text of another function may be more like the new line, but did not become it. */
  #formerLine(
    { written, lastLine, hosts: [host] }: Definition,
    { isSameText, before }: LinePair,
  ): SourceEdit["former"] {
    if (isSameText !== false || !before || before < written.line || before > lastLine) return undefined;
    return { file: written.file, line: before, texts: this.#maps.before.textsOf(host.binary) };
  }

  #editedHead(own: Definition, change: LineChange, certainty: number): SourceEdit["head"] {
    const { code, calls } = change;
    const called = this.#names.calledOn("after", code.after);
    if (change.returnsCopy) this.#copying.add(own);
    // The caller has to destroy the copy.
    const copying = change.returnsCopy ? own : certainty > 0 && called.find((callee) => this.#copying.has(callee));
    if (copying) return { definition: copying, line: copying.written.line };
    const old = this.#names.calledOn("before", code.before);
    for (const definition of called.filter(({ partner }) => !partner || !old.includes(partner))) {
      // Inlined, a small function may have had no instruction of its own.
      const isOld = definition.partner?.inlinedInto.size ?? (code.before.columns.size > 0 && calls.before.size === 0);
      const line = isOld && noinlineLine(definition.written, this.#maps.after);
      if (line) return { definition, line, isOutlined: true };
    }
    const retyped = certainty > 0 && calls.after.size > 0 ? this.#names.retypedOn(code.after) : undefined;
    return retyped && { definition: retyped, line: retyped.written.line };
  }

  /** A line that went from one place and came to another is one line, whose cost need not have changed. */
  #withMoves(own: BySide<Definition>, pairs: readonly LinePair[]): LinePair[] {
    const keyOf = (side: SideName, pair: LinePair) => {
      const code = pair[otherSide(side)] === undefined ? own[side].lines.get(pair[side]!) : undefined;
      const callees = code ? [...this.#names.onLine(side, code).keys()] : [];
      return (callees.length > 0 || !code || code.columns.size < 2 ? callees : [...code.columns]).sort().join();
    };
    const gone = Map.groupBy(pairs, (pair) => keyOf("before", pair));
    gone.delete("");
    const moved = new Set<LinePair>();
    return pairs.map((pair) => {
      const origin = gone.get(keyOf("after", pair))?.shift();
      if (origin) moved.add(origin);
      return origin ? { ...pair, before: origin.before, isMoved: !(pair.isAtEnd && origin.isAtEnd) } : pair;
    }).filter((pair) => !moved.has(pair));
  }

  /** Nothing unless each build's own text is known. */
  #pairByText(own: BySide<Definition>): LinePair[] | undefined {
    const files = bySide((side) => own[side].written.file);
    const pairing = this.#texts.getOrInsertComputed(`${files.before}\0${files.after}`, () => {
      if (haveSameChecksum(this.#maps, files)) return SAME_LINES;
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

/** Whether the compiler wrote it, as it does a class's copy constructor. */
export function isImplicit({ written: { file, line } }: Definition, map: SourceMap): boolean {
  return /^\s*((struct|class)\b[^(]*$|#\[derive)/.test(map.file(file)?.lines[line - 1] ?? "");
}

/** From its first line to its last. Rust's macros put code on lines above the function's name. */
function spanOf({ lines, written }: Definition): number[] {
  const near = [written.line, ...lines.keys()].filter((line) => line > 0 && Math.abs(line - written.line) < MAX_SPAN);
  const first = Math.min(...near);
  return Array.from({ length: Math.max(...near) - first + 1 }, (_, i) => first + i);
}

/** Whether it works on other sizes or further fields than before, as when a class has a new member. */
function hasOtherOffsets(own: BySide<Definition>): boolean {
  const largest = bySide((side) =>
    own[side].lines.values().flatMap(({ offsets }) => offsets).reduce((a, b) => Math.max(a, b), -Infinity)
  );
  return Math.abs(largest.after - largest.before) > MAX_ACCESS;
}

/** The line of a function's head, or of the attributes above it, that keeps it from being inlined. */
export function noinlineLine({ file, line }: WrittenFunction, map: SourceMap): number | undefined {
  const lines = map.file(file)?.lines ?? [];
  for (let at = line; at > line - MAX_HEAD && (at === line || /^[^;}]+$/.test(lines[at - 1] ?? "")); at--) {
    if (/no_?inline|never_?inline|inline\(never\)/i.test(withoutProse(lines[at - 1] ?? ""))) return at;
  }
  return undefined;
}
