import { type Count, MAX_U64, parseCount, toCount } from "../../io/count.ts";
import { type HotlensError, quoted } from "../../io/error.ts";
import { LineReader, splitLines } from "../../io/line_reader.ts";
import { NameTable } from "../../io/name_table.ts";
import { decodeText, hasPrefix } from "../../io/text.ts";
import { md5Into, nameMd5 } from "../../symbols/md5.ts";
import {
  type Contents,
  type StoredTrace,
  VARIANT_ENTRY_FIRST,
  VARIANT_FRONT_END,
  VARIANT_IR,
  VARIANT_TEMPORAL,
} from "./contents.ts";
import { Names } from "./names.ts";
import { IPVK_MEM_OP_SIZE, IPVK_VTABLE_TARGET, MAX_EXPECTED_BYTES, Records, VALUE_KINDS } from "./records.ts";
import { DIRECTIVES, EXTERNAL_SYMBOL } from "./text_format.ts";
import { highHalf, lowHalf, parseHalves, U64List } from "./u64_list.ts";

const HASH_SIGN = 35;
const DOLLAR = 36;
const ZERO = 48;
const COLON = 58;

/** By a header line, by LLVM's comments, or by a bare number among the two lines after the first name. */
export function looksLikeInstrText(head: Uint8Array): boolean {
  const start = head.subarray(0, 1 << 16);
  if (start.subarray(0, 1024).includes(0)) return false;
  const lines = splitLines(decodeText(start)).map((line) => line.trimEnd());
  const [first = "", ...rest] = lines.filter((line) => line !== "" && !line.startsWith("#"));
  return /^:[a-z_]+$/i.test(first) || lines.includes("# Func Hash:") ||
    rest.slice(0, 2).some((line) => /^(\d+|0x[\da-f]+)$/i.test(line));
}

export function readText(bytes: Uint8Array, file: string): Contents {
  return new InstrTextReader(bytes, file).read();
}

class InstrTextReader {
  readonly #lines: LineReader;
  readonly #names = new NameTable();
  readonly #records: Records;
  readonly #vtables = new Set<number>();
  /** Of the names that were met as values, and of those before them. */
  readonly #md5s = new U64List();
  readonly #halves = new Uint32Array(2);
  /** Whether `#lines` is at a line that is yet to be taken. */
  #hasLine = false;

  constructor(bytes: Uint8Array, file: string) {
    this.#lines = new LineReader(bytes, file);
    this.#records = new Records(bytes.length);
    this.#names.reserve(Math.min(bytes.length, MAX_EXPECTED_BYTES));
    this.#advance();
  }

  read(): Contents {
    const header = this.#readHeader();
    while (this.#hasLine) this.#readRecord();
    return {
      ...header,
      names: Names.of(this.#names, this.#md5s),
      records: this.#records,
      vtables: [...this.#vtables],
      binaryIds: [],
      fileSize: this.#lines.bytes.length,
    };
  }

  #readHeader(): Pick<Contents, "variant" | "traces" | "tracesSeen"> {
    const traces: StoredTrace[] = [];
    let variant = 0;
    let tracesSeen: Count = 0;
    while (this.#startsWith(COLON)) {
      const directive = this.#lines.text().toLowerCase();
      const stated = DIRECTIVES.get(directive);
      if (stated === undefined) throw this.#expected(`one of ${[...DIRECTIVES.keys()].join(", ")}`);
      variant = directive === ":not_entry_first" ? variant & ~VARIANT_ENTRY_FIRST : variant | stated;
      this.#advance();
      if (stated !== VARIANT_TEMPORAL) continue;
      const count = this.#takeInteger("the number of temporal traces");
      tracesSeen = this.#takeInteger("the size of the stream of traces");
      for (let i = 0; i < count; i++) traces.push(this.#readTrace());
    }
    return { variant: variant & VARIANT_IR ? variant & ~VARIANT_FRONT_END : variant, traces, tracesSeen };
  }

  #readTrace(): StoredTrace {
    const weight = this.#takeInteger("the weight of a trace");
    if (!this.#hasLine) throw this.#expected("the functions of a trace");
    const names = this.#lines.text().split(",").map((name) => name.trim()).filter((name) => name !== "");
    this.#advance();
    return { weight, functions: names.map((name) => nameMd5(this.#names.bytes(this.#names.intern(name)))) };
  }

  #readRecord(): void {
    const lines = this.#lines;
    const records = this.#records;
    const nameId = this.#names.internBytes(lines.bytes, lines.start, lines.end);
    this.#advance();
    const hash = this.#takeHash();
    const record = records.begin(nameId, hash[0], hash[1]);
    if (this.#decimal() === 0) throw this.#expected("at least 1 counter");
    for (let left = Number(this.#takeDecimal("the number of counters")); left > 0; left--) {
      records.counters.push(this.#takeDecimal("a count"));
    }
    // Swift's names start with a dollar sign too, and then a letter.
    const bitmapSize = this.#startsWith(DOLLAR) ? parseInteger(lines.text().slice(1).trim()) : undefined;
    if (bitmapSize !== undefined) this.#readBitmap(record, bitmapSize);
    const kinds = this.#decimal();
    if (kinds === undefined) return;
    if (kinds < 1 || kinds > VALUE_KINDS) {
      throw this.#expected(`a function's name, or 1 to ${VALUE_KINDS} kinds of value`);
    }
    this.#advance();
    for (let i = 0; i < kinds; i++) this.#readSites(record);
  }

  #readBitmap(record: number, size: Count): void {
    const bytes = [];
    this.#advance();
    while (bytes.length < size) bytes.push(Number(this.#takeInteger("a byte of a bitmap", 0xff)));
    if (bytes.length > 0) this.#records.bitmaps.set(record, Uint8Array.from(bytes));
  }

  #readSites(record: number): void {
    const kind = Number(this.#decimal());
    if (!(kind < VALUE_KINDS)) throw this.#expected(`a kind of value from 0 to ${VALUE_KINDS - 1}`);
    if (this.#records.siteCount(record, kind) > 0) {
      throw this.#lines.error(`the function has values of kind ${kind} twice`);
    }
    this.#advance();
    for (let sites = Number(this.#takeDecimal("the number of value sites")); sites > 0; sites--) {
      this.#records.beginSite(kind);
      for (let left = Number(this.#takeDecimal("the number of a site's values")); left > 0; left--) {
        this.#readValue(kind);
      }
    }
  }

  #readValue(kind: number): void {
    const { bytes, start, end } = this.#lines;
    let colon = end - 1;
    while (colon > start && bytes[colon] !== COLON) colon--;
    const count = this.#hasLine && bytes[colon] === COLON ? parseCount(bytes, colon + 1, end) : undefined;
    if (count === undefined) throw this.#expected("VALUE:COUNT");
    if (kind === IPVK_MEM_OP_SIZE) {
      const size = parseCount(bytes, start, colon);
      if (size === undefined) throw this.#expected("SIZE:COUNT");
      this.#records.pushValue(lowHalf(size), highHalf(size), count);
    } else if (colon - start === EXTERNAL_SYMBOL.length && hasPrefix(bytes, EXTERNAL_SYMBOL, start)) {
      this.#records.pushValue(0, 0, count);
    } else {
      if (colon === start) throw this.#expected("NAME:COUNT");
      const id = this.#names.internBytes(bytes, start, colon);
      if (kind === IPVK_VTABLE_TARGET) this.#vtables.add(id);
      this.#hashNamesUpTo(id);
      this.#records.pushValue(this.#md5s.low(id), this.#md5s.high(id), count);
    }
    this.#advance();
  }

  #hashNamesUpTo(last: number): void {
    const names = this.#names;
    for (let id = this.#md5s.length; id <= last; id++) {
      md5Into(names.pool, names.start(id), names.end(id), this.#halves, 0);
      this.#md5s.pushHalves(this.#halves[0], this.#halves[1]);
    }
  }

  #advance(): void {
    do this.#hasLine = this.#lines.next(); while (this.#startsWith(HASH_SIGN));
  }

  #startsWith(byte: number): boolean {
    return this.#hasLine && this.#lines.bytes[this.#lines.start] === byte;
  }

  #decimal(): Count | undefined {
    return this.#hasLine ? parseCount(this.#lines.bytes, this.#lines.start, this.#lines.end) : undefined;
  }

  /** In halves, which are valid until the next name or hash. */
  #takeHash(): Uint32Array {
    const { bytes, start, end } = this.#lines;
    if (this.#hasLine && bytes[start] !== ZERO && parseHalves(bytes, start, end, this.#halves)) this.#advance();
    else {
      const hash = this.#takeInteger("a function's hash");
      this.#halves.set([lowHalf(hash), highHalf(hash)]);
    }
    return this.#halves;
  }

  #takeDecimal(what: string): Count {
    return this.#take(this.#decimal(), what);
  }

  #takeInteger(what: string, limit: Count = MAX_U64): Count {
    const value = this.#startsWith(ZERO) ? parseInteger(this.#lines.text()) : this.#decimal();
    return this.#take(value !== undefined && value <= limit ? value : undefined, what);
  }

  #take(value: Count | undefined, what: string): Count {
    if (value === undefined) throw this.#expected(what);
    this.#advance();
    return value;
  }

  #expected(what: string): HotlensError {
    return this.#lines.error(
      `expected ${what}, found ${this.#hasLine ? quoted(this.#lines.text()) : "the end of the file"}`,
    );
  }
}

/** As C writes integers: decimal, `0x`, `0b`, or octal after `0` or `0o`. */
function parseInteger(text: string): Count | undefined {
  if (!/^(0x[\da-f]{1,64}|0b[01]{1,64}|0o[0-7]{1,64}|0[0-7]{0,64}|[1-9]\d{0,19})$/i.test(text)) return undefined;
  const value = BigInt(text.replace(/^0(?=\d)/, "0o"));
  return value <= MAX_U64 ? toCount(value) : undefined;
}
