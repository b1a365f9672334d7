import { HotlensError } from "./error.ts";
import { MAX_LINE_BYTES } from "./limits.ts";
import { concatBytes, decodeText } from "./text.ts";

export const TAB = 9;
export const LINE_FEED = 10;
export const CARRIAGE_RETURN = 13;
export const SPACE = 32;

/**
 * A cursor on the lines of a text, as byte ranges. A line ends at LF, CRLF or CR, and at the CRCRLF of a text that
 * was converted twice. `start..end` leaves out the line break and trailing white space.
 */
export class LineReader {
  readonly bytes: Uint8Array;
  readonly file: string | undefined;
  start = 0;
  end = 0;
  /** Of the current line, counted from 1. */
  number: number;
  readonly #words: DataView;
  #next = 0;

  constructor(bytes: Uint8Array, file?: string, linesBefore = 0) {
    this.bytes = bytes;
    this.#words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.file = file;
    this.number = linesBefore;
  }

  /** Moves to the next line that is not blank; false at the end. */
  next(): boolean {
    while (this.nextOrBlank()) if (this.end > this.start) return true;
    return false;
  }

  /** Moves to the next line, for formats in which a blank one has a meaning; false at the end. */
  nextOrBlank(): boolean {
    const { bytes } = this;
    const start = this.#next;
    if (start >= bytes.length) return false;
    let end = this.#findBreak(start);
    this.#next = end + breakLength(bytes, end);
    this.number++;
    if (end - start > MAX_LINE_BYTES) throw lineTooLong(this.file, this.number);
    while (end > start && (bytes[end - 1] === SPACE || bytes[end - 1] === TAB)) end--;
    this.start = start;
    this.end = end;
    return true;
  }

  /** Where the next line starts. */
  get nextStart(): number {
    return this.#next;
  }

  /** Passes the next line, which the caller has read up to the start of the one after it. */
  skipLine(to: number): void {
    this.#next = to;
    this.number++;
  }

  /** Whether the text ends in this line without a line break, as a file that was cut short does. */
  get unterminated(): boolean {
    return this.#next > this.bytes.length;
  }

  text(): string {
    return decodeText(this.bytes, this.start, this.end);
  }

  /** An error at the current line, to be thrown by the caller. */
  error(reason: string): HotlensError {
    return new HotlensError(reason, { file: this.file, line: this.number });
  }

  /** The place of the next CR or LF, or the end. */
  #findBreak(at: number): number {
    const { bytes } = this;
    const words = this.#words;
    const { length } = bytes;
    for (; at < length; at++) {
      // Four bytes at a time, while none of them is below 14, which beats even a single `indexOf`.
      for (; at + 4 < length; at += 4) {
        const word = words.getInt32(at, true);
        const low = (word - 0x0e0e0e0e) & ~word & 0x80808080;
        if (low === 0) continue;
        at += (31 - Math.clz32(low & -low)) >> 3;
        break;
      }
      if (bytes[at] === LINE_FEED || bytes[at] === CARRIAGE_RETURN) return at;
    }
    return length;
  }
}

function breakLength(bytes: Uint8Array, at: number): number {
  if (at + 1 >= bytes.length || bytes[at] === LINE_FEED) return 1;
  if (bytes[at + 1] === LINE_FEED) return 2;
  return bytes[at + 1] === CARRIAGE_RETURN && bytes[at + 2] === LINE_FEED ? 3 : 1;
}

/** The lines of a string, such as the start of a file, ended as `LineReader` ends them. */
export function splitLines(text: string): string[] {
  return text.split(/\r{0,2}\n|\r/);
}

export function countLines(bytes: Uint8Array): number {
  const lines = new LineReader(bytes);
  while (lines.nextOrBlank());
  return lines.number;
}

/** Where the last whole line of a chunk ends, or 0. A CR at its end does not count, since an LF may follow. */
export function afterLastBreak(chunk: Uint8Array): number {
  return 1 +
    chunk.findLastIndex((byte, at) => byte === LINE_FEED || (byte === CARRIAGE_RETURN && at < chunk.length - 2));
}

/**
 * Streams a text as readers that each hold whole lines, with numbers running on. Read each to its end before asking
 * for the next, whose bytes may take its place.
 */
export async function* streamLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  file?: string,
  linesBefore = 0,
): AsyncGenerator<LineReader> {
  let pending: Uint8Array[] = [];
  let pendingSize = 0;
  for await (const chunk of chunks) {
    const last = afterLastBreak(chunk);
    if (last > 0) {
      const first = pendingSize > 0 ? chunk.indexOf(LINE_FEED) + 1 || last : 0;
      for (const bytes of [concatBytes([...pending, chunk.subarray(0, first)]), chunk.subarray(first, last)]) {
        const lines = new LineReader(bytes, file, linesBefore);
        if (bytes.length > 0) yield lines;
        linesBefore = lines.number;
      }
      pending = [];
      pendingSize = 0;
    }
    if (last < chunk.length) pending.push(chunk.slice(last));
    pendingSize += chunk.length - last;
    if (pendingSize > MAX_LINE_BYTES) throw lineTooLong(file, linesBefore + 1);
  }
  if (pendingSize > 0) yield new LineReader(concatBytes(pending), file, linesBefore);
}

export function lineTooLong(file: string | undefined, line: number): HotlensError {
  return new HotlensError(`the line is longer than the limit of ${MAX_LINE_BYTES / 2 ** 20} MiB`, { file, line });
}
