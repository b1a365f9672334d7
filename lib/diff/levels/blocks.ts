import { type FunctionGroup, isCode } from "../../match/run_matching.ts";
import type { ModuleFunction } from "../../module/module.ts";
import type { FunctionCosts } from "../../run/function_costs.ts";
import { wholeFunctions } from "../../run/rollup.ts";
import { NAME_COLUMN } from "../../run/rows.ts";
import { bySide, type SideName } from "../../stats/sides.ts";
import type { Column, Table } from "../../table/table.ts";
import type { BlockSurvey } from "../block_survey.ts";
import type { Comparison } from "../comparison.ts";
import { groupDiffOf } from "../group_diff.ts";
import { Join } from "../join.ts";
import type { BlockGroup, MemberDiff } from "../member_diff.ts";
import { noiseOf } from "../noise.ts";
import { type BlockDiffRow, diffTable } from "../rows.ts";

const COLUMNS: readonly Column[] = [
  { key: "beforeBlock", label: "was", format: "block" },
  { key: "block", format: "block" },
  { key: "address" },
  NAME_COLUMN,
];

export function blockDiffTable(comparison: Comparison, rows: BlockDiffRow[], note?: string): Table<BlockDiffRow> {
  return diffTable(comparison.scale, rows, COLUMNS, note);
}

/** The first `count` rows of the table of blocks, from a survey for that many. */
export function topBlocks(comparison: Comparison, { largest }: BlockSurvey, count: number): Table<BlockDiffRow> {
  const surveyed = comparison.groups.filter((group) => largest.has(group));
  const ranked = surveyed.map((group) => ({ group, ...largest.get(group)! }))
    .sort((a, b) => b.size - a.size || b.cost - a.cost);
  const chosen = new Set(ranked.slice(0, count).map(({ group }) => group));
  const rows = surveyed.filter((group) => chosen.has(group)).flatMap((group) => blockDiffRows(comparison, group));
  return blockDiffTable(comparison, rows).top(count);
}

/** The blocks of a group that have cost on either side. A function without code is one row. */
export function blockDiffRows(comparison: Comparison, group: FunctionGroup): BlockDiffRow[] {
  if (!isCode(group)) return [wholeRow(comparison, group)];
  const { members } = groupDiffOf(comparison, group);
  const memberOf = bySide((side) =>
    new Map<ModuleFunction | undefined, MemberDiff>(members.map((member) => [member[side]?.function, member]))
  );
  const join = new Join<BlockGroup, BlockGroup>(comparison, (side) => ({
    sitesOf: (fn) => blockGroupsOf(memberOf[side].get(fn)!, side),
    keyOf: (blocks) => blocks,
  }), [group]);
  const module = comparison.matching.moduleOf(group).name;
  const rowCount = noiseOf(comparison)?.countOf("blocks") ?? 0;
  // Only the first block of a chain says how often the chain ran.
  const count = (fn: FunctionCosts | undefined, blocks: readonly number[]) =>
    (comparison.hasEdges ? blocks.slice(0, 1) : blocks).reduce((sum, block) => sum + fn!.counts.blocks[block], 0);
  return members.flatMap((member) => {
    const { before, after } = member;
    const name = (after ?? before!).name;
    const symbol = after?.symbol ?? null;
    const beforeSymbol = before?.symbol ?? null;
    return member.blocks.filter((blocks) => join.hasCost(blocks)).map((blocks) => {
      const figures = join.figures(blocks, name, member.status(blocks));
      // One literal makes a row a third of the size that adding to `figures` does, and there may be a million.
      const row = {
        name,
        status: figures.status,
        before: figures.before,
        after: figures.after,
        delta: figures.delta,
        beforeShare: figures.beforeShare,
        afterShare: figures.afterShare,
        shareDelta: figures.shareDelta,
        symbol,
        beforeSymbol,
        block: blocks.after.at(0) ?? null,
        beforeBlock: blocks.before.at(0) ?? null,
        address: blocks.after.length > 0 ? after!.blockAddress(blocks.after[0]) : null,
        beforeAddress: blocks.before.length > 0 ? before!.blockAddress(blocks.before[0]) : null,
        beforeCount: count(before, blocks.before),
        afterCount: count(after, blocks.after),
        matchedBy: blocks.matchedBy,
      };
      return Object.assign(row, join.samples(blocks), { module }, join.uncertainty(blocks, rowCount));
    });
  });
}

/** The row that each instruction of one side is in. */
function blockGroupsOf(member: MemberDiff, side: SideName): (instruction: number) => BlockGroup {
  const { graph } = member[side]!;
  const groups = new Array<BlockGroup>(graph.blockCount);
  for (const group of member.blocks) for (const block of group[side]) groups[block] = group;
  return (instruction) => groups[graph.blockOf(instruction)];
}

function wholeRow(comparison: Comparison, group: FunctionGroup): BlockDiffRow {
  const join = new Join(comparison, () => wholeFunctions(() => group), [group]);
  return {
    ...join.figures(group, groupDiffOf(comparison, group).name, "unknown"),
    symbol: group.after.at(0)?.symbol ?? null,
    beforeSymbol: group.before.at(0)?.symbol ?? null,
    block: null,
    beforeBlock: null,
    address: null,
    beforeAddress: null,
    beforeCount: join.sum("before", group).samples,
    afterCount: join.sum("after", group).samples,
    matchedBy: null,
    ...join.samples(group),
    module: comparison.matching.moduleOf(group).name,
    ...join.uncertainty(group, comparison.groups.length),
  };
}
