import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import { pairMembers } from "../match/functions/members.ts";

/** The new function that stands for an old one. */
export type Successor = (old: BinaryFunction) => BinaryFunction | undefined;

/** Each member of a family has one of its own, or none. */
export function successors(matching: Matching): Successor {
  const known = new Array<BinaryFunction | null | undefined>(matching.before.binary.all.length).fill(undefined);
  const pairFamily = (old: BinaryFunction) => {
    const group = matching.before.group(old);
    known[old.id] = null;
    for (const [before, after] of group ? pairMembers(group, matching) : []) {
      if (before) known[before.id] = after?.size ? after : null;
    }
  };
  return (old) => {
    if (old.binary !== matching.before.binary) return undefined;
    if (known[old.id] === undefined) pairFamily(old);
    return known[old.id] ?? undefined;
  };
}
