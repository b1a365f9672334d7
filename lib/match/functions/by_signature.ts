import type { BinaryFunction } from "../../binary/binary_function.ts";
import { bySide, type SideName, SIDES } from "../../stats/sides.ts";
import { demangle } from "../../symbols/demangle.ts";
import { withoutCloneSuffix } from "../../symbols/suffix.ts";
import { wantedIn } from "./budget.ts";
import { isRustV0, outerName } from "./instances.ts";
import type { Match, Matcher, Matching } from "./matching.ts";
import { type Bar, type Candidate, selectPairs } from "./select_pairs.ts";
import { best } from "./shortlist.ts";
import { dice } from "./tokens.ts";

/** The less of the name is kept, the more the code has to show. */
const LEVELS: readonly { templateArguments: boolean; bar: Bar }[] = [
  { templateArguments: true, bar: { code: 0.1, score: 0.1, margin: 0.05 } },
  { templateArguments: false, bar: { code: 0.3, score: 0.7, margin: 0.03 } },
];
/** What equal words in two names add to a score, at most. */
const NAME_WEIGHT = 0.5;
/** Among the many instances of a template, only this many with the nearest names are compared with each. */
const SHORTLIST = 4;
/** Of a template with more unmatched instances than this, those of little cost are left to the call graph. */
const MAX_COLD_NAMESAKES = 20;

/**
 * Matches by demangled name where the parameters, the template arguments or the hash of a Rust symbol changed. The code
 * must be similar too, and decides between overloads.
 *
 * @example
 * ```ts
 * import { byName, bySignature, diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * console.log(diff(before, after, { matchers: [byName(), bySignature()] }).functions().top(5));
 * ```
 */
export function bySignature(): Matcher {
  return {
    name: "signature",
    *match(before, after, matched): Iterable<Match> {
      yield* sameRustPaths({ before, after });
      const lists = possiblePartners({ before, after }, matched);
      const isWanted = bySide((side) => wantedIn(side, matched));
      const words = new Map<BinaryFunction, Int32Array>();
      const wordsOf = (fn: BinaryFunction) => words.getOrInsertComputed(fn, () => wordBag(fn.symbol));
      const nameLikeness = (a: BinaryFunction, b: BinaryFunction) => dice(wordsOf(a), wordsOf(b));
      for (const { templateArguments, bar } of LEVELS) {
        const key = ({ symbol }: BinaryFunction) =>
          demangle(withoutCloneSuffix(symbol), { parameters: false, templateArguments });
        const [own, theirs] = SIDES.map((side) =>
          Map.groupBy(lists[side].filter((fn) => !matched[side].group(fn)), key)
        );
        const candidates: Candidate[] = [];
        for (const [name, olds] of own) {
          const news = theirs.get(name) ?? [];
          const nearest = (fn: BinaryFunction, others: BinaryFunction[]) =>
            best(others, SHORTLIST, (other) => nameLikeness(fn, other));
          for (const a of olds.filter(isWanted.before)) for (const b of nearest(a, news)) candidates.push([a, b]);
          for (const b of news.filter(isWanted.after)) for (const a of nearest(b, olds)) candidates.push([a, b]);
        }
        yield* selectPairs(candidates, { ...bar, bonus: (a, b) => NAME_WEIGHT * nameLikeness(a, b) ** 2 }, matched);
      }
    },
  };
}

/** A v0 symbol spells out the whole path with its generic arguments, so all that can differ is a crate's hash. */
function* sameRustPaths(lists: Record<SideName, readonly BinaryFunction[]>): Iterable<Match> {
  const [before, after] = SIDES.map((side) =>
    Map.groupBy(lists[side].filter((fn) => isRustV0(fn)), ({ name }) => name)
  );
  for (const [name, olds] of before) {
    if (olds.length === 1 && after.get(name)?.length === 1) yield { before: olds, after: after.get(name)! };
  }
}

/** Demangling every cold name would take longer than the rest of a diff, and most can be ruled out by how they start. */
function possiblePartners(
  lists: Record<SideName, readonly BinaryFunction[]>,
  matched: Matching,
): Record<SideName, BinaryFunction[]> {
  const [before, after] = SIDES.map((side) => Map.groupBy(lists[side], outerName));
  const isWanted = bySide((side) => wantedIn(side, matched));
  const kept: Record<SideName, BinaryFunction[]> = { before: [], after: [] };
  for (const [name, olds] of before) {
    const namesakes = { before: olds, after: after.get(name) ?? [] };
    if (name === undefined || namesakes.after.length === 0) continue;
    if (!SIDES.some((side) => namesakes[side].some(isWanted[side]))) continue;
    for (const side of SIDES) {
      const isCrowded = matched[side].costs && namesakes[side].length > MAX_COLD_NAMESAKES;
      for (const fn of namesakes[side]) if (!isCrowded || isWanted[side](fn)) kept[side].push(fn);
    }
  }
  return kept;
}

/** Hashes of a mangled name's identifiers and of the short codes between them, sorted. */
function wordBag(symbol: string): Int32Array {
  const hashes: number[] = [];
  for (let at = 0; at < symbol.length;) {
    let length = 0;
    let hash = 0;
    while (symbol[at] >= "0" && symbol[at] <= "9") length = length * 10 + Number(symbol[at++]);
    // Substitutions are renumbered by any change before them.
    if (length === 0 && symbol[at] === "S" && /^S[\dA-Z]{0,2}_/.test(symbol.slice(at, at + 4))) {
      at = symbol.indexOf("_", at) + 1;
    } else {
      for (const end = Math.min(at + (length || 1), symbol.length); at < end; at++) {
        hash = Math.imul(hash, 31) + symbol.charCodeAt(at) | 0;
      }
      if (length > 0 || /[a-z]/.test(symbol[at - 1])) hashes.push(hash);
    }
  }
  return Int32Array.from(new Set(hashes)).sort();
}
