import assert from "node:assert/strict";
import { diff, loadRun } from "../../mod.ts";
import { shared } from "../support/peers.ts";
import { mustRun, scratch } from "../support/process.ts";

Deno.test("other tools' callgrind files have the totals that their own readers give", async () => {
  const totals = {
    "callgrind.when_entry_point.out": 3471,
    "pprof.cpu.callgrind": 1120,
    "callgrind.multiple-event-types.log": 820,
    "callgrind.cfn-reset.log": 40,
  };
  for (const [name, total] of Object.entries(totals)) {
    assert.equal((await loadRun(shared(`conformance/stacks/callgrind/${name}`))).total, total, name);
  }
});

const PROGRAM = `
#include <string.h>
volatile unsigned sink;
char buffer[1000];
__attribute__((noipa, section("own_text"))) void apart(int n) { for (int i = 0; i < n; i++) if (i % 4) sink++; }
__attribute__((noipa)) void fill(void) {
  void *to = buffer; unsigned long size = sizeof buffer;
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}
__attribute__((noipa)) void search(const char *text) { for (int i = 0; i < 70; i++) sink += strspn(text + sink % 2, "ab"); }
int main(void) { apart(400); fill(); search("abc"); }
`;

Deno.test("callgrind's counts are laid on the code as counted by hand, however it was linked and recorded", async () => {
  using folder = scratch();
  for (const [linking, skipsStubs] of [["-pie", "yes"], ["-no-pie", "no"]]) {
    const [app, out] = [folder.file(`app${linking}`), folder.file("out")];
    await mustRun(["gcc", "-O1", "-g", linking, "-Wl,-z,now", folder.file("app.c", PROGRAM), "-o", app]);
    const flags = [
      "--dump-instr=yes",
      "--collect-jumps=yes",
      `--skip-plt=${skipsStubs}`,
      `--callgrind-out-file=${out}`,
    ];
    await mustRun(["valgrind", "--tool=callgrind", ...flags, app]);
    const run = await loadRun(out);
    assert.equal(run.total, Number(/^totals: (\d+)/m.exec(Deno.readTextFileSync(out))![1]));
    assert.equal(run.blocks().sum("cost"), run.total);
    const counts = (name: string) => new Set(run.function(name).edges().toArray().map(({ count }) => count));
    assert.ok([100, 300].every((count) => counts("apart").has(count)), [...counts("apart")].join());
    assert.ok(counts("search").has(69));
    assert.deepEqual(run.function("fill").blocks().toArray().map(({ count }) => count), [1]);
    assert.ok(run.function("fill").cost > 1000);
    const inLibrary = run.functions().toArray().filter(({ module, calls }) => module === "libc.so.6" && calls === 70);
    assert.ok(inLibrary.length > 0);
  }
});

const SERVER = `
#include <stdlib.h>
volatile unsigned sink;
__attribute__((noipa)) void step(void) { for (int i = 0; i < 20; i++) sink++; }
__attribute__((noipa)) void serve(void) {
  for (int i = 0; i < STEPS; i++) step();
}
int main(int argc, char **argv) { for (int left = atoi(argv[1]); left > 0; left--) serve(); }
`;

Deno.test("with the operations given, calls are counted for one, as costs are", async () => {
  using folder = scratch();
  const runOf = async (steps: number, ...repeats: number[]) => {
    const app = folder.file(`app${steps}`);
    await mustRun(["gcc", "-O1", "-g", `-DSTEPS=${steps}`, folder.file("app.c", SERVER), "-o", app]);
    const flags = ["--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes"];
    for (const n of repeats) await mustRun(["valgrind", ...flags, `--callgrind-out-file=${app}.${n}`, app, `${n}`]);
    return await loadRun(app, repeats.map((n) => `${app}.${n}`), { operations: repeats });
  };
  // The new build does so few operations that it makes fewer calls in all.
  const result = diff(await runOf(10, 30_000, 30_010), await runOf(15, 10_000, 10_010));
  const [{ kind, name, text }] = result.explain();
  assert.deepEqual([kind, name], ["calls", "step"]);
  assert.match(text, /called more often \(\+50\.0%\) by serve/);
  const counts = result.function("step").edges().toArray().map(({ before, after }) => [before, after].map(Math.round));
  assert.deepEqual(counts[0], [190, 285]);
});
