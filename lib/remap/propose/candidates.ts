import type { Node } from "../../symbols/itanium/nodes.ts";
import type { SymbolComparison } from "./comparison.ts";
import { ContextFinder, type RuleContext } from "./contexts.ts";

/** An unmatched old symbol that a rename would match with an unmatched new one. */
export interface Recovery {
  before: Node;
  after: Node;
  /** How many symbols fit the same context, on the side that has more: 1 if nothing else could have become of it. */
  crowd: number;
  hasEqualCode: boolean;
}

/** A name or type that may have been renamed to another. */
export interface RenameCandidate {
  before: Node;
  after: Node;
  recoveries: Recovery[];
  /** How many unmatched old symbols hold the old part, and how many unmatched new ones the new part. */
  unmatchedUses: [before: number, after: number];
  /** How many new symbols still hold the old part, and how many old ones held the new part already. */
  otherUses: [before: number, after: number];
}

/** From an old symbol to the new one with the same code. */
export type EqualCode = ReadonlyMap<Node, Node>;

/** A context that more symbols share, such as that of all destructors, suggests no particular pair. */
const MAX_CROWD = 6;

/** For each part, the symbols that hold it, under their contexts. */
type Uses = Map<Node, Map<RuleContext, Node>>;

/** Finds the renames that would each match some symbols which are unmatched now. */
export function findCandidates(comparison: SymbolComparison, equalCode: EqualCode): RenameCandidate[] {
  const finder = new ContextFinder(comparison);
  const sides = [comparison.before, comparison.after];
  const [before, after] = sides.map((side) => {
    const uses: Uses = new Map();
    for (const symbol of side.keys()) {
      if (comparison.isMatched(symbol)) continue;
      finder.forEach(symbol, (part, context) => uses.getOrInsertComputed(part, () => new Map()).set(context, symbol));
    }
    return uses;
  });
  const crowds = crowdsOf(before, after);
  const pairs = new Map<Node, Set<Node>>();
  const suggest = (from: Node, to: Node) => from !== to && pairs.getOrInsertComputed(from, () => new Set()).add(to);
  for (const [olds, news] of crowds.values()) {
    if (olds.length > MAX_CROWD || news.length > MAX_CROWD) continue;
    for (const from of olds) for (const to of news) suggest(from, to);
  }
  for (const [old, renamed] of equalCode) {
    const parts = new Map<RuleContext, Node>();
    finder.forEach(old, (part, context) => parts.set(context, part));
    finder.forEach(renamed, (part, context) => parts.has(context) && suggest(parts.get(context)!, part));
  }

  const [usesInOld, usesInNew] = sides.map((side) => finder.countUses(side.keys()));
  const candidate = (from: Node, to: Node): RenameCandidate => {
    const olds = before.get(from)!;
    const news = after.get(to)!;
    const recoveries = sharedKeys(olds, news).map((context): Recovery => ({
      before: olds.get(context)!,
      after: news.get(context)!,
      crowd: Math.max(...crowds.get(context)!.map((parts) => parts.length)),
      hasEqualCode: equalCode.get(olds.get(context)!) === news.get(context),
    }));
    const otherUses: RenameCandidate["otherUses"] = [usesInNew[from], usesInOld[to]];
    return { before: from, after: to, recoveries, unmatchedUses: [olds.size, news.size], otherUses };
  };
  return [...pairs].flatMap(([from, targets]) => Array.from(targets, (to) => candidate(from, to)));
}

/** For each context that both programs have, the old parts and the new ones that fill it. */
function crowdsOf(before: Uses, after: Uses): Map<RuleContext, [Node[], Node[]]> {
  const inOld = new Set<RuleContext>();
  const crowds = new Map<RuleContext, [Node[], Node[]]>();
  for (const contexts of before.values()) for (const context of contexts.keys()) inOld.add(context);
  for (const [part, contexts] of after) {
    for (const context of contexts.keys()) {
      if (inOld.has(context)) crowds.getOrInsertComputed(context, () => [[], []])[1].push(part);
    }
  }
  for (const [part, contexts] of before) for (const context of contexts.keys()) crowds.get(context)?.[0].push(part);
  return crowds;
}

function sharedKeys(a: ReadonlyMap<RuleContext, Node>, b: ReadonlyMap<RuleContext, Node>): RuleContext[] {
  return a.size <= b.size ? [...a.keys()].filter((context) => b.has(context)) : sharedKeys(b, a);
}
