/** Interrupts real analyses in a kernel, at seeded random moments, and compares all that follows with a fresh kernel. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "../fuzz/mutate.ts";
import { ANALYSES, type RunFiles } from "./analyses.ts";
import { TestKernel } from "./client.ts";

/**
 * Gives the seconds from each interrupt to the end of its cell. Throws if a variable is lost, a result differs or the
 * kernel hangs. An interrupt that comes after its cell has ended is sent all the same, but not counted.
 */
export async function interruptTrial(files: RunFiles, interrupts: number, seed: number): Promise<number[]> {
  const load = (side: keyof RunFiles) => `(${side} = await loadRun(...${JSON.stringify(files[side])})).total`;
  const steps = [load("before"), load("after"), ...ANALYSES, "await toSvg(d.function(d.functions().at(0).name))"];
  const cells = steps.map((step) => `digest(${step})`);
  const expected = await undisturbed(cells);

  await using kernel = await started();
  const random = seededRandom(seed);
  const delays: number[] = [];
  for (let turn = 0; delays.length < interrupts; turn++) {
    const code = cells[turn % cells.length];
    const { text, milliseconds } = expected[turn % cells.length];
    const id = await kernel.send("execute_request", { code, stop_on_error: false });
    await kernel.waitFor(id, ({ type }) => type === "execute_input");
    await sleep(random(milliseconds));
    const start = performance.now();
    await kernel.request("interrupt_request", {}, "control");
    const { reply } = await kernel.outcome(id);
    if (reply.status !== "ok") {
      assert.equal(reply.ename, "Interrupted", `${code}: ${reply.evalue}`);
      delays.push((performance.now() - start) / 1000);
    }
    const again = await kernel.run(`turns++; ${code}`);
    assert.equal(again.text, text, `${code}, in turn ${turn}: ${again.reply.evalue ?? "another result"}`);
    assert.equal((await kernel.run("turns")).text, String(turn + 1));
  }
  return delays;
}

async function undisturbed(cells: string[]) {
  await using kernel = await started();
  const results = [];
  for (const code of cells) {
    const start = performance.now();
    const { reply, text } = await kernel.run(code);
    assert.equal(reply.status, "ok", `${code}: ${reply.evalue}`);
    results.push({ text, milliseconds: performance.now() - start });
  }
  return results;
}

async function started() {
  const kernel = await TestKernel.start();
  await kernel.run(`import { hash } from "node:crypto";
    let before, after, d, turns = 0;
    const digest = (value) => hash("sha1", JSON.stringify(value));`);
  return kernel;
}
