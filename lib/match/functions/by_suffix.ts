import type { BinaryFunction } from "../../binary/binary_function.ts";
import { type SideName, SIDES } from "../../stats/sides.ts";
import { hasLtoSuffix, withoutCloneSuffix } from "../../symbols/suffix.ts";
import type { Match, Matcher, Matching } from "./matching.ts";

type Family = Record<SideName, BinaryFunction[]>;

/**
 * Makes one family of a function and the clones that the compiler made of it: `.lto_priv.N`, `.constprop.N`, `.llvm.N`,
 * `.isra.N`, `.part.N`, `.__uniq.N`. The numbers mean nothing across builds, so it takes in members that were already
 * matched to each other, and heat that moves between clones is no change.
 *
 * @example
 * ```ts
 * import { byName, bySuffix, diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * console.log(diff(before, after, { matchers: [byName(), bySuffix()] }).functions().filter((row) => row.members));
 * ```
 */
export function bySuffix(): Matcher {
  return {
    name: "suffix",
    *match(_before, _after, matched): Iterable<Match> {
      for (const [base, all] of findFamilies(matched)) {
        const isKin = (fn: BinaryFunction) => fn.aliases.some((alias) => withoutCloneSuffix(alias) === base);
        const [before, after] = SIDES.map((side) => all[side].filter((fn) => matched[side].partners(fn).every(isKin)));
        for (const family of splitByFile({ before, after })) {
          if (family.before.length > 0 && family.after.length > 0) yield { ...family, confidence: 0.9, absorb: true };
        }
      }
    },
  };
}

function findFamilies(matched: Matching): Map<string, Family> {
  const families = new Map<string, Family>();
  for (const side of SIDES) {
    const { all, symbols } = matched[side].binary;
    for (const fn of all) {
      if (!symbols.hasSuffix(fn.fragments[0].symbol.nameId)) continue;
      const base = withoutCloneSuffix(fn.symbol);
      if (base !== fn.symbol) families.getOrInsert(base, { before: [], after: [] })[side].push(fn);
    }
  }
  for (const [base, family] of families) {
    for (const side of SIDES) {
      const { all, symbols } = matched[side].binary;
      const originals = symbols.named(symbols.names.find(base)).map(({ fragment }) => all[fragment!.owner]);
      family[side] = [...new Set([...originals, ...family[side]])];
    }
  }
  return families;
}

/** Static functions of one name in several files are unrelated, and so are their clones. */
function splitByFile(family: Family): Family[] {
  const fileOf = (fn: BinaryFunction) => hasLtoSuffix(fn.symbol) ? null : fn.file;
  if (SIDES.every((side) => new Set(family[side].map(fileOf).filter(Boolean)).size <= 1)) return [family];
  const before = Map.groupBy(family.before, fileOf);
  const after = Map.groupBy(family.after, fileOf);
  return Array.from(before, ([file, members]) => ({ before: members, after: after.get(file) ?? [] }));
}
