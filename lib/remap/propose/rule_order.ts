import { Canonicalizer } from "../../symbols/canonicalizer.ts";
import type { RemapRule } from "../rules.ts";

/**
 * Puts rules in an order that a rule file allows, as near to the given one as it can. A rule both of whose sides are
 * part of earlier rules moves ahead of those, and is left out if no place will do.
 */
export function inValidOrder<Rule extends RemapRule>(rules: readonly Rule[]): Rule[] {
  let ordered: Rule[] = [];
  let canonicalizer = new Canonicalizer();
  for (const rule of rules) {
    if (accepts(canonicalizer, rule)) {
      ordered.push(rule);
      continue;
    }
    const moved = ordered.toSpliced(latestPlace(ordered, rule), 0, rule);
    const fresh = loaded(moved);
    if (fresh) ordered = moved;
    canonicalizer = fresh ?? loaded(ordered)!;
  }
  return ordered;
}

/** By bisection: a rule that is refused after some rules is refused after more of them. */
function latestPlace(ordered: readonly RemapRule[], rule: RemapRule): number {
  let accepted = 0;
  let refused = ordered.length;
  while (refused - accepted > 1) {
    const middle = (accepted + refused) >> 1;
    if (loaded([...ordered.slice(0, middle), rule])) accepted = middle;
    else refused = middle;
  }
  return accepted;
}

function loaded(rules: readonly RemapRule[]): Canonicalizer | undefined {
  const canonicalizer = new Canonicalizer();
  return rules.every((rule) => accepts(canonicalizer, rule)) ? canonicalizer : undefined;
}

function accepts(canonicalizer: Canonicalizer, { kind, before, after }: RemapRule): boolean {
  return canonicalizer.equate(kind, before, after) === undefined;
}
