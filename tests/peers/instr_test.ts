import assert from "node:assert/strict";
import { command as profdata } from "../../lib/cli/profdata.ts";
import { HotlensError, InstrProfile, loadProfile, saveProfile } from "../../mod.ts";
import { seededRandom } from "../fuzz/mutate.ts";
import { anyCount, profileData, smallCount } from "../instr/arbitrary.ts";
import { RAW_TARGETS, rawProfile } from "../instr/raw_profile.ts";
import { fc } from "../support/fast_check.ts";
import { llvm, shared } from "../support/peers.ts";
import { fixture, inRepository, mustRun, scratch } from "../support/process.ts";

const conformance = (path: string) => shared(`conformance/llvm/${path}`);
const filesIn = (folder: string) =>
  Array.from(Deno.readDirSync(folder)).filter(({ isFile }) => isFile).map(({ name }) => `${folder}/${name}`).sort();
const ACCEPTED = filesIn(conformance("instr"));
const NOT_EMPTY = ACCEPTED.filter((path) => Deno.statSync(path).size > 0);
const EVERYTHING = ["--all-functions", "--counts", "--ic-targets", "--memop-sizes", "--show-vtables", "--binary-ids"];

/** Runs the command in this process, as starting it a thousand times would take minutes. One character is one byte. */
async function ours(args: string[]): Promise<string> {
  using folder = scratch();
  assert.equal(await profdata([...args, "-o", folder.file("out")], "profdata"), 0);
  return new TextDecoder("latin1").decode(Deno.readFileSync(folder.file("out")));
}

async function theirs([command, ...args]: string[], version = 22): Promise<string> {
  using folder = scratch();
  const inOrder = command === "merge" ? ["-j", "1"] : [];
  await mustRun([llvm("llvm-profdata", version), command, ...inOrder, ...args, "-o", folder.file("out")]);
  return new TextDecoder("latin1").decode(Deno.readFileSync(folder.file("out")));
}

async function same(...args: string[]): Promise<void> {
  const [expected, actual] = await Promise.all([theirs(args), ours(args)]);
  assert.equal(actual, expected, `${args.join(" ")}\n${firstDifference(actual, expected)}`);
}

function firstDifference(actual: string, expected: string): string {
  const ourLines = actual.split("\n");
  const theirLines = expected.split("\n");
  const line = Math.max(0, ourLines.findIndex((text, i) => text !== theirLines[i]));
  return `line ${line + 1}: ${JSON.stringify(ourLines[line]?.slice(0, 200))}, not ${
    JSON.stringify(theirLines[line]?.slice(0, 200))
  }`;
}

Deno.test("every accepted instrumentation profile merges to LLVM's bytes, as text and indexed", async () => {
  assert.equal(ACCEPTED.length, 85);
  for (const path of ACCEPTED) {
    await same("merge", "--text", path);
    // llvm-profdata writes its own version, whatever compiler the profile is for.
    if (/\.profdata/.test(path)) {
      assert.equal(await ours(["merge", path, "--indexed-version=13"]), await theirs(["merge", path]));
    } else await same("merge", path);
    if (/vtable|vp|cs|zero|v10/.test(path)) await same("merge", "--write-prev-version", "--sparse", path);
  }
});

Deno.test("every accepted instrumentation profile is shown as LLVM shows it", async () => {
  for (const path of NOT_EMPTY) {
    await same("show", path, ...EVERYTHING, "--detailed-summary", "--topn=3", "--profile-version", "--hot-func-list");
    await same("show", path, "--showcs", "--function=o", "--counts", "--value-cutoff=3");
    await same("show", path, "--text", "--all-functions");
  }
  for (const path of NOT_EMPTY.filter((_, i) => i % 5 === 0)) {
    await same("show", path);
    await same("show", path, "--covered");
    await same("show", path, "--list-below-cutoff", "--value-cutoff=100");
    await same("show", path, "--detailed-summary", "--detailed-summary-cutoffs=999999,5,123456");
  }
});

Deno.test("LLVM 14 reads our version 7, and LLVM 19 our version 12, as they read their own", async () => {
  using folder = scratch();
  // LLVM 14 knows neither vtables nor the coverage header, and takes the marks of hot and warm for counts.
  const known = NOT_EMPTY.filter((path) => /text$/.test(path) && !/vtable|coverage|pseudo|overflow/.test(path));
  for (const path of known.filter((_, i) => i % 3 === 0)) {
    for (const [release, version] of [[14, 7], [19, 12]]) {
      await saveProfile(await loadProfile(path), folder.file("old"), { version });
      const expected = await theirs(["merge", "--text", path], release);
      await profdata(["merge", folder.file("old"), "-o", folder.file("again")], "profdata");
      assert.equal(await theirs(["merge", "--text", folder.file("again")], release), expected, `${path} ${version}`);
    }
  }
  for (const version of [4, 5, 6, 8, 9, 10]) {
    const path = conformance("instr/overlap_1_vp.proftext");
    const file = folder.file("old");
    await saveProfile(await loadProfile(path), file, { version });
    assert.equal(await theirs(["merge", "--text", file]), await theirs(["merge", "--text", path]));
  }
});

Deno.test("malformed profiles are refused with a place, and older raw ones are read", async () => {
  const rejected = filesIn(conformance("instr/rejected"));
  const raw = rejected.filter((path) => path.endsWith(".profraw"));
  assert.deepEqual([rejected.length, raw.length], [18, 10]);
  for (const path of rejected.filter((path) => path.endsWith(".proftext"))) {
    await assert.rejects(
      ours(["merge", "--text", path]),
      (error) => error instanceof HotlensError && error.line! > 0,
      path,
    );
  }
  await assert.rejects(ours(["merge", conformance("instr/rejected/text-format-errors.text.bin")]), HotlensError);
  // These are one program, built by several releases. Only the way of naming local functions changed.
  const countsOf = async (path: string) =>
    (await ours(["merge", "--text", path])).replace(/^c-general.c[:;]/gm, "").split("\n\n")
      .map((record) => record.split("\n")[0]).sort();
  const expected = await countsOf(conformance("instr/compressed.profraw"));
  for (const path of raw) {
    if (/c-general|compressed/.test(path)) assert.deepEqual(await countsOf(path), expected, path);
    else assert.match(await ours(["show", "--all-functions", path]), /main/);
    if (path.includes(".v8.")) {
      assert.equal(await ours(["merge", "--text", path]), await theirs(["merge", "--text", path], 14));
    }
  }
});

Deno.test("random profiles merge, show and overlap as in LLVM", async () => {
  using folder = scratch();
  const sample = (count: typeof anyCount, numRuns: number) =>
    fc.sample(fc.tuple(profileData(count), profileData(count)), { seed: 4, numRuns });
  const SMALL_PAIRS = 12;
  const pairs = [...await sample(smallCount, SMALL_PAIRS), ...await sample(anyCount, 8)];
  for (const pair of pairs) {
    const [a, b, indexed] = ["a", "b", "indexed"].map((name) => folder.file(name));
    // LLVM takes a name that starts with a dollar sign for a bitmap.
    const [first, second] = pair.map((data) => InstrProfile.from(data).filter(({ name }) => !name.startsWith("$")));
    await saveProfile(first, a, { format: "text" });
    await saveProfile(second, b, { format: "indexed" });
    await mustRun([llvm("llvm-profdata"), "merge", a, "-o", indexed, "--keep-vtable-symbols"]);
    // Text comes first only: when LLVM adds a record of a text to another, its bitmap leaks into the next record.
    await same("merge", a, b, indexed);
    // LLVM leaves the weight off a value that is new to its site, so it is given the file that many times.
    if (pairs.indexOf(pair) < SMALL_PAIRS) {
      const weighted = await ours(["merge", "--text", `--weighted-input=3,${indexed}`, `--weighted-input=2,${b}`]);
      const repeated = await theirs(["merge", "--text", indexed, indexed, indexed, b, b]);
      // Equally frequent values come in an order that depends on how often their site was merged.
      const records = (text: string) => text.split("\n\n").map((record) => record.split("\n").sort());
      assert.deepEqual(records(weighted), records(repeated));
    }
    await same("merge", "--text", b, "--keep-vtable-symbols", "--sparse", "--function=^_Z|x", "--no-function=i$");
    await same("show", b, ...EVERYTHING, "--detailed-summary", "--topn=4");
    await same("overlap", indexed, b, "--value-cutoff=50000", "--function=main");
  }
});

Deno.test("tables of every size have LLVM's order of buckets", async () => {
  using folder = scratch();
  const random = seededRandom(1);
  for (const length of [2, 3, 12, 46, 47, 48, 49, 95, 96, 97, 383, 384, 5000]) {
    const name = (i: number) => `_ZN4llvm${"ab"[random(2)].repeat(random(12))}${random(3)}_${i}`;
    const functions = Array.from({ length }, (_, i) => ({ name: name(i), hash: "0x1", counters: [i] }));
    await saveProfile(InstrProfile.from({ functions }), folder.file("text"), { format: "text" });
    await same("merge", folder.file("text"));
    await same("merge", "--text", folder.file("text"));
  }
});

Deno.test("LLVM's own examples of overlap, renaming and supplementing come out the same", async () => {
  const instr = (name: string) => conformance(`instr/${name}.proftext`);
  await same("overlap", instr("overlap_1_vp"), instr("overlap_2_vp"), "--function=foo");
  await same("overlap", instr("overlap_1_cs"), instr("overlap_2_cs"), "--cs", "--value-cutoff=1");
  await same("overlap", instr("overlap_1_cs"), instr("overlap_2_cs"));
  await same("overlap", instr("foo3-1"), instr("basic"));
  assert.equal(
    await ours(["merge", "--text", instr("instr-remap"), "-r", conformance("examples/instr-remap.remap")]),
    Deno.readTextFileSync(conformance("examples/instr-remap.expected")),
  );
  using folder = scratch();
  const samples = folder.file("samples", SAMPLES);
  for (const name of ["mix_instr_small", "flatten_instr", "FUnique", "NoFUnique"]) {
    for (const options of [[], ["--zero-counter-threshold=0.1"], ["--instr-prof-cold-threshold=30"]]) {
      const sized = ["--suppl-min-size-threshold=2", ...options];
      await same("merge", "--text", instr(name), `--supplement-instr-with-sample=${samples}`, ...sized);
    }
  }
});

const SAMPLES = `foo:2000:2000
 1: 2000
 2: bar:900
  1: 900
goo:3000:1500
 1: 1200
 2: 800
moo:10:1
 1: 10
_Z3barmi:5000:100
 1: 4000
_ZL3foom:9000:100
 1: 9000
`;

Deno.test("real raw profiles of every kind read as in LLVM, and Clang compiles with what we merge", async () => {
  using folder = scratch();
  const source = inRepository("examples/instr/shapes.cc");
  const program = folder.file("program");
  const raw = folder.file("raw");
  const kinds = [
    ["-fprofile-generate", "-mllvm", "-enable-vtable-value-profiling", "-mllvm", "-pgo-temporal-instrumentation"],
    ["-fprofile-generate", "-mllvm", "-pgo-block-coverage", "-mllvm", "-pgo-temporal-instrumentation"],
    ["-fprofile-generate", "-mllvm", "-pgo-function-entry-coverage"],
    ["-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc"],
    ["-fprofile-generate"],
  ];
  const compile = [llvm("clang++"), "-O2", source, "-o", program];
  for (const flags of kinds) {
    await mustRun([...compile, ...flags]);
    await mustRun([program], { env: { LLVM_PROFILE_FILE: raw } });
    await same("show", raw, ...EVERYTHING, "--temporal-profile-traces", "--profile-version");
    await same("merge", raw, `--weighted-input=2,${raw}`);
    await same("merge", "--text", "--keep-vtable-symbols", "--temporal-profile-max-trace-length=2", raw);
    await saveProfile(await loadProfile(raw), folder.file("merged"));
    const asText = ["merge", "--text", "--keep-vtable-symbols"];
    assert.equal(await theirs([...asText, folder.file("merged")]), await theirs([...asText, raw]));
  }
  await mustRun([...compile, `-fprofile-use=${folder.file("merged")}`, "-Werror", "-S", "-emit-llvm"]);
  assert.match(Deno.readTextFileSync(program), /"function_entry_count", i64 1000\}/);
});

Deno.test("raw profiles of 32-bit and big-endian targets read as in LLVM", async () => {
  using folder = scratch();
  for (const target of RAW_TARGETS) await same("show", folder.file("raw", rawProfile(10, target)), ...EVERYTHING);
  // LLVM 14 fails to name the call targets of a big-endian file.
  for (const target of RAW_TARGETS.filter(({ bigEndian }) => !bigEndian)) {
    const args = ["merge", "--text", folder.file("raw", rawProfile(8, target))];
    assert.equal(await ours(args), await theirs(args, 14));
  }
});

Deno.test("counters are tied to their functions as in LLVM, by debug information or by the binary", async () => {
  using folder = scratch();
  const [program, raw] = [folder.file("program"), folder.file("raw")];
  const build = async (...flags: string[]) => {
    await mustRun([llvm("clang"), fixture("instr/correlated.c"), "-o", program, ...flags], {
      cwd: folder.path,
    });
    await mustRun([program], { env: { LLVM_PROFILE_FILE: raw } });
  };
  const byDebugInfo = ["-O1", "-fprofile-generate", "-mllvm", "-profile-correlate=debug-info"];
  const coverage = ["-mllvm", "-pgo-block-coverage"];
  for (const flags of [["-gdwarf-4", "-no-pie", ...coverage], ["-g"]]) {
    await build(...byDebugInfo, ...flags);
    await same("merge", `--debug-info=${program}`, raw, raw);
  }
  await same("show", `--debug-info=${program}`, "--detailed-summary");
  // LLVM does not look into split debug information.
  const expected = await theirs(["merge", "--text", `--debug-info=${program}`, raw]);
  await build(...byDebugInfo, "-g", "-gsplit-dwarf");
  assert.equal(await ours(["merge", "--text", `--debug-info=${program}`, raw]), expected);
  await build("-fprofile-instr-generate", "-fcoverage-mapping", "-mllvm", "-profile-correlate=binary");
  await same("merge", `--binary-file=${program}`, raw);
});

Deno.test("functions are put in LLVM's order", async () => {
  using folder = scratch();
  const random = seededRandom(2);
  for (const length of [1, 9, 400]) {
    const names = Array.from({ length }, (_, i) => i % 3 ? `f${i}` : `a.c;f${i}`);
    const traces = Array.from({ length: 8 }, () => {
      const times = new Map(names.map((name, i) => [name, i + random(length)]));
      return {
        weight: 1,
        functions: names.filter((_, i) => i === 0 || random(3)).sort((a, b) => times.get(a)! - times.get(b)!),
      };
    });
    const functions = names.map((name) => ({ name, hash: "0x1", counters: [1] }));
    await saveProfile(InstrProfile.from({ functions, traces }), folder.file("traces"));
    await same("order", folder.file("traces"));
    await same("order", folder.file("traces"), "--num-test-traces=2");
  }
});

Deno.test("response files are split as in LLVM", async () => {
  using folder = scratch();
  const [spaced, quoted] = ["a b", "it's"].map((name) => folder.file(name, "f\n1\n1\n1\n"));
  const inner = folder.file("inner", `${spaced.replace(" ", "\\ ")}\r\n"${quoted}" '${quoted.replace("'", "\\'")}'`);
  await same("merge", `@${folder.file("outer", `\ufeff--text\t--weighted-input="3,${spaced}" @${inner}\n`)}`);
});
