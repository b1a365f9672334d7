/** Writes folded stacks: the frames with `;` between them, the outermost first, and then the cost. */
import { showControls } from "../io/control_characters.ts";
import type { CallTree, StackSums } from "../run/call_tree.ts";
import { Rounder } from "./rounder.ts";

/** A column for each of `runs`. Stacks that read alike are one line. */
export function encodeFolded(calls: CallTree, runs: readonly StackSums[]): string {
  // The format has no escape for its separator.
  const names = calls.labels.map(({ name }) => showControls(name).replaceAll(";", ":"));
  const lines = new Map<string, number[]>();
  runs.forEach((sums, column) => {
    for (const [node, { cost }] of sums) {
      const stack = calls.tree.frames(node).reverse().map((frame) => names[frame]).join(";");
      lines.getOrInsert(stack, runs.map(() => 0))[column] += cost;
    }
  });
  const rounders = runs.map(() => new Rounder());
  return [...lines.keys()].sort().map((stack) => {
    const counts = lines.get(stack)!.map((cost, column) => rounders[column].round(cost));
    return counts.some((count) => count !== 0) ? `${stack} ${counts.map(BigInt).join(" ")}\n` : "";
  }).join("");
}
