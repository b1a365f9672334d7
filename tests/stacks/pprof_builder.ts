/** Writes profile.proto by hand, after its field numbers, with repeated numbers unpacked as the library never does. */
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { concatBytes, encodeText } from "../../lib/io/text.ts";

type Field = readonly [number: number, value: number | Uint8Array];

function message(...fields: Field[]) {
  return concatBytes(
    fields.map(([number, value]) =>
      typeof value === "number"
        ? new ByteWriter().uleb(number * 8).uleb(BigInt.asUintN(64, BigInt(value))).finish()
        : new ByteWriter().uleb(number * 8 + 2).uleb(value.length).bytes(value).finish()
    ),
  );
}

const STRINGS = [
  "",
  "objects",
  "count",
  "space",
  "bytes",
  "main.main",
  "main.parse",
  "main.next",
  "/bin/app",
  "/lib/libz.so",
];

/**
 * Two types of sample, of which the first is the default. Location 20 is `next` inlined into `parse`, 10 is `main`, and
 * 30 has only an address.
 */
export function heapProfile() {
  const sample = (locations: number[], values: number[]): Field => [
    2,
    message(...locations.map((id) => [1, id] as const), ...values.map((value) => [2, value] as const)),
  ];
  const line = (fn: number): Field => [4, message([1, fn], [2, 12])];
  return message(
    [1, message([1, 1], [2, 2])],
    [1, message([1, 3], [2, 4])],
    sample([20, 10], [3, 2 ** 40]),
    sample([20, 10], [4, 100]),
    sample([10], [-2, -64]),
    sample([30, 10], [1, 8]),
    [3, message([1, 1], [2, 0x400000], [3, 0x500000], [5, 8])],
    [3, message([1, 2], [2, 0x700000], [3, 0x800000], [5, 9])],
    [4, message([1, 10], [2, 1], line(1))],
    [4, message([1, 20], [2, 1], line(3), line(2))],
    [4, message([1, 30], [2, 2], [3, 0x700123])],
    ...[1, 2, 3].map((id): Field => [5, message([1, id], [2, id + 4])]),
    ...STRINGS.map((text): Field => [6, encodeText(text)]),
    [14, 1],
  );
}
