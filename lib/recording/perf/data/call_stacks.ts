/** The fields of a sample that tell of its callers: the call chain, the open calls, and the copy of the stack. */
import { BRANCH_WORDS, FROM, type Sample, TO } from "../stream/records.ts";
import { type StackLayout, wideNumber } from "./events.ts";
import { fieldEnd, lengthAt, type RecordSplitter } from "./record_splitter.ts";

/** An entry of a chain from this one up is no address, but says whose addresses follow. */
const PERF_CONTEXT_MAX = -4095;
const PERF_CONTEXT_USER = -512;
const PERF_CONTEXT_USER_DEFERRED = -640;
const PERF_SAMPLE_REGS_ABI_64 = 2;
/** Processors keep this many open calls, and forget the oldest. */
const CALL_STACK_DEPTHS = [8, 16, 32];

/** Fills `sample.stack`. `restAt` is where the sample goes on after its raw data and any ordinary branches. */
export function readStack(
  record: RecordSplitter,
  layout: StackLayout,
  chainAt: number,
  restAt: number,
  sample: Sample,
): void {
  sample.stack.begin(layout.hasCopy ? "unwound" : layout.callsHeaderSize > 0 ? "given" : "chain");
  const hasUserLeaf = chainAt > 0 && readChain(record, chainAt, layout, sample);
  if (layout.callsHeaderSize > 0) restAt = readOpenCalls(record, restAt, layout, hasUserLeaf, sample);
  if (layout.hasCopy) readCopy(record, restAt, layout, sample);
}

/** Says whether it took the instruction at which the user's code was interrupted. */
function readChain(record: RecordSplitter, at: number, layout: StackLayout, { stack }: Sample): boolean {
  const { view } = record;
  const end = at + 8 + 8 * lengthAt(record, at);
  let isReturn = false;
  let isUser = false;
  for (at += 8; at < end; at += 8) {
    const low = view.getInt32(at, true);
    const high = view.getInt32(at + 4, true);
    if (high === -1 && low < 0 && low >= PERF_CONTEXT_MAX) {
      isUser = low === PERF_CONTEXT_USER;
      isReturn = false;
      if (isUser && layout.hasCopy) return false;
      if (low !== PERF_CONTEXT_USER_DEFERRED) continue;
      stack.markCut();
      return false;
    }
    stack.addAddress(low, high, isReturn);
    if (isUser && layout.callsHeaderSize > 0) return true;
    isReturn = true;
  }
  if (stack.addressCount === layout.maxDepth) stack.markCut();
  return isUser && isReturn;
}

/** With `--call-graph lbr`, each branch is a call that has not returned. Gives the end of the field. */
function readOpenCalls(
  record: RecordSplitter,
  at: number,
  { callsHeaderSize }: StackLayout,
  hasUserLeaf: boolean,
  { stack, inKernel }: Sample,
): number {
  const { view } = record;
  const count = lengthAt(record, at);
  const first = at + callsHeaderSize;
  const end = fieldEnd(record, first, count * BRANCH_WORDS * 4);
  const add = (at: number) => stack.addAddress(view.getInt32(at, true), view.getInt32(at + 4, true), false);
  // Of the function that entered the kernel, only where it was called is known.
  if (count > 0 && inKernel && !hasUserLeaf) add(first + TO * 4);
  for (at = first; at < end; at += BRANCH_WORDS * 4) add(at + FROM * 4);
  if (count === 0 || CALL_STACK_DEPTHS.includes(count)) stack.markCut();
  return end;
}

function readCopy(record: RecordSplitter, at: number, layout: StackLayout, { stack }: Sample): void {
  const { bytes, view } = record;
  const abi = lengthAt(record, at);
  // A thread of the kernel has no registers of a user.
  if (abi === 0) return;
  if (abi !== PERF_SAMPLE_REGS_ABI_64) return stack.markCut();
  const sizeAt = fieldEnd(record, at + 8, layout.registerCount * 8);
  stack.addRegisters(layout.registerMask, bytes.subarray(at + 8, sizeAt));
  const size = lengthAt(record, sizeAt);
  if (size === 0) return;
  const end = fieldEnd(record, sizeAt + 8, size + 8);
  stack.addCopy(bytes.subarray(sizeAt + 8, sizeAt + 8 + Math.min(size, wideNumber(view, end - 8))));
}
