import type { Progress } from "../../io/progress.ts";
import { escapeTerminal } from "./escape.ts";

const BAR_CELLS = 20;

/** One line of at most `width` columns. */
export function progressLine({ task, done, total }: Progress, width: number): string {
  const share = total ? Math.min(1, done / total) : undefined;
  const gauge = share === undefined
    ? `${(done / 2 ** 20).toFixed(0)} MiB`
    : `${"█".repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, "░")} ${(share * 100).toFixed(0).padStart(3)}%`;
  return `${gauge} ${escapeTerminal(task)}`.slice(0, width - 1);
}
