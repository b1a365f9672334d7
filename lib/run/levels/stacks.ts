import type { Column, Table } from "../../table/table.ts";
import { CallTree, type FrameLabel, frameNames, type LaidStacks } from "../call_tree.ts";
import type { Costs } from "../costs.ts";
import { type CostRow, costTable, NAME_COLUMN } from "../rows.ts";
import { sourceCostsOf } from "../source_costs.ts";
import { brokenNote } from "../stacks.ts";

/** Which call stack a row is about. Its `name` and `module` are those of the last frame. */
export interface StackFields {
  /** The names of its frames, the outermost first, with inlined calls among them. */
  stack: string[];
  /** For display: the nearest callers, as in `parse ← load ← main`. */
  calledFrom: string;
}

/** A call stack of a run, with the cost of the samples that ended in its last frame. */
export interface StackRow extends CostRow, StackFields {
  /** How many plain samples had it; `null` for branch records. */
  samples: number | null;
}

export const STACK_COLUMNS: readonly Column[] = [NAME_COLUMN, {
  key: "calledFrom",
  label: "called from",
  format: "text",
}];
const SHOWN_CALLERS = 8;
const NO_STACKS = "has no call stacks, so each row is a function with the calls that were inlined into it. " +
  "Record with --call-graph dwarf.";

export function stackFields(labels: readonly FrameLabel[]): StackFields {
  const nearest = labels.slice(-SHOWN_CALLERS - 1, -1).reverse().map(({ shortName }) => shortName);
  if (labels.length > SHOWN_CALLERS + 1) nearest.push("…");
  return { stack: labels.map(({ name }) => name), calledFrom: nearest.join(" ← ") };
}

/** What a reader of the stacks of these runs should know: that there are none, or how many are broken. */
export function stacksNote(...runs: Costs[]): string | undefined {
  const lacking = runs.find(({ hasStacks }) => !hasStacks);
  if (lacking) return `${lacking.placements.find(({ stacks }) => !stacks)?.file ?? "The run"} ${NO_STACKS}`;
  return brokenNote(runs);
}

const memos = new WeakMap<Costs, { calls: CallTree; laid: LaidStacks }>();

export function callTreeOf(costs: Costs): { calls: CallTree; laid: LaidStacks } {
  return memos.getOrInsertComputed(costs, () => {
    const source = sourceCostsOf(costs);
    const calls = new CallTree();
    const laid = calls.add(costs, {
      keyOf: (position) => position.function,
      labelOf: (position) => ({
        ...frameNames(
          position,
          position.frames[0]?.function ? source.describe(position.function).name : position.host.name,
        ),
        module: costs.moduleOf(position.host).module.name,
      }),
      expands: () => true,
      hasCallers: costs.hasStacks,
      undoesTailCalls: false,
    });
    return { calls, laid };
  });
}

export function stackTable(costs: Costs): Table<StackRow> {
  const { calls, laid } = callTreeOf(costs);
  const sums = laid.sums(costs);
  const totals = calls.tree.totals((node) => sums.get(node)?.cost ?? 0);
  const rows = Array.from(sums, ([node, { cost, samples, host }]): StackRow => {
    const labels = calls.stack(node);
    return {
      name: labels.at(-1)!.name,
      cost,
      share: cost / costs.total,
      ...costs.hasStacks && { inclusive: totals[node] },
      samples: costs.isSamples ? samples : null,
      module: costs.moduleOf(host!).module.name,
      ...stackFields(labels),
    };
  });
  return costTable(costs, rows, STACK_COLUMNS, stacksNote(costs)).top(0);
}
