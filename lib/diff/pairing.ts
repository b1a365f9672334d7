/** How much of two runs' cost found a partner, and on what evidence. */
import { type BySide, bySide, SIDES } from "../stats/sides.ts";
import { type Column, Table } from "../table/table.ts";
import type { Comparison } from "./comparison.ts";
import type { FunctionDiff } from "./function_diff.ts";

/** The cost that was paired in one way. The rows of one level add up to the totals. */
export interface PairingRow {
  /** What was paired. */
  level: "function" | "block";
  /** The matcher of functions, or the evidence for blocks; `unpaired`; or `outside` for cost without a place in the code. */
  matchedBy: string;
  /** How many pairs, or unpaired functions or blocks, have cost. */
  count: number;
  /** Their cost before. */
  before: number;
  /** Their cost after. */
  after: number;
  /** Their share of both totals together, from 0 to 1. */
  share: number;
}

const COLUMNS: readonly Column[] = [
  { key: "level" },
  { key: "matchedBy", label: "paired by" },
  { key: "share", format: "share" },
  ...["count", ...SIDES].map((key): Column => ({ key, format: "count" })),
];

/** Blocks are counted for `functions`, if those are given. */
export function pairingTable(comparison: Comparison, functions?: Iterable<FunctionDiff>): Table<PairingRow> {
  const rows = levelRows(comparison, "function", (add) => {
    for (const group of comparison.groups) {
      const isPaired = group.before.length > 0 && group.after.length > 0;
      add(isPaired ? group.matchedBy! : "unpaired", bySide((side) => comparison.cost(side, group)));
    }
  });
  const blockRows = functions && levelRows(comparison, "block", (add) => {
    for (const { members } of functions) {
      for (const member of members) {
        for (const group of member.blocks) {
          add(
            group.matchedBy ?? "unpaired",
            bySide((side) => group[side].reduce((sum, block) => sum + member[side]!.costs[block], 0)),
          );
        }
      }
    }
  });
  return new Table([...rows, ...blockRows ?? []], { columns: COLUMNS, rank: "share", unit: comparison.scale.unit });
}

function levelRows(
  comparison: Comparison,
  level: PairingRow["level"],
  visit: (add: (matchedBy: string, cost: BySide<number>) => void) => void,
): PairingRow[] {
  const rows = new Map<string, PairingRow>();
  const total = comparison.scale.before + comparison.scale.after;
  const blank = (matchedBy: string) => ({ level, matchedBy, count: 0, before: 0, after: 0, share: 0 });
  const add = (matchedBy: string, { before, after }: BySide<number>) => {
    if (before + after === 0) return;
    const row = rows.getOrInsertComputed(matchedBy, blank);
    row.count++;
    row.before += before;
    row.after += after;
    row.share = (row.before + row.after) / total;
  };
  visit(add);
  for (const parts of comparison.unplaced()) add("outside", bySide((side) => parts[side]?.cost ?? 0));
  return [...rows.values()].sort((a, b) => b.share - a.share);
}
