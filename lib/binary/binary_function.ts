import { writer } from "../arch/instruction_writer.ts";
import { Flow, type Instructions, Operand } from "../arch/instructions.ts";
import type { DebugInfo } from "../dwarf/debug_info.ts";
import type { SourceTexts } from "../dwarf/source_texts.ts";
import { readCallSites } from "../elf/eh_frame.ts";
import { demangle } from "../symbols/demangle.ts";
import { Table } from "../table/table.ts";
import { hashCode } from "./code_hash.ts";
import { FlowGraph } from "./flow_graph.ts";
import { formatInstruction } from "./format_instruction.ts";
import type { Fragment } from "./fragments.ts";
import type { Image } from "./image.ts";
import { findJumpTables } from "./jump_tables.ts";
import { isKnownNoReturn } from "./no_return.ts";
import type { SymbolIndex } from "./symbol_index.ts";

/** What a function needs of the binary that it is in. */
export interface Surroundings {
  readonly file: string;
  readonly image: Image;
  readonly symbols: SymbolIndex;
  readonly debugInfo: DebugInfo;
  readonly sources: SourceTexts;
  functionAt(address: number): BinaryFunction | undefined;
}

/** One instruction. */
export interface InstructionRow {
  /** In hex. */
  address: string;
  /** The index of its block. */
  block: number;
  /** The disassembly, with names for the targets of calls and for data. */
  text: string;
}

/** One basic block. */
export interface CodeBlockRow {
  /** Its index: blocks are in address order, with those of `.cold` fragments last. */
  block: number;
  /** In hex. */
  address: string;
  /** How many it has, nops included. */
  instructions: number;
  /** The blocks that can come next. */
  successors: number[];
}

const NOTHING: ReadonlyMap<number, never> = new Map<number, never>();
const NO_PARTS: readonly Fragment[] = [];
const NO_LEADERS: readonly number[] = [];
/** How many tail calls are followed to learn whether a function returns. A longer chain, or a cycle, does. */
const MAX_TAIL_CALL_DEPTH = 8;

/**
 * A function of a binary, with its `.cold` fragments. Its code is decoded when first needed.
 *
 * @example
 * ```ts
 * import { loadBinary } from "@hotlens/hotlens";
 *
 * const main = (await loadBinary("examples/demo/v1")).function("main");
 * console.log(main.size, main.hash, main.callees().map((callee) => callee.name));
 * ```
 */
export class BinaryFunction {
  /** @internal */
  readonly binary: Surroundings;
  /** In bytes, with all fragments. */
  readonly size: number;
  /** @internal Its index among the binary's functions. */
  readonly id: number;
  /** @internal */
  readonly start: number;
  /** @internal Of `symbol`, among the binary's names. */
  readonly nameId: number;
  /** @internal */
  readonly isPlt: boolean;
  /** @internal Whether its name is made up from its address, and so means nothing in another build. */
  readonly isUnnamed: boolean;
  readonly #entry: Fragment;
  readonly #parts: readonly Fragment[];
  #name: string | undefined;
  #code: Instructions | undefined;
  #graph: FlowGraph | undefined;
  /** Not -1 at first: V8 would rebuild every function once one held a number so large. */
  #codeHash: number | undefined;
  #returns: boolean | undefined;

  /** @internal */
  constructor(binary: Surroundings, entry: Fragment, parts: readonly Fragment[] = NO_PARTS) {
    this.binary = binary;
    this.#entry = entry;
    this.#parts = parts;
    this.id = entry.owner;
    this.start = entry.address;
    this.isPlt = entry.origin === "plt";
    this.isUnnamed = entry.origin === "unnamed";
    this.nameId = entry.nameId;
    this.size = entry.size;
    for (const { size } of parts) this.size += size;
  }

  /** @internal Its entry's first. */
  get fragments(): readonly Fragment[] {
    return this.#parts.length === 0 ? [this.#entry] : [this.#entry, ...this.#parts];
  }

  /**
   * Its name in the symbol table; of several, the best known. An old version of a library's function is `name@VERSION`,
   * a PLT stub `name@PLT`, and code without a symbol `sub_ADDRESS`.
   */
  get symbol(): string {
    return this.binary.symbols.names.name(this.nameId);
  }

  /** The symbol, demangled. */
  get name(): string {
    return this.#name ??= this.symbol.replace(/^[^@]+/, (name) => demangle(name));
  }

  /** Every symbol at its entry, `symbol` first. */
  get aliases(): string[] {
    const own = this.#entry.symbols.filter(({ address }) => address === this.start);
    return [...new Set([this.#entry.symbol, ...own].map(({ nameId }) => this.binary.symbols.names.name(nameId)))];
  }

  /** The source file that the symbol table gives for a local function. */
  get file(): string | null {
    return this.#entry.symbol.file || null;
  }

  /** The link-time address of its entry, in hex. */
  get address(): string {
    return this.binary.image.elf.formatAddress(this.start);
  }

  /**
   * A hash of its code, in hex, which moving it or what it refers to does not change. It may differ between releases.
   */
  get hash(): string {
    return `0x${this.codeHash.toString(16).padStart(14, "0")}`;
  }

  /** The functions that it calls or tail-calls directly, each once, in the order of its code. */
  callees(): BinaryFunction[] {
    const { code } = this;
    const callees = new Set<BinaryFunction>();
    for (let i = 0; i < code.length; i++) {
      const callee = code.flow(i) >= Flow.Call ? this.calleeAt(i) : undefined;
      if (callee) callees.add(callee);
    }
    return [...callees];
  }

  /** Its control-flow graph. */
  blocks(): Table<CodeBlockRow> {
    const { graph } = this;
    return new Table(Array.from({ length: graph.blockCount }, (_, block) => ({
      block,
      address: this.binary.image.elf.formatAddress(graph.address(block)),
      instructions: graph.length(block),
      successors: graph.targets.slice(graph.edgeStarts[block], graph.edgeStarts[block + 1]),
    })));
  }

  /** Its disassembly. */
  instructions(): Table<InstructionRow> {
    return new Table(Array.from({ length: this.code.length }, (_, i) => this.instructionRow(i, this.graph)));
  }

  /** What identifies it, for `JSON.stringify`. */
  toJSON(): { name: string; symbol: string; address: string; size: number } {
    return { name: this.name, symbol: this.symbol, address: this.address, size: this.size };
  }

  /** @internal */
  get code(): Instructions {
    return this.#code ??= this.binary.image.architecture.scan(this.binary.image, this.fragments);
  }

  /** @internal */
  get codeHash(): number {
    if (this.#code || this.#codeHash !== undefined) return this.#codeHash ??= hashCode(this.code);
    // Most code that is decoded for its hash alone is never looked at again.
    const hash = hashCode(this.binary.image.architecture.scan(this.binary.image, this.fragments));
    writer.reclaim();
    return this.#codeHash = hash;
  }

  /** @internal */
  get graph(): FlowGraph {
    return this.#graph ??= this.#buildGraph();
  }

  /** @internal The graph, not kept: most are needed once, and keeping them all costs more than building a few again. */
  passingGraph(): FlowGraph {
    return this.#graph ?? this.#buildGraph();
  }

  /** @internal The function that an instruction calls or jumps away to, where the code shows it. */
  calleeAt(index: number): BinaryFunction | undefined {
    const { code, binary } = this;
    const operand = code.operand(index);
    if (operand === Operand.Target) {
      return code.jumpTarget(index) < 0 ? binary.functionAt(code.value(index)) : undefined;
    }
    if (operand !== Operand.Address || code.flow(index) < Flow.Call || this.isPlt) return undefined;
    const target = binary.image.relocations.pointerAt(code.value(index));
    const callee = binary.functionAt(target);
    return callee?.start === target ? callee : undefined;
  }

  /** @internal The symbol of another object that an instruction calls through the global offset table. */
  importAt(index: number): string | undefined {
    const { code } = this;
    return code.operand(index) === Operand.Address
      ? this.binary.image.relocations.symbolAt(code.value(index))
      : undefined;
  }

  /** @internal */
  instructionRow(index: number, graph: FlowGraph): InstructionRow {
    const address = this.binary.image.elf.formatAddress(this.code.address(index));
    return {
      address,
      block: graph.blockOf(index),
      text: formatInstruction(this, index, (to) => `b${graph.blockOf(to)}`),
    };
  }

  #buildGraph(): FlowGraph {
    const { code, binary: { image } } = this;
    const jumps: number[] = [];
    const leaders: number[] = [];
    const { terminators } = code;
    for (let n = 0; n < terminators.length; n++) {
      if (code.flow(terminators[n]) === Flow.IndirectJump) jumps.push(terminators[n]);
    }
    let pads: Map<number, number> | undefined;
    for (const fragment of this.fragments) {
      for (const address of fragment.furtherEntries) leaders.push(code.indexAt(address));
      const frame = image.frames.hasExceptionTables ? image.frames.get(fragment.address) : undefined;
      for (const { start, end, pad: address } of frame?.exceptionTable ? readCallSites(image.elf, frame) : []) {
        const pad = code.indexAt(address);
        if (pad < 0) continue;
        leaders.push(pad);
        for (const call of callsBetween(code, start, end)) (pads ??= new Map()).set(call, pad);
      }
    }
    return new FlowGraph(code, {
      tables: jumps.length > 0 && !this.isPlt ? findJumpTables(image, code, jumps) : NOTHING,
      pads: pads ?? NOTHING,
      leaders: leaders.length > 0 ? leaders.filter((leader) => leader >= 0) : NO_LEADERS,
      returns: (call) => this.#comesBack(call, 0),
    });
  }

  #comesBack(call: number, depth: number): boolean {
    const callee = this.calleeAt(call);
    if (!callee) return this.code.operand(call) !== Operand.Address || this.#slotReturns(this.code.value(call), depth);
    return depth > MAX_TAIL_CALL_DEPTH || (callee.#returns ??= callee.#canReturn(depth + 1));
  }

  /** Whether the function that a slot of the global offset table leads to returns. */
  #slotReturns(slot: number, depth: number): boolean {
    const { relocations } = this.binary.image;
    const symbol = relocations.symbolAt(slot);
    if (symbol === undefined) return true;
    const own = this.binary.functionAt(relocations.pointerAt(slot));
    if (own && depth <= MAX_TAIL_CALL_DEPTH) return own.#returns ??= own.#canReturn(depth + 1);
    return !isKnownNoReturn(symbol, relocations.mayBeFromCLibrary(slot));
  }

  #canReturn(depth: number): boolean {
    if (isKnownNoReturn(this.symbol, false)) return false;
    if (this.isPlt) {
      const { code } = this;
      let i = 0;
      while (i < code.length && code.operand(i) !== Operand.Address) i++;
      return i === code.length || this.#slotReturns(code.value(i), depth);
    }
    // Most callees end in a return, which saves decoding them.
    const { fileOffset, size } = this.#entry;
    const { image } = this.binary;
    if (!this.#code && image.architecture.endsInReturn(image, fileOffset, size)) return true;
    const { code } = this;
    for (let i = code.length - 1; i >= 0; i--) {
      const flow = code.flow(i);
      if (flow === Flow.Return || flow === Flow.Invalid) return true;
      const leaves = flow === Flow.IndirectJump || (flow >= Flow.Branch && flow <= Flow.Jump && code.jumpTarget(i) < 0);
      if (leaves && this.#comesBack(i, depth)) return true;
    }
    // Hand-written code may run on into the next function.
    const last = code.flow(code.rangeStarts[1] - 1);
    return last === Flow.Next || last === Flow.Branch;
  }
}

/** The calls among the instructions that follow one another from one address up to another. */
function callsBetween(code: Instructions, start: number, end: number): number[] {
  const calls: number[] = [];
  for (let i = code.indexAround(start); i >= 0 && code.address(i) < end; i++) {
    if (code.isCall(i)) calls.push(i);
    if (!code.hasNext(i)) break;
  }
  return calls;
}
