import assert from "node:assert/strict";
import { llvm } from "../support/peers.ts";
import { fixture, HOTLENS, hotlens, mustRun, scratch } from "../support/process.ts";
import { buildRecorder } from "./perf_references.ts";

const SOURCE = fixture("profgen/shop.c");
const CLANG = ["clang-22", "-O2", "-gline-tables-only", "-fdebug-info-for-profiling"];
const BUILDS = {
  "Clang": CLANG,
  "Clang with flow-sensitive discriminators and unique names, at a fixed address": [
    ...CLANG,
    ...["-mllvm", "-enable-fs-discriminator", "-funique-internal-linkage-names", "-no-pie", "-fuse-ld=lld"],
  ],
  "GCC": ["gcc", "-O2", "-g", "-w"],
};

for (const [name, compiler] of Object.entries(BUILDS)) {
  Deno.test(`a recording of a build by ${name} gives llvm-profgen's profile`, async () => {
    using folder = scratch();
    const options = { cwd: folder.path };
    await mustRun([...compiler, SOURCE, "-o", "shop"], options);
    await mustRun([await buildRecorder(folder.file("recorder")), "-n", "100", "--", "./shop", "30000000"], options);
    for (const flags of [[], ["--populate-profile-symbol-list", "--trim-cold-profile"]]) {
      const shown = [];
      for (const tool of [[...HOTLENS, "profgen"], [llvm("llvm-profgen")]]) {
        await mustRun([...tool, "--binary=shop", "--perfdata=perf.data", "--output=out", ...flags], options);
        // llvm-profdata crashes if it is asked for a list that is not there.
        const list = flags.length > 0 ? ["--show-prof-sym-list"] : [];
        const show = [llvm("llvm-profdata"), "show", "--sample", "out", "--detailed-summary", ...list];
        shown.push((await mustRun(show, options)).stdout);
      }
      assert.match(shown[1], /Function: basket/);
      assert.equal(shown[0], shown[1]);
    }
  });
}

Deno.test("Clang takes a profile made from exact counts without a warning, and finds all of it in the source", async () => {
  using folder = scratch();
  const profile = folder.file("shop.afdo");
  const built = fixture("profgen/shop");
  await mustRun([...HOTLENS, "profgen", "--binary", built, "--profile", `${built}.fdata`, "-o", profile]);
  const use = [`-fprofile-sample-use=${profile}`, "-mllvm", "-sample-profile-check-sample-coverage=95"];
  const { stdout, stderr } = await mustRun([...CLANG, ...use, "-S", "-emit-llvm", SOURCE, "-o", "-"]);
  assert.equal(stderr, "");
  assert.match(stdout, /"branch_weights"/);
});

Deno.test("a binary with pseudo-probes is refused by name", async () => {
  using folder = scratch();
  const binary = folder.file("shop");
  await mustRun([...CLANG, "-fpseudo-probe-for-profiling", SOURCE, "-o", binary]);
  const { code, stderr } = await hotlens([
    "profgen",
    "--binary",
    binary,
    "--up",
    fixture("profgen/shop.ranges"),
    "-o",
    "-",
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /it has pseudo-probes/);
});
