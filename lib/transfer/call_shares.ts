import type { Arena } from "./flow/arena.ts";

/** In place of the address of a callee that is not in the binary. */
export const OUTSIDE_BINARY = 0;

/** The calls from one instruction to one address. */
export interface CallShare {
  /** That of its block. */
  readonly node: number;
  /** Whether it is a jump, which is made only as often as the flow leaves the function there. */
  readonly isJump: boolean;
  readonly from: number;
  readonly to: number;
  /** An id, or `NO_CALLEE` for a call that leaves the binary. */
  readonly callee: number;
  /** Of the times that the instruction is passed. */
  readonly share: number;
  /** How many calls that makes, before the flow is scaled. */
  readonly count: number;
}

const FIELDS = 7;

/** A list of `CallShare`s, packed: a large program has too many to keep an object for each. */
export class CallShares {
  readonly length: number;
  readonly #fields: Float64Array;

  constructor(calls: readonly CallShare[], arena: Arena) {
    const fields = this.#fields = arena.floats(calls.length * FIELDS);
    this.length = calls.length;
    let at = 0;
    for (const { node, isJump, from, to, callee, share, count } of calls) {
      fields[at++] = node;
      fields[at++] = Number(isJump);
      fields[at++] = from;
      fields[at++] = to;
      fields[at++] = callee;
      fields[at++] = share;
      fields[at++] = count;
    }
  }

  at(index: number): CallShare {
    const fields = this.#fields;
    let at = index * FIELDS;
    return {
      node: fields[at++] | 0,
      isJump: fields[at++] === 1,
      from: fields[at++],
      to: fields[at++],
      callee: fields[at++] | 0,
      share: fields[at++],
      count: fields[at++],
    };
  }
}
