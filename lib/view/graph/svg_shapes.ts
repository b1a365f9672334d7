import type { Span } from "../render/document.ts";
import { escapeHtml } from "../render/escape.ts";
import { textWidth } from "../render/shorten.ts";
import type { Card } from "./card.ts";
import { CHANGE_STYLES } from "./flow.ts";
import type { Size } from "./layout.ts";
import type { SketchNode } from "./nodes.ts";
import { CHARACTER, COLORS, PADDING, ROW } from "./svg_style.ts";

type Attributes = Record<string, string | number | false | undefined>;

/** An element. Attributes are escaped here; `content` is markup. */
export function element(name: string, attributes: Attributes, ...content: string[]): string {
  const written = Object.entries(attributes).map(([key, value]) => {
    if (typeof value === "number") return ` ${key}="${rounded(value)}"`;
    return value ? ` ${key}="${escapeHtml(value)}"` : "";
  });
  return `<${name}${written.join("")}${content.length > 0 ? `>${content.join("")}</${name}>` : "/>"}`;
}

export function textAt(
  { x, y }: { x: number; y: number },
  text: string,
  ...classes: (string | false | undefined)[]
): string {
  return text && element("text", { x, y, class: classes.filter(Boolean).join(" ") }, escapeHtml(text));
}

export function cardSize(card: Card): Size {
  const spread = (left: string, right = "") => textWidth(left) + (right ? textWidth(right) + 2 : 0);
  const heading = [card.title, ...card.tags, card.change ?? ""].join(" ").trim();
  const columns = card.rows.reduce(
    (most, row) => Math.max(most, spread(row.text, row.margin)),
    Math.max(spread(heading, card.delta?.text), spread(card.figures)),
  );
  const bodyHeight = card.rows.length > 0 ? card.rows.length * ROW + PADDING : 0;
  return { width: Math.ceil(columns * CHARACTER) + 2 * PADDING, height: headerHeight(card) + bodyHeight };
}

/** The colour of a header or a bar. Its strength is from 0 to 1. */
export interface Tint {
  color: string;
  strength: number;
}

/** At the origin. `heat` is the bar under the header. */
export function drawCard(node: SketchNode, card: Card, box: Size, tint: Tint, heat: Tint): string {
  const { width, height } = box;
  const header = headerHeight(card);
  const right = width - PADDING;
  const baseline = (row: number) => row * ROW + ROW - 1;
  const changeStyle = card.change && CHANGE_STYLES[card.change];
  const frame = ["frame", node.kind !== "block" && node.kind !== "brief" && "folded", changeStyle];
  frame.push(card.tags.includes("entry") && "entry", node.focused && "focused", node.kind === "brief" && "brief");
  const heading = [
    element("tspan", { class: "bold" }, escapeHtml(card.title)),
    ...card.tags.map((tag) =>
      element("tspan", { class: tag === "loop" ? "loop bold" : (tag === "entry" || tag === "focus") && "bold" }, tag)
    ),
    ...(card.change ? [element("tspan", { class: `${changeStyle} bold` }, card.change)] : []),
  ];
  const rows = card.rows.map(({ kind, change, text, margin }, index) => {
    const top = header + PADDING / 2 + index * ROW;
    const y = top + ROW - 3.5;
    const fill = change && COLORS[CHANGE_STYLES[change]];
    return (fill ? element("rect", { y: top, width, height: ROW, fill, opacity: 0.2 }) : "") +
      textAt({ x: PADDING, y }, text, kind === "source" && "source", kind === "gap" && "dim") +
      textAt({ x: right, y }, margin, "end", margin.startsWith("●") ? "bold" : "source");
  });
  const halo = { class: "halo", x: -5, y: -5, width: width + 10, height: height + 10, rx: 8 };
  const bar = { x: 2, y: header - 3, width: Math.ceil((width - 4) * heat.strength), height: 3, fill: heat.color };
  return [
    element("title", {}, card.tooltip.split("\n").map(escapeHtml).join("\n")),
    node.focused ? element("rect", halo) : "",
    element("rect", { width, height: header, rx: 4, fill: tint.color, opacity: 0.12 + 0.4 * tint.strength }),
    heat.strength > 0 ? element("rect", bar) : "",
    element("rect", { class: frame.filter(Boolean).join(" "), width, height, rx: 4 }),
    element("text", { x: PADDING, y: baseline(0) }, heading.join(" ")),
    textAt({ x: right, y: baseline(0) }, card.delta?.text ?? "", "end", card.delta?.style === "dim" ? "dim" : "bold"),
    textAt({ x: PADDING, y: baseline(1) }, card.figures),
    ...rows,
  ].join("");
}

export function labelSize(label: readonly Span[]): Size {
  const columns = label.reduce((most, { text }) => Math.max(most, textWidth(text)), 0);
  return { width: columns * CHARACTER + PADDING, height: label.length * (ROW - 2) };
}

function headerHeight(card: Card): number {
  return (card.figures ? 2 * ROW + 2 : ROW) + PADDING - 1;
}

function rounded(value: number): number {
  return Math.round(value * 100) / 100;
}
