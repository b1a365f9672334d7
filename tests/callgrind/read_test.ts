import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { diff, loadRun, type LoadRunOptions, type Run } from "../../mod.ts";
import { FIXED, LEAF } from "../perf/tiny.ts";
import { fixture, scratch } from "../support/process.ts";
import { BY_INSTRUCTION, BY_LINE, CACHEGRIND } from "./samples.ts";

const load = (text: string, options?: LoadRunOptions) => loadRun(encodeText(text), options);
const costs = (run: Run) => run.functions().toArray().map(({ module, name, cost }) => `${module} ${name} ${cost}`);

Deno.test("self costs are summed by object and function, without the costs of calls", async () => {
  const run = await load(BY_LINE);
  assert.deepEqual(costs(run), ["libc.so.6 memset 100", "app fib 27", "app main 15"]);
  assert.deepEqual([run.unit, run.sampled], ["instructions", false]);
  assert.equal((await load(BY_LINE, { event: "sysCount" })).total, 9);
  await assert.rejects(load(BY_LINE, { event: "Dr" }), /no event "Dr", only Ir, sysCount/);
});

Deno.test("cachegrind's files are read, with any of their events", async () => {
  assert.deepEqual(costs(await load(CACHEGRIND)), ["app ns::step(int, char const*) 30", "app main 15"]);
  assert.equal((await load(CACHEGRIND, { event: "Dr" })).total, 14);
});

Deno.test("without its binary a file keeps its names and its total", async () => {
  const run = await load(BY_INSTRUCTION);
  assert.deepEqual(costs(run), ["none main 1003", "[unknown] hot 6", "[unknown] [unknown] 2"]);
  assert.deepEqual(run.warnings.filter((warning) => /not at hand/.test(warning)), []);
});

Deno.test("files that are joined add up, and line endings do not matter", async () => {
  assert.equal((await load(BY_LINE + BY_LINE.replace("pid: 7", "pid: 9"))).total, 284);
  assert.equal((await load(BY_LINE.replaceAll("\n", " \r\n"))).total, 142);
});

Deno.test("exact counts by name have no noise, so the least growth fails a gate", async () => {
  const slower = BY_LINE.replace("4 20", "4 21").replace("totals: 142", "totals: 143");
  const result = diff(await load(BY_LINE), await load(slower));
  assert.deepEqual([result.gate("0.5%").outcome, result.explain().at(0)?.name], ["fail", "fib"]);
});

Deno.test("a file that is cut short does not pass a gate, and a damaged one is refused", async () => {
  for (const whole of [BY_LINE, CACHEGRIND]) {
    for (const end of [whole.lastIndexOf("\nfn="), whole.lastIndexOf("\nfn=") + 3]) {
      const verdict = diff(await load(whole), await load(whole.slice(0, end))).gate("2%");
      assert.deepEqual([verdict.outcome, /cut short/.test(verdict.text)], ["undecided", true]);
    }
  }
  await assert.rejects(load(BY_LINE.replace("4 20\n", "")), /add up to 122, not to this total of 142/);
  await assert.rejects(load(BY_LINE.replace("4 20", "4 2O")), /:28: expected a number, found "2O"/);
  await assert.rejects(load(BY_LINE.replace("fn=(2)\n", "fn=(9)\n")), /the function \(9\) has not been named/);
});

/** Costs at the first instructions of functions of tests/fixtures/perf/tiny.s. */
function inTiny(path: string, { leaf = 40, outside = 0 } = {}) {
  const far = BigInt(FIXED.binary.function("tiny::far").address);
  return `# callgrind format
cmd: ${path}
positions: instr
events: Ir
ob=${path}
fn=main
${FIXED.main} 1
jump=1 ${FIXED.main + 2}
${FIXED.main}
fn=leaf
${FIXED.main + LEAF} ${leaf}
fn=tiny::far() [clone .isra.0]
${far} 300
ob=/opt/none/libother.so
fn=other
16 ${outside}
totals: ${301 + leaf + outside}
`;
}

Deno.test("after a rebuild in place, the old file's names are paired with the new build's functions", async () => {
  using folder = scratch();
  const path = folder.file("app", Deno.readFileSync(fixture("perf/tiny-fixed")));
  const old = folder.file("old.out", inTiny(path));
  const current = folder.file("new.out", inTiny(path, { leaf: 90 }));
  [old, path, current].forEach((file, i) => Deno.utimeSync(file, i + 1, i + 1));
  const result = diff(await loadRun(old), await loadRun(current));
  assert.deepEqual(
    result.functions().map(({ name, before, after }) => `${name} ${before} ${after}`).toArray().sort(),
    ["leaf 40 90", "main 1 1", "tiny::far() 300 300"],
  );
  assert.match(result.warnings.join(), /old\.out: .*has changed since the recording.*names but no code.*--symfs/);
});

Deno.test("cost in code without blocks does not make cold cache lines hot", async () => {
  const linesWith = async (outside: number) => {
    const run = await load(inTiny(fixture("perf/tiny-fixed"), { leaf: 1, outside }));
    return diff(run, run).layoutTotals!.after.cacheLines;
  };
  // 300 of the 302 instructions are in one line.
  assert.deepEqual([await linesWith(0), await linesWith(1000)], [1, 1]);
});

Deno.test("a choice of processes or threads is refused where it would do nothing", async () => {
  await assert.rejects(load(BY_LINE, { process: "app" }), /only in perf's recordings/);
  await assert.rejects(load("main;parse 3\nmain;lex 4\n", { thread: 7 }), /only in perf's recordings/);
});
