import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readSectionTable } from "../../lib/profile/sample/sections.ts";
import { loadProfile, SampleProfile, saveProfile } from "../../mod.ts";
import { functions, type Shape } from "../sample/arbitrary.ts";
import { profdata } from "../sample/profdata.ts";
import { fc } from "../support/fast_check.ts";
import { llvm, shared } from "../support/peers.ts";
import { mustRun, run, scratch } from "../support/process.ts";

const CONFORMANCE = shared("conformance/llvm");
const filesIn = (folder: string) =>
  Array.from(Deno.readDirSync(folder)).filter(({ isFile }) => isFile).map(({ name }) => `${folder}/${name}`).sort();
const ACCEPTED = filesIn(`${CONFORMANCE}/sample`);
const peer = (...args: string[]) => run([llvm("llvm-profdata"), ...args]);
const METADATA = 5;

async function assertSameOutput(command: string, ...args: string[]) {
  const [ours, theirs] = await Promise.all([
    profdata(command, "--sample", ...args),
    peer(command, "--sample", ...args),
  ]);
  const what = `${command} ${args.join(" ")}\n${ours.stderr}${theirs.stderr}`;
  assert.equal(ours.code, theirs.code, what);
  if (ours.stdout !== theirs.stdout) assert.equal(`${what}\n${ours.stdout}`, `${what}\n${theirs.stdout}`);
}

/** Converts with both tools. The files are equal, or else llvm-profdata reads the same from them. */
async function assertSameConversion(...args: string[]) {
  using folder = scratch();
  const what = args.join(" ");
  const reference = folder.file("reference");
  const [ours, theirs] = await Promise.all([
    profdata("merge", "--sample", ...args),
    peer("merge", "--sample", ...args, "-o", reference),
  ]);
  assert.equal(ours.code, theirs.code, `${what}\n${ours.stderr}${theirs.stderr}`);
  if (ours.code !== 0) return;
  const expected = Deno.readFileSync(reference);
  if (Buffer.compare(ours.bytes, expected) === 0) return;
  // Only another zlib, or the order of LLVM's hash table in the metadata, may make the bytes differ.
  if (!args.includes("--compress-all-sections")) {
    const metadata = readSectionTable(expected, what).find(({ type }) => type === METADATA)!;
    assert.deepEqual(ours.bytes.subarray(0, metadata.offset), expected.subarray(0, metadata.offset), what);
  }
  const texts = [folder.file("ours", ours.bytes), reference].map((file) =>
    mustRun([llvm("llvm-profdata"), "merge", "--sample", "--text", file])
  );
  const [ourText, theirText] = await Promise.all(texts);
  assert.equal(ourText.stdout, theirText.stdout, what);
  assert.equal((await profdata("merge", "--sample", "--text", reference)).stdout, theirText.stdout, what);
}

Deno.test("every accepted sample profile gives llvm-profdata's text", async () => {
  assert.equal(ACCEPTED.length, 107);
  for (const file of ACCEPTED) await assertSameOutput("merge", "--text", file);
});

Deno.test("show prints what llvm-profdata prints", async () => {
  for (const file of ACCEPTED) {
    const { format, traits, tree } = await loadProfile(file) as SampleProfile;
    // Hot contexts with equal totals are listed in the order of a hash that is private to LLVM.
    await assertSameOutput(
      "show",
      "--detailed-summary",
      traits.contextSensitive ? "--topn=2" : "--hot-func-list",
      file,
    );
    await assertSameOutput("show", "--json", file);
    // For a name that is not there, every file gives the same output.
    if (tree.names.findLabel("main") >= 0 || file === ACCEPTED[0]) {
      await assertSameOutput("show", "--function=main", file);
    }
    if (format === "extbinary") await assertSameOutput("show", "--show-sec-info-only", file);
  }
});

Deno.test("each binary format is written as llvm-profdata writes it, or refused where it refuses", async () => {
  const compressedShapes = new Set<string>();
  for (const file of ACCEPTED) {
    const { traits, tree } = await loadProfile(file) as SampleProfile;
    await assertSameConversion("--binary", file);
    // Unless told to keep them, llvm-profdata turns hashes into names of digits, and drops the mark of a partial profile.
    const kept = [`--use-md5=${tree.names.hashOnlyCount > 0}`, `--gen-partial-profile=${traits.partial}`];
    await assertSameConversion(...tree.names.hashOnlyCount > 0 || traits.partial ? kept : [], file);
    const split = traits.contextSensitive ? [] : ["--split-layout"];
    await assertSameConversion("--use-md5", "--gen-partial-profile", ...split, file);
    // Compression works on finished sections, so one profile of each shape shows all that it does.
    const shape = JSON.stringify([traits, tree.names.hashOnlyCount > 0, tree.attributes.size > 0]);
    if (compressedShapes.has(shape)) continue;
    compressedShapes.add(shape);
    await assertSameConversion("--compress-all-sections", ...kept, ...split, file);
    await assertSameConversion("--compress-all-sections", "--use-md5", file);
  }
});

Deno.test("layouts, cold contexts, size limits and filters give llvm-profdata's text", async () => {
  for (const file of ACCEPTED) {
    await assertSameOutput("merge", "--text", "--convert-sample-profile-layout=flat", file);
    if (!(await loadProfile(file) as SampleProfile).traits.contextSensitive) continue;
    await assertSameOutput("merge", "--text", "--convert-sample-profile-layout=nest", file);
    await assertSameConversion("--convert-sample-profile-layout=nest", "--generate-merged-base-profiles", file);
    await assertSameOutput(
      "merge",
      "--text",
      "--sample-merge-cold-context",
      "--profile-summary-cold-count=500000",
      file,
    );
    await assertSameOutput(
      "merge",
      "--text",
      "--sample-merge-cold-context",
      "--sample-frame-depth-for-cold-context=2",
      file,
    );
    await assertSameOutput("merge", "--text", "--sample-merge-cold-context", "--sample-trim-cold-context", file);
  }
  const file = `${CONFORMANCE}/sample/sample-hot-func-list.proftext`;
  for (const limit of [10, 150, 300, 450]) {
    await assertSameOutput("merge", "--text", `--output-size-limit=${limit}`, file);
  }
  await assertSameOutput("merge", "--text", "--split-layout", file);
  await assertSameConversion("--output-size-limit=500", file);
  await assertSameOutput("merge", "--text", "--function=Func[[:digit:]]+$", "--no-function=[57]", file);
  await assertSameOutput("merge", "--text", "--function=main", `${CONFORMANCE}/sample/inline.md5extbinary.afdo`);
});

Deno.test("overlap prints what llvm-profdata prints", async () => {
  const files = ACCEPTED.filter((file) => file.includes("sample-overlap-"));
  for (const base of files) {
    for (const test of files) {
      await assertSameOutput(
        "overlap",
        base,
        test,
        "--similarity-cutoff=800000",
        "--value-cutoff=1000",
        "--function=foo",
      );
    }
  }
});

Deno.test("random profiles are merged, reshaped, shown and compared as by llvm-profdata", async () => {
  const shapes: Shape[] = [{}, { huge: true }, { probes: true }, { contexts: true, attributes: true }, {
    contexts: true,
    probes: true,
  }];
  for (const shape of shapes) {
    for (
      const pair of await fc.sample(fc.tuple(functions(shape), functions(shape)), {
        seed: 4,
        numRuns: 5,
      })
    ) {
      using folder = scratch();
      const [a, b] = [folder.file("a"), folder.file("b")];
      await saveProfile(SampleProfile.from({ functions: pair[0] }), a, { format: "text" });
      await saveProfile(SampleProfile.from({ functions: pair[1] }), b);
      await assertSameOutput("merge", "--text", a, `--weighted-input=3,${b}`);
      await assertSameConversion(a, b);
      await assertSameOutput("show", "--json", "--detailed-summary", a);
      if (shape.huge) continue;
      await assertSameOutput("merge", "--text", "--convert-sample-profile-layout=flat", a);
      if (shape.contexts) {
        await assertSameOutput("overlap", a, b);
        await assertSameOutput("merge", "--text", "--convert-sample-profile-layout=nest", a);
        await assertSameOutput(
          "merge",
          "--text",
          "--sample-merge-cold-context",
          "--profile-summary-cold-count=50000",
          a,
        );
      } else {
        await assertSameOutput("overlap", a, b, "--value-cutoff=0");
        await assertSameOutput("show", "--hot-func-list", b);
      }
    }
  }
});

Deno.test("vtable counts are written and shown as by llvm-profdata", async () => {
  for (const list of await fc.sample(functions({ vtables: true }), { seed: 4, numRuns: 6 })) {
    using folder = scratch();
    const file = folder.file("profile");
    await saveProfile(SampleProfile.from({ functions: list }), file);
    await assertSameConversion("--extbinary-write-vtable-type-prof", file, file);
    await assertSameConversion(file);
    await assertSameOutput("show", file);
  }
});

Deno.test("LLVM 14's compact binary reads as LLVM 22 reads the same profile with MD5 names", async () => {
  using folder = scratch();
  const compact = folder.file("compact");
  for (const file of ACCEPTED) {
    const { format, traits, tree } = await loadProfile(file) as SampleProfile;
    if (format !== "text" || traits.contextSensitive || traits.probeBased || tree.attributes.size > 0) continue;
    // LLVM 14 does not add up a function that is given twice.
    const text = folder.file("text", (await profdata("merge", "--sample", "--text", file)).bytes);
    await mustRun([llvm("llvm-profdata", 14), "merge", "--sample", "--compbinary", text, "-o", compact]);
    // Our files with MD5 names are LLVM 22's, as the test of each binary format shows.
    const hashed = folder.file("hashed", (await profdata("merge", "--sample", "--use-md5", file)).bytes);
    const expected = await peer("merge", "--sample", "--text", hashed);
    assert.equal((await profdata("merge", "--sample", "--text", compact)).stdout, expected.stdout, file);
  }
});

Deno.test("malformed sample profiles are refused with their line or offset", async () => {
  const files = filesIn(`${CONFORMANCE}/sample/rejected`);
  assert.equal(files.length, 7);
  for (const file of files) {
    const { code, stderr } = await profdata("merge", "--sample", "--text", file);
    assert.equal(code, 1, file);
    assert.match(stderr.replace(file, "FILE"), /^error: FILE(:\d+|: byte \d+): /);
    await assert.rejects(loadProfile(file), ({ line, offset }) => (line ?? offset) !== undefined);
  }
});

Deno.test("the worked examples of symbol lists and renaming are reproduced", async () => {
  using folder = scratch();
  const example = (name: string) => `${CONFORMANCE}/examples/${name}`;
  const parts = [];
  for (const n of [1, 2]) {
    const list = `--prof-sym-list=${example(`profile-symbol-list-${n}.text`)}`;
    const { bytes } = await profdata("merge", "--sample", list, `${CONFORMANCE}/sample/sample-profile.proftext`);
    parts.push(folder.file(`part${n}`, bytes));
  }
  const expected = Deno.readTextFileSync(example("profile-symbol-list.expected"));
  for (const compress of [true, false]) {
    const { bytes } = await profdata("merge", "--sample", `--compress-prof-sym-list=${compress}`, ...parts);
    const args = ["show", "--sample", "--show-prof-sym-list", folder.file("merged", bytes)];
    assert.equal((await profdata(...args)).stdout, expected);
    assert.equal((await peer(...args)).stdout, expected);
  }
  const renamed = await profdata(
    "merge",
    "--sample",
    "--text",
    `${CONFORMANCE}/sample/sample-remap.proftext`,
    "-r",
    example("sample-remap.remap"),
  );
  assert.equal(renamed.stdout, Deno.readTextFileSync(example("sample-remap.expected")));
});

Deno.test("opt takes functions for sampled, cold or new as classify does", async () => {
  const lines = [{ line: 1, count: 100, targets: [{ name: "called", count: 100 }] }];
  const inlinees = [{ line: 2, name: "inlined", total: 5, lines: [{ line: 1, count: 5 }] }];
  const profile = SampleProfile.from({
    functions: [{ name: "hot", total: 105, head: 7, lines, inlinees }],
    symbolList: ["hot", "listed", "called", "inlined", "called.llvm.1", "local.llvm.1", "moved.llvm.1"],
  });
  const expected = {
    "listed": ["cold", 0],
    "local.llvm.1": ["cold", 0],
    "moved.llvm.2": ["new", -1],
    "unlisted": ["new", -1],
    "called.llvm.1": ["sampled", -1],
    "inlined": ["sampled", -1],
  };
  using folder = scratch();
  const code = Object.keys(expected).map((name) => `define void @${name}() "use-sample-profile" { ret void }`);
  const module = folder.file("module.ll", code.join("\n"));
  const file = folder.file("profile");
  for (const options of [{}, { compress: true }, { md5: true }]) {
    await saveProfile(profile, file, options);
    const { stdout } = await mustRun([
      llvm("opt"),
      "-S",
      "-passes=sample-profile",
      `-sample-profile-file=${file}`,
      module,
    ]);
    const saved = await loadProfile(file) as SampleProfile;
    for (const [name, [kind, count]] of Object.entries(expected)) {
      const id = new RegExp(`@${name}\\(\\).*!prof (!\\d+)`).exec(stdout)?.[1];
      assert.ok(stdout.includes(`${id} = !{!"function_entry_count", i64 ${count}}`), `${name}\n${stdout}`);
      assert.equal(saved.classify(name), kind, name);
    }
  }
});

Deno.test("Clang compiles with each format that is written, and takes its entry count from it", async () => {
  using folder = scratch();
  const source = folder.file("a.c", "int work(int n) {\n  return n * 3;\n}\n");
  const file = folder.file("profile");
  const profile = SampleProfile.from({
    functions: [{ name: "work", total: 900, head: 41, lines: [{ line: 1, count: 41 }] }],
  });
  for (
    const options of [{ format: "text" }, { format: "binary" }, {}, { compress: true, md5: true, splitLayout: true }]
  ) {
    await saveProfile(profile, file, options);
    const flags = ["-O2", "-g", "-Werror", "-S", "-emit-llvm", `-fprofile-sample-use=${file}`];
    // The compiler may add 1 to the samples at the entry.
    assert.match(
      (await mustRun([llvm("clang"), ...flags, source, "-o", "-"])).stdout,
      /"function_entry_count", i64 4[12]\}/,
    );
  }
});
