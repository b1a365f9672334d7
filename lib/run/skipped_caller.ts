/**
 * A leaf that sets up no frame is followed, in a chain of frame pointers, by its caller's caller, and a tail call takes
 * its function off any stack. The call instruction further out still names the function that was entered.
 */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import { searchFunctions } from "../binary/find_function.ts";
import { hasCode, type Module, type ModuleFunction } from "../module/module.ts";
import { ROOT } from "../observation/stack_tree.ts";
import { NO_INSTRUCTION, type PlacedStacks, type StackFrame } from "./stacks.ts";

/** The frame between the two, if the code proves that there is one. `modules` are those that an import may be in. */
export function skippedCaller(outer: StackFrame, leaf: StackFrame, modules: Iterable<Module>): StackFrame | undefined {
  const { fn, instruction } = outer;
  if (!hasCode(fn) || instruction === NO_INSTRUCTION || !fn.code.isCall(instruction)) return undefined;
  const callee = fn.calleeAt(instruction);
  if (callee === leaf.fn) return undefined;
  if (callee && !callee.isPlt) return frameIn(outer.module, callee, leaf.fn);
  const name = importedName(fn, instruction);
  if (name === undefined || mayBe(name, leaf.fn)) return undefined;
  const definitions = [...modules].flatMap((module) =>
    (module.binary ? searchFunctions(module.binary, name) : [])
      .filter((own) => !own.isPlt && own.aliases.includes(name)).map((own) => frameIn(module, own, leaf.fn))
  );
  if (definitions.length !== 1) return undefined;
  // The symbol may be only a resolver, which chose the leaf from its own library.
  const [found] = definitions;
  return found.module !== leaf.module || (found.fn as BinaryFunction).callees().includes(leaf.fn as BinaryFunction)
    ? found
    : undefined;
}

const memos = new WeakMap<PlacedStacks, Map<number, StackFrame>>();

/** For each node whose function was entered by a tail call, the frame that made it. */
export function tailCallersOf(stacks: PlacedStacks): ReadonlyMap<number, StackFrame> {
  return memos.getOrInsertComputed(stacks, ({ tree, frames }) => {
    const known = frames.map(() => new Map<ModuleFunction, StackFrame | undefined>());
    const callers = new Map<number, StackFrame>();
    for (let node = 1; node < tree.length; node++) {
      if (tree.parent(node) === ROOT) continue;
      const outer = tree.frame(tree.parent(node));
      const found = known[outer].getOrInsertComputed(
        frames[tree.frame(node)].fn,
        (fn) => tailCaller(frames[outer], fn),
      );
      if (found) callers.set(node, found);
    }
    return callers;
  });
}

/** The function that a frame called, if that one jumped to `inner` and so left the stack. */
function tailCaller({ module, fn, instruction }: StackFrame, inner: ModuleFunction): StackFrame | undefined {
  const callee = hasCode(fn) && instruction !== NO_INSTRUCTION && fn.code.isCall(instruction) &&
    fn.calleeAt(instruction);
  if (!callee || callee === inner || callee.isPlt) return undefined;
  const jumps = [...callee.code.terminators].filter((jump) => leadsTo(callee, jump, inner));
  return jumps.length > 0
    ? { module, fn: callee, instruction: jumps.length === 1 ? jumps[0] : NO_INSTRUCTION }
    : undefined;
}

function leadsTo(fn: BinaryFunction, instruction: number, target: ModuleFunction): boolean {
  return fn.calleeAt(instruction) === target || mayBe(importedName(fn, instruction), target);
}

function frameIn(module: Module, fn: BinaryFunction, leaf: ModuleFunction): StackFrame {
  const calls = [];
  for (let i = 0; i < fn.code.length; i++) if (fn.code.flow(i) >= Flow.Call && leadsTo(fn, i, leaf)) calls.push(i);
  return { module, fn, instruction: calls.length === 1 ? calls[0] : NO_INSTRUCTION };
}

function importedName(fn: BinaryFunction, call: number): string | undefined {
  const callee = fn.calleeAt(call);
  return callee?.isPlt ? callee.symbol.replace(/@PLT$/, "") : fn.importAt(call);
}

/** glibc's versions of a function for each processor have names like `__memcpy_avx_unaligned`. */
function mayBe(name: string | undefined, fn: ModuleFunction): boolean {
  const aliases = hasCode(fn) ? fn.aliases : [fn.symbol ?? ""];
  return name !== undefined && aliases.some((alias) => alias === name || alias.startsWith(`__${name}_`));
}
