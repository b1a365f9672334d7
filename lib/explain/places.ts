/** Where in a function its change lies: on which lines or, without debug information, in which blocks. */
import type { Comparison, FunctionGroup } from "../diff/comparison.ts";
import type { FunctionDiff } from "../diff/function_diff.ts";
import type { MemberDiff } from "../diff/member_diff.ts";
import { SourceComparison, type SourceKey } from "../diff/source_comparison.ts";
import { type LineDiffRow, lineRows } from "../diff/source_rows.ts";
import type { FunctionRun } from "../run/function_run.ts";
import type { SourcePart } from "../run/source_costs.ts";
import type { WrittenFunction } from "../run/source_map.ts";
import { placeOf } from "../run/source_rows.ts";
import { type SideName, SIDES } from "../stats/sides.ts";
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
export class Places {
  readonly #comparison: Comparison;
  readonly #groups: readonly FunctionGroup[];
  #source: SourceComparison | undefined;
  #lines: Map<SourceKey, LineDiffRow> | undefined;

  constructor(comparison: Comparison, groups: readonly FunctionGroup[]) {
    this.#comparison = comparison;
    this.#groups = groups;
  }

  /** The places that have most of `delta`, once the before side is multiplied by `scale`. `skip` are keys of inlined functions. */
  largest(fn: FunctionDiff, scale: number, delta: number, skip: ReadonlySet<string>): PlaceDelta[] {
    const places = this.#hasLines(fn.group)
      ? this.#byLine(fn.group, scale, skip)
      : byBlock(fn.members[0], scale, delta);
    return places.filter((place) => place.delta / delta >= MIN_SHARE)
      .sort((a, b) => (b.delta - a.delta) * Math.sign(delta)).slice(0, MAX_PLACES);
  }

  /** The place of a block of the after side: that of its first instruction, or of its last. */
  ofBlock(member: MemberDiff, block: number, end: "first" | "last"): Place {
    const run = member.after!;
    const { graph } = run;
    const { binary, sources } = this.#comparison.after;
    const status = member.status(member.pairs?.ofAfter[block] ?? { before: [], after: [block], matchedBy: null });
    const frames = binary.debugInfo.frames(
      graph.code.address(end === "first" ? graph.starts[block] : graph.last(block)),
    );
    const { file = "", line = 0 } = frames.find(({ file }) => !LIBRARY_FILE.test(file)) ?? frames.at(0) ?? {};
    const { location } = placeOf(file, line);
    if (!location) return { location: blockLocation(run, block), text: null, status };
    return { location, text: sources.text(file, line)?.trim() ?? null, status };
  }

  /** The functions that were added to a host or removed from it, with the cost of all that is inlined in them. */
  inlinedOnly(host: FunctionGroup, skip: ReadonlySet<string>): InlinedOnly[] {
    if (!this.#hasLines(host)) return [];
    const source = this.#sourceComparison();
    return SIDES.flatMap((side) => {
      const costs = source.sources[side];
      const parts = this.#partsOf(side, host, skip);
      const found = new Map<WrittenFunction, InlinedOnly>();
      const unpaired = new Set(
        parts.map((part) => part.function).filter((fn) =>
          !LIBRARY_FILE.test(fn.file) && !source.functions.partner(side, fn)
        ),
      );
      for (const { frames, cost } of parts) {
        const written = frames.slice(0, -1).map((frame) => frame.function && costs.map.written(frame.function))
          .findLast((fn) => fn && unpaired.has(fn));
        if (!written) continue;
        found.getOrInsertComputed(written, () => ({ side, ...costs.describe(written), key: written.key, cost: 0 }))
          .cost += cost;
      }
      return [...found.values()];
    });
  }

  #hasLines(group: FunctionGroup): boolean {
    return SIDES.every((side) =>
      group[side].some(({ start }) => this.#comparison[side].binary.debugInfo.covers(start))
    );
  }

  #sourceComparison(): SourceComparison {
    return this.#source ??= new SourceComparison(this.#comparison, this.#groups);
  }

  #partsOf(side: SideName, group: FunctionGroup, skip: ReadonlySet<string>): SourcePart[] {
    const isSkipped = ({ frames }: SourcePart) =>
      skip.size > 0 && inlinedKeys(this.#comparison, side, frames).some((key) => skip.has(key));
    return this.#sourceComparison().sources[side].parts.filter((part) =>
      group[side].includes(part.host) && !isSkipped(part)
    );
  }

  #byLine(group: FunctionGroup, scale: number, skip: ReadonlySet<string>): PlaceDelta[] {
    const source = this.#sourceComparison();
    const lines = this.#lines ??= lineRows(source);
    const deltas = new Map<SourceKey, number>();
    for (const side of SIDES) {
      for (const part of this.#partsOf(side, group, skip)) {
        const key = source.lineKey(side, part);
        deltas.set(key, (deltas.get(key) ?? 0) + (side === "after" ? part.cost : -scale * part.cost));
      }
    }
    return [...deltas].flatMap(([key, delta]) => {
      const { location, text, status } = lines.get(key)!;
      return location ? { location, text, status, delta } : [];
    });
  }
}

/** Only blocks with a notable share of `total` are described. */
function byBlock(member: MemberDiff, scale: number, total: number): PlaceDelta[] {
  const { before, after } = member;
  const cost = (run: FunctionRun | undefined, blocks: readonly number[]) =>
    blocks.reduce((sum, block) => sum + run!.costs[block], 0);
  return member.blocks.flatMap((group) => {
    const delta = cost(after, group.after) - scale * cost(before, group.before);
    if (delta / total < MIN_SHARE) return [];
    const location = group.after.length > 0
      ? blockLocation(after!, group.after[0])
      : blockLocation(before!, group.before[0]);
    return { location, text: null, status: member.status(group), delta };
  });
}

function blockLocation(run: FunctionRun, block: number): string {
  return `b${block} (${run.blockAddress(block)})`;
}
