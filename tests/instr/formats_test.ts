import assert from "node:assert/strict";
import { Accumulator } from "../../lib/profile/instr/accumulator.ts";
import { INSTR_CODECS } from "../../lib/profile/instr/codecs.ts";
import { readIndexedParts } from "../../lib/profile/instr/indexed_reader.ts";
import { HotlensError, InstrProfile, type InstrProfileData, loadProfile } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";
import { fixture, inRepository, scratch } from "../support/process.ts";
import { anyCount, normalized, profileData } from "./arbitrary.ts";
import { RAW_TARGETS, rawProfile } from "./raw_profile.ts";

const codec = (format: string) => INSTR_CODECS.find(({ name }) => name === format)!;
const read = (format: string, bytes: Uint8Array | string) =>
  codec(format).read(typeof bytes === "string" ? new TextEncoder().encode(bytes) : bytes, { file: "in", warn() {} });

function write(format: string, profile: InstrProfile, version?: number) {
  const warnings: string[] = [];
  return {
    bytes: codec(format).write!(profile, { file: "out", warn: (text) => warnings.push(text) }, { version }),
    warnings,
  };
}

const fixtureBytes = (name: string) => Deno.readFileSync(fixture(`instr/${name}`));

const EVERYTHING = {
  level: "ir",
  contextSensitive: false,
  entryFirst: true,
  loopEntries: false,
  coverage: false,
  functionEntryOnly: false,
  temporal: true,
  functions: [{ name: "a.c;leaf", hash: "0x10", counters: [32, "18446744073709551613"] }, {
    name: "main",
    hash: "0x4189374bc6a7ef",
    counters: [1, 31, 0],
    bitmap: [29, 2],
    indirectCalls: [[{ name: "a.c;leaf", count: 31 }, { name: "main", count: 1 }], []],
    memoryOperations: [[{ size: 8, count: 5 }]],
    vtables: [[{ name: "_ZTV1A", count: 32 }]],
  }],
  binaryIds: [],
  vtableNames: ["_ZTV1A"],
  traces: [{ weight: 2, functions: ["main", "a.c;leaf"] }],
  tracesSeen: 4,
};

Deno.test("a text profile and LLVM's indexed copy of it give the same plain data, which makes a profile again", async () => {
  for (const name of ["everything.proftext", "everything.profdata"]) {
    const data = (await loadProfile(fixture(`instr/${name}`)) as InstrProfile).toJSON() as typeof EVERYTHING;
    data.functions.sort((a, b) => a.name < b.name ? -1 : 1);
    assert.deepEqual(data, EVERYTHING);
    assert.deepEqual(InstrProfile.from(data as InstrProfileData).toJSON(), EVERYTHING);
  }
});

Deno.test("text and indexed files are converted to the bytes that LLVM wrote", () => {
  assert.deepEqual(write("text", read("indexed", fixtureBytes("both.profdata"))).bytes, fixtureBytes("both.proftext"));
  assert.deepEqual(
    write("indexed", read("indexed", fixtureBytes("both.profdata"))).bytes,
    fixtureBytes("both.profdata"),
  );
});

Deno.test("writing and then reading changes nothing, up to the largest counts", async () => {
  await fc.assert(
    fc.asyncProperty(
      profileData(anyCount),
      fc.constantFrom("text", "indexed"),
      fc.constantFrom(12, 13),
      (data, format, version) => {
        // An indexed file names a target only if it is one of its functions.
        const targets = data.functions.flatMap((fn) => fn.indirectCalls?.flat() ?? []);
        const called = [...new Set(targets.map(({ name }) => name))].map((name) => ({
          name,
          hash: "0x63",
          counters: [1],
        }));
        const functions = [...data.functions, ...called];
        const { bytes, warnings } = write(
          format,
          InstrProfile.from({ functions }),
          format === "text" ? undefined : version,
        );
        assert.deepEqual(warnings, []);
        assert.deepEqual(normalized(read(format, bytes).functions()), normalized(functions));
      },
    ),
    { seed: 4, numRuns: 60 },
  );
});

Deno.test("an older indexed version keeps what it has a place for, and says what it has not", () => {
  const profile = InstrProfile.from({ ...EVERYTHING, binaryIds: ["c0ffee"] } as InstrProfileData);
  const kept = (version: number) => {
    const { bytes, warnings } = write("indexed", profile, version);
    const back = read("indexed", bytes);
    const main = back.function("main");
    assert.equal(back.version, version);
    assert.deepEqual([main.counters, main.memoryOperations], [[1, 31, 0], [[{ size: 8, count: 5 }]]]);
    return [back.binaryIds.length, back.traces().length, main.bitmap?.length, main.vtables?.length, warnings[0]];
  };
  const lost = (version: number, what: string) =>
    `indexed version ${version} has no place for ${what}; they are left out`;
  const all = "binary ids, temporal traces, MC/DC bitmaps, vtable counts, vtable names";
  assert.deepEqual(kept(7), [0, 0, undefined, undefined, lost(7, all)]);
  assert.deepEqual(kept(10), [1, 1, undefined, undefined, lost(10, "MC/DC bitmaps, vtable counts, vtable names")]);
  assert.deepEqual(kept(11), [1, 1, 2, 1, lost(11, "vtable names")]);
  assert.deepEqual(kept(12), [1, 1, 2, 1, undefined]);
  for (const version of [3, 14, 7.5]) assert.throws(() => write("indexed", profile, version), /from 4 to 13/);
  assert.throws(() => write("indexed", InstrProfile.from({ functions: [], loopEntries: true }), 7), /loop entries/);
});

Deno.test("text says what it cannot keep", () => {
  const indirectCalls = [[{ name: "md5:77", count: 1 }, { name: "md5:0", count: 1 }]];
  const functions = [{ name: "123", hash: "0x1", counters: [1], indirectCalls }];
  assert.deepEqual(write("text", InstrProfile.from({ functions, binaryIds: ["ab"] })).warnings, [
    "text has no place for binary ids, the hashes of 1 targets or traced functions without a name; they are left out",
    'a name such as "123" cannot be read back from text',
  ]);
});

Deno.test("names that are not UTF-8 survive both formats", () => {
  const text = Uint8Array.from("f\xff\xfe\n1\n1\n5\n", (character) => character.charCodeAt(0));
  const back = write("text", read("indexed", write("indexed", read("text", text)).bytes)).bytes;
  assert.deepEqual(back.slice(0, 4), text.slice(0, 4));
});

Deno.test("hashes are read as C writes integers", () => {
  const hashes = ["0x1F", "0b101", "017", "0", "18446744073709551615"].map((hash) =>
    read("text", `f\n${hash}\n1\n0`).function("f").hash
  );
  assert.deepEqual(hashes, ["0x1f", "0x5", "0xf", "0x0", "0xffffffffffffffff"]);
});

Deno.test("malformed text is refused at its line", () => {
  const cases: [string, number, RegExp][] = [
    [":irr\n", 1, /one of :fe/],
    ["f\n# Func Hash:\nx\n", 3, /hash, found "x"/],
    ["f\n1\n0\n", 3, /at least 1 counter/],
    ["f\n1\n99999999999\n4\n", 4, /a count, found the end/],
    ["f\n1\n1\n18446744073709551616\n", 4, /a count/],
    ["f\n1\n1\n4\n5\n", 5, /1 to 3 kinds/],
    ["f\n1\n1\n4\n$1\n256\n", 6, /a byte/],
    ["f\n1\n1\n4\n1\n3\n", 6, /a kind of value/],
    ["f\n1\n1\n4\n1\n1\n1\n1\nbig:4\n", 9, /SIZE:COUNT/],
    ["f\n1\n1\n4\n1\n0\n1\n1\ng\n", 9, /VALUE:COUNT/],
    ["f\n1\n1\n4\n2\n0\n1\n0\n0\n", 9, /twice/],
  ];
  for (const [text, line, reason] of cases) assert.throws(() => read("text", text), { file: "in", line, reason }, text);
});

Deno.test("raw profiles are read in every version, byte order and pointer width", () => {
  for (const target of RAW_TARGETS) {
    for (let version = 5; version <= 10; version++) {
      const profile = read("raw", rawProfile(version, target));
      assert.deepEqual([profile.version, profile.traits.level], [version, "ir"]);
      assert.deepEqual(profile.binaryIds, version >= 6 ? ["deadbeef"] : []);
      assert.deepEqual(
        normalized(profile.functions()),
        normalized([{
          name: "main",
          hash: "0x8000000000000001",
          counters: [1, 2 ** 40],
          indirectCalls: [[{ name: "leaf", count: 7 }, { name: "md5:0", count: 2 }]],
          memoryOperations: [[{ size: 8, count: 5 }]],
          vtables: version >= 10 ? [[{ name: "_ZTV1A", count: 9 }]] : undefined,
        }, { name: "leaf", hash: "0x2", counters: [7, 0, 3], bitmap: version >= 9 ? [0x1d, 2] : undefined }]),
      );
    }
  }
});

Deno.test("raw profiles that follow each other in a file are all read", () => {
  const one = rawProfile(10, RAW_TARGETS[0]);
  const profile = read("raw", Uint8Array.of(...one, ...new Uint8Array(8), ...one));
  assert.deepEqual(read("indexed", write("indexed", profile).bytes).function("leaf").counters, [14, 0, 6]);
});

Deno.test("what is not supported is refused by name", () => {
  const [target] = RAW_TARGETS;
  const indexed = fixtureBytes("both.profdata");
  assert.throws(() => read("raw", rawProfile(10, target, 1n << 62n)), /MemProf/);
  assert.throws(() => read("raw", Uint8Array.of(0x81, ...new TextEncoder().encode("rforpm"), 0xff)), /MemProf/);
  assert.throws(() => read("raw", Deno.readFileSync(fixture("instr/correlated.profraw"))), /it has only counters/);
  assert.throws(() => read("raw", rawProfile(11, target)), /from 5 to 10, found 11/);
  assert.throws(() => read("indexed", indexed.with(15, 0x41)), /MemProf/);
  assert.throws(() => read("indexed", indexed.with(8, 14)), /from 1 to 13, found 14/);
});

Deno.test("every truncation of a binary file is an error with an offset", () => {
  const everything = read("indexed", fixtureBytes("everything.profdata"));
  const files: [string, Uint8Array][] = [
    ["indexed", fixtureBytes("everything.profdata")],
    ...[7, 9, 11].map((version): [string, Uint8Array] => ["indexed", write("indexed", everything, version).bytes]),
    ["raw", Deno.readFileSync(inRepository("examples/instr/circles.profraw"))],
    ["raw", rawProfile(5, RAW_TARGETS[3])],
  ];
  for (const [format, bytes] of files) {
    for (let size = 8; size < bytes.length; size++) {
      const isPlaced = (error: unknown) => error instanceof HotlensError && error.offset! <= size;
      assert.throws(() => read(format, bytes.slice(0, size)), isPlaced, `${format}, ${size} of ${bytes.length} bytes`);
    }
  }
});

Deno.test("the parts of an indexed file add up to the whole, wherever they are cut", () => {
  using folder = scratch();
  const functions = Array.from(
    { length: 60 },
    (_, i) => ({ name: `f${i}`, hash: "0x1", counters: Array(1 + i).fill(i) }),
  );
  const whole = InstrProfile.from(
    { ...EVERYTHING, functions: [...EVERYTHING.functions, ...functions] } as InstrProfileData,
  );
  const { bytes } = write("indexed", whole);
  const path = folder.file("profile", bytes);
  for (const size of [1, 27, 100, 333, 4096, 1 << 20]) {
    const accumulator = new Accumulator();
    for (const part of readIndexedParts(path, "in", size)) accumulator.add(part);
    assert.deepEqual(write("indexed", new InstrProfile(accumulator.finish())).bytes, bytes);
  }
});
