/** What matching sees of an instruction. Tokens are 30-bit numbers, which V8 keeps unboxed. */
import { Flow, type Instructions, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { hashText, mix } from "../../io/hash.ts";
import type { SideName } from "../../stats/sides.ts";
import type { Matching } from "./matching.ts";

export function token(a: number, b: number): number {
  return mix(mix(1, a), b) & 0x3fffffff;
}

/** Layout and register allocation add and drop these, so they say little about what code does. */
export function isIncidental(code: Instructions, index: number): boolean {
  const flow = code.flow(index);
  return flow === Flow.Nop || code.isCopy(index) || (flow === Flow.Jump && code.jumpTarget(index) >= 0);
}

/** The operation alone. A conditional jump and its opposite are one, and so are a call and a tail call. */
export function operation(code: Instructions, index: number): number {
  const flow = code.flow(index);
  return flow === Flow.Branch
    ? -1 - (code.condition(index) >> 1)
    : flow === Flow.Call || flow === Flow.Jump
    ? -9
    : code.opcode(index);
}

/** The operation with its constant or field offset; 0 if it has neither. */
export function valueToken(code: Instructions, index: number): number {
  const operand = code.operand(index);
  return operand === Operand.Immediate || operand === Operand.Displacement
    ? token(code.opcode(index), code.value(index))
    : 0;
}

/** The string that an instruction refers to; 0 if there is none. */
export function stringToken(fn: BinaryFunction, index: number): number {
  const text = fn.code.operand(index) === Operand.Address ? fn.binary.image.stringAt(fn.code.value(index)) : undefined;
  return text === undefined ? 0 : token(-10, hashText(text));
}

/** A function's identity on both sides; 0 while it has no partner. */
export function identityToken(fn: BinaryFunction, side: SideName, matched: Matching): number {
  if (fn.isPlt) return importToken(fn.symbol.slice(0, -"@PLT".length));
  const group = matched[side].group(fn);
  return group && group.before.length > 0 && group.after.length > 0 ? token(-12, group.before[0].id) : 0;
}

/** The identity of what an instruction calls; 0 if it calls nothing, or nothing that is known on both sides. */
export function calleeToken(fn: BinaryFunction, index: number, side: SideName, matched: Matching): number {
  if (fn.code.flow(index) < Flow.Call) return 0;
  const callee = fn.calleeAt(index);
  const imported = callee ? undefined : fn.importAt(index);
  return callee ? identityToken(callee, side, matched) : imported ? importToken(imported) : 0;
}

function importToken(symbol: string): number {
  return token(-11, hashText(symbol));
}

/** How many tokens two sorted bags have in common. */
export function countShared(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let shared = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    const own = a[i];
    const theirs = b[j];
    if (own === theirs) shared++;
    if (own <= theirs) i++;
    if (own >= theirs) j++;
  }
  return shared;
}

/** Twice what two sorted bags of tokens share, over their sizes: 1 for equal bags, 0 for disjoint ones. */
export function dice(a: ArrayLike<number>, b: ArrayLike<number>): number {
  return a.length + b.length === 0 ? 1 : 2 * countShared(a, b) / (a.length + b.length);
}
