import assert from "node:assert/strict";
import { loadBinary, loadRun, saveProfile, transferProfile } from "../../mod.ts";
import { corpus } from "../support/peers.ts";
import { demo, fixture, scratch } from "../support/process.ts";
import { boltVerdict, scoreTransfer } from "../support/transfer_score.ts";

async function transfer(old: string, current: string, output: string) {
  await saveProfile(transferProfile(await loadRun(old, `${old}.fdata`), await loadBinary(current)).profile, output);
  return output;
}

const LEAST_SCORES = [
  { entry: "lua", from: "a", to: "b", edgeOverlap: 0.45, branchAgreement: 0.6 },
  { entry: "lua-aarch64", from: "a", to: "b", edgeOverlap: 0.45, branchAgreement: 0.6 },
  { entry: "lua", from: "b", to: "b", edgeOverlap: 0.99, branchAgreement: 0.99 },
  { entry: "sqlite", from: "a", to: "a", edgeOverlap: 0.99, branchAgreement: 0.99 },
];
for (const { entry, from, to, edgeOverlap, branchAgreement } of LEAST_SCORES) {
  Deno.test(`${entry}, from ${from} to ${to}, scores ${edgeOverlap} / ${branchAgreement} and is not stale`, async () => {
    using folder = scratch();
    const pair = await corpus(entry);
    const binary = `${pair}/${to}`;
    const profile = await transfer(`${pair}/${from}`, binary, folder.file("guess.fdata"));
    const score = await scoreTransfer(binary, profile);
    assert.ok(score.edgeOverlap >= edgeOverlap && score.branchAgreement >= branchAgreement, JSON.stringify(score));
    assert.equal((await boltVerdict(binary, profile, ["--strict"])).stale, 0);
  });
}

Deno.test("llvm-bolt takes the records of fragments, tail calls, joined jumps and landing pads", async () => {
  using folder = scratch();
  for (const [old, current] of [[fixture("transfer/old"), fixture("transfer/new")], [demo("v1"), demo("v2")]]) {
    const { profiled, stale } = await boltVerdict(current, await transfer(old, current, folder.file("guess.fdata")));
    assert.ok(profiled > 5);
    assert.equal(stale, 0);
  }
});

Deno.test("llvm-bolt calls the old profile itself stale", async () => {
  const pair = await corpus("lua");
  assert.ok((await boltVerdict(`${pair}/b`, `${pair}/a.fdata`)).stale > 100);
});
