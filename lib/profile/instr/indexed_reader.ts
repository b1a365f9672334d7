import { ByteReader } from "../../io/byte_reader.ts";
import { type Count, toCount } from "../../io/count.ts";
import { HotlensError, systemError } from "../../io/error.ts";
import { wrongContent } from "../../io/identify.ts";
import { MAX_FILE_BYTES } from "../../io/limits.ts";
import { hasPrefix } from "../../io/text.ts";
import {
  type Contents,
  type StoredTrace,
  VARIANT_CONTEXT_SENSITIVE,
  VARIANT_MEMPROF,
  VARIANT_TEMPORAL,
  variantOfWord,
} from "./contents.ts";
import {
  ENTRY_HEADER_BYTES,
  INDEXED_MAGIC,
  INDEXED_SINCE,
  MEMPROF_REFUSAL,
  NEWEST_INDEXED_VERSION,
  OPTIONAL_SECTIONS,
  type OptionalSection,
} from "./indexed_format.ts";
import { Names, NameUnion } from "./names.ts";
import { Records } from "./records.ts";
import { readBinaryIds, readNames } from "./sections.ts";
import { U32List } from "./u32_list.ts";
import { U64List } from "./u64_list.ts";
import { paddingTo8, readValueBlock } from "./value_block.ts";

/** Small enough to stay in the processor's cache from being read until it is merged. */
const PART_BYTES = 1 << 18;
const MAX_HEADER_BYTES = 72;

/** Reads any version. The names of the result are views of `bytes`. */
export function readIndexed(bytes: Uint8Array, file: string): Contents {
  const reader = new IndexedReader(file, bytes.length, (start, end) => bytes.subarray(start, end));
  return reader.withSections(reader.readFunctions(Infinity));
}

/** Reads a file as parts that add up to the whole. Each is valid until the next is asked for. */
export function* readIndexedParts(path: string, file: string, partBytes = PART_BYTES): Generator<Contents> {
  const reading = <T>(work: () => T) => {
    try {
      return work();
    } catch (error) {
      throw systemError(error, "read", file);
    }
  };
  using handle = reading(() => Deno.openSync(path));
  let buffer = new Uint8Array(partBytes);
  const read = (start: number, end: number) => {
    if (end - start > MAX_FILE_BYTES) throw new HotlensError("a part of it passes the limit of 4 GiB", { file });
    if (end - start > buffer.length) buffer = new Uint8Array(end - start);
    handle.seekSync(start, Deno.SeekMode.Start);
    let filled = 0;
    for (let got; filled < end - start && (got = handle.readSync(buffer.subarray(filled, end - start)));) filled += got;
    return buffer.subarray(0, filled);
  };
  const reader = new IndexedReader(file, handle.statSync().size, (start, end) => reading(() => read(start, end)));
  while (reader.hasFunctions) yield reader.readFunctions(partBytes);
  yield reader.withSections(reader.readFunctions(0));
}

/** Gives the bytes of a range, which the next call may overwrite. */
type ReadRange = (start: number, end: number) => Uint8Array;

class IndexedReader {
  readonly #file: string;
  readonly #size: number;
  readonly #read: ReadRange;
  readonly #version: number;
  readonly #variant: number;
  /** Where the buckets end and the table of their offsets starts. */
  readonly #table: number;
  readonly #offsets: Partial<Record<OptionalSection, Count>> = {};
  #position: number;
  #namesLeft: number;
  #leftInBucket = 0;
  /** The memory of one part serves the next. */
  #part: { bounds: U32List; md5s: U64List; records: Records } | undefined;

  constructor(file: string, size: number, read: ReadRange) {
    this.#file = file;
    this.#size = size;
    this.#read = read;
    const header = this.#at(0, "the header", MAX_HEADER_BYTES);
    if (!hasPrefix(header.bytes, INDEXED_MAGIC)) {
      throw wrongContent("an indexed instrumentation profile", header.bytes, file);
    }
    const versionAt = header.seek(INDEXED_MAGIC.length).position;
    const version = this.#version = header.u32();
    this.#variant = variantOfWord(header.u32());
    if (version < 1 || version > NEWEST_INDEXED_VERSION) {
      throw header.error(`expected a version from 1 to ${NEWEST_INDEXED_VERSION}, found ${version}`, versionAt);
    }
    if (this.#variant & VARIANT_MEMPROF) throw header.error(MEMPROF_REFUSAL, versionAt);
    header.skip(8);
    const hashType = header.u64();
    if (hashType !== 0) throw header.error(`expected hash type 0 (MD5), found ${hashType}`, header.position - 8);
    this.#table = Number(header.u64());
    for (const section of OPTIONAL_SECTIONS) {
      if (version >= INDEXED_SINCE[section]) this.#offsets[section] = header.u64();
    }
    this.#position = header.position;

    if (version >= INDEXED_SINCE.summary) {
      this.#skipSummary();
      if (this.#variant & VARIANT_CONTEXT_SENSITIVE) this.#skipSummary();
    }
    const table = this.#at(this.#table, "the hash table", 16);
    const buckets = table.u64();
    this.#namesLeft = Number(table.u64());
    if (this.#table < this.#position) throw table.error("the hash table overlaps the header", 0);
    if (8 * Number(buckets) > size - this.#table - 16) {
      throw table.error(`the table of ${buckets} buckets is cut short`);
    }
  }

  get hasFunctions(): boolean {
    return this.#namesLeft > 0;
  }

  /** Reads the next functions that fit in `size` bytes, and at least one if any is left. */
  readFunctions(size: number): Contents {
    const what = "the table of functions";
    const available = this.#table - this.#position;
    const reader = this.#at(this.#position, what, Math.min(available, Math.max(size, 2 + ENTRY_HEADER_BYTES)));
    const isLast = size >= available || reader.remaining === available;
    const expected = Math.min(this.#namesLeft, reader.remaining >>> 7);
    const { bounds, md5s, records } = this.#part ??= {
      bounds: new U32List(2 * expected),
      md5s: new U64List(expected),
      records: new Records(reader.remaining),
    };
    bounds.length = md5s.length = 0;
    records.clear();
    for (; this.#namesLeft > 0; this.#namesLeft--, this.#leftInBucket--) {
      if (!isLast) {
        const needed = this.#nextEntrySize(reader);
        if (needed > reader.remaining && md5s.length === 0) return this.readFunctions(needed);
        if (needed > reader.remaining) break;
      }
      if (this.#leftInBucket === 0) this.#leftInBucket = reader.u16();
      if (this.#leftInBucket === 0) throw reader.error("a bucket of functions is empty", reader.position - 2);
      this.#readEntry(reader, bounds, md5s, records);
    }
    this.#position += reader.position;
    if (!this.hasFunctions && this.#table - this.#position >= 8) {
      throw reader.error("there are more functions than the file states");
    }
    return {
      variant: this.#variant,
      version: this.#version,
      indexedVersion: this.#version,
      names: new Names(reader.bytes, bounds, md5s),
      records,
      vtables: [],
      binaryIds: [],
      traces: [],
      tracesSeen: 0,
      fileSize: this.#size,
    };
  }

  /** Adds what follows the functions. */
  withSections(contents: Contents): Contents {
    const { binaryIds, vtables, traces } = this.#offsets;
    const sized = (offset: Count, what: string) => {
      const reader = this.#at(offset, what);
      const section = reader.section(reader.u64(), what);
      reader.skip(paddingTo8(section.remaining));
      return section;
    };
    return {
      ...contents,
      ...binaryIds && { binaryIds: readBinaryIds(sized(binaryIds, "the binary ids")) },
      ...vtables && withVtables(contents, sized(vtables, "the vtable names")),
      ...traces && this.#variant & VARIANT_TEMPORAL && readTraces(this.#at(traces, "the temporal traces")),
    };
  }

  /** A reader for `size` bytes, or as many as the file has. */
  #at(offset: Count, what: string, size = Infinity): ByteReader {
    const base = Number(offset);
    const file = this.#file;
    if (base > this.#size) {
      throw new HotlensError(`the file is cut short: ${what} should start at byte ${offset}`, {
        file,
        offset: this.#size,
      });
    }
    return new ByteReader(this.#read(base, Math.min(base + size, this.#size)), { file, what, base });
  }

  /** The summary follows from the counters, so it is computed when asked for. */
  #skipSummary(): void {
    const reader = this.#at(this.#position, "the summary", 16);
    const fields = reader.u64();
    const cutoffs = reader.u64();
    this.#position += 16 + 8 * Number(fields) + 24 * Number(cutoffs);
    if (this.#position > this.#size) {
      throw reader.error(`a summary of ${fields} fields and ${cutoffs} cutoffs is cut short`, 0);
    }
  }

  #nextEntrySize({ view, position, remaining }: ByteReader): number {
    const headerSize = (this.#leftInBucket === 0 ? 2 : 0) + ENTRY_HEADER_BYTES;
    const end = position + headerSize;
    if (headerSize > remaining) return headerSize;
    const highHalves = view.getUint32(end - 12, true) + view.getUint32(end - 4, true);
    // A size that is damaged is refused by whatever reads the entry.
    const size = highHalves > 0 ? 0 : view.getUint32(end - 16, true) + view.getUint32(end - 8, true);
    return headerSize + size;
  }

  #readEntry(reader: ByteReader, bounds: U32List, md5s: U64List, records: Records): void {
    const { view } = reader;
    const at = reader.skip(ENTRY_HEADER_BYTES);
    const nameId = md5s.length;
    md5s.pushHalves(view.getInt32(at, true), view.getInt32(at + 4, true));
    const nameSize = sizeAt(view, at + 8);
    const dataSize = sizeAt(view, at + 16);
    if (nameSize === 0 || dataSize === 0) throw reader.error("a function has no name or no record", at);
    bounds.push(reader.skip(nameSize));
    const start = reader.skip(dataSize);
    const end = reader.position;
    bounds.push(start);
    reader.position = start;
    while (reader.position < end) readRecord(reader, records, nameId, end, this.#version);
    if (reader.position > end) throw reader.error(`a function's records pass their stated ${dataSize} bytes`, start);
  }
}

function readRecord(reader: ByteReader, records: Records, nameId: number, end: number, version: number): void {
  const { view } = reader;
  const hashAt = reader.skip(8);
  const record = records.begin(nameId, view.getInt32(hashAt, true), view.getInt32(hashAt + 4, true));
  const stated = version >= INDEXED_SINCE.counterCounts
    ? sizeAt(view, reader.skip(8))
    : Math.floor((end - reader.position) / 8);
  if (stated <= 0) throw reader.error("a function has no counters");
  const first = reader.skip(8 * reader.checkedCount(stated, 8, "counters"));
  records.counters.pushStored(view, first, reader.position);
  if (version >= INDEXED_SINCE.bitmaps) {
    const size = sizeAt(view, reader.skip(8));
    if (size !== 0) records.bitmaps.set(record, readBitmap(reader, size));
  }
  if (version >= INDEXED_SINCE.values) readValueBlock(reader, records);
}

/** A size that is not damaged comes as a small integer, so that positions do not turn into doubles. */
function sizeAt(view: DataView, at: number): Count {
  const low = view.getInt32(at, true);
  return low >= 0 && view.getInt32(at + 4, true) === 0 ? low : toCount(view.getBigUint64(at, true));
}

/** Each byte is stored in eight. */
function readBitmap(reader: ByteReader, size: Count): Uint8Array {
  return new Uint8Array(reader.checkedCount(size, 8, "bitmap bytes")).map(() => reader.bytes[reader.skip(8)]);
}

/** Vtable names may be compressed, and so cannot stay in the file's bytes with those of the functions. */
function withVtables({ names, records }: Contents, blob: ByteReader): Partial<Contents> {
  if (blob.remaining === 0) return {};
  const union = new NameUnion();
  const vtableNames = readNames(blob);
  const functionIds = union.addAll(names);
  const vtables = [...union.addAll(vtableNames)];
  const renumbered = new Records();
  for (const record of records.all()) renumbered.append(records, record, functionIds[records.nameId(record)]);
  return { names: union.finish(), records: renumbered, vtables };
}

function readTraces(reader: ByteReader): { traces: StoredTrace[]; tracesSeen: Count } {
  const count = reader.u64();
  const tracesSeen = reader.u64();
  const traces = Array.from({ length: reader.checkedCount(count, 16, "temporal traces") }, () => {
    const weight = reader.u64();
    const length = reader.checkedCount(reader.u64(), 8, "functions of a trace");
    return { weight, functions: Array.from({ length }, () => reader.bigU64()) };
  });
  return { traces, tracesSeen };
}
