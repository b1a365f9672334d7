import assert from "node:assert/strict";
import { convertRecording, diff, loadRun } from "../../mod.ts";
import { llvm } from "../support/peers.ts";
import { hotlens, mustRun, scratch } from "../support/process.ts";
import { buildRecorder } from "./perf_references.ts";
import { bolt, buildLoop, EVERY_BRANCH, step } from "./stepping.ts";

const EVENTS = [EVERY_BRANCH, "taken=53", "instructions=101", "clock=101"];

function assertNear(found: number, truth: number, tolerance: number, what: string) {
  assert.ok(Math.abs(found / truth - 1) <= tolerance, `${what}: ${found}, but single-stepping counts ${truth}`);
}

Deno.test("recordings of an unrolled loop and of a BOLTed binary agree with single-stepping", async (test) => {
  using folder = scratch();
  const recorder = await buildRecorder(folder.file("recorder"));
  const plain = await step(recorder, [await buildLoop(folder.file("plain"), false)], EVENTS);
  const unrolled = await step(recorder, [await buildLoop(folder.file("unrolled"), true)], EVENTS);
  const profile = folder.file("plain.fdata");
  await convertRecording(plain.binary, plain.recording(EVERY_BRANCH), profile);
  const bolted = await step(recorder, [await bolt(plain.binary, profile, folder.file("bolted"))], EVENTS);

  await test.step("each way of sampling gives the total in its own unit, and the sign of the change", async () => {
    for (const other of [unrolled, bolted]) {
      for (const event of EVENTS) {
        const result = diff(await plain.load(event), await other.load(event));
        const unit = event.startsWith("clock") ? "nanoseconds" : "instructions";
        assert.equal(result.unit, unit);
        assertNear(result.before.total, plain.truth[unit], 0.05, event);
        assertNear(result.after.total, other.truth[unit], 0.05, event);
        assert.equal(Math.sign(result.delta), Math.sign(other.truth[unit] - plain.truth[unit]), event);
      }
    }
  });

  await test.step("the taken branches and calls are those that ran, with split functions whole", async () => {
    const result = diff(await plain.load(EVERY_BRANCH), await bolted.load(EVERY_BRANCH));
    for (const [side, { truth }] of [["before", plain], ["after", bolted]] as const) {
      assertNear(result.layoutTotals![side].takenBranches, truth.jumps, 0.01, "taken branches");
      assertNear(result.layoutTotals![side].calls, truth.calls, 0.01, "calls");
    }
    assert.deepEqual(result.layout().map(({ name }) => name).toArray().sort(), ["_start", "step", "sum"]);
  });

  await test.step("fdata is translated back as perf2bolt does it, and fits the original", async () => {
    const [ours, theirs] = ["ours", "theirs"].map((name) => folder.file(name));
    const sorted = (path: string) => Deno.readTextFileSync(path).split("\n").sort();
    for (const flags of [["-ba"], ["--max-samples=20"], ["--aggregate-only", "--lite=0", "--thread-count=1"]]) {
      const input = [bolted.binary, "-p", bolted.recording(flags[0] === "-ba" ? "instructions=101" : EVERY_BRANCH)];
      await mustRun([llvm("perf2bolt"), ...input, "-o", theirs, ...flags]);
      assert.equal((await hotlens(["perf2bolt", ...input, "-o", ours, ...flags])).code, 0);
      assert.deepEqual(sorted(ours), sorted(theirs), flags.join());
    }
    // Two branches of each 32 are left out.
    assertNear((await loadRun(plain.binary, ours)).total, plain.truth.instructions * 29 / 31, 0.03, "translated");
    await assert.rejects(loadRun(bolted.binary, ours), /translated for the binary that BOLT made/);
  });
});
