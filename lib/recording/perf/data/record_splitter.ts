import { ByteReader } from "../../../io/byte_reader.ts";
import { HotlensError } from "../../../io/error.ts";
import { wideNumber } from "./events.ts";

export const RECORD_HEADER_BYTES = 8;

/** A cursor on the records of a stream that comes in chunks. Only a record that two chunks share is copied. */
export class RecordSplitter {
  /** Holds the current record from `start` on. */
  bytes: Uint8Array = new Uint8Array(0);
  view: DataView = new DataView(this.bytes.buffer);
  start = 0;
  size = 0;
  type = 0;
  /** Where messages place the records of a compressed stream: at the record that held them. */
  fixedOffset: number | undefined;
  readonly #file: string;
  #chunk = this.bytes;
  #chunkView = this.view;
  #at = 0;
  /** The offset in the file of the next record. */
  #offset: number;
  #toSkip = 0;
  /** The size of a record has 16 bits. */
  readonly #shared = new Uint8Array(1 << 16);
  readonly #sharedView = new DataView(this.#shared.buffer);
  #sharedSize = 0;

  constructor(file: string, offset: number) {
    this.#file = file;
    this.#offset = offset;
  }

  /** Whether the stream would be cut short if it ended here. */
  get isInsideRecord(): boolean {
    return this.#sharedSize > 0 || this.#toSkip > 0;
  }

  get misc(): number {
    return this.view.getUint16(this.start + 4, true);
  }

  /** Call `next` until it is false before feeding the next chunk. */
  feed(chunk: Uint8Array): void {
    this.#chunk = chunk;
    this.#chunkView = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
    this.#at = 0;
  }

  next(): boolean {
    const at = this.#at;
    const left = this.#chunk.length - at;
    const view = this.#chunkView;
    if (this.isInsideRecord || left < RECORD_HEADER_BYTES) return this.#nextAcrossChunks();
    const size = view.getUint16(at + 6, true);
    if (size > left) return this.#nextAcrossChunks();
    this.#at = at + size;
    return this.#moveTo(this.#chunk, view, at, size);
  }

  /** Steps over data that follows the current record without being counted in its size. */
  skipPayload(size: number): void {
    this.#toSkip = size;
    this.#offset += size;
    this.size += size;
  }

  /** A reader on the current record, past its header. */
  body(what: string): ByteReader {
    const bytes = this.bytes.subarray(this.start, this.start + this.size);
    return new ByteReader(bytes, { file: this.#file, what, base: this.offset }).seek(RECORD_HEADER_BYTES);
  }

  /** Of the current record, in the file. */
  get offset(): number {
    return this.fixedOffset ?? this.#offset - this.size;
  }

  /** An error at the current record, to be thrown by the caller. */
  error(reason: string): HotlensError {
    return new HotlensError(reason, { file: this.#file, offset: this.offset });
  }

  #nextAcrossChunks(): boolean {
    if (this.#toSkip > 0) {
      const skipped = Math.min(this.#toSkip, this.#chunk.length - this.#at);
      this.#at += skipped;
      this.#toSkip -= skipped;
      return this.#toSkip === 0 && this.next();
    }
    if (!this.#collect(RECORD_HEADER_BYTES)) return false;
    const size = this.#sharedView.getUint16(6, true);
    if (!this.#collect(size)) return false;
    this.#sharedSize = 0;
    return this.#moveTo(this.#shared, this.#sharedView, 0, size);
  }

  /** Fills the shared record up to `size` bytes, if the chunk has that many. */
  #collect(size: number): boolean {
    const part = this.#chunk.subarray(this.#at, this.#at + Math.max(0, size - this.#sharedSize));
    this.#shared.set(part, this.#sharedSize);
    this.#sharedSize += part.length;
    this.#at += part.length;
    return this.#sharedSize >= size;
  }

  #moveTo(bytes: Uint8Array, view: DataView, start: number, size: number): true {
    this.bytes = bytes;
    this.view = view;
    this.start = start;
    this.size = size;
    this.type = view.getInt32(start, true);
    this.#offset += size;
    if (size < RECORD_HEADER_BYTES) throw this.error(`a record states a size of ${size} bytes, less than its header`);
    return true;
  }
}

/** The end of a field, which must lie within its record. */
export function fieldEnd(record: RecordSplitter, at: number, size: number): number {
  if (at + size <= record.start + record.size) return (at + size) | 0;
  throw record.error(
    `a sample of ${record.size} bytes is too short for its fields, which need ${at + size - record.start}`,
  );
}

export function lengthAt(record: RecordSplitter, at: number): number {
  fieldEnd(record, at, 8);
  return wideNumber(record.view, at);
}
