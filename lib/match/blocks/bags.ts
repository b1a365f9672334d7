/** Tokens are told apart by so many bits, which is ample for the few in two blocks. */
const TOKEN_MASK = (1 << 16) - 1;
/** By token: how many of them one side of a comparison has to spare. Only the other side's tokens are kept right. */
const SPARE = new Int32Array(TOKEN_MASK + 1);

/** A bag of tokens for each block of a function, stored end to end. A token is a hash already. */
export class Bags {
  readonly #starts: readonly number[];
  readonly #tokens: Int32Array;

  constructor(starts: readonly number[], tokens: Int32Array) {
    this.#starts = starts;
    this.#tokens = tokens;
  }

  size(block: number): number {
    return this.#starts[block + 1] - this.#starts[block];
  }

  /** Twice what a block's bag shares with one of another function, over their sizes: 1 if they are equal. */
  dice(block: number, other: Bags, otherBlock: number): number {
    other.#clear(otherBlock);
    this.#give(block);
    return diceOf(other.#take(otherBlock), this.size(block) + other.size(otherBlock));
  }

  /** The same for the bags of several blocks together. */
  diceOfChains(blocks: readonly number[], other: Bags, otherBlocks: readonly number[]): number {
    let shared = 0;
    let size = 0;
    for (const block of otherBlocks) other.#clear(block);
    for (const block of blocks) {
      this.#give(block);
      size += this.size(block);
    }
    for (const block of otherBlocks) {
      shared += other.#take(block);
      size += other.size(block);
    }
    return diceOf(shared, size);
  }

  #clear(block: number): void {
    const tokens = this.#tokens;
    for (let at = this.#starts[block], end = this.#starts[block + 1]; at < end; at++) {
      SPARE[tokens[at] & TOKEN_MASK] = 0;
    }
  }

  #give(block: number): void {
    const tokens = this.#tokens;
    for (let at = this.#starts[block], end = this.#starts[block + 1]; at < end; at++) SPARE[tokens[at] & TOKEN_MASK]++;
  }

  /** Gives how many of the block's tokens there were to spare. */
  #take(block: number): number {
    const tokens = this.#tokens;
    let taken = 0;
    for (let at = this.#starts[block], end = this.#starts[block + 1]; at < end; at++) {
      taken += Number(SPARE[tokens[at] & TOKEN_MASK]-- > 0);
    }
    return taken;
  }
}

function diceOf(shared: number, size: number): number {
  return size === 0 ? 1 : 2 * shared / size;
}
