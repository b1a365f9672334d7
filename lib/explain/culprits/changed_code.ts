/** The edits to the user's own code that could matter to two runs. */
import { Flow } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { Comparison } from "../../diff/comparison.ts";
import { groupDiffOf } from "../../diff/group_diff.ts";
import { type Members, pairMembers } from "../../match/functions/members.ts";
import { type CodeGroup, isCode } from "../../match/run_matching.ts";
import { hasCode } from "../../module/module.ts";
import { forEachStack } from "../../run/stacks.ts";
import { type BySide, bySide, type SideName, SIDES } from "../../stats/sides.ts";
import { differsThroughout, otherBuildOptions } from "./build_options.ts";
import { CalleeNames } from "./callee_names.ts";
import { dataOf } from "./data.ts";
import { pairDefinitions } from "./definition_pairs.ts";
import { type Definition, Definitions, targetsIn } from "./definitions.ts";
import { joinLines } from "./edit_runs.ts";
import { EditFinder, isImplicit, type SourceEdit } from "./edits.ts";
import { CERTAIN } from "./line_change.ts";
import { isOwnModule } from "./own_code.ts";
import { basisOf } from "./paths.ts";

/** Each function that is read may take a unit of debug information. */
const MAX_CHANGED = 80;
const MAX_NEIGHBOURS = 120;
const MAX_MEMBERS = 40;
const MAX_AFFECTED = 24;
/** The functions whose code is compared, by the size of their change. */
const MAX_COMPARED = 600;
const MAX_UNSEEN = 3000;
/**
 * With more changed functions than this among them, the compiler or the release changed, not a few lines. So it is
 * where most of them changed, and more than can be read.
 */
const WIDE_CHANGE = 200;

/** The certainty of the only edit that a changed function can have, and of one of a few. */
const BY_ELIMINATION = 0.75;
const AMONG_OTHERS = 0.55;

export class ChangedCode {
  readonly definitions: BySide<Definitions>;
  readonly names: CalleeNames;
  readonly edits: SourceEdit[] = [];
  /** The user's functions that have cost, or are on a stack. */
  readonly active: readonly CodeGroup[];
  /** Whether so much differs that few of the differences can be edits that matter. */
  readonly isWide: boolean;
  /** Whether any code of the user's that ran differs. */
  readonly hasChanged: boolean;
  /** The compiler or the options that only one build has, if the code that ran was built differently. */
  readonly options: BySide<string> | undefined;
  /** Whether it was built differently, or seems so. A difference in the code is then no sign of an edit. */
  readonly isRecompiled: boolean;
  readonly #comparison: Comparison;
  readonly #read = new Set<BinaryFunction>();

  constructor(comparison: Comparison) {
    const { matching } = this.#comparison = comparison;
    this.definitions = bySide((side) => new Definitions(side, comparison[side].source));
    this.names = new CalleeNames(matching, this.definitions);
    this.active = this.#findActive();
    const hasOtherCode = (group: CodeGroup) => groupDiffOf(comparison, group).status !== "same";
    const count = this.active.filter(hasOtherCode).length;
    this.isWide = count > Math.min(WIDE_CHANGE, Math.max(MAX_CHANGED, this.active.length / 2));
    this.hasChanged = count > 0;
    this.options = otherBuildOptions(this.active.slice(0, MAX_AFFECTED).filter(hasOtherCode));
    this.isRecompiled = this.options !== undefined;
    if (this.isWide && basisOf(comparison) !== "stacks") return;
    const verdicts = new Map<CodeGroup, boolean>();
    const differs = (group: CodeGroup) =>
      verdicts.getOrInsertComputed(group, () => hasOtherCode(group) || (!this.isWide && hasOtherData(group)));
    const changed = this.active.filter(differs);
    // A function may matter without a sample of its own, as one that sets the size of a buffer does.
    const idle = this.isWide ? [] : [...this.#calleesOf(this.active), ...this.#unseen()].filter(differs);
    const chosen = [...new Set([...changed, ...idle])].slice(0, MAX_CHANGED);
    this.hasChanged ||= chosen.length > 0;
    // What is called in one build may be inlined in the other.
    const active = new Set(this.active);
    const neighbours = this.#calleesOf(chosen).filter((group) => active.has(group) || group.matchedBy !== "name").slice(
      0,
      MAX_NEIGHBOURS,
    );
    // The code that has the change may use what an edit sets.
    const affected = chosen.length > 0 && !this.isWide ? this.active.slice(0, MAX_AFFECTED).filter(hasLines) : [];
    for (const group of [...chosen, ...neighbours, ...affected]) this.#readGroup(group);
    pairDefinitions(matching, this.definitions);
    const finder = new EditFinder(this.definitions, this.names);
    const isAffected = (side: SideName, hosts: Set<BinaryFunction>) =>
      hosts.values().some((host) => differs(matching.groupOf(side, host)));
    const paired = Object.groupBy(
      this.definitions.after.all.filter(({ partner }) => partner),
      ({ partner, hosts }) => isAffected("after", hosts) || isAffected("before", partner!.hosts) ? "changed" : "same",
    );
    const lines = finder.among(paired.changed ?? [], !this.isWide && paired.same || []);
    this.isRecompiled ||= !this.isWide && differsThroughout(lines);
    if (this.isRecompiled) { for (const edit of lines.flat()) if (!edit.isInText) edit.certainty = 0; }
    const heads = this.isWide || this.isRecompiled ? [] : this.#promote(chosen, lines.flat(), finder);
    this.edits = [...heads, ...lines.flatMap(joinLines)];
  }

  isRead(fn: BinaryFunction): boolean {
    return this.#read.has(fn);
  }

  /**
   * Something made a function's operations differ. Where no edit is certain, it is the line that shows most.
   * Returns the edits of heads that this finds.
   */
  #promote(changed: readonly CodeGroup[], lines: readonly SourceEdit[], finder: EditFinder): SourceEdit[] {
    const edits = lines.filter(({ certainty, effect }) => certainty >= CERTAIN || (certainty > 0 && effect !== "none"));
    const heads = new Map<Definition, SourceEdit>();
    const alone = new Set<SourceEdit>();
    const promoted = changed.flatMap((group) => {
      if (group.after.length === 0) return [];
      const isIn = ({ hosts }: Definition) => group.after.some((host) => hosts.has(host));
      const own = edits.filter(({ definition }) => isIn(definition));
      const best = own.reduce((most, { certainty }) => Math.max(most, certainty), 0);
      if (best >= CERTAIN || operationsOf(group.before) === operationsOf(group.after)) return [];
      // A library's template that calls a lambda, as a sort does, changes with the lambda's parameters.
      const called = this.definitions.after.all.filter((own) =>
        own.partner && isIn(own) && !isImplicit(own, this.definitions.after.map)
      );
      const isOfLambda = called.length === 1 && called[0].written.bareName === "operator()" &&
        called[0].copies.size === 0;
      if (isOfLambda && group.before.length > 0 && callsIn(group.after) > callsIn(group.before)) {
        return [heads.getOrInsertComputed(called[0], (lambda) => finder.atHead(lambda))];
      }
      const likeliest = group.before.length > 0 ? own.filter(({ certainty }) => certainty === best) : [];
      // The compiler more often moves all code off a line than changes what a line does.
      const rewritten = likeliest.filter(({ lines, effect }) =>
        effect !== "none" && SIDES.every((side) => lines[side].length > 0)
      );
      if (rewritten.length === 1) alone.add(rewritten[0]);
      return likeliest;
    });
    for (const edit of promoted) edit.certainty = alone.has(edit) ? BY_ELIMINATION : AMONG_OTHERS;
    return [...heads.values()];
  }

  /** The largest change first, counting that of the callees where stacks show it. */
  #findActive(): CodeGroup[] {
    const comparison = this.#comparison;
    const changes = new Map<CodeGroup, number>();
    if (basisOf(comparison) === "stacks") {
      for (const side of SIDES) {
        forEachStack(comparison[side], (stack, cost) => {
          for (const fn of new Set(stack.map(({ fn }) => fn).filter(hasCode))) {
            const group = comparison.matching.groupOf(side, fn);
            changes.set(group, (changes.get(group) ?? 0) + (side === "after" ? cost : -cost));
          }
        });
      }
    } else {
      for (const group of comparison.groups) if (isCode(group)) changes.set(group, comparison.delta(group));
    }
    return [...changes].sort(([, a], [, b]) => Math.abs(b) - Math.abs(a)).values().map(([group]) => group)
      .filter((group) => isOwnGroup(comparison, group)).take(MAX_COMPARED).toArray();
  }

  /** Without counts, any function may have run. Only in a small program can all be compared. */
  #unseen(): CodeGroup[] {
    const { after, matching } = this.#comparison;
    const all = after.program.module.binary?.all ?? [];
    if (!after.metric.sampled || all.length > MAX_UNSEEN) return [];
    return all.filter(({ isPlt }) => !isPlt).map((fn) => matching.groupOf("after", fn));
  }

  #calleesOf(groups: readonly CodeGroup[]): CodeGroup[] {
    const { matching } = this.#comparison;
    const callees = SIDES.flatMap((side) =>
      groups.flatMap((group) => group[side]).flatMap((fn) => fn.callees()).filter(({ isPlt }) => !isPlt)
        .map((callee) => matching.groupOf(side, callee))
    );
    return [...new Set(callees)];
  }

  #readGroup(group: CodeGroup): void {
    const members = this.#membersToRead(group);
    const all = [...members.before, ...members.after];
    const withLines = hasLines(members);
    for (const side of SIDES) for (const fn of members[side]) this.definitions[side].read(fn, withLines);
    for (const fn of all) this.#read.add(fn);
  }

  /** Of a large family, the members whose cost changed most. */
  #membersToRead(group: CodeGroup): CodeGroup {
    if (SIDES.every((side) => group[side].length <= MAX_MEMBERS)) return group;
    const { before, after, matching } = this.#comparison;
    const change = ([a, b]: Members) => Math.abs((b ? after.cost(b) : 0) - (a ? before.cost(a) : 0));
    const pairs = pairMembers(group, matching.matchingOf(group)).sort((a, b) => change(b) - change(a)).slice(
      0,
      MAX_MEMBERS,
    );
    return { before: pairs.flatMap(([fn]) => fn ?? []), after: pairs.flatMap(([, fn]) => fn ?? []) };
  }
}

/** In both builds, as half a comparison would mislead. */
function hasLines({ before, after }: CodeGroup): boolean {
  return [...before, ...after].every(({ binary, start }) => binary.debugInfo.covers(start));
}

function hasOtherData(group: CodeGroup): boolean {
  const data = (side: SideName) => new Set(group[side].flatMap(dataOf));
  return hasLines(group) && data("before").symmetricDifference(data("after")).size > 0;
}

function callsIn(functions: readonly BinaryFunction[]): number {
  return functions.flatMap(targetsIn).length;
}

/** Whatever their order and their registers. */
function operationsOf(functions: readonly BinaryFunction[]): string {
  const opcodes = functions.flatMap(({ code }) =>
    Array.from({ length: code.length }, (_, i) => code.flow(i) === Flow.Next && !code.isCopy(i) ? code.opcode(i) : 0)
  );
  return opcodes.filter(Boolean).sort((a, b) => a - b).join();
}

/** Whether it lies in a module of the user's. One build may have linked a system library into the program. */
export function isOwnGroup(comparison: Comparison, group: CodeGroup): boolean {
  return SIDES.every((side) => {
    const [fn] = group[side];
    return !fn || (!fn.isPlt && isOwnModule(comparison[side].moduleOf(fn).module, comparison[side].program.module));
  });
}
