import { findCounterparts } from "./counterparts.ts";
import { checkedRules, type RemapRule } from "./rules.ts";
import { symbolsOf } from "./symbol_file.ts";
import { SymbolBytes } from "./symbol_bytes.ts";

/** Which new symbol each old one has become. */
export interface SymbolMapping {
  /** From old to new, in the order of the old symbols, those that keep their name included. `remapProfile` takes it. */
  renames: ReadonlyMap<string, string>;
  /** The old symbols that have no counterpart. */
  unmatched: readonly string[];
  /** From each new symbol that is equivalent to an earlier one, and so is never chosen, to that one. */
  ambiguous: ReadonlyMap<string, string>;
}

/**
 * Finds each old symbol's equivalent under the rules among the new ones, as llvm-cxxmap does. Of several, the first is
 * taken. A name such as `file;symbol` or `symbol/1` that has no equivalent as a whole is mapped by its symbol, and
 * follows it to another file. A Rust name is mapped whatever its hashes are.
 * Either side may be a list of symbols, a `Binary` or a profile.
 *
 * @example
 * ```ts
 * import { mapSymbols } from "@hotlens/hotlens";
 *
 * const rule = { kind: "name", before: "3geo", after: "6shapes" } as const;
 * const { renames } = mapSymbols(["_ZN3geo4areaEd"], ["_ZN6shapes4areaEd"], [rule]);
 * console.log(renames.get("_ZN3geo4areaEd")); // _ZN6shapes4areaEd
 * ```
 */
export function mapSymbols(
  before: Iterable<string> | { symbolNames(): string[] },
  after: Iterable<string> | { symbolNames(): string[] },
  rules: Iterable<RemapRule>,
): SymbolMapping {
  const olds = [...symbolsOf(before)];
  const news = [...symbolsOf(after)];
  const { targets, unmatched, ambiguous } = findCounterparts(
    { program: before, symbols: SymbolBytes.of(olds) },
    { program: after, symbols: SymbolBytes.of(news) },
    checkedRules(rules),
  );
  const renames = new Map<string, string>();
  targets.forEach((target, old) => {
    if (target !== undefined) renames.set(olds[old], typeof target === "string" ? target : news[target]);
  });
  return {
    renames,
    unmatched: [...new Set(unmatched.map((old) => olds[old]))],
    ambiguous: new Map(ambiguous.entries().map(([later, first]) => [news[later], news[first]])),
  };
}
