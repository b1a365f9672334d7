import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { ByteReader } from "../../lib/io/byte_reader.ts";
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { addCounts, CountList, MAX_U64, multiplyCounts, parseCount, toCount } from "../../lib/io/count.ts";
import { fc } from "../support/fast_check.ts";

const reader = (hex: string, bigEndian = false) => new ByteReader(Uint8Array.fromHex(hex), { file: "f", bigEndian });
/** Of every magnitude, with many near 2^53, where the representation changes. */
const u64 = fc.oneof(
  fc.tuple(fc.bigInt(0n, MAX_U64), fc.nat(63)).map(([value, shift]) => value >> BigInt(shift)),
  fc.bigInt(2n ** 53n - 3n, 2n ** 53n + 3n),
);

Deno.test("LEB128 reads the examples of DWARF 5, section 7.6", () => {
  assert.deepEqual(["02", "7f", "8001", "8101", "b964"].map((hex) => reader(hex).uleb()), [2, 127, 128, 129, 12857]);
  assert.deepEqual(["02", "7e", "ff00", "817f", "807f"].map((hex) => reader(hex).sleb()), [2, -2, 127, -127, -128]);
});

Deno.test("a LEB128 number holds 64 bits and no more", () => {
  assert.equal(reader("ffffffffffffffffff01").uleb(), MAX_U64);
  assert.throws(() => reader("80808080808080808002").uleb(), /f: byte 0: .* does not fit in 64 bits/);
  assert.throws(() => reader("8080").uleb(), /cut short/);
});

Deno.test("integers are read in either byte order", () => {
  assert.deepEqual([reader("0102").u16(), reader("0102", true).u16()], [0x0201, 0x0102]);
  assert.deepEqual([reader("feffffff").u32(), reader("feffffff").i32()], [0xfffffffe, -2]);
  assert.equal(reader("0000000100000002", true).u64(), 2 ** 32 + 2);
  assert.equal(reader("0100000000002000").u64(), 2n ** 53n + 1n);
});

Deno.test("what is written is read back exactly, however the buffer grows", () => {
  fc.assert(fc.property(fc.array(u64), (values) => {
    const counts = values.map(toCount);
    const writer = new ByteWriter(1);
    for (const count of counts) writer.u64(count).uleb(count).text("é\0");
    const bytes = Buffer.from(writer.finish());
    const back = new ByteReader(bytes);
    for (const count of counts) {
      assert.equal(bytes.readBigUInt64LE(back.position), BigInt(count));
      assert.deepEqual([back.u64(), back.uleb(), back.string()], [count, count, "é"]);
    }
    assert.equal(back.remaining, 0);
  }));
});

Deno.test("a read past the end names the part and its offset in the file", () => {
  const table = reader("000102030405").seek(2).section(3, "the table");
  table.u16();
  assert.throws(() => table.u16(), { message: "f: byte 4: the table is cut short: expected 2 more bytes, found 1" });
  assert.throws(() => reader("61").string(), /a string has no end/);
  assert.throws(() => reader("00").seek(2), /lies outside/);
  for (const size of [-1, NaN, 2, MAX_U64]) assert.throws(() => reader("00").take(size), /cut short/);
});

Deno.test("a count of items is checked against the bytes that are left", () => {
  assert.equal(reader("00000000").checkedCount(2, 2, "names"), 2);
  assert.throws(() => reader("00000000").checkedCount(3, 2, "names"), /3 names cannot fit in the 4 bytes left/);
  assert.throws(() => reader("00000000").checkedCount(MAX_U64, 1, "names"), /cannot fit/);
});

Deno.test("counts add and multiply as whole numbers do, and stop at 2^64 - 1", () => {
  const capped = (value: bigint) => value < 2n ** 53n ? Number(value) : value < 2n ** 64n ? value : 2n ** 64n - 1n;
  fc.assert(fc.property(u64, u64, (a, b) => {
    assert.equal(addCounts(toCount(a), toCount(b)), capped(a + b));
    assert.equal(multiplyCounts(toCount(a), toCount(b)), capped(a * b));
  }));
});

Deno.test("digits are parsed exactly, and anything else is refused", () => {
  const parse = (text: string, radix: 10 | 16) => parseCount(Buffer.from(` ${text} `), 1, text.length + 1, radix);
  fc.assert(fc.property(u64, fc.constantFrom(10, 16), (value, radix) => {
    assert.equal(parse(value.toString(radix), radix), toCount(value));
  }));
  for (const text of ["", "-1", "1.0", "1e3", "a", "18446744073709551616", "9".repeat(400)]) {
    assert.equal(parse(text, 10), undefined, text);
  }
});

Deno.test("a list of counts keeps the large ones exact", () => {
  fc.assert(fc.property(fc.array(u64), (values) => {
    const list = new CountList(1);
    const counts = values.map(toCount);
    for (const count of counts) list.push(count);
    assert.deepEqual(counts.map((_, i) => list.get(i)), counts);
  }));
});
