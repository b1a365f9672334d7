/** Builds one small raw profile for any version and target. The peer tests have LLVM 22 and 14 read what it builds. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";

export interface RawTarget {
  bigEndian: boolean;
  pointerSize: 4 | 8;
}

export const RAW_TARGETS: RawTarget[] = [false, true].flatMap((bigEndian) => [
  { bigEndian, pointerSize: 8 },
  { bigEndian, pointerSize: 4 },
]);

const IR_LEVEL = 1n << 56n;
const RECORDS_AT = 0x9000;
const COUNTERS_AT = 0x8000;
const BITMAP_AT = 0x8800;
const VTABLE_AT = 0x4000;
const FUNCTIONS = [
  { name: "main", hash: 0x8000000000000001n, address: 0x1000, counters: [1, 2 ** 40], sites: true },
  { name: "leaf", hash: 2n, address: 0x2000, counters: [7, 0, 3], sites: false },
];

/** `main` calls `leaf` 7 times and foreign code twice, and copies 8 bytes 5 times. Later versions have more. */
export function rawProfile(version: number, { bigEndian, pointerSize }: RawTarget, variant = IR_LEVEL): Uint8Array {
  const bytes: number[] = [];
  const hasBitmaps = version >= 9;
  const hasVtables = version >= 10;
  const put = (size: number, ...values: (number | bigint)[]) => {
    for (const value of values) {
      const little = Array.from({ length: size }, (_, i) => Number(BigInt(value) >> BigInt(8 * i) & 0xffn));
      bytes.push(...bigEndian ? little.reverse() : little);
    }
  };
  const align = (size: number) => put(1, ...Array((size - bytes.length % size) % size).fill(0));
  const md5 = (name: string) => createHash("md5").update(name).digest().readBigUInt64LE();
  const blob = (names: string) => [names.length, 0, ...Buffer.from(names)];
  const names = blob("main\x01leaf");
  const vtableNames = blob("_ZTV1A");
  const base = version >= 8 ? RECORDS_AT : 0;
  const delta = (address: number) => BigInt.asUintN(8 * pointerSize, BigInt(address - base));

  put(8, pointerSize === 8 ? 0xff6c70726f667281n : 0xff6c70726f665281n, variant | BigInt(version));
  if (version >= 7) put(8, 16);
  put(8, FUNCTIONS.length, 0, 5, 0, ...hasBitmaps ? [2, 6] : [], names.length, delta(COUNTERS_AT));
  put(8, ...hasBitmaps ? [delta(BITMAP_AT)] : [], 0, ...hasVtables ? [1, vtableNames.length, 2] : [1]);
  if (version === 6) put(8, 16);
  if (version >= 6) put(8, 4), put(1, 0xde, 0xad, 0xbe, 0xef), align(8);

  const firstRecord = bytes.length;
  let counterOffset = 0;
  for (const { name, hash, address, counters, sites } of FUNCTIONS) {
    const here = version >= 8 ? RECORDS_AT + bytes.length - firstRecord : 0;
    put(8, md5(name), hash);
    put(pointerSize, COUNTERS_AT + counterOffset - here, ...hasBitmaps ? [BITMAP_AT - here] : [], address, 0);
    put(4, counters.length);
    put(2, ...Array(hasVtables ? 3 : 2).fill(Number(sites)));
    align(4);
    if (hasBitmaps) put(4, sites ? 0 : 2);
    align(8);
    counterOffset += 8 * counters.length;
  }
  put(8, ...FUNCTIONS.flatMap(({ counters }) => counters));
  if (hasBitmaps) put(1, 0x1d, 0x02), align(8);
  put(1, ...names), align(8);
  if (hasVtables) {
    put(8, md5("_ZTV1A")), put(pointerSize, VTABLE_AT), put(4, 32), align(8), put(1, ...vtableNames), align(8);
  }

  const kinds = [[0x2000, 7, 0x7777, 2], [8, 5], ...hasVtables ? [[VTABLE_AT + 16, 9]] : []];
  put(4, kinds.reduce((size, pairs) => size + 16 + 8 * pairs.length, 8), kinds.length);
  kinds.forEach((pairs, kind) => (put(4, kind, 1), put(1, pairs.length / 2), align(8), put(8, ...pairs)));
  return Uint8Array.from(bytes);
}
