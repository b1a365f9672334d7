import { Buffer } from "node:buffer";
import { ByteReader } from "../../io/byte_reader.ts";
import type { Count } from "../../io/count.ts";
import { quoted } from "../../io/error.ts";
import { wrongContent } from "../../io/identify.ts";
import { type Contents, type StoredTrace, VARIANT_BYTE_COVERAGE, VARIANT_TEMPORAL } from "./contents.ts";
import { type Names, NameUnion } from "./names.ts";
import { indexedVersionFor, RAW_SINCE, type RawHeader, rawTarget, readRawHeader } from "./raw_header.ts";
import { IPVK_INDIRECT_CALL_TARGET, IPVK_VTABLE_TARGET, MAX_EXPECTED_BYTES, Records } from "./records.ts";
import { readBinaryIds, readNames } from "./sections.ts";
import { highHalf, lowHalf } from "./u64_list.ts";
import { paddingTo8, readValueBlock } from "./value_block.ts";
import { variantConflict } from "./variant_conflict.ts";

const NEVER_CALLED = [0, 2n ** 64n - 1n];
/** No program runs a block this often, so a larger counter is damage. LLVM draws the line at the same place. */
const PLAUSIBLE_COUNT = 2 ** 56;
/** Records of weak functions may share counters. The limit keeps a damaged file from growing quadratically in memory. */
const MAX_SHARING = 16;

/** Reads what an instrumented program wrote: one profile for the program, and one for each shared library. */
export function readRaw(bytes: Uint8Array, file: string): Contents {
  const target = rawTarget(bytes);
  if (!target) throw wrongContent("a raw instrumentation profile", bytes, file);
  const reader = new ByteReader(bytes, { file, bigEndian: target.bigEndian });
  const whole: Whole = {
    names: new NameUnion(Math.min(bytes.length, MAX_EXPECTED_BYTES)),
    records: new Records(bytes.length),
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
    new ModuleReader(reader, header, whole).read();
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
  names: NameUnion;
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

interface Vtable {
  start: bigint;
  end: bigint;
  md5: bigint;
}

/** By the size of their section. They are held weakly, and so last about as long as a merge. */
const recentNames = new Map<number, WeakRef<{ section: Uint8Array; names: Names }>>();
const MAX_RECENT_NAMES = 256;

/** Every run of a program writes the same names, and inflating and hashing them is half the work of reading a file. */
function sharedNames(reader: ByteReader): Names {
  const { bytes } = reader;
  const recent = recentNames.get(bytes.length)?.deref();
  if (recent && Buffer.compare(recent.section, bytes) === 0) return recent.names;
  const names = readNames(reader);
  if (recentNames.size >= MAX_RECENT_NAMES) recentNames.clear();
  recentNames.set(bytes.length, new WeakRef({ section: bytes.slice(), names }));
  return names;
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
  readonly #vtables: Vtable[];
  readonly #names: Names;
  /** The id that each of `#names` has in the whole. */
  readonly #nameIds: Int32Array;
  /** Whether a record's pointers are distances from the record itself. */
  readonly #isRelative: boolean;
  readonly #md5sByAddress = new Map<bigint, bigint>();

  constructor(reader: ByteReader, header: RawHeader, whole: Whole) {
    this.#header = header;
    this.#whole = whole;
    const section = (size: number, what: string, padding = paddingTo8(size)) => {
      const part = reader.section(size, what);
      reader.skip(padding);
      return part;
    };
    for (const id of readBinaryIds(section(header.binaryIdsSize, "the binary ids", 0))) whole.binaryIds.push(id);
    this.#functions = section(header.records * header.recordSize, "the functions", header.paddingBeforeCounters);
    this.#counters = section(header.counters * this.#counterSize, "the counters", header.paddingAfterCounters);
    this.#bitmaps = section(header.bitmapSize, "the bitmaps", header.paddingAfterBitmap);
    this.#names = sharedNames(section(header.namesSize, "the names"));
    this.#nameIds = whole.names.addAll(this.#names);
    this.#vtables = this.#readVtables(section(header.vtables * (8 + 2 * header.pointerSize), "the vtables"));
    const vtableNames = readNames(section(header.vtableNamesSize, "the vtable names"));
    for (const id of whole.names.addAll(vtableNames)) whole.vtables.add(id);
    this.#values = reader;
    this.#isRelative = header.version >= RAW_SINCE.relativeCounters || this.#isEarlyRelative();
  }

  read(): void {
    const { records } = this.#whole;
    const first = records.length;
    for (let index = 0; index < this.#header.records; index++) this.#readFunction(index);
    for (let record = first; record < records.length; record++) {
      if (!records.hasSites(record)) continue;
      this.#translate(record, IPVK_INDIRECT_CALL_TARGET, (address) => this.#md5sByAddress.get(address));
      this.#translate(record, IPVK_VTABLE_TARGET, (address) => this.#vtableAt(address)?.md5);
    }
  }

  get #counterSize(): number {
    return this.#header.variant & VARIANT_BYTE_COVERAGE ? 1 : 8;
  }

  #pointer(reader: ByteReader): bigint {
    return this.#header.pointerSize === 8 ? reader.bigU64() : BigInt(reader.u32());
  }

  #offset(distance: bigint, base: number): number {
    return base + Number(this.#header.pointerSize === 8 ? BigInt.asIntN(64, distance) : BigInt.asIntN(32, distance));
  }

  /**
   * Snapshots between Clang 13 and 14 wrote relative pointers under version 7. Only read as such do their records
   * reach the end of the counters.
   */
  #isEarlyRelative(): boolean {
    const { version, records, recordSize, pointerSize, countersDelta } = this.#header;
    const reader = this.#functions;
    if (version !== RAW_SINCE.relativeCounters - 1) return false;
    let end = 0;
    for (let start = 0; start < records * recordSize; start += recordSize) {
      const offset = this.#offset(this.#pointer(reader.seek(start + 16)) - countersDelta, start);
      end = Math.max(end, offset + 8 * reader.seek(start + 16 + 3 * pointerSize).u32());
    }
    return end === this.#counters.bytes.length;
  }

  #readVtables(reader: ByteReader): Vtable[] {
    return Array.from({ length: this.#header.vtables }, () => {
      const md5 = reader.bigU64();
      const start = this.#pointer(reader);
      const end = start + BigInt(reader.u32());
      reader.skip(this.#header.pointerSize - 4);
      return { start, end, md5 };
    }).sort((a, b) => Number(a.start - b.start));
  }

  /** An object points into its vtable, not at its start. */
  #vtableAt(address: bigint): Vtable | undefined {
    let low = 0;
    let high = this.#vtables.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#vtables[middle].start <= address) low = middle + 1;
      else high = middle;
    }
    return low > 0 && address < this.#vtables[low - 1].end ? this.#vtables[low - 1] : undefined;
  }

  #readFunction(index: number): void {
    const header = this.#header;
    const { records } = this.#whole;
    const hasBitmaps = header.version >= RAW_SINCE.bitmaps;
    const start = index * header.recordSize;
    const reader = this.#functions.seek(start);
    const low = (at: number) => reader.view.getUint32(header.bigEndian ? at + 4 : at, !header.bigEndian);
    const high = (at: number) => reader.view.getUint32(header.bigEndian ? at : at + 4, !header.bigEndian);
    const md5At = reader.skip(8);
    const hashAt = reader.skip(8);
    const id = this.#names.index.find(low(md5At), high(md5At));
    if (id < 0) throw reader.error("a function's name is not among the names", start);
    const record = records.begin(this.#nameIds[id], low(hashAt), high(hashAt));
    const counters = this.#pointer(reader);
    const bitmap = hasBitmaps ? this.#pointer(reader) : 0n;
    const address = this.#pointer(reader);
    if (address !== 0n && !this.#md5sByAddress.has(address)) this.#md5sByAddress.set(address, this.#names.md5s.get(id));
    reader.skip(header.pointerSize);

    const counterCount = reader.u32();
    const counterBytes = counterCount * this.#counterSize;
    this.#readCounters(
      this.#locate(this.#counters, counters - header.countersDelta, counterBytes, start),
      counterCount,
      id,
    );
    if (records.counterCount(record) === 0) throw reader.error("a function has no counters", start);
    let sites = 0;
    for (let kind = 0; kind < header.valueKinds; kind++) sites += reader.u16();
    reader.skip(reader.position % 4);
    const bitmapSize = hasBitmaps ? reader.u32() : 0;
    if (bitmapSize > 0) {
      const bytes = this.#locate(this.#bitmaps, bitmap - header.bitmapDelta, bitmapSize, start).take(bitmapSize);
      records.bitmaps.set(record, bytes.slice());
    }
    if (sites === 0) return;
    const firstValue = records.valueCounts.length;
    const blockStart = this.#values.position;
    readValueBlock(this.#values, records, header.bigEndian);
    for (let i = firstValue; i < records.valueCounts.length; i++) {
      this.#plausible(records.valueCounts.get(i), id, this.#values, blockStart);
    }
  }

  /** One count that a stray bit has made huge would make all other code cold. */
  #plausible(count: Count, nameId: number, reader: ByteReader, at: number): Count {
    if (count <= PLAUSIBLE_COUNT) return count;
    const name = quoted(this.#names.name(nameId));
    throw reader.error(`${name} has the count ${count}, which is too large to be real: the file is damaged`, at);
  }

  /** Moves `section` to the `size` bytes that the record at `recordStart` points at. */
  #locate(section: ByteReader, distance: bigint, size: number, recordStart: number): ByteReader {
    const available = section.bytes.length;
    const offset = this.#offset(distance, this.#isRelative ? recordStart : 0);
    if (offset < 0 || offset + size > available) {
      const reason = `a function points at ${size} bytes at offset ${offset} of a section that has ${available}`;
      throw this.#functions.error(reason, recordStart);
    }
    if ((this.#whole.claimedBytes += size) > MAX_SHARING * this.#values.bytes.length) {
      throw this.#functions.error("the functions claim far more counters than the file has", recordStart);
    }
    return section.seek(offset);
  }

  #readCounters(reader: ByteReader, count: number, nameId: number): void {
    const { records: { counters }, calls } = this.#whole;
    const size = this.#counterSize;
    if (this.#header.variant & VARIANT_TEMPORAL) {
      const time = reader.u64();
      if (!NEVER_CALLED.includes(time)) calls.push({ time, md5: this.#names.md5s.get(nameId) });
      count -= 8 / size;
    }
    // A coverage byte starts as 255 and is cleared when its block runs.
    for (; count > 0; count--) {
      const at = reader.position;
      counters.push(size === 8 ? this.#plausible(reader.u64(), nameId, reader, at) : Number(reader.u8() === 0));
    }
  }

  /** Turns addresses into the MD5s of names. An address outside the instrumented code becomes 0. */
  #translate(record: number, kind: number, md5At: (address: bigint) => bigint | undefined): void {
    const { records } = this.#whole;
    for (let site = records.firstSite(record, kind); site < records.endSite(record, kind); site++) {
      for (let i = records.firstValue(site); i < records.endValue(site); i++) {
        const md5 = md5At(records.values.get(i)) ?? 0n;
        records.values.setHalves(i, lowHalf(md5), highHalf(md5));
      }
    }
  }
}
