import type { Binary } from "../../binary/binary.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { SymbolPair } from "../../remap/propose/effects.ts";

/** Shorter functions, such as getters and stubs, are the same by chance. */
const MIN_INSTRUCTIONS = 10;

/** The symbols of functions that only one of the binaries has by name, paired where two alone have the same code. */
export function equalCodePairs(before: Binary, after: Binary): SymbolPair[] {
  const olds = byCode(before, after);
  const news = byCode(after, before);
  return [...olds].flatMap(([hash, functions]): SymbolPair[] => {
    const counterparts = news.get(hash);
    return functions.length === 1 && counterparts?.length === 1 ? [[functions[0].symbol, counterparts[0].symbol]] : [];
  });
}

function byCode(binary: Binary, other: Binary): Map<number, BinaryFunction[]> {
  const kept = new Set(other.symbolNames());
  const lone = binary.all.filter((fn) => !fn.isUnnamed && !kept.has(fn.symbol) && !fn.symbol.includes("."));
  return Map.groupBy(lone.values().filter((fn) => fn.code.length >= MIN_INSTRUCTIONS), (fn) => fn.codeHash);
}
