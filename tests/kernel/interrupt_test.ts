import assert from "node:assert/strict";
import { X86_64 } from "../../lib/arch/x86_64.ts";
import { demangle, SampleProfile } from "../../mod.ts";
import { demo, fixture } from "../support/process.ts";
import { filesIn } from "./analyses.ts";
import { interruptTrial } from "./interrupt_trial.ts";
import { despiteTerminations, terminationTrial } from "./termination.ts";

const DEMO = filesIn(demo("."), "v1", "v2");

Deno.test("after interrupts at random moments, a kernel has its variables and a fresh kernel's results", async () => {
  await interruptTrial(DEMO, 20, 1);
});

Deno.test("an analysis that was terminated anywhere gives the right result when it is run again", async () => {
  for (const files of [DEMO, filesIn(fixture("core/built"), "arm-pair-1", "arm-pair-2")]) {
    assert.deepEqual((await terminationTrial(files, 4)).wrong, []);
  }
});

Deno.test("names are demangled rightly after the demangler was terminated", () => {
  const ids = Array.from({ length: 5000 }, (_, i) => `f${10_000 + i}`);
  const names = despiteTerminations(() => ids.map((id) => demangle(`_ZN2ns6${id}IiEEvPT_`)));
  assert.deepEqual(names, ids.map((id) => `void ns::${id}<int>(int*)`));
});

Deno.test("instructions are decoded rightly after the decoder was terminated", () => {
  const load = Uint8Array.fromHex("488b442408");
  for (let round = 0; round < 5; round++) {
    const texts = despiteTerminations(() => Array.from({ length: 3000 }, () => X86_64.format(load, 0n, undefined)));
    assert.deepEqual([...new Set(texts)], ["mov 8(%rsp), %rax"]);
  }
});

Deno.test("a sample profile that was terminated while it sorted itself has lost nothing", () => {
  const targets = Array.from({ length: 20_000 }, (_, i) => ({ name: `callee${i}`, count: i + 1 }));
  const lines = [{ line: 1, count: 1, targets }];
  const profile = SampleProfile.from({ functions: [{ name: "main", head: 0, total: 1, lines }] });
  const main = despiteTerminations(() => profile.function("main"));
  assert.deepEqual(main.lines[0].targets, targets.toReversed());
});
