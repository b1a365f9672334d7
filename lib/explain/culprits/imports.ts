import { hasCode, type ModuleFunction } from "../../module/module.ts";
import type { Costs } from "../../run/costs.ts";

/** glibc has a version of some functions for each processor, such as `__memcmp_avx2_movbe`. */
const VERSION = /^__([a-z]+)_(?:sse|ssse|avx|evex|erms|generic|aarch64|sve|simd)/;

/** Finds, among the functions that have cost, those that an imported symbol may stand for. */
export class Imports {
  readonly #byName = new Map<string, ModuleFunction[]>();

  constructor(costs: Costs) {
    for (const fn of costs.functions) {
      if (hasCode(fn) ? fn.isPlt : fn.symbol === null) continue;
      const aliases = hasCode(fn) ? fn.aliases : [fn.symbol!];
      const names = aliases.map((alias) => VERSION.exec(alias)?.[1] ?? alias.replace(/@.*/, ""));
      for (const name of new Set(names)) this.#byName.getOrInsert(name, []).push(fn);
    }
  }

  named(symbol: string): readonly ModuleFunction[] {
    return this.#byName.get(symbol) ?? [];
  }
}
