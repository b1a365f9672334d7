import type { BinaryFunction } from "../../binary/binary_function.ts";
import { canonicalizerOf, checkedRules, type RemapRule } from "../../remap/rules.ts";
import type { Canonicalizer } from "../../symbols/canonicalizer.ts";
import { type Node, NONE } from "../../symbols/itanium/nodes.ts";
import { withoutCloneSuffix } from "../../symbols/suffix.ts";
import type { Match, Matcher } from "./matching.ts";

/**
 * Matches functions whose symbols are equivalent under remapping rules, by any alias. The clones of a function, such
 * as `.constprop.0`, join it in a family.
 *
 * @example
 * ```ts
 * import { byName, byRules, diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * const matchers = [byName(), byRules([{ kind: "name", before: "4util", after: "9integrity" }])];
 * console.log(diff(before, after, { matchers }).functions().filter((row) => row.matchedBy === "rules"));
 * ```
 */
export function byRules(rules: Iterable<RemapRule>): Matcher {
  const list = checkedRules(rules);
  // A bad rule is reported here, and not in the middle of a diff.
  canonicalizerOf(list);
  return {
    name: "rules",
    *match(before, after): Iterable<Match> {
      const canonicalizer = canonicalizerOf(list);
      const counterparts = equivalents(canonicalizer, after);
      for (const [key, old] of equivalents(canonicalizer, before)) {
        const current = counterparts.get(key);
        // Namesakes that an earlier matcher left apart are no business of the rules.
        if (!current || old.symbols.union(current.symbols).size === 1) continue;
        yield { before: old.functions, after: current.functions, absorb: true };
      }
    },
  };
}

interface Equivalents {
  functions: BinaryFunction[];
  symbols: Set<string>;
}

function equivalents(canonicalizer: Canonicalizer, functions: readonly BinaryFunction[]): Map<Node, Equivalents> {
  const classes = new Map<Node, Equivalents>();
  for (const fn of functions) {
    for (const symbol of fn.isUnnamed ? [] : fn.aliases.map(withoutCloneSuffix)) {
      const found = classes.getOrInsertComputed(
        canonicalizer.key(symbol),
        () => ({ functions: [], symbols: new Set() }),
      );
      found.functions.push(fn);
      found.symbols.add(symbol);
    }
  }
  classes.delete(NONE);
  return classes;
}
