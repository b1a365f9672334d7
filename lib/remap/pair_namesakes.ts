import type { Instrumented } from "./program.ts";

/** A function that is the same as others but for its file, or for the hashes in a Rust name. */
export interface Namesake extends Partial<Instrumented> {
  /** Equal for those that may be one function. */
  identity: string | number;
  symbol: string;
  /** Of a local function; empty where it has none, or none is known. */
  file: string;
}

/** Old and new functions that nothing has told apart so far. */
type Rivals<Fn> = readonly [before: Fn[], after: Fn[]];

/**
 * Pairs old and new functions of one identity, one to one. Among several it goes by which file has become which, by
 * control flow, and at last by the order of their counts. What none of these tells apart stays unpaired.
 */
export function pairNamesakes<Fn extends Namesake>(before: Fn[], after: Fn[]): Map<Fn, Fn> {
  const pairs = new Map<Fn, Fn>();
  const isSettled = ([olds, news]: Rivals<Fn>) => olds.length === 1 && news.length === 1 && pairs.set(olds[0], news[0]);
  const groups = split([before, after], ({ identity }) => identity).filter((group) => !isSettled(group));
  const successors = fileSuccessors(pairs, after);
  const file = (fn: Fn, isOld: boolean) => isOld ? successors.get(fn.file) ?? fn.file : fn.file;
  const fileAndShape = (fn: Fn, isOld: boolean) => `${file(fn, isOld)} ${fn.shape}`;
  const shape = (fn: Fn) => fn.shape;
  for (let group of groups) {
    const pairBy = (key: Key<Fn>, pair: (part: Rivals<Fn>) => unknown) => {
      split(group, key).forEach(pair);
      const taken = new Set(group[0].map((fn) => pairs.get(fn)));
      group = [group[0].filter((fn) => !pairs.has(fn)), group[1].filter((fn) => !taken.has(fn))];
    };
    const byCounts = (part: Rivals<Fn>) =>
      isSettled(part) || inOrderOfCounts(part).forEach(([a, b]) => pairs.set(a, b));
    pairBy((fn, isOld) => `${file(fn, isOld)} ${fn.symbol}`, isSettled);
    pairBy(fileAndShape, byCounts);
    pairBy(shape, byCounts);
    pairBy(file, isSettled);
    isSettled(group);
  }
  return pairs;
}

type Key<Fn> = (fn: Fn, isOld: boolean) => unknown;

/** The parts of a group that agree in a key and have functions on both sides. */
function split<Fn>([before, after]: Rivals<Fn>, key: Key<Fn>): Rivals<Fn>[] {
  const news = Map.groupBy(after, (fn) => key(fn, false));
  const olds = Map.groupBy(before, (fn) => key(fn, true));
  return [...olds].flatMap(([value, part]) => news.has(value) ? [[part, news.get(value)!] as const] : []);
}

/** For each old file that is gone, the new one that got most of its functions. */
function fileSuccessors(pairs: ReadonlyMap<Namesake, Namesake>, after: readonly Namesake[]): Map<string, string> {
  const kept = new Set(after.map(({ file }) => file));
  const successors = new Map<string, string>();
  for (const [file, moves] of Map.groupBy(pairs, ([old]) => old.file)) {
    const targets = [...Map.groupBy(moves, ([, fn]) => fn.file)].sort((a, b) => b[1].length - a[1].length);
    if (!kept.has(file)) successors.set(file, targets[0][0]);
  }
  return successors;
}

/**
 * Pairs the hottest with the hottest, and so on. New functions that ran equally often cannot be told apart, which does
 * not matter if their old ones did too.
 */
function inOrderOfCounts<Fn extends Namesake>(group: Rivals<Fn>): [Fn, Fn][] {
  if (group[0].length !== group[1].length || group.flat().some(({ total }) => total === undefined)) return [];
  const [olds, news] = group.map((side) => side.toSorted((a, b) => b.total! - a.total!));
  const ties = Map.groupBy(olds.map((old, i): [Fn, Fn] => [old, news[i]]), ([, fn]) => fn.total);
  return [...ties.values()].filter((tie) => tie[0][0].total === tie.at(-1)![0].total).flat();
}
