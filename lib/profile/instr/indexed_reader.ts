import { ByteReader } from "../../io/byte_reader.ts";
import { ByteWriter } from "../../io/byte_writer.ts";
import type { Count } from "../../io/count.ts";
import { wrongContent } from "../../io/identify.ts";
import { hasPrefix } from "../../io/text.ts";
import {
  type Contents,
  type Trace,
  VARIANT_CONTEXT_SENSITIVE,
  VARIANT_DEBUG_INFO_CORRELATED,
  VARIANT_MEMPROF,
  VARIANT_TEMPORAL,
  variantOfWord,
} from "./contents.ts";
import {
  INDEXED_MAGIC,
  INDEXED_SINCE,
  MEMPROF_REFUSAL,
  NEWEST_INDEXED_VERSION,
  OPTIONAL_SECTIONS,
  type OptionalSection,
} from "./indexed_format.ts";
import { Names } from "./names.ts";
import { Records } from "./records.ts";
import { readBinaryIds, readNameBlob } from "./sections.ts";
import { paddingTo8, readValueBlock } from "./value_block.ts";

/** Reads any version. The names of the result are views of `bytes`. */
export function readIndexed(bytes: Uint8Array, file: string): Contents {
  if (!hasPrefix(bytes, INDEXED_MAGIC)) throw wrongContent("an indexed instrumentation profile", bytes, file);
  const reader = new ByteReader(bytes, { file });
  const { version, variant, table, offsets } = readHeader(reader);
  if (version >= INDEXED_SINCE.summary) {
    skipSummary(reader);
    if (variant & VARIANT_CONTEXT_SENSITIVE) skipSummary(reader);
  }
  const firstBucket = reader.position, buckets = reader.seek(table).u64(), nameCount = reader.u64();
  reader.checkedCount(buckets, 8, "buckets");
  const functions = new ByteReader(bytes.subarray(0, Number(table)), { file, what: "the table of functions" });
  const { names, records } = readBuckets(functions.seek(firstBucket), nameCount, version);

  const contents: Contents = {
    variant,
    version,
    names,
    records,
    vtables: [],
    binaryIds: [],
    traces: [],
    tracesSeen: 0,
  };
  if (offsets.binaryIds) {
    contents.binaryIds = readBinaryIds(reader.section(reader.seek(offsets.binaryIds).u64(), "the binary ids"));
  }
  if (offsets.vtables) Object.assign(contents, withVtables(names, reader.seek(offsets.vtables)));
  if (offsets.traces && variant & VARIANT_TEMPORAL) Object.assign(contents, readTraces(reader.seek(offsets.traces)));
  return contents;
}

function readHeader(reader: ByteReader) {
  const versionAt = reader.seek(INDEXED_MAGIC.length).position;
  const version = reader.u32(), variant = variantOfWord(reader.u32()) & ~VARIANT_DEBUG_INFO_CORRELATED;
  if (version < 1 || version > NEWEST_INDEXED_VERSION) {
    throw reader.error(`expected a version from 1 to ${NEWEST_INDEXED_VERSION}, found ${version}`, versionAt);
  }
  if (variant & VARIANT_MEMPROF) throw reader.error(MEMPROF_REFUSAL, versionAt);
  reader.skip(8);
  const hashType = reader.u64();
  if (hashType !== 0) throw reader.error(`expected hash type 0 (MD5), found ${hashType}`, reader.position - 8);
  const table = reader.u64(), offsets: Partial<Record<OptionalSection, Count>> = {};
  for (const section of OPTIONAL_SECTIONS) if (version >= INDEXED_SINCE[section]) offsets[section] = reader.u64();
  return { version, variant, table, offsets };
}

/** The summary follows from the counters, so it is computed when asked for. */
function skipSummary(reader: ByteReader): void {
  const fields = reader.u64(), cutoffs = reader.u64();
  reader.skip(8 * reader.checkedCount(fields, 8, "summary fields"));
  reader.skip(24 * reader.checkedCount(cutoffs, 24, "summary cutoffs"));
}

function readBuckets(reader: ByteReader, nameCount: Count, version: number): { names: Names; records: Records } {
  const names = new Names(reader.bytes), records = new Records(reader.remaining >>> 4);
  for (let left = reader.checkedCount(nameCount, 24, "functions"), inBucket = 0; left > 0; left--, inBucket--) {
    if (inBucket === 0) inBucket = reader.u16();
    if (inBucket === 0) throw reader.error("a bucket of functions is empty", reader.position - 2);
    const at = reader.skip(8), nameSize = reader.u64(), dataSize = reader.u64();
    if (nameSize === 0 || dataSize === 0) throw reader.error("a function has no name or no record", at);
    const nameId = names.add(reader.skip(nameSize), reader.position);
    const start = reader.skip(dataSize), end = reader.position;
    reader.position = start;
    while (reader.position < end) readRecord(reader, records, nameId, end, version);
    if (reader.position > end) throw reader.error(`a function's records pass their stated ${dataSize} bytes`, start);
  }
  if (reader.remaining >= 8) throw reader.error(`more functions follow the ${nameCount} that the file states`);
  return { names, records };
}

function readRecord(reader: ByteReader, records: Records, nameId: number, end: number, version: number): void {
  const record = records.begin(nameId, reader.u32(), reader.u32()), { counters } = records;
  const stated = version >= INDEXED_SINCE.counterCounts ? reader.u64() : Math.floor((end - reader.position) / 8);
  if (stated <= 0) throw reader.error("a function has no counters");
  for (let left = reader.checkedCount(stated, 8, "counters"); left > 0; left--) counters.push(reader.u64());
  if (version >= INDEXED_SINCE.bitmaps) {
    const size = reader.checkedCount(reader.u64(), 8, "bitmap bytes");
    if (size > 0) records.bitmaps.set(record, new Uint8Array(size).map(() => reader.bytes[reader.skip(8)]));
  }
  if (version >= INDEXED_SINCE.values) readValueBlock(reader, records);
}

/** Vtable names may be compressed, and so cannot stay in the file's bytes with those of the functions. */
function withVtables(functions: Names, reader: ByteReader): Pick<Contents, "names" | "vtables"> {
  const blob = reader.section(reader.u64(), "the vtable names");
  reader.skip(paddingTo8(blob.remaining));
  if (blob.remaining === 0) return { names: functions, vtables: [] };
  const pool = new ByteWriter(), bounds: [number, number][] = [];
  const take = (bytes: Uint8Array, start: number, end: number) =>
    bounds.push([pool.length, pool.bytes(bytes.subarray(start, end)).length]);
  for (let id = 0; id < functions.size; id++) take(functions.pool, functions.start(id), functions.end(id));
  readNameBlob(blob, take);
  const names = new Names(pool.finish());
  return { names, vtables: bounds.map(([start, end]) => names.add(start, end)).slice(functions.size) };
}

function readTraces(reader: ByteReader): { traces: Trace[]; tracesSeen: Count } {
  const count = reader.u64(), tracesSeen = reader.u64();
  const traces = Array.from({ length: reader.checkedCount(count, 16, "temporal traces") }, () => {
    const weight = reader.u64(), length = reader.checkedCount(reader.u64(), 8, "functions of a trace");
    return { weight, functions: Array.from({ length }, () => reader.bigU64()) };
  });
  return { traces, tracesSeen };
}
