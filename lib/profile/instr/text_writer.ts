import { ByteWriter } from "../../io/byte_writer.ts";
import { type Count, hex } from "../../io/count.ts";
import { quoted } from "../../io/error.ts";
import { sortedByName } from "../contract/name_order.ts";
import { PIECE_BYTES } from "../contract/pieces.ts";
import { consolidated } from "./accumulator.ts";
import {
  type Contents,
  VARIANT_BYTE_COVERAGE,
  VARIANT_CONTEXT_SENSITIVE,
  VARIANT_ENTRY_FIRST,
  VARIANT_FUNCTION_ENTRY_ONLY,
  VARIANT_IR,
  VARIANT_LOOP_ENTRIES,
  VARIANT_TEMPORAL,
} from "./contents.ts";
import { NameIndex } from "./names.ts";
import { RecordGroups } from "./record_groups.ts";
import { IPVK_MEM_OP_SIZE, VALUE_KINDS } from "./records.ts";
import { EXTERNAL_SYMBOL } from "./text_format.ts";
import { highHalf, lowHalf } from "./u64_list.ts";

const KIND_NAMES = ["IPVK_IndirectCallTarget", "IPVK_MemOPSize", "IPVK_VTableTarget"];

const OPTION_LINES: readonly (readonly [variant: number, lines: string])[] = [
  [VARIANT_ENTRY_FIRST, "# Always instrument the function entry block\n:entry_first\n"],
  [VARIANT_LOOP_ENTRIES, "# Always instrument the loop entry blocks\n:instrument_loop_entries\n"],
  [VARIANT_BYTE_COVERAGE, "# Instrument block coverage\n:single_byte_coverage\n"],
];

export interface InstrTextOptions {
  /** As llvm-profdata does, names a target only if it is one of the profile's functions or listed vtables. */
  ownNamesOnly?: boolean;
}

/** Writes the records in order of name and hash, in pieces that are each valid until the next. */
export function* writeText(
  given: Contents,
  warn: (message: string) => void,
  options: InstrTextOptions = {},
): Generator<Uint8Array> {
  const contents = consolidated(given, warn);
  const { names, records, variant } = contents;
  const groups = new RecordGroups(contents);
  const text = new InstrTextWriter(
    contents,
    options.ownNamesOnly && groups.nameIds.length < names.size ? [...groups.nameIds, ...contents.vtables] : undefined,
  );
  text.header();
  let unreadable: string | undefined;
  const order = sortedByName(names, groups.nameIds);
  const fill = (next: number) => {
    for (; next < order.length && text.length < PIECE_BYTES; next++) {
      groups.prefetch(order, next);
      const id = order[next];
      const only = groups.onlyRecordOf(id);
      if (only >= 0) text.record(only);
      else {
        const byHash = groups.recordsOf(id).sort((a, b) => Number(records.hashes.get(a) - records.hashes.get(b)));
        for (const record of byHash) text.record(record);
      }
      if (!isReadableName(names.bytes(id))) unreadable ??= names.name(id);
    }
    return next;
  };
  for (let next = 0; next < order.length || text.length > 0; text.clear()) {
    next = fill(next);
    yield text.finish();
  }
  const lost = [
    contents.binaryIds.length > 0 && "binary ids",
    variant & VARIANT_FUNCTION_ENTRY_ONLY && "the mark of function-entry coverage",
    text.unnamed > 0 && `the hashes of ${text.unnamed} targets or traced functions without a name`,
  ].filter(Boolean);
  if (lost.length > 0) warn(`text has no place for ${lost.join(", ")}; they are left out`);
  if (unreadable !== undefined) warn(`a name such as ${quoted(unreadable)} cannot be read back from text`);
}

/** False for a name that a reader would take for a comment, a header line, a number or several lines. */
function isReadableName(name: Uint8Array): boolean {
  const isDigit = (byte: number) => byte >= 48 && byte <= 57;
  const first = String.fromCharCode(name[0]);
  return first !== "#" && first !== ":" && name[name.length - 1] > 32 && !name.includes(10) &&
    !(first === "$" ? name.subarray(1) : name).every(isDigit);
}

/** Lays out the parts of a text profile. */
export class InstrTextWriter {
  /** How many hashes were written without a name, and so were lost. */
  unnamed = 0;
  readonly #writer: ByteWriter;
  readonly #contents: Contents;
  readonly #knownNames: readonly number[] | undefined;
  #lazyIndex: NameIndex | undefined;

  /** With `knownNames`, hashes are turned into those names only. */
  constructor(contents: Contents, knownNames?: readonly number[]) {
    this.#writer = new ByteWriter();
    this.#contents = contents;
    this.#knownNames = knownNames;
  }

  header(): void {
    const { variant, traces, tracesSeen } = this.#contents;
    const writer = this.#writer;
    if (variant & VARIANT_CONTEXT_SENSITIVE) writer.text("# CSIR level Instrumentation Flag\n:csir\n");
    else if (variant & VARIANT_IR) writer.text("# IR level Instrumentation Flag\n:ir\n");
    for (const [option, lines] of OPTION_LINES) if (variant & option) writer.text(lines);
    if (!(variant & VARIANT_TEMPORAL)) return;
    writer.text(`:temporal_prof_traces\n# Num Temporal Profile Traces:\n${traces.length}\n`);
    writer.text(`# Temporal Profile Trace Stream Size:\n${tracesSeen}\n`);
    for (const { weight, functions } of traces) {
      writer.text(`# Weight:\n${weight}\n`);
      for (const md5 of functions) {
        const id = this.#index.find(lowHalf(md5), highHalf(md5));
        if (id < 0) this.unnamed++;
        else this.#name(id);
        writer.text(",");
      }
      writer.text("\n");
    }
    writer.text("\n");
  }

  record(record: number): void {
    const { records } = this.#contents;
    const writer = this.#writer;
    this.#name(records.nameId(record));
    writer.text("\n# Func Hash:\n");
    records.hashes.writeDecimal(record, writer);
    writer.text("\n# Num Counters:\n").decimal(records.counterCount(record)).text("\n# Counter Values:\n");
    for (let i = records.firstCounter(record), end = records.endCounter(record); i < end; i++) {
      this.#line(records.counters.get(i));
    }
    const bitmap = records.bitmap(record);
    if (bitmap) {
      writer.text(`# Num Bitmap Bytes:\n$${bitmap.length}\n# Bitmap Byte Values:\n`);
      for (const byte of bitmap) writer.text(`${hex(byte)}\n`);
      writer.text("\n");
    }
    if (records.hasSites(record)) this.#sites(record);
    writer.text("\n");
  }

  /** The bytes written so far. */
  get length(): number {
    return this.#writer.length;
  }

  clear(): void {
    this.#writer.clear();
  }

  finish(): Uint8Array {
    return this.#writer.finish();
  }

  get #index(): NameIndex {
    const { names } = this.#contents;
    return this.#lazyIndex ??= this.#knownNames ? NameIndex.of(names.md5s, this.#knownNames) : names.index;
  }

  #sites(record: number): void {
    const { records } = this.#contents;
    const writer = this.#writer;
    writer.text("# Num Value Kinds:\n");
    this.#line(KIND_NAMES.filter((_, kind) => records.siteCount(record, kind) > 0).length);
    for (let kind = 0; kind < VALUE_KINDS; kind++) {
      const sites = records.siteCount(record, kind);
      if (sites > 0) writer.text(`# ValueKind = ${KIND_NAMES[kind]}:\n${kind}\n# NumValueSites:\n${sites}\n`);
      for (let site = records.firstSite(record, kind); site < records.endSite(record, kind); site++) {
        this.#line(records.valueCount(site));
        for (let i = records.firstValue(site); i < records.endValue(site); i++) {
          if (kind === IPVK_MEM_OP_SIZE) records.values.writeDecimal(i, writer);
          else this.#target(records.values.low(i), records.values.high(i));
          writer.text(":");
          this.#line(records.valueCounts.get(i));
        }
      }
    }
  }

  #target(low: number, high: number): void {
    const id = this.#index.find(low, high);
    if (id >= 0) return this.#name(id);
    if (low !== 0 || high !== 0) this.unnamed++;
    this.#writer.text(EXTERNAL_SYMBOL);
  }

  #name(id: number): void {
    const { names } = this.#contents;
    this.#writer.range(names.view, names.start(id), names.end(id));
  }

  #line(count: Count): void {
    this.#writer.decimal(count).u8(10);
  }
}
