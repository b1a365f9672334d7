/**
 * A cell's variables are properties of `globalThis`, which the library and the evaluator share with it. Declaring one of
 * these would replace it for them too, and `const JSON = 1` would leave the kernel unable to answer.
 */
const RESERVED = new Set(
  `
  AbortController AbortSignal Array ArrayBuffer Atomics BigInt Boolean DOMException DataView Date Deno DisposableStack
  Error Intl Iterator JSON Map Math Number Object Promise Reflect RegExp Set SharedArrayBuffer String Symbol SyntaxError
  TextDecoder TextEncoder TypeError URL WeakMap WeakRef WeakSet WebAssembly Worker console crypto globalThis performance
`.trim().split(/\s+/),
);
const TYPED_ARRAY = /^(Big)?(Int|Uint|Float)(8|16|32|64)Array$/;

/** Whether the top level of a cell may not declare the name. */
export function isReserved(name: string): boolean {
  return RESERVED.has(name) || TYPED_ARRAY.test(name);
}
