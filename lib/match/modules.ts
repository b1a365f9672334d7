/** Which module of one run is which of another. */
import { basename } from "node:path";
import { Module, type ModuleFunction, type Replacement } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import { type BySide, bySide, otherSide } from "../stats/sides.ts";
import { commonNames } from "./common_names.ts";

/** Either side may be missing. */
export type ModulePair = Partial<BySide<Module>>;

interface Named {
  readonly path: string;
  readonly buildId?: string;
  readonly detail?: string;
}

/** What two files of one library may have in common, surest first. */
const KEYS: readonly ((module: Named) => string | undefined)[] = [
  ({ buildId }) => buildId,
  ({ path }) => path,
  ({ path }) => basename(path),
  // libfoo.so.1.2
  ({ path }) => basename(path).replace(/\.so(\.\w+)+$/, ".so"),
  // libLLVM-19.so, libpython3.12.so.1.0, _json.cpython-312-x86_64-linux-gnu.so, libstd-0123456789abcdef.so
  ({ path }) => basename(path).replace(/\.so(\.\w+)+$/, ".so").replace(/-[0-9a-f]{8,}\b|[-.]?\d+/g, ""),
  ({ path }) => path === "[anonymous]" ? "[jit]" : path,
];

/** Pairs what has a key in common. Of several with one key, those whose paths end alike go together. */
export function pairByName<A extends Named, B extends Named>(before: readonly A[], after: readonly B[]): Map<A, B> {
  const pairs = new Map<A, B>();
  const open = new Set(after);
  for (const keyOf of KEYS) {
    const candidates = Map.groupBy(open, keyOf);
    candidates.delete(undefined);
    for (const [key, own] of Map.groupBy(before.filter((own) => !pairs.has(own)), keyOf)) {
      for (const [a, b] of pairByEndings(own, candidates.get(key) ?? [])) {
        pairs.set(a, b);
        open.delete(b);
      }
    }
  }
  return pairs;
}

/** Those that share the most names at the ends of their paths come first, and otherwise they go in order. */
function pairByEndings<A extends Named, B extends Named>(before: readonly A[], after: readonly B[]): Map<A, B> {
  const pairs = new Map<A, B>();
  const open = new Set(after);
  const deepest = after.reduce((most, { path }) => Math.max(most, path.split("/").length), 0);
  for (let depth = deepest; depth >= 0 && open.size > 0; depth--) {
    const ending = ({ path }: Named) => path.split("/").reverse().slice(0, depth).join("/");
    // A recording may have one path twice: for what it names itself, and for what it does not.
    for (const keyOf of [(module: Named) => `${module.detail} ${ending(module)}`, ending]) {
      const queues = Map.groupBy([...open].reverse(), keyOf);
      for (const own of before) {
        const other = pairs.has(own) ? undefined : queues.get(keyOf(own))?.pop();
        if (other && open.delete(other)) pairs.set(own, other);
      }
    }
  }
  return pairs;
}

/** The programs are one pair whatever their names, unless one ran in the other run too, as a compiler's parts do. */
export function pairModules(runs: BySide<Costs>): ModulePair[] {
  const modules = bySide((side) => runs[side].modules.map(({ module }) => module));
  const programs = bySide((side) => modules[side][0]);
  let pairs = pairByName(modules.before, modules.after);
  if (!pairs.has(programs.before) && !pairs.values().some((module) => module === programs.after)) {
    pairs = new Map([[programs.before, programs.after], ...pairs]);
  }
  const paired = new Set(pairs.values());
  return [
    ...modules.before.map((before) => ({ before, after: pairs.get(before) })),
    ...modules.after.filter((after) => !paired.has(after)).map((after) => ({ after })),
  ];
}

/**
 * Makes two runs fit for comparing. A library in which only one of them has cost is read for the other too, or all its
 * functions would seem new. A module whose file only one of them has goes by the names of its functions in both, or is
 * one row in both if the other has no such names.
 */
export function alignModules(runs: BySide<Costs>): BySide<Costs> {
  const pairs = pairModules(runs);
  const replacements = new Map(pairs.flatMap((pair) => replacementsOf(runs, pair)));
  return bySide((side) => {
    const other = otherSide(side);
    const lone = pairs.filter((pair) => !pair[side] && pair[other]!.binary).map((pair) => pair[other]!);
    const extra = Array.from(pairByName(lone, runs[side].placed.idle), ([module, idle]) => idle.open(module.binary!))
      .filter((module) => module !== undefined)
      .filter(({ binary }) => !runs[side].modules.some(({ module }) => module.binary === binary));
    const modules = new Set(pairs.map((pair) => pair[side]));
    const own = replacements.entries().filter(([module]) => modules.has(module));
    return runs[side].adjusted(extra, new Map(own));
  });
}

function replacementsOf(runs: BySide<Costs>, { before, after }: ModulePair): [Module, Replacement][] {
  if (!before || !after || before.detail === after.detail) return [];
  const hasCosts = runs.before.isSamples || runs.before.metric.hasExecutions;
  const names = hasCosts && before.hasSymbols && after.hasSymbols
    ? commonNames([...functionsThatRan(runs.before, before), ...functionsThatRan(runs.after, after)])
    : undefined;
  return [before, after].filter(({ detail }) => detail !== "none").map((own) => {
    const module = new Module(own.path, own.kind, names ? "symbols" : "none", own.buildId);
    const functionFor = (fn: ModuleFunction) => names?.has(fn) ? module.named(names.get(fn)!) : module.rest;
    return [own, { module, functionFor }];
  });
}

function functionsThatRan(costs: Costs, module: Module): ModuleFunction[] {
  return [...module.binary?.all ?? [], ...module.namedFunctions].filter((fn) => costs.hasRun(fn));
}

/** How many names two paths share at their ends. */
export function sharedEnding(a: string, b: string): number {
  const left = a.split("/").reverse();
  const right = b.split("/").reverse();
  const differing = left.findIndex((name, i) => name !== right[i]);
  return differing < 0 ? left.length : differing;
}
