/** What the two builds' machine code, and the new text where it is at hand, show of one line. */
import { fitsColumn } from "../../dwarf/source_fit.ts";
import { type BySide, bySide, otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import { type Callee, type CalleeNames, isDestructor } from "./callee_names.ts";
import { type CallTarget, type Definition, LineCode } from "./definitions.ts";
import { type Effect, effectOfAdded, SETS_FIELD } from "./effect.ts";
import { canBecome, constantNamesIn, literalsIn, statementAt, wordsIn } from "./line_text.ts";

/** A line of each build, or of only one. */
export type LinePair = Partial<BySide<number>> & { isSameText?: boolean; isAtEnd?: boolean; isMoved?: boolean };

/** How surely each sign means an edit. Tuned on the culprit benchmark. */
const CERTAINTY = {
  text: 1,
  /** The old code cannot have come from the new text. */
  misfit: 0.95,
  shifted: 0.9,
  literal: 0.9,
  callee: 0.9,
  columns: 0.7,
  constant: 0.6,
  movedCall: 0.5,
  /** The same method of another type, or a destructor, which runs where a scope ends. The edit is elsewhere. */
  otherType: 0.4,
  lostOrGainedCode: 0.35,
  /** For each column, constant and operation that only one build has, up to that of lost or gained code. */
  mark: 0.07,
};
/** A line whose text is the same may still use a macro, a constant or a type that changed. */
export const SAME_TEXT = 0.5;
/** Edits at least this certain are kept apart from the compiler's doings next to them. */
export const CERTAIN = 0.5;
/** An inlined function with fewer instructions comes and goes with the compiler's choice of lines. */
const MIN_INLINED = 4;
const MIN_NEW_INLINED = 12;
const MAX_GROWTH = 8;
/** A literal from the first is taken for a number of elements, of up to the second in bytes. */
const MIN_COUNT = 16;
const MAX_ELEMENT = 1024;
/** A number that changed by less than this share is taken to do what it did. */
const MIN_STEP = 0.1;
const NUMBERS = ["constants", "innerConstants", "offsets"] as const;
const NO_CODE = new LineCode();
const numbersInFunction = new WeakMap<Definition, Set<number>>();

export class LineChange {
  readonly code: BySide<LineCode>;
  /** The functions that only one build calls here, by name, each with the calls that it leads to. */
  readonly calls: BySide<Map<string, readonly CallTarget[]>>;
  readonly #names: CalleeNames;
  readonly #own: BySide<Definition>;
  readonly #pair: LinePair;
  /** Of the new build, where its source was found. */
  readonly text: string | undefined;
  readonly #statement: string;
  /** The functions that only one build names here, inlined or not. */
  readonly #lone: BySide<[string, Callee][]>;

  /** `source` is the text of the new build's file. */
  constructor(names: CalleeNames, own: BySide<Definition>, pair: LinePair, source: readonly string[] | undefined) {
    this.#names = names;
    this.#own = own;
    this.#pair = pair;
    this.text = source?.[(pair.after ?? 0) - 1];
    this.#statement = source && pair.after ? statementAt(source, pair.after) : "";
    this.code = bySide((side) => own[side].lines.get(pair[side] ?? -1) ?? NO_CODE);
    const named = bySide((side) => names.onLine(side, this.code[side]));
    this.#lone = bySide((side) => [...named[side]].filter(([name]) => !named[otherSide(side)].has(name)));
    this.calls = bySide((side) =>
      new Map(this.#lone[side].filter(([, { calls }]) => calls.length > 0).map(([name, { calls }]) => [name, calls]))
    );
  }

  /** Whether the lines around it have moved to make room for it, or to close its gap. */
  get isShifted(): boolean {
    const { before, after, isAtEnd, isMoved } = this.#pair;
    return isMoved || ((before === undefined || after === undefined) && !isAtEnd);
  }

  /** Whether each build has a number here that the other lacks. */
  get hasOtherNumbers(): boolean {
    const [before, after] = SIDES.map((side) => numbersOf(this.code[side]));
    return !before.isSubsetOf(after) && !after.isSubsetOf(before);
  }

  /** Whether it has gained one constant and no call. The old value may have needed no code, as a wide mask does not. */
  get hasOneMoreNumber(): boolean {
    const { before, after } = this.code;
    const gained = [...numbersOf(after).difference(numbersOf(before))];
    return this.hasCode("before") && this.#lone.after.length === 0 && gained.length === 1 &&
      after.constants.has(gained[0]);
  }

  /** Whether it had no code and now calls something, although no line has moved: the compiler left it out before. */
  get isSwitchedOn(): boolean {
    return !this.isShifted && this.#lone.after.length > 0 &&
      (!this.hasCode("before") || this.#lone.before.length === 0);
  }

  /** Whether it now copies what it returns, with no word of that in its text: the function returned a reference. */
  get returnsCopy(): boolean {
    const words = wordsIn(this.text ?? "");
    const isCopy = (name: string) => /^(\w+)::\1$/.test(name) && !words.includes(methodOf(name).replace("basic_", ""));
    return words.includes("return") && this.hasCode("before") && this.#lone.before.length === 0 && !this.misfits() &&
      this.calls.after.keys().some(isCopy);
  }

  /** Whether it uses a variable of this name that starts with another value. */
  hasOtherValue(name: string): boolean {
    const { before, after } = this.code;
    // A mangled name holds its identifiers as they are, after their lengths.
    return after.variables.entries().some(([symbol, value]) =>
      (before.variables.get(symbol) ?? value) !== value &&
      (symbol.replace(/\..*/, "") === name || symbol.includes(name.length + name))
    );
  }

  /** Whether it now calls methods of one of these types in place of another's, without naming the type. */
  hasOtherType(types: readonly string[]): boolean {
    const { before, after } = this.#lone;
    const isOf = (type: string, callee: string) =>
      new RegExp(`^(basic_|_)?${type}(_\\w*iterator)?::`, "i").test(callee);
    return before.some(([name]) => name.includes("::")) &&
      types.some((type) =>
        after.some(([name]) => isOf(type, name)) && !wordsIn(this.text ?? "").includes(type) &&
        !this.#names.onLine("before", this.code.before).keys().some((name) => isOf(type, name))
      );
  }

  /** The constant that stands in another's place, if that is all that differs in them. A 0 or a 1 shows only so. */
  get swappedIn(): number | undefined {
    const gains = new Map<number, number>();
    for (const side of SIDES) {
      for (const value of this.code[side].occurrences) {
        gains.set(value, (gains.get(value) ?? 0) + (side === "after" ? 1 : -1));
      }
    }
    const [gained, lost, ...others] = [...gains].filter(([, gain]) => gain !== 0).sort(([, a], [, b]) => b - a);
    return lost && others.length === 0 && gained[1] === -lost[1] ? gained[0] : undefined;
  }

  /** Whether the old build's function has a number on any line. */
  hadAnywhere(value: number): boolean {
    const all = ({ lines }: Definition) => new Set(lines.values().flatMap(numbersOf));
    return numbersInFunction.getOrInsertComputed(this.#own.before, all).has(value);
  }

  /** Whether both builds have a number here that can come from this literal. */
  hasKept(literal: number): boolean {
    return SIDES.every((side) => this.code[side].constants.values().some((value) => canBecome(literal, value)));
  }

  hasLost(value: number): boolean {
    return numbersOf(this.code.before).has(value) && !numbersOf(this.code.after).has(value);
  }

  hasCode(side: SideName): boolean {
    return this.code[side] !== NO_CODE;
  }

  /** From 0 to 1, how sure it is that the source changed here, and not only what the compiler made of it. */
  certainty(): number {
    const { before, after, isSameText } = this.#pair;
    const isRenaming = this.#isRenaming();
    const hasCode = SIDES.some((side) => this.hasCode(side));
    if (isSameText === false && !isRenaming) return hasCode || before && after ? CERTAINTY.text : 0;
    if (!hasCode) return 0;
    if (this.isShifted) return CERTAINTY.shifted;
    if (this.misfits()) return CERTAINTY.misfit;
    if (isOtherInstance(this.#own) && !this.#hasNewLiteral()) return this.text ? 0 : this.#byCode(false) * SAME_TEXT;
    return this.#byCode(this.#mayHaveMoved()) * (isSameText ? SAME_TEXT : 1);
  }

  effect(): Effect {
    const { before, after } = this.code;
    const { written } = this.#own.after;
    // A declaration has no code, or not all of it.
    const isDeclaration = this.#pair.after === written.line || (!this.hasCode("before") && !this.hasCode("after"));
    const isRenamed = written.bareName !== this.#own.before.written.bareName;
    if (this.#pair.isMoved) return "rewrite";
    if (this.#pair.isSameText === false && this.#pair.before && isDeclaration && !isRenamed) return "rewrite";
    if (this.hasCode("before")) {
      if (this.#isNudged()) return "none";
      if (this.#hasNewLiteral()) return "number";
      const isSame = (["operations", ...NUMBERS] as const)
        .every((marks) => before[marks].symmetricDifference(after[marks]).size === 0);
      // Another value for a field may differ only in the register that it comes from.
      const setsField = this.#pair.isSameText === false && SETS_FIELD.test(this.#statement) && !this.#isRenaming();
      return isSame && !setsField && this.hasCode("after") && SIDES.every((side) => this.#lone[side].length === 0)
        ? "none"
        : "rewrite";
    }
    if (!this.hasCode("after")) return "none";
    const callees = after.calls.map(({ target }) => this.#names.ofTarget("after", target));
    return effectOfAdded(this.text ? this.#statement : undefined, callees, this.calls.after.size > 0);
  }

  /** Whether the new code has a number that can come from this literal, and the old code had none. */
  hasGained(literal: number): boolean {
    if (this.#isInlinedOtherwise()) return false;
    const all = bySide((side) => numbersOf(this.code[side]));
    const [lost, gained] = SIDES.map((side) => [...all[side].difference(all[otherSide(side)])]);
    if (!gained.includes(literal) && all.before.values().some((value) => canBecome(literal, value))) return false;
    // The compiler moves small numbers between lines, and makes them up.
    const isNew = (value: number) =>
      this.#differs("constants") === 2 ||
      (literal > 2 && (lost.length > 0 || !this.hadAnywhere(value)));
    // A number of elements shows as a number of bytes, in both builds.
    const isSize = (element: number) =>
      literal >= MIN_COUNT && Number.isInteger(element) && element > 1 && element <= MAX_ELEMENT &&
      lost.some((value) => value > 0 && value % element === 0);
    return gained.some((value) => (canBecome(literal, value) && isNew(value)) || isSize(value / literal));
  }

  /** Whether all that differs is that some constants are a little larger or smaller. */
  #isNudged(): boolean {
    const { before, after } = this.code;
    const isNear = (value: number) => before.constants.values().some((old) => Math.abs(value / old - 1) < MIN_STEP);
    const gained = [...after.constants.difference(before.constants)];
    return gained.length > 0 && gained.every(isNear) && after.operations.isSubsetOf(before.operations) &&
      this.#lone.after.length === 0;
  }

  #hasNewLiteral(): boolean {
    return this.hasCode("before") && literalsIn(this.text ?? "").some((literal) => this.hasGained(literal));
  }

  #byCode(mayHaveMoved: boolean): number {
    const { text } = this;
    const words = wordsIn(text ?? "");
    const callees = SIDES.flatMap((side) => this.#lone[side].map(([name, callee]) => ({ side, name, ...callee })));
    const written = callees.filter(({ side, name }) => !isDestructor(name) && !this.#isOfOtherType(side, name, words));
    // The compiler moves and merges calls, so one that the other build makes on any line proves little.
    const isNew = ({ side, name, size, calls }: typeof callees[number]) =>
      (calls.length > 0 || size >= MIN_NEW_INLINED) && (side === "after" || !words.includes(methodOf(name))) &&
      !this.#names.inFunction(otherSide(side), this.#own[otherSide(side)]).has(name);
    const isFrame = isFrameLine(this.#own.after, this.#pair.after);
    const hasConstant = !text || literalsIn(text).some((literal) => literal > 1) || constantNamesIn(text).length > 0;
    const signs: [boolean, number][] = [
      [written.some(isNew), CERTAINTY.callee],
      [this.#hasNewLiteral(), CERTAINTY.literal],
      [mayHaveMoved && this.#differs("columns") === 2 && !isFrame, CERTAINTY.columns],
      [this.#differs("constants") === 2 && hasConstant && !isFrame && !this.#isInlinedOtherwise(), CERTAINTY.constant],
      [written.some(({ calls }) => calls.length > 0), CERTAINTY.movedCall],
      [callees.length > written.length, CERTAINTY.otherType],
      [
        SIDES.some((side) => !this.hasCode(side)) || written.some(({ size }) => size >= MIN_INLINED),
        CERTAINTY.lostOrGainedCode,
      ],
    ];
    return signs.find(([isSeen]) => isSeen)?.[1] ??
      Math.min(CERTAINTY.lostOrGainedCode, CERTAINTY.mark * loneMarks(this.code));
  }

  /** Whether the other build calls the same method of another type here, and the line does not name the new type. */
  #isOfOtherType(side: SideName, name: string, words: readonly string[]): boolean {
    return this.#lone[otherSide(side)].some(([other]) =>
      methodOf(other) === methodOf(name) && !words.includes((side === "after" ? name : other).split("::")[0])
    );
  }

  /** Whether the old code has a column at which the new text has no token. */
  misfits(): boolean {
    const { before, after } = this.code;
    const { text } = this;
    return !!text && this.hasCode("after") && this.#mayHaveMoved() &&
      before.columns.difference(after.columns).values().some((column) => !fitsColumn(text, column));
  }

  /** Whether tokens that lie in other columns now would be a sign of an edit that matters. */
  #mayHaveMoved(): boolean {
    return !this.#pair.isSameText && !this.#isRenaming() && !isIndented(this.code);
  }

  /** Whether far more or less is inlined of a function that both builds call here, which brings numbers of its own. */
  #isInlinedOtherwise(): boolean {
    const [before, after] = SIDES.map((side) => this.#names.onLine(side, this.code[side]));
    return before.entries().some(([name, { size }]) => {
      const sizes = [size, after.get(name)?.size ?? size];
      return Math.max(...sizes) > (Math.min(...sizes) + MIN_INLINED) * MAX_GROWTH;
    });
  }

  #isRenaming(): boolean {
    return this.#names.hasRenamed(this.code.before) && this.hasCode("after") &&
      SIDES.every((side) => this.#lone[side].length === 0);
  }

  /** How many of the builds have marks that the other lacks. */
  #differs(marks: "columns" | "constants"): number {
    return SIDES.filter((side) => !this.code[side][marks].isSubsetOf(this.code[otherSide(side)][marks])).length;
  }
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

function numbersOf(code: LineCode): Set<number> {
  return new Set(NUMBERS.flatMap((marks) => [...code[marks]]));
}

function methodOf(callee: string): string {
  return callee.replace(/.*::/, "");
}

/** Whether a template is used with other types now, which changes its code wherever the edit is. */
function isOtherInstance({ before, after }: BySide<Definition>): boolean {
  const lost = before.instances.difference(after.instances);
  return before.written.bareName === after.written.bareName && !after.instances.isSubsetOf(before.instances) &&
    lost.values().some((name) => name.includes("<"));
}

/** A function's first and last lines make and remove its stack frame, which any edit of it may change. */
function isFrameLine({ written, entryLines, lines, lastLine }: Definition, line = 0): boolean {
  const isBare = (lines.get(line)?.columns.size ?? 0) <= 1;
  return lastLine > written.line && (line === written.line || (isBare && (entryLines.has(line) || line === lastLine)));
}
