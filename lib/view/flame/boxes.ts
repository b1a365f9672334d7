/** Where the frames of a flame graph lie, and what is said of each. */
import type { Flame, FlameFrame } from "../../api/flame.ts";
import { formatAmount, formatShare } from "../../table/numbers.ts";
import { changeLine, spansOf } from "../render/document.ts";

export interface FlameBox {
  readonly frame: FlameFrame;
  readonly depth: number;
  /** As shares of the whole width. */
  readonly left: number;
  readonly width: number;
  /** The width of the bar that shows a diff's change; 0 for noise. */
  readonly change: number;
}

/** In a diff a frame is as wide as on its costlier side, so that one that vanished is still there. Parents come first. */
export function boxesOf({ root }: Flame): FlameBox[] {
  const sizes = new Map<FlameFrame, number>();
  const measure = (frame: FlameFrame): number => {
    const children = frame.children.reduce((sum, child) => sum + measure(child), 0);
    const size = Math.max(Math.abs(frame.cost), Math.abs(frame.before ?? 0), children);
    sizes.set(frame, size);
    return size;
  };
  const whole = measure(root) || 1;
  const boxes: FlameBox[] = [];
  const place = (frame: FlameFrame, depth: number, left: number) => {
    const width = sizes.get(frame)! / whole;
    boxes.push({ frame, depth, left, width, change: Math.min(Math.abs(shownChange(frame)) / whole, width) });
    for (const child of frame.children) {
      place(child, depth + 1, left);
      left += sizes.get(child)! / whole;
    }
  };
  place(root, 0, 0);
  return boxes;
}

/** What chance could explain is no change to show. */
export function shownChange({ delta = 0, noise }: FlameFrame): number {
  return noise ? 0 : delta;
}

/** "1.2 s, 40.0%", or a diff's "1 s → 1.2 s (+200 ms, +20.0%)". */
export function describeFrame({ cost, before, noise }: FlameFrame, { unit, root }: Flame): string {
  if (before === undefined) return `${formatAmount(cost, unit)}, ${formatShare(cost / root.cost)}`;
  const change = spansOf(changeLine(before, cost, unit)).map(({ text }) => text).join("");
  return change + (noise ? ", within noise" : cost === 0 ? ", gone" : before === 0 ? ", new" : "");
}
