import type { FlowNetwork } from "./network.ts";

/** Nearer than this to a whole number is floating-point error. */
const TOLERANCE = 1e-7;

/**
 * Rounds each arc of a circulation up or down so that it stays one. A node with one fractional arc has another, so
 * those arcs form cycles; shifting flow around one makes an arc of it whole and changes no node's balance.
 */
export function roundFlow({ outside, sources, targets }: FlowNetwork, exact: readonly number[]): number[] {
  const flow = [...exact];
  const isWhole = (arc: number) => Math.abs(flow[arc] - Math.round(flow[arc])) < TOLERANCE;
  const fractional: number[][] = [];
  const depths = new Int32Array(outside + 1).fill(-1);
  for (let arc = 0; arc < flow.length; arc++) {
    if (isWhole(arc) || sources[arc] === targets[arc]) continue;
    (fractional[sources[arc]] ??= []).push(arc);
    (fractional[targets[arc]] ??= []).push(arc);
  }
  const wayOn = (node: number, cameBy: number | undefined): number | undefined => {
    const own = fractional[node];
    for (let i = own.length - 1; i >= 0; i--) {
      if (isWhole(own[i])) own.splice(i, 1);
      else if (own[i] !== cameBy) return own[i];
    }
  };
  fractional.forEach((_, start) => {
    // `arcs[i]` leads on from `nodes[i]`, along its direction or against it.
    const nodes = [start];
    const arcs: number[] = [];
    const retreatTo = (depth: number) => {
      while (nodes.length > depth + 1) depths[nodes.pop()!] = -1;
      arcs.length = Math.max(depth, 0);
    };
    for (depths[start] = 0; nodes.length > 0;) {
      const node = nodes.at(-1)!;
      const cameBy = arcs.at(-1);
      const arc = wayOn(node, cameBy);
      if (arc === undefined) {
        if (cameBy !== undefined) flow[cameBy] = Math.round(flow[cameBy]);
        retreatTo(nodes.length - 2);
        continue;
      }
      const next = sources[arc] === node ? targets[arc] : sources[arc];
      const depth = depths[next];
      arcs.push(arc);
      if (depth < 0) {
        depths[next] = nodes.push(next) - 1;
        continue;
      }
      const cycle = arcs.slice(depth);
      shift(flow, cycle, cycle.map((arc, i) => sources[arc] === nodes[depth + i] ? 1 : -1));
      retreatTo(depth + Math.max(0, cycle.findIndex(isWhole)));
    }
  });
  return flow.map((amount) => Math.max(0, Math.round(amount)));
}

/** Moves flow around a cycle, in whichever direction takes less, until one of its arcs is whole. */
function shift(flow: number[], cycle: readonly number[], signs: readonly number[]): void {
  let forward = 1;
  let backward = 1;
  cycle.forEach((arc, i) => {
    const below = flow[arc] - Math.floor(flow[arc]);
    const ahead = signs[i] > 0 ? 1 - below : below;
    forward = Math.min(forward, ahead);
    backward = Math.min(backward, 1 - ahead);
  });
  const amount = forward < backward ? forward : -backward;
  cycle.forEach((arc, i) => flow[arc] += signs[i] * amount);
}
