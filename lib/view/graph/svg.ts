import { formatAmount, formatCount } from "../../table/numbers.ts";
import type { Figure } from "../render/document.ts";
import { escapeHtml } from "../render/escape.ts";
import { shortenName } from "../render/shorten.ts";
import { type Card, cardsOf, linkLabel } from "./card.ts";
import { deltaOf, type FlowChart, largest } from "./flow.ts";
import { type Layout, layOut, type Size } from "./layout.ts";
import { legendOf } from "./legend.ts";
import type { Link, Panel, SketchNode } from "./nodes.ts";
import type { Sketch } from "./sketch.ts";
import { cardSize, drawCard, drawLink, element, labelSize, textAt, type Tint } from "./svg_shapes.ts";
import { COLORS, ROW, STANDALONE_STYLE, SVG_STYLE } from "./svg_style.ts";

const MARGIN = 12;
const CAPTION_HEIGHT = 26;
const NARROWEST_SIDE = 360;
/** The average width of a character of the captions' and the legend's proportional font, with some to spare. */
const CAPTION_CHARACTER = 8;
const LEGEND_CHARACTER = 6;
/** In a page, a wide graph shrinks to fit, but no further than this: past it, it scrolls. */
const SMALLEST_SCALE = 0.5;

type Cards = Map<SketchNode, Card[]>;

/** Draws the sides next to each other, with the legend below. */
export async function drawSvg(sketch: Sketch, whole: boolean): ReturnType<Figure["svg"]> {
  const { flow, nodes, panels } = sketch;
  const cards: Cards = new Map(nodes.map((node) => [node, cardsOf(sketch, node, whole)]));
  const layouts = new Map<Panel, Layout>();
  for (const panel of new Set(panels)) layouts.set(panel, await layOutPanel(flow, panel, cards));

  const shapes = [];
  let width = 0;
  let height = 0;
  for (const [side, panel] of panels.entries()) {
    const layout = layouts.get(panel)!;
    const panelWidth = Math.max(layout.width, NARROWEST_SIDE);
    const left = width + MARGIN;
    const { title, cost } = flow.sides[side];
    const total = flow.counted === "nothing" ? "" : ` · ${formatAmount(cost, flow.unit)}`;
    const caption = shortenName(title, Math.max(16, Math.floor(panelWidth / CAPTION_CHARACTER) - total.length)) + total;
    const origin = `${Math.round(left + (panelWidth - layout.width) / 2)} ${MARGIN + CAPTION_HEIGHT}`;
    shapes.push(
      textAt({ x: left, y: MARGIN + 10 }, caption, "caption"),
      element("path", { d: `M${left} ${MARGIN + 17}h${Math.round(panelWidth)}`, stroke: "#8886" }),
      element("g", { class: "side", transform: `translate(${origin})` }, ...drawSide(sketch, cards, layout, side)),
    );
    width = Math.ceil(left + panelWidth + MARGIN);
    height = Math.max(height, Math.ceil(layout.height) + CAPTION_HEIGHT + 2 * MARGIN);
  }
  for (const line of fill(legendOf(sketch), (width - 2 * MARGIN) / LEGEND_CHARACTER)) {
    shapes.push(textAt({ x: MARGIN, y: height += ROW }, line, "legend"));
  }
  height += MARGIN;

  const root = { xmlns: "http://www.w3.org/2000/svg", class: "hlg", viewBox: `0 0 ${width} ${height}`, width, height };
  const body = `<desc>The control-flow graph of ${escapeHtml(flow.name)}</desc>\n${shapes.join("\n")}`;
  const fitted = `max-width:100%;height:auto;min-width:${Math.round(width * SMALLEST_SCALE)}px`;
  return {
    inline: element("svg", { ...root, style: fitted }, `<style>${SVG_STYLE}</style>`, body),
    standalone: `${element("svg", root, `<style>${SVG_STYLE}${STANDALONE_STYLE}</style>`, body)}\n`,
  };
}

/** A box has room for what either side puts in it. */
function layOutPanel(flow: FlowChart, { sides, nodes, links }: Panel, cards: Cards): Promise<Layout> {
  const enclosing = (sizes: Size[]): Size => ({
    width: largest(sizes.map((size) => size.width)),
    height: largest(sizes.map((size) => size.height)),
  });
  const boxOf = (node: SketchNode) =>
    enclosing(sides.filter((side) => node.sides[side]).map((side) => cardSize(cards.get(node)![side])));
  const labelOf = (link: Link) => enclosing(sides.map((side) => labelSize(linkLabel(flow, link, side))));
  return layOut(
    new Map(nodes.map((node) => [node, boxOf(node)])),
    new Map(links.map((link) => [link, labelOf(link)])),
    flow.sides.length,
  );
}

function drawSide({ flow, nodes, panels }: Sketch, cards: Cards, layout: Layout, side: number): string[] {
  // Both sides use one scale, so that equal counts look equal.
  const scaled = nodes.filter((node) => node.kind !== "rest");
  const mostCost = largest(scaled.flatMap((node) => cards.get(node)!.map((card) => card.cost))) || 1;
  const mostCount = largest(panels.flatMap((panel) => panel.links).flatMap((link) => link.sides)) || 1;
  const deltaOfNode = (node: SketchNode) => node.blocks.reduce((sum, block) => sum + deltaOf(block), 0);
  const mostDelta = largest(scaled.map((node) => Math.abs(deltaOfNode(node)))) || 1;

  const shapes = [];
  for (const [link, route] of layout.routes) {
    const count = link.sides[side];
    if (count === undefined) continue;
    const isDashed = link.exception || link.skips > 0;
    const counted = flow.counted === "edges" && !isDashed;
    const ends = [link.from, link.to].map((node) => cards.get(node)![side].title).join(" → ");
    shapes.push(drawLink(route, {
      thickness: 1 + 4.5 * Math.sqrt(count / mostCount),
      classes: [link.back && "back", isDashed && "dashed", counted && count === 0 && "untaken"].filter(Boolean)
        .join(" "),
      tooltip: counted ? `${ends}: ${formatCount(count)}` : ends,
      label: linkLabel(flow, link, side),
    }));
  }
  for (const [node, box] of layout.boxes) {
    if (!node.sides[side]) {
      shapes.push(element("rect", { class: "ghost", ...box, rx: 4 }));
      continue;
    }
    const card = cards.get(node)![side];
    const heat = Math.min(1, card.cost / mostCost);
    const delta = deltaOfNode(node);
    let tint: Tint = { color: "#888", strength: 0 };
    if (flow.sides.length === 1 && heat > 0) tint = { color: COLORS.heat, strength: Math.sqrt(heat) };
    if (card.delta) {
      const strength = Math.sqrt(Math.min(1, Math.abs(delta) / mostDelta));
      tint = { color: delta > 0 ? COLORS.worse : COLORS.better, strength };
    }
    shapes.push(drawCard(node, card, box, tint, heat));
  }
  return shapes;
}

/** SVG does not wrap text. */
function fill(sentences: string[], columns: number): string[] {
  const lines: string[] = [];
  for (const word of sentences.flatMap((sentence) => sentence.split(" "))) {
    if (lines.length > 0 && lines.at(-1)!.length + word.length < columns) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}
