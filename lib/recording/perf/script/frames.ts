/** The call chain of a sample in `perf script` text: a line for each frame, the innermost first. */
import { isKernelAddress } from "../stream/records.ts";
import type { SampleStack } from "../stream/sample_stack.ts";
import { parsePlace, type PrintedAddress } from "./fields.ts";

/** Stands in the place of a frame's file. */
export const INLINED = "inlined";
/** perf indents by a tab, and then has a column of 16. A sample's own line has no address that ends further in than 17. */
const INDENTED_ADDRESS = /^(?=.{18})(?=\s{4})\s+[0-9a-f]{1,16}(?<=.{20})(\s|$)/;
const FRAME_WITH_FILE = /^\s*[0-9a-f]{1,16} (?!(.*\s)?\d+\.\d+:(\s|$)).*\)$/;
const RECENT_LINES = 1 << 14;
const RECENT_LENGTH = 2000;

/** One function on the stack. */
export interface PrintedFrame {
  readonly place: PrintedAddress;
  /** The calls that were inlined at its address, the innermost first. */
  readonly inlined: readonly string[];
}

/** Whether a line is a frame whose tab has become spaces, or has been squeezed away in the middle of a chain. */
export function isUntabbedFrame(line: string, isInChain: boolean): boolean {
  return INDENTED_ADDRESS.test(line) || (isInChain && FRAME_WITH_FILE.test(line));
}

export class ScriptFrames {
  readonly list: PrintedFrame[] = [];
  /** Most lines repeat an earlier one, and looking one up takes a fraction of parsing it. */
  readonly #recent = new Map<string, PrintedAddress | undefined>();

  /** Whether no further line can change the first frame. */
  get hasLeaf(): boolean {
    return this.list.length > 1 || (this.list.length === 1 && this.list[0].place.path !== INLINED);
  }

  /** Says whether the line is a frame. */
  add(line: string): boolean {
    if (this.#recent.size === RECENT_LINES) this.#recent.clear();
    const place = line.length < RECENT_LENGTH ? this.#recent.getOrInsertComputed(line, parsePlace) : parsePlace(line);
    if (!place) return false;
    // Inlined calls come first, without a file, and then the function that holds them, at the same address.
    const last = this.list.at(-1);
    const holdsLast = last?.place.path === INLINED && last.place.low === place.low && last.place.high === place.high;
    if (holdsLast) this.list.pop();
    this.list.push({ place, inlined: holdsLast ? [...last.inlined, last.place.symbol ?? "[unknown]"] : [] });
    return true;
  }

  /** perf may have taken 1 off a return address already. One more still lies in the call, which has at least 2 bytes. */
  writeStack(stack: SampleStack): void {
    stack.begin("chain");
    this.list.forEach(({ place: { low, high } }, i) => {
      // perf's own unwinder ends with this where it cannot go on.
      if (i > 0 && i === this.list.length - 1 && low === -1 && high === -1) return stack.markCut();
      const isReturn = i > 0 && isKernelAddress(high) === isKernelAddress(this.list[i - 1].place.high);
      stack.addAddress(low, high, isReturn && (low !== 0 || high !== 0));
    });
  }
}
