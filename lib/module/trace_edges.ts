/** Works out which edges of a binary's code the traces of a recording took, by perf2bolt's rules. */
import { Flow } from "../arch/instructions.ts";
import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Count } from "../io/count.ts";
import { FALL_THROUGH, FROM_OUTSIDE, FROM_RETURN, type Traces } from "../observation/facts.ts";
import { OUTSIDE } from "./addresses.ts";

/** A jump from `branch` to `start`, then straight on to `end`. Each is an address of the binary, or `OUTSIDE`. */
export interface Trace {
  branch: number;
  start: number;
  end: number;
  /** False where pre-aggregated text gives only the straight part. */
  hasBranch: boolean;
  /** Whether the trace is known to begin where a call came back. */
  isReturn: boolean;
  /** Whether it may have begun so: it was entered from outside its function. */
  isFromOutside: boolean;
  count: Count;
  mispredicted: Count;
}

/** Takes a step from one instruction to another. Either address may be `OUTSIDE`. */
export type EdgeSink = (from: number, to: number, count: Count, mispredicted: Count) => void;

/** Recordings of the right build have next to no mismatching traces; signals and faults of the hardware cause a few. */
const NOTABLE_MISMATCH = 0.05;

/** The traces that touch one binary. */
export class BinaryTraces {
  readonly #binary: Binary;
  readonly #traces: Trace[] = [];

  constructor(binary: Binary) {
    this.#binary = binary;
  }

  get all(): readonly Trace[] {
    return this.#traces;
  }

  /** Takes one of `traces`. `addressOf` gives the address in the binary of a place. */
  add(traces: Traces, index: number, addressOf: (place: number) => number): void {
    const { symbols } = this.#binary;
    const mark = traces.branches.at(index);
    const branch = addressOf(mark);
    const start = addressOf(traces.starts.at(index));
    if (branch === OUTSIDE && start === OUTSIDE) return;
    this.#traces.push({
      branch,
      start,
      end: addressOf(traces.ends.at(index)),
      hasBranch: mark !== FALL_THROUGH && mark !== FROM_OUTSIDE && mark !== FROM_RETURN,
      isReturn: mark === FROM_RETURN || traces.returns.has(mark) || flowAt(this.#binary, branch) === Flow.Return,
      isFromOutside: mark !== FALL_THROUGH && symbols.fragmentAt(branch) !== symbols.fragmentAt(start),
      count: traces.counts.get(index),
      mispredicted: traces.mispredicts.get(index),
    });
  }

  /**
   * Hands on the jumps and the fall-throughs, in an order that does not depend on the form that the recording came in.
   * Gives a warning if the code cannot have made many of the traces. `takeStraight` may deal with the straight part of
   * a trace itself, and says whether it did.
   */
  forEachEdge(file: string, sink: EdgeSink, takeStraight?: (trace: Trace) => boolean): string[] {
    const binary = this.#binary;
    const traces = this.#traces.sort((x, y) => x.branch - y.branch || x.start - y.start || x.end - y.end);
    const blocks = new BoltBlocks(binary, traces);
    let checked = 0;
    let mismatching = 0;
    for (const trace of traces) {
      const { branch, start, end, count } = trace;
      if (trace.hasBranch && !trace.isReturn) sink(branch, start, count, trace.mispredicted);
      if (!binary.functionAt(start) || !binary.functionAt(end) || takeStraight?.(trace)) continue;
      const crossings = blocks.crossings(trace);
      checked += Number(count);
      if (!crossings) mismatching += Number(count);
      for (const [last, next] of crossings ?? []) sink(last, next, count, 0);
    }
    if (mismatching <= checked * NOTABLE_MISMATCH) return [];
    return [
      `${file}: ${Math.round(100 * mismatching / checked)}% of its traces do not follow the code of ${binary.file}; ` +
      "is it of another build, or was it recorded with a branch filter other than -j any?",
    ];
  }
}

function flowAt(binary: Binary, address: number): number | undefined {
  const code = binary.functionAt(address)?.code;
  const index = code?.indexAt(address) ?? -1;
  return index < 0 ? undefined : code!.flow(index);
}

/** Where BOLT's blocks begin. The recording adds the targets of indirect jumps and of jumps from other functions. */
class BoltBlocks {
  readonly #binary: Binary;
  /** For each instruction, 1 if it begins a block. */
  readonly #leaders = new Map<BinaryFunction, Uint8Array>();

  constructor(binary: Binary, traces: readonly Trace[]) {
    this.#binary = binary;
    for (const { branch, start } of traces) {
      const fn = binary.functionAt(start);
      const flow = flowAt(binary, branch);
      const jumps = flow === Flow.Branch || flow === Flow.Jump ||
        (flow === Flow.IndirectJump && fn === binary.functionAt(branch));
      if (!fn || fn.isPlt || !jumps) continue;
      const target = fn.code.indexAt(start);
      if (target >= 0) this.#leadersOf(fn)[target] = 1;
    }
  }

  /**
   * For each boundary of blocks that a trace runs across, the addresses of the instructions on its two sides.
   * `undefined` if the code has no straight way from the trace's start to its end.
   */
  crossings(trace: Trace): [last: number, next: number][] | undefined {
    const { start, end } = trace;
    const { symbols, all } = this.#binary;
    const fragment = symbols.fragmentAt(start)!;
    const fn = all[fragment.owner];
    if (fn.isPlt) return [];
    if (start > end || symbols.fragmentAt(end) !== fragment) return undefined;
    const { code } = fn;
    const leaders = this.#leadersOf(fn);
    const last = code.indexAround(end);
    const crossings: [number, number][] = [];
    let index = code.indexAround(start);
    // A call's return is never recorded, so the step from the call to the block after it is counted here.
    if (trace.isFromOutside && start > fragment.address && code.address(index) === start && code.isCall(index - 1)) {
      if (trace.isReturn || !fn.graph.facts.leaders.includes(index)) index--;
    }
    for (; index < last; index++) {
      if (code.flow(index) >= Flow.Jump) return undefined;
      if (leaders[index + 1]) crossings.push([code.address(index), code.address(index + 1)]);
    }
    return crossings;
  }

  #leadersOf(fn: BinaryFunction): Uint8Array {
    let leaders = this.#leaders.get(fn);
    if (leaders) return leaders;
    const { graph } = fn;
    this.#leaders.set(fn, leaders = new Uint8Array(fn.code.length));
    for (let block = 0; block < graph.blockCount; block++) {
      if (!graph.isJoinedJump(block)) leaders[graph.starts[block]] = 1;
    }
    return leaders;
  }
}
