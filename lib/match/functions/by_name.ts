import type { Binary } from "../../binary/binary.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { CodeSymbol } from "../../binary/fragments.ts";
import { type BySide, otherSide, SIDES } from "../../stats/sides.ts";
import { withoutCloneSuffix } from "../../symbols/suffix.ts";
import type { Match, Matcher, Matching, MatchingSide } from "./matching.ts";
import { pairNamesakes, referenceHash } from "./namesakes.ts";
import { mayBeNumbered, renumberedSets } from "./numbered_names.ts";
import type { Candidate } from "./select_pairs.ts";

/**
 * Matches functions that share a symbol, by any alias. Locals with one name are told apart by their source file, then
 * by their code, and so are lambdas and others that a compiler numbers. Functions that a linker folded into one on
 * either side become a family.
 *
 * @example
 * ```ts
 * import { byName, diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * console.log(diff(before, after, { matchers: [byName()] }).functions().top(5));
 * ```
 */
export function byName(): Matcher {
  return {
    name: "name",
    *match(before, after, matched): Iterable<Match> {
      if (isSameBuild(matched)) {
        const partners = new Map(after.map((fn) => [fn.id, fn]));
        for (const fn of before) if (partners.has(fn.id)) yield { before: [fn], after: [partners.get(fn.id)!] };
        return;
      }
      const sides = { before: new NamedSide(matched.before, before), after: new NamedSide(matched.after, after) };
      yield* matchRenumbered({ before, after }, sides, matched);
      const oldSymbols = matched.before.binary.symbols;
      const newSymbols = matched.after.binary.symbols;
      for (let id = 0; id < oldSymbols.names.size; id++) {
        const currentId = newSymbols.names.findFrom(oldSymbols.names, id);
        if (currentId < 0) continue;
        const old = sides.before.soleEntry(id);
        const current = sides.after.soleEntry(currentId);
        if (old && current && oldSymbols.fileOf(id) === newSymbols.fileOf(currentId)) {
          yield { before: [old], after: [current], absorb: true };
          continue;
        }
        for (const [a, b] of pairSymbols(sides, sides.before.entries(id), sides.after.entries(currentId), matched)) {
          yield { before: [a], after: [b], absorb: true };
        }
      }
    },
  };
}

/** Then even the names that are made up from addresses agree. */
function isSameBuild({ before: { binary: old }, after: { binary: current } }: Matching): boolean {
  if (old === current) return true;
  return old.buildId !== null && old.buildId === current.buildId && old.all.length === current.all.length &&
    old.all.every((fn, id) => fn.start === current.all[id].start && fn.symbol === current.all[id].symbol);
}

function* matchRenumbered(
  functions: BySide<readonly BinaryFunction[]>,
  sides: BySide<NamedSide>,
  matched: Matching,
): Iterable<Match> {
  const sets = renumberedSets(functions, matched, (fn, side) => {
    const { symbols, all } = sides[otherSide(side)].binary;
    return symbols.named(symbols.names.find(fn.symbol)).some(({ fragment }) => {
      const other = all[fragment.owner];
      return other.codeHash === fn.codeHash && referenceHash(other) === referenceHash(fn);
    });
  });
  for (const open of sets) {
    if (open.before.length === 1 && open.after.length === 1 && open.before[0].symbol === open.after[0].symbol) continue;
    for (const side of SIDES) for (const fn of open[side]) sides[side].distrust(fn);
    for (const [a, b] of pairNamesakes(open, matched)) {
      // Clones whose numbers differ are left to become a family.
      if (a.symbol === b.symbol || withoutCloneSuffix(a.symbol) === a.symbol) yield { before: [a], after: [b] };
    }
  }
}

class NamedSide {
  readonly binary: Binary;
  readonly #costs: MatchingSide["costs"];
  readonly #isOpen: Uint8Array;
  readonly #hasDistrusted: Uint8Array;
  readonly #distrusted = new Set<CodeSymbol>();

  constructor({ binary, costs }: MatchingSide, unmatched: readonly BinaryFunction[]) {
    this.#costs = costs;
    this.binary = binary;
    this.#isOpen = new Uint8Array(binary.all.length);
    this.#hasDistrusted = new Uint8Array(binary.all.length);
    for (const fn of unmatched) this.#isOpen[fn.id] = Number(!fn.isUnnamed);
  }

  owner({ fragment }: CodeSymbol): BinaryFunction {
    return this.binary.all[fragment.owner];
  }

  /** Keeps a function's numbered names from matching anything. */
  distrust({ id, fragments: [{ symbols }] }: BinaryFunction): void {
    this.#hasDistrusted[id] = 1;
    const { names } = this.binary.symbols;
    for (const symbol of symbols) if (mayBeNumbered(names.name(symbol.nameId))) this.#distrusted.add(symbol);
  }

  /** The usual case of `entries`, without its objects: the unmatched function that alone has a name. */
  soleEntry(nameId: number): BinaryFunction | undefined {
    const fragment = this.binary.symbols.soleFragment(nameId);
    if (!fragment || !this.#isOpen[fragment.owner] || this.#hasDistrusted[fragment.owner]) return undefined;
    const fn = this.binary.all[fragment.owner];
    return fn.start === fragment.address ? fn : undefined;
  }

  /** The symbols with a name that are at the entry of an unmatched function. */
  entries(nameId: number): readonly CodeSymbol[] {
    return this.binary.symbols.named(nameId).filter((symbol) => this.#isOpenEntry(symbol));
  }

  #isOpenEntry(symbol: CodeSymbol): boolean {
    return this.#isOpen[symbol.fragment.owner] === 1 && symbol.address === this.owner(symbol).start &&
      !this.#distrusted.has(symbol);
  }

  matters(symbol: CodeSymbol): boolean {
    return this.#costs?.cost(this.owner(symbol)) !== 0;
  }
}

/** Pairs the functions of the symbols that have one name. */
function pairSymbols(
  { before: old, after: current }: BySide<NamedSide>,
  before: readonly CodeSymbol[],
  after: readonly CodeSymbol[],
  matched: Matching,
): Candidate[] {
  if (before.length === 1 && after.length === 1 && before[0].file === after[0].file) {
    return [[old.owner(before[0]), current.owner(after[0])]];
  }
  // Decoding is spent only on namesakes of which one ran.
  const matters = before.some((symbol) => old.matters(symbol)) || after.some((symbol) => current.matters(symbol));
  const pairs: Candidate[] = [];
  const pairBy = (key: (symbol: CodeSymbol, side: NamedSide) => unknown) => {
    const candidates = Map.groupBy(after, (symbol) => key(symbol, current));
    for (const [value, symbols] of Map.groupBy(before, (symbol) => key(symbol, old))) {
      const own = symbols.map((symbol) => old.owner(symbol));
      const theirs = candidates.get(value)?.map((symbol) => current.owner(symbol)) ?? [];
      if (matters && own.length * theirs.length > 1) {
        for (const pair of pairNamesakes({ before: own, after: theirs }, matched)) pairs.push(pair);
      } else if (own.length === theirs.length) own.forEach((fn, i) => pairs.push([fn, theirs[i]]));
    }
    const [olds, news] = [0, 1].map((side) => new Set(pairs.map((pair) => pair[side])));
    before = before.filter((symbol) => !olds.has(old.owner(symbol)));
    after = after.filter((symbol) => !news.has(current.owner(symbol)));
  };
  pairBy(({ file }) => file);
  pairBy((symbol, side) => matters ? side.owner(symbol).codeHash : side.owner(symbol).size);
  if (before.length !== 1 || after.length !== 1) return pairs;
  // Its file was renamed, or it became global or local. If both files are in both builds, these are two functions.
  const [a] = before;
  const [b] = after;
  const areTwo = a.file && b.file && current.binary.symbols.files.has(a.file) && old.binary.symbols.files.has(b.file);
  return areTwo ? pairs : [...pairs, [old.owner(a), current.owner(b)]];
}
