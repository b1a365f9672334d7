import assert from "node:assert/strict";
import { dirname } from "node:path";
import { diff, loadRun, type Run } from "../../mod.ts";
import { RecordingBuilder } from "../perf/recording_builder.ts";
import { ANONYMOUS, BASE, failure, FIXED, type Form, LEAF, LIBC, map, PIE, SHARED } from "../perf/tiny.ts";
import { fixture, hotlens, scratch } from "../support/process.ts";

const IDS = new Map<Form, string>([[FIXED, "11".repeat(20)], [PIE, "22".repeat(8)], [SHARED, "33".repeat(20)]]);

function copy(form: Form, path: string) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.copyFileSync(fixture(`perf/${form.name}`), path);
  return path;
}

/** Three samples in the program's `main`, and `inLeaf` in the library's `leaf`. */
function recordingOf(program: string, library: string, { inLeaf = 5, of = SHARED } = {}) {
  const recording = new RecordingBuilder().buildId(program, IDS.get(PIE)!);
  if (IDS.has(of) && inLeaf > 0) recording.buildId(library, IDS.get(of)!);
  recording.sample({ ip: map(recording, PIE, { path: program }) }, 3);
  return recording.sample({ ip: map(recording, of, { path: library, base: LIBC }) + LEAF }, inLeaf).bytes();
}

const rowsOf = (run: Run) =>
  run.functions().map(({ module, name, samples }) => `${module} ${name} ${samples}`).toArray();
const FOUND = ["libtiny.so leaf 5", "app main 3"];

Deno.test("a recording alone gives the functions of the program and of its libraries", async () => {
  using folder = scratch();
  const run = await loadRun(recordingOf(copy(PIE, folder.file("app")), copy(SHARED, folder.file("libtiny.so"))));
  assert.deepEqual([rowsOf(run), run.warnings, run.binary.buildId], [FOUND, [], IDS.get(PIE)]);
  assert.deepEqual(run.modules().map(({ name, cost }) => [name, cost]).toArray(), [["libtiny.so", 5000], [
    "app",
    3000,
  ]]);
  for (const table of [run.functions(), run.blocks(), run.lines(), run.sourceFunctions()]) {
    assert.deepEqual(table.groupBy("module").map(({ key, cost }) => [key, cost]).toArray(), [["libtiny.so", 5000], [
      "app",
      3000,
    ]]);
  }
});

Deno.test("files are found under symfs: by their path, by their name, as themselves, and in a cache", async () => {
  const recording = recordingOf("/opt/none/app", "/opt/none/lib/libtiny.so");
  const layouts = [
    ["opt/none/app", "opt/none/lib/libtiny.so"],
    ["app", "libtiny.so"],
    [`.build-id/22/${"22".repeat(7)}/elf`, `usr/lib/debug/.build-id/33/${"33".repeat(19)}`],
  ];
  for (const [program, library] of layouts) {
    using folder = scratch();
    copy(PIE, folder.file(program));
    copy(SHARED, folder.file(library));
    assert.deepEqual(rowsOf(await loadRun(recording, { symfs: folder.path })), FOUND, program);
  }
  const symfs = [fixture("perf/libtiny.so"), fixture("perf/tiny-pie")];
  assert.deepEqual(rowsOf(await loadRun(recording, { symfs })), FOUND);
  await assert.rejects(loadRun(recording, { symfs: "/opt/none" }), failure(/^\/opt\/none: cannot read/));
});

Deno.test("a program that was rebuilt in place is taken from perf's cache, unless that was spoilt too", async () => {
  using folder = scratch();
  const recording = folder.file(
    "perf.data",
    recordingOf(copy(FIXED, folder.file("app")), copy(SHARED, folder.file("libtiny.so"))),
  );
  const cached = folder.file(`home/.debug/.build-id/22/${"22".repeat(7)}/elf`);
  const report = async () => {
    const { stdout } = await hotlens(["report", recording, "--format", "json"], { env: { HOME: folder.file("home") } });
    const { rows, warnings } = JSON.parse(stdout);
    return [rows.map(({ name }: { name: string }) => name), warnings.join()];
  };
  copy(PIE, cached);
  assert.deepEqual(await report(), [["leaf", "main"], ""]);
  copy(FIXED, cached);
  const [names, warning] = await report();
  assert.deepEqual(names, ["leaf", "[app]"]);
  assert.match(
    warning,
    /the file there is another build, and its copy by build-id is another build\. .*\[app\].*--symfs/,
  );
});

Deno.test("without a build-id, a file that was written after the recording or is laid out otherwise is not used", async () => {
  using folder = scratch();
  const library = copy(ANONYMOUS, folder.file("libtiny.so"));
  const program = copy(PIE, folder.file("app"));
  const recording = folder.file("perf.data", recordingOf(program, library, { of: ANONYMOUS }));
  const written = (seconds: number) => Deno.utimeSync(library, seconds, seconds);
  written(1);
  assert.deepEqual(rowsOf(await loadRun(recording)), FOUND);
  written(Date.now() / 1000 + 60);
  const stale = await loadRun(recording);
  assert.deepEqual(rowsOf(stale), ["libtiny.so [libtiny.so] 5", "app main 3"]);
  assert.match(stale.warnings.join(), /libtiny\.so .* has changed since the recording.*--build-id/);
  assert.deepEqual(rowsOf(await loadRun(recording, { symfs: folder.path })), FOUND);

  written(1);
  const larger = new RecordingBuilder().mmap(library, LIBC + 0x1000, 0x3000, 0).sample({ ip: LIBC + ANONYMOUS.main });
  assert.deepEqual(rowsOf(await loadRun(larger.bytes())), ["libtiny.so [libtiny.so] 1"]);
  // `main` starts with an instruction of two bytes.
  const shifted = new RecordingBuilder();
  shifted.sample({ ip: map(shifted, ANONYMOUS, { path: library }) + 1 });
  assert.deepEqual(rowsOf(await loadRun(shifted.bytes())), ["libtiny.so [libtiny.so] 1"]);
});

Deno.test("libraries are paired whatever their folder and version, and one that is the same is read once", async () => {
  using folder = scratch();
  const run = (side: string, library: string, inLeaf: number) =>
    loadRun(
      recordingOf(copy(PIE, folder.file(`${side}/app`)), copy(SHARED, folder.file(`${side}/${library}`)), { inLeaf }),
    );
  const result = diff(await run("old", "libtiny.so.1.2", 5), await run("new", "libtiny.so.1.3", 9));
  assert.deepEqual(
    result.modules().map(({ name, status, delta }) => [name, status, delta]).toArray(),
    [["libtiny.so.1.3", "same", 4000], ["app", "same", 0]],
  );
  const { before: [old], after: [current] } = result.function("leaf").runs;
  assert.equal(old.function, current.function);
});

Deno.test("libraries that were not found are still paired by their names without versions", async () => {
  for (
    const [old, current] of [["libz.so.1.2.13", "libz.so.1.3"], ["libpython3.11.so.1.0", "libpython3.12.so.1.0"], [
      "libstd-0123456789abcdef.so",
      "libstd-fedcba9876543210.so",
    ]]
  ) {
    const run = (...paths: string[]) => {
      const recording = new RecordingBuilder().mmap("/opt/none/app", BASE, 0x1000, 0).sample({ ip: BASE });
      paths.forEach((path, i) =>
        recording.mmap(path, LIBC + i * 0x1000, 0x1000, 0).sample({ ip: LIBC + i * 0x1000 }, 2 + i)
      );
      return loadRun(recording.bytes());
    };
    const result = diff(
      await run(`/opt/a/${old}`, "/opt/a/libm.so.6"),
      await run(`/opt/b/${current}`, "/opt/b/libm.so.6"),
    );
    assert.deepEqual(result.functions().map(({ delta }) => delta).toArray(), [0, 0, 0], old);
  }
});

Deno.test("a library in which one run has no samples is not taken for new", async () => {
  using folder = scratch();
  const files = [copy(PIE, folder.file("app")), copy(SHARED, folder.file("libtiny.so"))] as const;
  const result = diff(await loadRun(recordingOf(...files, { inLeaf: 0 })), await loadRun(recordingOf(...files)));
  const { name, status, before, after } = result.functions().at(0)!;
  assert.deepEqual([name, status, before, after], ["leaf", "same", 0, 5000]);
});

Deno.test("a module whose file only one side has is one row on both", async () => {
  const recording = recordingOf("/opt/none/app", "/opt/none/libtiny.so");
  const found = await loadRun(recording, { symfs: fixture("perf/libtiny.so") });
  const missing = await loadRun(recording);
  for (const result of [diff(found, missing), diff(missing, found)]) {
    assert.deepEqual(result.functions().map(({ name, after, delta }) => [name, after, delta]).toArray(), [[
      "[libtiny.so]",
      5000,
      0,
    ], ["[app]", 3000, 0]]);
  }
  assert.throws(() => missing.binary, failure(/\/opt\/none\/app that ran was not found/));
});

Deno.test("a folder holds repeats, beside other files, and what they all have to say is said once", async () => {
  using folder = scratch();
  const program = copy(PIE, folder.file("app"));
  for (const inLeaf of [2, 4, 9]) {
    folder.file(`${inLeaf}.data`, recordingOf(program, "/opt/none/libtiny.so", { inLeaf }));
  }
  folder.file("9.data.old", recordingOf(program, "/opt/none/libtiny.so", { inLeaf: 100 }));
  folder.file("notes.txt", "recorded on Tuesday\n");
  const run = await loadRun(folder.path);
  assert.deepEqual(rowsOf(run), ["libtiny.so [libtiny.so] 5", "app main 3"]);
  assert.equal(run.warnings.length, 1);
  assert.match(run.warnings[0], /2\.data and 2 more: /);
  using empty = scratch();
  await assert.rejects(loadRun(empty.path), failure(/expected a folder of recordings/));
});

Deno.test("recordings of two builds are not averaged as repeats", async () => {
  const of = (form: Form) => {
    const recording = new RecordingBuilder().buildId("/opt/none/app", IDS.get(form)!);
    return recording.sample({ ip: map(recording, form, { path: "/opt/none/app" }) }).bytes();
  };
  for (const symfs of [[], [fixture("perf/tiny-pie"), fixture("perf/tiny-fixed")]]) {
    await assert.rejects(
      loadRun([of(PIE), of(FIXED)], { symfs }),
      failure(/expected a repeat of .*2222.* found .*1111/),
    );
  }
});

Deno.test("a function that several modules have is the program's, unless another is named", async () => {
  using folder = scratch();
  const recording = new RecordingBuilder();
  for (
    const [form, name, base, samples] of [[PIE, "app", BASE, 1], [SHARED, "liba.so", LIBC, 2], [
      ANONYMOUS,
      "libb.so",
      2 * BASE,
      3,
    ]] as const
  ) {
    const main = map(recording, form, { path: copy(form, folder.file(name)), base });
    recording.sample({ ip: main }, samples).sample({ ip: main + LEAF }, samples - 1);
  }
  const run = await loadRun(recording.bytes());
  assert.deepEqual([run.function("main").samples, run.function("main", "libb.so").samples], [1, 3]);
  assert.equal(run.function(run.functions().at(0)!).module, "libb.so");
  assert.throws(() => run.function("leaf"), failure(/"leaf" is in .*liba\.so.*second argument/));
});

Deno.test("a BOLT profile needs its binary, and a binary its profile", async () => {
  await assert.rejects(loadRun(fixture("transfer/old.fdata")), failure(/fdata.*name its binary too/));
  await assert.rejects(loadRun(fixture("transfer/old")), failure(/found an ELF binary/));
});

Deno.test("recordings that ran two builds of a library are not averaged as repeats", async () => {
  const withLibrary = (buildId: string) => {
    const recording = new RecordingBuilder().buildId("/opt/none/app", IDS.get(PIE)!).buildId(
      "/opt/none/lib.so",
      buildId,
    );
    recording.sample({ ip: map(recording, PIE, { path: "/opt/none/app" }) }, 3);
    return recording.sample({ ip: map(recording, SHARED, { path: "/opt/none/lib.so", base: LIBC }) }).bytes();
  };
  const [first, other] = ["33", "44"].map((byte) => withLibrary(byte.repeat(20)));
  for (const symfs of [[], [fixture("perf/libtiny.so")]]) {
    assert.equal((await loadRun([first, first], { symfs })).total, 4000);
    await assert.rejects(
      loadRun([first, first, other], { symfs }),
      failure(/a repeat of .*lib\.so .*3333.* found .*4444/),
    );
  }
});
