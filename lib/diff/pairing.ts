/** How much of two runs' cost found a partner, and on what evidence. */
import { type FunctionGroup, isCode } from "../match/run_matching.ts";
import { type BySide, bySide, SIDES } from "../stats/sides.ts";
import { type Column, Table } from "../table/table.ts";
import type { BlockSurvey } from "./block_survey.ts";
import type { Comparison } from "./comparison.ts";

/** The cost that was paired in one way. The rows of one level add up to the totals. */
export interface PairingRow {
  /** What was paired. */
  level: "function" | "block";
  /** The matcher of functions, or the evidence for blocks; `unpaired`; or `outside` for cost in no function, or in no block. */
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
  { key: "count", format: "count" },
  ...SIDES.map((key): Column => ({ key, format: "cost" })),
];

/** With a survey, blocks have rows too. */
export function pairingTable(comparison: Comparison, survey?: BlockSurvey): Table<PairingRow> {
  const costOf = (group: FunctionGroup) => bySide((side) => comparison.cost(side, group));
  const rows = levelRows(comparison, "function", (add) => {
    for (const group of comparison.groups) {
      const isPaired = group.before.length > 0 && group.after.length > 0;
      const isNamed = isCode(group) || (group.before[0] ?? group.after[0]).symbol !== null;
      add(!isNamed ? "outside" : isPaired ? group.matchedBy! : "unpaired", costOf(group));
    }
  });
  const blockRows = !survey ? [] : levelRows(comparison, "block", (add) => {
    for (const [matchedBy, sum] of survey.sums) add(matchedBy, sum, sum.count);
    for (const group of survey.skipped) add("skipped", costOf(group));
  });
  return new Table([...rows, ...blockRows], { columns: COLUMNS, rank: "share", unit: comparison.scale.unit });
}

function levelRows(
  comparison: Comparison,
  level: PairingRow["level"],
  visit: (add: (matchedBy: string, cost: BySide<number>, count?: number) => void) => void,
): PairingRow[] {
  const rows = new Map<string, PairingRow>();
  const total = comparison.scale.before + comparison.scale.after;
  const blank = (matchedBy: string) => ({ level, matchedBy, count: 0, before: 0, after: 0, share: 0 });
  const add = (matchedBy: string, { before, after }: BySide<number>, count = 1) => {
    if (before + after === 0) return;
    const row = rows.getOrInsertComputed(matchedBy, blank);
    row.count += count;
    row.before += before;
    row.after += after;
    row.share = (row.before + row.after) / total;
  };
  visit(add);
  return [...rows.values()].sort((a, b) => b.share - a.share);
}
