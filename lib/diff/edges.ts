/** The change in traversals, which is no level of the runs' cost. */
import type { FunctionGroup } from "../match/run_matching.ts";
import type { Costs } from "../run/costs.ts";
import { NO_EDGES_NOTE } from "../run/edges.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { NAME_COLUMN } from "../run/rows.ts";
import { bySide } from "../stats/sides.ts";
import type { Column, Table } from "../table/table.ts";
import type { Comparison } from "./comparison.ts";
import { groupDiffOf } from "./group_diff.ts";
import { BRANCHES_PER_SAMPLE, noiseOf } from "./noise.ts";
import { diffTable, type EdgeDiffRow, figuresOf } from "./rows.ts";

const COLUMNS: readonly Column[] = [
  { key: "from", format: "block" },
  { key: "to", format: "block" },
  { key: "beforeProbability", label: "was taken", format: "share" },
  { key: "afterProbability", label: "taken", format: "share" },
  NAME_COLUMN,
];

export function edgeDiffTable({ edgeScale, hasEdges }: Comparison, rows: EdgeDiffRow[]): Table<EdgeDiffRow> {
  return diffTable(edgeScale, rows, COLUMNS, hasEdges ? undefined : NO_EDGES_NOTE);
}

/** The edges of a group that were taken on either side. */
export function edgeDiffRows(comparison: Comparison, group: FunctionGroup): EdgeDiffRow[] {
  if (!comparison.hasEdges) return [];
  const noise = noiseOf(comparison);
  const sampleCost = BRANCHES_PER_SAMPLE * comparison.countPerBranchRecord;
  const module = comparison.matching.moduleOf(group).name;
  return groupDiffOf(comparison, group).members.flatMap((member) => {
    const { before, after } = member;
    return member.edges().flatMap((pair) => {
      const { before: a, after: b } = pair;
      const was = a < 0 ? 0 : before!.counts.edges[a];
      const is = b < 0 ? 0 : after!.counts.edges[b];
      if (was === 0 && is === 0) return [];
      const status = a < 0
        ? "added"
        : b < 0
        ? "removed"
        : before!.graph.kinds[a] === after!.graph.kinds[b]
        ? "same"
        : "changed";
      const row: EdgeDiffRow = Object.assign(
        figuresOf(comparison.edgeScale, (after ?? before!).name, status, was, is),
        {
          symbol: after?.symbol ?? null,
          beforeSymbol: before?.symbol ?? null,
          from: b < 0 ? null : after!.graph.sources[b],
          to: b < 0 ? null : after!.graph.targets[b],
          beforeFrom: a < 0 ? null : before!.graph.sources[a],
          beforeTo: a < 0 ? null : before!.graph.targets[a],
          kind: b < 0 ? before!.graph.kinds[a] : after!.graph.kinds[b],
          beforeProbability: a < 0 ? null : before!.probability(a),
          afterProbability: b < 0 ? null : after!.probability(b),
          module,
        },
      );
      if (!noise) return row;
      const costs = bySide((side) =>
        comparison[side].repeats.map((repeat) => traversalsIn(repeat, member[side], pair[side]))
      );
      return Object.assign(
        row,
        noise.ofRow(row.delta, noise.countOf("edges"), { costs, sampleCost }),
      );
    });
  });
}

/** The traversals of an edge, or of none for -1, in one repeat. */
function traversalsIn(repeat: Costs, run: FunctionCosts | undefined, edge: number): number {
  if (!run || edge < 0) return 0;
  const { graph, blocks, edges } = repeat.of(run.function).counts;
  const { sources, targets, starts } = run.graph;
  const target = starts[targets[edge]];
  const to = graph.blockOf(target);
  if (graph.starts[to] !== target) return run.graph.kinds[edge] === "fallthrough" ? blocks[to] : 0;
  return edges[graph.edge(graph.blockOf(run.graph.last(sources[edge])), to)] ?? 0;
}
