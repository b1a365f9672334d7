/** A flame graph as text: the tree of its largest frames, or of a diff's largest changes. */
import type { Flame, FlameFrame } from "../../api/flame.ts";
import { formatCost, formatCostDelta, formatShare } from "../../table/numbers.ts";
import { type Line, styleOfDelta } from "../render/document.ts";
import { shortenName } from "../render/shorten.ts";
import { shownChange } from "./boxes.ts";

const MAX_LINES = 40;
const MAX_INDENT = 40;
const DEFAULT_WIDTH = 120;
const MIN_NAME_WIDTH = 20;

export function flameListing({ root, unit }: Flame, width = DEFAULT_WIDTH): Line[] {
  const ranks = rankFrames(root);
  const shown = new Set([...ranks.keys()].sort((a, b) => ranks.get(b)! - ranks.get(a)!).slice(0, MAX_LINES));
  const lines: Line[] = [];
  const list = (frame: FlameFrame, depth: number) => {
    const { cost, before, delta = 0, noise } = frame;
    const lead = before === undefined ? formatCost(cost, unit) : (noise ? "~" : "") + formatCostDelta(delta, unit);
    const rest = before === undefined
      ? formatShare(cost / root.cost).padStart(7)
      : `${formatCost(before, unit)} → ${formatCost(cost, unit)}`.padStart(20);
    const figures = ` ${rest}  ${" ".repeat(Math.min(depth, MAX_INDENT))}`;
    const first = { text: lead.padStart(12), style: noise ? "dim" as const : styleOfDelta(delta) };
    lines.push([first, figures, shortenName(frame.name, Math.max(width - 12 - figures.length, MIN_NAME_WIDTH))]);
    const children = frame.children.filter((child) => shown.has(child));
    for (const child of children.sort((a, b) => ranks.get(b)! - ranks.get(a)!)) list(child, depth + 1);
  };
  list(root, 0);
  return lines;
}

/** No frame ranks above its parent, which comes before it. Real changes rank above all sizes. */
function rankFrames(root: FlameFrame): Map<FlameFrame, number> {
  const whole = Math.max(Math.abs(root.cost), root.before ?? 0) || 1;
  const ranks = new Map<FlameFrame, number>();
  const rank = (frame: FlameFrame): number => {
    const change = Math.abs(shownChange(frame));
    ranks.set(frame, 0);
    const own = (change > 0 ? whole + change : Math.max(Math.abs(frame.cost), frame.before ?? 0)) / whole;
    ranks.set(frame, Math.max(own, ...frame.children.map(rank)));
    return ranks.get(frame)!;
  };
  rank(root);
  return ranks;
}
