import { Flow, type Instructions } from "../arch/instructions.ts";
import { lastAtMost } from "../io/search.ts";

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
  readonly starts: number[] = [];
  /** Each block's first edge, and then the number of edges. A taken edge comes before the fall-through. */
  readonly edgeStarts: number[] = [];
  readonly sources: number[] = [];
  readonly targets: number[] = [];
  readonly kinds: EdgeKind[] = [];
  #incoming: number[][] | undefined;

  constructor(code: Instructions, facts: FlowFacts) {
    this.code = code;
    this.facts = facts;
    const marks = scratchMarks(code.length + 1), jumpTargets: number[] = [];
    for (let i = 0; i < code.length; i++) {
      if (code.flow(i) < Flow.Branch) continue;
      const target = code.jumpTarget(i);
      jumpTargets.push(target);
      marks[i + 1] = 1;
      if (target >= 0) marks[target] = 1;
    }
    for (const leaders of [code.rangeStarts, facts.leaders, facts.pads.values(), ...facts.tables.values()]) {
      for (const leader of leaders) marks[leader] = 1;
    }
    // From here on a leader's mark is its block.
    for (let i = 0; i <= code.length; i++) if (marks[i]) marks[i] = this.starts.push(i) - 1;
    this.blockCount = this.starts.length - 1;
    for (let block = 0, jump = 0; block < this.blockCount; block++) {
      this.edgeStarts.push(this.targets.length);
      const last = this.last(block), flow = code.flow(last), target = flow >= Flow.Branch ? jumpTargets[jump++] : -1;
      const fallsThrough = flow < Flow.Jump && code.hasNext(last) && !this.#endsInDeadCall(block);
      if (target >= 0 && !(fallsThrough && target === last + 1)) this.#add(block, marks[target], "taken");
      if (fallsThrough) this.#add(block, block + 1, "fallthrough");
      if (flow === Flow.IndirectJump) {
        for (const target of new Set(facts.tables.get(last))) this.#add(block, marks[target], "indirect");
      }
      for (let i = this.starts[block]; facts.pads.size > 0 && i <= last; i++) {
        const pad = facts.pads.get(i);
        if (pad !== undefined && this.targets.indexOf(marks[pad], this.edgeStarts[block]) < 0) {
          this.#add(block, marks[pad], "exception");
        }
      }
    }
    this.edgeStarts.push(this.targets.length);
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
    return lastAtMost(this.blockCount, (block) => starts[block], instruction);
  }

  /** The edge between two blocks, or -1. */
  edge(from: number, to: number): number {
    for (let edge = this.edgeStarts[from]; edge < this.edgeStarts[from + 1]; edge++) {
      if (this.targets[edge] === to) return edge;
    }
    return -1;
  }

  /** A block's fall-through edge, or -1. */
  fallthrough(block: number): number {
    const edge = this.edge(block, block + 1);
    return edge >= 0 && this.kinds[edge] === "fallthrough" ? edge : -1;
  }

  /** The edges that lead to a block. */
  incoming(block: number): readonly number[] {
    if (!this.#incoming) {
      const incoming = this.#incoming = Array.from({ length: this.blockCount }, (): number[] => []);
      this.targets.forEach((target, edge) => incoming[target].push(edge));
    }
    return this.#incoming[block];
  }

  /** Whether a block holds only nops. */
  isPadding(block: number): boolean {
    for (let i = this.starts[block]; i < this.starts[block + 1]; i++) if (this.code.flow(i) !== Flow.Nop) return false;
    return true;
  }

  /** Whether it is the `jmp` of a `jcc; jmp` that BOLT keeps in one block, so that no profile has an edge into it. */
  isJoinedJump(block: number): boolean {
    const { code } = this, start = this.starts[block];
    // For BOLT, a jump to another fragment is a tail call, which has a block of its own.
    const staysHere = (jump: number) =>
      code.jumpTarget(jump) >= 0 && code.rangeOf(code.jumpTarget(jump)) === code.rangeOf(start);
    return block > 0 && code.flow(start) === Flow.Jump && code.flow(start - 1) === Flow.Branch &&
      code.hasNext(start - 1) && staysHere(start) && staysHere(start - 1) &&
      this.incoming(block).length === 1 && !this.facts.leaders.includes(start);
  }

  /** Whether an indirect jump has no known targets while some code has no known way in. */
  get hasUnresolvedJump(): boolean {
    const { code, facts } = this;
    let hasJump = false;
    for (let block = 0; block < this.blockCount && !hasJump; block++) {
      hasJump = code.flow(this.last(block)) === Flow.IndirectJump && !facts.tables.has(this.last(block));
    }
    for (let block = 1; hasJump && block < this.blockCount; block++) {
      const isEntry = code.rangeStarts.includes(this.starts[block]) || facts.leaders.includes(this.starts[block]);
      const isReached = this.incoming(block).some((edge) => {
        const source = this.sources[edge];
        return source === 0 || !this.isPadding(source) || this.incoming(source).length > 0;
      });
      if (!isEntry && !isReached && !this.isPadding(block) && code.flow(this.last(block)) !== Flow.Trap) return true;
    }
    return false;
  }

  #add(source: number, target: number, kind: EdgeKind): void {
    this.sources.push(source);
    this.targets.push(target);
    this.kinds.push(kind);
  }

  #endsInDeadCall(block: number): boolean {
    let last = this.last(block);
    while (last > this.starts[block] && this.code.flow(last) === Flow.Nop) last--;
    return this.code.isCall(last) && !this.facts.returns(last);
  }
}

let marks = new Int32Array(1024);

function scratchMarks(length: number): Int32Array {
  if (marks.length < length) marks = new Int32Array(length * 2);
  return marks.fill(0, 0, length);
}
