import type { Binary } from "../../binary/binary.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { CodeSymbol } from "../../binary/fragments.ts";
import type { Match, Matcher, MatchingSide } from "./matching.ts";

/**
 * Matches functions that share a symbol, by any alias. Locals with one name are told apart by their source file, and
 * functions that a linker folded into one on either side become a family.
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
      const old = new NamedSide(matched.before, before);
      const current = new NamedSide(matched.after, after);
      const { names } = old.binary.symbols;
      const currentNames = current.binary.symbols.names;
      for (let id = 0; id < names.size; id++) {
        const currentId = currentNames.findBytes(names.pool, names.start(id), names.end(id));
        if (currentId < 0) continue;
        for (const [a, b] of pairNamesakes(old, old.entries(id), current, current.entries(currentId))) {
          yield { before: [old.owner(a)], after: [current.owner(b)], absorb: true };
        }
      }
    },
  };
}

class NamedSide {
  readonly binary: Binary;
  readonly #costs: MatchingSide["costs"];
  readonly #isOpen: Uint8Array;

  constructor({ binary, costs }: MatchingSide, unmatched: readonly BinaryFunction[]) {
    this.#costs = costs;
    this.binary = binary;
    this.#isOpen = new Uint8Array(binary.all.length);
    for (const fn of unmatched) this.#isOpen[fn.id] = Number(!fn.isUnnamed);
  }

  owner({ fragment }: CodeSymbol): BinaryFunction {
    return this.binary.all[fragment!.owner];
  }

  /** The symbols with a name that are at the entry of an unmatched function. */
  entries(nameId: number): readonly CodeSymbol[] {
    const symbols = this.binary.symbols.named(nameId);
    return symbols.length === 1 && this.#isOpenEntry(symbols[0])
      ? symbols
      : symbols.filter((symbol) => this.#isOpenEntry(symbol));
  }

  #isOpenEntry(symbol: CodeSymbol): boolean {
    return this.#isOpen[symbol.fragment!.owner] === 1 && symbol.address === this.owner(symbol).start;
  }

  matters(symbol: CodeSymbol): boolean {
    return this.#costs?.cost(this.owner(symbol)) !== 0;
  }

  hasFile(file: string): boolean {
    return this.binary.symbols.files.has(file);
  }
}

type NamesakePair = [CodeSymbol, CodeSymbol];

function pairNamesakes(
  old: NamedSide,
  before: readonly CodeSymbol[],
  current: NamedSide,
  after: readonly CodeSymbol[],
): NamesakePair[] {
  if (before.length === 1 && after.length === 1 && before[0].file === after[0].file) return [[before[0], after[0]]];
  const pairs: NamesakePair[] = [];
  const pairBy = (key: (symbol: CodeSymbol, side: NamedSide) => unknown) => {
    const candidates = Map.groupBy(after, (symbol) => key(symbol, current));
    const taken = new Set<CodeSymbol>();
    for (const [value, own] of Map.groupBy(before, (symbol) => key(symbol, old))) {
      // Namesakes that are alike in all this keep their link order.
      const theirs = candidates.get(value);
      if (theirs?.length !== own.length) continue;
      own.forEach((symbol, i) => {
        pairs.push([symbol, theirs[i]]);
        taken.add(symbol).add(theirs[i]);
      });
    }
    before = before.filter((symbol) => !taken.has(symbol));
    after = after.filter((symbol) => !taken.has(symbol));
    return before.length > 0 && after.length > 0;
  };
  const isUnique = (symbols: readonly CodeSymbol[]) => new Set(symbols.map(({ file }) => file)).size === symbols.length;
  // Decoding is spent only on namesakes of which one ran.
  const matters = before.some((symbol) => old.matters(symbol)) || after.some((symbol) => current.matters(symbol));
  const code = (symbol: CodeSymbol, side: NamedSide) => matters ? side.owner(symbol).codeHash : side.owner(symbol).size;
  const remain = before.length > 0 && after.length > 0 &&
    ((isUnique(before) && isUnique(after)) || pairBy((symbol, side) => `${code(symbol, side)} ${symbol.file}`)) &&
    pairBy(({ file }) => file) && pairBy(code);
  if (!remain || before.length > 1 || after.length > 1) return pairs;
  // Its file was renamed, or it became global or local. If both files are in both builds, these are two functions.
  const [a] = before;
  const [b] = after;
  return a.file && b.file && current.hasFile(a.file) && old.hasFile(b.file) ? pairs : [...pairs, [a, b]];
}
