import { ByteWriter } from "../io/byte_writer.ts";
import { sameBytes, viewOf } from "../io/same_bytes.ts";
import { decodeText } from "../io/text.ts";

/** Symbols in order, as ranges of bytes. Most are parsed, compared and written without ever being strings. */
export class SymbolBytes {
  readonly pool: Uint8Array;
  readonly view: DataView;
  readonly #bounds: readonly number[];

  /** `bounds` has the start and the end of each symbol. */
  constructor(pool: Uint8Array, bounds: readonly number[]) {
    this.pool = pool;
    this.view = viewOf(pool);
    this.#bounds = bounds;
  }

  static of(symbols: Iterable<string>): SymbolBytes {
    const pool = new ByteWriter();
    const bounds = [];
    for (const symbol of symbols) bounds.push(pool.length, pool.text(symbol).length);
    return new SymbolBytes(pool.finish(), bounds);
  }

  get length(): number {
    return this.#bounds.length / 2;
  }

  start(index: number): number {
    return this.#bounds[2 * index];
  }

  end(index: number): number {
    return this.#bounds[2 * index + 1];
  }

  bytes(index: number): Uint8Array {
    return this.pool.subarray(this.start(index), this.end(index));
  }

  name(index: number): string {
    return decodeText(this.pool, this.start(index), this.end(index));
  }

  names(): string[] {
    return Array.from({ length: this.length }, (_, index) => this.name(index));
  }

  equals(index: number, other: SymbolBytes, otherIndex: number): boolean {
    const length = this.end(index) - this.start(index);
    return other.end(otherIndex) - other.start(otherIndex) === length &&
      sameBytes(this.view, this.start(index), other.view, other.start(otherIndex), length);
  }
}
