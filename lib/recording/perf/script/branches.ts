import { DIGITS } from "../../../io/count.ts";
import { BRANCH_WORDS, FLAGS, FROM, MISPREDICTED, PREDICTED, TO } from "../stream/records.ts";

const SPACE = 32;
const OPEN = 40;
const CLOSE = 41;
const DASH = 45;
const SLASH = 47;
const ZERO = 48;
const LETTER_M = 77;
const LETTER_P = 80;
const LETTER_X = 120;

/** Where a line's first branch starts, or `end`. A branch is `0xFROM/0xTO/P/-/-/0/`, perhaps with files in brackets. */
export function findBranches(bytes: Uint8Array, start: number, end: number): number {
  for (let at = start; at + 3 < end; at++) {
    if (bytes[at + 1] !== LETTER_X || bytes[at] !== ZERO || (at > start && bytes[at - 1] > SPACE)) continue;
    let after = at + 2;
    while (after < end && DIGITS[bytes[after]] < 16) after++;
    if (after < end && (bytes[after] === SLASH || bytes[after] === OPEN)) return at;
  }
  return end;
}

/** The branch entries of one line of script text, in the layout of perf.data. */
export class ScriptBranches {
  words: Int32Array = new Int32Array(64 * BRANCH_WORDS);
  count = 0;

  /** Reads the entries from `at` on. Returns where a malformed one starts, or -1. */
  read(bytes: Uint8Array, at: number, end: number): number {
    this.count = 0;
    // Other fields may follow the last entry.
    while (at < end && bytes[at] === ZERO) {
      const entry = at;
      const word = this.count * BRANCH_WORDS;
      if (word === this.words.length) this.#grow();
      at = this.#readAddress(bytes, at, end, word + FROM);
      at = this.#readAddress(bytes, at, end, word + TO);
      const flag = bytes[at];
      if (at >= end || (flag !== LETTER_P && flag !== LETTER_M && flag !== DASH)) return entry;
      this.words[word + FLAGS] = flag === LETTER_M ? MISPREDICTED : flag === LETTER_P ? PREDICTED : 0;
      this.count++;
      while (at < end && bytes[at] > SPACE) at++;
      while (at < end && bytes[at] <= SPACE) at++;
    }
    return -1;
  }

  /** Returns where the next field starts, or `end` if this one is malformed. */
  #readAddress(bytes: Uint8Array, at: number, end: number, word: number): number {
    if (at + 3 >= end || bytes[at] !== ZERO || bytes[at + 1] !== LETTER_X) return end;
    const first = at += 2;
    let low = 0;
    let high = 0;
    for (let digit; at < end && (digit = DIGITS[bytes[at]]) < 16; at++) {
      high = high << 4 | low >>> 28;
      low = low << 4 | digit;
    }
    if (at === first || at - first > 16) return end;
    this.words[word] = low;
    this.words[word + 1] = high;
    if (bytes[at] === OPEN) { while (at < end && !(bytes[at] === SLASH && bytes[at - 1] === CLOSE)) at++; }
    return at < end && bytes[at] === SLASH ? at + 1 : end;
  }

  #grow(): void {
    const words = new Int32Array(this.words.length * 2);
    words.set(this.words);
    this.words = words;
  }
}
