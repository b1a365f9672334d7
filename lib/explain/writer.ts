import type { Comparison } from "../diff/comparison.ts";
import { groupDiffOf } from "../diff/group_diff.ts";
import { noiseOf, uncertainty } from "../diff/noise.ts";
import type { Uncertainty } from "../diff/rows.ts";
import { type CodeGroup, type FunctionGroup, isCode } from "../match/run_matching.ts";
import type { ModuleFunction } from "../module/module.ts";
import { bySide, SIDES } from "../stats/sides.ts";
import { demangle } from "../symbols/demangle.ts";
import { withoutCloneSuffix } from "../symbols/suffix.ts";
import { callsOf } from "./calls.ts";
import type { Evidence, Finding, FindingKind, FunctionChange } from "./findings.ts";
import { sentenceName } from "./short_names.ts";
import { describeFinding, type Wording } from "./words.ts";

/** Completes findings with their names, the evidence that all have, their interval and their sentence. */
export class FindingWriter {
  readonly comparison: Comparison;
  /** The groups that a finding is about. */
  readonly mentioned = new Set<FunctionGroup>();
  /** For the sentences, by full name. */
  readonly #symbols = new Map<string, string>();
  readonly #shortNames = new Map<string, string>();

  constructor(comparison: Comparison) {
    this.comparison = comparison;
  }

  /** A finding about a function of a module. `groups` are the functions whose costs it is made of. */
  about(
    kind: FindingKind,
    group: FunctionGroup,
    delta: number,
    details: Evidence,
    { groups = [group], isInferred = false } = {},
  ): Finding {
    const { name, ...cost } = this.costOf(group);
    const evidence: Evidence = { cost };
    if (isCode(group) && !this.comparison.isSamples) evidence.calls = callsOf(this.comparison, group);
    if (isCode(group) && isRenamed(group)) {
      evidence.beforeName = this.#remember(group.before[0].name, group.before[0].symbol);
    }
    this.mentioned.add(group);
    const finding = { kind, name, symbol: this.#head(group).symbol, delta, evidence: { ...evidence, ...details } };
    return this.worded(finding, group, groups, {
      isInferred,
      isSameCode: groupDiffOf(this.comparison, group).status === "same",
    });
  }

  /** Any finding. It is in the module of `host`, and takes the margins of `groups`, if there are any. */
  worded(
    finding: Omit<Finding, "text" | "module" | "culprit">,
    host: FunctionGroup,
    groups: readonly FunctionGroup[],
    facts: Partial<Wording> = {},
  ): Finding {
    const noise = noiseOf(this.comparison);
    const { evidence, ...head } = finding;
    const margins = groups.length > 0 ? this.uncertainty(finding.delta, groups) : undefined;
    this.#remember(finding.name, finding.symbol);
    const { matching, before, after, scale: { unit } } = this.comparison;
    const module = matching.moduleOf(host);
    const isElsewhere = finding.symbol !== null && module !== before.program.module && module !== after.program.module;
    const wording = {
      shorten: (name: string) => this.shorten(name),
      unit,
      isElsewhere,
      sampled: noise !== undefined,
      isSameCode: false,
      isInferred: false,
      ...facts,
    };
    const stated = { ...head, module: module.name, ...margins, culprit: null };
    return { ...stated, text: describeFinding({ ...stated, evidence }, wording), evidence };
  }

  /** Of a name that `nameOf` gave: without parameters and template arguments, where that leaves it clear. */
  shorten(name: string): string {
    const symbol = this.#symbols.get(name);
    return symbol
      ? this.#shortNames.getOrInsertComputed(name, () => sentenceName(this.comparison, name, symbol))
      : name;
  }

  costOf(group: FunctionGroup): FunctionChange {
    return { name: this.nameOf(group), ...bySide((side) => this.comparison.cost(side, group)) };
  }

  nameOf(group: FunctionGroup): string {
    const { name, symbol } = this.#head(group);
    return this.#remember(name, symbol);
  }

  /** A part of some functions' change is as uncertain as the whole. */
  uncertainty(delta: number, groups: readonly FunctionGroup[]): Uncertainty | undefined {
    const whole = noiseOf(this.comparison)?.ofGroups(groups);
    if (!whole) return undefined;
    const shift = delta - groups.reduce((sum, group) => sum + this.comparison.delta(group), 0);
    return uncertainty(whole.interval[0] + shift, whole.interval[1] + shift);
  }

  #head(group: FunctionGroup): ModuleFunction {
    const fn = groupDiffOf(this.comparison, group);
    return fn.head("after") ?? fn.head("before")!;
  }

  #remember(name: string, symbol: string | null): string {
    if (symbol === null) return name;
    this.#symbols.getOrInsert(name, symbol);
    return name;
  }
}

/** Whether its name differs by more than a compiler's suffix or one of Rust's hashes. */
export function isRenamed(group: CodeGroup): boolean {
  if (group.matchedBy === "name" || group.before.length !== 1 || group.after.length !== 1) return false;
  const [before, after] = SIDES.map((side) => group[side][0]);
  const bare = (symbol: string) => demangle(withoutCloneSuffix(symbol));
  return !before.isUnnamed && !after.isUnnamed && bare(before.symbol) !== bare(after.symbol);
}
