import assert from "node:assert/strict";
import { MemberDiff } from "../../lib/diff/member_diff.ts";
import { alignInstructions } from "../../lib/match/blocks/align.ts";
import { Bags } from "../../lib/match/blocks/bags.ts";
import { BlockFeatures } from "../../lib/match/blocks/block_features.ts";
import { matchBlocks } from "../../lib/match/blocks/match_blocks.ts";
import { matchFunctions } from "../../lib/match/functions/matching.ts";
import { defaultMatchers, loadRun } from "../../mod.ts";
import { buildOf, countedIn } from "../support/core.ts";
import { demo } from "../support/process.ts";
import { marked, newBinary, oldRun } from "./pair.ts";

const matching = matchFunctions(buildOf(oldRun), { binary: newBinary }, defaultMatchers());

/** The pair of the old block with a mark, and the new blocks with each of some marks. */
function pairAt(name: string, mark: number, newMarks = [mark]) {
  const old = countedIn(oldRun, name);
  const fn = newBinary.function(name);
  const pairs = matchBlocks(old, { function: fn, graph: fn.graph }, matching);
  return {
    pair: pairs.ofBefore[marked(old.function, mark).block],
    blocks: newMarks.map((mark) => marked(fn, mark).block),
  };
}

const MOVED: [change: string, name: string, marks: number[]][] = [
  ["an inverted branch", "inverted", [0x101, 0x102]],
  ["a new order", "reordered", [0x201, 0x202, 0x203, 0x204]],
  ["a switch laid out backwards", "cases", [1, 2, 3]],
  ["a move to a .cold fragment", "outlined", [0x601, 0x602, 0x603]],
  ["new padding", "padded", [0xc01]],
];
for (const [change, name, marks] of MOVED) {
  Deno.test(`blocks are paired across ${change}`, () => {
    for (const { pair, blocks } of marks.map((mark) => pairAt(name, mark))) assert.deepEqual(pair?.after, blocks);
  });
}

Deno.test("a pair says whether the registers are the same", () => {
  assert.equal(pairAt("reordered", 0x204).pair?.matchedBy, "exact");
  assert.equal(pairAt("reordered", 0x203).pair?.matchedBy, "loose");
});

Deno.test("a block that was split is paired with both halves", () => {
  const { pair, blocks } = pairAt("split", 0x301, [0x301, 0x302]);
  assert.deepEqual(pair?.after, blocks);
});

Deno.test("blocks that were merged are both paired with the whole", () => {
  const first = pairAt("merged", 0x401);
  const second = pairAt("merged", 0x402);
  assert.equal(first.pair?.before.length, 2);
  assert.deepEqual(first.pair, second.pair);
  assert.deepEqual(first.pair?.after, first.blocks);
});

Deno.test("bags share each token as often as both have it, whatever was compared before", () => {
  const own = new Bags([0, 4, 6], Int32Array.of(1, 2, 2, 3, 2, 5));
  const theirs = new Bags([0, 4, 4], Int32Array.of(2, 2, 2, 5));
  for (let round = 0; round < 2; round++) {
    assert.equal(own.dice(0, theirs, 0), 2 * 2 / 8);
    assert.equal(theirs.dice(0, own, 1), 2 * 2 / 6);
    assert.equal(own.diceOfChains([0, 1], theirs, [0]), 2 * 4 / 10);
    assert.equal(own.dice(0, theirs, 1), 0);
  }
});

Deno.test("a branch's hash does not depend on which way it is written", () => {
  const fn = newBinary.function("inverted");
  const after = new BlockFeatures({ function: fn, graph: fn.graph }, "after", matching);
  assert.equal(new BlockFeatures(countedIn(oldRun, "inverted"), "before", matching).exact[0], after.exact[0]);
});

Deno.test("swapping the builds gives the same pairs", async () => {
  const one = await loadRun(demo("v1"), demo("v1.fdata"));
  const two = await loadRun(demo("v2"), demo("v2.fdata"));
  const [a, b] = [countedIn(one, "run_vm"), countedIn(two, "run_vm")];
  const forward = matchBlocks(a, b, matchFunctions(buildOf(one), buildOf(two), defaultMatchers()));
  const backward = matchBlocks(b, a, matchFunctions(buildOf(two), buildOf(one), defaultMatchers()));
  assert.deepEqual(forward.ofBefore.map((pair) => pair?.after), backward.ofAfter.map((pair) => pair?.before));
});

Deno.test("instructions are set against those with the same operation, and marked where they differ", async () => {
  const after = await loadRun(newBinary, new TextEncoder().encode("0 [unknown] 0 1 reordered 0 0 1\n"));
  const member = new MemberDiff(countedIn(oldRun, "reordered"), countedIn(after, "reordered"), matching);
  const { block } = marked(newBinary.function("reordered"), 0x203);
  const group = member.blocks.find(({ after }) => after.includes(block))!;
  assert.deepEqual(member.align(group).map(({ same }) => same), [false, false, false, true]);
  // The old `xor` and `imul`, against the new `add`, `xor` and `imul`, all with other registers.
  const { code } = newBinary.function("reordered");
  const old = countedIn(oldRun, "reordered").function.code;
  const { before: i, after: j } = member.align(group)[0];
  assert.deepEqual(alignInstructions(old, [i + 1, i + 2], code, [j, j + 1, j + 2]), [[-1, j], [i + 1, j + 1], [
    i + 2,
    j + 2,
  ]]);
});
