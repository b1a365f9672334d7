import type { TableLayout } from "../arch/architecture.ts";
import { type Instructions, Operand } from "../arch/instructions.ts";
import type { Image } from "./image.ts";

/** With fewer entries than this, data that the code does not show to be a table may point into it by chance. */
const MIN_GUESSED_ENTRIES = 3;

/**
 * The cases of each indirect jump that has a table, in the table's order, as instruction indexes. Relocations are not
 * needed: a table ends at its bounds check, at the next data that the function refers to, or at the first entry that
 * does not start one of the function's instructions.
 */
export function findJumpTables(image: Image, code: Instructions, jumps: readonly number[]): Map<number, number[]> {
  const tables = new Map<number, number[]>();
  const referenced = new Set<number>();
  const claimed = new Set<number>();
  for (let i = 0; i < code.length; i++) if (code.operand(i) === Operand.Address) referenced.add(code.value(i));
  const read = (address: number, layout: TableLayout, entries = Infinity): number[] => {
    const cases: number[] = [];
    for (let n = 0, at = address; n < entries && (n === 0 || !referenced.has(at)); n++, at += layout.entrySize) {
      const target = readEntry(image, at, address, layout);
      const index = code.indexAt(target);
      // The entry of a table of functions is no case, and a case that cannot happen may point just past the end.
      if (index > 0) cases.push(index);
      else if (!code.ranges.some((range) => range.address + range.size === target)) break;
    }
    return cases;
  };
  const readAny = (address: number, layouts: readonly TableLayout[], entries?: number): number[] =>
    layouts.values().map((layout) => read(address, layout, entries)).find((cases) => cases.length > 0) ?? [];
  const unexplained: number[] = [];
  for (const jump of jumps) {
    const use = image.architecture.jumpTable(image, code, jump);
    const cases = use?.address === undefined ? [] : readAny(use.address, use.layouts, use.entries);
    if (cases.length > 0) {
      tables.set(jump, cases);
      claimed.add(use!.address!);
    } else if (use || !looksLikeTailCall(code, jump)) unexplained.push(jump);
  }
  if (unexplained.length === 0) return tables;
  // The table's address went through the stack or another block: any that the function refers to may be the one.
  const guess = (addresses: Iterable<number>) =>
    [...addresses].map((address) => readAny(address, image.architecture.tableLayouts))
      .filter((cases) => cases.length >= MIN_GUESSED_ENTRIES).flat();
  const spare = guess(referenced.difference(claimed));
  if (spare.length === 0) return tables;
  for (const jump of unexplained) tables.set(jump, spare);
  return tables;
}

/** A jump through a fixed slot or a field, as of a virtual table, leaves the function. */
function looksLikeTailCall(code: Instructions, jump: number): boolean {
  return code.operand(jump) >= Operand.Displacement;
}

function readEntry({ elf, view, relocations }: Image, at: number, table: number, layout: TableLayout): number {
  if (layout.entrySize === 8 && layout.base === 0) return relocations.pointerAt(at);
  const offset = elf.fileOffset(at, layout.entrySize);
  const unused = 32 - 8 * layout.entrySize;
  if (offset < 0) return -1;
  const base = layout.base === "table" ? table : layout.base;
  if (layout.entrySize === 8) return base + Number(view.getBigInt64(offset, true)) * layout.scale;
  const stored = unused === 0
    ? view.getInt32(offset, true)
    : unused === 16
    ? view.getUint16(offset, true)
    : view.getUint8(offset);
  const entry = layout.signed ? stored << unused >> unused : stored >>> 0;
  return base + entry * layout.scale;
}
