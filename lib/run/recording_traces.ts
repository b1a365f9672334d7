/** Turns the traces of a recording into the records of a BOLT profile, by perf2bolt's rules. */
import { Flow } from "../arch/instructions.ts";
import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Count } from "../io/count.ts";
import type { BranchProfileBuilder } from "../profile/branch/branch_profile.ts";
import type { EventCounts } from "../recording/perf/aggregate/aggregate.ts";
import { FALL_THROUGH, FROM_OUTSIDE, FROM_RETURN } from "../recording/perf/aggregate/locations.ts";
import { type BinaryLocations, OUTSIDE } from "../recording/perf/placement.ts";
import type { BoltPlaces } from "./recording_places.ts";

/** A jump from `branch` to `start`, then straight on to `end`. Each is an address of the binary, or `OUTSIDE`. */
interface Trace {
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

/** Adds an event's jumps and fall-throughs. Says how many traces lay in the code, and how many it cannot have made. */
export function addTraces(
  builder: BranchProfileBuilder,
  places: BoltPlaces,
  { event, placement }: { event: EventCounts; placement: BinaryLocations },
): { checked: number; mismatching: number } {
  const { binary } = places;
  const traces = placeTraces(binary, event, placement);
  const blocks = new BoltBlocks(binary, traces);
  let checked = 0;
  let mismatching = 0;
  for (const trace of traces) {
    const { branch, start, end, count } = trace;
    const [from, fromOffset] = places.of(branch);
    const [to, toOffset] = places.of(start);
    if (trace.hasBranch && !trace.isReturn && (from !== null || to !== null)) {
      builder.addBranch(from, fromOffset, to, toOffset, count, trace.mispredicted);
    }
    if (!binary.functionAt(start) || !binary.functionAt(end)) continue;
    const crossings = blocks.crossings(trace);
    const base = start - toOffset;
    checked += Number(count);
    if (!crossings) mismatching += Number(count);
    for (const [last, next] of crossings ?? []) builder.addBranch(to, last - base, to, next - base, count);
  }
  return { checked, mismatching };
}

/** Sorted by address, so that the profile does not depend on the form that the recording came in. */
function placeTraces(binary: Binary, event: EventCounts, placement: BinaryLocations): Trace[] {
  const traces: Trace[] = [];
  const { symbols } = binary;
  for (const { a, b, c, count, extra } of event.traces) {
    const branch = placement.address(a);
    const start = placement.address(b);
    if (branch === OUTSIDE && start === OUTSIDE) continue;
    traces.push({
      branch,
      start,
      end: placement.address(c),
      hasBranch: a !== FALL_THROUGH && a !== FROM_OUTSIDE && a !== FROM_RETURN,
      isReturn: a === FROM_RETURN || event.returns.has(a) || flowAt(binary, branch) === Flow.Return,
      isFromOutside: a !== FALL_THROUGH && symbols.fragmentAt(branch) !== symbols.fragmentAt(start),
      count,
      mispredicted: extra,
    });
  }
  return traces.sort((x, y) => x.branch - y.branch || x.start - y.start || x.end - y.end);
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
