import { Flow, type Instructions } from "../arch/instructions.ts";
import { BlockLists } from "./block_lists.ts";

/** How control gets from one block to the next. */
export type EdgeKind = "fallthrough" | "taken" | "indirect" | "exception";

/** What is known of a function's control flow beyond its direct jumps. Everything is an instruction's index. */
export interface FlowFacts {
  /** The targets of indirect jumps. */
  readonly tables: ReadonlyMap<number, readonly number[]>;
  /** The landing pad of each call that has one. */
  readonly pads: ReadonlyMap<number, number>;
  /** Further starts of blocks: other entry points, and what a profile revealed. */
  readonly leaders: readonly number[];
  /** Whether a call comes back. */
  returns(call: number): boolean;
}

/**
 * Basic blocks and the edges between them. The boundaries are BOLT's, so a call does not end a block, except that a
 * conditional jump always does. Blocks are numbered in the order of the instructions, and edges by their source.
 */
export class FlowGraph {
  readonly code: Instructions;
  readonly facts: FlowFacts;
  readonly blockCount: number;
  /** Each block's first instruction, and then the number of instructions. */
  readonly starts: readonly number[];
  /** Each block's first edge, and then the number of edges. A taken edge comes before the fall-through. */
  readonly edgeStarts: readonly number[];
  readonly sources: readonly number[];
  readonly targets: readonly number[];
  readonly kinds: readonly EdgeKind[];
  #successors: BlockLists | undefined;
  #incoming: BlockLists | undefined;
  #leaders: Set<number> | undefined;

  constructor(code: Instructions, facts: FlowFacts) {
    this.code = code;
    this.facts = facts;
    const marks = markLeaders(code, facts);
    const { starts, edgeStarts } = DRAFT;
    // From here on a leader's mark is its block.
    let blocks = 0;
    for (let i = 0; i <= code.length; i++) {
      if (marks[i] === 0) continue;
      starts[blocks] = i;
      marks[i] = blocks++;
    }
    this.starts = starts.slice(0, blocks);
    this.blockCount = blocks - 1;
    let edges = 0;
    for (let block = 0; block < blocks - 1; block++) {
      edgeStarts[block] = edges;
      const last = starts[block + 1] - 1;
      const flow = code.flow(last);
      const target = code.jumpTarget(last);
      const fallsThrough = flow < Flow.Jump && code.hasNext(last) &&
        (flow === Flow.Branch || !this.#endsInDeadCall(block));
      if (target >= 0 && !(fallsThrough && target === last + 1)) draftEdge(edges++, block, marks[target], "taken");
      if (fallsThrough) draftEdge(edges++, block, block + 1, "fallthrough");
      if (flow === Flow.IndirectJump) {
        for (const target of new Set(facts.tables.get(last))) draftEdge(edges++, block, marks[target], "indirect");
      }
      if (facts.pads.size > 0) edges = this.#draftExceptions(block, edges, marks);
    }
    edgeStarts[this.blockCount] = edges;
    this.edgeStarts = edgeStarts.slice(0, blocks);
    this.sources = DRAFT.sources.slice(0, edges);
    this.targets = DRAFT.targets.slice(0, edges);
    this.kinds = DRAFT.kinds.slice(0, edges);
  }

  /** Takes the number of edges so far, and gives it with those from a block to its landing pads. */
  #draftExceptions(block: number, edges: number, blocksAt: Int32Array): number {
    let reached: Set<number> | undefined;
    for (let i = this.starts[block]; i <= this.last(block); i++) {
      const pad = this.code.isCall(i) ? this.facts.pads.get(i) : undefined;
      if (pad === undefined) continue;
      reached ??= new Set(DRAFT.targets.slice(DRAFT.edgeStarts[block], edges));
      if (!reached.has(blocksAt[pad])) draftEdge(edges++, block, blocksAt[pad], "exception");
      reached.add(blocksAt[pad]);
    }
    return edges;
  }

  get edgeCount(): number {
    return this.targets.length;
  }

  /** The number of instructions in a block. */
  length(block: number): number {
    return this.starts[block + 1] - this.starts[block];
  }

  last(block: number): number {
    return this.starts[block + 1] - 1;
  }

  address(block: number): number {
    return this.code.address(this.starts[block]);
  }

  /** The block that holds an instruction. */
  blockOf(instruction: number): number {
    const { starts } = this;
    // An index that comes from a list with counts in it is a double.
    const next = instruction + 1 | 0;
    let low = 0;
    // Without a branch to mispredict, this is twice as fast as the usual bisection, and it runs for every record.
    for (let span = this.blockCount; span > 1; span -= span >> 1) {
      low += (span >> 1) & (starts[low + (span >> 1)] - next) >> 31;
    }
    return low;
  }

  /** The edge between two blocks, or -1. */
  edge(from: number, to: number): number {
    const way = (this.#successors ??= new BlockLists(this.edgeStarts, this.targets)).indexOf(from, to);
    return way < 0 ? -1 : this.edgeStarts[from] + way;
  }

  /** A block's fall-through edge, or -1. */
  fallthrough(block: number): number {
    // It is the first or the second.
    const first = this.edgeStarts[block];
    for (let edge = first; edge < Math.min(first + 2, this.edgeStarts[block + 1]); edge++) {
      if (this.kinds[edge] === "fallthrough") return edge;
    }
    return -1;
  }

  /** The edges that lead to each block. */
  get incomingEdges(): BlockLists {
    return this.#incoming ??= BlockLists.grouped(this.blockCount, this.targets);
  }

  /** The edges that lead to a block. */
  incoming(block: number): readonly number[] {
    return this.incomingEdges.of(block);
  }

  /** Whether a block holds only nops. */
  isPadding(block: number): boolean {
    for (let i = this.starts[block]; i < this.starts[block + 1]; i++) if (this.code.flow(i) !== Flow.Nop) return false;
    return true;
  }

  /** As BOLT sees it, for which a jump to another fragment is a tail call too. */
  endsInConditionalTailCall(block: number): boolean {
    const { code } = this;
    const last = this.last(block);
    if (code.flow(last) !== Flow.Branch) return false;
    return code.jumpTarget(last) < 0 || code.rangeOf(code.jumpTarget(last)) !== code.rangeOf(last);
  }

  /** Whether it is the `jmp` of a `jcc; jmp` that BOLT keeps in one block, so that no profile has an edge into it. */
  isJoinedJump(block: number): boolean {
    const { code } = this;
    const start = this.starts[block];
    // For BOLT, a jump to another fragment is a tail call, which has a block of its own.
    const staysHere = (jump: number) =>
      code.jumpTarget(jump) >= 0 && code.rangeOf(code.jumpTarget(jump)) === code.rangeOf(start);
    return block > 0 && code.flow(start) === Flow.Jump && code.flow(start - 1) === Flow.Branch &&
      code.hasNext(start - 1) && staysHere(start) && staysHere(start - 1) &&
      this.incomingEdges.length(block) === 1 && !this.#isFurtherLeader(start);
  }

  /** Whether an indirect jump has no known targets while some code has no known way in. */
  get hasUnresolvedJump(): boolean {
    const { code, facts } = this;
    let hasJump = false;
    for (let block = 0; block < this.blockCount && !hasJump; block++) {
      hasJump = code.flow(this.last(block)) === Flow.IndirectJump && !facts.tables.has(this.last(block));
    }
    for (let block = 1; hasJump && block < this.blockCount; block++) {
      const isEntry = code.rangeStarts.includes(this.starts[block]) || this.#isFurtherLeader(this.starts[block]);
      const isReached = this.incoming(block).some((edge) => {
        const source = this.sources[edge];
        return source === 0 || !this.isPadding(source) || this.incomingEdges.length(source) > 0;
      });
      if (!isEntry && !isReached && !this.isPadding(block) && code.flow(this.last(block)) !== Flow.Trap) return true;
    }
    return false;
  }

  #isFurtherLeader(instruction: number): boolean {
    return this.facts.leaders.length > 0 && (this.#leaders ??= new Set(this.facts.leaders)).has(instruction);
  }

  #endsInDeadCall(block: number): boolean {
    let last = this.last(block);
    while (last > this.starts[block] && this.code.flow(last) === Flow.Nop) last--;
    return this.code.isCall(last) && !this.facts.returns(last);
  }
}

/** Graphs are drafted here and then copied, so that none keeps the slack of a growing array. */
const DRAFT = { starts: [0], edgeStarts: [0], sources: [0], targets: [0], kinds: ["taken"] as EdgeKind[] };
let scratch = new Int32Array(1024);

function draftEdge(edge: number, source: number, target: number, kind: EdgeKind): void {
  DRAFT.sources[edge] = source;
  DRAFT.targets[edge] = target;
  DRAFT.kinds[edge] = kind;
}

/** 1 for each instruction that starts a block, and for the end; otherwise 0. The next call reuses the array. */
function markLeaders(code: Instructions, { leaders, pads, tables }: FlowFacts): Int32Array {
  if (scratch.length <= code.length) scratch = new Int32Array(code.length * 2 + 1);
  const marks = scratch.fill(0, 0, code.length + 1);
  const { terminators, rangeStarts } = code;
  for (let n = 0; n < terminators.length; n++) {
    const target = code.jumpTarget(terminators[n]);
    marks[terminators[n] + 1] = 1;
    if (target >= 0) marks[target] = 1;
  }
  for (let n = 0; n < rangeStarts.length; n++) marks[rangeStarts[n]] = 1;
  for (let n = 0; n < leaders.length; n++) marks[leaders[n]] = 1;
  if (pads.size > 0) pads.forEach((pad) => marks[pad] = 1);
  if (tables.size > 0) tables.forEach((cases) => cases.forEach((leader) => marks[leader] = 1));
  return marks;
}
