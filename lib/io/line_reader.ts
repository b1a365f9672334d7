import { HotlensError } from "./error.ts";
import { MAX_LINE_BYTES } from "./limits.ts";
import { concatBytes, decodeText } from "./text.ts";

const NEWLINE = 10;

/**
 * A cursor on the lines of a text, as byte ranges. `start..end` leaves out the line break and trailing white space, so
 * CRLF and trailing spaces need no further thought.
 */
export class LineReader {
  readonly bytes: Uint8Array;
  readonly file: string | undefined;
  start = 0;
  end = 0;
  /** Of the current line, counted from 1. */
  number: number;
  #next = 0;

  constructor(bytes: Uint8Array, file?: string, linesBefore = 0) {
    this.bytes = bytes;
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
    let end = bytes.indexOf(NEWLINE, start);
    if (end < 0) end = bytes.length;
    this.#next = end + 1;
    this.number++;
    if (end - start > MAX_LINE_BYTES) throw lineTooLong(this.file, this.number);
    while (end > start && (bytes[end - 1] === 32 || bytes[end - 1] === 13 || bytes[end - 1] === 9)) end--;
    this.start = start;
    this.end = end;
    return true;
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
    const last = chunk.lastIndexOf(NEWLINE) + 1;
    if (last > 0) {
      const first = pendingSize > 0 ? chunk.indexOf(NEWLINE) + 1 : 0;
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
