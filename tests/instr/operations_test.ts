import assert from "node:assert/strict";
import { NameTable } from "../../lib/io/name_table.ts";
import { compareNames } from "../../lib/io/text.ts";
import { sortedByName } from "../../lib/profile/contract/name_order.ts";
import { InstrMerger } from "../../lib/profile/instr/merger.ts";
import { instrCounterRows, instrFunctionRows, instrOverlap, instrTotal } from "../../lib/profile_diff/instr_diff.ts";
import { nameMd5 } from "../../lib/symbols/md5.ts";
import { type Count, type InstrFunction, InstrProfile, type MergeInput, mergeProfiles } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";
import { anyCount, normalized, profileData } from "./arbitrary.ts";
import { RAW_TARGETS, rawProfile } from "./raw_profile.ts";

const HOT = 2n ** 64n - 1n;
const WARM = 2n ** 64n - 2n;
const LARGEST = 2n ** 64n - 3n;
const fn = (name: string, counters: Count[], rest: Partial<InstrFunction> = {}) => ({
  name,
  hash: "0x1",
  counters,
  ...rest,
});
const profileOf = (...functions: InstrFunction[]) => InstrProfile.from({ functions });
const calls = (targets: Record<string, Count>) => ({
  indirectCalls: [Object.entries(targets).map(([name, count]) => ({ name, count }))],
});
const merge = async (...inputs: MergeInput[]) => await mergeProfiles(inputs) as InstrProfile;

Deno.test("merging weighs every count, unites values, ORs bitmaps and leaves its inputs alone", async () => {
  const a = profileOf(fn("f", [1, 2], { ...calls({ g: 5, h: 1 }), bitmap: [1] }), fn("f", [9], { hash: "0x2" }));
  const b = profileOf(fn("f", [10, 20], { ...calls({ h: 1, i: 2 }), bitmap: [4] }));
  const before = [a.toJSON(), b.toJSON()];
  const merged = await merge(a, { profile: b, weight: 3 });
  assert.deepEqual(merged.function("f", "0x1"), {
    ...fn("f", [31, 62], { ...calls({ i: 6, g: 5, h: 4 }), bitmap: [5] }),
    total: 93,
    max: 62,
  });
  assert.deepEqual([merged.function("f", "0x02").counters, merged.warnings], [[9], []]);
  assert.deepEqual([a.toJSON(), b.toJSON()], before);
});

Deno.test("counters saturate below the marks of hot and warm, with a warning", async () => {
  const merged = await merge(
    { profile: profileOf(fn("f", [2n ** 63n, 2 ** 53 - 1])), weight: 2 },
    profileOf(fn("f", [1, 1])),
  );
  assert.deepEqual(merged.function("f").counters, [LARGEST, 2n ** 54n - 1n]);
  assert.match(merged.warnings.join(), /"f" has a count that passes 64 bits/);
});

Deno.test("hot outranks warm, and neither is a count", async () => {
  const merged = await merge(
    { profile: profileOf(fn("f", [WARM]), fn("g", [WARM]), fn("h", [4])), weight: 2 },
    profileOf(fn("f", [HOT])),
  );
  assert.deepEqual(merged.scale(3).functions().map((row) => row.counters[0]).toArray(), [HOT, WARM, 24]);
  assert.deepEqual([merged.summary().total, merged.summary().functions, merged.functions().sum("total")], [8, 1, 8]);
});

Deno.test("a record of another shape is left out, with one warning for all of a file's", async () => {
  const merged = await merge(profileOf(fn("f", [1]), fn("g", [1])), profileOf(fn("f", [5, 5]), fn("g", [5, 5])));
  assert.deepEqual(merged.function("f").counters, [1]);
  assert.equal(merged.warnings.length, 1);
  assert.match(merged.warnings[0], /^"f" has another number of counters.*likewise 1 more/);
});

Deno.test("a site keeps its 255 most frequent values", async () => {
  const sizes = Array.from({ length: 300 }, (_, size) => ({ size, count: size }));
  const merged = await merge(profileOf(fn("f", [1], { memoryOperations: [sizes] })));
  assert.deepEqual(merged.function("f").memoryOperations, [sizes.slice(45).reverse()]);
  assert.match(merged.warnings[0], /more than 255 values/);
});

Deno.test("front-end and IR-level profiles are refused in either order, and text without a header joins both", async () => {
  const [frontend, ir, unstated] = (["frontend", "ir", null] as const).map((level) =>
    InstrProfile.from({ level, functions: [] })
  );
  await assert.rejects(merge(frontend, ir), /cannot merge front-end and IR-level/);
  await assert.rejects(merge(ir, unstated, frontend), /cannot merge IR-level and front-end/);
  assert.equal((await merge(unstated, ir)).traits.level, "ir");
  assert.equal((await merge(frontend, unstated)).traits.level, "frontend");
  assert.throws(() => instrOverlap(frontend, ir), /cannot compare/);
});

Deno.test("raw profiles of different versions and targets merge", async () => {
  const merged = await merge(rawProfile(5, RAW_TARGETS[0]), rawProfile(8, RAW_TARGETS[3]));
  assert.deepEqual([merged.function("leaf").counters, merged.binaryIds], [[14, 0, 6], ["deadbeef"]]);
});

Deno.test("merging is associative and commutative", async () => {
  // A mark of hot or warm conflicts with counts, and the first of the two stays.
  const data = profileData(anyCount.filter((count) => count <= LARGEST));
  await fc.assert(
    fc.asyncProperty(fc.tuple(data, data, data), async (given) => {
      const [a, b, c] = given.map(InstrProfile.from);
      const expected = normalized((await merge(await merge(a, b), c)).functions());
      assert.deepEqual(normalized((await merge(a, await merge(b, c))).functions()), expected);
      assert.deepEqual(normalized((await merge(c, b, a)).functions()), expected);
    }),
    { seed: 4, numRuns: 25 },
  );
});

Deno.test("a full reservoir holds an even sample of the traces", () => {
  const merger = new InstrMerger({ maxTraces: 100, maxTraceLength: 1 });
  for (let run = 0; run < 1000; run++) {
    merger.add(InstrProfile.from({ functions: [], traces: [{ weight: 1, functions: [`${run}`, "cut"] }] }), 1);
  }
  const { traces, tracesSeen } = merger.finish().toJSON() as { traces: { functions: string[] }[]; tracesSeen: number };
  const runs = traces.flatMap(({ functions }) => functions).map(Number);
  const early = runs.filter((run) => run < 500).length;
  assert.deepEqual([runs.length, new Set(runs).size, tracesSeen], [100, 100, 1000]);
  assert(early > 35 && early < 65, `${early} of 100 are from the first half`);
});

Deno.test("the summary has the compiler's thresholds, and the context-sensitive round has its own", () => {
  const profile = profileOf(fn("f", [9, 990]), fn("g", [1, 0]), fn("f", [70], { hash: "0x1000000000000001" }));
  const { cutoffs, ...summary } = profile.summary();
  // 99% of 1000 is reached by 990 alone, and 99.9999% rounds down to 999.
  assert.deepEqual(summary, {
    functions: 2,
    counts: 4,
    total: 1000,
    maxCount: 990,
    maxFunctionCount: 9,
    maxInternalCount: 990,
    hotThreshold: 990,
    coldThreshold: 9,
  });
  assert.deepEqual(cutoffs.at(-1), { cutoff: 999999, minCount: 9, counts: 2 });
  assert.equal(profile.summary({ contextSensitive: true }).total, 70);
});

Deno.test("filtering keeps the names of targets, and scaling rounds", () => {
  const profile = profileOf(fn("f", [3, 10], calls({ g: 5 })), fn("g", [5])).filter(({ total }) => total > 5).scale(
    0.5,
  );
  assert.deepEqual(normalized(profile.functions()), normalized([fn("f", [2, 5], calls({ g: 3 }))]));
  assert.throws(() => profile.scale(-1), /a factor/);
});

Deno.test("a function is found without its file, and a miss lists what is near", () => {
  const profile = profileOf(fn("a.c;parse", [1]), fn("a.c;init", [2]), fn("b.c;init", [3]), fn("render", [4]));
  assert.equal(profile.function("parse").name, "a.c;parse");
  assert.throws(() => profile.function("init"), /matches 2 records.*a.c;init with hash 0x1, b.c;init/);
  assert.throws(() => profile.function("rendre"), /try "render"/);
});

Deno.test("a function is found by the name that llvm-cxxfilt gives it, local or not", () => {
  const names = ["_ZN4bank6Ledger6chargeERKNS_3FeeE", "p.cc;_ZL5checkN4bank7AccountE", "p.cc:_ZL4holdi", "-[A b:]"];
  const profile = profileOf(...names.map((name) => fn(name, [1])));
  const found = ["bank::Ledger::charge", "check(bank::Account)", "hold"].map((name) => profile.function(name).name);
  assert.deepEqual(found, names.slice(0, 3));
  assert.throws(() => profile.function("bank::Ledger::chrage"), /try "bank::Ledger::charge"$/);
  assert.throws(() => profile.function("]"), /is not in the profile/);
});

Deno.test("plain data that makes no profile is refused with the function and the field", () => {
  assert.throws(() => profileOf(fn("f", [])), /function f: it needs at least one counter/);
  assert.throws(() => profileOf(fn("f", [-1])), /function f: `counters` must be/);
  assert.throws(() => profileOf(fn("f", [1], { hash: "xyz" })), /function f: `hash`/);
  assert.throws(() => profileOf(fn("f", [1], { bitmap: [256] })), /`bitmap` must hold bytes/);
  assert.throws(() => InstrProfile.from({ functions: [], binaryIds: ["abc"] }), /pairs of hex digits/);
});

Deno.test("renaming reaches targets, vtables, traces and hashes, and adds up what collides", () => {
  const gone = nameMd5("gone");
  const targets = calls({ a: 1, b: 2, [`md5:${gone}`]: 4, "md5:5": 5 });
  const profile = InstrProfile.from({
    functions: [fn("a", [1]), fn("b", [2]), fn("main", [1], { ...targets, vtables: [[{ name: "V", count: 1 }]] })],
    traces: [{ weight: 1, functions: ["main", "b"] }],
  });
  assert.deepEqual([profile.symbolNames().sort(), profile.hashedNames()], [["V", "a", "b", "main"], [gone, 5n]]);
  const renames: Record<string, string> = { a: "c", b: "c", V: "W" };
  const renamed = profile.renamed((name) => renames[name] ?? name, new Map([[gone, "back"]]));
  const main = fn("main", [1], { ...calls({ "md5:5": 5, back: 4, c: 3 }), vtables: [[{ name: "W", count: 1 }]] });
  assert.deepEqual(normalized(renamed.functions()), normalized([fn("c", [3]), main]));
  assert.deepEqual(renamed.traces().toArray(), [{ weight: 1, functions: ["main", "c"] }]);
});

Deno.test("the rows of a diff add up, and counters correspond only under one hash", () => {
  const before = profileOf(fn("_Z1fv", [10, 30]), fn("a.cc;_ZL1gv", [40]), fn("old", [20]), fn("idle", [0]));
  const after = profileOf(
    fn("_Z1fv", [100, 20]),
    fn("a.cc;_ZL1gv", [75], { hash: "0x2" }),
    fn("new", [5]),
    fn("idle", [0]),
  );
  const functions = instrFunctionRows(before, after);
  const counters = instrCounterRows(before, after);
  assert.deepEqual(functions.map(({ name, status, delta }) => [name, status, delta]).toArray(), [
    ["f()", "same", 80],
    ["a.cc;g()", "changed", 35],
    ["old", "removed", -20],
    ["new", "added", 5],
  ]);
  assert.deepEqual(counters.map(({ counter, status, delta }) => [counter, status, delta]).toArray().slice(0, 3), [
    [0, "same", 90],
    [0, "added", 75],
    [0, "removed", -40],
  ]);
  for (const rows of [functions, counters]) assert.deepEqual([rows.sum("before"), rows.sum("after")], [100, 200]);
  assert.deepEqual([instrTotal(before), instrTotal(after)], [100, 200]);
  // min(10 / 100, 100 / 200) + min(30 / 100, 20 / 200)
  assert.equal(instrOverlap(before, after), 0.2);
});

Deno.test("a profile displays its totals and its hottest functions", () => {
  const functions = Array.from({ length: 12 }, (_, i) => fn(`_Z1${"abcdefghijkl"[i]}v`, [100 * i]));
  const shown = Deno.inspect(profileOf(...functions));
  assert.match(shown, /6,600 counts in 12 counters of 12 functions[^]*l\(\) .* 1,100[^]*k\(\)/);
  assert.doesNotMatch(shown, /b\(\)/);
});

Deno.test("names are sorted by their bytes", async () => {
  const part = fc.constantFrom("_ZN4llvm", "a", "b", "\0", "é", "\u{10000}", "\uffff");
  const names = fc.uniqueArray(fc.array(part, { maxLength: 6 }).map((parts) => parts.join("")), {
    maxLength: 300,
    size: "max",
  });
  await fc.assert(
    fc.asyncProperty(names, (names) => {
      const table = new NameTable();
      const order = sortedByName(table, names.map((name) => table.intern(name)));
      assert.deepEqual(Array.from(order, (id) => names[id]), names.toSorted(compareNames));
    }),
    { seed: 4, numRuns: 30 },
  );
});
