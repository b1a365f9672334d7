import { basename } from "node:path";
import type { BinaryFunction, Surroundings } from "../../binary/binary_function.ts";
import { formatInstruction } from "../../binary/format_instruction.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import type { FunctionCosts } from "../../run/function_costs.ts";
import type { BlockSide, CodeSide, FlowChart } from "../graph/flow.ts";

/** One function as one side of a chart: its graph, and its counts if it has a run. */
export class ChartSide {
  readonly function: BinaryFunction;
  readonly run: FunctionCosts | undefined;
  readonly graph: FlowGraph;
  readonly binary: Surroundings;
  readonly #pads: Set<number>;

  constructor(fn: BinaryFunction, run?: FunctionCosts) {
    this.function = fn;
    this.run = run;
    this.graph = run?.graph ?? fn.graph;
    this.binary = fn.binary;
    this.#pads = new Set(this.graph.facts.pads.values());
  }

  /** The name of its file. */
  get module(): string {
    return this.run?.run.module.name ?? basename(this.binary.file);
  }

  get counted(): FlowChart["counted"] {
    return !this.run ? "nothing" : this.run.counts.hasEdges ? "edges" : "samples";
  }

  /** Whether a block is only the nops that align the next one, and so no part of the flow. */
  isPadding(block: number): boolean {
    const { graph } = this;
    return block > 0 && graph.isPadding(block) && graph.incoming(block).length === 0 && !this.run?.costs[block];
  }

  /** A chain of blocks as one. */
  blocks(chain: readonly number[]): BlockSide {
    const { graph, run } = this;
    const { code } = graph;
    const [first] = chain;
    const start = graph.starts[first];
    const sum = (value: (block: number) => number) => chain.reduce((total, block) => total + value(block), 0);
    const roles = [
      first === 0 && "entry",
      this.#pads.has(start) && "landing pad",
      start >= code.rangeStarts[1] && "split off",
    ];
    const last = graph.last(first);
    return {
      address: this.#address(start),
      size: code.address(last) + code.size(last) - code.address(start),
      count: !run ? 0 : run.counts.hasEdges ? run.counts.blocks[first] : sum((block) => run.counts.blocks[block]),
      cost: sum((block) => run?.costs[block] ?? 0),
      roles: roles.filter((role) => role !== false),
    };
  }

  instruction(index: number, labelOf: (block: number) => string, withSource: boolean): CodeSide {
    return {
      address: this.#address(index),
      text: formatInstruction(this.function, index, (target) => labelOf(this.graph.blockOf(target))),
      samples: this.run?.counts.samples?.get(index)?.samples,
      source: withSource ? this.#source(index) : undefined,
    };
  }

  #address(index: number): bigint {
    return BigInt(this.binary.image.elf.formatAddress(this.graph.code.address(index)));
  }

  #source(index: number): CodeSide["source"] {
    const frames = this.binary.debugInfo.frames(this.graph.code.address(index));
    const [frame] = frames;
    if (!frame?.line) return undefined;
    const texts = this.run?.run.source.textsOf(this.binary) ?? this.binary.sources;
    const { file, line } = frame;
    return { file, line, text: texts.text(file, line), foreign: file !== frames.at(-1)!.file };
  }
}
