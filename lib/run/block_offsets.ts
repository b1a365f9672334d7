/** Turns a YAML profile's block numbers into offsets, which takes the binary. */
import { Flow } from "../arch/instructions.ts";
import type { Binary } from "../binary/binary.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { CodeSymbol } from "../binary/fragments.ts";
import type { Count } from "../io/count.ts";
import type { BlockProfile, BlockProfileBlock, BlockProfileFunction } from "../profile/branch/block_profile.ts";
import { type BranchProfile, BranchProfileBuilder } from "../profile/branch/branch_profile.ts";

/** BOLT appends the number of a function's aliases to its name: `f/1(*2)`. */
const withoutAliasCount = (name: string) => name.replace(/\(\*\d+\)$/, "");

export function toBranchProfile(binary: Binary, profile: BlockProfile): BranchProfile {
  const events = (profile.header["profile-events"] ?? "").split(",").filter(Boolean);
  const out = new BranchProfileBuilder({ mode: profile.mode, events }), called = new Map<string, number>();
  for (const { blocks } of profile.functions()) {
    for (const { callee, entry, count } of blocks.flatMap(({ calls }) => calls)) {
      if (callee !== null && entry === 0) called.set(callee, (called.get(callee) ?? 0) + Number(count));
    }
  }
  // BOLT stores samples times 1000, and for events that count instructions, divided by the block's length.
  const perInstruction = events.some((event) => /cycles|instructions/.test(event));
  const samplesIn = (block: BlockProfileBlock) =>
    Math.round(Number(block.samples) / 1000 * (perInstruction ? block.instructions : 1));
  for (const fn of profile.functions()) {
    const name = withoutAliasCount(fn.name), symbol = binary.symbols.resolve(name);
    const blocks = new NumberedBlocks(binary, symbol, fn), fromOutside = Number(fn.count) - (called.get(fn.name) ?? 0);
    if (profile.mode === "samples") {
      for (const block of fn.blocks) {
        if (samplesIn(block) > 0) out.addSample(name, blocks.start(block.index), samplesIn(block));
      }
      continue;
    }
    const add = (from: number, to: string | null, toOffset: number, edge: { count: Count; mispredicts: Count }) => {
      if (edge.count > 0) out.addBranch(name, from, to, toOffset, edge.count, edge.mispredicts);
    };
    if (fromOutside > 0) out.addBranch(null, 0, name, 0, fromOutside);
    for (const { index, entries, calls, successors } of fn.blocks) {
      if (index > 0 && entries > 0) out.addBranch(null, 0, name, blocks.start(index), entries);
      for (const call of calls) {
        // Which of its further entry points was called is not known here; that block's own count has it.
        add(
          blocks.call(index, call.offset),
          call.callee === null || call.entry > 0 ? null : withoutAliasCount(call.callee),
          0,
          call,
        );
      }
      for (const edge of successors) {
        if (!blocks.isTailCall(edge.index)) add(blocks.exit(index, edge.index), name, blocks.start(edge.index), edge);
      }
    }
  }
  return out.finish();
}

/** Offsets of BOLT's blocks. One that the code does not have gets an offset past its end, so that its records misfit. */
class NumberedBlocks {
  readonly #graph: FlowGraph | undefined;
  readonly #origin: number;
  readonly #nowhere: number;
  /** Our block for each of BOLT's numbers; its complement for the block that BOLT makes of a conditional tail call. */
  readonly #blocks = new Map<number, number>();

  constructor(binary: Binary, symbol: CodeSymbol | undefined, fn: BlockProfileFunction) {
    this.#origin = symbol?.address ?? 0;
    this.#nowhere = symbol?.fragment!.size ?? 0;
    if (!symbol) return;
    const graph = this.#graph = binary.all[symbol.fragment!.owner].graph, numbered = boltBlocks(graph, symbol);
    const byLowBits = Map.groupBy(
      numbered.filter((block) => block >= 0),
      (block) => this.#offset(graph.starts[block]) & 0xffff,
    );
    let previous = -1;
    for (const { index, hash, instructions, successors } of fn.blocks.toSorted((a, b) => a.index - b.index)) {
      const parent = fn.blocks.find((block) => instructions === 1 && block.successors[0]?.index === index);
      const caller = parent && successors.length === 0 ? this.#blocks.get(parent.index) : undefined;
      if (caller !== undefined && numbered.includes(~caller)) this.#blocks.set(index, ~caller);
      else {
        const found = hash === null
          ? (numbered.length === fn.blockCount ? numbered[index] : undefined)
          : byLowBits.get(Number(BigInt(hash) & 0xffffn))?.find((block) => block > previous);
        if (found !== undefined) this.#blocks.set(index, previous = found);
      }
    }
  }

  isTailCall(index: number): boolean {
    return this.#blocks.get(index)! < 0;
  }

  start(index: number): number {
    const block = this.#blocks.get(index), graph = this.#graph!;
    return block === undefined ? this.#nowhere : this.#offset(block < 0 ? graph.last(~block) : graph.starts[block]);
  }

  call(index: number, offset: number): number {
    return this.start(index) + (this.isTailCall(index) ? 0 : offset);
  }

  /** The instruction by which a block goes to another. */
  exit(index: number, to: number): number {
    const block = this.#blocks.get(index), graph = this.#graph!;
    if (block === undefined || block < 0) return this.#nowhere;
    const viaJump = block + 1 < graph.blockCount && graph.isJoinedJump(block + 1) &&
      graph.edge(block, this.#blocks.get(to)!) < 0;
    return this.#offset(graph.last(viaJump ? block + 1 : block));
  }

  #offset(instruction: number): number {
    return this.#graph!.code.address(instruction) - this.#origin;
  }
}

/** A fragment's blocks as BOLT numbers them. */
function boltBlocks(graph: FlowGraph, { fragment }: CodeSymbol): number[] {
  const { code } = graph, range = code.ranges.indexOf(fragment!), blocks: number[] = [];
  for (let block = graph.blockOf(code.rangeStarts[range]); graph.starts[block] < code.rangeStarts[range + 1]; block++) {
    if (!graph.isJoinedJump(block)) blocks.push(block);
    const last = graph.last(block), target = code.jumpTarget(last);
    if (code.flow(last) === Flow.Branch && (target < 0 || code.rangeOf(target) !== range)) blocks.push(~block);
  }
  return blocks;
}
