/**
 * Arrays for the work on one function. A fit needs dozens, and a large program has thousands of fits, so they are all cut
 * from the same memory, which stays in the processor's cache.
 */
import { Arena } from "./arena.ts";

const SCRATCH = new Arena();

/** Begins the work on another function, and so ends the life of all arrays from here. */
export function clearScratch(): void {
  SCRATCH.clear();
}

/** Zeros, until the next `clearScratch`. */
export function floats(length: number): Float64Array {
  return SCRATCH.floats(length);
}

/** The same for whole numbers. */
export function integers(length: number): Int32Array {
  return SCRATCH.integers(length);
}

export function copyOf(values: Float64Array): Float64Array {
  const copy = floats(values.length);
  copy.set(values);
  return copy;
}

/** A growing list in scratch memory. */
export class IntegerList {
  /** Longer than the list, and replaced as that grows. */
  items: Int32Array;
  length = 0;

  constructor(capacity: number) {
    this.items = integers(capacity + 1);
  }

  push(value: number): void {
    if (this.length === this.items.length) this.#grow();
    this.items[this.length++] = value;
  }

  #grow(): void {
    const grown = integers(this.length * 2);
    grown.set(this.items);
    this.items = grown;
  }
}

/** A set of blocks in scratch memory, in the order in which they were added. */
export class BlockSet {
  length = 0;
  readonly #blocks: Int32Array;
  readonly #isIn: Int32Array;

  constructor(blockCount: number) {
    this.#blocks = integers(blockCount);
    this.#isIn = integers(blockCount);
  }

  add(block: number): void {
    if (this.has(block)) return;
    this.#isIn[block] = 1;
    this.#blocks[this.length++] = block;
  }

  addAll(other: BlockSet): void {
    for (let n = 0; n < other.length; n++) this.add(other.at(n));
  }

  without(other: BlockSet): BlockSet {
    const rest = new BlockSet(this.#isIn.length);
    for (let n = 0; n < this.length; n++) if (!other.has(this.at(n))) rest.add(this.at(n));
    return rest;
  }

  has(block: number): boolean {
    return this.#isIn[block] === 1;
  }

  at(n: number): number {
    return this.#blocks[n];
  }
}
