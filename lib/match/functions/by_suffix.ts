import type { BinaryFunction } from "../../binary/binary_function.ts";
import { bySide, type SideName, SIDES } from "../../stats/sides.ts";
import { hasLtoSuffix, uniqueSuffix, withoutCloneSuffix } from "../../symbols/suffix.ts";
import { Likeness } from "./likeness.ts";
import type { Match, Matcher, Matching } from "./matching.ts";
import { pairNamesakes, sourceFileOf } from "./namesakes.ts";

type Family = Record<SideName, BinaryFunction[]>;

/** Copies of one function, as from a header, are at least this similar. */
const COPY_SIMILARITY = 0.5;
/** A function is compared with no more unrelated namesakes than this. */
const MAX_ORIGINS = 12;

/**
 * Makes one family of a function and the clones that the compiler made of it: `.lto_priv.N`, `.constprop.N`, `.llvm.N`,
 * `.isra.N`, `.part.N`, `.__uniq.N`, `.cfi`. The numbers mean nothing across builds, so it takes in members that were
 * already matched to each other, and heat that moves between clones is no change. Unrelated functions of one name, and
 * their clones, stay apart.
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
        if (before.length === 0 || after.length === 0) continue;
        for (const family of splitByOrigin({ before, after }, matched)) {
          yield { ...family, confidence: 0.9, absorb: true };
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
      if (!symbols.hasSuffix(fn.nameId)) continue;
      const base = withoutCloneSuffix(fn.symbol);
      if (base !== fn.symbol) families.getOrInsert(base, { before: [], after: [] })[side].push(fn);
    }
  }
  for (const [base, family] of families) {
    for (const side of SIDES) {
      const { all, symbols } = matched[side].binary;
      const originals = symbols.named(symbols.names.find(base)).map(({ fragment }) => all[fragment.owner]);
      family[side] = [...new Set([...originals, ...family[side]])];
    }
  }
  return families;
}

/** Static functions of one name in several files are unrelated, and so are their clones. */
function* splitByOrigin(all: Family, matched: Matching): Iterable<Family> {
  const matters = SIDES.some((side) => all[side].some((fn) => matched[side].costs?.cost(fn) !== 0));
  const origins = bySide((side) => groupByOrigin(all[side], side, matters, matched));
  if (origins.before.length === 1 && origins.after.length === 1) return yield all;
  // Those of which a member has a partner go with it.
  const ofAfter = new Map(origins.after.flatMap((members) => members.map((fn) => [fn, members])));
  for (const before of origins.before) {
    const after = before.flatMap((fn) => matched.before.partners(fn)).map((fn) => ofAfter.get(fn)).find(Boolean);
    if (after) yield { before, after };
  }
  const open = bySide((side) =>
    new Map(
      origins[side].filter((members) => !members.some((fn) => matched[side].group(fn))).map((all) => [all[0], all]),
    )
  );
  const heads = bySide((side) => Map.groupBy(open[side].keys(), (fn) => unitOf(fn) === 0 ? "" : fn.file));
  for (const [file, before] of heads.before) {
    const after = heads.after.get(file) ?? [];
    const pairs = before.length * after.length === 1
      ? [[before[0], after[0]]]
      : matters
      ? pairNamesakes({ before, after }, matched)
      : [];
    for (const [a, b] of pairs) yield { before: open.before.get(a)!, after: open.after.get(b)! };
  }
}

/** The object file of a local function; 0 for any other, and where link-time optimisation hides it. */
function unitOf(fn: BinaryFunction): number {
  return hasLtoSuffix(fn.symbol) ? 0 : fn.fragments[0].symbol.unit;
}

/** The functions that were made from one in the source, each group's largest first. */
function groupByOrigin(
  functions: BinaryFunction[],
  side: SideName,
  matters: boolean,
  matched: Matching,
): BinaryFunction[][] {
  const { binary } = matched[side];
  const isOriginal = (fn: BinaryFunction) => withoutCloneSuffix(fn.symbol) === fn.symbol;
  const areKin = (a: BinaryFunction, b: BinaryFunction) => {
    if (!matters || a.codeHash === b.codeHash || a.callees().includes(b) || b.callees().includes(a)) return true;
    if (Likeness.of(matched).within(side, a, b) >= COPY_SIMILARITY) return true;
    const files = [a, b].map((fn) => sourceFileOf(fn, binary));
    if (files.every(Boolean)) return files[0] === files[1];
    return [a, b].some((fn) => !uniqueSuffix(fn.symbol)) || uniqueSuffix(a.symbol) === uniqueSuffix(b.symbol);
  };
  const bySize = functions.toSorted((a, b) => b.size - a.size);
  const groups = [...Map.groupBy(bySize.filter((fn) => unitOf(fn) > 0), unitOf).values()];
  for (const fn of bySize.filter((fn) => unitOf(fn) === 0)) {
    const kin = groups.slice(0, MAX_ORIGINS)
      .find((members) => !(isOriginal(fn) && members.some(isOriginal)) && areKin(members[0], fn));
    if (kin) kin.push(fn);
    else groups.push([fn]);
  }
  return groups;
}
