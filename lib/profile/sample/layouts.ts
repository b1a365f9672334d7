/** Changes how a profile attributes samples to callers: by context, by inlining, or not at all. */
import { addCounts, type Count, toCount } from "../../io/count.ts";
import { thresholds } from "../contract/summary.ts";
import { NONE } from "./node_store.ts";
import { DUPLICATED_INTO_BASE, INLINEE, LINE, type SampleTree, TARGET } from "./sample_tree.ts";
import { computeTotals, entryEstimate, withoutContexts } from "./statistics.ts";
import { TreeCopier } from "./tree_copier.ts";

/** Each inlinee becomes a call, and its samples go to its own function. Contexts are added up by function. */
export function flattened(tree: SampleTree): SampleTree {
  if (tree.traits.contextSensitive) return withoutContexts(tree);
  const flat = tree.emptyCopy(), copier = new TreeCopier(tree, flat);
  const outline = (body: number) => {
    const size = flat.size, fn = copier.place(body, []);
    if (fn >= size) {
      flat.setChecksum(fn, tree.checksums.get(body) ?? 0);
      flat.setAttributes(fn, tree.attributes.get(body) ?? 0);
    }
    let total = tree.count(body);
    for (const node of tree.children(body)) {
      if (tree.kind(node) !== INLINEE) {
        copier.addChild(node, fn);
        continue;
      }
      const calls = entryEstimate(tree, node),
        line = flat.child(fn, LINE, tree.line(node), tree.discriminator(node), 0);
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

/** A function under one chain of callers, whether or not the profile has samples for it. */
interface Context {
  fn: number;
  name: number;
  /** Where its caller calls it. */
  line: number;
  discriminator: number;
  callees: Map<string, Context>;
}

/**
 * Each context becomes an inlinee of its caller's. One whose caller has no samples is added to its function's own
 * profile, and with `duplicate` so is every other.
 */
export function nested(tree: SampleTree, duplicate: boolean): SampleTree {
  const result = tree.emptyCopy(), drafts = tree.emptyCopy();
  result.traits.contextSensitive = false;
  // With equal ids in both trees, names need no translation.
  for (let id = 0; id < tree.names.size; id++) drafts.names.internFrom(tree.names, id);
  const same = { rename: (name: number) => name };
  const drafter = new TreeCopier(tree, drafts, same), inliner = new TreeCopier(drafts, drafts, same);
  const publisher = new TreeCopier(drafts, result);

  const draft = (context: Context): number => {
    const callees = inLlvmOrder(tree, context).map((callee) => ({
      ...callee,
      drafted: publish(callee, context.fn !== NONE),
    }))
      .filter(({ drafted }) => drafted !== NONE);
    if (context.fn === NONE) return NONE;
    const fn = drafter.place(context.fn), calls = withoutCalls(tree, context.fn, callees);
    drafts.addHead(fn, tree.head(context.fn));
    drafts.setChecksum(fn, tree.checksums.get(context.fn) ?? 0);
    drafts.setAttributes(fn, tree.attributes.get(context.fn) ?? 0);
    drafts.add(fn, tree.count(context.fn));
    for (const node of tree.children(context.fn)) {
      const left = calls.lineCounts.get(node);
      if (left === undefined) drafter.addChild(node, fn);
      else if (left !== 0) {
        const line = drafts.child(fn, LINE, tree.line(node), tree.discriminator(node), 0);
        drafts.add(line, left);
        for (const target of tree.children(node).filter((target) => !calls.targets.has(target))) {
          drafts.add(drafts.child(line, TARGET, 0, 0, tree.name(target)), tree.count(target));
        }
      }
    }
    callees.forEach(({ drafted, line, discriminator, name }, i) => {
      const inlinee = drafts.child(fn, INLINEE, line, discriminator, name);
      inliner.addBody(drafted, inlinee, true);
      if (duplicate) {
        drafts.setAttributes(inlinee, ((drafts.attributes.get(inlinee) ?? 0) | DUPLICATED_INTO_BASE) >>> 0);
      }
      drafts.setCount(fn, lessened(addCounts(drafts.count(fn), drafts.count(drafted)), calls.removed[i]));
    });
    return fn;
  };
  const publish = (context: Context, isInlined: boolean): number => {
    const drafted = draft(context);
    if (drafted !== NONE && (duplicate || !isInlined)) publisher.addFunction(drafted, []);
    return drafted;
  };
  draft(contextTrie(tree));
  return result;
}

function contextTrie(tree: SampleTree): Context {
  const root: Context = { fn: NONE, name: 0, line: 0, discriminator: 0, callees: new Map() };
  for (const fn of tree.functions()) {
    let context = root, site = { line: 0, discriminator: 0 };
    for (const frame of tree.context(fn)) {
      const { line, discriminator } = site, key = `${line}.${discriminator}:${frame.name}`, { callees } = context;
      if (!callees.has(key)) callees.set(key, { fn: NONE, name: frame.name, line, discriminator, callees: new Map() });
      context = callees.get(key)!;
      site = frame;
    }
    context.fn = fn;
  }
  return root;
}

/** The first context of a function to be added gives it its attributes, and LLVM goes by a hash of the call. */
function inLlvmOrder(tree: SampleTree, { callees }: Context): Context[] {
  if (callees.size < 2) return [...callees.values()];
  return Array.from(callees.values(), (callee) => {
    const location = BigInt(callee.discriminator) << 32n | BigInt(callee.line);
    return { callee, hash: BigInt.asUintN(64, tree.names.hash(callee.name) + location * 33n) };
  }).sort((a, b) => Number(a.hash - b.hash)).map(({ callee }) => callee);
}

/** What is left of a function's lines when these callees are inlined, and how many samples each call takes along. */
function withoutCalls(tree: SampleTree, fn: number, callees: readonly Context[]) {
  const lineCounts = new Map<number, Count>(), targets = new Set<number>();
  const removed = callees.map(({ line, discriminator, name }): Count => {
    const node = tree.find(fn, LINE, line, discriminator, 0);
    if (node === NONE) return 0;
    const target = tree.find(node, TARGET, 0, 0, name), count = lineCounts.get(node) ?? tree.count(node);
    const calls = target === NONE ? 0 : tree.count(target);
    targets.add(target);
    lineCounts.set(node, lessened(count, calls));
    return calls < count ? calls : count;
  });
  return { lineCounts, targets, removed };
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
  const result = tree.emptyCopy(), shortened = tree.emptyCopy();
  const keeper = new TreeCopier(tree, result), shortener = new TreeCopier(tree, shortened);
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

/** `count - amount`, but at least 0. */
function lessened(count: Count, amount: Count): Count {
  if (amount >= count) return 0;
  return typeof count === "number" ? count - Number(amount) : toCount(count - BigInt(amount));
}
