/** What two instrumentation profiles tell of which function is which, by the hashes of their control flow. */
import { bareSymbol } from "../profile_name.ts";
import { type Instrumented, instrumentedFunctions, type ProgramVersion } from "../program.ts";
import type { SymbolPair } from "./effects.ts";
import type { Shapes } from "./joint.ts";

/** Control flow with fewer counters, such as one loop around one branch, is common to unrelated functions. */
const MIN_COUNTERS = 5;

/** `equalCode` has the pairs whose control flow is that of no other function. Both are empty for other programs. */
export function shapeEvidence(
  before: ProgramVersion,
  after: ProgramVersion,
): { shapes: Shapes; equalCode: SymbolPair[] } {
  const sides = [before, after].map(instrumentedFunctions);
  if (!sides.every((side) => side !== undefined)) return { shapes: [], equalCode: [] };
  const bySymbol = sides.map((side) =>
    side.entries().map(([name, fn]): [string, Instrumented] => [bareSymbol(name), fn]).toArray()
  );
  const [olds, news] = bySymbol.map((side) => Map.groupBy(side, ([, { shape }]) => shape));
  const equalCode = [...olds].flatMap(([shape, [[symbol, { counters }], ...others]]): SymbolPair[] => {
    const renamed = news.get(shape);
    return counters >= MIN_COUNTERS && others.length === 0 && renamed?.length === 1 ? [[symbol, renamed[0][0]]] : [];
  });
  return { shapes: bySymbol.map((side) => new Map(side.map(([symbol, { shape }]) => [symbol, shape]))), equalCode };
}
