import { Flow } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { MatchGroup, Matching } from "./matching.ts";

export type Members = readonly [before: BinaryFunction | undefined, after: BinaryFunction | undefined];

/** Pairs the members of a family one to one: by code and symbol, then by either, and the rest by size. */
export function pairMembers(group: Pick<MatchGroup, "before" | "after">, matching: Matching): Members[] {
  if (group.before.length <= 1 && group.after.length <= 1) return [[group.before[0], group.after[0]]];
  const [before, after] = (["before", "after"] as const).map((side) =>
    group[side].toSorted((a, b) => b.size - a.size || matching[side].cost(b) - matching[side].cost(a))
  );
  const keys = [
    (fn: BinaryFunction) => `${fn.codeHash} ${fn.symbol}`,
    (fn: BinaryFunction) => fn.codeHash,
    // Under control-flow integrity, a stub takes over the name.
    (fn: BinaryFunction) => `${isStub(fn)} ${fn.symbol}`,
    isStub,
    () => 0,
  ];
  const pairs: Members[] = [];
  const open = { before: new Set(before), after: new Set(after) };
  for (const key of keys) {
    const candidates = Map.groupBy<unknown, BinaryFunction>([...open.after].reverse(), key);
    for (const fn of open.before) {
      const partner = candidates.get(key(fn))?.pop();
      if (!partner) continue;
      pairs.push([fn, partner]);
      open.before.delete(fn);
      open.after.delete(partner);
    }
  }
  return [
    ...pairs,
    ...[...open.before].map((fn): Members => [fn, undefined]),
    ...[...open.after].map((fn): Members => [undefined, fn]),
  ];
}

/** Whether it only jumps to another function, perhaps after a landing pad for indirect calls. */
function isStub({ code }: BinaryFunction): boolean {
  const [jump] = code.terminators;
  return jump <= 1 && code.flow(jump) === Flow.Jump && code.jumpTarget(jump) < 0;
}
