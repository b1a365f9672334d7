import { type BinaryFunction, type FunctionRun, loadBinary, loadRun } from "../../mod.ts";
import { fixture } from "../support/process.ts";

/** The two builds of fixtures/transfer/pair.s. Each function is called with 0 to 999. */
export const oldRun = await loadRun(fixture("transfer/old"), fixture("transfer/old.fdata"));
export const newBinary = await loadBinary(fixture("transfer/new"));

/** The instruction that has a constant as its first operand. */
export function marked(fn: BinaryFunction, mark: number) {
  const pattern = new RegExp(`\\$(0x)?${mark.toString(16)},`, "i");
  return fn.instructions().toArray().find(({ text }) => pattern.test(text))!;
}

/** How often the block with each mark ran. */
export function countsAt(fn: FunctionRun, ...marks: number[]) {
  return marks.map((mark) => fn.blocks().at(marked(fn.function, mark).block)!.count);
}
