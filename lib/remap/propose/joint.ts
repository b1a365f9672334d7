import { mangleIdentifier } from "../../symbols/itanium/mangle.ts";
import { hashOf, Kind, type Node, type NodeStore } from "../../symbols/itanium/nodes.ts";
import type { Choice } from "./choose.ts";
import type { SymbolComparison } from "./comparison.ts";
import { ContextFinder } from "./contexts.ts";
import { isStandardLibrary, lastName } from "./declared_name.ts";

/** An identifier's rename needs this many functions that show it, and this share of the symbols that hold it. */
const MIN_WITNESSES = 2;
const MIN_COVERAGE = 0.5;

/**
 * Finds renames that never occur alone, as when every function of a namespace takes a type that was renamed with it.
 * Symbols are joined on what is left when all the identifiers that only one program has are blanked out.
 */
export function chooseJointRules(comparison: SymbolComparison): Choice[] {
  const { nodes } = comparison;
  const finder = new ContextFinder(comparison);
  const sides = [comparison.before, comparison.after];
  const [usesInOld, usesInNew] = sides.map((side) => finder.countUses(side.keys()));
  const outlines = new Int32Array(nodes.size);
  for (let node = 1; node < nodes.size; node++) {
    const isBlank = nodes.kind(node) === Kind.Identifier && (usesInOld[node] > 0) !== (usesInNew[node] > 0);
    outlines[node] = isBlank ? 1 : hashOf(nodes.tag(node), outlines[nodes.first(node)], outlines[nodes.second(node)]);
  }
  const [olds, news] = sides.map((side) =>
    Map.groupBy(side.keys().filter((key) => !comparison.isMatched(key)), (key) => outlines[key])
  );

  const witnesses = new Map<Node, Node[]>();
  for (const [outline, [old, ...others]] of olds) {
    const [renamed, ...rivals] = news.get(outline) ?? [];
    if (renamed === undefined || others.length + rivals.length > 0 || isStandardLibrary(nodes, old)) continue;
    const name = lastName(nodes, old);
    if (nodes.kind(name) !== Kind.Identifier || name !== lastName(nodes, renamed)) continue;
    const renames = differences(nodes, old, renamed);
    if (renames.size > 1) renames.forEach((to, from) => witnesses.getOrInsert(from, []).push(to));
  }
  return [...witnesses].flatMap(([before, [after, ...more]]): Choice[] => {
    const needed = Math.max(MIN_WITNESSES, MIN_COVERAGE * Math.max(usesInOld[before], usesInNew[after]));
    if (1 + more.length < needed || more.some((other) => other !== after)) return [];
    const [from, to] = [before, after].map((node) => mangleIdentifier(nodes.text(node)));
    return /\s/.test(from + to) ? [] : [{ rule: { kind: "name", before: from, after: to }, before, after }];
  });
}

/** The identifiers that stand in the same places of two trees with one outline, and differ. */
function differences(nodes: NodeStore, a: Node, b: Node): Map<Node, Node> {
  const pairs = new Map([[a, b]]);
  for (const [left, right] of pairs) {
    if (nodes.first(left) !== nodes.first(right)) pairs.getOrInsert(nodes.first(left), nodes.first(right));
    if (nodes.second(left) !== nodes.second(right)) pairs.getOrInsert(nodes.second(left), nodes.second(right));
  }
  return new Map(pairs.entries().filter((pair) => pair.every((node) => nodes.kind(node) === Kind.Identifier)));
}
