import type { Count } from "../../io/count.ts";
import { addWrapping, CountDistribution, type ProfileSummary, type Thresholds } from "../contract/summary.ts";
import { NONE } from "./node_store.ts";
import { DUPLICATED_INTO_BASE, INLINEE, LINE, type SampleTree } from "./sample_tree.ts";
import { TreeCopier } from "./tree_copier.ts";

/** How the samples of a profile are distributed over its lines. Binary files store this for the compiler. */
export type SampleTotals = Omit<ProfileSummary, keyof Thresholds>;

export function computeTotals(given: SampleTree): SampleTotals {
  const tree = given.traits.contextSensitive ? withoutContexts(given) : given;
  const distribution = new CountDistribution();
  const addLines = (body: number) => {
    for (let node = tree.first(body); node !== NONE; node = tree.next(node)) {
      const kind = tree.kind(node);
      if (kind === LINE) distribution.add(tree.count(node));
      else if (kind === INLINEE && !((tree.attributes.get(node) ?? 0) & DUPLICATED_INTO_BASE)) addLines(node);
    }
  };
  const functions = tree.functionsAsAdded();
  functions.forEach(addLines);
  return {
    total: distribution.total,
    maxCount: distribution.max,
    maxFunctionCount: functions.map((fn) => tree.head(fn)).reduce((max, head) => head > max ? head : max, 0),
    counts: distribution.length,
    functions: functions.length,
    cutoffs: distribution.detailed(),
  };
}

/** Adds up all contexts of each function. */
export function withoutContexts(tree: SampleTree): SampleTree {
  const flat = tree.emptyCopy();
  const copier = new TreeCopier(tree, flat);
  flat.traits.contextSensitive = false;
  for (const fn of tree.functions()) copier.addBody(fn, copier.place(fn, []), false);
  return flat;
}

/** Of the lines of a body and of all its inlinees. */
export interface LineStatistics {
  sum: Count;
  max: Count;
  /** How many reach the hot threshold. */
  hot: number;
}

export function lineStatistics(
  tree: SampleTree,
  body: number,
  hotThreshold: Count,
  found: LineStatistics = { sum: 0, max: 0, hot: 0 },
): LineStatistics {
  for (let node = tree.first(body); node !== NONE; node = tree.next(node)) {
    if (tree.kind(node) === INLINEE) lineStatistics(tree, node, hotThreshold, found);
    if (tree.kind(node) !== LINE) continue;
    const count = tree.count(node);
    found.sum = addWrapping(found.sum, count);
    if (count > found.max) found.max = count;
    if (count >= hotThreshold) found.hot++;
  }
  return found;
}

/** How often a body was entered, as the compiler guesses it from the first location. The tree must be sorted. */
export function entryEstimate(tree: SampleTree, body: number): Count {
  if (tree.traits.contextSensitive && tree.head(body) !== 0) return tree.head(body);
  const first = tree.first(body);
  const inlinees = tree.children(body, INLINEE);
  const startsWithLine = first !== NONE && tree.kind(first) === LINE &&
    (inlinees.length === 0 || tree.compareLocations(first, inlinees[0]) < 0);
  const count = startsWithLine ? tree.count(first) : inlinees
    .filter((inlinee) => tree.compareLocations(inlinee, inlinees[0]) === 0)
    .reduce((sum: Count, inlinee) => addWrapping(sum, entryEstimate(tree, inlinee)), 0);
  return count || Number(tree.count(body) > 0);
}
