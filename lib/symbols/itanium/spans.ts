import { MALFORMED } from "./nodes.ts";

/** A stretch of a demangled name that the mangling may refer to again. */
export type TextSpan = number;

/** What may be done with the text of a type. */
export enum Shape {
  /** A class or an enumeration. */
  Name,
  /** Any other that `*`, `&` or `const` can simply follow. */
  Simple,
  LvalueReference,
  RvalueReference,
  /** More goes in front of its dimension. */
  Array,
  /** It can only be repeated as it is, like `void (*)(int)`. */
  Closed,
  /** The same for an lvalue reference, like `char (&) [4]`. */
  ClosedReference,
  /** It is nowhere in the text, like the `void (int)` of that pointer. */
  Unwritten,
}

/** Whether nothing can simply follow it. */
export function isClosed(shape: Shape): boolean {
  return shape === Shape.Array || shape === Shape.Closed || shape === Shape.ClosedReference;
}

/** Enough for nearly all names, and too few to reach the limit on a tree's height. */
const MAX_SPANS = 256;

/** The spans of one name. */
export class Spans {
  length = 0;
  readonly #starts = new Int32Array(MAX_SPANS);
  readonly #ends = new Int32Array(MAX_SPANS);
  readonly #shapes = new Uint8Array(MAX_SPANS);

  add(start: number, end: number, shape: Shape): TextSpan {
    if (this.length === MAX_SPANS) throw MALFORMED;
    this.#starts[this.length] = start;
    this.#ends[this.length] = end;
    this.#shapes[this.length] = shape;
    return this.length++;
  }

  start(span: TextSpan): number {
    return this.#starts[span];
  }

  end(span: TextSpan): number {
    return this.#ends[span];
  }

  shape(span: TextSpan): Shape {
    return this.#shapes[span];
  }

  /** Notes that the spans from `first` on are no longer in the text. */
  unwrite(first: TextSpan): void {
    for (let span = first; span < this.length; span++) this.#shapes[span] = Shape.Unwritten;
  }

  /** Follows `TextBuffer.rotate` of a text that ends at `end`. */
  rotate(start: number, middle: number, end: number): void {
    for (let span = 0; span < this.length; span++) {
      if (this.#starts[span] < start) continue;
      const shift = this.#starts[span] < middle ? end - middle : start - middle;
      this.#starts[span] += shift;
      this.#ends[span] += shift;
    }
  }
}
