import { EquivalenceIndex } from "./equivalence_index.ts";
import { splitProfileName, withSymbol } from "./profile_name.ts";
import type { ProgramVersion } from "./program.ts";
import { respelledNames } from "./respelled.ts";
import { canonicalizerOf, type RemapRule } from "./rules.ts";
import type { SymbolBytes } from "./symbol_bytes.ts";

/** One version of a program, with its symbols. */
export interface ListedProgram {
  program: ProgramVersion;
  symbols: SymbolBytes;
}

/** Which new symbol each old one has become. Symbols are known by their places in their lists. */
export interface Counterparts {
  /** For each old symbol: the place of a new one, a name that is not in that list as it is, or `undefined`. */
  targets: (number | string | undefined)[];
  /** The old symbols that have no counterpart. */
  unmatched: number[];
  /** From each new symbol that is equivalent to an earlier one of another name, to that one. */
  ambiguous: Map<number, number>;
}

/** The work of `mapSymbols`, which makes strings only of the symbols that have no plain equivalent. */
export function findCounterparts(
  before: ListedProgram,
  after: ListedProgram,
  rules: readonly RemapRule[],
): Counterparts {
  const olds = before.symbols;
  const canonicalizer = canonicalizerOf(rules, after.symbols.length);
  const index = new EquivalenceIndex(after.symbols, canonicalizer);
  const targets: Counterparts["targets"] = [];
  const rest = new Map<number, string>();
  for (let old = 0; old < olds.length; old++) {
    targets.push(index.equivalentOf(olds, old));
    if (targets[old] === undefined) rest.set(old, olds.name(old));
  }
  const respelled = respelledNames(
    { program: before.program, names: [...new Set(rest.values())] },
    () => ({ program: after.program, names: untakenNames(after.symbols, targets) }),
    canonicalizer,
  );
  const unmatched = [];
  for (const [old, name] of rest) {
    targets[old] = respelled.get(name) ?? index.innerEquivalent(name) ??
      (splitProfileName(name) && withSymbol(name, (symbol) => index.equivalentName(symbol)));
    if (targets[old] === undefined && !index.malformed.has(name)) unmatched.push(old);
  }
  return { targets, unmatched, ambiguous: index.ambiguous };
}

function untakenNames(symbols: SymbolBytes, targets: Counterparts["targets"]): string[] {
  const names = new Set(symbols.names());
  for (const target of targets) if (typeof target === "number") names.delete(symbols.name(target));
  return [...names];
}
