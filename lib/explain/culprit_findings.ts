/** Findings that gather the cost of one edit, and the culprits of the other findings. */
import type { Comparison } from "../diff/comparison.ts";
import { groupDiffOf } from "../diff/group_diff.ts";
import { type CodeGroup, type FunctionGroup, isCode } from "../match/run_matching.ts";
import type { Module } from "../module/module.ts";
import { type SideName, SIDES } from "../stats/sides.ts";
import { type Lead, lead } from "./causes.ts";
import type { Finding } from "./findings.ts";
import type { FindingWriter } from "./writer.ts";
import { mayBeAlignment } from "./culprits/alignment.ts";
import { assignBlame, type Blame } from "./culprits/blame.ts";
import { ChangedCode, isOwnGroup } from "./culprits/changed_code.ts";
import { isEvenChange } from "./culprits/even_change.ts";
import { isUsersFile } from "./culprits/own_code.ts";
import { basisOf } from "./culprits/paths.ts";
import { pointAt, pointAtFunction, type Pointer } from "./culprits/pointer.ts";
import { changeOf, costsOf } from "./culprits/trails.ts";
import { describeEdit, describeRecompiling } from "./culprit_words.ts";

const MAX_LANDED = 3;
/** A function is named as a place where the cost landed from this share of the change. */
const MIN_LANDED = 0.08;
/** Without stacks, an edit's cost is gathered only if this share of it left the module: else the rows tell it well. */
const MIN_ELSEWHERE = 0.2;

export class Culprits {
  /** One for each edit whose cost is gathered. */
  readonly leads: readonly Lead[];
  readonly #writer: FindingWriter;
  readonly #comparison: Comparison;
  readonly #code: ChangedCode;
  /** Each blame's part of each function's change. */
  readonly #parts = new Map<Blame, Map<FunctionGroup, number>>();
  readonly #gathered = new Map<FunctionGroup, number>();

  /** Changes of `least` or less get no culprit. */
  constructor(writer: FindingWriter, least: number) {
    const comparison = this.#comparison = writer.comparison;
    this.#writer = writer;
    this.#code = new ChangedCode(comparison);
    for (const blame of assignBlame(comparison, this.#code, least)) {
      const byLeaf = Map.groupBy(blame.trails, ({ leaf }) => leaf);
      this.#parts.set(blame, new Map(byLeaf.entries().map(([leaf, trails]) => [leaf, changeOf(trails)])));
    }
    this.leads = [...this.#parts].filter(([blame]) => this.#isGathered(blame)).map(([blame, parts]) => {
      for (const [group, part] of parts) this.#gathered.set(group, (this.#gathered.get(group) ?? 0) + part);
      return lead(changeOf(blame.trails), () => this.#finding(blame));
    });
  }

  /** What the gathered findings leave of a function's change. */
  left(group: FunctionGroup): number {
    return this.#comparison.delta(group) - this.#comparison.rounded(this.#gathered.get(group) ?? 0);
  }

  /** Whether they have most of it. */
  hasGathered(group: FunctionGroup): boolean {
    return this.#gathered.has(group) && this.left(group) / this.#comparison.delta(group) < 1 / 2;
  }

  /** Gives its culprit to a finding about some functions, the first of which it is named after. */
  attach(finding: Finding, groups: readonly FunctionGroup[] = []): Finding {
    if (groups.length === 0 || finding.noise || finding.evidence.caveat) return finding;
    const pointer = this.#pointerOf(finding, groups);
    if (pointer) {
      return { ...finding, culprit: pointer.culprit, evidence: { ...finding.evidence, culprit: pointer.evidence } };
    }
    const noCulprit = (!finding.evidence.moved || this.#code.isRecompiled) && this.#excuse(groups[0]);
    return noCulprit ? { ...finding, evidence: { ...finding.evidence, noCulprit } } : finding;
  }

  #pointerOf({ kind, delta }: Finding, groups: readonly FunctionGroup[]): Pointer | undefined {
    const comparison = this.#comparison;
    const [group] = groups;
    const isInlining = kind === "inlined" || kind === "not-inlined";
    if (isInlining) return this.#code.isRecompiled ? undefined : pointAtFunction(comparison, group);
    const share = (parts: Map<FunctionGroup, number>) => (parts.get(group) ?? 0) / delta;
    const [best] = [...this.#parts].sort(([, a], [, b]) => share(b) - share(a));
    if (best && share(best[1]) > 1 / 3) return pointAt(comparison, this.#code, best[0], group);
    // Where too much changed to tell edits apart, a function whose own code changed answers for itself. So does a new one.
    const isOwnDoing = (this.#code.isWide || kind === "added") && kind !== "calls" && !this.#code.isRecompiled &&
      groupDiffOf(comparison, group).status !== "same";
    return isOwnDoing ? pointAtFunction(comparison, group) : undefined;
  }

  #excuse(group: FunctionGroup): string | undefined {
    const comparison = this.#comparison;
    const side = group.after.length > 0 ? "after" : "before";
    const { before, after } = comparison.matching.pairOf(side, group[side][0]);
    const isOwn = isCode(group) && isOwnGroup(comparison, group);
    if (
      !isOwn && before?.buildId && after?.buildId && before.buildId !== after.buildId && group.matchedBy !== "moved"
    ) {
      return `The two runs had different versions of ${after.name}.`;
    }
    const lone = before && after ? undefined : before ?? after;
    if (lone?.binary) return `Only the ${after ? "new" : "old"} run has ${lone.name}.`;
    if (this.#code.isRecompiled) return describeRecompiling(this.#code.options);
    if (this.#code.isWide || this.#code.active.length === 0) return undefined;
    const unseen = SIDES.flatMap((side) => this.#unseenModules(side)).at(0);
    if (unseen) return `The code of ${unseen.name} was not at hand for both runs, so no edit of it can be found.`;
    if (this.#code.hasChanged && isEvenChange(comparison)) {
      return "Nearly all of the program changed alike, so look at the input and the machine before the edits.";
    }
    if (isOwn && this.#code.hasChanged && mayBeAlignment(comparison, group)) {
      return `The hot code of ${
        this.#writer.shorten(this.#writer.nameOf(group))
      } now lies elsewhere in its cache lines, ` +
        "which alone can change its time. To rule that out, count instructions with hotlens run --exact.";
    }
    if (!this.#code.hasChanged) {
      return "None of your code that ran has changed, so look at the input, the program's data and its surroundings.";
    }
    if (this.#code.active.some((group) => isStrippedChange(comparison, group))) {
      return "Your code has changed, but it is stripped. To find the edit, build with -g and do not strip, " +
        "or name the debug files with --before-debug-file and --after-debug-file.";
    }
    const advice = basisOf(comparison) === "code" ? " Record with --call-graph dwarf to see what leads to it." : "";
    const cause = this.#parts.size > 0 ? "It may follow from another finding, or the" : "The";
    return `A finding without a culprit fits no edit. ${cause} input or the program's data may differ.${advice}`;
  }

  /** The user's modules that ran, and whose files were not found. */
  #unseenModules(side: SideName): Module[] {
    const { modules, program } = this.#comparison[side];
    return modules.filter(({ module, total }) =>
      !module.binary && (total > 0 || module === program.module) &&
      isUsersFile(module, program.module)
    ).map(({ module }) => module);
  }

  #isGathered(blame: Blame): boolean {
    const comparison = this.#comparison;
    if (basisOf(comparison) === "stacks") return true;
    const [host] = blame.suspect.edit.definition.hosts;
    const home = comparison.after.moduleOf(host).module;
    const isElsewhere = (group: FunctionGroup) => {
      const module = comparison.matching.moduleOf(group);
      return module.kind !== "other" && module !== home &&
        SIDES.every((side) => module !== comparison[side].program.module);
    };
    return changeOf(blame.trails.filter(({ leaf }) => isElsewhere(leaf))) / changeOf(blame.trails) >= MIN_ELSEWHERE;
  }

  #finding(blame: Blame): Finding {
    const writer = this.#writer;
    const delta = this.#comparison.rounded(changeOf(blame.trails));
    const { culprit, evidence, symbol, shortName } = pointAt(this.#comparison, this.#code, blame);
    const landed = [...this.#parts.get(blame)!].filter(([, part]) => part / delta >= MIN_LANDED)
      .sort(([, a], [, b]) => b / delta - a / delta).slice(0, MAX_LANDED).map(([group]) => group);
    const functions = landed.map((group) => {
      writer.mentioned.add(group);
      return { name: writer.nameOf(group), ...costsOf(blame.trails.filter(({ leaf }) => leaf === group)) };
    });
    const names = [...new Set(functions.map(({ name }) => writer.shorten(name)))];
    return {
      kind: "edit",
      name: culprit.name,
      symbol,
      delta,
      module: culprit.module,
      ...blame.uncertainty,
      culprit,
      text: describeEdit(shortName, culprit, evidence, delta, names),
      evidence: { cost: costsOf(blame.trails), functions, culprit: evidence },
    };
  }
}

function isStrippedChange(comparison: Comparison, group: CodeGroup): boolean {
  const side = group.after.length > 0 ? "after" : "before";
  const { before, after } = comparison.matching.pairOf(side, group[side][0]);
  return !!before && !!after && SIDES.some((side) => group[side].some(({ isUnnamed }) => isUnnamed)) &&
    groupDiffOf(comparison, group).status !== "same";
}
