import assert from "node:assert/strict";
import { openInput } from "../../lib/io/input.ts";
import { FdataSums } from "../../lib/profile/branch/fdata_sums.ts";
import { type BranchProfile, mergeProfiles } from "../../mod.ts";
import { built, lines, refusal } from "../support/core.ts";
import { fc } from "../support/fast_check.ts";
import { hotlens, scratch } from "../support/process.ts";

async function summed(...files: Uint8Array[]) {
  const sums = new FdataSums();
  for (const file of files) {
    await using input = await openInput(file);
    await sums.add(input);
  }
  return sums.finish();
}

Deno.test("merge-fdata adds up files, lists and folders, with mispredictions and memory records", async () => {
  using folder = scratch();
  Deno.mkdirSync(folder.file("runs"));
  folder.file("a", "1 f 0 1 g 0 1 10\n1 f 4 1 f 8 0 5\n4 f 0 4 table 8 3\n");
  folder.file("b", "1 f 0 1 g 0 2 20\n1 g 0 1 f 4 0 7\n1 f 4 1 f 8 0 9007199254740993\n4 f 0 4 table 8 4\n");
  folder.file("runs/c", "1 f 00 1 g 0 0 100\r\n");
  folder.file("arguments", "'a,b'\nruns");
  const { stdout, stderr } = await hotlens(["merge-fdata", "@arguments"], { cwd: folder.path });
  assert.equal(stderr, "");
  assert.equal(stdout, "1 f 0 1 g 0 3 130\n1 f 4 1 f 8 0 9007199254740998\n1 g 0 1 f 4 0 7\n4 f 0 4 table 8 7\n");
});

Deno.test("adding up lines gives what adding up profiles gives, however the lines are spelled", async () => {
  const place = fc.constantFrom("1 f 0", "1 f 01", "1 f 1", "1 f 10", "1 a\\ 1\\ 2 3", "0 [unknown] 0");
  const count = fc.oneof(fc.nat(20), fc.bigInt(0n, 2n ** 64n - 1n));
  const end = fc.constantFrom("\n", "\n", "\n", "\r\n", " \n", "\n\n");
  const line = (...fields: fc.Arbitrary<unknown>[]) =>
    fc.tuple(fc.tuple(...fields), end).map(([all, end]) => all.join(" ") + end);
  const files = (header: string, record: fc.Arbitrary<string>) =>
    fc.array(fc.array(record, { minLength: 1, maxLength: 30, size: "max" }).map((all) => header + all.join("")), {
      minLength: 1,
    });
  const rows = (profile: BranchProfile) =>
    [...profile.branches(), ...profile.samples()].map((row) => Deno.inspect(row)).sort();
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(files("", line(place, place, count, count)), files("no_lbr\n", line(place, count))),
      async (texts) => {
        const inputs = texts.map((text) => new TextEncoder().encode(text));
        assert.deepEqual(rows(await summed(...inputs)), rows(await mergeProfiles(inputs) as BranchProfile));
      },
    ),
    { seed: 4, numRuns: 60 },
  );
});

Deno.test("a file of another kind is refused, and a damaged line by its number", async () => {
  const branches = ["1 f 0 1 g 0 0 1", "1 f 4 1 g 0 0 1"];
  const cases = [
    [lines(...branches), lines("no_lbr", "1 f 0 1"), /expected branch records/],
    [lines("boltedcollection", ...branches), lines(...branches), /collected on BOLT's output/],
    [lines("no_lbr cycles", "1 f 0 1"), lines("no_lbr cpu-clock", "1 f 0 1"), /of cycles/],
    [lines(...branches), lines(branches[0], `${branches[1]}x`, branches[0]), /:2: expected a count/],
  ] as const;
  for (const [first, second, message] of cases) await assert.rejects(summed(first, second), refusal(message));
  const mixed = await hotlens(["merge-fdata", built("gcc-pie.yaml"), built("gcc-pie.fdata")]);
  assert.match(mixed.stderr, /gcc-pie.fdata: expected BOLT YAML, like the first input/);
});

Deno.test("merge-fdata may add to one of its inputs, and tells of one that was cut short", async () => {
  using folder = scratch();
  const sum = folder.file("sum", "1 f 0 1 g 0 0 10\n");
  const { stderr } = await hotlens(["merge-fdata", sum, folder.file("cut", "1 f 0 1 g 0 0 2"), "-o", sum]);
  assert.match(stderr, /^warning: .*cut: the last line has no line break/);
  assert.equal(Deno.readTextFileSync(sum), "1 f 0 1 g 0 0 12\n");
});
