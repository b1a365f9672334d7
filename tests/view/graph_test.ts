import assert from "node:assert/strict";
import { figureOf } from "../../lib/view/graph/figure.ts";
import type { FlowChart, FlowEdge } from "../../lib/view/graph/flow.ts";
import { sketchOf } from "../../lib/view/graph/sketch.ts";
import { fc } from "../support/fast_check.ts";

type Edge = [from: number, to: number, count: number, kind?: FlowEdge["kind"]];

/** One side, with one instruction a block. The entry ran once, and every other block as often as it was reached. */
function chart(blockCount: number, edges: Edge[]): FlowChart {
  const counts = Array.from({ length: blockCount }, (_, block) => Number(block === 0));
  for (const [, to, count] of edges) counts[to] += count;
  return {
    name: "f",
    counted: "edges",
    unit: "instructions",
    sides: [{ title: "f", cost: counts.reduce((sum, count) => sum + count) }],
    blocks: counts.map((count, block) => {
      const address = BigInt(0x1000 + 4 * block);
      return {
        label: `b${block}`,
        sides: [{ address, size: 4, count, cost: count, roles: block === 0 ? ["entry"] : [] }],
        code: () => [{ sides: [{ address, text: "nop" }] }],
      };
    }),
    edges: edges.map(([from, to, count, kind = "direct"]) => ({ from, to, kind, sides: [count] })),
  };
}

const range = (start: number, end: number) => Array.from({ length: end - start }, (_, i) => start + i);
const chain = (start: number, end: number, count: number) => range(start, end).map((i): Edge => [i, i + 1, count]);
const labelsOf = ({ blocks }: { blocks: readonly { label: string }[] }) => blocks.map(({ label }) => label).join();

Deno.test("a branch has its probabilities, and the edge that closes a loop is marked", () => {
  const { panels: [{ links }] } = sketchOf(chart(3, [[0, 1, 1], [1, 1, 3], [1, 2, 1]]), {});
  assert.deepEqual(
    links.map(({ from, to, probabilities, back }) => [labelsOf(from), labelsOf(to), probabilities[0], back]).sort(),
    [
      ["b0", "b1", undefined, false],
      ["b1", "b1", 0.75, true],
      ["b1", "b2", 0.25, false],
    ],
  );
});

Deno.test("a cold region folds into one node, unless all is asked for", () => {
  const flow = chart(103, [[0, 1, 1], [1, 1, 99], [1, 2, 1], [0, 3, 0], ...chain(3, 102, 0), [102, 2, 0]]);
  const shapes = sketchOf(flow, {}).nodes.map(({ kind, blocks }) => `${kind} ${blocks.length}`);
  assert.deepEqual(shapes, ["block 1", "block 1", "block 1", "region 100"]);
  assert.equal(sketchOf(flow, { all: true }).nodes.length, 103);
});

Deno.test("a focus shows a block's neighbours, however cold, and takes a label, a number or an address", () => {
  const flow = chart(100, chain(0, 99, 0));
  for (const focus of ["b50", "B50", 50, "0x10ca", 0x10c8n]) {
    const { nodes } = sketchOf(flow, { focus, maxBlocks: 3 });
    assert.deepEqual(nodes.filter(({ kind }) => kind === "block").map(labelsOf), ["b49", "b50", "b51"]);
    assert.deepEqual(nodes.filter(({ focused }) => focused).map(labelsOf), ["b50"]);
  }
  assert.throws(() => sketchOf(flow, { focus: "b100" }), /f has no block "b100"/);
});

Deno.test("handlers that all jump to each other go through one node", () => {
  const handlers = range(1, 11);
  const mesh = handlers.flatMap((from) => handlers.map((to): Edge => [from, to, 5, "indirect"]));
  const { nodes, panels: [{ links }] } = sketchOf(chart(11, [[0, 1, 1], ...mesh]), {});
  const dispatch = nodes.find(({ kind }) => kind === "dispatch");
  assert.equal(links.length, 21);
  assert.deepEqual(links.filter(({ from }) => from === dispatch).map(({ sides }) => sides[0]), Array(10).fill(50));
});

Deno.test("a hot block far from the entry is joined to it by a path", () => {
  // Counts that differ tenfold from block to block keep the chain from folding into one region.
  const edges = chain(0, 30, 0).map(([from, to]): Edge => [from, to, to % 2 ? 1 : 10]);
  const { nodes, panels: [{ links }] } = sketchOf(chart(31, [...edges, [30, 30, 1000]]), { maxBlocks: 2 });
  const reached = new Set([nodes[0]]);
  for (const node of reached) for (const { from, to } of links) if (from === node) reached.add(to);
  assert.ok(reached.has(nodes.find((node) => labelsOf(node) === "b30")!));
  assert.ok(links.some(({ skips }) => skips > 0));
});

Deno.test("any graph is drawn with every block in exactly one node, and with few nodes", async () => {
  const block = fc.nat(149);
  const count = fc.constantFrom(0, 0, 1, 50, 1e6);
  const edge = fc.tuple(block, block, count, fc.constantFrom("direct", "direct", "indirect", "exception"));
  const edges = fc.uniqueArray(edge, { maxLength: 400, size: "max", selector: ([from, to]) => `${from} ${to}` });
  const property = fc.asyncProperty(edges, async (edges) => {
    const flow = chart(150, edges);
    const { nodes } = sketchOf(flow, {});
    assert.deepEqual(
      nodes.flatMap(({ blocks }) => blocks.map(({ label }) => label)).sort(),
      flow.blocks.map(({ label }) => label).sort(),
    );
    assert.ok(nodes.length <= 32);
    assert.doesNotMatch((await figureOf(flow, {}).svg()).standalone, /NaN|undefined|Infinity/);
  });
  await fc.assert(property, { numRuns: 15, seed: 1 });
});
