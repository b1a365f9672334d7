import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { diff, loadRun, type LoadRunOptions, type Run } from "../../mod.ts";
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
