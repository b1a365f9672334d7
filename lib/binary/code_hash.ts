import { Flow, type Instructions } from "../arch/instructions.ts";

/**
 * 53 bits that depend on a function's instructions and on where its jumps lead within it. They do not depend on any
 * address, on the reach that a jump is encoded for, or on nops, all of which change when code only moves.
 */
export function hashCode(code: Instructions): number {
  const ordinals = realOrdinals(code);
  let low = 0;
  let high = 0;
  for (let i = 0; i < code.length; i++) {
    const flow = code.flow(i);
    if (flow === Flow.Nop) continue;
    const target = flow >= Flow.Branch ? code.jumpTarget(i) : -1;
    const value = target < 0 ? code.hash(i) : code.hash(i) ^ Math.imul(ordinals[target] + 1, 0x27d4eb2f);
    low = Math.imul(low ^ value, 0x9e3779b1) + 1 | 0;
    low ^= low >>> 15;
    high = Math.imul(high + value | 0, 0x85ebca6b) + 1 | 0;
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

let ordinals = new Int32Array(1024);

/** For each instruction, how many before it are not nops. The array is reused by the next call. */
export function realOrdinals(code: Instructions): Int32Array {
  if (ordinals.length <= code.length) ordinals = new Int32Array(code.length * 2 + 1);
  for (let i = 0, ordinal = 0; i <= code.length; i++) {
    ordinals[i] = ordinal;
    if (i < code.length && code.flow(i) !== Flow.Nop) ordinal++;
  }
  return ordinals;
}
