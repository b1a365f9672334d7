import { escapeTerminal } from "../render/escape.ts";
import { type Card, cardsOf, linkLabel } from "./card.ts";
import { CHANGE_STYLES, largest } from "./flow.ts";
import type { Sketch } from "./sketch.ts";
import { COLORS } from "./svg_style.ts";

/** The same nodes and edges as the SVG, for Graphviz's own tools. Each side is a cluster. */
export function writeDot(sketch: Sketch, whole: boolean): string {
  const { flow, nodes, panels } = sketch;
  const cards = nodes.map((node) => cardsOf(sketch, node, whole));
  const ids = new Map(nodes.map((node, index) => [node, index]));
  const mostCost = largest(cards.flat().map((card) => card.cost)) || 1;
  const mostCount = largest(panels.flatMap((panel) => panel.links).flatMap((link) => link.sides)) || 1;
  const lines = [
    `digraph "${escapeDot(flow.name)}" {`,
    '  node [shape=box, style=filled, fontname="Courier", fontsize=10];',
    '  edge [fontname="Courier", fontsize=9];',
  ];
  flow.sides.forEach(({ title }, side) => {
    lines.push(`  subgraph cluster_${side} {`, `    label="${escapeDot(title)}";`);
    nodes.forEach((node, index) => {
      if (!node.sides[side]) return;
      const card = cards[index][side];
      const opacity = Math.round(128 * Math.sqrt(card.cost / mostCost)).toString(16).padStart(2, "0");
      const change = card.delta?.style;
      const heat = flow.sides.length > 1 ? "#888888" : flow.isRemoved ? COLORS.better : COLORS.heat;
      const fill = change === "worse" || change === "better" ? COLORS[change] : heat;
      const border = card.change ? `, color="${COLORS[CHANGE_STYLES[card.change]]}", penwidth=2` : "";
      lines.push(`    s${side}n${index} [label="${labelOf(card)}", fillcolor="${fill}${opacity}"${border}];`);
    });
    for (const link of panels[side].links) {
      const count = link.sides[side];
      if (count === undefined) continue;
      const attributes = [
        `label="${linkLabel(flow, link, side).map(({ text }) => escapeDot(text)).join("\\n")}"`,
        `penwidth=${(1 + 4 * Math.sqrt(count / mostCount)).toFixed(1)}`,
        link.back && `color="${COLORS.loop}"`,
        link.exception || link.skips > 0 ? "style=dashed" : flow.counted === "edges" && count === 0 && "style=dotted",
      ];
      const ends = [link.from, link.to].map((node) => `s${side}n${ids.get(node)}`).join(" -> ");
      lines.push(`    ${ends} [${attributes.filter(Boolean).join(", ")}];`);
    }
    lines.push("  }");
  });
  return `${lines.join("\n")}\n}\n`;
}

/** `\l` ends a line and aligns it left. */
function labelOf({ title, tags, change, delta, figures, rows }: Card): string {
  const heading = [title, ...tags, change, delta?.text].filter(Boolean).join(" ");
  const body = rows.map(({ kind, text, margin }) => `${kind === "source" ? "; " : ""}${text}  ${margin}`.trimEnd());
  return [heading, ...(figures ? [figures] : []), ...body].map((line) => `${escapeDot(line)}\\l`).join("");
}

/** For a quoted string. Graphviz reads HTML's entities there, as well as escapes. */
function escapeDot(text: string): string {
  return escapeTerminal(text).replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;");
}
