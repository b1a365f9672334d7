import assert from "node:assert/strict";
import { loadProfile, type SampleProfile } from "../../mod.ts";
import { demo, fixture, hotlens, scratch } from "../support/process.ts";
import { profdata } from "./profdata.ts";
import { load } from "./profiles.ts";

const path = (name: string) => fixture(`sample/${name}`);
const mergeText = (...args: string[]) => profdata("merge", "--sample", "--text", ...args);

Deno.test("show and overlap print what llvm-profdata printed", async () => {
  const cases = {
    "plain.show.txt": ["show", path("plain.extbinary"), "-show-prof-sym-list", "-detailed-summary", "-hot-func-list"],
    "plain.json.txt": ["show", path("plain.extbinary"), "--json"],
    "plain.sections.txt": ["show", path("plain.md5"), "--show-sec-info-only"],
    "plain.overlap.txt": ["overlap", path("plain.prof"), path("plain.flat.txt"), "--value-cutoff=0"],
  };
  for (const [expected, args] of Object.entries(cases)) {
    const { stdout } = await profdata(...args, "--sample");
    assert.equal(stdout.replaceAll(path(""), ""), Deno.readTextFileSync(path(expected)));
  }
});

Deno.test("inputs come from arguments, folders, weighted flags and a list, in that order", async () => {
  using folder = scratch();
  Deno.mkdirSync(folder.file("runs/déjà vu"), { recursive: true });
  const one = folder.file("one", "f:1:0\n");
  const deep = folder.file("runs/déjà vu/two", "f:10:0\n");
  const list = folder.file("list", `\ufeff# weights\r\n\r\n 1000,${one} \r\n${deep}`);
  const args = ["-f", list, `--weighted-input=100,${one}`, folder.file("runs")];
  assert.equal((await mergeText(...args)).stdout, "f:1120:0\n");
  const { stdout } = await hotlens(["profdata", "merge", "--dump-input-file-list", ...args]);
  assert.equal(stdout, `1,${deep}\n100,${one}\n1000,${one}\n1,${deep}\n`);
  assert.match((await mergeText("-f", folder.file("bad", `${one}\n0,${one}\n`))).stderr, /bad:2: expected WEIGHT,FILE/);
});

Deno.test("the failure mode decides whether an unreadable input stops the merge", async () => {
  using folder = scratch();
  const good = folder.file("good", "f:1:0\n");
  const bad = folder.file("bad", "f:1:0\n 1: x\n");
  const codes = [];
  for (const mode of ["any", "all", "warn"]) {
    for (const inputs of [[bad, good], [bad]]) codes.push((await mergeText(`--failure-mode=${mode}`, ...inputs)).code);
  }
  assert.deepEqual(codes, [1, 1, 0, 1, 0, 0]);
  const { stdout, stderr } = await mergeText("--failure-mode=all", bad, good);
  assert.equal(stdout, "f:1:0\n");
  assert.match(stderr, /^warning: .*bad:2: /);
});

Deno.test("merge renames, filters, and builds the symbol list from a binary", async () => {
  using folder = scratch();
  const renames = folder.file("renames", "bar foo\n");
  const { bytes, stderr } = await profdata(
    "merge",
    "--sample",
    path("plain.extbinary"),
    "-r",
    renames,
    "--no-function=^ma",
    "--drop-profile-symbol-list",
    "--prof-sym-list",
    demo("v1"),
    "--gen-partial-profile",
  );
  const profile = await load(bytes);
  assert.deepEqual(profile.functions().map(({ name, total }) => [name, total]).toArray(), [["foo", 270]]);
  assert.deepEqual(["_Z12sort_batchesP5Orderm", "unused"].map((name) => profile.classify(name)), ["cold", "new"]);
  assert.ok(profile.traits.partial);
  assert.match(stderr, /1 of 2 functions in the original profile are filtered/);
});

Deno.test("a wrong kind of file and a flag that is not built are refused by name", async () => {
  const cases: [string[], number, RegExp][] = [
    [["show", path("plain.extbinary")], 1, /found an LLVM sample profile; pass --sample/],
    [["merge", path("plain.prof")], 1, /pass --sample/],
    [["show", "--sample", demo("v1.fdata")], 1, /found a BOLT profile/],
    [["show", "--sample", demo("v1")], 1, /found an ELF binary/],
    [["merge", "--sample", "--gcc", path("plain.prof")], 2, /--gcc is not supported/],
    [["show", "--memory", path("plain.prof")], 2, /--memory is not supported/],
    [["merge", "--text", "--binary", path("plain.prof")], 2, /exclude each other/],
  ];
  for (const [args, code, message] of cases) {
    const result = await profdata(...args);
    assert.equal(result.code, code, args.join(" "));
    assert.match(result.stderr, message);
  }
});

Deno.test("a merge keeps hashed names as hashes, and the mark of a partial profile, unless told not to", async () => {
  using folder = scratch();
  const partial = await profdata("merge", "--sample", "--gen-partial-profile", path("plain.md5"));
  const input = folder.file("partial", partial.bytes);
  const merged = async (...args: string[]) =>
    await loadProfile((await profdata("merge", "--sample", input, ...args)).bytes) as SampleProfile;
  const twice = await merged(input);
  assert.equal(twice.function("main").total, 2 * Number((await merged()).function("main").total));
  const others = [await merged("--gen-partial-profile=false"), await merged(path("plain.prof"))];
  assert.deepEqual([twice, ...others].map(({ traits }) => traits.partial), [true, false, false]);
});
