import { CUTOFF_SCALE, type CutoffEntry } from "../../../profile/contract/summary.ts";
import { fixed, general } from "./printf.ts";

/** What `llvm-profdata show --detailed-summary` adds for a profile with `all` counts. LLVM works it out in `float`. */
export function detailedSummaryText(entries: readonly CutoffEntry[], all: number): string {
  const { fround } = Math;
  const lines = entries.map(({ cutoff, minCount, counts }) => {
    const blocks = fixed(all === 0 ? 0 : fround(fround(100 * fround(counts)) / fround(all)), 2);
    const share = general(fround(fround(cutoff / CUTOFF_SCALE) * 100));
    return `${counts} blocks (${blocks}%) with count >= ${minCount} account for ${share}% of the total counts.\n`;
  });
  return `Detailed summary:\n${lines.join("")}`;
}
