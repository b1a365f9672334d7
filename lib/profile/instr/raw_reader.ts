import { ByteReader } from "../../io/byte_reader.ts";
import type { Count } from "../../io/count.ts";
import { quoted } from "../../io/error.ts";
import { wrongContent } from "../../io/identify.ts";
import { type Contents, type StoredTrace, VARIANT_BYTE_COVERAGE, VARIANT_TEMPORAL } from "./contents.ts";
import type { Correlation } from "./correlation.ts";
import type { Names } from "./names.ts";
import { RawAddresses } from "./raw_addresses.ts";
import { indexedVersionFor, RAW_SINCE, type RawHeader, rawTarget, readRawHeader } from "./raw_header.ts";
import { addressOffset, HASHES_SIZE, RawLayout } from "./raw_layout.ts";
import { FileNames, sharedNames } from "./raw_names.ts";
import { Records } from "./records.ts";
import { readBinaryIds } from "./sections.ts";
import { highHalf, lowHalf } from "./u64_list.ts";
import { paddingTo8, readValueBlock } from "./value_block.ts";
import { variantConflict } from "./variant_conflict.ts";

const NEVER_CALLED = [0, 2n ** 64n - 1n];
/** No program runs a block this often, so a larger counter is damage. LLVM draws the line at the same place. */
const PLAUSIBLE_COUNT = 2 ** 56;
/** Records of weak functions may share counters. The limit keeps a damaged file from growing quadratically in memory. */
const MAX_SHARING = 16;

/** By the names of their programs. */
const layouts = new WeakMap<Names, RawLayout>();

/**
 * Reads what an instrumented program wrote: one profile for the program, and one for each shared library. One that has
 * only counters needs `correlation`.
 */
export function readRaw(bytes: Uint8Array, file: string, correlation?: Correlation): Contents {
  const target = rawTarget(bytes);
  if (!target) throw wrongContent("a raw instrumentation profile", bytes, file);
  const reader = new ByteReader(bytes, { file, bigEndian: target.bigEndian });
  const whole: Whole = {
    names: new FileNames(),
    records: new Records(),
    vtables: new Set(),
    binaryIds: [],
    calls: [],
    claimedBytes: 0,
  };
  let variant = 0;
  let version = 0;
  while (reader.remaining > 0) {
    const start = reader.position;
    if (rawTarget(bytes, start) !== target) {
      throw reader.error("expected another profile of the same target, or the end");
    }
    const header = readRawHeader(reader, target);
    const conflict = variantConflict(variant, header.variant);
    if (conflict) throw reader.error(`it holds ${conflict}, which cannot be merged`, start);
    variant |= header.variant;
    version = header.version;
    new ModuleReader(reader, header, whole, correlation).read();
    while (reader.remaining > 0 && bytes[reader.position] === 0) reader.skip(1);
  }
  const { records, binaryIds } = whole;
  const names = whole.names.finish();
  const traces = traceOf(whole.calls);
  return {
    variant,
    version,
    indexedVersion: indexedVersionFor(version),
    names,
    records,
    vtables: [...whole.vtables],
    binaryIds,
    traces,
    tracesSeen: traces.length,
  };
}

/** What the profiles of a file add to. */
interface Whole {
  names: FileNames;
  records: Records;
  vtables: Set<number>;
  binaryIds: string[];
  calls: FirstCall[];
  /** The sum of the counters and bitmaps that records have pointed at. */
  claimedBytes: number;
}

interface FirstCall {
  time: Count;
  md5: bigint;
}

interface Halves {
  low: number;
  high: number;
}

function traceOf(calls: FirstCall[]): StoredTrace[] {
  calls.sort((a, b) => Number(BigInt(a.time) - BigInt(b.time) || a.md5 - b.md5));
  return calls.length === 0 ? [] : [{ weight: 1, functions: calls.map(({ md5 }) => md5) }];
}

/** Reads the profile of one program or shared library, from the end of its header. */
class ModuleReader {
  readonly #header: RawHeader;
  readonly #whole: Whole;
  /** At the blocks of values, which come last and have no stated size. */
  readonly #values: ByteReader;
  readonly #functions: ByteReader;
  readonly #counters: ByteReader;
  readonly #bitmaps: ByteReader;
  readonly #correlation: Correlation | undefined;
  readonly #names: Names;
  /** The id that one of `#names` has in the whole. */
  readonly #idInWhole: (id: number) => number;
  readonly #addresses: RawAddresses;
  readonly #counterSize: number;
  /** Of each record that was read. */
  readonly #counterOffsets: number[] = [];
  readonly #countersDelta: Halves;
  readonly #bitmapDelta: Halves;
  /** Whether a record's pointers are distances from the record itself. */
  readonly #isRelative: boolean;

  constructor(reader: ByteReader, header: RawHeader, whole: Whole, correlation: Correlation | undefined) {
    this.#header = header;
    this.#whole = whole;
    this.#counterSize = header.variant & VARIANT_BYTE_COVERAGE ? 1 : 8;
    this.#countersDelta = { low: lowHalf(header.countersDelta), high: highHalf(header.countersDelta) };
    this.#bitmapDelta = { low: lowHalf(header.bitmapDelta), high: highHalf(header.bitmapDelta) };
    const section = (size: number, what: string, padding = paddingTo8(size)) => {
      const part = reader.section(size, what);
      reader.skip(padding);
      return part;
    };
    const binaryIds = readBinaryIds(section(header.binaryIdsSize, "the binary ids", 0));
    for (const id of binaryIds) whole.binaryIds.push(id);
    this.#functions = section(header.records * header.recordSize, "the functions", header.paddingBeforeCounters);
    this.#counters = section(header.counters * this.#counterSize, "the counters", header.paddingAfterCounters);
    this.#bitmaps = section(header.bitmapSize, "the bitmaps", header.paddingAfterBitmap);
    if (header.records === 0 && header.counters > 0) this.#correlation = this.#fitting(correlation, binaryIds);
    const names = sharedNames(section(header.namesSize, "the names"));
    this.#names = this.#correlation?.names ?? names;
    this.#idInWhole = whole.names.add(this.#names);
    const vtables = section(header.vtables * (8 + 2 * header.pointerSize), "the vtables");
    this.#addresses = new RawAddresses(this.#names, vtables, header);
    const vtableNames = sharedNames(section(header.vtableNamesSize, "the vtable names"));
    const vtableId = whole.names.add(vtableNames);
    for (let id = 0; id < vtableNames.size; id++) whole.vtables.add(vtableId(id));
    this.#values = reader;
    this.#isRelative = header.version >= RAW_SINCE.relativeCounters || this.#isEarlyRelative();
  }

  read(): void {
    const header = this.#header;
    const whole = this.#whole;
    const isPlain = whole.records.length === 0 && this.#values.remaining === 0 && !this.#correlation &&
      !header.bigEndian && !(header.variant & (VARIANT_BYTE_COVERAGE | VARIANT_TEMPORAL));
    const repeated = isPlain && layouts.get(this.#names)?.read(header, this.#functions, this.#counters);
    if (repeated) return void (whole.records = repeated);
    this.#readRecords();
    if (isPlain && whole.records.bitmaps.size === 0) {
      layouts.set(this.#names, new RawLayout(header, this.#functions, whole.records, this.#counterOffsets));
    }
  }

  #readRecords(): void {
    const { records } = this.#whole;
    const { recordSize, pointerSize } = this.#header;
    const first = records.length;
    const valuesBefore = records.values.length;
    for (let index = 0; index < this.#header.records; index++) this.#readFunction(index * recordSize);
    for (const { nameId, hash, offset, counters } of this.#correlation?.functions ?? []) {
      records.begin(this.#idInWhole(nameId), lowHalf(hash), highHalf(hash));
      this.#readCounters(offset, counters, nameId, 0);
    }
    if (records.values.length === valuesBefore) return;
    const addressAt = addressOffset(this.#header);
    for (let start = 0; start < this.#functions.bytes.length; start += recordSize) {
      const reader = this.#functions.seek(start + addressAt);
      this.#addresses.addFunction(pointerSize === 8 ? reader.u64() : reader.u32(), this.#nameId(start));
    }
    for (let record = first; record < records.length; record++) {
      if (records.hasSites(record)) this.#addresses.translate(records, record);
    }
  }

  /** Counters under another build's functions would look like a profile, and be none. */
  #fitting(correlation: Correlation | undefined, binaryIds: string[]): Correlation {
    const reader = this.#counters;
    if (!correlation) {
      throw reader.error("it has only counters; give `profdata merge` its program with --debug-info or --binary-file");
    }
    const { file, buildId, size } = correlation;
    if (buildId && binaryIds.length > 0 && !binaryIds.includes(buildId)) {
      throw reader.error(`it was written by the build ${binaryIds[0]}, but ${file} has the build-id ${buildId}`);
    }
    if (size !== reader.remaining) {
      throw reader.error(`it has ${reader.remaining} bytes of counters, but ${file} has ${size}`);
    }
    if (this.#header.bitmapSize > 0) throw reader.error("MC/DC bitmaps cannot be correlated with their functions");
    return correlation;
  }

  /** The halves of a 64-bit field of the functions' records. */
  #low(at: number): number {
    const { bigEndian } = this.#header;
    return this.#functions.view.getUint32(bigEndian ? at + 4 : at, !bigEndian);
  }

  #high(at: number): number {
    const { bigEndian } = this.#header;
    return this.#functions.view.getUint32(bigEndian ? at : at + 4, !bigEndian);
  }

  #u32(at: number): number {
    return this.#functions.view.getUint32(at, !this.#header.bigEndian);
  }

  /** The pointer at `at` less `delta`, wrapped as the target does. */
  #distance(at: number, delta: Halves): number {
    if (this.#header.pointerSize === 4) return this.#u32(at) - delta.low | 0;
    return (this.#high(at) - delta.high | 0) * 2 ** 32 + this.#low(at) - delta.low;
  }

  /**
   * Snapshots between Clang 13 and 14 wrote relative pointers under version 7. Only read as such do their records
   * reach the end of the counters.
   */
  #isEarlyRelative(): boolean {
    const { version, records, recordSize, pointerSize } = this.#header;
    if (version !== RAW_SINCE.relativeCounters - 1) return false;
    let end = 0;
    for (let start = 0; start < records * recordSize; start += recordSize) {
      const offset = start + this.#distance(start + HASHES_SIZE, this.#countersDelta);
      end = Math.max(end, offset + 8 * this.#u32(start + HASHES_SIZE + 3 * pointerSize));
    }
    return end === this.#counters.bytes.length;
  }

  #nameId(start: number): number {
    const id = this.#names.index.find(this.#low(start), this.#high(start));
    if (id < 0) throw this.#functions.error("a function's name is not among the names", start);
    return id;
  }

  /** After its hashes, a record has pointers, and then the numbers of its counters, its sites and its bitmap's bytes. */
  #readFunction(start: number): void {
    const { version, pointerSize, valueKinds } = this.#header;
    const { records } = this.#whole;
    const hasBitmaps = version >= RAW_SINCE.bitmaps;
    const pointersAt = start + HASHES_SIZE;
    const sizesAt = pointersAt + (hasBitmaps ? 4 : 3) * pointerSize;
    const base = this.#isRelative ? start : 0;
    const id = this.#nameId(start);
    const record = records.begin(this.#idInWhole(id), this.#low(start + 8), this.#high(start + 8));
    this.#readCounters(base + this.#distance(pointersAt, this.#countersDelta), this.#u32(sizesAt), id, start);
    const bitmapSize = hasBitmaps ? this.#u32(sizesAt + 4 + 4 * ((valueKinds + 1) >> 1)) : 0;
    if (bitmapSize > 0) {
      const offset = base + this.#distance(pointersAt + pointerSize, this.#bitmapDelta);
      this.#claim(this.#bitmaps, offset, bitmapSize, start);
      records.bitmaps.set(record, this.#bitmaps.bytes.slice(offset, offset + bitmapSize));
    }
    let sites = 0;
    for (let kind = 0; kind < valueKinds; kind++) sites |= this.#functions.view.getUint16(sizesAt + 4 + 2 * kind);
    if (sites !== 0) this.#readValues(id);
  }

  #readValues(nameId: number): void {
    const { records } = this.#whole;
    const first = records.valueCounts.length;
    const start = this.#values.position;
    readValueBlock(this.#values, records, this.#header.bigEndian);
    for (let i = first; i < records.valueCounts.length; i++) {
      this.#plausible(records.valueCounts.get(i), nameId, this.#values, start);
    }
  }

  /** One count that a stray bit has made huge would make all other code cold. */
  #plausible(count: Count, nameId: number, reader: ByteReader, at: number): Count {
    if (count <= PLAUSIBLE_COUNT) return count;
    const name = quoted(this.#names.name(nameId));
    throw reader.error(`${name} has the count ${count}, which is too large to be real: the file is damaged`, at);
  }

  /** Checks the `size` bytes of `section` that the record at `recordStart` points at. */
  #claim(section: ByteReader, offset: number, size: number, recordStart: number): void {
    const available = section.bytes.length;
    if (offset < 0 || offset + size > available) {
      const reason = `a function points at ${size} bytes at offset ${offset} of a section that has ${available}`;
      throw this.#functions.error(reason, recordStart);
    }
    if ((this.#whole.claimedBytes += size) > MAX_SHARING * this.#values.bytes.length) {
      throw this.#functions.error("the functions claim far more counters than the file has", recordStart);
    }
  }

  #readCounters(offset: number, count: number, nameId: number, recordStart: number): void {
    const { records: { counters }, calls } = this.#whole;
    const reader = this.#counters;
    const { view } = reader;
    const size = this.#counterSize;
    const end = offset + count * size;
    const first = this.#header.variant & VARIANT_TEMPORAL ? offset + 8 : offset;
    this.#claim(reader, offset, end - offset, recordStart);
    if (first >= end) throw this.#functions.error("a function has no counters", recordStart);
    this.#counterOffsets.push(offset);
    if (first > offset) {
      const time = reader.seek(offset).u64();
      if (!NEVER_CALLED.includes(time)) calls.push({ time, md5: this.#names.md5s.get(nameId) });
    }
    const isLittle = !this.#header.bigEndian;
    for (let at = first; at < end; at += size) {
      // A coverage byte starts as 255 and is cleared when its block runs.
      if (size === 1) counters.push(Number(view.getUint8(at) === 0));
      else if (isLittle && view.getUint32(at + 4) === 0) counters.push(view.getUint32(at, true));
      else counters.push(this.#plausible(reader.seek(at).u64(), nameId, reader, at));
    }
  }
}
