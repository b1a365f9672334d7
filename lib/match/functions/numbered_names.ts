/** Names in which a compiler counts: when code is added above, the same name stands for another function. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { type BySide, bySide, type SideName, SIDES } from "../../stats/sides.ts";
import { DIGITS } from "../../io/count.ts";
import { hasPrefix } from "../../io/text.ts";
import { wantedIn } from "./budget.ts";
import { isRustV0 } from "./instances.ts";
import type { Matching } from "./matching.ts";

/**
 * How a numbered name may go on, as mangled: a lambda or an unnamed type in C++, in both of Clang's spellings; a closure
 * in Rust's two; Go's; a numbered suffix; and code that LLVM outlined.
 */
const MARK = /Ul[^E]|Ut\d*_|\$_\d|\$u7b\$closure|^_R.*NC|\.(func|gowrap|deferwrap)?\d|^OUTLINED_FUNCTION_/;
/** The numbers, as demangled. A legacy Rust name has its number in its hash, which is not shown. */
const NUMBER = /(?<='lambda|'unnamed|\$_|\{closure#|\.|\.func|\.gowrap|\.deferwrap|^OUTLINED_FUNCTION_)\d+/g;
/** So many bytes at the start of a name, digits aside, rule out most names without making strings of them. */
const OPENING_LENGTH = 40;
const RUST_HASH_LENGTH = "17h0123456789abcdefE".length;

export function mayBeNumbered(symbol: string): boolean {
  return MARK.test(symbol);
}

/**
 * Functions whose names differ only in such numbers, where one that matters does not have the same code under its name in
 * the other build. Elsewhere the names can be trusted, or nothing depends on them.
 */
export function renumberedSets(
  functions: BySide<readonly BinaryFunction[]>,
  matched: Matching,
  isSettled: (fn: BinaryFunction, side: SideName) => boolean,
): BySide<BinaryFunction[]>[] {
  const doubtful = SIDES.flatMap((side) =>
    functions[side].filter(wantedIn(side, matched)).filter((fn) =>
      !fn.isPlt && mayBeNumbered(fn.symbol) && !isSettled(fn, side)
    )
  );
  const sets = new Map<string, BySide<BinaryFunction[]>>(doubtful.map((fn) => [unnumbered(fn), bySide(() => [])]));
  const outlines = new Set(doubtful.map(({ symbol }) => outline(symbol)));
  const openings = new Set(doubtful.map(opening));
  for (const side of doubtful.length > 0 ? SIDES : []) {
    for (const fn of functions[side]) {
      if (fn.isPlt || !openings.has(opening(fn))) continue;
      if (outlines.has(outline(fn.symbol))) sets.get(unnumbered(fn))?.[side].push(fn);
    }
  }
  return [...sets.values()].filter(({ before, after }) => before.length > 0 && after.length > 0);
}

function unnumbered({ name }: BinaryFunction): string {
  return name.replace(NUMBER, "");
}

function opening(fn: BinaryFunction): number {
  const { names } = fn.binary.symbols;
  const { nameId } = fn;
  const { pool } = names;
  const start = names.start(nameId);
  let end = isRustV0(fn) ? start : names.end(nameId);
  if (end - start > RUST_HASH_LENGTH && hasPrefix(pool, "17h", end - RUST_HASH_LENGTH)) end -= RUST_HASH_LENGTH;
  let hash = 0;
  for (let at = start, left = OPENING_LENGTH; at < end && left > 0; at++) {
    if (DIGITS[pool[at]] < 10) continue;
    hash = Math.imul(hash, 31) + pool[at] & 0x3fffffff;
    left--;
  }
  return hash;
}

/** Cheaper than demangling, and equal for names that differ only in numbers. */
function outline(symbol: string): string {
  return symbol.startsWith("_R") ? "" : symbol.replace(/17h[\da-f]{16}E|\d+/g, "");
}
