/** Makes a profile say less about callers: nothing at all, or nothing where the counts are cold. */
import { addCounts, type Count } from "../../io/count.ts";
import { thresholds } from "../contract/summary.ts";
import { INLINEE, lessened, LINE, type SampleTree, TARGET } from "./sample_tree.ts";
import { computeTotals, entryEstimate, withoutContexts } from "./statistics.ts";
import { TreeCopier } from "./tree_copier.ts";

/** Each inlinee becomes a call, and its samples go to its own function. Contexts are added up by function. */
export function flattened(tree: SampleTree): SampleTree {
  if (tree.traits.contextSensitive) return withoutContexts(tree);
  const flat = tree.emptyCopy();
  const copier = new TreeCopier(tree, flat);
  const outline = (body: number) => {
    const size = flat.size;
    const fn = copier.place(body, []);
    if (fn >= size) copier.adopt(body, fn, true);
    let total = tree.count(body);
    for (const node of tree.children(body)) {
      if (tree.kind(node) !== INLINEE) {
        copier.addChild(node, fn);
        continue;
      }
      const calls = entryEstimate(tree, node);
      const line = flat.child(fn, LINE, tree.line(node), tree.discriminator(node), 0);
      flat.add(line, calls);
      flat.add(flat.child(line, TARGET, 0, 0, copier.name(tree.name(node))), calls);
      total = addCounts(lessened(total, tree.count(node)), calls);
      outline(node);
    }
    flat.add(fn, total);
  };
  tree.functions().forEach(outline);
  flat.sort();
  for (const fn of flat.functions()) flat.addHead(fn, entryEstimate(flat, fn));
  return flat;
}

/** What to do with the contexts whose totals are below the cold threshold. */
export interface ColdContextOptions {
  /** Shortens them to their last `depth` frames, and adds up those that are then alike. The default is `true`. */
  merge?: boolean;
  /** Leaves out those that are still cold after that. */
  trim?: boolean;
  /** The default, 1, keeps the function alone. */
  depth?: number;
  /** Takes the place of the profile's own cold threshold. */
  threshold?: Count;
}

export function withoutColdContexts(
  tree: SampleTree,
  { merge = true, trim = false, depth = 1, threshold }: ColdContextOptions,
): SampleTree {
  threshold ??= thresholds(computeTotals(tree).cutoffs).coldThreshold;
  const result = tree.emptyCopy();
  const shortened = tree.emptyCopy();
  const keeper = new TreeCopier(tree, result);
  const shortener = new TreeCopier(tree, shortened);
  for (const fn of tree.functions()) {
    if (tree.count(fn) >= threshold || !(merge || trim)) keeper.addFunction(fn);
    else if (merge) {
      const callers = tree.callers(fn);
      shortener.addBody(fn, shortener.place(fn, callers.slice(Math.max(0, callers.length - depth + 1))), false);
    }
  }
  const kept = new Set(result.functions().map((fn) => result.contextText(fn, "label")));
  const copier = new TreeCopier(shortened, result);
  for (const fn of shortened.functions()) {
    if (!trim || shortened.count(fn) >= threshold || kept.has(shortened.contextText(fn, "label"))) {
      copier.addFunction(fn);
    }
  }
  result.conflicts += shortened.conflicts;
  result.overflows += shortened.overflows;
  return result;
}
