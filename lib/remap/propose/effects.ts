import type { Node, NodeStore } from "../../symbols/itanium/nodes.ts";
import type { Choice } from "./choose.ts";
import type { SymbolComparison } from "./comparison.ts";

export type SymbolPair = readonly [before: string, after: string];

/** What the rules chosen in one round do, found by applying them. */
export interface Effects {
  /**
   * The symbols that are matched now and were not, each under the first rule that it needs. A rule that is never the
   * first has all those that need it.
   */
  recovered: Map<Choice, SymbolPair[]>;
  /** The rules that give a second counterpart to a symbol that was matched already. */
  harmful: Set<Choice>;
}

/** `previous` is the comparison that the choices were made in, and `next` has their rules too. */
export function effectsOf(choices: readonly Choice[], previous: SymbolComparison, next: SymbolComparison): Effects {
  const recovered = new Map<Choice, SymbolPair[]>();
  const helped = new Map<Choice, SymbolPair[]>();
  const harmful = new Set<Choice>();
  const choiceOf = new Map(choices.flatMap((choice) => [[choice.before, choice], [choice.after, choice]]));
  for (const [key, symbols] of previous.before) {
    const counterpart = next.after.get(next.key(symbols[0]))?.find((symbol) => previous.key(symbol) !== key);
    if (counterpart === undefined) continue;
    const pairs = symbols.map((symbol) => [symbol, counterpart] as const);
    causesOf(previous.nodes, choiceOf, key, previous.key(counterpart)).forEach((cause, i) => {
      if (previous.isMatched(key)) harmful.add(cause);
      else (i === 0 ? recovered : helped).getOrInsert(cause, []).push(...pairs);
    });
  }
  return { recovered: new Map([...helped, ...recovered]), harmful };
}

/** The rules that make two trees equivalent are found by walking both to where they differ. */
function causesOf(nodes: NodeStore, choiceOf: ReadonlyMap<Node, Choice>, a: Node, b: Node): Choice[] {
  const causes = new Set<Choice | undefined>();
  const pairs = new Map([[a, b]]);
  for (const [left, right] of pairs) {
    if (left === right) continue;
    if (choiceOf.has(left) && choiceOf.get(left) === choiceOf.get(right)) causes.add(choiceOf.get(left));
    else if (nodes.tag(left) === nodes.tag(right)) {
      pairs.getOrInsert(nodes.first(left), nodes.first(right));
      pairs.getOrInsert(nodes.second(left), nodes.second(right));
    } else {
      // Where rules are nested, the trees have different shapes above the place.
      for (const part of [...nodes.subtrees(left), ...nodes.subtrees(right)]) causes.add(choiceOf.get(part));
    }
  }
  return [...causes].filter((cause) => cause !== undefined);
}
