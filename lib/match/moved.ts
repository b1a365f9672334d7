/** Finds the functions that one build has in another module than the other build does. */
import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Costs } from "../run/costs.ts";
import { type BySide, inOrder, otherSide, type SideName, SIDES } from "../stats/sides.ts";
import { withoutCloneSuffix } from "../symbols/suffix.ts";
import type { ModulePair } from "./modules.ts";

/**
 * A function with cost has moved if its own module lacks its symbol in the other build, and exactly one other module
 * has gained it, or a clone of it. Gives the old function of each, and the new one.
 */
export function findMoved(runs: BySide<Costs>, pairs: readonly ModulePair[]): Map<BinaryFunction, BinaryFunction> {
  const moved = new Map<BinaryFunction, BinaryFunction>();
  const taken = new Set<BinaryFunction>();
  // What is the same file in both builds has neither gained nor lost anything, and what was not found may have anything.
  const changed = pairs.filter(({ before, after }) =>
    before?.binary !== after?.binary && (!before || before.binary) && (!after || after.binary)
  );
  for (const side of changed.length > 1 ? SIDES : []) {
    const other = otherSide(side);
    const homes = new Map(changed.map((pair) => [pair[side], pair]));
    const lost = runs[side].modules.flatMap(({ module, hot }) => {
      const home = homes.get(module);
      return (home ? hot : []).map(({ function: fn }) => fn)
        .filter((fn) => !fn.isPlt && !fn.isUnnamed && namesakes(home![other]?.binary, fn).length === 0);
    });
    const holders = holdersOf(new Set(lost.flatMap(namesOf)), changed, other);
    for (const fn of lost) {
      const found = [...new Set(namesOf(fn).flatMap((name) => holders.get(name) ?? []))]
        .filter((pair) => namesakes(pair[side]?.binary, fn).length === 0)
        .flatMap((pair) => namesakes(pair[other]?.binary, fn))
        .filter(({ file }) => !file || !fn.file || stemOf(file) === stemOf(fn.file));
      if (found.length !== 1) continue;
      const [before, after] = inOrder(side, fn, found[0]);
      if (moved.has(before) || taken.has(after)) continue;
      moved.set(before, after);
      taken.add(after);
    }
  }
  return moved;
}

/** For each symbol, the pairs that have it on one side. Each module goes through the shorter list of names. */
function holdersOf(
  symbols: ReadonlySet<string>,
  pairs: readonly ModulePair[],
  side: SideName,
): Map<string, ModulePair[]> {
  const holders = new Map<string, ModulePair[]>();
  for (const pair of pairs) {
    const binary = pair[side]?.binary;
    if (!binary) continue;
    const { names } = binary.symbols;
    const shared = names.size < symbols.size
      ? Array.from({ length: names.size }, (_, id) => names.name(id)).filter((name) => symbols.has(name))
      : symbols.values().filter((symbol) => names.find(symbol) >= 0);
    for (const symbol of [...shared, ...clonesIn(binary).keys()]) holders.getOrInsert(symbol, []).push(pair);
  }
  return holders;
}

/** A function's file is its source, or the object file that it was linked from. */
function stemOf(file: string): string {
  return file.replace(/\.\w+$/, "");
}

function namesOf({ aliases, symbol }: BinaryFunction): string[] {
  return [...aliases, withoutCloneSuffix(symbol)];
}

/** Those with one of its symbols or, if there are none, those that were made from the same function. */
function namesakes(binary: Binary | undefined, { aliases, symbol }: BinaryFunction): BinaryFunction[] {
  if (!binary) return [];
  const { all, symbols } = binary;
  const named = (name: string) => symbols.named(symbols.names.find(name)).map(({ fragment }) => all[fragment.owner]);
  const exact = aliases.flatMap(named);
  const origin = withoutCloneSuffix(symbol);
  return [...new Set(exact.length > 0 ? exact : [...named(origin), ...clonesIn(binary).get(origin) ?? []])];
}

const clones = new WeakMap<Binary, Map<string, BinaryFunction[]>>();

/** By the name that they were made from. */
function clonesIn(binary: Binary): Map<string, BinaryFunction[]> {
  return clones.getOrInsertComputed(
    binary,
    ({ all, symbols }) =>
      Map.groupBy(all.filter(({ nameId }) => symbols.hasSuffix(nameId)), ({ symbol }) => withoutCloneSuffix(symbol)),
  );
}
