/** Turns functions, with or without their counts and partners, into what the graphs and listings draw. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { MemberDiff } from "../../diff/member_diff.ts";
import type { BlockDiffRow } from "../../diff/rows.ts";
import type { FunctionCosts } from "../../run/function_costs.ts";
import { briefName } from "../../symbols/printed_name.ts";
import { blockLabel } from "../../table/numbers.ts";
import type { CodeChange, FlowBlock, FlowChart, FlowEdge } from "../graph/flow.ts";
import type { ViewOptions } from "../render/options.ts";
import { ChartSide } from "./chart_side.ts";

/** What becomes one block of a chart. */
interface ChartGroup {
  /** The first is the one shown. */
  labels: string[];
  interval?: FlowBlock["interval"];
  change?: CodeChange;
  /** Its blocks on each side: none, one, or a chain that the other side has as one. */
  chains: (readonly number[])[];
  /** Its instructions side by side; -1 where a side has none. */
  align(): { indexes: number[]; change?: CodeChange }[];
}

export function functionChart(
  fn: BinaryFunction,
  run: FunctionCosts | undefined,
  options: ViewOptions,
  isRemoved = false,
): FlowChart {
  const side = new ChartSide(fn, run);
  const { graph } = side;
  const groups = Array.from({ length: graph.blockCount }, (_, block): ChartGroup => ({
    labels: [blockLabel(block, isRemoved)],
    chains: [[block]],
    align: () => Array.from({ length: graph.length(block) }, (_, i) => ({ indexes: [graph.starts[block] + i] })),
  }));
  return { ...chartOf([side], [`${briefName(fn.symbol)} in ${side.module}`], groups, options), isRemoved };
}

/** A pair takes the new build's label. `rows` are those of the blocks, for their intervals. */
export function diffChart(member: MemberDiff, rows: readonly BlockDiffRow[], options: ViewOptions): FlowChart {
  const { before, after } = member;
  if (!before || !after) return functionChart((before ?? after!).function, before ?? after, options, !after);
  const intervals = new Map(
    rows.map(({ address, beforeAddress, interval }) => [`${beforeAddress} ${address}`, interval]),
  );
  const addressOf = (run: FunctionCosts, [block]: readonly number[]) =>
    block === undefined ? null : run.blockAddress(block);
  const groups = member.blocks.map((group): ChartGroup => {
    const status = member.status(group);
    return {
      labels: [
        ...group.after.map((block) => blockLabel(block)),
        ...group.before.map((block) => blockLabel(block, true)),
      ],
      interval: rows.length > 0
        ? intervals.get(`${addressOf(before, group.before)} ${addressOf(after, group.after)}`)
        : undefined,
      change: status === "same" || status === "unknown" ? undefined : status,
      chains: [group.before, group.after],
      align: () =>
        member.align(group).map(({ before, after, same }) => ({
          indexes: [before, after],
          change: same ? undefined : before < 0 ? "added" : after < 0 ? "removed" : "changed",
        })),
    };
  });
  const sides = [before, after].map((run) => new ChartSide(run.function, run));
  const titles = sides.map(({ module }, side) => `${side === 0 ? "before" : "after"}: ${module}`);
  return chartOf(sides, titles, withRemovedInPlace(groups), options);
}

/** Moves each removed block to just after the one that it followed in the old build. */
function withRemovedInPlace(groups: readonly ChartGroup[]): ChartGroup[] {
  const isRemoved = ({ chains }: ChartGroup) => chains[1].length === 0;
  const removed = new Map(groups.filter(isRemoved).map((group) => [group.chains[0][0], group]));
  const removedAfter = (block: number) => {
    const run = [];
    while (removed.has(++block)) run.push(removed.get(block)!);
    return run;
  };
  const kept = groups.filter((group) => !isRemoved(group));
  return [...removedAfter(-1), ...kept.flatMap((group) => [group, ...group.chains[0].flatMap(removedAfter)])];
}

function chartOf(sides: ChartSide[], titles: string[], all: readonly ChartGroup[], options: ViewOptions): FlowChart {
  const groups = all.filter(({ chains }) =>
    chains.some((chain, side) => chain.some((block) => !sides[side].isPadding(block)))
  );
  const groupIndexes = sides.map((_, side) =>
    new Map(groups.flatMap(({ chains }, index) => chains[side].map((block) => [block, index] as const)))
  );
  const blocks = groups.map(({ labels: [label, ...aliases], interval, change, chains, align }): FlowBlock => ({
    label,
    aliases,
    interval,
    change,
    sides: chains.map((chain, side) => chain.length > 0 ? sides[side].blocks(chain) : undefined),
    code: () =>
      align().map(({ indexes, change }) => ({
        change,
        sides: indexes.map((index, side) => {
          const labelOf = (block: number) => groups[groupIndexes[side].get(block)!].labels[0];
          return index < 0 ? undefined : sides[side].instruction(index, labelOf, options.source ?? true);
        }),
      })),
  }));

  const edges = new Map<number, FlowEdge & { sides: (number | undefined)[] }>();
  sides.forEach(({ graph, run }, side) => {
    graph.kinds.forEach((kind, edge) => {
      const from = groupIndexes[side].get(graph.sources[edge]);
      const to = groupIndexes[side].get(graph.targets[edge]);
      if (from === undefined || to === undefined) return;
      if (from === to && graph.targets[edge] !== groups[to].chains[side][0]) return;
      const { sides: counts } = edges.getOrInsertComputed(from * groups.length + to, () => (
        {
          from,
          to,
          kind: kind === "indirect" || kind === "exception" ? kind : "direct",
          sides: sides.map(() => undefined),
        }
      ));
      counts[side] = (counts[side] ?? 0) + (run?.counts.edges[edge] ?? 0);
    });
  });

  const last = sides.at(-1)!;
  return {
    name: last.function.name,
    sides: sides.map(({ run }, side) => ({ title: titles[side], cost: run?.cost ?? 0 })),
    counted: last.counted,
    unit: last.run?.run.unit ?? "",
    blocks,
    edges: [...edges.values()],
  };
}
