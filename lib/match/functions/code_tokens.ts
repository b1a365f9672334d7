/** A function's code as a bag of tokens, and what each token is worth. */
import { Flow } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { SIDES } from "../../stats/sides.ts";
import type { Matching } from "./matching.ts";
import { isIncidental, operation, stringToken, token, valueToken } from "./tokens.ts";

/** Strings are counted this many times over. */
export const STRING_WEIGHT = 4;
let scratch = new Int32Array(1024);

/** The tokens of a function's code, in an array that the next call reuses: pairs of operations, values and strings. */
export function codeTokens(fn: BinaryFunction): Int32Array {
  const { code } = fn;
  if (scratch.length < code.length * (1 + STRING_WEIGHT)) {
    scratch = new Int32Array(code.length * (1 + STRING_WEIGHT) * 2);
  }
  let length = 0;
  for (let i = 0, previous = 0; i < code.length; i++) {
    if (isIncidental(code, i)) continue;
    const kind = operation(code, i);
    const value = valueToken(code, i);
    const text = value ? 0 : stringToken(fn, i);
    scratch[length++] = token(previous, kind);
    if (value) scratch[length++] = value;
    if (text) scratch.fill(text, length, length += STRING_WEIGHT);
    // What follows a jump depends on the layout.
    previous = code.flow(i) >= Flow.Branch ? 0 : kind;
  }
  return scratch.subarray(0, length);
}

const SLOT_MASK = (1 << 18) - 1;
/** So many functions of each build show how common a token is. */
const SAMPLE = 500;

/** Rare tokens weigh more. */
export class TokenWeights {
  /** By token, hashed: how many functions of the sample have it. */
  readonly #users = new Uint16Array(SLOT_MASK + 1);
  readonly #byUsers: Float32Array;

  constructor(matched: Matching) {
    const lastUser = new Uint16Array(SLOT_MASK + 1);
    let count = 0;
    for (const side of SIDES) {
      const { costs, binary } = matched[side];
      const pool = costs && costs.hot.length >= SAMPLE ? costs.hot.map((run) => run.function) : binary.all;
      for (let i = 0; i < pool.length; i += Math.ceil(pool.length / SAMPLE)) {
        this.#count(codeTokens(pool[i]), ++count, lastUser);
      }
    }
    this.#byUsers = Float32Array.from({ length: count + 1 }, (_, used) => Math.log(1 + count / (used + 2)));
  }

  of(token: number): number {
    return this.#byUsers[this.#users[token & SLOT_MASK]];
  }

  #count(tokens: Int32Array, user: number, lastUser: Uint16Array): void {
    for (let n = 0; n < tokens.length; n++) {
      const slot = tokens[n] & SLOT_MASK;
      if (lastUser[slot] !== user) this.#users[slot]++;
      lastUser[slot] = user;
    }
  }
}
