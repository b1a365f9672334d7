/**
 * Finds renames that never occur alone, as when every function of a namespace takes a type that was renamed with it.
 * Symbols are joined on their outline: what is left when the identifiers that only one program has are blanked out.
 */
import { hashText } from "../../io/hash.ts";
import { mangleIdentifier } from "../../symbols/itanium/mangle.ts";
import { hashOf, Kind, type Node, type NodeStore } from "../../symbols/itanium/nodes.ts";
import type { Choice } from "./choose.ts";
import type { SymbolComparison } from "./comparison.ts";
import { ContextFinder } from "./contexts.ts";
import { isStandardLibrary, lastName } from "./declared_name.ts";

/** For the old program and the new one, a hash of the control flow of each symbol for which that is known. */
export type Shapes = readonly ReadonlyMap<string, string>[];

/** An identifier's rename needs this many functions that show it, and this share of the symbols that hold it. */
const MIN_WITNESSES = 2;
const MIN_COVERAGE = 0.5;
/**
 * What renames need that explain every symbol which holds them. One of the program's own functions counts 1 if it keeps
 * its name, and 1 if it keeps its control flow. Any other adds little, and all of those together less than 1.
 */
const MIN_EVIDENCE = 1.5;
const WEAK_EVIDENCE = 0.25;
const MAX_WEAK_EVIDENCE = 0.75;
/** Each pass may tell apart symbols by the renames that the last one found. */
const MAX_PASSES = 4;

/** An old symbol and a new one that can have become only each other. */
interface Witness {
  renames: Map<Node, Node>;
  isOwn: boolean;
  keepsName: boolean;
  keepsShape: boolean;
}

/** The rules of a refactor that did nothing but rename, so that every symbol has its counterpart; or none. */
export function chooseRefactorRules(comparison: SymbolComparison, shapes: Shapes): Choice[] {
  const [olds, news] = [comparison.before, comparison.after];
  if (olds.size !== news.size) return [];
  const { witnesses, uses } = findWitnesses(comparison, shapes);
  const unmatched = olds.keys().filter((key) => !news.has(key)).toArray().length;
  const renames = consistentRenames(witnesses);
  const keepsShapes = shapes.length > 0 &&
    String([...shapes[0].values()].sort()) === String([...shapes[1].values()].sort());
  const isRefactor = witnesses.length === unmatched && explainAll(witnesses, renames, uses) &&
    (keepsShapes || evidence(witnesses) >= MIN_EVIDENCE);
  return isRefactor ? choicesFor(comparison.nodes, renames) : [];
}

/** The rules for renames that several functions show, or that leave nothing unexplained which holds their names. */
export function chooseJointRules(comparison: SymbolComparison, shapes: Shapes): Choice[] {
  const { witnesses, uses } = findWitnesses(comparison, shapes);
  const consistent = consistentRenames(witnesses);
  const chosen = new Map<Node, Node>();
  for (const cluster of clustersOf(witnesses)) {
    if (evidence(cluster) < MIN_EVIDENCE || !explainAll(cluster, consistent, uses)) continue;
    for (const { renames } of cluster) renames.forEach((to, from) => chosen.set(from, to));
  }
  const strong = witnesses.filter(({ renames, isOwn, keepsName }) => renames.size > 1 && isOwn && keepsName);
  for (const [from, shown] of Map.groupBy(strong.flatMap(({ renames }) => [...renames]), ([from]) => from)) {
    const [[, to]] = shown;
    const needed = Math.max(MIN_WITNESSES, MIN_COVERAGE * Math.max(uses[0][from], uses[1][to]));
    if (shown.length >= needed && shown.every(([, other]) => other === to)) chosen.set(from, to);
  }
  return choicesFor(comparison.nodes, chosen);
}

/** `uses` has, for each program and node, the number of unmatched symbols that hold it. */
function findWitnesses(comparison: SymbolComparison, shapes: Shapes): { witnesses: Witness[]; uses: Int32Array[] } {
  const { nodes } = comparison;
  const finder = new ContextFinder(comparison);
  const sides = [comparison.before, comparison.after];
  const [usesInOld, usesInNew] = sides.map((side) => finder.countUses(side.keys()));
  const shapeOf = (side: number, key: Node) => shapes[side]?.get(sides[side].get(key)![0]);
  let open = sides.map((side) => side.keys().filter((key) => !comparison.isMatched(key)).toArray());
  const uses = open.map((keys) => finder.countUses(keys));
  const witnesses: Witness[] = [];

  const join = (isBlank: (identifier: Node) => boolean, byShape: boolean) => {
    const outlines = outlinesOf(nodes, consistentRenames(witnesses), isBlank);
    const [olds, news] = open.map((keys, side) =>
      Map.groupBy(keys, (key) => hashOf(outlines[key], byShape ? hashText(shapeOf(side, key) ?? "") : 0, 0))
    );
    const paired = new Set<Node>();
    for (const [outline, [old, ...others]] of olds) {
      const [renamed, ...rivals] = news.get(outline) ?? [];
      if (renamed === undefined || others.length + rivals.length > 0) continue;
      const name = lastName(nodes, old);
      paired.add(old).add(renamed);
      witnesses.push({
        renames: differences(nodes, old, renamed),
        isOwn: !isStandardLibrary(nodes, old),
        keepsName: nodes.kind(name) === Kind.Identifier && name === lastName(nodes, renamed),
        keepsShape: shapeOf(0, old) !== undefined && shapeOf(0, old) === shapeOf(1, renamed),
      });
    }
    open = open.map((keys) => keys.filter((key) => !paired.has(key)));
    return paired.size > 0;
  };
  const isOneSided = (identifier: Node) => (usesInOld[identifier] > 0) !== (usesInNew[identifier] > 0);
  if (shapes.length > 0) {
    // The last resort is for a name that other symbols have too, as `insert` and `Node` may be.
    for (let pass = 0; pass < MAX_PASSES && (join(isOneSided, true) || join(() => true, true));) pass++;
  }
  for (let pass = 0; pass < MAX_PASSES && join(isOneSided, false);) pass++;
  return { witnesses, uses };
}

/** A hash for each node, in which blank identifiers are all alike, and the two sides of a known rename are. */
function outlinesOf(
  nodes: NodeStore,
  known: ReadonlyMap<Node, Node>,
  isBlank: (identifier: Node) => boolean,
): Int32Array {
  const targets = new Set(known.values());
  const outlines = new Int32Array(nodes.size);
  for (let node = 1; node < nodes.size; node++) {
    if (nodes.kind(node) !== Kind.Identifier) {
      outlines[node] = hashOf(nodes.tag(node), outlines[nodes.first(node)], outlines[nodes.second(node)]);
    } else if (isBlank(node) && !known.has(node) && !targets.has(node)) outlines[node] = 1;
    else outlines[node] = hashOf(nodes.tag(known.get(node) ?? node), 0, 0);
  }
  return outlines;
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

/** The renames that no witness contradicts, with another new name or another old one. */
function consistentRenames(witnesses: readonly Witness[]): Map<Node, Node> {
  const all = witnesses.flatMap(({ renames }) => [...renames]);
  const forward = new Map(all);
  const backward = new Map(all.map(([from, to]) => [to, from]));
  const contradicted = new Set(
    all.filter(([from, to]) => forward.get(from) !== to || backward.get(to) !== from).flat(),
  );
  return new Map(forward.entries().filter(([from, to]) => !contradicted.has(from) && !contradicted.has(to)));
}

/** Sets of witnesses that share no rename with each other. */
function clustersOf(witnesses: readonly Witness[]): Witness[][] {
  const showing = new Map<Node, Witness[]>();
  for (const witness of witnesses) {
    for (const from of witness.renames.keys()) showing.getOrInsert(from, []).push(witness);
  }
  return witnesses.map((first) => {
    const cluster = new Set<Witness>();
    const names = new Set(first.renames.keys());
    for (const from of names) {
      for (const witness of showing.get(from) ?? []) {
        if (!cluster.has(witness)) { for (const other of witness.renames.keys()) names.add(other); }
        cluster.add(witness);
      }
      showing.delete(from);
    }
    return [...cluster];
  }).filter((cluster) => cluster.length > 0);
}

/** Whether the witnesses agree, and are all the unmatched symbols that hold the names which they change. */
function explainAll(witnesses: readonly Witness[], consistent: ReadonlyMap<Node, Node>, uses: Int32Array[]): boolean {
  const shown = Map.groupBy(witnesses.flatMap(({ renames }) => [...renames.keys()]), (from) => from);
  return shown.entries().every(([from, { length }]) =>
    consistent.has(from) && length >= Math.min(uses[0][from], uses[1][consistent.get(from)!])
  );
}

function evidence(witnesses: readonly Witness[]): number {
  const strengths = witnesses.map(({ isOwn, keepsName, keepsShape }) =>
    isOwn ? Number(keepsName) + Number(keepsShape) : 0
  );
  const weak = WEAK_EVIDENCE * strengths.filter((strength) => strength === 0).length;
  return strengths.reduce((sum, strength) => sum + strength, Math.min(weak, MAX_WEAK_EVIDENCE));
}

function choicesFor(nodes: NodeStore, renames: ReadonlyMap<Node, Node>): Choice[] {
  return [...renames].flatMap(([before, after]): Choice[] => {
    const [from, to] = [before, after].map((node) => mangleIdentifier(nodes.text(node)));
    return /\s/.test(from + to) ? [] : [{ rule: { kind: "name", before: from, after: to }, before, after }];
  });
}
