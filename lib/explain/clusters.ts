/** Sorts functions into clusters that are small enough to act on: a class with its helpers, a namespace, a library. */
import type { Comparison } from "../diff/comparison.ts";
import { type FunctionGroup, isCode } from "../match/run_matching.ts";
import { nameParts } from "../symbols/name_parts.ts";
import { callersOf } from "./calls.ts";
import { isOwnGroup } from "./culprits/changed_code.ts";

/** Some functions that belong together. */
export interface Cluster {
  /** Empty for a function outside any class, which comes first in `groups`. */
  readonly name: string;
  readonly groups: FunctionGroup[];
  /** Of both runs together. */
  cost: number;
  delta: number;
}

/** A scope with more of the cost than this is no place to look, but a project's name. */
const MAX_SCOPE = 0.3;
const STANDARD_SCOPES = ["std", "core", "alloc"];
/** A name that starts another must be this long to be taken for the same thing: not `Use` and `User`. */
const MIN_STEM = 8;
/** A cluster joins a larger one that makes more than this share of the calls into it. */
const MAIN_CALLER = 0.5;
/** The callers of this many clusters are looked at, the largest changes first. */
const MAX_HELPERS = 600;
const MAX_HELPER_FUNCTIONS = 200;
/** No cluster grows by its helpers beyond this share of the cost. */
const MAX_CLUSTER = 0.1;

/** `deltaOf` gives the part of a function's change that is to be sorted. */
export function clustersOf(comparison: Comparison, deltaOf: (group: FunctionGroup) => number): Cluster[] {
  const { matching, scale } = comparison;
  const cost = (group: FunctionGroup) => comparison.cost("before", group) + comparison.cost("after", group);
  const paths = comparison.groups.map(({ before, after }) => scopesOf((after[0] ?? before[0]).symbol ?? ""));
  const outer = new Map<string, number>();
  comparison.groups.forEach((group, i) => outer.set(paths[i][0], (outer.get(paths[i][0]) ?? 0) + cost(group)));
  const isWide = (scope: string) =>
    STANDARD_SCOPES.includes(scope) || outer.get(scope)! > (scale.before + scale.after) * MAX_SCOPE;
  const nameOf = (group: FunctionGroup, [first, second]: string[]) => {
    const module = matching.moduleOf(group);
    const isProgram = module === comparison.after.program.module || module === comparison.before.program.module;
    if (!isProgram && !(isCode(group) && isOwnGroup(comparison, group))) return module.name;
    if (first !== undefined) return !isWide(first) ? first : second === undefined ? "" : `${first}::${second}`;
    // C has no scopes but its files. The linker gives hidden C++ symbols any file's name.
    const fn = isCode(group) ? group.after[0] ?? group.before[0] : undefined;
    return !fn?.symbol.startsWith("_Z") && fn?.file || "";
  };
  const clusters = new Map<string | FunctionGroup, Cluster>();
  comparison.groups.forEach((group, i) => {
    const name = nameOf(group, paths[i]);
    const cluster = clusters.getOrInsertComputed(name || group, () => ({ name, groups: [], cost: 0, delta: 0 }));
    cluster.groups.push(group);
    cluster.cost += cost(group);
    cluster.delta += deltaOf(group);
  });
  return joinHelpers(comparison, joinRelatives([...clusters.values()]));
}

/** `DenseMapBase` and `DenseMapInfo` are parts of `DenseMap`. */
function joinRelatives(clusters: Cluster[]): Cluster[] {
  const joined: Cluster[] = [];
  for (const cluster of clusters.sort((a, b) => a.name < b.name ? -1 : Number(a.name > b.name))) {
    const stem = joined.at(-1);
    const isRelative = stem && stem.name.length - stem.name.lastIndexOf(":") > MIN_STEM &&
      cluster.name.startsWith(stem.name) && /[A-Z_]/.test(cluster.name[stem.name.length] ?? "");
    if (isRelative) absorb(stem, cluster);
    else joined.push(cluster);
  }
  return joined;
}

/** A function on its own joins its main caller whatever their sizes; a class only joins a larger one. */
function joinHelpers(comparison: Comparison, clusters: Cluster[]): Cluster[] {
  const homes = new Map<FunctionGroup, Cluster>();
  for (const cluster of clusters) for (const group of cluster.groups) homes.set(group, cluster);
  const limit = (comparison.scale.before + comparison.scale.after) * MAX_CLUSTER;
  const left = new Set(clusters);
  const helpers = clusters.sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta)).slice(0, MAX_HELPERS);
  for (
    const cluster of helpers.filter(({ cost, groups }) => cost < limit && groups.length <= MAX_HELPER_FUNCTIONS).sort((
      a,
      b,
    ) => a.cost - b.cost)
  ) {
    const calls = new Map<Cluster | undefined, number>();
    for (const group of cluster.groups.filter(isCode)) {
      for (const [caller, { before, after }] of callersOf(comparison, group)) {
        const home = homes.get(caller);
        if (home !== cluster) calls.set(home, (calls.get(home) ?? 0) + before + after);
      }
    }
    const all = calls.values().reduce((sum, count) => sum + count, 0);
    const main = calls.entries().find(([, count]) => count > all * MAIN_CALLER)?.[0];
    if (
      !main || (cluster.name && !main.name) || !left.has(main) || (cluster.name && main.cost < cluster.cost) ||
      main.cost + cluster.cost > limit
    ) continue;
    // A class that would turn its caller's change around says more under its own name.
    if (cluster.name && main.delta * (main.delta + cluster.delta) < 0) continue;
    absorb(main, cluster);
    left.delete(cluster);
    // The instances of a class template may serve several masters, so what a class calls does not follow it.
    for (const group of cluster.name ? [] : cluster.groups) homes.set(group, main);
  }
  return [...left];
}

function absorb(cluster: Cluster, part: Cluster): void {
  for (const group of part.groups) cluster.groups.push(group);
  cluster.cost += part.cost;
  cluster.delta += part.delta;
}

const RUST = /^_R|17h[0-9a-f]{16}E/;
const NESTED = /^_ZZ?N[KVRO]*(St)?/;
const LENGTH = /L?(\d+)/y;
const UNNAMED_SCOPE = /^(_GLOBAL__N|detail$|internal$|__cxx11$|__1$)/;

/** The outermost scopes around a symbol's name. Large programs have too many symbols to demangle them all. */
export function scopesOf(symbol: string): string[] {
  const start = NESTED.exec(symbol);
  if (RUST.test(symbol)) return nameParts(symbol).scope.join("::").replace(/^[<&]+|(<| as |>).*/g, "").split("::");
  if (!start) return [];
  const names = start[1] ? ["std"] : [];
  let at = LENGTH.lastIndex = start[0].length;
  for (let found; (found = LENGTH.exec(symbol));) {
    names.push(symbol.slice(LENGTH.lastIndex, at = LENGTH.lastIndex += Number(found[1])));
  }
  // The last name is a class's if an operator, a constructor or more names follow it.
  const rest = symbol.slice(at);
  const isClass = rest.startsWith("I")
    ? names.length === 1 || /^[A-Z]/.test(names.at(-1)!) || !!start[1]
    : !/^[EB]/.test(rest);
  return names.slice(0, isClass ? undefined : -1).filter((name) => !UNNAMED_SCOPE.test(name));
}
