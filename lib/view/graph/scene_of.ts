import { formatAmount, formatCount } from "../../table/numbers.ts";
import { escapeHtml } from "../render/escape.ts";
import { shortenName, shortenText } from "../render/shorten.ts";
import { type Card, cardsOf, linkLabel } from "./card.ts";
import { deltaOf, type FlowChart, largest } from "./flow.ts";
import { layoutRequest, type Size } from "./layout.ts";
import { legendOf } from "./legend.ts";
import type { Link, Panel, SketchNode } from "./nodes.ts";
import type { Scene, SceneLink, SceneSide } from "./scene.ts";
import type { Sketch } from "./sketch.ts";
import { cardSize, drawCard, labelSize, type Tint } from "./svg_shapes.ts";
import { COLORS } from "./svg_style.ts";

const LONGEST_TITLE = 60;
const LONGEST_DESCRIPTION = 200;
const GREY = "#888";

type Cards = Map<SketchNode, Card[]>;

/** Sizes and paints the boxes and the links. */
export function sceneOf(sketch: Sketch, whole: boolean): Scene {
  const { flow, nodes } = sketch;
  const cards: Cards = new Map(nodes.map((node) => [node, cardsOf(sketch, node, whole)]));
  const panels = [...new Set(sketch.panels)];
  const sizes = panels.map((panel) => boxSizes(panel, cards));
  const paint = painterOf(sketch, cards);
  const mostCount = largest(panels.flatMap((panel) => panel.links).flatMap((link) => link.sides)) || 1;
  return {
    description: `The control-flow graph of ${escapeHtml(shortenName(flow.name, LONGEST_DESCRIPTION))}`,
    requests: panels.map((panel, i) => layoutRequest(sizes[i], labelSizes(flow, panel), flow.sides.length)),
    sides: flow.sides.map(({ title, cost }, side): SceneSide => {
      const own = sketch.panels[side];
      const panel = panels.indexOf(own);
      const total = flow.counted === "nothing" ? "" : ` · ${formatAmount(cost, flow.unit)}`;
      return {
        caption: escapeHtml(shortenText(title, LONGEST_TITLE) + total),
        panel,
        boxes: Array.from(
          sizes[panel],
          ([node, size]) => ({ ...size, ...node.sides[side] && paint(node, side, size) }),
        ),
        links: own.links.map((link) => sceneLink(flow, cards, link, side, mostCount)),
        lead: leadOf(own.nodes),
      };
    }),
    legend: escapeHtml(legendOf(sketch).join(" ")),
  };
}

function enclosing(sizes: readonly Size[]): Size {
  return { width: largest(sizes.map((size) => size.width)), height: largest(sizes.map((size) => size.height)) };
}

/** A box has room for what either side puts in it. */
function boxSizes({ sides, nodes }: Panel, cards: Cards): Map<SketchNode, Size> {
  return new Map(nodes.map((node) => [
    node,
    enclosing(sides.filter((side) => node.sides[side]).map((side) => cardSize(cards.get(node)![side]))),
  ]));
}

function labelSizes(flow: FlowChart, { sides, links }: Panel): Map<Link, Size> {
  return new Map(links.map((link) => [link, enclosing(sides.map((side) => labelSize(linkLabel(flow, link, side))))]));
}

function sceneLink(flow: FlowChart, cards: Cards, link: Link, side: number, mostCount: number): SceneLink | null {
  const count = link.sides[side];
  if (count === undefined) return null;
  const isDashed = link.exception || link.skips > 0;
  const counted = flow.counted === "edges" && !isDashed;
  const ends = [link.from, link.to].map((node) => cards.get(node)![side].title).join(" → ");
  return {
    upward: link.upward,
    thickness: Math.round(10 + 45 * Math.sqrt(count / mostCount)) / 10,
    classes: ["link", link.back && "back", isDashed && "dashed", counted && count === 0 && "untaken"].filter(Boolean)
      .join(" "),
    tooltip: escapeHtml(counted ? `${ends}: ${formatCount(count)}` : ends),
    label: linkLabel(flow, link, side).map(({ text, style }) => ({ text: escapeHtml(text), style })),
  };
}

/** Both sides use one scale, so that equal counts look equal. In a diff, orange and blue stand only for change. */
function painterOf({ flow, nodes }: Sketch, cards: Cards) {
  const scaled = nodes.filter((node) => node.kind !== "rest");
  const mostCost = largest(scaled.flatMap((node) => cards.get(node)!.map((card) => card.cost))) || 1;
  const mostDelta = largest(scaled.map(sizeOfChange)) || 1;
  const heatColor = flow.sides.length > 1 ? GREY : flow.isRemoved ? COLORS.better : COLORS.heat;
  return (node: SketchNode, side: number, size: Size) => {
    const card = cards.get(node)![side];
    const heat = Math.min(1, card.cost / mostCost);
    const change = card.delta?.style;
    let tint: Tint = { color: GREY, strength: 0 };
    if (flow.sides.length === 1 && heat > 0) tint = { color: heatColor, strength: Math.sqrt(heat) };
    if (change === "worse" || change === "better") {
      tint = { color: COLORS[change], strength: Math.sqrt(Math.min(1, sizeOfChange(node) / mostDelta)) };
    }
    const isCold = card.cost === 0 && card.figures !== "" && !node.focused;
    return {
      classes: isCold ? "node cold" : "node",
      content: drawCard(node, card, size, tint, { color: heatColor, strength: heat }),
    };
  };
}

function sizeOfChange({ blocks }: SketchNode): number {
  return Math.abs(blocks.reduce((sum, block) => sum + deltaOf(block), 0));
}

/** The focus, or else the block that changed most, or cost most. */
function leadOf(nodes: readonly SketchNode[]): number {
  const cost = ({ blocks }: SketchNode) => largest(blocks[0].sides.map((side) => side?.cost));
  const single = nodes.filter(({ blocks }) => blocks.length === 1);
  const [first] = single.sort((a, b) => sizeOfChange(b) - sizeOfChange(a) || cost(b) - cost(a));
  return nodes.indexOf(nodes.find((node) => node.focused) ?? first);
}
