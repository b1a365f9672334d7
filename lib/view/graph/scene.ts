/**
 * The last step of drawing a graph, which a page also runs, for the graphs that it lays out on demand. So this file
 * imports nothing, and exports all that it declares: a page gets the text of its functions.
 */

/** A graph that lacks only its positions. All text in it is markup. */
export interface Scene {
  description: string;
  /** What Graphviz is asked, once for each panel. */
  requests: string[];
  sides: SceneSide[];
  legend: string;
}

export interface SceneSide {
  caption: string;
  /** The index of its request. Boxes and links have the indexes that they have there. */
  panel: number;
  /** One without `classes` is only on the other side. */
  boxes: { width: number; height: number; classes?: string; content?: string }[];
  links: (SceneLink | null)[];
  /** The box to bring into view where the side is too wide to be seen whole. */
  lead: number;
}

export interface SceneLink {
  upward: boolean;
  thickness: number;
  classes: string;
  tooltip: string;
  label: { text: string; style?: string }[];
}

export interface Graphviz {
  renderJSON(dot: string, options: { format: string }): object;
}

/** What we read of Graphviz's `json0` output, where points are "x,y" and y grows upwards. */
interface Layout {
  bb: string;
  objects?: { name: string; pos: string }[];
  edges?: { id: string; pos?: string; lp?: string }[];
}

/** In pixels, from the top left. */
export interface DrawnSide {
  width: number;
  height: number;
  shapes: string;
  /** The middle of the lead box. */
  leadX: number;
}

type Point = [x: number, y: number];

export function drawSides({ requests, sides }: Scene, graphviz: Graphviz): DrawnSide[] {
  const layouts = requests.map((request) => graphviz.renderJSON(request, { format: "json0" }) as Layout);
  return sides.map(({ panel, boxes, links, lead }) => {
    const { bb, objects = [], edges = [] } = layouts[panel];
    const [, , width, height] = bb.split(",").map(Number);
    const point = (text: string): Point => {
      const [x, y] = text.split(",").slice(-2).map(Number);
      return [x, height - y];
    };
    const arrows = edges.map(({ id, pos, lp }) => {
      const link = links[Number(id)];
      return link && pos ? drawLink(link, pos.split(" ").map(point), lp ? point(lp) : undefined) : "";
    });
    const cards = objects.map(({ name, pos }) => {
      const { width, height, classes, content } = boxes[Number(name)];
      const [x, y] = point(pos);
      const place = `transform="translate(${pointList([[x - width / 2, y - height / 2]])})"`;
      return classes
        ? `<g class="${classes}" ${place}>${content}</g>`
        : `<rect class="ghost" ${place} width="${width}" height="${height}" rx="4"/>`;
    });
    const leadX = point(objects.find(({ name }) => Number(name) === lead)?.pos ?? "0,0")[0];
    return { width: Math.ceil(width), height: Math.ceil(height), shapes: [...arrows, ...cards].join("\n"), leadX };
  });
}

/** `route` is the arrow's tip, and then a chain of cubic Bézier curves. */
export function drawLink(link: SceneLink, [tip, ...route]: Point[], labelAt: Point | undefined): string {
  const LINE = 12;
  const { upward, thickness, classes, tooltip, label } = link;
  const curve = upward ? route.reverse() : route;
  const [x, y] = curve.at(-1)!;
  const half = (2.5 + thickness * 0.7) / (Math.hypot(tip[0] - x, tip[1] - y) || 1);
  const [dx, dy] = [(tip[1] - y) * half, (x - tip[0]) * half];
  const texts = !labelAt ? [] : label.map(({ text, style = "" }, line) => {
    const top = labelAt[1] + (line + 1 - label.length / 2) * LINE - 2.5;
    return `<text x="${(labelAt[0] + 2).toFixed(1)}" y="${top.toFixed(1)}" class="middle ${style}">${text}</text>`;
  });
  return `<g class="${classes}"><title>${tooltip}</title>` +
    `<path d="M${pointList(curve.slice(0, 1))}C${pointList(curve.slice(1))}" stroke-width="${thickness}"/>` +
    `<polygon points="${pointList([tip, [x + dx, y + dy], [x - dx, y - dy]])}"/></g>${texts.join("")}`;
}

export function pointList(points: readonly Point[]): string {
  return points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");
}

/** For HTML. The sides stay level and each scrolls by itself, so that no text has to shrink until it is unreadable. */
export function panesHtml({ description, sides, legend }: Scene, drawn: readonly DrawnSide[]): string {
  const MARGIN = 8;
  const LARGEST_SCALE = 1.15;
  const panes = drawn.map(({ shapes, leadX, ...size }, side) => {
    const [width, height] = [size.width + 2 * MARGIN, size.height + 2 * MARGIN];
    const { caption } = sides[side];
    return `<div class="pane"><p class="caption">${caption}</p><div class="figure">` +
      `<div class="canvas" style="min-width:${width}px;max-width:${Math.round(width * LARGEST_SCALE)}px">` +
      `<i class="lead" style="left:${(100 * (leadX + MARGIN) / width).toFixed(1)}%"></i>` +
      `<svg xmlns="http://www.w3.org/2000/svg" class="hlg" viewBox="${-MARGIN} ${-MARGIN} ${width} ${height}">` +
      `<desc>${description}, ${caption}</desc><g class="side">${shapes}</g></svg></div></div></div>`;
  });
  return '<label class="zoom footer"><input type="checkbox"> fit to the window</label>' +
    `<div class="panes">${panes.join("")}</div><p class="footer">${legend}</p>`;
}
