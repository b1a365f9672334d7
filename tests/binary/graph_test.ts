import assert from "node:assert/strict";
import { type BinaryFunction, loadBinary } from "../../mod.ts";
import { built, SHAPES } from "../support/core.ts";

const shape = (fn: BinaryFunction) =>
  fn.blocks().map((row) => [row.address, row.instructions, row.successors]).toArray();

function targets({ graph }: BinaryFunction, kind: string) {
  return [...new Set(graph.targets.filter((_, edge) => graph.kinds[edge] === kind))];
}

/** The blocks that can follow a call to a function. */
function afterCall(fn: BinaryFunction, callee: string) {
  const call = fn.instructions().find(({ text }) => new RegExp(`^(callq?|bl) .*\\b${callee}\\b`).test(text));
  return fn.blocks().at(call!.block)!.successors;
}

Deno.test("blocks start at targets and after jumps, and count their nops", async () => {
  assert.deepEqual(shape((await loadBinary(built("tiny"))).function("count_down")), [
    ["0x400198", 2, [1]],
    ["0x40019e", 3, [1, 2]],
    ["0x4001a4", 1, []],
  ]);
});

Deno.test("a call does not end a block, one that never returns has no successor, and cold blocks come last", async () => {
  assert.deepEqual(shape((await loadBinary(built("gcc-pie"))).function("checked")), [
    ["0xba0", 3, [3, 1]],
    ["0xba8", 2, [4, 2]],
    ["0xbb4", 4, []],
    ["0xbc1", 2, []],
    ["0x79a", 1, []],
  ]);
});

for (const name of SHAPES) {
  const binary = await loadBinary(built(name));

  Deno.test(`${name}: a switch and a computed goto have all their targets, without a profile`, () => {
    assert.equal(targets(binary.function("dispatch"), "indirect").length, 12);
    assert.equal(targets(binary.function("interpret"), "indirect").length, 4);
  });

  Deno.test(`${name}: a call through a pointer or a table of functions is no switch`, () => {
    for (const fn of [binary.function("through_pointer"), binary.function("through_table")]) {
      assert.deepEqual([targets(fn, "indirect"), fn.graph.hasUnresolvedJump], [[], false]);
    }
  });

  Deno.test(`${name}: nothing follows abort, or a function that ends in exit`, () => {
    assert.deepEqual(afterCall(binary.function("checked"), "abort"), []);
    assert.deepEqual(afterCall(binary.function("checked"), "fatal"), []);
  });

  Deno.test(`${name}: a tail call has a callee`, () => {
    assert.deepEqual(binary.function("tail").callees(), [binary.function("leaf")]);
  });
}

Deno.test("a call that may throw has an edge to its landing pad", async () => {
  const pads = { "throws": ["0x9dd", "0x9fe"], "arm-throws": ["0x1b00", "0x1b30"] };
  for (const [name, expected] of Object.entries(pads)) {
    const binary = await loadBinary(built(name));
    const found = [binary.function("guarded"), binary.function("catching")]
      .flatMap((fn) => targets(fn, "exception").map((block) => fn.blocks().at(block)!.address));
    assert.deepEqual(found, expected);
  }
});

Deno.test("a jump whose targets the code does not show is unresolved", async () => {
  assert((await loadBinary(built("tiny"))).function("opaque").graph.hasUnresolvedJump);
});

Deno.test("disassembly names blocks, callees and strings", async () => {
  const texts = (await loadBinary(built("gcc-pie"))).function("checked").instructions().map(({ text }) => text)
    .toArray();
  assert.deepEqual([texts[2], texts[5], texts.at(-1)], ["js b3", "call leaf", "call abort@PLT"]);
  assert.match(texts[9], /^lea .*"negative"$/);
});

Deno.test("a hash stays when code, data and thread-local variables move, and changes with the code", async () => {
  for (const pair of ["pair", "arm-pair"]) {
    const [before, after] = [await loadBinary(built(`${pair}-1`)), await loadBinary(built(`${pair}-2`))];
    assert.notEqual(before.function("moved").address, after.function("moved").address);
    assert.equal(before.function("moved").hash, after.function("moved").hash, pair);
    assert.notEqual(before.function("edited").hash, after.function("edited").hash);
    assert.notEqual(before.function("scale.constprop.0").hash, before.function("scale.constprop.1").hash);
  }
});
