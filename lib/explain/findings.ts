import type { Status, Uncertainty } from "../diff/rows.ts";
import { type Column, Table } from "../table/table.ts";
import type { Culprit, CulpritEvidence } from "./culprits/culprit.ts";

/**
 * Why cost changed.
 *
 * - `calls`: it is called more or less often.
 * - `per-call`: each call is costlier or cheaper.
 * - `loop`: one of its loops runs longer or shorter.
 * - `branch`: one of its branches goes the other way.
 * - `inlined`, `not-inlined`: it is now inlined, or no longer.
 * - `added`, `removed`: it is new, or gone.
 * - `renamed`: only its name changed.
 * - `edit`: all the cost that one edit changed, in whatever functions and modules it landed.
 * - `group`: the net change of a class, a namespace or a module, where the change is spread thin.
 * - `cost`: the profile cannot say why, as plain samples count no calls and no branches.
 */
export type FindingKind =
  | "calls"
  | "per-call"
  | "loop"
  | "branch"
  | "inlined"
  | "not-inlined"
  | "added"
  | "removed"
  | "renamed"
  | "edit"
  | "group"
  | "cost";

/** One figure in both builds. */
export interface Change {
  /** In the old build. */
  before: number;
  /** In the new build. */
  after: number;
}

/** A function with a figure of it in both builds. */
export interface FunctionChange extends Change {
  /** Demangled. */
  name: string;
}

/** A source line or, without debug information, a block. */
export interface Place {
  /** `vm.cpp:28`, or a block's label and address: `b5 (0x1a40)`. In the old build if it is removed. */
  location: string;
  /** The line's text, where the source was found. */
  text: string | null;
  /** What happened to its code. */
  status: Status;
}

/** What a finding rests on. Each field is there only where it applies. */
export interface Evidence {
  /** The function's whole cost, without its callees'. */
  cost?: Change;
  /** How often it was called. */
  calls?: Change;
  /** Its cost for one call. */
  perCall?: Change;
  /** The calls from those callers whose calls changed most. */
  callers?: FunctionChange[];
  /** The whole cost of the functions that it is or was inlined into. */
  hosts?: FunctionChange[];
  /** For a change of inlining, the parts of the delta in the function's own code and in its hosts. */
  moved?: { callee: number; hosts: number };
  /** Where most of the change is, with the part of it that each place has. */
  places?: (Place & { delta: number })[];
  /** A loop, with its passes for each time that it is entered. For `calls`, it is in the first caller. */
  loop?: Place & Change;
  /** A branch, with the share of its executions that go to `target`. For `calls`, it is in the first caller. */
  branch?: Place & Change & { target: Place };
  /** Its old name, if that differs. */
  beforeName?: string;
  /** How many more functions were only renamed, and have no finding. */
  otherRenames?: number;
  /** For `edit` and `group`, the functions with most of the change, each with its part of the cost. */
  functions?: FunctionChange[];
  /** How the culprit was found. */
  culprit?: CulpritEvidence;
  /** Why there is no culprit, where that can be said. */
  noCulprit?: string;
  /** Why the change may not be real. */
  caveat?: string;
}

/** One cause of change. Only findings of sampled runs have `interval` and `noise`. */
export interface Finding extends Partial<Uncertainty> {
  /** The kind of cause. */
  kind: FindingKind;
  /** The function, demangled, or what has no name, such as `[unknown]`. */
  name: string;
  /** The function's symbol, in the new build if it is there; `null` if it has none. */
  symbol: string | null;
  /** The name of the file that holds the function. */
  module: string;
  /** The part of the total change that it explains. */
  delta: number;
  /** The edit that caused it; `null` if the evidence points to none. */
  culprit: Culprit | null;
  /** The finding in a sentence or two. */
  text: string;
  /** The figures behind it. */
  evidence: Evidence;
}

const COLUMNS: readonly Column[] = [{ key: "delta", format: "delta" }, { key: "kind" }, {
  key: "text",
  format: "text",
}];

/**
 * A table of a few findings, largest first. Their deltas and the `remainder` add up to the total change.
 *
 * @example
 * ```ts
 * import { diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * const findings = diff(before, after).explain();
 * console.log(findings.at(0)?.text, findings.sum("delta") + findings.remainder);
 * ```
 */
export class Explanation extends Table<Finding> {
  /** The change that no finding explains: smaller changes, and those within noise. */
  readonly remainder: number;
  /** @internal What the remainder is made of, in words. */
  readonly remainderText: string;

  /** @internal */
  constructor(findings: Finding[], unit: string, remainder: number, remainderText: string) {
    super(findings, { columns: COLUMNS, rank: "delta", unit });
    this.remainder = remainder;
    this.remainderText = remainderText;
  }
}
