/** Turns a YAML profile's block numbers into offsets, which takes the binary. */
import { Flow } from "../arch/instructions.ts";
import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { CodeSymbol } from "../binary/fragments.ts";
import type { Count } from "../io/count.ts";
import { firstFew } from "../io/error.ts";
import type { Observation } from "../observation/observation.ts";
import type { BlockProfile, BlockProfileBlock, BlockProfileFunction } from "../profile/branch/block_profile.ts";
import { BranchProfileBuilder } from "../profile/branch/branch_profile.ts";
import { observeFdata } from "./observe.ts";

/** BOLT appends the number of a function's aliases to its name: `f/1(*2)`. */
const withoutAliasCount = (name: string) => name.replace(/\(\*\d+\)$/, "");

export function observeBlocks(binary: Binary, profile: BlockProfile, file: string): Observation {
  const events = (profile.header["profile-events"] ?? "").split(",").filter(Boolean);
  const out = new BranchProfileBuilder({ mode: profile.mode, events });
  const called = countCalls(profile);
  const isInAddressOrder = profile.header["dfs-order"] !== "true";
  const incomplete: string[] = [];
  for (const fn of profile.functions()) {
    const blocks = new NumberedBlocks(binary, fn, isInAddressOrder);
    if (profile.mode === "samples") addSamples(out, fn, blocks, events.join());
    else addBranches(out, fn, blocks, Number(fn.count) - (called.get(fn.name) ?? 0));
    if (profile.mode === "branches" && fn.blocks.some((block) => blocks.lacksCases(block))) {
      incomplete.push(blocks.name);
    }
  }
  const warnings = [...profile.warnings];
  if (incomplete.length > 0) {
    warnings.push(
      `${file}: BOLT left out the counts of indirect jumps in ${firstFew(incomplete)}, so that cost is understated; ` +
        "fdata keeps them",
    );
  }
  const observation = observeFdata(binary, out.finish(), file);
  const sampled = observation.metric.sampled || profile.header["profile-origin"] === "perf data aggregator";
  return { ...observation, metric: { ...observation.metric, sampled }, warnings };
}

/** How often the profile's own functions called each function. */
function countCalls(profile: BlockProfile): Map<string, number> {
  const called = new Map<string, number>();
  for (const { blocks } of profile.functions()) {
    for (const { callee, entry, count } of blocks.flatMap(({ calls }) => calls)) {
      if (callee !== null && entry === 0) called.set(callee, (called.get(callee) ?? 0) + Number(count));
    }
  }
  return called;
}

/** BOLT stores a block's samples times 1000, divided by how many of the event one pass through the block makes. */
function addSamples(out: BranchProfileBuilder, fn: BlockProfileFunction, blocks: NumberedBlocks, events: string): void {
  const eventsInPass = ({ index, instructions }: BlockProfileBlock) => {
    if (/cycles|instructions/.test(events)) return instructions;
    return /branches/.test(events) ? blocks.callCount(index) + 1 : 1;
  };
  for (const block of fn.blocks) {
    const samples = Math.round(Number(block.samples) / 1000 * eventsInPass(block));
    if (samples > 0) out.addSample(blocks.name, blocks.start(block.index), samples);
  }
}

function addBranches(
  out: BranchProfileBuilder,
  fn: BlockProfileFunction,
  blocks: NumberedBlocks,
  uncalled: number,
): void {
  const { name } = blocks;
  const add = (from: number, to: string | null, toOffset: number, edge: { count: Count; mispredicts: Count }) => {
    if (edge.count > 0) out.addBranch(name, from, to, toOffset, edge.count, edge.mispredicts);
  };
  if (uncalled > 0) out.addBranch(null, 0, name, 0, uncalled);
  for (const { index, entries, calls, successors } of fn.blocks) {
    if (index > 0 && entries > 0) out.addBranch(null, 0, name, blocks.start(index), entries);
    for (const call of calls) {
      const from = blocks.call(index, call.offset);
      // Which of its further entry points was called is not known here; that block's own count has it.
      if (call.entry > 0) add(from, null, 0, call);
      else add(from, call.callee === null ? blocks.stubCalledAt(from) : withoutAliasCount(call.callee), 0, call);
    }
    for (const edge of successors) {
      if (!blocks.isTailCall(edge.index)) add(blocks.exit(index, edge.index), name, blocks.start(edge.index), edge);
    }
  }
}

/**
 * Offsets of BOLT's blocks. One that the code does not have gets an offset past its end, so that its records misfit.
 */
class NumberedBlocks {
  readonly name: string;
  readonly #function: BinaryFunction | undefined;
  readonly #origin: number;
  readonly #nowhere: number;
  /** Our block for each of BOLT's numbers. */
  readonly #blocks = new Map<number, number>();
  /** BOLT gives a conditional tail call a block of its own. From that block's number to our block that ends in it. */
  readonly #tailCalls = new Map<number, number>();

  constructor(binary: Binary, fn: BlockProfileFunction, isInAddressOrder: boolean) {
    this.name = withoutAliasCount(fn.name);
    const symbol = binary.symbols.resolve(this.name);
    this.#origin = symbol?.address ?? 0;
    this.#nowhere = symbol?.fragment.size ?? 0;
    if (!symbol) return;
    this.#function = binary.all[symbol.fragment.owner];
    this.#number(fn, boltBlocks(this.#graph, symbol), isInAddressOrder);
  }

  isTailCall(index: number): boolean {
    return this.#tailCalls.has(index);
  }

  start(index: number): number {
    const caller = this.#tailCalls.get(index);
    const block = this.#blocks.get(index);
    if (caller !== undefined) return this.#offset(this.#graph.last(caller));
    return block === undefined ? this.#nowhere : this.#offset(this.#graph.starts[block]);
  }

  call(index: number, offset: number): number {
    return this.start(index) + (this.isTailCall(index) ? 0 : offset);
  }

  /** Whether a block that ran ends in a switch or a computed goto, but lists nothing that came next. */
  lacksCases({ index, successors }: BlockProfileBlock): boolean {
    const block = this.#blocks.get(index);
    return block !== undefined && successors.length === 0 && this.#graph.facts.tables.has(this.#graph.last(block));
  }

  /** Tail calls included. */
  callCount(index: number): number {
    const block = this.#blocks.get(index);
    if (block === undefined) return 0;
    const { code, starts } = this.#graph;
    let calls = 0;
    for (let i = starts[block]; i < starts[block + 1]; i++) calls += Number(code.isCall(i));
    const last = this.#graph.last(block);
    return calls + Number(code.flow(last) === Flow.Jump && code.jumpTarget(last) < 0);
  }

  /** llvm-bolt lists no PLT stubs, so only the code says which one a call went to. */
  stubCalledAt(offset: number): string | null {
    const instruction = this.#function?.code.indexAt(this.#origin + offset) ?? -1;
    const callee = instruction < 0 ? undefined : this.#function!.calleeAt(instruction);
    return callee?.isPlt ? callee.symbol : null;
  }

  /** The instruction by which a block goes to another. */
  exit(index: number, to: number): number {
    const block = this.#blocks.get(index);
    if (block === undefined) return this.#nowhere;
    const graph = this.#graph;
    const viaJump = block + 1 < graph.blockCount && graph.isJoinedJump(block + 1) &&
      graph.edge(block, this.#blocks.get(to)!) < 0;
    return this.#offset(graph.last(viaJump ? block + 1 : block));
  }

  get #graph(): FlowGraph {
    return this.#function!.graph;
  }

  #offset(instruction: number): number {
    return this.#graph.code.address(instruction) - this.#origin;
  }

  /** A block's hash has the low bits of its offset. Without hashes, the numbers hold only if the totals agree. */
  #number(fn: BlockProfileFunction, blocks: readonly number[], isInAddressOrder: boolean): void {
    const graph = this.#graph;
    const tailCallers = new Set(blocks.filter((block) => graph.endsInConditionalTailCall(block)));
    const byLowBits = Map.groupBy(blocks, (block) => this.#offset(graph.starts[block]) & 0xffff);
    // The blocks of tail calls come last, and only in the functions that BOLT would rewrite.
    const isCounted = isInAddressOrder && [blocks.length, blocks.length + tailCallers.size].includes(fn.blockCount);
    let previous = -1;
    for (const { index, hash, successors } of fn.blocks.toSorted((a, b) => a.index - b.index)) {
      if (this.isTailCall(index)) continue;
      const candidates = hash === null ? [] : byLowBits.get(Number(BigInt(hash) & 0xffffn)) ?? [];
      const block = hash === null && isCounted ? blocks[index] : candidates.find((b) => b > previous) ?? candidates[0];
      if (block === undefined) continue;
      this.#blocks.set(index, previous = block);
      if (!tailCallers.has(block)) continue;
      // Translated YAML lists only the edges that ran, in any order.
      const call = isCounted
        ? successors.find((edge) => edge.index >= blocks.length)
        : successors.length === 2
        ? successors[0]
        : undefined;
      if (call) this.#tailCalls.set(call.index, block);
    }
    // It also leaves out a block that only returns, which then has nothing but its number.
    for (const { index } of isCounted ? fn.blocks.flatMap(({ successors }) => successors) : []) {
      if (index < blocks.length && !this.isTailCall(index)) this.#blocks.getOrInsert(index, blocks[index]);
    }
  }
}

/** The blocks of a fragment that BOLT has too, in address order. */
function boltBlocks(graph: FlowGraph, { fragment }: CodeSymbol): number[] {
  const { ranges, rangeStarts } = graph.code;
  const range = ranges.indexOf(fragment);
  const blocks: number[] = [];
  for (let block = graph.blockOf(rangeStarts[range]); graph.starts[block] < rangeStarts[range + 1]; block++) {
    if (!graph.isJoinedJump(block)) blocks.push(block);
  }
  return blocks;
}
