import assert from "node:assert/strict";
import { BranchProfile, loadProfile, loadRun, mergeProfiles, type Profile, saveProfile } from "../../mod.ts";
import { built, lines, refusal } from "../support/core.ts";
import { fc } from "../support/fast_check.ts";
import { demo, scratch } from "../support/process.ts";

const read = async (...text: string[]) => await loadProfile(lines(...text)) as BranchProfile;

async function written(profile: Profile) {
  using folder = scratch();
  await saveProfile(profile, folder.file("out.fdata"));
  return Deno.readTextFileSync(folder.file("out.fdata")).split("\n").slice(0, -1);
}

Deno.test("branches have two ends, mispredictions and a count", async () => {
  const profile = await read("1 chain 1d 2 step/1 0 108 114", "0 [unknown] 0 1 chain 0 0 7");
  assert.deepEqual(profile.branches().toArray(), [
    { from: "chain", fromOffset: "0x1d", to: "step/1", toOffset: "0x0", count: 114, mispredicts: 108 },
    { from: null, fromOffset: "0x0", to: "chain", toOffset: "0x0", count: 7, mispredicts: 0 },
  ]);
});

Deno.test("no_lbr has events and plain samples", async () => {
  const profile = await read("no_lbr cycles:u:", "1 chain 10 79");
  assert.deepEqual([profile.mode, profile.events], ["samples", ["cycles:u:"]]);
  assert.deepEqual(profile.samples().toArray(), [{ symbol: "chain", offset: "0x10", count: 79 }]);
});

Deno.test("every kind of line is written as it was read", async () => {
  const files = [
    ["boltedcollection", "1 a\\ b\\\\c 1 1 h/b.c/1 0 2 3", "4 main d 4 tab 8 1", "4 main d 3 [unknown] 7ffc0010 2"],
    ["no_lbr cycles:u: instructions", "boltedcollection", "1 größe 10 79", "0 [unknown] ffffffff81000010 1"],
    ["1 f 0 1 g 0 9007199254740993 18446744073709551615"],
  ];
  for (const file of files) assert.deepEqual(await written(await read(...file)), file);
  assert.equal((await read(...files[0])).branches().at(0)!.from, "a b\\c");
});

Deno.test("headers and memory records are put where llvm-bolt reads them", async () => {
  assert.deepEqual(await written(await read("boltedcollection", "no_lbr", "1 f 0 1")), [
    "no_lbr",
    "boltedcollection",
    "1 f 0 1",
  ]);
  assert.deepEqual(await written(await read("4 f 0 4 v 0 1", "1 f 0 1 g 0 0 1")), ["1 f 0 1 g 0 0 1", "4 f 0 4 v 0 1"]);
});

Deno.test("any names and 64-bit numbers survive a write and a read", async () => {
  const name = fc.string({ unit: "grapheme", minLength: 1 });
  const number = fc.bigInt(0n, 2n ** 64n - 1n);
  const record = fc.record({ from: name, fromOffset: number, to: name, toOffset: number, count: number });
  await fc.assert(fc.asyncProperty(fc.array(record, { minLength: 1 }), async (branches) => {
    const profile = BranchProfile.from({ branches });
    assert.deepEqual((await read(...await written(profile))).branches().toArray(), profile.branches().toArray());
  }));
});

Deno.test("line ends, blank lines, a byte-order mark and a missing last newline change nothing", async () => {
  const text = "\ufeff1 f 0 1 g 0 0 5\r\n\r\n1 f 4 1 g 0 0 6";
  const profile = await loadProfile(new TextEncoder().encode(text));
  assert.deepEqual(await written(profile), ["1 f 0 1 g 0 0 5", "1 f 4 1 g 0 0 6"]);
});

Deno.test("a file of several chunks keeps every record and its line numbers, however its lines are spelled", async () => {
  const COUNT = 80_000;
  const name = (i: number) => `function_${"x".repeat(i % 23)}${i >> 2}`;
  const line = (i: number) => `1 ${name(i >> 1)} ${i.toString(16)} 1 ${name(i % 3 ? i >> 1 : i)} 0 ${i % 2} ${i * 1e9}`;
  const spellings = [
    (text: string) => `${text}\n`,
    (text: string) => `${text}\r\n`,
    (text: string) => `${text}\r`,
    (text: string) => ` ${text.replaceAll(" ", "  ")} \n`,
    (text: string) => `${text.replace("_", "\\_")}\n`,
  ];
  const text = Array.from({ length: COUNT }, (_, i) => spellings[i % 7 % spellings.length](line(i))).join("");
  using folder = scratch();
  const profile = await loadProfile(folder.file("long.fdata", text));
  assert.deepEqual(await written(profile), Array.from({ length: COUNT }, (_, i) => line(i)));
  await assert.rejects(
    loadRun(demo("v1"), folder.file("bad.fdata", `${text}1 f 0 1 g 0 0 7x\n${text}`)),
    new RegExp(`bad.fdata:${COUNT + 1}: expected a count`),
  );
});

Deno.test("a line that does not parse is an error with the file and the line", async () => {
  using folder = scratch();
  const bad = {
    "1 f 0 1 g": /hex offset.*cut short/,
    "1 f 0 1 g 0 0": /a count.*cut short/,
    "1 f zz 1 g 0 0 1": /hex offset.*zz/,
    "1 f 0 1 g 0 0 -1": /a count.*-1/,
    "1 f 0 1 g 0 0 18446744073709551616": /a count/,
    "1 f 0 1 g 0 0 1 1": /end of the record/,
    "7 f 0 1 g 0 0 1": /kind of location/,
    "1 f 0 4 g 0 1": /mixes/,
    "no_lbr": /plain samples follow branch records/,
    "hello": /a record or a header/,
  };
  for (const [line, message] of Object.entries(bad)) {
    const loading = loadProfile(folder.file("bad.fdata", `1 f 0 1 g 0 0 1\n${line}`));
    await assert.rejects(loading, refusal(message));
    await assert.rejects(loading, refusal(/bad\.fdata:2\b/));
  }
  await assert.rejects(read("no_lbr cycles"), refusal(/no records/));
});

Deno.test("merging gives one record an edge, with weights, headers and memory records", async () => {
  const merged = await mergeProfiles([
    lines("boltedcollection", "1 f 0 1 g 0 1 10", "1 f 0 1 g 0 0 1", "4 f 2 4 v 0 1"),
    { profile: await read("boltedcollection", "1 f 8 1 f 0 0 1", "1 f 0 1 g 0 2 100", "4 f 2 4 v 0 2"), weight: 3 },
  ]);
  assert.deepEqual(await written(merged), [
    "boltedcollection",
    "1 f 0 1 g 0 7 311",
    "1 f 8 1 f 0 0 3",
    "4 f 2 4 v 0 7",
  ]);
  const samples = await mergeProfiles([lines("no_lbr cycles:u:", "1 f 0 2"), lines("no_lbr cycles", "1 f 0 3")]);
  assert.deepEqual(await written(samples), ["no_lbr cycles:u:", "1 f 0 5"]);
});

Deno.test("merging is exact above 2^53, stops at 2^64 - 1, and leaves its inputs alone", async () => {
  const input = await read("1 f 0 1 g 0 9007199254740993 18446744073709551614");
  assert.deepEqual(await written(await mergeProfiles([input, input])), [
    "1 f 0 1 g 0 18014398509481986 18446744073709551615",
  ]);
  assert.equal(input.branches().at(0)!.count, 18446744073709551614n);
});

Deno.test("unlike kinds are not merged", async () => {
  const branches = lines("1 f 0 1 g 0 0 1");
  const cycles = lines("no_lbr cycles", "1 f 0 1");
  const pairs = [
    [branches, cycles],
    [cycles, lines("no_lbr cache-misses", "1 f 0 1")],
    [branches, lines("boltedcollection", "1 f 0 1 g 0 0 1")],
    [branches, built("gcc-pie.yaml")],
  ];
  for (const pair of pairs) await assert.rejects(mergeProfiles(pair), refusal(/cannot merge: expected .* found/));
  await assert.rejects(mergeProfiles([{ profile: branches, weight: 0.5 }]), refusal(/weight/));
  await assert.rejects(mergeProfiles([]), refusal(/no profiles/));
});

Deno.test("files that were concatenated are refused where merging them would be", async () => {
  const cycles = ["no_lbr cycles:u:", "1 f 0 1"];
  const branch = "1 f 0 1 g 0 0 1";
  await assert.rejects(
    read(...cycles, "no_lbr cpu-clock", "1 f 0 1"),
    refusal(/:3: samples of .* follow samples of cycles/),
  );
  await assert.rejects(read(branch, "boltedcollection", branch), refusal(/:2: records collected on BOLT's output/));
  assert.equal((await read(...cycles, "no_lbr cycles", "1 f 4 1")).samples().length, 2);
  assert.ok((await read("boltedcollection", branch, "boltedcollection", branch)).boltedCollection);
});
