/** `hotlens run` on real programs. Nothing here depends on how fast the machine is. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { diff, loadRun, recordRuns, type Run } from "../../mod.ts";
import { PAGES, readersFolder } from "../support/manual.ts";
import { HOTLENS, hotlens, mustRun, run, scratch } from "../support/process.ts";

const LIBRARY = `
volatile unsigned sink;
void checksum(void) { for (int i = 0; i < ROUNDS; i++) sink ^= i; }
`;
const PROGRAM = `
#include <stdio.h>
#include <unistd.h>
extern volatile unsigned sink;
void checksum(void);
__attribute__((noipa)) void crunch(void) { for (int i = 0; i < 2000000; i++) sink = sink * 31 + i; }
__attribute__((noipa)) void nap(void) { usleep(NAP); sink++; }
int main(void) {
  crunch();
  for (int i = 0; i < 50; i++) checksum();
  if (NAP) nap();
  printf("%d items\\n", ITEMS);
}
`;

/** Gives the program's path. */
async function build(root: string, name: string, { rounds = 100, nap = 0, items = 1 } = {}) {
  const cwd = `${root}/${name}`;
  Deno.mkdirSync(cwd);
  Deno.writeTextFileSync(`${cwd}/sum.c`, LIBRARY.replace("ROUNDS", String(rounds)));
  Deno.writeTextFileSync(`${cwd}/app.c`, PROGRAM.replaceAll("NAP", String(nap)).replace("ITEMS", String(items)));
  Deno.writeTextFileSync(
    `${cwd}/Makefile`,
    "app:\n\tgcc -O1 -g -shared -fPIC sum.c -o libsum.so\n\tgcc -O1 -g app.c -L. -lsum -Wl,-rpath,'$$ORIGIN' -o app\n",
  );
  await mustRun(["make", "app"], { cwd });
  return `${cwd}/app`;
}

Deno.test("exact counts find 0.2% in a library, and what is kept opens after the builds are gone", async () => {
  using folder = scratch();
  const [old, same, slower] = [
    await build(folder.path, "old"),
    await build(folder.path, "dup"),
    await build(folder.path, "new", { rounds: 230 }),
  ];
  const flags = ["--exact", "--fail-above", "0.1%", "--format", "json", "--keep", folder.file("kept")];
  const { code, stdout } = await hotlens(["run", ...flags, old, slower]);
  const { gate, findings, wall, before } = JSON.parse(stdout);
  assert.deepEqual([code, gate.outcome, findings[0].name, findings[0].module], [1, "fail", "checksum", "libsum.so"]);
  assert.ok(gate.growth > 0.0015 && gate.growth < 0.0035 && wall.before > 0, gate.text);
  const { total } = JSON.parse((await hotlens(["run", "--exact", "--format", "json", same])).stdout);
  assert.ok(Math.abs(total / before - 1) < 0.0001);

  for (const name of ["old", "new"]) Deno.removeSync(folder.file(name), { recursive: true });
  assert.equal(Deno.statSync(folder.file("kept/after")).mode! & 0o777, 0o700);
  Deno.renameSync(folder.file("kept"), folder.file("moved"));
  const later = diff(await loadRun(folder.file("moved/before")), await loadRun(folder.file("moved/after")));
  assert.deepEqual([later.gate("0.1%").growth, later.wall?.before], [gate.growth, wall.before]);
  assert.deepEqual(later.function("checksum").callers().toArray().map(({ name, after }) => [name, after]), [[
    "main",
    50,
  ]]);
  assert.match(Deno.inspect(later), /leave out cache misses.*System calls: \d+/s);
});

Deno.test("an added sleep is cost with its caller, and the operations done divide all costs", async () => {
  using folder = scratch();
  const old = await build(folder.path, "old");
  const sleepy = await build(folder.path, "new", { nap: 400_000, items: 4 });
  const options = { runs: 2, operations: /(\d+) items/, afterSourceFolder: folder.file("new") };
  const { before, after } = await recordRuns(old, [sleepy], options);
  const isQuoted = (run: Run) => run.lines().toArray().some(({ text }) => text?.includes("sink * 31"));
  assert.deepEqual([before, after].map(isQuoted), [false, true]);
  const result = diff(before, after);
  const blocked = after.functions().find(({ name }) => name === "[blocked]")!;
  assert.ok(blocked.cost >= 0.09e9 && result.wall!.after >= blocked.cost && result.wall!.after >= 0.1e9);
  assert.equal(after.profiles.length, 2);
  const seesKernel = after.modules().toArray().some(({ name }) => name === "[kernel]");
  if (seesKernel) assert.ok(after.functions().find(({ name }) => name === "nap")!.inclusive! >= 0.09e9);
});

Deno.test("exact counts for one operation come with no wall time, which other runs would have given", async () => {
  using folder = scratch();
  const app = await build(folder.path, "new", { items: 1000 });
  const { stdout } = await mustRun([...HOTLENS, "run", "--exact", "--operations", "(\\d+) items", app]);
  assert.doesNotMatch(stdout, /Wall time/);
  assert.match(stdout, /System calls: 0\.0\d+\./);
});

Deno.test("a user without privileges gets stacks and the time spent blocked", async () => {
  using folder = scratch();
  const sleepy = await build(folder.path, "new", { nap: 100_000 });
  const plainUser = Deno.uid() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];
  const { stdout } = await mustRun([...plainUser, ...HOTLENS, "run", "--runs=2", "--format=json", "--top=0", sleepy]);
  const rows: { name: string; cost: number; inclusive: number }[] = JSON.parse(stdout).rows;
  const row = (wanted: string) => rows.find(({ name }) => name === wanted)!;
  assert.ok(row("[blocked]").cost >= 0.09e9 && row("main").inclusive > row("main").cost);
});

Deno.test("a stack that is deeper than perf's usual copy is recorded whole", async () => {
  using folder = scratch();
  // The kernel's copy ends at a page that was never touched.
  const source = `#include <string.h>
    #include <time.h>
    __attribute__((noipa)) void crunch(volatile char *buffer) {
      while (clock() < CLOCKS_PER_SEC / 5) for (int i = 0; i < 1000000; i++) buffer[0]++;
    }
    __attribute__((noipa)) int roomy(void) { char buffer[SIZE]; crunch(memset(buffer, 1, SIZE)); return buffer[9]; }
    int main(void) { return roomy() != 1; }`;
  const record = async (size: number) => {
    await mustRun(["gcc", "-O1", `-DSIZE=${size}`, folder.file("app.c", source), "-o", folder.file("app")]);
    await mustRun([...HOTLENS, "run", "--runs=2", "--max-time=600", "--keep", folder.file("kept"), folder.file("app")]);
    const { stdout } = await mustRun(["perf", "evlist", "-v", "-i", folder.file("kept/before/1.data")]);
    return /sample_stack_user: (\d+)/.exec(stdout)![1];
  };
  assert.equal(await record(200_000), "8192", "larger copies that do not help are given up");
  await record(20_000);
  const run = await loadRun(folder.file("kept/before"));
  assert.equal(run.profiles.length, 2);
  assert.ok(run.functions().find(({ name }) => name === "main")!.inclusive! >= run.function("crunch").cost * 0.9);
});

Deno.test("recording goes on with smaller buffers when perf can no longer lock the first ones", async () => {
  using folder = scratch();
  const app = await build(folder.path, "new");
  const perf = (await mustRun(["sh", "-c", "command -v perf"])).stdout.trim();
  // After the first run of the command it fails as perf does for want of memory: with status 255 and an empty file.
  const script = `#!/bin/sh
    case "$*" in *" -m "*) if [ -e ran ]; then
      while [ "$1" != -o ]; do shift; done
      : > "$2"; exit 255
    fi;; esac
    exec ${perf} "$@"`;
  Deno.chmodSync(folder.file("perf", script), 0o755);
  const options = { cwd: folder.path, env: { PATH: `${folder.path}:${Deno.env.get("PATH")}` } };
  await mustRun([...HOTLENS, "run", "--runs=2", `${app}; echo run >> ran`], options);
  assert.equal(Deno.readTextFileSync(folder.file("ran")), "run\n".repeat(3));
});

Deno.test("a run whose recording lacks its end is made again", async () => {
  using folder = scratch();
  const app = await build(folder.path, "new");
  const perf = (await mustRun(["sh", "-c", "command -v perf"])).stdout.trim();
  const script = `#!/bin/sh
    ${perf} "$@" || exit
    while [ "$1" != -o ]; do shift; done
    case "$2" in */2.data) [ -e cut ] || { touch cut; truncate -s $(($(stat -c %s "$2") / 2)) "$2"; };; esac`;
  Deno.chmodSync(folder.file("perf", script), 0o755);
  const options = { cwd: folder.path, env: { PATH: `${folder.path}:${Deno.env.get("PATH")}` } };
  const { stderr } = await mustRun([...HOTLENS, "run", "--runs=2", `${app}; ${app}; ${app}`], options);
  assert.deepEqual([existsSync(folder.file("cut")), /cut short/.test(stderr)], [true, false]);
});

Deno.test("a command that fails is an error with the end of its output, and has no verdict", async () => {
  for (const mode of [[], ["--exact"]]) {
    const { code, stdout, stderr } = await hotlens([
      "run",
      ...mode,
      "--fail-above=2%",
      "true",
      "echo no input; exit 255",
    ]);
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, /exit status 255.*\n {2}no input/);
  }
});

Deno.test("a signal ends what the command started, and leaves no file behind", async () => {
  using folder = scratch();
  const [temporary, pipe] = [folder.file("tmp"), folder.file("pipe")];
  Deno.mkdirSync(temporary);
  await mustRun(["mkfifo", pipe]);
  const args = [...HOTLENS.slice(1), "run", `(echo started; exec sleep 600) > ${pipe} & wait`];
  const child = new Deno.Command(HOTLENS[0], { args, env: { TMPDIR: temporary } }).spawn();
  using reader = await Deno.open(pipe);
  await reader.read(new Uint8Array(100));
  child.kill("SIGINT");
  assert.equal((await child.status).code, 130);
  // The pipe ends only when `sleep` has.
  assert.equal(await reader.read(new Uint8Array(100)), null);
  assert.deepEqual([...Deno.readDirSync(temporary)], []);
});

Deno.test("the steps of the manual's CI job fail a slower build and post the report", async () => {
  using folder = readersFolder();
  await build(folder.path, "old");
  await build(folder.path, "new", { rounds: 1000 });
  Deno.writeTextFileSync(folder.file("bin/gh"), '#!/bin/sh\ncp "$5" "posted on $3"\n', { mode: 0o755 });
  const job = PAGES.find(({ path }) => path === "docs/run.md")!.blocks.find(({ language }) => language === "yaml")!;
  const [make, compare, post] = Array.from(
    job.code.matchAll(/^[ -]*run: (.*(\n {10}.*)*)/gm),
    ([, step]) => step.replace(/\s+/g, " "),
  );
  await folder.shell(make);
  await assert.rejects(folder.shell(compare), /exited 1:\nGate failed/);
  await folder.shell(`PULL_REQUEST=7; ${post}`);
  assert.ok(existsSync(folder.file("posted on 7")));
  assert.match((await run(["cat", folder.file("posted on 7")])).stdout, /Gate failed[^]*checksum/);
});
