import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { decodeText } from "../../lib/io/text.ts";
import { highHalf, joinHalves, lowHalf, parseHalves, U64List } from "../../lib/profile/instr/u64_list.ts";
import {
  diffProfiles,
  type InstrProfile,
  loadProfile,
  type MergeInput,
  mergeProfiles,
  saveProfile,
} from "../../mod.ts";
import { profdata } from "../sample/profdata.ts";
import { lines, refusal } from "../support/core.ts";
import { fc } from "../support/fast_check.ts";
import { fixture, scratch } from "../support/process.ts";
import { RAW_TARGETS, rawProfile } from "./raw_profile.ts";

const text = (...header: string[]) => lines(...header, "work", "77", "2", "1", "0");

async function indexed(version: number) {
  using folder = scratch();
  await saveProfile(await loadProfile(text(":ir")), folder.file("out"), { version });
  return Deno.readFileSync(folder.file("out"));
}

async function versionOfMerge(...inputs: MergeInput[]) {
  using folder = scratch();
  await saveProfile((await mergeProfiles(inputs) as InstrProfile).scale(2), folder.file("out"));
  return Deno.readFileSync(folder.file("out"))[8];
}

Deno.test("counters that mean different things are neither merged nor compared, in either order", async () => {
  const kinds = [[], [":single_byte_coverage"], [":ir"], [":ir", ":entry_first"], [":ir", ":instrument_loop_entries"]];
  const profiles = await Promise.all(kinds.map((header) => loadProfile(text(...header)) as Promise<InstrProfile>));
  for (const a of profiles) {
    for (const b of profiles.filter((other) => other !== a)) {
      await assert.rejects(mergeProfiles([a, b]), refusal(/cannot merge .* and .* instrumentation profiles/));
      assert.throws(() => diffProfiles(a, b), refusal(/cannot compare/));
    }
    assert.deepEqual((await mergeProfiles([a, a])).warnings, []);
  }
});

Deno.test("the two rounds of context-sensitive instrumentation merge, as do the two spellings of a front end's", async () => {
  for (const pair of [[text(":ir"), text(":csir")], [text(":fe"), text()]]) {
    assert.deepEqual((await mergeProfiles(pair) as InstrProfile).function("work").counters, [2, 0]);
  }
});

Deno.test("a profile is written in a version that the compiler of its inputs reads", async () => {
  const raw = (version: number) => rawProfile(version, RAW_TARGETS[0]);
  assert.equal(await versionOfMerge(await indexed(5), await indexed(5)), 5);
  assert.equal(await versionOfMerge(await indexed(12), raw(10), text(":ir")), 12);
  assert.equal(await versionOfMerge(await indexed(13), await indexed(12)), 13);
  // Clang 14 reads up to 7, and Clang 18 up to 11.
  assert.deepEqual([await versionOfMerge(raw(8)), await versionOfMerge(raw(9))], [7, 11]);
  assert.equal(await versionOfMerge(await indexed(7), lines(":ir", "f", "1", "1", "1", "$1", "0x3")), 11);
  assert.equal(await versionOfMerge(text()), 13);
});

Deno.test("a raw count that no run can reach is refused, in a counter or at a site, and can be passed over", async () => {
  using folder = scratch();
  const intact = rawProfile(10, RAW_TARGETS[0]);
  const lastCounter = Buffer.from(intact).indexOf(new Uint8Array(BigUint64Array.of(7n, 0n, 3n).buffer)) + 16;
  for (const [at, name] of [[lastCounter, "leaf"], [intact.length - 8, "main"]] as const) {
    const damaged = intact.with(at + 7, 0x04);
    await assert.rejects(mergeProfiles([intact, damaged]), refusal(new RegExp(`byte \\d+: "${name}" has the count`)));
    const files = [folder.file("damaged", damaged), folder.file("intact", intact)];
    const { code, stdout } = await profdata("merge", "--text", "--failure-mode=all", ...files);
    assert.deepEqual([code, stdout], [0, (await profdata("merge", "--text", files[1])).stdout]);
  }
});

Deno.test("profdata merge weighs new call targets and traces, and leaves a mark of warm a mark", async () => {
  using folder = scratch();
  const warm = String(2n ** 64n - 2n);
  const run = (target: string) =>
    folder.file(
      target,
      lines(
        ...[":ir", ":temporal_prof_traces", "1", "1", "2", target],
        ...["main", "1", "1", "5", "1", "0", "1", "1", `${target}:5`],
        ...[target, "1", "1", warm],
      ),
    );
  const { bytes } = await profdata("merge", run("a"), `--weighted-input=10,${run("b")}`);
  const merged = await loadProfile(bytes) as InstrProfile;
  assert.deepEqual(merged.function("main").indirectCalls, [[{ name: "b", count: 50 }, { name: "a", count: 5 }]]);
  assert.deepEqual(merged.traces().map(({ weight }) => weight).toArray(), [2, 20]);
  assert.deepEqual(merged.function("b").counters, [BigInt(warm)]);
});

Deno.test("runs of one program add up, though one of them is of a changed function or is damaged", async () => {
  const run = Deno.readFileSync(fixture("instr/coverage.profraw"));
  const weigh = (profile: unknown) =>
    (profile as InstrProfile).functions().filter(({ name }) => name.endsWith("weigh")).map(({ counters }) => counters)
      .toArray();
  // `weigh` is called 900 times, and takes its first branch in 600 of them.
  assert.deepEqual(weigh(await mergeProfiles([run, run, { profile: run, weight: 10 }, run])), [[11700, 7800]]);
  const at = (value: bigint) => Buffer.from(run).indexOf(new Uint8Array(BigUint64Array.of(value).buffer));
  const hashAt = at(BigInt((await loadProfile(run) as InstrProfile).function("weigh").hash));
  const changed = run.with(hashAt, run[hashAt] ^ 1);
  assert.deepEqual(weigh(await mergeProfiles([run, run, run, changed, changed, changed, run])), [[3600, 2400], [
    2700,
    1800,
  ]]);
  await assert.rejects(mergeProfiles([run, run, run, run.with(at(600n) + 7, 0x10)]), refusal(/too large to be real/));
});

Deno.test("a single text whose records repeat is added up like any other", async () => {
  using folder = scratch();
  const { stdout } = await profdata(
    "merge",
    "--text",
    folder.file("twice", lines("f", "1", "1", "2", "f", "1", "1", "3")),
  );
  assert.equal(stdout, "f\n# Func Hash:\n1\n# Num Counters:\n1\n# Counter Values:\n5\n\n");
});

Deno.test("any 64-bit number is written and read in decimal as a bigint is", async () => {
  const nearPower = fc.tuple(fc.nat(19), fc.nat(2)).map(([power, step]) => 10n ** BigInt(power) + BigInt(step - 1));
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.bigInt(0n, 2n ** 64n - 1n), nearPower), (value) => {
      const list = new U64List();
      const writer = new ByteWriter();
      const halves = new Uint32Array(2);
      list.pushHalves(lowHalf(value), highHalf(value));
      list.writeDecimal(0, writer);
      assert.equal(decodeText(writer.finish()), String(value));
      assert.ok(parseHalves(writer.finish(), 0, writer.length, halves));
      assert.equal(joinHalves(halves[0], halves[1]), value);
    }),
    { seed: 4, numRuns: 500 },
  );
  await assert.rejects(
    loadProfile(lines(":ir", "f", String(2n ** 64n), "1", "1")),
    refusal(/expected a function's hash/),
  );
});
