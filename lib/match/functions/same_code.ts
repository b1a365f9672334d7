import { Flow } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { withoutCloneSuffix } from "../../symbols/suffix.ts";
import type { Matching } from "./matching.ts";

/** Whether two functions have the same instructions, nops aside, and call the same functions. Either may have moved. */
export function isSameCode(before: BinaryFunction, after: BinaryFunction, matching: Matching): boolean {
  // A stub holds its own place in the table, which is the linker's doing.
  if (before.isPlt || after.isPlt) return before.isPlt && after.isPlt;
  if (before.codeHash !== after.codeHash) return false;
  const a = before.code;
  const b = after.code;
  for (let i = 0, j = 0; i < a.length; i++) {
    if (a.flow(i) < Flow.Call) continue;
    while (j < b.length && b.flow(j) < Flow.Call) j++;
    if (j === b.length || !isSameCallee(before, i, after, j++, matching)) return false;
  }
  return true;
}

/** Whether two instructions lead to the same function, or neither leads to any. */
export function isSameCallee(
  before: BinaryFunction,
  i: number,
  after: BinaryFunction,
  j: number,
  matching: Matching,
): boolean {
  const a = before.calleeAt(i);
  const b = after.calleeAt(j);
  if (!a || !b) return !a && !b && before.importAt(i) === after.importAt(j);
  const partners = matching.before.partners(a);
  if (partners.includes(b)) return true;
  const names = a.isUnnamed ? [] : a.aliases.map(withoutCloneSuffix);
  if (b.aliases.some((alias) => names.includes(withoutCloneSuffix(alias)))) return true;
  // A renamed callee is no change to its caller, also where it could not be told from its twins.
  return !a.isPlt && a.codeHash === b.codeHash && (partners.length === 0 || matching.after.partners(b).length === 0);
}
