import type { Figure } from "../render/document.ts";
import { withGraphviz } from "./layout.ts";
import { type DrawnSide, drawSides, panesHtml, type Scene } from "./scene.ts";
import { element } from "./svg_shapes.ts";
import { ROW, STANDALONE_STYLE, SVG_STYLE } from "./svg_style.ts";

const MARGIN = 12;
const CAPTION_HEIGHT = 26;
const NARROWEST_SIDE = 360;
/** The average width of a character of the captions' and the legend's proportional font, with some to spare. */
const CAPTION_CHARACTER = 8;
const LEGEND_CHARACTER = 6;

export async function drawSvg(scene: Scene): ReturnType<Figure["svg"]> {
  const drawn = await withGraphviz((graphviz) => drawSides(scene, graphviz));
  return { inline: `<style>${SVG_STYLE}</style>${panesHtml(scene, drawn)}`, standalone: svgFile(scene, drawn) };
}

/** The sides next to each other, with the legend below. */
function svgFile({ description, sides, legend }: Scene, drawn: readonly DrawnSide[]): string {
  const shapes = [];
  let width = 0;
  let height = 0;
  for (const [side, own] of drawn.entries()) {
    const { caption } = sides[side];
    const panelWidth = Math.max(own.width, NARROWEST_SIDE, caption.length * CAPTION_CHARACTER);
    const left = width + MARGIN;
    const origin = `${Math.round(left + (panelWidth - own.width) / 2)} ${MARGIN + CAPTION_HEIGHT}`;
    shapes.push(
      element("text", { x: left, y: MARGIN + 10, class: "caption" }, caption),
      element("path", { d: `M${left} ${MARGIN + 17}h${panelWidth}`, stroke: "#8886" }),
      element("g", { class: "side", transform: `translate(${origin})` }, own.shapes),
    );
    width = left + panelWidth + MARGIN;
    height = Math.max(height, own.height + CAPTION_HEIGHT + 2 * MARGIN);
  }
  for (const line of fill(legend, (width - 2 * MARGIN) / LEGEND_CHARACTER)) {
    shapes.push(element("text", { x: MARGIN, y: height += ROW, class: "legend" }, line));
  }
  height += MARGIN;
  const root = { xmlns: "http://www.w3.org/2000/svg", class: "hlg", viewBox: `0 0 ${width} ${height}`, width, height };
  const head = `<style>${SVG_STYLE}${STANDALONE_STYLE}</style><desc>${description}</desc>\n`;
  return `${element("svg", root, head, shapes.join("\n"))}\n`;
}

/** SVG does not wrap text. */
function fill(text: string, columns: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    if (lines.length > 0 && lines.at(-1)!.length + word.length < columns) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}
