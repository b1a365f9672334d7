import { Kind, type Node, NONE } from "../symbols/itanium/nodes.ts";
import { splitProfileName, withSymbol } from "./profile_name.ts";
import { respelledNames } from "./respelled.ts";
import { canonicalizerOf, checkedRules, type RemapRule } from "./rules.ts";
import { symbolsOf } from "./symbol_file.ts";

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
  const canonicalizer = canonicalizerOf(checkedRules(rules), olds.length + news.length);
  // Keys are too sparse for an array, as most nodes are parts.
  const firstOfKey = new Map<Node, string>();
  const firstLike = (symbol: string, key: Node) => key === NONE ? symbol : firstOfKey.getOrInsert(key, symbol);
  // Most old symbols are among the new ones, and need not be parsed again.
  const keysOfNew = new Map<string, Node>();
  const ambiguous = new Map<string, string>();
  const inner = [];
  for (const symbol of news) {
    const key = canonicalizer.key(symbol);
    const first = firstLike(symbol, key);
    keysOfNew.set(symbol, key);
    if (first !== symbol) ambiguous.set(symbol, first);
    const parts = canonicalizer.nodes.kind(key) === Kind.Function ? undefined : splitProfileName(symbol);
    if (parts) inner.push(parts.symbol);
  }
  const keyOf = (symbol: string) => keysOfNew.get(symbol) ?? canonicalizer.key(symbol);
  const keys = olds.map(keyOf);
  const counterparts = keys.map((key) => firstOfKey.get(key));
  const respelled = respelledNames(
    { program: before, names: [...new Set(olds.filter((_, i) => counterparts[i] === undefined))] },
    () => {
      const taken = new Set(counterparts);
      return { program: after, names: keysOfNew.keys().filter((name) => !taken.has(name)).toArray() };
    },
    canonicalizer,
  );
  for (const symbol of inner) firstLike(symbol, canonicalizer.key(symbol));
  const equivalent = (symbol: string) => firstOfKey.get(keyOf(symbol));
  const renames = new Map<string, string>();
  const unmatched = new Set<string>();
  olds.forEach((name, i) => {
    const renamed = counterparts[i] ?? respelled.get(name) ?? firstOfKey.get(keys[i]) ??
      (splitProfileName(name) && withSymbol(name, equivalent));
    if (renamed !== undefined) renames.set(name, renamed);
    else if (!keysOfNew.has(name)) unmatched.add(name);
  });
  return { renames, unmatched: [...unmatched], ambiguous };
}
