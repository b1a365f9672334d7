import type { BinaryFunction } from "../binary/binary_function.ts";
import { demangle } from "../symbols/demangle.ts";
import { withoutCloneSuffix } from "../symbols/suffix.ts";
import { type Bar, type Candidate, contest, isWanted, T } from "./contest.ts";
import { best } from "./shortlist.ts";
import { type Match, type Matcher, type Matching, type SideName, SIDES } from "./matching.ts";
import { dice } from "./tokens.ts";

/** The less of the name is kept, the more the code has to show. */
const LEVELS: readonly { templateArguments: boolean; bar: Bar }[] = [
  { templateArguments: true, bar: { code: 0.1, score: 0.1, margin: 0.05 } },
  { templateArguments: false, bar: { code: T("SC", 0.3), score: T("SS", 0.7), margin: 0.03 } },
];
/** Among the many instances of a template, only this many with the nearest names are compared with each. */
const SHORTLIST = 4;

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
      const lists = possiblePartners({ before, after }, matched), words = new Map<BinaryFunction, Int32Array>();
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
          for (const a of olds) {
            if (isWanted(a, "before", matched)) { for (const b of nearest(a, news)) candidates.push([a, b]); }
          }
          for (const b of news) {
            if (isWanted(b, "after", matched)) { for (const a of nearest(b, olds)) candidates.push([a, b]); }
          }
        }
        yield* contest(candidates, { ...bar, bonus: (a, b) => T("SN", 0.5) * nameLikeness(a, b) ** 2 }, matched);
      }
    },
  };
}

/** Demangling every cold name would take longer than the rest of a diff, and most can be ruled out by how they start. */
function possiblePartners(
  lists: Record<SideName, readonly BinaryFunction[]>,
  matched: Matching,
): Record<SideName, BinaryFunction[]> {
  const [before, after] = SIDES.map((side) => Map.groupBy(lists[side], ({ symbol }) => outerName(symbol)));
  const kept = { before: [] as BinaryFunction[], after: [] as BinaryFunction[] };
  for (const [name, olds] of before) {
    const news = after.get(name);
    if (name === undefined || !news) continue;
    const wanted = {
      before: olds.filter((fn) => isWanted(fn, "before", matched)),
      after: news.filter((fn) => isWanted(fn, "after", matched)),
    };
    for (const fn of wanted.after.length > 0 ? olds : wanted.before) kept.before.push(fn);
    for (const fn of wanted.before.length > 0 ? news : wanted.after) kept.after.push(fn);
  }
  return kept;
}

/** The identifiers that open a mangled name, up to its first template arguments; nothing if it is not mangled. */
function outerName(symbol: string): string | undefined {
  const opening = /^_Z(Z?N?[rVKRO]*(St)?L?)|^_R/.exec(symbol);
  if (!opening) return undefined;
  let name = "";
  for (let at = opening[0].length, digits; (digits = /^L?(\d+)/.exec(symbol.slice(at, at + 6)));) {
    const start = at + digits[0].length, part = symbol.slice(start, at = start + Number(digits[1]));
    if (!/^h[\da-f]{16}$/.test(part)) name += `${part}:`;
    if (!opening[0].includes("N")) break;
  }
  return name;
}

/** Hashes of a mangled name's identifiers and of the short codes between them, sorted. */
function wordBag(symbol: string): Int32Array {
  const hashes: number[] = [];
  for (let at = 0; at < symbol.length;) {
    let length = 0, hash = 0;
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
