/** Builds in which cost moves between functions and modules, counted exactly. */
import assert from "node:assert/strict";
import { diff, loadRun } from "../../mod.ts";
import { mustRun, scratch } from "../support/process.ts";

const MAIN = `#include <stdio.h>
long run(int rounds);
int main(int argc, char **argv) { printf("%ld\\n", run(3000 * argc)); }
`;
const RUN = `#include <stdlib.h>
long digest(int seed);
void *volatile kept;
__attribute__((noipa)) void fill(void) {
  for (int i = 0; i < 4; i++) {
    kept = malloc(2000 + i * 900);
    free(kept);
  }
}
__attribute__((noipa)) void note(void) {
  kept = 0;
}
static long step(int seed) {
  fill();
  note();
  return digest(seed);
}
long run(int rounds) {
  long sum = 0;
  for (int i = 0; i < rounds; i++) sum += step(i);
  return sum;
}
`;
const DIGEST = `long digest(int seed) {
  unsigned long hash = seed;
  for (int i = 0; i < 300; i++) hash = hash * 33 ^ hash >> 9;
  return hash & 255;
}
`;

/** The new build has `run` for its run.c, and is compiled with `flags` too. */
async function explained({ run = RUN, flags = "" }) {
  using folder = scratch();
  folder.file("main.c", MAIN);
  folder.file("digest.c", DIGEST);
  const count = async (side: string, source: string, flags: string) => {
    folder.file("run.c", source);
    const script = `gcc -O2 -g main.c run.c digest.c ${flags} -o ${side}
      valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=${side}.out ./${side}`;
    await mustRun(["sh", "-ec", script], { cwd: folder.path });
    return await loadRun(folder.file(`${side}.out`));
  };
  const result = diff(await count("old", RUN, ""), await count("new", run, flags));
  return { result, findings: result.explain().toArray(), report: Deno.inspect(result.explain()) };
}

Deno.test("cheap calls of malloc that were added are not given a share of the costly ones that were there", async () => {
  const cheap = "  for (int i = 0; i < 4; i++) free(kept = malloc(8));";
  const { result, findings } = await explained({ run: RUN.replace("  kept = 0;", cheap) });
  assert.equal(findings[0].culprit!.name, "note");
  assert.ok(Math.abs(findings[0].delta / result.delta - 1) < 0.05, `${findings[0].delta} of ${result.delta}`);
});

Deno.test("link-time optimisation is named, and a function that it inlined with its caller is not removed", async () => {
  const { findings, report } = await explained({ flags: "-flto" });
  const { kind, evidence } = findings.find(({ name }) => name === "digest")!;
  assert.deepEqual([kind, evidence.hosts!.map(({ name }) => name)], ["inlined", ["main"]]);
  assert.match(report, /only the new one has -flto\./);
});

Deno.test("the functions of a system library that is now linked in are neither new nor the user's", async () => {
  const { result, findings, report } = await explained({ flags: "-static" });
  const rows = result.functions().filter(({ name }) => name === "_int_malloc").toArray();
  assert.deepEqual(rows.map(({ matchedBy }) => matchedBy), ["moved"]);
  assert.deepEqual(findings.filter(({ culprit }) => /malloc|free/.test(culprit?.name ?? "")), []);
  assert.match(report, /Only the old run has ld-linux/);
});
