/** A list longer than this, such as the cases of a switch, is searched through an index. */
const MAX_SCANNED = 16;

/**
 * A list of numbers for each block, stored end to end. The items of a block's list are `items[starts[block]]` up to
 * `items[starts[block + 1]]`.
 */
export class BlockLists {
  readonly starts: readonly number[];
  readonly items: readonly number[];
  #indexes: Map<number, Map<number, number>> | undefined;

  constructor(starts: readonly number[], items: readonly number[]) {
    this.starts = starts;
    this.items = items;
  }

  /** For each block, the indexes at which `blocks` has it, in order. */
  static grouped(blockCount: number, blocks: readonly number[]): BlockLists {
    const starts = new Array<number>(blockCount + 1).fill(0);
    const sorted = new Array<number>(blocks.length).fill(0);
    for (let n = 0; n < blocks.length; n++) starts[blocks[n]]++;
    for (let block = 1; block <= blockCount; block++) starts[block] += starts[block - 1];
    for (let n = blocks.length - 1; n >= 0; n--) sorted[--starts[blocks[n]]] = n;
    return new BlockLists(starts, sorted);
  }

  length(block: number): number {
    return this.starts[block + 1] - this.starts[block];
  }

  /** A copy of a block's list. */
  of(block: number): number[] {
    return this.items.slice(this.starts[block], this.starts[block + 1]);
  }

  /** Where an item first is in a block's list, or -1. */
  indexOf(block: number, item: number): number {
    const start = this.starts[block];
    const end = this.starts[block + 1];
    if (end - start > MAX_SCANNED) return this.#indexOf(block).get(item) ?? -1;
    for (let at = start; at < end; at++) if (this.items[at] === item) return at - start;
    return -1;
  }

  has(block: number, item: number): boolean {
    return this.indexOf(block, item) >= 0;
  }

  #indexOf(block: number): Map<number, number> {
    return (this.#indexes ??= new Map()).getOrInsertComputed(
      block,
      () => new Map(this.of(block).map((item, index) => [item, index] as const).reverse()),
    );
  }
}
