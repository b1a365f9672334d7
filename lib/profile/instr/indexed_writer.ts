import { ByteWriter } from "../../io/byte_writer.ts";
import { HotlensError } from "../../io/error.ts";
import type { CodecContext } from "../contract/codec.ts";
import { sortedByName } from "../contract/name_order.ts";
import { consolidated } from "./accumulator.ts";
import {
  type Contents,
  VARIANT_BYTE_COVERAGE,
  VARIANT_CONTEXT_SENSITIVE,
  VARIANT_FRONT_END,
  VARIANT_FUNCTION_ENTRY_ONLY,
  VARIANT_LOOP_ENTRIES,
  VARIANT_TEMPORAL,
} from "./contents.ts";
import {
  INDEXED_MAGIC,
  INDEXED_SINCE,
  NEWEST_INDEXED_VERSION,
  OPTIONAL_SECTIONS,
  type OptionalSection,
  PREVIOUS_INDEXED_VERSION,
} from "./indexed_format.ts";
import { IndexedTable } from "./indexed_table.ts";
import { IPVK_VTABLE_TARGET, type Records } from "./records.ts";
import { binaryIdBytes, nameBlob } from "./sections.ts";
import { summarize } from "./summary.ts";

const OLDEST_WRITTEN_VERSION = INDEXED_SINCE.summary;
/** That of LLVM 12 to 14. */
const LAST_VERSION_WITHOUT_COVERAGE = 7;

/** Writes a profile for the compiler, in pieces that are each valid until the next. What the version has no place for is left out, with a warning. */
export function* writeIndexed(
  given: Contents,
  context: CodecContext,
  version = defaultVersion(given),
): Generator<Uint8Array> {
  checkVersion(given, context, version);
  const contents = consolidated(given, context.warn);
  const { records } = contents;
  const variant = contents.variant & ~VARIANT_FRONT_END & ~(version < INDEXED_SINCE.traces ? VARIANT_TEMPORAL : 0);
  const writer = new ByteWriter();
  for (const character of INDEXED_MAGIC) writer.u8(character.charCodeAt(0));
  writer.u32(version).u32(variant).u64(0).u64(0);
  const tableOffset = writer.reserve(8);
  const offsets = new Map(
    OPTIONAL_SECTIONS.filter((name) => version >= INDEXED_SINCE[name]).map((name) => [name, writer.reserve(8)]),
  );
  writeSummary(writer, records, false);
  if (variant & VARIANT_CONTEXT_SENSITIVE) writeSummary(writer, records, true);

  const table = new IndexedTable(contents, version, writer.length);
  const rest = new ByteWriter();
  const begins = (section: OptionalSection) =>
    offsets.has(section) && writer.patchU64(offsets.get(section)!, table.end + rest.length);
  if (begins("binaryIds")) writeSized(rest, binaryIdBytes(contents.binaryIds));
  if (begins("vtables")) writeSized(rest, nameBlob(contents.names, sortedByName(contents.names, contents.vtables)));
  if (variant & VARIANT_TEMPORAL && begins("traces")) writeTraces(rest, contents);
  yield writer.patchU64(tableOffset, table.offset).finish();
  yield* table.pieces();
  yield rest.finish();
}

/**
 * A compiler refuses a version newer than its own, and its front end hashes functions as the version says. So a profile
 * keeps the version of its inputs, unless it holds counts that only a newer compiler can have made.
 */
function defaultVersion({ indexedVersion, variant, records, traces, vtables }: Contents): number {
  if (indexedVersion === undefined || indexedVersion === NEWEST_INDEXED_VERSION) return NEWEST_INDEXED_VERSION;
  return Math.max(
    indexedVersion,
    OLDEST_WRITTEN_VERSION,
    traces.length > 0 ? INDEXED_SINCE.traces : 0,
    records.bitmaps.size > 0 ? INDEXED_SINCE.bitmaps : 0,
    variant & VARIANT_LOOP_ENTRIES || hasVtableSites(records) ? PREVIOUS_INDEXED_VERSION : 0,
    vtables.length > 0 ? INDEXED_SINCE.vtables : 0,
  );
}

function hasVtableSites(records: Records): boolean {
  return records.all().some((record) => records.siteCount(record, IPVK_VTABLE_TARGET) > 0);
}

function checkVersion(contents: Contents, { file, warn }: CodecContext, version: number): void {
  if (!Number.isInteger(version) || version < OLDEST_WRITTEN_VERSION || version > NEWEST_INDEXED_VERSION) {
    const range = `${OLDEST_WRITTEN_VERSION} to ${NEWEST_INDEXED_VERSION}`;
    throw new HotlensError(`expected an indexed version from ${range}, found ${version}`, { file });
  }
  const { records, variant } = contents;
  if (variant & VARIANT_LOOP_ENTRIES && version < PREVIOUS_INDEXED_VERSION) {
    throw new HotlensError(`version ${version} cannot say that loop entries were instrumented`, { file });
  }
  if (variant & (VARIANT_BYTE_COVERAGE | VARIANT_FUNCTION_ENTRY_ONLY) && version <= LAST_VERSION_WITHOUT_COVERAGE) {
    warn(`compilers before Clang 14 take the coverage marks of a version ${version} profile for counts`);
  }
  if (version >= INDEXED_SINCE.vtables) return;
  const lost = [
    version < INDEXED_SINCE.binaryIds && contents.binaryIds.length > 0 && "binary ids",
    version < INDEXED_SINCE.traces && contents.traces.length > 0 && "temporal traces",
    version < INDEXED_SINCE.bitmaps && records.bitmaps.size > 0 && "MC/DC bitmaps",
    version < PREVIOUS_INDEXED_VERSION && hasVtableSites(records) && "vtable counts",
    contents.vtables.length > 0 && "vtable names",
  ].filter(Boolean);
  if (lost.length > 0) warn(`indexed version ${version} has no place for ${lost.join(", ")}; they are left out`);
  if (version === PREVIOUS_INDEXED_VERSION && hasVtableSites(records)) {
    warn("compilers before Clang 19 cannot use the functions that have vtable counts; version 10 leaves those out");
  }
}

/** LLVM sorts records into the two summaries by their hash alone, in front-end profiles too. */
function writeSummary(writer: ByteWriter, records: Records, contextSensitive: boolean): void {
  const chosen = records.where((record) => records.hasContextSensitiveBit(record) === contextSensitive);
  const { functions, counts, maxFunctionCount, maxCount, maxInternalCount, total, cutoffs } = summarize(
    records,
    chosen,
  );
  const fields = [functions, counts, maxFunctionCount, maxCount, maxInternalCount, total];
  writer.u64(fields.length).u64(cutoffs.length);
  for (const field of fields) writer.u64(field);
  for (const entry of cutoffs) writer.u64(entry.cutoff).u64(entry.minCount).u64(entry.counts);
}

function writeSized(writer: ByteWriter, section: Uint8Array): void {
  writer.u64(section.length).bytes(section).align(8);
}

function writeTraces(writer: ByteWriter, { traces, tracesSeen }: Contents): void {
  writer.u64(traces.length).u64(tracesSeen);
  for (const { weight, functions } of traces) {
    writer.u64(weight).u64(functions.length);
    for (const md5 of functions) writer.u64(md5);
  }
}
