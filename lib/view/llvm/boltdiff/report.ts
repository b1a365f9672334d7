import type { Diff } from "../../../api/diff.ts";
import { groupDiffOf } from "../../../diff/group_diff.ts";
import type { Status } from "../../../diff/rows.ts";
import { hasCode } from "../../../module/module.ts";
import { type SideName, SIDES } from "../../../stats/sides.ts";
import { type Span, styleOfDelta } from "../../render/document.ts";
import { escapeTerminal } from "../../render/escape.ts";
import { renderText } from "../../render/text.ts";
import { fixed } from "../profdata/printf.ts";
import { largestBlockDifferences, largestEdgeDifferences } from "./flow.ts";
import { blockLabel, blockListing, boltPrintName, functionListing } from "./listing.ts";
import { difference, FunctionScores, type RankingOptions, type ScoredFunction, type Scores } from "./scores.ts";

export interface BoltdiffOptions extends RankingOptions {
  /** Lists the new build's functions that have no match. */
  printUnmapped?: boolean;
  /** Lists the functions that ran only in the old build. */
  printProfiledUnmapped?: boolean;
  /** Prints the graphs of the ranked functions whose code is not the same. */
  printGraphs?: boolean;
  /** Prints the instructions of the ranked blocks and edges. */
  printBlocks?: boolean;
  color?: boolean;
}

const NUMBER: Record<SideName, number> = { before: 1, after: 2 };
const LONG_RULE = "=".repeat(57);
const SHORT_RULE = "=".repeat(37);
const SEPARATOR = "=====";
const SAME_CODE_ONLY = " * Functions with different contents do not appear here";
const REMARKS: Partial<Record<Status, string>> = {
  changed: "\t[Functions have different contents]",
  added: "\t[Only in binary 2]",
  removed: "\t[Only in binary 1]",
};

/** llvm-boltdiff's report of a diff. */
export function boltdiffReport(diff: Diff, options: BoltdiffOptions): string {
  return [...new BoltdiffReport(diff, options).lines(), ""].join("\n");
}

class BoltdiffReport {
  readonly #diff: Diff;
  readonly #options: BoltdiffOptions;
  readonly #scores: FunctionScores;

  constructor(diff: Diff, options: BoltdiffOptions) {
    this.#diff = diff;
    this.#options = options;
    this.#scores = new FunctionScores(diff, options);
  }

  *lines(): Iterable<string> {
    const unmatched = this.#scores.unmatched();
    yield* this.#totals();
    yield* this.#matching();
    yield `BOLT-DIFF: ${unmatched.functions.length} functions in Binary2 have no correspondence to any other function in Binary1.`;
    yield `BOLT-DIFF: These unmapped functions in Binary2 represent ${percent(unmatched.score)} of execution.`;
    yield* this.#functions();
    yield* this.#blocks();
    yield* this.#edges();
    yield* this.#hottest("after");
    yield* this.#hottest("before");
    if (!this.#options.printUnmapped) return;
    yield "List of functions from binary 2 that were not matched with any function in binary 1:";
    yield* unmatched.functions.map(boltPrintName);
  }

  *#totals(): Iterable<string> {
    const diff = this.#diff;
    const verb = this.#scores.comparison.isSamples ? "sampled" : "executed";
    for (const side of SIDES) {
      const { binary, profiles } = diff[side];
      yield `BOLT-DIFF: *** Analyzing binary ${NUMBER[side]}: ${escapeTerminal(binary.file)}`;
      yield `BOLT-DIFF: *** Binary ${NUMBER[side]} fdata:     ${escapeTerminal(profiles.join(", "))}`;
    }
    yield "BOLT-DIFF: ======== Binary1 vs. Binary2 ========";
    for (const side of SIDES) {
      yield `Trace for binary ${NUMBER[side]} has ${fixed(diff[side].total, 0)} ${escapeTerminal(diff.unit)} ${verb}.`;
    }
    if (this.#options.normalizeByBefore) {
      yield `Binary2 change in score with respect to Binary1: ${
        this.#change(this.#scores.score("before", diff.delta))
      }`;
    }
  }

  *#matching(): Iterable<string> {
    const scores = this.#scores;
    yield "BOLT-DIFF: Mapping functions in Binary2 to Binary1";
    for (const side of SIDES) {
      const ran = scores.profiled(side).length;
      const all = this.#diff[side].binary.all.filter((fn) => !fn.isPlt).length;
      const share = percent(ran / all || 0, 1);
      yield `* BOLT-DIFF: Starting print program stats pass for binary ${NUMBER[side]}`;
      yield `BOLT-INFO: ${ran} out of ${all} functions in the binary (${share}) have non-empty execution profile`;
    }
    const shared = scores.profiled("after").filter((fn) => scores.hasProfiledPartner("after", fn));
    yield* [SEPARATOR, `Inputs share ${shared.length} functions with valid profile.`];
    if (!this.#options.printProfiledUnmapped) return;
    yield* ["", "Functions in profile 1 that are missing in the profile 2:"];
    for (const fn of scores.profiled("before").filter((fn) => !scores.hasProfiledPartner("before", fn))) {
      yield `${boltPrintName(fn)} : ${fixed(scores.comparison.before.cost(fn), 0)}`;
    }
    yield SEPARATOR;
  }

  *#functions(): Iterable<string> {
    yield* this.#heading("largest differences in performance bin 2 -> bin 1", LONG_RULE);
    for (const row of this.#scores.largestDifferences()) {
      const fn = groupDiffOf(this.#scores.comparison, row.group);
      const name = this.#name(row, "after");
      const oldName = this.#name(row, "before");
      yield `Function ${name}`;
      if (oldName !== name) yield `matched  ${oldName}`;
      yield* this.#scoreLines(row, 2, REMARKS[fn.status]);
      if (!this.#options.printGraphs || fn.status === "same") continue;
      for (const side of SIDES) {
        for (const member of fn.functions(side).filter(hasCode)) {
          yield ` *** CFG for function in binary ${NUMBER[side]}:`;
          yield* functionListing(this.#scores.comparison[side].of(member));
        }
      }
    }
  }

  *#blocks(): Iterable<string> {
    yield* this.#heading("largest differences in basic block performance bin 2 -> bin 1", LONG_RULE);
    yield* [SAME_CODE_ONLY, ""];
    for (const row of largestBlockDifferences(this.#scores)) {
      yield `BB ${blockLabel(row.index)} from ${escapeTerminal(row.fn.name)}`;
      yield* this.#scoreLines(row, 4);
      if (this.#options.printBlocks) yield* blockListing(row.fn, row.index);
    }
  }

  *#edges(): Iterable<string> {
    yield* this.#heading("largest differences in edge hotness bin 2 -> bin 1", LONG_RULE);
    yield SAME_CODE_ONLY;
    if (this.#scores.comparison.isSamples) yield " * Plain samples have no edges";
    for (const row of largestEdgeDifferences(this.#scores)) {
      const { fn, index } = row;
      const ends = [fn.graph.sources[index], fn.graph.targets[index]];
      yield `Edge (${ends.map(blockLabel).join(" -> ")}) in ${escapeTerminal(fn.name)}`;
      yield* this.#scoreLines(row, 4);
      if (this.#options.printBlocks) yield* ends.flatMap((block) => blockListing(fn, block));
    }
  }

  *#hottest(side: SideName): Iterable<string> {
    yield* this.#heading(`hottest functions in binary ${NUMBER[side]}`, SHORT_RULE);
    for (const row of this.#scores.hottest(side)) {
      yield `Function ${this.#name(row, side)}`;
      if (row.before > 0) yield `\tScore bin1 = ${percent(row.before)}`;
      if (side === "after") yield `\tScore bin2 = ${percent(row.after)}`;
    }
  }

  /** The name on one side, or on the other if it is only there. */
  #name({ group }: ScoredFunction, side: SideName): string {
    const fn = groupDiffOf(this.#scores.comparison, group);
    return escapeTerminal((fn.head(side) ?? fn).name);
  }

  #heading(title: string, rule: string): string[] {
    return ["", ...[`Top ${this.#options.count} ${title}:`, rule].map((text) => this.#paint({ text, style: "bold" }))];
  }

  #scoreLines(row: Scores, digits: number, remark = ""): string[] {
    return [
      `\tScore bin1 = ${percent(row.before, digits)}`,
      `\tScore bin2 = ${percent(row.after, digits)}\t(Difference: ${this.#change(difference(row))})${remark}`,
    ];
  }

  #change(score: number): string {
    return this.#paint({ text: percent(score), style: styleOfDelta(score) });
  }

  #paint(span: Span): string {
    return renderText([{ kind: "paragraph", text: [span] }], { color: this.#options.color }).trimEnd();
  }
}

function percent(score: number, digits = 2): string {
  return `${fixed(100 * score, digits)}%`;
}
