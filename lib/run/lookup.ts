/** Finds functions by name in all the modules of a run. */
import { completeNames, type FunctionQuery, lookupError, plainName, searchFunctions } from "../binary/find_function.ts";
import { HotlensError, quoted } from "../io/error.ts";
import { hasCode, type Module, type ModuleFunction } from "../module/module.ts";
import type { Costs } from "./costs.ts";

/** A function that a query may mean, with what the caller makes of it. */
export interface FoundFunction<Value> {
  value: Value;
  fn: ModuleFunction;
  hasCost: boolean;
  module: Module;
}

export function isAddress(query: FunctionQuery): boolean {
  return typeof query === "string" ? /^0x[\da-f]+$/i.test(query) : typeof query !== "object";
}

/** `moduleName` narrows the search, as does the `module` of a row. An address without one is the program's. */
export function searchRun(costs: Costs, query: FunctionQuery, moduleName?: string): ModuleFunction[] {
  const all = costs.modules.map(({ module }) => module);
  const ofRow = typeof query === "object" && query && "module" in query ? query.module : undefined;
  const named = all.filter(({ name, path }) => [name, path].includes((moduleName ?? ofRow) as string));
  const modules = moduleName !== undefined || named.length > 0 ? named : isAddress(query) ? all.slice(0, 1) : all;
  const name = typeof query === "object" ? query?.symbol ?? query?.name : query;
  return modules.flatMap(({ binary, namedFunctions }) => [
    ...binary ? searchFunctions(binary, query) : [],
    ...Iterator.from(namedFunctions).filter((fn) =>
      fn.name === name || (fn.symbol && [fn.symbol, plainName(fn.symbol)].includes(name as string))
    ),
  ]);
}

/** The only one, the only one with cost, or the program's; otherwise an error that lists them. */
export function chooseFunction<Value>(
  runs: readonly Costs[],
  query: FunctionQuery,
  found: readonly FoundFunction<Value>[],
): Value {
  const hot = found.filter(({ hasCost }) => hasCost);
  const candidates = hot.length > 0 ? hot : found;
  const own = candidates.filter(({ module }) => runs.some(({ program }) => program.module === module));
  const left = own.length > 0 ? own : candidates;
  if (left.length === 1) return left[0].value;
  const modules = [...new Set(left.map(({ module }) => module.name))];
  if (modules.length > 1) {
    const name = quoted(left[0].fn.name);
    throw new HotlensError(`${name} is in ${modules.join(" and ")}; give the module's name as the second argument`);
  }
  const listed = found.filter(({ module }) => module.name === modules[0]).map(({ fn }) => fn).filter(hasCode);
  const binaries = runs.flatMap(({ modules }) => modules.flatMap(({ module }) => module.binary ?? []));
  throw lookupError(
    listed.length > 0 ? binaries.filter((binary) => listed.some((fn) => fn.binary === binary)) : binaries,
    query,
    listed,
  );
}

/** Those with cost come first, and of those the last run's. */
export function completeFunctionNames(runs: readonly Costs[], prefix: string): string[] {
  const hot = runs.toReversed().flatMap(({ functions }) => functions);
  const all = [...hot, ...runs.at(-1)!.program.module.binary?.all ?? []];
  return completeNames(all.flatMap(({ symbol }) => symbol === null ? [] : { symbol }), prefix);
}
