import { DIGITS } from "../../io/count.ts";
import { MAX_LINE_BYTES } from "../../io/limits.ts";
import { CARRIAGE_RETURN, LINE_FEED, type LineReader, SPACE } from "../../io/line_reader.ts";
import type { NameTable } from "../../io/name_table.ts";
import { sameBytes, viewOf } from "../../io/same_bytes.ts";
import { type RecordList, type Site, siteOf } from "./record_list.ts";

const ZERO = 48;
const LAST_BRANCH_KIND = 2;
/** A number of more digits may not be exact. */
const MAX_DIGITS = 13;
/** In place of a field: the line is not as tools write it. */
const UNUSUAL = -1;

/**
 * Reads the branches of an fdata text that are written as tools write them: single spaces, no escapes, small numbers
 * and LF or CRLF. It looks at each byte once, and leaves any other line, right or wrong, to the full reader.
 */
export class UsualBranches {
  readonly #lines: LineReader;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #names: NameTable;
  #at = 0;
  /** The last record's first name. Most names repeat it, and comparing is cheaper than scanning and hashing. */
  #recentStart = 0;
  #recentLength = 0;
  #recentId = 0;

  constructor(lines: LineReader, names: NameTable) {
    this.#lines = lines;
    this.#bytes = lines.bytes;
    this.#view = viewOf(lines.bytes);
    this.#names = names;
  }

  /** Takes lines for as long as they are usual. */
  readInto(records: RecordList): void {
    const lines = this.#lines;
    for (let start; (start = this.#at = lines.nextStart) < this.#bytes.length; lines.skipLine(this.#at)) {
      const from = this.#site(true);
      const fromOffset = from === UNUSUAL ? UNUSUAL : this.#number(16, SPACE);
      const to = fromOffset === UNUSUAL ? UNUSUAL : this.#site(false);
      const toOffset = to === UNUSUAL ? UNUSUAL : this.#number(16, SPACE);
      const mispredicts = toOffset === UNUSUAL ? UNUSUAL : this.#number(10, SPACE);
      const count = mispredicts === UNUSUAL ? UNUSUAL : this.#number(10, LINE_FEED);
      if (count === UNUSUAL || this.#at - start > MAX_LINE_BYTES) return;
      records.append(from, fromOffset, to, toOffset, count, mispredicts);
    }
  }

  #site(isFirst: boolean): Site {
    const bytes = this.#bytes;
    const kind = bytes[this.#at] - ZERO;
    if (!(kind >= 0 && kind <= LAST_BRANCH_KIND && bytes[this.#at + 1] === SPACE)) return UNUSUAL;
    const start = this.#at + 2;
    let end = start + this.#recentLength;
    let id = this.#recentId;
    if (!this.#repeatsRecent(start, end)) {
      end = this.#plainEnd(start);
      if (end === start || bytes[end] !== SPACE) return UNUSUAL;
      id = this.#names.internBytes(bytes, start, end);
      if (isFirst) {
        this.#recentStart = start;
        this.#recentLength = end - start;
        this.#recentId = id;
      }
    }
    this.#at = end + 1;
    return siteOf(id, kind > 0);
  }

  #repeatsRecent(start: number, end: number): boolean {
    return end > start && end < this.#bytes.length && this.#bytes[end] === SPACE &&
      sameBytes(this.#view, start, this.#view, this.#recentStart, end - start);
  }

  /** The first space, control character or backslash, sought four bytes at a time; `start` if there is none. */
  #plainEnd(start: number): number {
    const view = this.#view;
    for (let at = start, last = this.#bytes.length - 4; at <= last; at += 4) {
      const word = view.getInt32(at, true);
      const unslashed = word ^ 0x5c5c5c5c;
      const found = ((word - 0x21212121) & ~word | (unslashed - 0x01010101) & ~unslashed) & 0x80808080;
      if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
    }
    return start;
  }

  #number(radix: number, separator: number): number {
    const bytes = this.#bytes;
    const start = this.#at;
    let value = 0;
    let at = start;
    for (let digit; (digit = DIGITS[bytes[at]]) < radix; at++) value = value * radix + digit;
    const digits = at - start;
    if (separator === LINE_FEED && bytes[at] === CARRIAGE_RETURN) at++;
    this.#at = at + 1;
    return digits > 0 && digits <= MAX_DIGITS && bytes[at] === separator ? value : UNUSUAL;
  }
}
