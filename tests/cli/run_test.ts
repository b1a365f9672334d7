/** What `hotlens run` refuses, with stand-ins for the tools. tests/peers has the real ones. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { loadRun } from "../../mod.ts";
import { BY_LINE } from "../callgrind/samples.ts";
import { hotlens, ON_LINUX, scratch } from "../support/process.ts";

Deno.test("a missing or forbidden tool gets the line that mends it", ON_LINUX, async () => {
  using folder = scratch();
  const attempt = async (...flags: string[]) => {
    const { code, stderr } = await hotlens(["run", ...flags, "/bin/true"], { env: { PATH: folder.path } });
    assert.deepEqual([code, stderr.trim().split("\n").length], [1, 1], stderr);
    return stderr;
  };
  assert.match(await attempt(), /perf is not installed; install it \(apt install linux-perf.*--exact/);
  assert.match(await attempt("--exact"), /valgrind is not installed/);
  const refusal = "#!/bin/sh\necho 'Consider adjusting /proc/sys/kernel/perf_event_paranoid setting' >&2; exit 255\n";
  Deno.writeTextFileSync(folder.file("perf"), refusal, { mode: 0o755 });
  assert.match(await attempt(), /perf may not record.*(sysctl kernel.perf_event_paranoid=2|--cap-add)/);
});

Deno.test("wrong usage is told before anything runs", ON_LINUX, async () => {
  const usages = [["a", "b", "c"], ["--fail-above=2%", "a"], ["--fail-above=2", "a", "b"], ["--runs=0", "a"], [" "]];
  for (const { code } of await Promise.all(usages.map((args) => hotlens(["run", ...args])))) assert.equal(code, 2);
  assert.match((await hotlens(["run", "./no/such 1"])).stderr, /\.\/no\/such: cannot run/);
});

Deno.test("--keep does not replace a folder that it did not make", ON_LINUX, async () => {
  using folder = scratch();
  Deno.mkdirSync(folder.file("after"));
  const { code, stderr } = await hotlens(["run", "--keep", folder.path, "/bin/true", "/bin/true"]);
  assert.deepEqual([code, /did not make it/.test(stderr), existsSync(folder.file("after"))], [1, true, true]);
});

Deno.test("the notes in a kept folder carry a version", async () => {
  using folder = scratch();
  folder.file("1.callgrind", BY_LINE);
  folder.file("hotlens.json", '{"version": 1, "runs": {"1.callgrind": {"wall": 5e6}}}');
  assert.match(Deno.inspect(await loadRun(folder.path)), /Wall time: 5 ms/);
  folder.file("hotlens.json", '{"version": 2}');
  await assert.rejects(loadRun(folder.path), /hotlens.json: expected version 1, found 2; a newer hotlens/);
});
