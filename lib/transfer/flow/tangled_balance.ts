/** Balances the flow in a network that is too tangled to be solved exactly, in time that is linear in its size. */
import { BlockLists } from "../../binary/block_lists.ts";
import { type FlowNetwork, surpluses } from "./network.ts";

const SWEEPS = 40;
const MAX_ROUNDS = 8;
/** So little is lost in rounding. */
const NEGLIGIBLE = 1e-3;

/** A conserved flow near one that is not, with the same entries. As with `balance`, loops keep their counts. */
export function balanceTangled(network: FlowNetwork, unbalanced: Float64Array): Float64Array {
  const { outside, sources, targets } = network;
  const flow = unbalanced.slice();
  const ways = {
    in: BlockLists.grouped(outside + 1, [...targets]),
    out: BlockLists.grouped(outside + 1, [...sources]),
  };
  const isFree = (arc: number) => sources[arc] !== outside && sources[arc] !== targets[arc];
  const sum = ({ starts, items }: BlockLists, node: number) => {
    let total = 0;
    for (let at = starts[node]; at < starts[node + 1]; at++) if (isFree(items[at])) total += flow[items[at]];
    return total;
  };
  const scale = ({ starts, items }: BlockLists, node: number, factor: number) => {
    for (let at = starts[node]; at < starts[node + 1]; at++) if (isFree(items[at])) flow[items[at]] *= factor;
  };
  const entering = new Array<number>(outside + 1).fill(0);
  for (const arc of ways.out.of(outside)) entering[targets[arc]] += flow[arc];
  const entries = entering.reduce((total, amount) => total + amount);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    // Osborne's method: each node in turn scales what leaves it up by as much as it scales what arrives down.
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let n = 0; n < outside; n++) {
        const node = sweep % 2 === 0 ? n : outside - 1 - n;
        const leaving = sum(ways.out, node);
        if (leaving === 0) continue;
        const factor = (entering[node] + Math.sqrt(entering[node] ** 2 + 4 * leaving * sum(ways.in, node))) / 2 /
          leaving;
        scale(ways.out, node, factor);
        if (factor > 0) scale(ways.in, node, 1 / factor);
      }
      if (sum(ways.in, outside) > 0) scale(ways.in, outside, entries / sum(ways.in, outside));
    }
    if (settleOnTree(network, flow, flow.keys().filter(isFree).toArray())) break;
  }
  return flow;
}

/**
 * Moves what is left over at each node along a tree of the heaviest arcs, which it changes least. Gives whether that
 * conserved the flow: an arc may have too little to give.
 */
function settleOnTree(network: FlowNetwork, flow: Float64Array, arcs: number[]): boolean {
  const { outside, sources, targets } = network;
  const roots = Array.from({ length: outside + 1 }, (_, node) => node);
  const rootOf = (node: number) => {
    while (roots[node] !== node) node = roots[node] = roots[roots[node]];
    return node;
  };
  // Each node has the number of its arcs in the tree, and their exclusive or, which for a leaf is its one arc.
  const degrees = roots.map(() => 0);
  const joined = degrees.slice();
  for (const arc of arcs.sort((a, b) => flow[b] - flow[a])) {
    if (rootOf(sources[arc]) === rootOf(targets[arc])) continue;
    roots[rootOf(sources[arc])] = rootOf(targets[arc]);
    for (const node of [sources[arc], targets[arc]]) {
      degrees[node]++;
      joined[node] ^= arc;
    }
  }
  const left = surpluses(network, flow);
  const leaves = degrees.keys().filter((node) => degrees[node] === 1).toArray();
  let isConserved = true;
  for (const leaf of leaves) {
    if (degrees[leaf] === 0) continue;
    const arc = joined[leaf];
    const other = sources[arc] + targets[arc] - leaf;
    const settled = flow[arc] + (sources[arc] === leaf ? left[leaf] : -left[leaf]);
    isConserved &&= settled > -NEGLIGIBLE;
    flow[arc] = settled > -NEGLIGIBLE ? Math.max(settled, 0) : flow[arc] / 2;
    left[other] += left[leaf];
    joined[other] ^= arc;
    if (--degrees[other] === 1) leaves.push(other);
  }
  return isConserved;
}
