import { Flow, type Instructions, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { formatInstruction } from "../../binary/format_instruction.ts";
import { hex } from "../../io/count.ts";
import { hexBytes } from "../../io/text.ts";
import { commonLines, edits } from "../../io/text_diff.ts";
import type { References } from "./references.ts";

/** An instruction of a function that changed. */
export interface ComparedInstruction {
  /** The distance in bytes from the start of its function. */
  offset: number;
  /** Its encoding, in hex. */
  bytes: string;
  /** Its assembly, with the name of what it refers to. */
  text: string;
}

/** One line of two listings side by side. A side is `null` where only the other has an instruction. */
export interface InstructionPair {
  /** From the first file. */
  before: ComparedInstruction | null;
  /** From the second file. */
  after: ComparedInstruction | null;
  /** False for the lines of context. */
  differs: boolean;
}

const CONTEXT = 2;
const LISTED_LINES = 10;
/** Code that was overwritten in place can resemble its neighbours, most of all calls, which all have one hash. */
const CHANCE_PAIRS = 2;

/** The indexes of two instructions that stand side by side; -1 for a side that has none. */
type ListingLine = readonly [before: number, after: number];

/** The code of one function in two files. */
export class CodePair {
  readonly #before: BinaryFunction;
  readonly #after: BinaryFunction;
  readonly #references: References;
  #hasSwitch: boolean | undefined;

  constructor(before: BinaryFunction, after: BinaryFunction, references: References) {
    this.#before = before;
    this.#after = after;
    this.#references = references;
  }

  /** Whether all that differs is where things lie. */
  onlyMoved(): boolean {
    if (this.#before.size !== this.#after.size) return false;
    const a = this.#before.code;
    const b = this.#after.code;
    for (let i = 0; i < a.length; i++) if (a.size(i) !== b.size(i) || !this.#alike(i, i)) return false;
    return true;
  }

  /** The first run of differences, with some context. */
  firstDifferences(): InstructionPair[] {
    const a = this.#before.code;
    const b = this.#after.code;
    const partners = this.#align();
    const lines = linesOf(partners, b.length);
    const unpaired = new Set(Array(b.length).keys()).difference(new Set(partners));
    let differs = ([i, j]: ListingLine) => {
      if (i < 0 || j < 0 || partners[i] !== j) return true;
      const from = a.jumpTarget(i);
      const to = b.jumpTarget(j);
      if (from < 0 || to < 0) return !this.#alike(i, j);
      // A jump over inserted code has another distance, and is still the same jump.
      return partners[from] !== to && partners[from] >= 0 && !unpaired.has(to);
    };
    // All that is left is an encoding, such as the reach of a jump.
    if (!lines.some(differs)) differs = ([i, j]) => a.size(i) !== b.size(j) || !this.#alike(i, j);
    const start = Math.max(0, lines.findIndex(differs) - CONTEXT);
    const window = lines.slice(start, start + LISTED_LINES);
    return window.slice(0, window.findLastIndex(differs) + 1 + CONTEXT).map((line) => ({
      before: shown(this.#before, line[0]),
      after: shown(this.#after, line[1]),
      differs: differs(line),
    }));
  }

  #alike(i: number, j: number): boolean {
    const a = this.#before.code;
    const b = this.#after.code;
    if (a.hash(i) !== b.hash(j) || a.operand(i) !== b.operand(j)) return false;
    if (a.operand(i) >= Operand.Address) {
      this.#hasSwitch ??= Array(a.length).keys().some((index) => a.flow(index) === Flow.IndirectJump);
      if (!this.#references.same(a.value(i), b.value(j), this.#hasSwitch)) return false;
      if (a.value(i) !== b.value(j)) return true;
    }
    // The hash leaves out pages, offsets of thread-local data and a jump's prefixes. Only a move excuses a change there.
    if (!this.#references.layoutIsFixed || a.address(i) !== b.address(j)) return true;
    const other = encoding(this.#after, j);
    return encoding(this.#before, i).every((byte, at) => byte === other[at]);
  }

  /** For each instruction of the first, the index of the same one in the second, or -1. */
  #align(): Int32Array {
    const a = this.#before.code;
    const b = this.#after.code;
    const shift = this.#after.start - this.#before.start;
    const hashes = (code: Instructions) => Array.from({ length: code.length }, (_, i) => `${code.hash(i)}`);
    const best = commonLines(hashes(a), hashes(b));
    if (this.#before.size !== this.#after.size) return best;
    const inPlace = best.map((_, i) => b.indexAt(a.address(i) + shift))
      .map((j, i) => j >= 0 && a.hash(i) === b.hash(j) ? j : -1);
    const pairs = (partners: Int32Array) => partners.filter((j) => j >= 0).length;
    return pairs(inPlace) >= pairs(best) - CHANCE_PAIRS ? inPlace : best;
  }
}

function linesOf(partners: Int32Array, afterLength: number): ListingLine[] {
  const lines: ListingLine[] = [];
  let next = 0;
  const addCommon = (end: number) => {
    for (; next < end; next++) lines.push([next, partners[next]]);
  };
  for (const { beforeStart, beforeEnd, afterStart, afterEnd } of edits(partners, afterLength)) {
    addCommon(beforeStart);
    for (let i = beforeStart, j = afterStart; i < beforeEnd || j < afterEnd; i++, j++) {
      lines.push([i < beforeEnd ? i : -1, j < afterEnd ? j : -1]);
    }
    next = beforeEnd;
  }
  addCommon(partners.length);
  return lines;
}

function encoding({ code, binary }: BinaryFunction, index: number): Uint8Array {
  const start = code.fileOffset(index);
  return binary.image.bytes.subarray(start, start + code.size(index));
}

function shown(fn: BinaryFunction, index: number): ComparedInstruction | null {
  if (index < 0) return null;
  const offset = (of: number) => fn.code.address(of) - fn.start;
  const text = formatInstruction(fn, index, (target) => `+${hex(offset(target))}`);
  return { offset: offset(index), bytes: hexBytes(encoding(fn, index)), text };
}
