/** Addresses from `start` up to, but not including, `end`. */
export interface AddressRange {
  start: number;
  end: number;
}

/** The index of the last of `sorted[low..high]` that is at most `value`, or `low - 1`. */
export function lastAtMost(sorted: ArrayLike<number>, value: number, low = 0, high: number = sorted.length): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Finds the range that holds an address. Where ranges overlap, the earliest in the list wins. */
export class AddressMap<Range extends AddressRange> {
  /** Every start and end, in order. They cut the address space into pieces, each of which has one winner or none. */
  readonly #bounds: Float64Array;
  readonly #winners: (Range | undefined)[];

  constructor(ranges: readonly Range[]) {
    const bounds = this.#bounds = new Float64Array(2 * ranges.length);
    ranges.forEach(({ start, end }, i) => {
      bounds[2 * i] = start;
      bounds[2 * i + 1] = end;
    });
    bounds.sort();
    this.#winners = new Array(bounds.length).fill(undefined);
    // Taken pieces point past themselves, so that deep nesting does not make the work quadratic.
    const next = new Int32Array(bounds.length + 1);
    for (let piece = 0; piece < next.length; piece++) next[piece] = piece;
    const firstFree = (piece: number) => {
      while (next[piece] !== piece) piece = next[piece] = next[next[piece]];
      return piece;
    };
    for (const range of ranges) {
      const last = lastAtMost(bounds, range.end);
      for (let piece = firstFree(lastAtMost(bounds, range.start)); piece < last; piece = firstFree(piece)) {
        this.#winners[piece] = range;
        next[piece] = piece + 1;
      }
    }
  }

  get(address: number): Range | undefined {
    const piece = lastAtMost(this.#bounds, address);
    return piece < 0 ? undefined : this.#winners[piece];
  }
}
