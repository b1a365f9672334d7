import assert from "node:assert/strict";
import { baseDiscriminator, duplicationFactor } from "../../lib/convert/sample_profile/discriminator.ts";
import { loadProfile, loadRun, SampleProfile, toSampleProfile } from "../../mod.ts";
import { built, lines, refusal } from "../support/core.ts";
import { demo, fixture, hotlens, inRepository, scratch } from "../support/process.ts";

const shop = (ending = "") => fixture(`profgen/shop${ending}`);
const text = (ending: string) => Deno.readTextFileSync(shop(ending));
const profgen = (...flags: string[]) =>
  hotlens(["profgen", `--binary=${shop()}`, "--format=text", "-o", "-", ...flags]);
const sampleProfile = async (path: string) => await loadProfile(path) as SampleProfile;

Deno.test("counts of ranges and branches give llvm-profgen's profile, under its options too", async () => {
  const ranges = `--unsymbolized-profile=${shop(".ranges")}`;
  assert.equal((await profgen(ranges)).stdout, text(".prof"));
  assert.equal(
    (await profgen(ranges, "--update-total-samples", "--fill-zero-for-all-funcs")).stdout,
    text(".summed.prof"),
  );
  assert.equal((await profgen(ranges, "--skip-symbolization")).stdout, text(".ranges"));
});

Deno.test("exact counts give the lines that llvm-profgen makes of qemu's, and the calls that the source makes", async () => {
  const profile = toSampleProfile(await loadRun(shop(), shop(".fdata")), { symbolList: true });
  const withoutCalls = (value: SampleProfile) =>
    JSON.stringify(
      value.functions().toArray(),
      (key, field) => key === "head" || key === "targets" ? undefined : field,
    );
  assert.equal(withoutCalls(profile), withoutCalls(await sampleProfile(shop(".exact.prof"))));
  // Of 30 orders, two in three are retail.
  assert.deepEqual(["main", "retail", "wholesale", "basket"].map((name) => profile.function(name).head), [
    1,
    20,
    10,
    10,
  ]);
  assert.deepEqual(profile.function("main").lines.flatMap(({ targets }) => targets ?? []), [
    { name: "retail", count: 20 },
    { name: "wholesale", count: 10 },
  ]);
  assert.deepEqual(profile.symbolList(), ["basket", "main", "refund", "retail", "wholesale"]);
  assert.deepEqual([profile.classify("refund"), profile.warnings], ["cold", []]);
  const twice = toSampleProfile(await loadRun(shop(), [shop(".fdata"), shop(".fdata")]));
  assert.equal(twice.function("retail").head, 40);
  assert.equal((await profgen(`--profile=${shop(".fdata")}`)).stderr, "");
});

Deno.test("a plain sample counts on its line, and for its instruction's bytes in the total", async () => {
  const run = await loadRun(shop(), lines("no_lbr", "1 wholesale 0 7"));
  const [first, second] = run.binary.function("wholesale").instructions();
  const { total, head, lines: counted } = toSampleProfile(run).function("wholesale");
  assert.deepEqual([total, head, counted], [7 * (Number(second.address) - Number(first.address)), 0, [{
    line: 1,
    count: 7,
  }]]);
});

Deno.test("a run of a recording and the command give one profile, and several recordings add up", async () => {
  using folder = scratch();
  const recording = inRepository("examples/recordings/v1.branches.data.gz");
  const convert = async (...flags: string[]) => {
    await hotlens(["profgen", "--binary", demo("v1"), "-o", folder.file("out.afdo"), ...flags]);
    return (await sampleProfile(folder.file("out.afdo"))).toJSON();
  };
  const profile = toSampleProfile(await loadRun(recording, { symfs: demo("v1") }), { module: "v1" });
  assert.ok(profile.functionCount > 5);
  assert.deepEqual(await convert("--perfdata", recording), profile.toJSON());
  assert.deepEqual(await convert("--pd", recording, "--pd", recording), profile.scale(2).toJSON());
});

Deno.test("transfer writes a sample profile for the new build, with its names", async () => {
  using folder = scratch();
  const output = folder.file("v2.afdo");
  assert.equal(
    (await hotlens(["transfer", demo("v1"), demo("v2"), "--profile", demo("v1.fdata"), "-o", output])).code,
    0,
  );
  const fresh = await loadRun(demo("v2"), demo("v2.fdata"));
  for (const name of ["run_vm", "integrity::checksum"]) {
    assert.equal((await sampleProfile(output)).function(name).head, fresh.function(name).calls);
  }
});

Deno.test("a discriminator's parts have one, seven or fourteen bits", () => {
  const parts = (packed: number) => [baseDiscriminator(packed), duplicationFactor(packed)];
  assert.deepEqual(parts(0), [0, 1]);
  assert.deepEqual(parts(0b0_01000_0_1), [0, 8]);
  assert.deepEqual(parts(0b0_00100_0_0_00011_0), [3, 4]);
  assert.deepEqual(parts(0b0000010_1_00001_0_0000001_1_00101_0), [37, 65]);
});

Deno.test("what cannot give a profile is refused with the cause", async () => {
  const bare = await loadRun(built("pair-1"), built("pair-1.fdata"));
  assert.throws(() => toSampleProfile(bare), refusal(/needs debug information; build it with -g/));
  assert.throws(
    () => toSampleProfile(bare, { module: "libm.so.6" }),
    refusal(/no module "libm.so.6"; choose from pair-1/),
  );
  using folder = scratch();
  const faults = {
    "1\n140-150\n0\n": /ranges:2: expected a range, as FROM-TO:COUNT, found "140-150"/,
    "2\n140-140:3\n": /ranges:2: expected a range, as FROM-TO:COUNT, found the end/,
    "[main:1 @ retail]\n  0\n  0\n": /ranges:1: counts with calling contexts are not read/,
    "0\n0\n": /none of its code was seen to run/,
  };
  for (const [content, message] of Object.entries(faults)) {
    const { code, stderr } = await profgen("--up", folder.file("ranges", content));
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});

Deno.test("a range that runs backwards or through a call is left out, with a warning", async () => {
  using folder = scratch();
  const main = (await loadRun(shop(), shop(".fdata"))).binary.function("main").instructions().toArray();
  const call = main.findIndex(({ text }) => /^call/.test(text));
  const range = (from: number, to: number, count: number) =>
    `${main[from].address.slice(2)}-${main[to].address.slice(2)}:${count}`;
  const file = folder.file(
    "ranges",
    ["3", range(0, 1, 5), range(1, 0, 2), range(call, call + 1, 3), "0", ""].join("\n"),
  );
  const { stdout, stderr } = await profgen("--up", file, "--use-offset=0", "--skip-symbolization");
  assert.equal(stdout, `1\n${range(0, 1, 5)}\n0\n`);
  assert.match(stderr, /50% of the records do not follow its code/);
});

Deno.test("weights between the samples of script text are refused, and not passed over", async () => {
  using folder = scratch();
  const script = [
    `PERF_RECORD_MMAP2 7/7: [0x555555555000(0x1000) @ 0x1000 fe:00 1 0]: r-xp ${shop()}`,
    "25",
    "     555555555150 0x555555555160/0x555555555140/P/-/-/0  0x555555555160/0x555555555140/P/-/-/0",
  ];
  const { code, stderr } = await profgen("--perfscript", folder.file("script", script.join("\n") + "\n"));
  assert.equal(code, 1);
  assert.match(stderr, /script:3: a number before a sample is a weight/);
});
