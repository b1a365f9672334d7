import type { Node } from "../../symbols/itanium/nodes.ts";
import type { Choice } from "./choose.ts";
import type { Comparison } from "./comparison.ts";

export type SymbolPair = readonly [before: string, after: string];

/** What the rules chosen in one round do, found by applying them. */
export interface Effects {
  /** The symbols that are matched now and were not, each under one rule that it needs. */
  recovered: Map<Choice, SymbolPair[]>;
  /** The rules that take a symbol which was matched already away from its counterpart. */
  harmful: Set<Choice>;
}

/** `previous` is the comparison that the choices were made in, and `next` has their rules too. */
export function effectsOf(choices: readonly Choice[], previous: Comparison, next: Comparison): Effects {
  const effects: Effects = { recovered: new Map(), harmful: new Set() };
  for (const [key, symbols] of previous.before) {
    const counterpart = next.after.get(next.key(symbols[0]))?.[0];
    if (counterpart === undefined || previous.key(counterpart) === key) continue;
    const cause = causeOf(choices, previous, key, previous.key(counterpart));
    if (!cause) continue;
    if (previous.isMatched(key)) effects.harmful.add(cause);
    else effects.recovered.getOrInsert(cause, []).push(...symbols.map((symbol) => [symbol, counterpart] as const));
  }
  return effects;
}

/** A rule that makes two trees equivalent is found where they first differ, at the deepest place that it fits. */
function causeOf(choices: readonly Choice[], { nodes }: Comparison, a: Node, b: Node): Choice | undefined {
  let cause;
  for (;;) {
    cause = choices.find(({ before, after }) => (before === a && after === b) || (before === b && after === a)) ??
      cause;
    if (nodes.kind(a) !== nodes.kind(b) || nodes.detail(a) !== nodes.detail(b)) break;
    [a, b] = nodes.first(a) === nodes.first(b) ? [nodes.second(a), nodes.second(b)] : [nodes.first(a), nodes.first(b)];
  }
  // Where rules are nested, the trees may have different shapes above the place.
  const parts = cause ? [] : [...nodes.subtrees(a), ...nodes.subtrees(b)];
  return cause ?? choices.find(({ before, after }) => parts.includes(before) || parts.includes(after));
}
