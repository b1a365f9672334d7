/** The header of a raw profile. Its fields, and those of a function's record, depend on the version and the target. */
import type { ByteReader } from "../../io/byte_reader.ts";
import type { Count } from "../../io/count.ts";
import { hasPrefix } from "../../io/text.ts";
import { VARIANT_MEMPROF, variantOfWord } from "./contents.ts";
import { MEMPROF_REFUSAL } from "./indexed_format.ts";
import { IPVK_VTABLE_TARGET, VALUE_KINDS } from "./records.ts";

const OLDEST_VERSION = 5;
const NEWEST_VERSION = 10;
/** The version that brought each part. Version 6 has the size of the binary ids last in the header. */
export const RAW_SINCE = { binaryIds: 6, binaryIdsFirst: 7, relativeCounters: 8, bitmaps: 9, vtables: 10 } as const;

/**
 * The indexed version that every Clang which writes a raw version reads: up to 8 is Clang 12 to 17, and 9 is Clang 18.
 * Version 10 does not tell, since Clang 19 to 21 need 12 and Clang 22's front end needs 13.
 */
export function indexedVersionFor(rawVersion: number): number | undefined {
  return rawVersion < RAW_SINCE.bitmaps ? 7 : rawVersion < RAW_SINCE.vtables ? 11 : undefined;
}

/** The machine that the instrumented program ran on. */
export interface Target {
  bigEndian: boolean;
  pointerSize: 4 | 8;
}

const TARGETS: readonly (readonly [magic: string, target: Target])[] = [
  ["\x81rforpl\xff", { bigEndian: false, pointerSize: 8 }],
  ["\x81Rforpl\xff", { bigEndian: false, pointerSize: 4 }],
  ["\xfflprofr\x81", { bigEndian: true, pointerSize: 8 }],
  ["\xfflprofR\x81", { bigEndian: true, pointerSize: 4 }],
];

/** The target that the magic at `at` stands for, if there is one. */
export function rawTarget(bytes: Uint8Array, at = 0): Target | undefined {
  return TARGETS.find(([magic]) => hasPrefix(bytes, magic, at))?.[1];
}

/** Sizes are in bytes. A "delta" is what turns a record's pointer into an offset in that section. */
export interface RawHeader extends Target {
  version: number;
  variant: number;
  valueKinds: number;
  recordSize: number;
  binaryIdsSize: number;
  records: number;
  paddingBeforeCounters: number;
  counters: number;
  paddingAfterCounters: number;
  bitmapSize: number;
  paddingAfterBitmap: number;
  namesSize: number;
  countersDelta: Count;
  bitmapDelta: Count;
  vtables: number;
  vtableNamesSize: number;
}

export function readRawHeader(reader: ByteReader, target: Target): RawHeader {
  const start = reader.skip(8);
  const word = reader.bigU64();
  const version = Number(word & 0xffffffffn);
  const variant = variantOfWord(Number(word >> 32n));
  if (version < OLDEST_VERSION || version > NEWEST_VERSION) {
    throw reader.error(
      `expected a raw version from ${OLDEST_VERSION} to ${NEWEST_VERSION}, found ${version}`,
      start + 8,
    );
  }
  const size = (what: string, since = 0) => version < since ? 0 : reader.checkedCount(reader.u64(), 1, what);
  const hasBitmaps = version >= RAW_SINCE.bitmaps;
  const header = {
    ...target,
    version,
    variant,
    valueKinds: version >= RAW_SINCE.vtables ? VALUE_KINDS : IPVK_VTABLE_TARGET,
    recordSize: 0,
    binaryIdsSize: size("bytes of binary ids", RAW_SINCE.binaryIdsFirst),
    records: size("functions"),
    paddingBeforeCounters: size("bytes of padding"),
    counters: size("counters"),
    paddingAfterCounters: size("bytes of padding"),
    bitmapSize: size("bytes of bitmaps", RAW_SINCE.bitmaps),
    paddingAfterBitmap: size("bytes of padding", RAW_SINCE.bitmaps),
    namesSize: size("bytes of names"),
    countersDelta: reader.u64(),
    bitmapDelta: hasBitmaps ? reader.u64() : 0,
    namesDelta: reader.bigU64(),
    vtables: size("vtables", RAW_SINCE.vtables),
    vtableNamesSize: size("bytes of vtable names", RAW_SINCE.vtables),
    lastValueKind: reader.u64(),
  };
  if (version === RAW_SINCE.binaryIds) header.binaryIdsSize = size("bytes of binary ids");
  // Two hashes, the pointers, and 32-bit words for the number of counters, those of sites and the bitmap's size.
  const words = 1 + Math.ceil(header.valueKinds / 2) + Number(hasBitmaps);
  header.recordSize = Math.ceil((16 + (hasBitmaps ? 4 : 3) * target.pointerSize + 4 * words) / 8) * 8;

  if (variant & VARIANT_MEMPROF) throw reader.error(MEMPROF_REFUSAL, start + 8);
  return header;
}
