import { lastIndexAtMost } from "../io/search.ts";

/** Addresses from `start` up to, but not including, `end`. */
export interface AddressRange {
  start: number;
  end: number;
}

/** Up to this many ranges, looking through them is cheaper than building an index. */
const FEW_RANGES = 12;
/** And so it is for this many lookups, which is more than most inlined calls get. */
const FEW_LOOKUPS = 16;

/** Finds the range that holds an address. Where ranges overlap, the earliest in the list wins. */
export class AddressMap<Range extends AddressRange> {
  readonly #ranges: readonly Range[];
  #pieces: Pieces | undefined;
  #lookups = 0;

  constructor(ranges: readonly Range[]) {
    this.#ranges = ranges;
  }

  get(address: number): Range | undefined {
    const ranges = this.#ranges;
    if (ranges.length > FEW_RANGES && (this.#pieces || ++this.#lookups > FEW_LOOKUPS)) {
      this.#pieces ??= cutIntoPieces(ranges);
      const piece = lastIndexAtMost(this.#pieces.bounds, address);
      const winner = piece < 0 ? -1 : this.#pieces.winners[piece];
      return winner < 0 ? undefined : ranges[winner];
    }
    for (let i = 0; i < ranges.length; i++) if (address >= ranges[i].start && address < ranges[i].end) return ranges[i];
    return undefined;
  }
}

/** Every start and end, in order, cuts the address space into pieces. Each has the index of its winner, or -1. */
interface Pieces {
  bounds: Float64Array;
  winners: Int32Array;
}

function cutIntoPieces(ranges: readonly AddressRange[]): Pieces {
  const bounds = new Float64Array(2 * ranges.length);
  const winners = new Int32Array(bounds.length).fill(-1);
  for (let i = 0; i < ranges.length; i++) {
    bounds[2 * i] = ranges[i].start;
    bounds[2 * i + 1] = ranges[i].end;
  }
  bounds.sort();
  // Taken pieces point past themselves, so that many overlaps do not make the work quadratic.
  const next = new Int32Array(bounds.length + 1);
  for (let piece = 0; piece < next.length; piece++) next[piece] = piece;
  const firstFree = (piece: number) => {
    while (next[piece] !== piece) piece = next[piece] = next[next[piece]];
    return piece;
  };
  for (let i = 0; i < ranges.length; i++) {
    const last = lastIndexAtMost(bounds, ranges[i].end);
    for (let piece = firstFree(lastIndexAtMost(bounds, ranges[i].start)); piece < last; piece = firstFree(piece)) {
      winners[piece] = i;
      next[piece] = piece + 1;
    }
  }
  return { bounds, winners };
}
