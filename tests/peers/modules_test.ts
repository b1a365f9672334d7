import assert from "node:assert/strict";
import { diff, loadRun } from "../../mod.ts";
import { fixture, HOTLENS, mustRun, scratch } from "../support/process.ts";
import { agreementWithPerfReport, perfIn } from "./perf_references.ts";

Deno.test("a C++ program that is rebuilt in place has perf report's samples in every module", async (test) => {
  using folder = scratch();
  const { options, record } = perfIn(folder.path);
  const build = (rounds: number, output = "app") =>
    mustRun(
      ["g++", "-O2", "-g", "-pthread", `-DROUNDS=${rounds}`, fixture("modules/system.cpp"), "-o", output],
      options,
    );
  const hotlens = async (...args: string[]) =>
    JSON.parse((await mustRun([...HOTLENS, ...args, "--format", "json", "--top", "0"], options)).stdout);
  await build(100_000);
  await record("old.data", ["./app"]);
  await build(200_000);
  await record("new.data", ["./app"]);

  await test.step("by module and function", async () => {
    for (const recording of ["old.data", "new.data"]) {
      const { share, modules } = await agreementWithPerfReport(folder.path, recording);
      assert.ok(share >= 0.99, `${recording}: ${share}`);
      for (const name of ["app", "libc.so.6", "[kernel]"]) assert.ok(modules.has(name), name);
    }
  });
  await test.step("the diff needs only the recordings, and is the same with the binary named", async () => {
    const { rows } = await hotlens("diff", "old.data", "new.data", "--by", "module");
    const statusOf = (name: string) => rows.find((row: { module: string }) => row.module === name).status;
    assert.deepEqual(["app", "libc.so.6"].map(statusOf), ["changed", "same"]);
    const costs = ({ rows }: { rows: { module: string; name: string; after: number }[] }) =>
      rows.map(({ module, name, after }) => `${module} ${name} ${after}`).sort();
    const named = await hotlens("diff", "app", "app", "--before-profile", "new.data", "--after-profile", "new.data");
    assert.deepEqual(costs(named), costs(await hotlens("diff", "new.data", "new.data")));
  });
  await test.step("a thread is chosen by its name", async () => {
    const { rows } = await hotlens("report", "new.data", "--thread", "ticker");
    const names: string[] = rows.map(({ name }: { name: string }) => name);
    assert.deepEqual([/clock_gettime/, /count_words/].map((pattern) => names.some((name) => pattern.test(name))), [
      true,
      false,
    ]);
  });
  await test.step("overwriting the file spoils perf's copy, which gets a warning and one row", async () => {
    await build(300_000, "other");
    await mustRun(["cp", "other", "app"], options);
    const { rows, warnings } = await hotlens("diff", "old.data", "new.data");
    assert.deepEqual(
      rows.filter(({ module }: { module: string }) => module === "app").map(({ name }: { name: string }) => name),
      ["[app]"],
    );
    assert.match(warnings.join(), /new\.data: .*another build.*--symfs/);
  });
});

Deno.test("a function that moves into a library of another version is followed, line by line", async () => {
  using folder = scratch();
  const { options, record } = perfIn(folder.path);
  const runOf = async (side: string, library: string, ...flags: string[]) => {
    Deno.mkdirSync(folder.file(side));
    const compile = (...args: string[]) =>
      mustRun(["gcc", "-O1", "-g", ...flags, fixture("modules/moves.c"), ...args], options);
    await compile("-DLIBRARY", "-shared", "-fPIC", `-Wl,-soname,${library}`, "-o", `${side}/${library}`);
    await compile(`${side}/${library}`, "-Wl,-rpath,$ORIGIN", "-o", `${side}/app`);
    await record(`${side}.data`, [`${side}/app`]);
    return await loadRun(folder.file(`${side}.data`));
  };
  const result = diff(await runOf("old", "libfold.so.1.9"), await runOf("new", "libfold.so.2.0", "-DMOVED"));
  const rowOf = (name: string) => {
    const { matchedBy, status, module, before, after } = result.function(name).toJSON();
    return [matchedBy, status, module, before > 0 && after > 0];
  };
  assert.deepEqual(rowOf("scramble"), ["moved", "same", "libfold.so.2.0", true]);
  assert.deepEqual(rowOf("fold"), ["name", "same", "libfold.so.2.0", true]);
  const line = result.lines().find(({ name, line }) => name === "scramble" && line === 10)!;
  assert.deepEqual([line.status, line.before > 0 && line.after > 0], ["same", true]);
  for (
    const table of [result.modules(), result.functions(), result.blocks(), result.lines(), result.sourceFunctions()]
  ) {
    assert.deepEqual([table.sum("before"), table.sum("after")], [result.before.total, result.after.total]);
  }
});

Deno.test("a function is followed into a library where it is a clone with another suffix", async () => {
  using folder = scratch();
  const { options, record } = perfIn(folder.path);
  const runOf = async (side: string, ...flags: string[]) => {
    const compile = (...args: string[]) =>
      mustRun(["gcc", "-O1", ...flags, fixture("modules/moves.c"), ...args], options);
    await compile("-DLIBRARY", "-shared", "-fPIC", "-o", `lib${side}.so`);
    await compile(`./lib${side}.so`, "-o", side);
    await record(`${side}.data`, [`./${side}`]);
    return await loadRun(folder.file(`${side}.data`));
  };
  const before = await runOf("old", '-DSYMBOL="scramble.isra.22"');
  const after = await runOf("new", '-DSYMBOL="scramble.constprop.0"', "-DMOVED");
  const rows = diff(before, after).functions().toArray().filter(({ name }) => name.startsWith("scramble"));
  assert.deepEqual(rows.map(({ matchedBy, module }) => [matchedBy, module]), [["moved", "libnew.so"]]);
});

Deno.test("JIT code is named from the map that a runtime writes", async () => {
  using folder = scratch();
  const script = folder.file(
    "spin.js",
    "function spin() { let x = 0; for (let i = 0; i < 2e8; i++) x = (x * 31 + i) | 0; return x; }\nspin();\nconsole.log(Deno.pid);\n",
  );
  const { stdout } = await perfIn(folder.path).record("jit.data", [
    Deno.execPath(),
    "run",
    "--v8-flags=--perf-basic-prof",
    script,
  ]);
  try {
    const { module, name } = (await loadRun(folder.file("jit.data"))).functions().at(0)!;
    assert.deepEqual([module, /spin/.test(name)], ["[jit]", true]);
  } finally {
    Deno.removeSync(`/tmp/perf-${stdout.trim()}.map`);
  }
});
