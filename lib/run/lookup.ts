/** Finds functions by name in all the modules of a run. */
import { completeNames, type FunctionQuery, lookupError, plainName, searchFunctions } from "../binary/find_function.ts";
import { HotlensError, quoted } from "../io/error.ts";
import { hasCode, type Module, type ModuleFunction } from "../module/module.ts";
import type { SideName } from "../stats/sides.ts";
import { briefName, isPartialName, partialNameTest, withoutNoLine } from "../symbols/printed_name.ts";
import type { Costs } from "./costs.ts";
import { type HostCosts, hostsOf } from "./hosts.ts";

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
  const isPartial = typeof name === "string" && isPartialName(name) ? partialNameTest(name) : undefined;
  return modules.flatMap(({ binary, namedFunctions }) => [
    ...binary ? searchFunctions(binary, query) : [],
    ...Iterator.from(namedFunctions).filter((fn) =>
      fn.name === name || isPartial?.(fn) ||
      (fn.symbol && [fn.symbol, plainName(fn.symbol), briefName(fn.symbol)].includes(name as string))
    ),
  ]);
}

/** The functions that a query may mean. Source that has no function of its own means the one where it cost most. */
export function searchCosts(costs: Costs, query: FunctionQuery, module?: string): readonly ModuleFunction[] {
  const holder = () =>
    hostFunctions(costs, query).filter((fn) => !module || costs.moduleOf(fn).module.name === module).slice(0, 1);
  const ofLine = isSourceLine(query) ? holder() : [];
  const found = ofLine.length > 0 ? ofLine : searchRun(costs, query, module);
  return found.length > 0 ? withFiguresOf(query, found, (fn) => ({ cost: costs.cost(fn) })) : holder();
}

/** Those of `searchSource`, by what it cost in each. */
export function hostFunctions(costs: Costs, query: FunctionQuery): ModuleFunction[] {
  return [...searchSource(costs, query)].sort(([, a], [, b]) => b - a).map(([fn]) => fn);
}

/** The functions that hold a query's line of source or, if it has none that ran, the source function that it names. */
export function searchSource(costs: Costs, query: FunctionQuery, side: SideName = "after"): HostCosts {
  if (!query || isAddress(query)) return new Map();
  if (typeof query === "string") {
    const mayBeInlined = costs.modules.some(({ module }) => module.binary?.debugInfo.file);
    const names = mayBeInlined || isPartialName(query) ? hostsOf(costs).search(withoutNoLine(query)) : [];
    return names.length === 1 ? hostsOf(costs).ofFunction(names[0]) : new Map();
  }
  const hosts = hostsOf(costs);
  const row = query as SourceQuery;
  const [file, line] = side === "after" ? [row.file, row.line] : [row.beforeFile, row.beforeLine];
  const ofLine = isSourceLine(query) ? hosts.ofLine(file, line) : undefined;
  // The row of a line has cost on one side at least, and so needs no other clue. A culprit may have none.
  if (ofLine && (ofLine.size > 0 || row.location)) return ofLine;
  return hosts.ofFunction(withoutNoLine(String(row.name)));
}

interface SourceQuery {
  name: string;
  location?: string | null;
  file?: string | null;
  line?: number | null;
  beforeFile?: string | null;
  beforeLine?: number | null;
}

/** Whether a query is a line of source, as a row or a culprit is, and so says more than its name. */
export function isSourceLine(query: FunctionQuery): boolean {
  return typeof query === "object" && query !== null && !("symbol" in query) && "line" in query;
}

/** Of namesakes, those whose costs are the row's or the finding's, if the query is one and any have them. */
export function withFiguresOf<Value>(
  query: FunctionQuery,
  found: readonly Value[],
  figuresOf: (value: Value) => Record<string, number>,
): readonly Value[] {
  if (typeof query !== "object" || found.length < 2) return found;
  const row = ((query as { evidence?: { cost?: object } }).evidence?.cost ?? query) as Record<string, unknown>;
  const same = found.filter((value) => Object.entries(figuresOf(value)).every(([key, own]) => row[key] === own));
  return same.length > 0 ? same : found;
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
