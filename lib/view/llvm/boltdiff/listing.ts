/** Functions and blocks as BOLT prints them. Blocks have the labels that they have everywhere in hotlens. */
import type { BinaryFunction } from "../../../binary/binary_function.ts";
import type { FlowGraph } from "../../../binary/flow_graph.ts";
import type { FunctionCosts } from "../../../run/function_costs.ts";
import { escapeTerminal } from "../../render/escape.ts";

export const blockLabel = (block: number): string => `b${block}`;

/** `name/1(*2)`: as a profile spells it, and how many names BOLT has for it. A local has a second one with its file. */
export function boltPrintName({ binary: { symbols }, fragments, start }: BinaryFunction): string {
  const own = fragments[0].symbols.filter(({ address }) => address === start);
  const names = new Set(own.flatMap((symbol) => [symbols.boltName(symbol), symbols.boltName(symbol, true)]));
  const [first] = names;
  return escapeTerminal(names.size > 1 ? `${first}(*${names.size})` : first);
}

/** For `-print-diff-bbs`. */
export function blockListing(fn: FunctionCosts, block: number): string[] {
  const { graph } = fn;
  const labels = (blocks: number[]) => blocks.map((other) => ` ${blockLabel(other)}`).join("");
  return [
    `${blockLabel(block)}:`,
    ...instructionLines(fn, block),
    `preds:${labels(graph.incoming(block).map((edge) => graph.sources[edge]))}`,
    `succs:${labels(outgoing(graph, block).map((edge) => graph.targets[edge]))}`,
  ];
}

/** For `-print-diff-cfg`. The header has those of BOLT's fields that describe the code and not BOLT's own state. */
export function* functionListing(fn: FunctionCosts): Iterable<string> {
  const { graph, function: code } = fn;
  const name = boltPrintName(code);
  const blocks = Array.from({ length: graph.blockCount }, (_, block) => block);
  const fields = {
    "Address": code.address,
    "Size": `0x${code.size.toString(16)}`,
    "IsSimple": Number(code.isPlt || !code.graph.hasUnresolvedJump),
    "IsSplit": Number(code.fragments.length > 1),
    "BB Count": graph.blockCount,
    "Hash": code.hash.slice("0x".length),
    "BB Layout": blocks.map(blockLabel).join(", "),
    ...fn.calls === null ? { "Sample Count": Math.round(fn.samples!) } : { "Exec Count": Math.round(fn.calls) },
  };
  yield `Binary Function "${name}"  {`;
  for (const [field, value] of Object.entries(fields)) yield `  ${field.padEnd(12)}: ${value}`;
  yield "}";
  for (const block of blocks) yield* blockWithCounts(fn, block);
  yield* [`End of Function "${name}"`, "", ""];
}

function* blockWithCounts(fn: FunctionCosts, block: number): Iterable<string> {
  const { graph, counts } = fn;
  const isThrow = (edge: number) => graph.kinds[edge] === "exception";
  const source = (edge: number) => blockLabel(graph.sources[edge]);
  const target = (edge: number) =>
    blockLabel(graph.targets[edge]) + (counts.samples ? "" : ` (count: ${Math.round(counts.edges[edge])})`);
  const list = (title: string, items: string[]) => items.length > 0 ? [`  ${title}: ${items.join(", ")}`] : [];
  const incoming = graph.incoming(block);
  const leaving = outgoing(graph, block);
  yield `${blockLabel(block)} (${graph.length(block)} instructions)`;
  if (block === 0) yield "  Entry Point";
  if (incoming.some(isThrow)) yield "  Landing Pad";
  yield `  ${counts.samples ? "Sample" : "Exec"} Count : ${Math.round(counts.blocks[block])}`;
  yield* list("Predecessors", incoming.filter((edge) => !isThrow(edge)).map(source));
  yield* list("Throwers", incoming.filter(isThrow).map(source));
  yield* instructionLines(fn, block);
  yield* list("Successors", leaving.filter((edge) => !isThrow(edge)).map(target));
  yield* list("Landing Pads", leaving.filter(isThrow).map(target));
  yield "";
}

/** Offsets are from the start of the fragment, as in a profile. */
function instructionLines({ graph, function: fn }: FunctionCosts, block: number): string[] {
  const base = fn.binary.symbols.fragmentAt(graph.address(block))?.address ?? fn.start;
  return Array.from({ length: graph.length(block) }, (_, n) => {
    const index = graph.starts[block] + n;
    const offset = (graph.code.address(index) - base).toString(16).padStart(8, "0");
    return `    ${offset}: \t${escapeTerminal(fn.instructionRow(index, graph).text).replace(/ +/, "\t")}`;
  });
}

function outgoing({ edgeStarts }: FlowGraph, block: number): number[] {
  return Array.from({ length: edgeStarts[block + 1] - edgeStarts[block] }, (_, n) => edgeStarts[block] + n);
}
