/** What was seen at places, as a column for each field. A place may come more than once; its counts add up. */
import { type Count, CountList } from "../io/count.ts";

class PlaceList {
  #places: Int32Array;
  length = 0;

  constructor(capacity = 16) {
    this.#places = new Int32Array(Math.max(capacity, 1));
  }

  at(index: number): number {
    return this.#places[index];
  }

  push(place: number): void {
    if (this.length === this.#places.length) {
      const grown = new Int32Array(this.length * 2);
      grown.set(this.#places);
      this.#places = grown;
    }
    this.#places[this.length++] = place;
  }
}

/** Plain samples. */
export class Points {
  readonly places: PlaceList = new PlaceList();
  readonly counts: CountList = new CountList();
  /** The sums of their periods; the counts again where there are none. */
  readonly weights: number[] = [];

  get length(): number {
    return this.places.length;
  }

  add(place: number, count: Count, weight: number = Number(count)): void {
    this.places.push(place);
    this.counts.push(count);
    this.weights.push(weight);
  }
}

/** Counted steps from one instruction to another: jumps, calls, and the fall-throughs between blocks. */
export class Jumps {
  readonly from: PlaceList;
  readonly to: PlaceList;
  readonly counts: CountList;

  constructor(capacity?: number) {
    this.from = new PlaceList(capacity);
    this.to = new PlaceList(capacity);
    this.counts = new CountList(capacity);
  }

  get length(): number {
    return this.from.length;
  }

  add(from: number, to: number, count: Count): void {
    this.from.push(from);
    this.to.push(to);
    this.counts.push(count);
  }
}

/** The end of a trace that has none. */
export const NO_END = 0;
/** For a trace's branch: only its straight part is known. */
export const FALL_THROUGH = 1;
/** The same, entered from outside its function. */
export const FROM_OUTSIDE = 2;
/** The same, entered by a return. */
export const FROM_RETURN = 3;

/**
 * What branch hardware records: a taken branch to `start`, and the range of straight code from there to `end`. Which
 * edges that range crosses, only the code can say.
 */
export class Traces {
  readonly branches: PlaceList = new PlaceList();
  readonly starts: PlaceList = new PlaceList();
  readonly ends: PlaceList = new PlaceList();
  readonly counts: CountList = new CountList();
  readonly mispredicts: CountList = new CountList();
  /** The branches that the recording declares to be returns. */
  readonly returns: Set<number> = new Set();

  get length(): number {
    return this.starts.length;
  }

  add(branch: number, start: number, end: number, count: Count, mispredicts: Count): void {
    this.branches.push(branch);
    this.starts.push(start);
    this.ends.push(end);
    this.counts.push(count);
    this.mispredicts.push(mispredicts);
  }
}
