/** Draws a flame graph with its root at the top. It reads without its script, whose work is zooming and searching. */
import type { Flame, FlameFrame } from "../../api/flame.ts";
import { hashText } from "../../io/hash.ts";
import { formatAmount, formatCostDelta } from "../../table/numbers.ts";
import { CHARACTER, COLORS } from "../graph/svg_style.ts";
import { escapeHtml, escapeTerminal } from "../render/escape.ts";
import { briefForms, shortenName, shortenText, textWidth } from "../render/shorten.ts";
import { boxesOf, describeFrame, type FlameBox, shownChange } from "./boxes.ts";
import { FLAME_SCRIPT } from "./script.ts";

const WIDTH = 1200;
const MARGIN = 10;
const SPAN = WIDTH - 2 * MARGIN;
const ROW = 17;
const LINE = 16;
/** The most of a name that zooming shows. */
const LABEL_COLUMNS = 90;
/** A run's frames are coloured by module: the costliest's is the first, and the least are grey. */
const MODULE_COLORS = ["#f59f00", "#37b24d", "#9c6ade", "#15aabf", "#e64980", "#74b816"];

/** As in the other graphs, text takes the colour around it and fills are translucent, so that it suits any theme. */
const STYLE = `
.hlf{font:11px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}
.hlf text{fill:currentColor;white-space:pre;pointer-events:none}
.hlf .caption{font:600 13px system-ui,sans-serif}
.hlf .legend{font:11px system-ui,sans-serif;opacity:.75}
.hlf rect{fill:#888;fill-opacity:.2}
${MODULE_COLORS.map((color, i) => `.hlf .m${i} rect{fill:${color}}`).join("")}
.hlf .s0 rect{fill-opacity:.36}.hlf .s1 rect{fill-opacity:.45}.hlf .s2 rect{fill-opacity:.54}
.hlf .up rect{fill:${COLORS.worse}}
.hlf .down rect{fill:${COLORS.better}}
.hlf rect+rect{fill-opacity:.55}
.hlf .gone rect:first-of-type{stroke:currentColor;stroke-opacity:.7;stroke-dasharray:3 2}
.hlf.live g{cursor:pointer}
.hlf g:hover rect:first-of-type,.hlf .found rect:first-of-type{stroke:currentColor;stroke-opacity:1}
.hlf .above,.hlf.searching g:not(.found){opacity:.45}
.hlf foreignObject input{font:12px system-ui,sans-serif;box-sizing:border-box;width:100%;margin:0;padding:3px 8px;
border:1px solid #8888;border-radius:4px;background:none;color:inherit}
`.replaceAll("\n", "");
const STANDALONE_STYLE = ":root.hlf{color:#1f2328;background:#fff;width:100%;height:auto}" +
  "@media(prefers-color-scheme:dark){:root.hlf{color:#e6e8eb;background:#16181d}}";

export function drawFlame(flame: Flame): { inline: string; standalone: string } {
  const boxes = boxesOf(flame);
  const caption = `${flame.bottomUp ? "Bottom-up flame graph" : "Flame graph"}: ${
    flame.root.before === undefined ? formatAmount(flame.root.cost, flame.unit) : describeFrame(flame.root, flame)
  }`;
  const modules = modulesByWidth(boxes);
  const legend = [legendOf(flame, modules), ...flame.notes.map(escapeHtml)];
  const statusAt = 24 + (legend.length + 1) * LINE;
  const top = statusAt + 8;
  const height = top + (boxes.reduce((most, { depth }) => Math.max(most, depth), 0) + 1) * ROW + MARGIN;
  const body = [
    `<desc>${escapeHtml(caption)}</desc>`,
    textAt(20, "caption", escapeHtml(caption)),
    ...legend.map((line, i) => textAt(22 + (i + 1) * LINE, "legend", line)),
    textAt(statusAt, "status", ""),
    ...boxes.map((box) => drawBox(box, top, flame, modules)),
    `<script>${FLAME_SCRIPT}</script>`,
  ].join("\n");
  const svg = (attributes: string, style: string) =>
    `<svg xmlns="http://www.w3.org/2000/svg" class="hlf" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" ` +
    `height="${height}" data-scale="${MARGIN} ${SPAN} ${CHARACTER}"${attributes}><style>${style}</style>\n${body}</svg>`;
  return {
    inline: svg(' style="max-width:100%;height:auto;min-width:720px"', STYLE),
    standalone: `${svg("", STYLE + STANDALONE_STYLE)}\n`,
  };
}

/** As markup. */
function legendOf({ root, bottomUp }: Flame, modules: readonly string[]): string {
  const order = `Under each function are its ${bottomUp ? "callers" : "callees"}.`;
  const keys = modules.slice(0, MODULE_COLORS.length)
    .map((name, i) => `<tspan fill="${MODULE_COLORS[i]}">■</tspan> ${escapeHtml(shortenText(name, 22))}`);
  if (root.before === undefined) return `${order} Width is cost.   ${keys.length > 1 ? keys.join("   ") : ""}`;
  return `${order} Width is the cost in the costlier build, and the solid part the change: orange grew, blue shrank, ` +
    "grey is the same or within noise. A dashed frame is gone.";
}

function modulesByWidth(boxes: readonly FlameBox[]): string[] {
  const widths = new Map<string, number>();
  for (const { frame: { module }, width } of boxes.slice(1)) widths.set(module, (widths.get(module) ?? 0) + width);
  return [...widths.keys()].sort((a, b) => widths.get(b)! - widths.get(a)!);
}

function textAt(y: number, style: string, markup: string): string {
  return `<text class="${style}" x="${MARGIN}" y="${y}">${markup}</text>`;
}

function drawBox(
  { frame, depth, left, width, change }: FlameBox,
  top: number,
  flame: Flame,
  modules: string[],
): string {
  const x = MARGIN + left * SPAN;
  const y = top + depth * ROW;
  const rectangle = (share: number) =>
    `<rect x="${x.toFixed(1)}" y="${y}" width="${Math.max(share * SPAN - 0.6, 0.4).toFixed(1)}" height="${ROW - 1}"/>`;
  const room = Math.floor((width * SPAN - 5) / CHARACTER);
  const labels = labelsOf(frame, flame);
  const shown = room <= 2 ? "" : labels.find((label) => textWidth(label) <= room) ?? shortenText(labels.at(-1)!, room);
  const title = [frame.name, frame.module, describeFrame(frame, flame)].filter(Boolean).map(escapeHtml).join("\n");
  const place = [depth, ...[left, width, change].map((share) => Number(share.toFixed(6)))].join(" ");
  return `<g class="${classOf(frame, modules)}" data-box="${place}" data-labels="${
    escapeHtml(JSON.stringify(labels))
  }">` +
    `<title>${title}</title>${rectangle(width)}${change > 0 ? rectangle(change) : ""}` +
    `<text x="${(x + 3).toFixed(1)}" y="${y + 12}">${escapeHtml(shown)}</text></g>`;
}

/** Ever shorter. The change follows the name where there is room, so that colour never says it alone. */
function labelsOf(frame: FlameFrame, { unit }: Flame): string[] {
  const change = shownChange(frame) === 0 ? "" : ` ${formatCostDelta(frame.delta!, unit)}`;
  const name = escapeTerminal(frame.name);
  return [...new Set([shortenName(name, LABEL_COLUMNS), ...briefForms(name)])].map((form) => form + change);
}

function classOf(frame: FlameFrame, modules: readonly string[]): string {
  const change = shownChange(frame);
  if (frame.before !== undefined) {
    return change === 0 ? "" : change > 0 ? "up" : frame.cost === 0 ? "down gone" : "down";
  }
  const rank = modules.indexOf(frame.module);
  return rank < 0 || rank >= MODULE_COLORS.length ? "" : `m${rank} s${(hashText(frame.name) >>> 0) % 3}`;
}
