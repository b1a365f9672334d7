import assert from "node:assert/strict";
import { Elimination } from "../../lib/transfer/flow/elimination.ts";
import { fitFlow, UNKNOWN } from "../../lib/transfer/flow/fit_flow.ts";
import { type FlowNetwork, shares } from "../../lib/transfer/flow/network.ts";
import { roundFlow } from "../../lib/transfer/flow/round_flow.ts";
import { seededRandom } from "../fuzz/mutate.ts";
import { fc } from "../support/fast_check.ts";

type Arc = [from: number, to: number, weight: number];

function fit(
  outside: number,
  arcs: readonly Arc[],
  counts: readonly (number | undefined)[],
  trust = 0.9,
  ceiling = Infinity,
) {
  const network = {
    outside,
    sources: Int32Array.from(arcs, ([from]) => from),
    targets: Int32Array.from(arcs, ([, to]) => to),
  };
  const flow = fitFlow(network, {
    priors: shares(network, Float64Array.from(arcs, ([, , weight]) => weight)),
    counts: Float64Array.from(counts, (count) => count ?? UNKNOWN),
    trust: Float64Array.from(counts, (_, node) => node === outside ? 1 : trust),
  }, { ceiling });
  return { network, flow };
}

function surpluses({ outside, sources, targets }: FlowNetwork, flow: Float64Array) {
  const sums = new Array(outside + 1).fill(0);
  flow.forEach((amount, arc) => (sums[targets[arc]] += amount, sums[sources[arc]] -= amount));
  return sums;
}

Deno.test("a loop that is left once in 10^12 turns is solved exactly", () => {
  const { flow } = fit(2, [[2, 0, 1], [0, 1, 1], [1, 0, 1e12 - 1], [1, 2, 1]], [undefined, undefined, 1]);
  assert.ok(Math.abs(flow[1] / 1e12 - 1) < 1e-12, `${flow}`);
});

Deno.test("a count after a branch overrules the branch's prior", () => {
  const diamond: Arc[] = [[4, 0, 1], [0, 1, 1], [0, 2, 1], [1, 3, 1], [2, 3, 1], [3, 4, 1]];
  const { flow } = fit(4, diamond, [1000, 800, undefined, 1000, 1000], 1);
  assert.ok(Math.abs(flow[1] - 800) < 20, `${flow}`);
});

Deno.test("a loop keeps its count when a wrong pair says that its only exit never ran", () => {
  const { flow } = fit(3, [[3, 0, 1], [0, 1, 1], [1, 0, 1], [1, 2, 1], [2, 3, 1]], [1e6, undefined, 0, 10]);
  assert.ok(flow[1] > 0.5e6 && flow[1] < 2e6, `${flow}`);
});

Deno.test("a loop that would run away is held to the ceiling", () => {
  const [, turns] = fit(1, [[1, 0, 1], [0, 0, 1 - 1e-6], [0, 1, 1e-6]], [undefined, 100], 0, 5000).flow;
  assert.ok(turns > 2500 && turns < 10_000, `${turns}`);
});

Deno.test("any beliefs give whole counts that are conserved and within 1 of the exact ones", () => {
  const node = fc.nat(11);
  const weight = fc.double({ min: 1e-6, max: 1, noNaN: true });
  const counts = fc.array(fc.option(fc.nat(1e9), { nil: undefined }), { minLength: 12, maxLength: 12 });
  fc.assert(
    fc.property(
      fc.array(fc.tuple(node, node, weight)),
      counts,
      fc.integer({ min: 1, max: 1e4 }),
      (arcs, counts, entries) => {
        const spine = Array.from({ length: 13 }, (_, node): Arc => [node, (node + 1) % 13, 0.5]);
        const { network, flow } = fit(12, [...spine, ...arcs], [...counts, entries]);
        const whole = roundFlow(network, flow);
        assert.equal(whole[12], entries);
        assert.ok(whole.every((count, arc) => Number.isInteger(count) && Math.abs(count - flow[arc]) < 1.01));
        assert.deepEqual(surpluses(network, whole), new Array(13).fill(0));
      },
    ),
  );
});

/** States that each go to the next, to three others and, seldom, out. Too tangled to be solved by elimination. */
function stateMachine(states: number, exit: number): Arc[] {
  const random = seededRandom(states);
  return Array.from({ length: states }, (_, state): Arc[] => [
    ...[(state + 1) % states, random(states), random(states), random(states)].map((to): Arc => [state, to, 1]),
    [state, states, exit],
  ]).flat().concat([[states, 0, 1]]);
}

Deno.test("the flow of a large state machine is conserved, with or without counts", () => {
  const STATES = 2000;
  const random = seededRandom(1);
  const arcs = stateMachine(STATES, 1e-6);
  for (const countOf of [() => undefined, () => random(5) > 0 ? random(1000) : undefined]) {
    const { network, flow } = fit(STATES, arcs, [...Array.from({ length: STATES }, countOf), 7]);
    assert(!new Elimination(network).isComplete);
    const whole = roundFlow(network, flow);
    assert.equal(whole.at(-1), 7);
    assert.deepEqual(surpluses(network, whole), new Array(STATES + 1).fill(0));
  }
});

Deno.test("a large state machine keeps the counts of its states, however seldom it is left", () => {
  const STATES = 2000;
  const { flow } = fit(STATES, stateMachine(STATES, 1e-3), [...new Array(STATES).fill(1000), 1]);
  const total = flow.reduce((sum, count) => sum + count);
  assert(total > 0.7 * 1000 * STATES && total < 1.1 * 1000 * STATES, `${total}`);
});
