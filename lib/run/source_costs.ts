import type { ModuleFunction } from "../module/module.ts";
import { demangle } from "../symbols/demangle.ts";
import { withoutCloneSuffix } from "../symbols/suffix.ts";
import type { Costs } from "./costs.ts";
import { type Level, rollup, Sum } from "./rollup.ts";
import { tailCallersOf } from "./skipped_caller.ts";
import type { SourceMap, SourcePosition, WrittenFunction } from "./source_map.ts";

/** A level whose rows are made of positions in the source. */
export function sourceLevel<Key>(
  map: SourceMap,
  keyOf: (position: SourcePosition) => Key | undefined,
): Level<Key, SourcePosition> {
  return { sitesOf: (fn) => map.positionsIn(fn), keyOf };
}

/** The same, with inclusive sums. */
export function stackedSourceLevel<Key>(
  map: SourceMap,
  keyOf: (position: SourcePosition) => Key | undefined,
): Level<Key, SourcePosition> {
  return { ...sourceLevel(map, keyOf), sitesAt: (frame) => map.positionsAt(frame) };
}

/** The part of such a level that lies in functions other than those it was written in. */
export function inlinedPart<Key>(level: Level<Key, SourcePosition>): Level<Key, SourcePosition> {
  return {
    sitesOf: level.sitesOf,
    keyOf: (position) => position.frames.length > 1 ? level.keyOf(position) : undefined,
  };
}

const memos = new WeakMap<Costs, SourceCosts>();

export function sourceCostsOf(costs: Costs): SourceCosts {
  return memos.getOrInsertComputed(costs, () => new SourceCosts(costs));
}

/** A run's costs by source position. */
export class SourceCosts {
  readonly map: SourceMap;
  /** Host by host, costliest host first; then those that are only in the callers of stacks, and cost nothing. */
  readonly positions: ReadonlyMap<SourcePosition, Sum<SourcePosition>>;
  /** For each written function without a symbol, the functions that were compiled from it. */
  readonly #hosts = new Map<WrittenFunction, ModuleFunction[]>();
  readonly #names = new Map<string, string>();

  /**
   * With `hosts`, only those functions are read, and no callers. With `hasInliners`, the inlined calls that lead to a
   * position count as its callers, as they do anyway in a run with stacks.
   */
  constructor(costs: Costs, { hosts, hasInliners }: { hosts?: readonly ModuleFunction[]; hasInliners?: boolean } = {}) {
    const map = this.map = costs.source;
    const positions = rollup(costs, (hosts ? sourceLevel : stackedSourceLevel)(map, (position) => position), hosts);
    for (const frame of new Set(hosts ? [] : costs.stacks.flatMap((own) => [...tailCallersOf(own).values()]))) {
      for (const position of map.positionsAt(frame)) positions.getOrInsertComputed(position, () => new Sum());
    }
    for (const position of hasInliners ? [...positions.keys()].flatMap((own) => map.withInliners(own)) : []) {
      positions.getOrInsertComputed(position, () => new Sum());
    }
    this.positions = positions;
    for (const host of new Set(this.positions.keys().map(({ host }) => host))) {
      const own = map.ownFunction(host);
      if (!own.symbol && host.symbol) this.#hosts.getOrInsert(own, []).push(host);
    }
  }

  /** C's functions and GCC's local ones have a symbol only in the symbol table, if they have a copy of their own. */
  describe(written: WrittenFunction): { name: string; symbol: string | null } {
    const symbol = this.#hosts.get(written)?.find(({ name }) => name.includes(written.bareName))?.symbol;
    if (!symbol) return { name: written.name, symbol: written.symbol ?? null };
    return { name: this.#names.getOrInsertComputed(symbol, () => demangle(withoutCloneSuffix(symbol))), symbol };
  }
}

/** What reading the debug information and the sources of all that has cost has to say. */
export function sourceWarnings(costs: Costs): string[] {
  const files = new Set(sourceCostsOf(costs).positions.keys().filter(({ line }) => line > 0).map(({ file }) => file));
  for (const file of files) costs.source.file(file);
  return costs.source.warnings;
}
