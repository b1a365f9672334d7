/** Whether a function's time may have changed only with where its code lies. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { Comparison } from "../../diff/comparison.ts";
import { type FunctionGroup, isCode } from "../../match/run_matching.ts";

const CACHE_LINE = 64;
/** Moving a loop seldom changes its time by more than this factor. */
const MAX_EFFECT = 1.5;

/** It may where time was sampled, the change is moderate, and the hottest instruction moved within its cache line. */
export function mayBeAlignment(comparison: Comparison, group: FunctionGroup): boolean {
  const { sampled, event } = comparison.after.metric;
  if (!comparison.isSamples || !sampled || /instructions/.test(event ?? "") || !isCode(group)) return false;
  const [[before], [after]] = [group.before, group.after];
  const ratio = comparison.cost("after", group) / comparison.cost("before", group);
  if (!before || !after || !(Math.max(ratio, 1 / ratio) <= MAX_EFFECT)) return false;
  let hottest = { instruction: 0, cost: 0 };
  comparison.before.of(before).forEachExecuted((instruction, cost) => {
    if (cost > hottest.cost) hottest = { instruction, cost };
  });
  const twin = nearestTwin(before, hottest.instruction, after);
  return twin !== undefined && (after.code.address(twin) - before.code.address(hottest.instruction)) % CACHE_LINE !== 0;
}

/** The instruction of `after` with the same operation that is nearest to the same place. */
function nearestTwin(before: BinaryFunction, instruction: number, { code }: BinaryFunction): number | undefined {
  return Array.from({ length: code.length }, (_, i) => i)
    .filter((i) => code.opcode(i) === before.code.opcode(instruction))
    .sort((a, b) => Math.abs(a - instruction) - Math.abs(b - instruction)).at(0);
}
