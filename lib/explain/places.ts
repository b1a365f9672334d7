/** Where in a function its change lies: on which lines or, without debug information, in which blocks. */
import type { Comparison } from "../diff/comparison.ts";
import { groupDiffOf } from "../diff/group_diff.ts";
import type { Join } from "../diff/join.ts";
import { joinLines, lineDiffRow } from "../diff/levels/lines.ts";
import type { MemberDiff } from "../diff/member_diff.ts";
import type { CodeGroup } from "../match/run_matching.ts";
import { SourceComparison, type SourceKey } from "../match/source/source_comparison.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { placeOf } from "../run/levels/lines.ts";
import type { SourcePosition, WrittenFunction } from "../run/source_map.ts";
import { type SideName, SIDES } from "../stats/sides.ts";
import { blockLabel } from "../table/numbers.ts";
import type { Place } from "./findings.ts";
import { inlinedKeys } from "./inlining.ts";

type PlaceDelta = Place & { delta: number };

/** A function that only one build has, and that is inlined there, so that it has no row among the functions. */
export interface InlinedOnly {
  side: SideName;
  name: string;
  symbol: string | null;
  key: string;
  cost: number;
}

const MAX_PLACES = 3;
/** A place is named if it has this share of the change. */
const MIN_SHARE = 0.1;
/** The standard libraries' headers, whose functions come and go with the code that uses them. */
const LIBRARY_FILE = /^\/(usr|rustc|opt|nix)\//;

/** Reads the debug information of a few functions only. */
export class ChangedPlaces {
  readonly #comparison: Comparison;
  readonly #groups: readonly CodeGroup[];
  #source: SourceComparison | undefined;
  #lines: Join<SourceKey, SourcePosition> | undefined;

  constructor(comparison: Comparison, groups: readonly CodeGroup[]) {
    this.#comparison = comparison;
    this.#groups = groups;
  }

  /** The places that have most of `delta`, once the before side is multiplied by `scale`. `skip` are keys of inlined functions. */
  largest(group: CodeGroup, scale: number, delta: number, skip: ReadonlySet<string>): PlaceDelta[] {
    const { after, matching } = this.#comparison;
    const { before: old, after: current } = matching.matchingOf(group);
    // The lines of a library that did not change are nothing to act on, and slow to read.
    if (old.binary === current.binary && current.binary !== after.program.module.binary) return [];
    const places = this.#hasLines(group)
      ? this.#byLine(group, scale, skip)
      : byBlock(groupDiffOf(this.#comparison, group).members[0], scale, delta);
    return places.filter((place) => place.delta / delta >= MIN_SHARE)
      .sort((a, b) => (b.delta - a.delta) * Math.sign(delta)).slice(0, MAX_PLACES);
  }

  /** The place of a block of the after side: that of its first instruction, or of its last. */
  ofBlock(member: MemberDiff, block: number, end: "first" | "last"): Place {
    const run = member.after!;
    const { graph } = run;
    const { source } = this.#comparison.after;
    const status = member.status(member.pairs?.ofAfter[block] ?? { before: [], after: [block], matchedBy: null });
    const frames = source.framesAt(
      run.function,
      graph.code.address(end === "first" ? graph.starts[block] : graph.last(block)),
    );
    const { file = "", line = 0 } = frames.find(({ file }) => !LIBRARY_FILE.test(file)) ?? frames.at(0) ?? {};
    const { location } = placeOf(file, line);
    if (!location) return { location: blockLocation(run, block), text: null, status };
    return { location, text: source.text(file, line), status };
  }

  /** The functions that were added to a host or removed from it, with the cost of all that is inlined in them. */
  inlinedOnly(host: CodeGroup, skip: ReadonlySet<string>): InlinedOnly[] {
    if (!this.#hasLines(host)) return [];
    const source = this.#sourceComparison();
    return SIDES.flatMap((side) => {
      const costs = source.sources[side];
      const parts = this.#partsOf(side, host, skip);
      const found = new Map<WrittenFunction, InlinedOnly>();
      const unpaired = new Set(
        parts.map(({ position }) => position.function).filter((fn) =>
          !LIBRARY_FILE.test(fn.file) && !source.functions.partner(side, fn)
        ),
      );
      for (const { position: { frames }, cost } of parts) {
        const written = frames.slice(0, -1).map((frame) => frame.function && costs.map.written(frame.function))
          .findLast((fn) => fn && unpaired.has(fn));
        if (!written) continue;
        found.getOrInsertComputed(written, () => ({ side, ...costs.describe(written), key: written.key, cost: 0 }))
          .cost += cost;
      }
      return [...found.values()];
    });
  }

  #hasLines(group: CodeGroup): boolean {
    return SIDES.every((side) => group[side].some(({ binary, start }) => binary.debugInfo.covers(start)));
  }

  #sourceComparison(): SourceComparison {
    return this.#source ??= new SourceComparison(this.#comparison.matching, this.#groups);
  }

  #partsOf(side: SideName, group: CodeGroup, skip: ReadonlySet<string>): { position: SourcePosition; cost: number }[] {
    const isWanted = ({ host, frames }: SourcePosition) =>
      group[side].some((fn) => fn === host) &&
      !(skip.size > 0 && inlinedKeys(this.#comparison, side, frames).some((key) => skip.has(key)));
    return Array.from(this.#sourceComparison().sources[side].positions, ([position, { cost }]) => ({ position, cost }))
      .filter(({ position }) => isWanted(position));
  }

  #byLine(group: CodeGroup, scale: number, skip: ReadonlySet<string>): PlaceDelta[] {
    const source = this.#sourceComparison();
    const lines = this.#lines ??= joinLines(this.#comparison, source, this.#groups);
    const deltas = new Map<SourceKey, number>();
    for (const side of SIDES) {
      for (const { position, cost } of this.#partsOf(side, group, skip)) {
        const key = source.lineKey(side, position);
        deltas.set(key, (deltas.get(key) ?? 0) + (side === "after" ? cost : -scale * cost));
      }
    }
    return [...deltas].flatMap(([key, delta]) => {
      const { location, text, status } = lineDiffRow(source, lines, key);
      return location ? { location, text, status, delta } : [];
    });
  }
}

/** Only blocks with a notable share of `total` are described. */
function byBlock(member: MemberDiff, scale: number, total: number): PlaceDelta[] {
  const { before, after } = member;
  const cost = (run: FunctionCosts | undefined, blocks: readonly number[]) =>
    blocks.reduce((sum, block) => sum + run!.costs[block], 0);
  return member.blocks.flatMap((group) => {
    const delta = cost(after, group.after) - scale * cost(before, group.before);
    if (delta / total < MIN_SHARE) return [];
    const location = group.after.length > 0
      ? blockLocation(after!, group.after[0])
      : blockLocation(before!, group.before[0], true);
    return { location, text: null, status: member.status(group), delta };
  });
}

function blockLocation(run: FunctionCosts, block: number, isOld = false): string {
  return `${blockLabel(block, isOld)} (${run.blockAddress(block)})`;
}
