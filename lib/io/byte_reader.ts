import { type Count, MAX_U64, toCount, wideNumber } from "./count.ts";
import { HotlensError } from "./error.ts";
import { decodeText } from "./text.ts";

export interface ByteReaderOptions {
  file?: string;
  /** What these bytes are, for messages: "the name table". */
  what?: string;
  /** The offset of the first byte in the file. */
  base?: number;
  bigEndian?: boolean;
}

/** A cursor on bytes. Reading past the end throws a `HotlensError` with the file and the offset. */
export class ByteReader {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  position = 0;
  readonly #options: ByteReaderOptions;
  readonly #little: boolean;

  constructor(bytes: Uint8Array, options: ByteReaderOptions = {}) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#options = options;
    this.#little = !options.bigEndian;
  }

  get remaining(): number {
    return this.bytes.length - this.position;
  }

  /** An error at `position`, to be thrown by the caller. */
  error(reason: string, position: number = this.position): HotlensError {
    return new HotlensError(reason, { file: this.#options.file, offset: (this.#options.base ?? 0) + position });
  }

  /** Steps over `size` bytes and returns where they start. */
  skip(size: Count): number {
    const at = this.position;
    if (!(size >= 0 && size <= this.bytes.length - at)) throw this.#cutShort(size);
    this.position = at + (size as number);
    return at;
  }

  seek(position: Count): this {
    if (!(position >= 0 && position <= this.bytes.length)) {
      throw this.error(`offset ${position} lies outside ${this.#what}, which has ${this.bytes.length} bytes`);
    }
    this.position = position as number;
    return this;
  }

  u8(): number {
    return this.bytes[this.skip(1)];
  }

  u16(): number {
    return this.view.getUint16(this.skip(2), this.#little);
  }

  u32(): number {
    return this.view.getUint32(this.skip(4), this.#little);
  }

  i32(): number {
    return this.view.getInt32(this.skip(4), this.#little);
  }

  /** Exact: a `bigint` above 2^53. */
  u64(): Count {
    const at = this.skip(8);
    const little = this.#little;
    const high = this.view.getUint32(little ? at + 4 : at, little);
    if (high >= 2 ** 21) return this.view.getBigUint64(at, little);
    return wideNumber(high, this.view.getUint32(little ? at : at + 4, little));
  }

  /** Always a `bigint`, for hashes and flags. */
  bigU64(): bigint {
    return this.view.getBigUint64(this.skip(8), this.#little);
  }

  /** Unsigned LEB128, exact to 64 bits. */
  uleb(): Count {
    const { bytes } = this;
    let at = this.position;
    let value = 0;
    for (let scale = 1; scale <= 2 ** 42 && at < bytes.length; scale *= 128) {
      const byte = bytes[at++];
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) {
        this.position = at;
        return value;
      }
    }
    return this.#longUleb();
  }

  #longUleb(): Count {
    const start = this.position;
    let value = 0n;
    for (let shift = 0n; shift < 128n; shift += 7n) {
      const byte = this.u8();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80 && value <= MAX_U64) return toCount(value);
      if (byte < 0x80) break;
    }
    throw this.error(`a number in ${this.#what} does not fit in 64 bits`, start);
  }

  /** Signed LEB128, rounded beyond 2^53. */
  sleb(): number {
    let value = 0;
    let scale = 1;
    let byte;
    do {
      byte = this.u8();
      value += (byte < 0x80 && byte & 0x40 ? byte - 0x80 : byte & 0x7f) * scale;
      scale *= 128;
    } while (byte >= 0x80);
    return value;
  }

  /** A view of the next `size` bytes. */
  take(size: Count): Uint8Array {
    return this.bytes.subarray(this.skip(size), this.position);
  }

  /** A reader for the next `size` bytes, whose errors keep their place in the file. */
  section(size: Count, what: string): ByteReader {
    if (size > this.remaining) throw this.#cutShort(size, what);
    const base = (this.#options.base ?? 0) + this.position;
    return new ByteReader(this.take(size), { ...this.#options, what, base });
  }

  /** Steps over a NUL-terminated string and returns where its NUL is. */
  skipString(): number {
    const end = this.bytes.indexOf(0, this.position);
    if (end < 0) throw this.error(`${this.#what} is cut short: a string has no end`);
    this.position = end + 1;
    return end;
  }

  /** A NUL-terminated string. */
  string(): string {
    return decodeText(this.bytes, this.position, this.skipString());
  }

  /** Checks a length field before anything is allocated for it: `count` items of `size` bytes or more must fit. */
  checkedCount(count: Count, size: number, what: string): number {
    if (Number(count) * size <= this.remaining) return Number(count);
    throw this.error(`${count} ${what} cannot fit in the ${this.remaining} bytes left of ${this.#what}`);
  }

  get #what(): string {
    return this.#options.what ?? "the file";
  }

  #cutShort(size: Count, what: string = this.#what): HotlensError {
    return this.error(`${what} is cut short: expected ${size} more bytes, found ${this.remaining}`);
  }
}
