import { formatCost, formatCostDelta, formatCount, formatShare, plural } from "../../table/numbers.ts";
import type { Line, Span } from "../render/document.ts";
import { escapeTerminal } from "../render/escape.ts";
import type { ViewOptions } from "../render/options.ts";
import { shortenInstruction, shortenText, textWidth } from "../render/shorten.ts";
import { CHANGE_SIGNS, CHANGE_STYLES, changeOf, type FlowBlock, type FlowChart, type FlowEdge } from "./flow.ts";
import { findBlock } from "./focus.ts";
import { ChartNetwork } from "./network.ts";
import { selectBlocks } from "./select.ts";
import { sourceLabel, withSources } from "./source_rows.ts";

/** One line of the listing: its text on each side. */
type Row = Span[][];

const LISTED_BLOCKS = 40;
const LISTED_SUCCESSORS = 4;
const DEFAULT_WIDTH = 160;
const NARROWEST_SIDE = 36;
const DIVIDER = " │ ";

/** The function as annotated text, in two columns for a diff. */
export function listingOf(flow: FlowChart, options: ViewOptions, width = DEFAULT_WIDTH): Line[] {
  const shown = selectBlocks(flow, options, LISTED_BLOCKS);
  const focus = options.focus === undefined ? -1 : findBlock(flow, options.focus);
  const loopHeads = new ChartNetwork(flow).backEdges().map((edges) => new Set(edges.values().map((edge) => edge.to)));
  const successors = Map.groupBy(flow.edges, (edge) => edge.from);
  const sideCount = flow.sides.length;
  const columns = Math.max(NARROWEST_SIDE, Math.floor((width - (sideCount - 1) * DIVIDER.length) / sideCount));

  const groups: Row[][] = sideCount > 1 ? [[flow.sides.map(({ title }) => [{ text: title, style: "bold" }])]] : [];
  let folded: FlowBlock[] = [];
  flow.blocks.forEach((block, index) => {
    if (!shown.has(index)) return folded.push(block);
    if (folded.length > 0) groups.push([foldedRow(flow, folded)]);
    folded = [];
    groups.push([
      headerRow(flow, block, loopHeads.map((heads) => heads.has(index)), index === focus),
      ...codeRows(flow, block, columns),
      ...successorRows(flow, successors.get(index) ?? []),
    ]);
  });
  if (folded.length > 0) groups.push([foldedRow(flow, folded)]);

  const blank: Row = flow.sides.map(() => []);
  const rows = groups.flatMap((group, index) => index > 0 ? [blank, ...group] : group)
    .map((row) => row.map((spans) => fit(spans, columns)));
  const leftWidth = rows.reduce((most, [left]) => Math.max(most, widthOf(left)), 0);
  return rows.map(([left, right]) =>
    right ? [...left, " ".repeat(leftWidth - widthOf(left)), { text: DIVIDER, style: "dim" }, ...right] : left
  );
}

function headerRow(flow: FlowChart, block: FlowBlock, startsLoop: boolean[], isFocus: boolean): Row {
  const delta = changeOf([block], (delta) => formatCostDelta(delta, flow.unit));
  const lastSide = block.sides.findLastIndex(Boolean);
  return block.sides.map((own, side) => {
    if (!own) return [];
    const tags = [...own.roles, ...(startsLoop[side] ? ["loop"] : []), ...(isFocus ? ["focus"] : [])];
    const spans: Span[] = [{ text: block.label, style: "bold" }];
    if (tags.length > 0) spans.push({ text: ` (${tags.join(", ")})` });
    if (block.change) spans.push({ text: ` ${block.change}`, style: CHANGE_STYLES[block.change] });
    if (delta && side === lastSide) spans.push({ ...delta, text: ` ${delta.text}` });
    if (flow.counted === "nothing") return spans;
    const count = flow.counted === "edges" ? `${formatCount(own.count)}×` : plural(own.count, "sample");
    const cost = own.cost > 0
      ? `  cost ${formatCost(own.cost, flow.unit)} (${formatShare(own.cost / flow.sides[side].cost)})`
      : "";
    return [...spans, { text: `  ${count}${cost}` }];
  });
}

function codeRows(flow: FlowChart, block: FlowBlock, columns: number): Row[] {
  return withSources(block.code()).map((line): Row => {
    if ("sources" in line) {
      return line.sources.map((source) => source ? [{ text: `  ; ${sourceLabel(source)}`, style: "dim" }] : []);
    }
    return line.sides.map((own) => {
      if (!own) return [];
      const style = line.change && CHANGE_STYLES[line.change];
      const samples = flow.counted === "samples" ? `${own.samples ? formatCount(own.samples) : ""} `.padStart(7) : "";
      const place = `${own.address.toString(16)} ${own.source ? `:${own.source.line}`.padEnd(5) : ""} `;
      const gutter: Span[] = [
        { text: `${line.change ? CHANGE_SIGNS[line.change] : " "} `, style },
        { text: samples, style: "bold" },
        { text: place, style: "dim" },
      ];
      const room = Math.max(columns - widthOf(gutter), 8);
      return [...gutter, { text: shortenInstruction(escapeTerminal(own.text), room), style }];
    });
  });
}

function successorRows(flow: FlowChart, edges: readonly FlowEdge[]): Row[] {
  const row = flow.sides.map((_, side): Span[] => {
    const own = edges.flatMap(({ to, kind, sides: { [side]: count } }) =>
      count === undefined ? [] : [{ to, kind, count }]
    );
    const total = own.reduce((sum, { count }) => sum + count, 0);
    const targets = own.sort((a, b) => b.count - a.count).slice(0, LISTED_SUCCESSORS).map(({ to, kind, count }) => {
      if (kind === "exception") return `${flow.blocks[to].label} on a throw`;
      return flow.blocks[to].label + (own.length > 1 && total > 0 ? ` ${formatShare(count / total, 0)}` : "");
    });
    if (own.length > targets.length) targets.push(`${own.length - targets.length} more`);
    return own.length > 0 ? [{ text: `  → ${targets.join(", ")}`, style: "dim" }] : [];
  });
  return row.some((spans) => spans.length > 0) ? [row] : [];
}

function foldedRow(flow: FlowChart, blocks: readonly FlowBlock[]): Row {
  return flow.sides.map((_, side) => {
    const own = blocks.filter((block) => block.sides[side]);
    if (own.length === 0) return [];
    const cost = own.reduce((sum, block) => sum + block.sides[side]!.cost, 0);
    const labels = own.length === 1 ? own[0].label : `${plural(own.length, "block")} from ${own[0].label}`;
    return [{
      text: `… ${labels}${flow.counted === "nothing" ? "" : `, cost ${formatCost(cost, flow.unit)}`}`,
      style: "dim",
    }];
  });
}

function widthOf(spans: readonly Span[]): number {
  return spans.reduce((sum, { text }) => sum + textWidth(text), 0);
}

/** Escapes first, because an escape is wider than the character that it stands for. */
function fit(spans: readonly Span[], columns: number): Span[] {
  return spans.flatMap(({ text, style }) => {
    if (columns <= 0) return [];
    const fitted = shortenText(escapeTerminal(text), columns);
    columns -= textWidth(fitted);
    return [{ text: fitted, style }];
  });
}
