/** Finds the functions that one build has in another module than the other build does. */
import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Costs } from "../run/costs.ts";
import { type BySide, inOrder, otherSide, SIDES } from "../stats/sides.ts";
import type { ModulePair } from "./modules.ts";

/**
 * A function with cost has moved if its own module lacks its symbol in the other build, and exactly one other module
 * has gained it. Gives the old function of each, and the new one.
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
    for (const { module, hot } of runs[side].modules) {
      const home = changed.find((pair) => pair[side] === module);
      for (const { function: fn } of home ? hot : []) {
        if (fn.isPlt || fn.isUnnamed || namesakes(home![other]?.binary, fn).length > 0) continue;
        const found = changed.filter((pair) => pair !== home && namesakes(pair[side]?.binary, fn).length === 0)
          .flatMap((pair) => namesakes(pair[other]?.binary, fn))
          .filter(({ file }) => !file || !fn.file || file === fn.file);
        if (found.length !== 1) continue;
        const [before, after] = inOrder(side, fn, found[0]);
        if (moved.has(before) || taken.has(after)) continue;
        moved.set(before, after);
        taken.add(after);
      }
    }
  }
  return moved;
}

function namesakes(binary: Binary | undefined, { aliases }: BinaryFunction): BinaryFunction[] {
  if (!binary) return [];
  const { all, symbols } = binary;
  return [
    ...new Set(
      aliases.flatMap((alias) => symbols.named(symbols.names.find(alias))).map(({ fragment }) => all[fragment.owner]),
    ),
  ];
}
