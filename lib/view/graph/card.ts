import { formatAmount, formatCompact, formatCount, formatShare, plural } from "../../table/numbers.ts";
import { type Span, styleOfDelta } from "../render/document.ts";
import { escapeTerminal } from "../render/escape.ts";
import { shortenInstruction, shortenText } from "../render/shorten.ts";
import {
  CHANGE_SIGNS,
  changeOf,
  type CodeChange,
  type CodeLine,
  type FlowChart,
  isEntry,
  isSampledDiff,
  largest,
} from "./flow.ts";
import type { Link, SketchNode } from "./nodes.ts";
import type { Sketch } from "./sketch.ts";
import { type ShownSource, sourceLabel, withSources } from "./source_rows.ts";

/** What one node says on one side, for SVG and DOT alike. */
export interface Card {
  title: string;
  /** "entry", "loop", "added" and the like. */
  tags: string[];
  delta?: Span;
  /** The count and the cost. */
  figures: string;
  rows: CardRow[];
  tooltip: string;
  cost: number;
  change?: CodeChange;
}

export interface CardRow {
  kind: "instruction" | "source" | "gap";
  change?: CodeChange;
  text: string;
  /** At the right edge: an instruction's samples and source line. */
  margin: string;
}

const ROW_WIDTH = 38;
const BRIEF_WIDTH = 24;
const MOST_ROWS = 12;
const MOST_TOOLTIP_LINES = 40;
const TOOLTIP_WIDTH = 120;

/** The node's card on each side. Where the sides share a layout, paired instructions stand level. */
export function cardsOf({ flow, panels }: Sketch, node: SketchNode, whole: boolean): Card[] {
  const single = node.kind === "block" || node.kind === "brief" ? node.blocks[0] : undefined;
  const code = single?.code() ?? [];
  const rows = node.kind === "block" ? rowsOf(whole || node.focused ? code : abridge(code), flow, node) : [];
  const delta = changeOf(node.blocks, (delta) => signedCompact(delta, flow.unit));
  const lastSide = node.sides.lastIndexOf(true);

  return flow.sides.map(({ cost: total }, side) => {
    const members = node.blocks.flatMap((block) => block.sides[side] ?? []);
    const cost = members.reduce((sum, member) => sum + member.cost, 0);
    const count = members.reduce((sum, member) => sum + member.count, 0);
    const isLevel = panels[side].sides.length > 1;
    const startsLoop = panels[side].links.some((link) =>
      link.back && link.to === node && link.sides[side] !== undefined
    );
    return {
      title: single?.label ?? titleOf(node, members.length),
      tags: [
        ...(single?.sides[side]?.roles ?? []),
        ...(startsLoop ? ["loop"] : []),
        ...(node.focused ? ["focus"] : []),
      ],
      delta: side === lastSide ? delta : undefined,
      figures: figuresOf(flow, node, { count, cost, share: cost / total }),
      rows: node.kind === "brief"
        ? firstSource(code, side)
        : rows.map((row) => row[side]).filter((row) => isLevel || row.text),
      tooltip: tooltipOf(flow, node, code, side, cost),
      cost,
      change: single?.change,
    };
  });
}

/** The lines beside a link: how likely and how often, and in a diff by how much that changed. */
export function linkLabel(flow: FlowChart, { from, to, sides, probabilities, skips }: Link, side: number): Span[] {
  const count = sides[side];
  const probability = probabilities[side];
  if (skips > 0) return [{ text: `via ${skips}`, style: "dim" }];
  if (!count) return [];
  // A block's only way out is taken as often as the block runs, which its card has said.
  if (probability === undefined && from.blocks.length === 1) return [];
  const likelihood = probability === undefined ? [] : [{ text: formatShare(probability, 0), style: "bold" } as const];
  const delta = side === 1 && sides[0] !== undefined ? count - sides[0] : 0;
  // An edge's change is as uncertain as that of the blocks that it leads to.
  const isNoise = isSampledDiff(flow) && changeOf(to.blocks, String)?.style !== styleOfDelta(delta);
  const change: Span = { text: signedCompact(delta), style: isNoise ? "dim" : styleOfDelta(delta) };
  return [...likelihood, { text: formatCompact(count) }, ...(delta === 0 ? [] : [change])];
}

function signedCompact(delta: number, unit?: string): string {
  return (delta > 0 ? "+" : "") + formatCompact(delta, unit);
}

function figuresOf(flow: FlowChart, { kind }: SketchNode, own: { count: number; cost: number; share: number }): string {
  if (flow.counted === "nothing" || kind === "dispatch") return "";
  if (own.count === 0) return flow.counted === "edges" ? "never run" : "no samples";
  const share = formatShare(own.share);
  if (flow.counted === "samples") return `${plural(own.count, "sample")}${kind === "brief" ? "" : ` · ${share}`}`;
  // A diff's deltas are absolute, so its costs are too.
  const cost = flow.sides.length > 1 ? `cost ${formatCompact(own.cost, flow.unit)}` : share;
  const runs = `${formatCompact(own.count)}×`;
  return kind === "block" ? `${runs} · ${cost}` : kind === "brief" ? runs : cost;
}

function titleOf({ kind }: SketchNode, blockCount: number): string {
  return kind === "dispatch" ? "indirect jump" : plural(blockCount, kind === "rest" ? "other block" : "block");
}

/** A number stands for that many lines left out. The ends of a block, its changes and its samples are kept longest. */
function abridge(code: readonly CodeLine[]): (CodeLine | number)[] {
  if (code.length <= MOST_ROWS + 2) return [...code];
  const interest = code.map(({ change, sides }, index) => {
    if (index === 0 || index >= code.length - 2) return Number.MAX_VALUE;
    return largest(sides.map((side) => side?.samples)) + (change === "changed" ? 0.5 : change ? 0.75 : 0);
  });
  const kept = new Set([...code.keys()].sort((a, b) => interest[b] - interest[a]).slice(0, MOST_ROWS));
  const lines: (CodeLine | number)[] = [];
  code.forEach((line, index) => {
    const last = lines.at(-1);
    if (kept.has(index) || (kept.has(index - 1) && kept.has(index + 1))) lines.push(line);
    else if (typeof last === "number") lines[lines.length - 1] = last + 1;
    else lines.push(1);
  });
  return lines;
}

function rowsOf(lines: readonly (CodeLine | number)[], flow: FlowChart, node: SketchNode): CardRow[][] {
  const sideCount = flow.sides.length;
  const namesFile = isEntry(node.blocks[0]);
  // A block that was added or removed says so once, and not on every line.
  const isPaired = node.blocks[0].change === "changed";
  const quoted: (ShownSource | undefined)[] = [];
  const gap = (text = ""): CardRow => ({ kind: "gap", text, margin: "" });
  return withSources(lines).map((line) => {
    if (typeof line === "number") return Array.from({ length: sideCount }, () => gap(`  ⋮ ${formatCount(line)} more`));
    if ("sources" in line) {
      return line.sources.map((source, side) => {
        if (!source) return gap();
        const withFile = source.foreign || !source.text || (namesFile && !quoted[side]);
        quoted[side] = source;
        return sourceRow(sourceLabel(source, withFile));
      });
    }
    return line.sides.map((own, side): CardRow => {
      if (!own) return gap();
      const change = isPaired ? line.change : undefined;
      const sign = !isPaired ? "" : change ? `${CHANGE_SIGNS[change]} ` : "  ";
      const returnsToLine = own.source && own.source.line !== quoted[side]?.line;
      const margin = [own.samples && `●${formatCompact(own.samples)}`, returnsToLine && `:${own.source!.line}`];
      const text = sign + shortenInstruction(escapeTerminal(own.text), ROW_WIDTH);
      return { kind: "instruction", change, text, margin: margin.filter(Boolean).join(" ") };
    });
  });
}

function sourceRow(label: string, width = ROW_WIDTH): CardRow {
  return { kind: "source", text: shortenText(escapeTerminal(label), width), margin: "" };
}

function firstSource(code: readonly CodeLine[], side: number): CardRow[] {
  const source = code.find((line) => line.sides[side]?.source)?.sides[side]?.source;
  return source ? [sourceRow(sourceLabel({ ...source, text: undefined }), BRIEF_WIDTH)] : [];
}

function tooltipOf(flow: FlowChart, node: SketchNode, code: readonly CodeLine[], side: number, cost: number): string {
  if (node.kind === "dispatch") return "Several indirect jumps share these targets.";
  const labels = node.blocks.filter((block) => block.sides[side]).map((block) => block.label);
  const lines = withSources(code).flatMap((line) => {
    if ("sources" in line) return line.sources[side] ? [`; ${sourceLabel(line.sources[side])}`] : [];
    const own = line.sides[side];
    return own ? [own.text] : [];
  });
  if (lines.length > MOST_TOOLTIP_LINES) lines.splice(MOST_TOOLTIP_LINES, Infinity, "…");
  const place = code.length > 0 && node.blocks[0].sides[side]
    ? ` at 0x${node.blocks[0].sides[side].address.toString(16)}`
    : "";
  const costText = flow.counted === "nothing" ? "" : `: ${formatAmount(cost, flow.unit)}`;
  return [shortenText(labels.join(" "), TOOLTIP_WIDTH - 40) + place + costText, ...lines].map((line) =>
    shortenInstruction(line, TOOLTIP_WIDTH)
  )
    .map(escapeTerminal).join("\n");
}
