import { addCounts, type Count } from "../../io/count.ts";
import { NONE } from "./node_store.ts";
import { DUPLICATED_INTO_BASE, INLINEE, lessened, LINE, type SampleTree, TARGET } from "./sample_tree.ts";
import { TreeCopier } from "./tree_copier.ts";

/** A function under one chain of callers, whether or not the profile has samples for it. */
interface CallingContext {
  fn: number;
  name: number;
  /** Where its caller calls it. */
  line: number;
  discriminator: number;
  callees: Map<string, CallingContext>;
  /** Its samples, once its callees are inlined. */
  total: Count;
}

/**
 * Each context becomes an inlinee of its caller's. One whose caller has no samples is added to its function's own
 * profile, and with `duplicate` so is every other.
 */
export function nested(tree: SampleTree, duplicate: boolean): SampleTree {
  const result = tree.emptyCopy();
  const copier = new TreeCopier(tree, result);
  result.traits.contextSensitive = false;
  /** The lines that lose calls to inlining, with what is left of their counts; and those calls. */
  const countsLeft = new Map<number, Count>();
  const inlinedCalls = new Set<number>();

  const takeCall = (fn: number, { line, discriminator, name }: CallingContext): Count => {
    const node = tree.find(fn, LINE, line, discriminator, 0);
    if (node === NONE) return 0;
    const target = tree.find(node, TARGET, 0, 0, name);
    const count = countsLeft.get(node) ?? tree.count(node);
    const calls = target === NONE ? 0 : tree.count(target);
    inlinedCalls.add(target);
    countsLeft.set(node, lessened(count, calls));
    return calls < count ? calls : count;
  };

  const write = (context: CallingContext, body: number) => {
    result.add(body, context.total);
    for (const node of tree.children(context.fn)) {
      const left = countsLeft.get(node);
      if (left === undefined) copier.addChild(node, body);
      else if (left !== 0) {
        const line = result.child(body, LINE, tree.line(node), tree.discriminator(node), 0);
        result.add(line, left);
        for (const target of tree.children(node).filter((target) => !inlinedCalls.has(target))) {
          result.add(result.child(line, TARGET, 0, 0, copier.name(tree.name(target))), tree.count(target));
        }
      }
    }
    for (const callee of context.callees.values().filter(({ fn }) => fn !== NONE)) {
      const size = result.size;
      const inlinee = result.child(body, INLINEE, callee.line, callee.discriminator, copier.name(callee.name));
      if (!copier.adopt(callee.fn, inlinee, inlinee >= size)) continue;
      if (duplicate) {
        result.setAttributes(inlinee, ((result.attributes.get(inlinee) ?? 0) | DUPLICATED_INTO_BASE) >>> 0);
      }
      write(callee, inlinee);
    }
  };

  const visit = (context: CallingContext) => {
    for (const callee of inLlvmOrder(tree, context)) {
      visit(callee);
      if (callee.fn === NONE) continue;
      if (context.fn !== NONE) {
        context.total = lessened(addCounts(context.total, callee.total), takeCall(context.fn, callee));
        if (!duplicate) continue;
      }
      const size = result.size;
      const own = copier.place(callee.fn, []);
      if (!copier.adopt(callee.fn, own, own >= size)) continue;
      result.addHead(own, tree.head(callee.fn));
      write(callee, own);
    }
  };
  visit(contextTrie(tree));
  return result;
}

function contextTrie(tree: SampleTree): CallingContext {
  const unsampled = (name: number, line: number, discriminator: number): CallingContext => (
    { fn: NONE, name, line, discriminator, callees: new Map(), total: 0 }
  );
  const root = unsampled(0, 0, 0);
  for (const fn of tree.functions()) {
    let context = root;
    let site = { line: 0, discriminator: 0 };
    for (const frame of tree.context(fn)) {
      const key = `${site.line}.${site.discriminator}:${frame.name}`;
      const { callees } = context;
      if (!callees.has(key)) callees.set(key, unsampled(frame.name, site.line, site.discriminator));
      context = callees.get(key)!;
      site = frame;
    }
    context.fn = fn;
    context.total = tree.count(fn);
  }
  return root;
}

/** The first context of a function to be added gives it its attributes, and LLVM goes by a hash of the call. */
function inLlvmOrder(tree: SampleTree, { callees }: CallingContext): Iterable<CallingContext> {
  if (callees.size < 2) return callees.values();
  return Array.from(callees.values(), (callee) => {
    const location = BigInt(callee.discriminator) << 32n | BigInt(callee.line);
    return { callee, hash: BigInt.asUintN(64, tree.names.hash(callee.name) + location * 33n) };
  }).sort((a, b) => Number(a.hash - b.hash)).map(({ callee }) => callee);
}
