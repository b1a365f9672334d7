import { Flow, type Instructions, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { BlockLists } from "../../binary/block_lists.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import { mix } from "../../io/hash.ts";
import { operation } from "../functions/tokens.ts";
import { Bags } from "./bags.ts";
import type { NameTokens } from "./name_tokens.ts";

/** Constants below this are too common to identify a block. */
const MIN_ANCHOR_CONSTANT = 16;
/** A shared callee or string counts as much as this many shared operations. */
const ANCHOR_WEIGHT = 4;
/** Spreads the small numbers of operations over all bits, so that `mix` can tell them from small operands. */
const SPREAD = 0x27d4eb2f;

/** The columns are drafted here and then copied, which is faster than letting each grow. */
const DRAFT = {
  exact: [] as number[],
  valued: [] as number[],
  loose: [] as number[],
  weights: [] as number[],
  anchorStarts: Array.of(0),
  anchors: [] as number[],
  callStarts: Array.of(0),
  calls: [] as number[],
  bagStarts: Array.of(0),
  tokens: new Int32Array(0),
};

/** What the instructions of each block come to. No hash depends on the layout, or on which way a branch is written. */
export class BlockContents {
  /** The instructions, with their registers and callees; 0 for a block of nops and a jump. */
  readonly exact: readonly number[];
  /** The operations with their constants and field offsets, in any order and with any registers. */
  readonly valued: readonly number[];
  /** The operations alone, in any order. */
  readonly loose: readonly number[];
  /** The number of instructions that are not incidental. */
  readonly weights: readonly number[];
  /** Callees, strings and larger constants. */
  readonly anchors: BlockLists;
  /** The instructions that call, or may jump to another function. */
  readonly calls: BlockLists;
  /** The operations, constants, field offsets, callees and strings. Blocks with equal `valued` have equal bags. */
  readonly bags: Bags;

  constructor(fn: BinaryFunction, { code, blockCount, starts }: FlowGraph, names: NameTokens) {
    const mostTokens = code.length * (1 + ANCHOR_WEIGHT);
    if (DRAFT.tokens.length < mostTokens) DRAFT.tokens = new Int32Array(2 * mostTokens);
    for (let block = 0; block < blockCount; block++) {
      draftBlock(fn, code, names, block, starts[block], starts[block + 1]);
    }
    this.exact = DRAFT.exact.slice(0, blockCount);
    this.valued = DRAFT.valued.slice(0, blockCount);
    this.loose = DRAFT.loose.slice(0, blockCount);
    this.weights = DRAFT.weights.slice(0, blockCount);
    this.anchors = copyOfLists(DRAFT.anchorStarts, DRAFT.anchors, blockCount);
    this.calls = copyOfLists(DRAFT.callStarts, DRAFT.calls, blockCount);
    this.bags = new Bags(DRAFT.bagStarts.slice(0, blockCount + 1), DRAFT.tokens.slice(0, DRAFT.bagStarts[blockCount]));
  }
}

function copyOfLists(starts: readonly number[], items: readonly number[], blockCount: number): BlockLists {
  return new BlockLists(starts.slice(0, blockCount + 1), items.slice(0, starts[blockCount]));
}

function draftBlock(
  fn: BinaryFunction,
  code: Instructions,
  names: NameTokens,
  block: number,
  start: number,
  end: number,
): void {
  const { tokens, anchors, calls } = DRAFT;
  let callCount = DRAFT.callStarts[block];
  let tokenCount = DRAFT.bagStarts[block];
  let anchorCount = DRAFT.anchorStarts[block];
  let exact = 0;
  let valued = 0;
  let loose = 0;
  let weight = 0;
  for (let i = start; i < end; i++) {
    if (code.isCopy(i)) {
      exact = mix(exact, code.hash(i));
      continue;
    }
    const flow = code.flow(i);
    const isLocalJump = code.jumpTarget(i) >= 0;
    if (flow === Flow.Nop || (flow === Flow.Jump && isLocalJump)) continue;
    if (flow >= Flow.Call && flow <= Flow.IndirectJump && !isLocalJump) calls[callCount++] = i;
    const kind = Math.imul(operation(code, i), SPREAD);
    const operand = code.operand(i);
    const name = operand >= Operand.Address && !isLocalJump ? names.at(fn, i) : 0;
    const plain = mix(kind, name);
    let value = plain;
    tokens[tokenCount++] = kind;
    if (name !== 0) {
      anchors[anchorCount++] = name;
      for (let n = 0; n < ANCHOR_WEIGHT; n++) tokens[tokenCount++] = name;
    } else if (operand === Operand.Immediate || operand === Operand.Displacement) {
      const number = code.value(i) | 0;
      tokens[tokenCount++] = value = mix(plain, number);
      if (operand === Operand.Immediate && Math.abs(number) >= MIN_ANCHOR_CONSTANT) anchors[anchorCount++] = value;
    }
    exact = mix(exact, (flow === Flow.Branch ? kind : code.hash(i)) ^ name);
    valued = valued + value | 0;
    loose = loose + plain | 0;
    weight++;
  }
  DRAFT.exact[block] = exact;
  DRAFT.valued[block] = valued;
  DRAFT.loose[block] = loose;
  DRAFT.weights[block] = weight;
  DRAFT.callStarts[block + 1] = callCount;
  DRAFT.bagStarts[block + 1] = tokenCount;
  DRAFT.anchorStarts[block + 1] = anchorCount;
}
