import { edgeDiffRows, edgeDiffTable } from "../diff/edges.ts";
import type { Comparison } from "../diff/comparison.ts";
import type { FunctionGroup } from "../match/run_matching.ts";
import { type GroupDiff, groupDiffOf } from "../diff/group_diff.ts";
import { blockDiffRows, blockDiffTable } from "../diff/levels/blocks.ts";
import { functionDiffRow } from "../diff/levels/functions.ts";
import { type LineDiffRow, lineDiffTable } from "../diff/levels/lines.ts";
import { type NeighbourDiffRow, neighbourDiffTable } from "../diff/neighbours.ts";
import type { BlockDiffRow, EdgeDiffRow, FunctionDiffRow, Status } from "../diff/rows.ts";
import { bySide } from "../stats/sides.ts";
import type { Table } from "../table/table.ts";
import { type FunctionRun, functionRunOf } from "./function_run.ts";

const internals = new WeakMap<FunctionDiff, GroupDiff>();
const known = new WeakMap<GroupDiff, FunctionDiff>();

/** The same object for the same group, every time. */
export function functionDiffOf(comparison: Comparison, group: FunctionGroup): FunctionDiff {
  return known.getOrInsertComputed(groupDiffOf(comparison, group), (own) => new FunctionDiff(own));
}

/** For the library's own use. */
export function groupDiffBehind(fn: FunctionDiff): GroupDiff {
  return internals.get(fn)!;
}

/**
 * One function, or one family of clones, in both builds. It displays as the two graphs side by side.
 *
 * @example
 * ```ts
 * import { diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * const vm = diff(before, after).function("run_vm");
 * console.log(vm.status, vm.delta, vm.blocks().top(3));
 * ```
 */
export class FunctionDiff {
  /** Demangled; the new name, unless it was removed. A family goes by its shortest name. */
  readonly name: string;
  /** The name of the file that holds it: the new one, unless it was removed. */
  readonly module: string;
  /** What happened to its code. */
  readonly status: Status;
  /** Its cost in the old build. */
  readonly before: number;
  /** Its cost in the new build. */
  readonly after: number;
  /** The change in its cost. */
  readonly delta: number;
  /** Each build's functions, costliest first: one, or a family's members, or none if it is not there. */
  readonly runs: { readonly before: readonly FunctionRun[]; readonly after: readonly FunctionRun[] };
  readonly #own: GroupDiff;

  /** @internal */
  constructor(own: GroupDiff) {
    const { comparison, group } = this.#own = own;
    this.name = own.name;
    this.module = comparison.matching.moduleOf(group).name;
    this.status = own.status;
    this.before = comparison.cost("before", group);
    this.after = comparison.cost("after", group);
    this.delta = this.after - this.before;
    this.runs = bySide((side) => own.functions(side).map((fn) => functionRunOf(comparison[side], fn)));
    internals.set(this, own);
  }

  /** Its blocks that have cost on either side. */
  blocks(): Table<BlockDiffRow> {
    const { comparison, group } = this.#own;
    return blockDiffTable(comparison, blockDiffRows(comparison, group));
  }

  /** The source lines of its code, inlined ones too, with the cost that they have in it. */
  lines(): Table<LineDiffRow> {
    return lineDiffTable(this.#own.comparison, [this.#own.group]);
  }

  /** Its edges that were taken on either side. */
  edges(): Table<EdgeDiffRow> {
    const { comparison, group } = this.#own;
    return edgeDiffTable(comparison, edgeDiffRows(comparison, group));
  }

  /** The change in the cost that came through each of its callers or, without stacks, in their calls. */
  callers(): Table<NeighbourDiffRow> {
    return neighbourDiffTable(this.#own.comparison, this.#own.group, "caller");
  }

  /** The same for the functions that it called. */
  callees(): Table<NeighbourDiffRow> {
    return neighbourDiffTable(this.#own.comparison, this.#own.group, "callee");
  }

  /** Its row in `Diff.functions()`. */
  toJSON(): FunctionDiffRow {
    return functionDiffRow(this.#own.comparison, this.#own.group);
  }
}
