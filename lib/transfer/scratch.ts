/**
 * Arrays for the work on one function. A fit needs dozens, and a large program has thousands of fits, so they are all cut
 * from the same memory, which stays in the processor's cache.
 */

const MEMORY = new Uint8Array(4 << 20);
let used = 0;

/** Begins the work on another function, and so ends the life of all arrays from here. */
export function clearScratch(): void {
  MEMORY.fill(0, 0, used);
  used = 0;
}

/** Where so many bytes of zeros start; -1 if there is no room. */
function reserve(size: number): number {
  const start = used;
  if (start + size > MEMORY.length) return -1;
  used += (size + 7) & ~7;
  return start;
}

/** Zeros, until the next `clearScratch`. */
export function floats(length: number): Float64Array {
  const start = reserve(length * Float64Array.BYTES_PER_ELEMENT);
  return start < 0 ? new Float64Array(length) : new Float64Array(MEMORY.buffer, start, length);
}

/** The same for whole numbers. */
export function integers(length: number): Int32Array {
  const start = reserve(length * Int32Array.BYTES_PER_ELEMENT);
  return start < 0 ? new Int32Array(length) : new Int32Array(MEMORY.buffer, start, length);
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

  has(block: number): boolean {
    return this.#isIn[block] === 1;
  }

  at(n: number): number {
    return this.#blocks[n];
  }
}
