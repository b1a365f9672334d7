/**
 * A leaf that sets up no frame is followed, in a chain of frame pointers, by its caller's caller. The call instruction
 * there still names the function that was entered.
 */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { searchFunctions } from "../binary/find_function.ts";
import { hasCode, type Module, type ModuleFunction } from "../module/module.ts";
import { NO_INSTRUCTION, type StackFrame } from "./stacks.ts";

/** The frame between the two, if the code proves that there is one. `modules` are those that an import may be in. */
export function skippedCaller(outer: StackFrame, leaf: StackFrame, modules: readonly Module[]): StackFrame | undefined {
  const { fn, instruction } = outer;
  if (!hasCode(fn) || instruction === NO_INSTRUCTION || !fn.code.isCall(instruction)) return undefined;
  const callee = fn.calleeAt(instruction);
  if (callee === leaf.fn) return undefined;
  if (callee && !callee.isPlt) return frameIn(outer.module, callee, leaf.fn);
  const name = importedName(fn, instruction);
  if (name === undefined || mayBe(name, leaf.fn)) return undefined;
  const definitions = modules.flatMap((module) =>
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

function frameIn(module: Module, fn: BinaryFunction, leaf: ModuleFunction): StackFrame {
  const calls = [];
  for (let i = 0; i < fn.code.length; i++) if (fn.code.isCall(i)) calls.push(i);
  const fitting = calls.filter((call) => fn.calleeAt(call) === leaf || mayBe(importedName(fn, call), leaf));
  return { module, fn, instruction: fitting.length === 1 ? fitting[0] : NO_INSTRUCTION };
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
