import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { LineReader, streamLines } from "../../lib/io/line_reader.ts";
import { NameTable } from "../../lib/io/name_table.ts";
import { nearestWords } from "../../lib/io/nearest.ts";
import { lastAtMost } from "../../lib/io/search.ts";
import { compareNames, decodeText, encodeText, hexBytes } from "../../lib/io/text.ts";
import { fc } from "../support/fast_check.ts";

/** Rich in UTF-8's hard cases: overlong forms, surrogates, U+FFFD itself, a byte-order mark and cut sequences. */
const nameBytes = fc.array(fc.oneof(
  fc.nat(255).map((byte) => [byte]),
  fc.constantFrom("61", "c3a9", "efbfbd", "efbbbf", "f09f9880", "f09f98", "c080", "eda080", "edb280", "f4908080")
    .map((hex) => [...Uint8Array.fromHex(hex)]),
)).map((parts) => Uint8Array.from(parts.flat()));

Deno.test("any bytes survive being a string", () => {
  fc.assert(fc.property(nameBytes, (bytes) => assert.deepEqual(encodeText(decodeText(bytes)), bytes)));
  assert.equal(decodeText(Uint8Array.fromHex("63c3a9e9")), "cé\udce9");
  assert.equal(hexBytes(Uint8Array.of(0, 0xab)), "00ab");
});

Deno.test("names are ordered by their bytes", () => {
  fc.assert(fc.property(nameBytes, nameBytes, nameBytes, (prefix, x, y) => {
    const [a, b] = [x, y].map((rest) => Buffer.concat([prefix, rest]));
    assert.equal(compareNames(decodeText(a), decodeText(b)), Buffer.compare(a, b));
  }));
});

Deno.test("equal names get one id, in the order of their first use", () => {
  fc.assert(fc.property(fc.array(nameBytes, { maxLength: 200, size: "max" }), (names) => {
    const table = new NameTable();
    const distinct = [...new Set(names.map((bytes) => decodeText(bytes)))];
    for (const bytes of [...names, ...names]) {
      assert.equal(table.internBytes(bytes, 0, bytes.length), distinct.indexOf(decodeText(bytes)));
    }
    assert.deepEqual(distinct.map((name) => table.name(table.find(name))), distinct);
    assert.deepEqual([table.size, table.find("never added".repeat(9))], [distinct.length, -1]);
  }));
});

function linesOf(lines: LineReader) {
  const found = [];
  while (lines.next()) found.push(`${lines.number}:${lines.text()}${lines.unterminated ? "…" : ""}`);
  return found;
}
const TEXT = encodeText("one \t\r\n\n  two\r\n \r\nthree\nfour\r\rfive\r\r\nsix\tand\x0bmore\rseven");
const LINES = ["1:one", "3:  two", "5:three", "6:four", "8:five", "9:six\tand\x0bmore", "10:seven…"];

Deno.test("lines lose their trailing white space, and keep their numbers past blank ones", () => {
  assert.deepEqual(linesOf(new LineReader(TEXT)), LINES);
});

Deno.test("a line ends at LF, CRLF or CR, whatever bytes stand beside it", () => {
  const bytes = fc.array(fc.constantFrom(10, 13, 11, 14, 0, 97, 0x8a, 0x8d, 0xff), { maxLength: 60, size: "max" });
  fc.assert(fc.property(bytes, (list) => {
    const text = Buffer.from([...list, 97]);
    const found = [];
    for (const lines = new LineReader(text); lines.nextOrBlank();) {
      found.push(text.toString("latin1", lines.start, lines.end));
    }
    assert.deepEqual(found, text.toString("latin1").split(/\r\r\n|\r\n|\r|\n/));
  }));
});

Deno.test("streamed lines are the same wherever the chunks are cut, though their memory is reused", async () => {
  for (let size = 1; size <= TEXT.length; size++) {
    const buffer = new Uint8Array(size);
    const found = [];
    const chunks = function* () {
      for (let at = 0; at < TEXT.length; at += size) {
        buffer.set(TEXT.subarray(at, at + size));
        yield buffer.subarray(0, TEXT.length - at);
      }
    };
    for await (const lines of streamLines(chunks())) found.push(...linesOf(lines));
    assert.deepEqual(found, LINES);
  }
});

Deno.test("a mistyped word finds its neighbour, and a strange one finds none", () => {
  const words = ["format", "output", "before-profile", "top"];
  const nearest = (word: string) => nearestWords(word, words)[0];
  assert.deepEqual(["fromat", "OUTPUT", "before", "tp", "zebra"].map(nearest), [...words, undefined]);
  assert.equal(nearest("tpo"), "top");
});

Deno.test("a search finds the last key that is not above the wanted one", () => {
  const keys = [2, 4, 4, 9];
  const find = (wanted: number) => lastAtMost(keys.length, (i) => keys[i], wanted);
  assert.deepEqual([1, 2, 4, 8, 10].map(find), [-1, 0, 2, 2, 3]);
});
