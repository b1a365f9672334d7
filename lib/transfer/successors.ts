import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import { pairMembers } from "../match/functions/members.ts";

/** The new function that stands for an old one. */
export type Successor = (old: BinaryFunction) => BinaryFunction | undefined;

/** Each member of a family has one of its own, or none. */
export function successors(matching: Matching): Successor {
  const known = new Array<BinaryFunction | null | undefined>(matching.before.binary.all.length).fill(undefined);
  return (old) => {
    if (old.binary !== matching.before.binary) return undefined;
    const group = known[old.id] === undefined && matching.before.group(old);
    for (const [before, after] of group ? pairMembers(group, matching) : []) {
      if (before) known[before.id] = after?.size ? after : null;
    }
    return known[old.id] ?? undefined;
  };
}
