/** The way back from the source to the functions of a module that hold its code, inlined or not. */
import type { ModuleFunction } from "../module/module.ts";
import { tagIn, tagOf } from "../symbols/name_tag.ts";
import { briefName, isPartialName, partialNameTest } from "../symbols/printed_name.ts";
import type { Costs } from "./costs.ts";
import { sourceCostsOf } from "./source_costs.ts";
import type { WrittenFunction } from "./source_map.ts";

/** Functions, each with the part of its cost that is in question. */
export type HostCosts = ReadonlyMap<ModuleFunction, number>;

const NONE: HostCosts = new Map();
const memos = new WeakMap<Costs, Hosts>();

export function hostsOf(costs: Costs): Hosts {
  return memos.getOrInsertComputed(costs, () => new Hosts(costs));
}

export class Hosts {
  readonly #byLine = new Map<string, Map<ModuleFunction, number>>();
  readonly #byName = new Map<string, { symbols: Set<string>; hosts: Map<ModuleFunction, number> }>();

  constructor(costs: Costs) {
    const source = sourceCostsOf(costs);
    const named = new Map<WrittenFunction, Map<ModuleFunction, number>>();
    const hostsOfName = (written: WrittenFunction) =>
      named.getOrInsertComputed(written, () => {
        const { name, symbol } = source.describe(written);
        const entry = this.#byName.getOrInsertComputed(name, () => ({ symbols: new Set(), hosts: new Map() }));
        if (symbol) entry.symbols.add(symbol);
        return entry.hosts;
      });
    for (const [{ host, function: written, frames, file, line }, { cost }] of source.positions) {
      const add = (hosts: Map<ModuleFunction, number>) => hosts.set(host, (hosts.get(host) ?? 0) + cost);
      if (line > 0) add(this.#byLine.getOrInsertComputed(`${line}:${file}`, () => new Map()));
      add(hostsOfName(written));
      // A function may consist of nothing but others that were inlined into it.
      for (const outer of frames.slice(1)) if (outer.function) add(hostsOfName(source.map.written(outer.function)));
    }
  }

  ofLine(file: string | null | undefined, line: number | null | undefined): HostCosts {
    return this.#byLine.get(`${line}:${file}`) ?? NONE;
  }

  /** Those of a source function, by its whole name. */
  ofFunction(name: string): HostCosts {
    return this.#byName.get(name)?.hosts ?? NONE;
  }

  /** The whole names of the source functions that a printed name can stand for. */
  search(text: string): string[] {
    if (this.#byName.has(text)) return [text];
    const test = isPartialName(text) ? partialNameTest(text) : undefined;
    const tag = tagIn(text);
    return [...this.#byName].filter(([name, { symbols }]) =>
      test
        ? test({ name }) || symbols.values().some((symbol) => tagOf(symbol) === tag)
        : symbols.values().some((symbol) => symbol === text || briefName(symbol) === text)
    ).map(([name]) => name);
  }
}
