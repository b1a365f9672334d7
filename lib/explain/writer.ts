import { plainName } from "../binary/find_function.ts";
import type { Comparison, FunctionGroup } from "../diff/comparison.ts";
import type { FunctionDiff } from "../diff/function_diff.ts";
import { noiseOf, uncertainty } from "../diff/noise.ts";
import type { Uncertainty } from "../diff/rows.ts";
import { bySide, SIDES } from "../stats/sides.ts";
import { withoutCloneSuffix } from "../symbols/suffix.ts";
import { callsOf } from "./calls.ts";
import type { Evidence, Finding, FindingKind, FunctionChange } from "./findings.ts";
import { describeFinding, type Wording } from "./words.ts";

/** Completes findings with their names, the evidence that all have, their interval and their sentence. */
export class FindingWriter {
  readonly comparison: Comparison;
  readonly functionOf: (group: FunctionGroup) => FunctionDiff;
  /** The groups that a finding is about. */
  readonly mentioned = new Set<FunctionGroup>();
  /** For the sentences, by full name. */
  readonly #shortNames = new Map<string, string>();

  constructor(comparison: Comparison, functionOf: (group: FunctionGroup) => FunctionDiff) {
    this.comparison = comparison;
    this.functionOf = functionOf;
  }

  /** A finding about a function of the binary. `groups` are the functions whose costs it is made of. */
  about(
    kind: FindingKind,
    group: FunctionGroup,
    delta: number,
    details: Evidence,
    { groups = [group], isInferred = false } = {},
  ): Finding {
    const { name, ...cost } = this.costOf(group);
    const evidence: Evidence = { cost };
    if (!this.comparison.isSamples) evidence.calls = callsOf(this.comparison, group);
    if (isRenamed(group)) evidence.beforeName = this.#remember(group.before[0].name, group.before[0].symbol);
    this.mentioned.add(group);
    const finding = { kind, name, symbol: this.#head(group).symbol, delta, evidence: { ...evidence, ...details } };
    return this.worded(finding, groups, { isInferred, isSameCode: this.functionOf(group).status === "same" });
  }

  /** Any finding. It takes the margins of `groups`, if there are any. */
  worded(finding: Omit<Finding, "text">, groups: readonly FunctionGroup[], facts: Partial<Wording> = {}): Finding {
    const noise = noiseOf(this.comparison);
    const { evidence, ...head } = finding;
    const margins = groups.length > 0 ? this.#uncertainty(finding.delta, groups) : undefined;
    if (finding.symbol) this.#remember(finding.name, finding.symbol);
    const shorten = (name: string) => this.#shortNames.get(name) ?? name;
    const wording = { shorten, sampled: noise !== undefined, isSameCode: false, isInferred: false, ...facts };
    return { ...head, ...margins, text: describeFinding({ ...finding, ...margins }, wording), evidence };
  }

  costOf(group: FunctionGroup): FunctionChange {
    return { name: this.nameOf(group), ...bySide((side) => this.comparison.cost(side, group)) };
  }

  nameOf(group: FunctionGroup): string {
    const { name, symbol } = this.#head(group);
    return this.#remember(name, symbol);
  }

  /** A part of some functions' change is as uncertain as the whole. */
  #uncertainty(delta: number, groups: readonly FunctionGroup[]): Uncertainty | undefined {
    const whole = noiseOf(this.comparison)?.ofGroups(groups);
    if (!whole) return undefined;
    const shift = delta - groups.reduce((sum, group) => sum + this.comparison.delta(group), 0);
    return uncertainty(whole.interval[0] + shift, whole.interval[1] + shift);
  }

  #head(group: FunctionGroup): { name: string; symbol: string } {
    const fn = this.functionOf(group);
    return fn.head("after") ?? fn.head("before")!;
  }

  #remember(name: string, symbol: string): string {
    this.#shortNames.getOrInsertComputed(name, () => {
      const [bare, ...version] = symbol.split("@");
      return [plainName(withoutCloneSuffix(bare)), ...version].join(
        "@",
      );
    });
    return name;
  }
}

/** Whether its name differs by more than a compiler's suffix or Rust's hash. */
export function isRenamed(group: FunctionGroup): boolean {
  if (group.matchedBy === "name" || group.before.length !== 1 || group.after.length !== 1) return false;
  const [before, after] = SIDES.map((side) => group[side][0]);
  const bare = (symbol: string) => withoutCloneSuffix(symbol).replace(/17h[0-9a-f]{16}E$/, "");
  return !before.isUnnamed && !after.isUnnamed && bare(before.symbol) !== bare(after.symbol);
}
