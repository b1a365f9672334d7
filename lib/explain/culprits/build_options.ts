/** Whether the two builds were made by another compiler or with other options, as far as their debug information says. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { CodeGroup } from "../../match/run_matching.ts";
import { type BySide, bySide, otherSide } from "../../stats/sides.ts";

/** Options that leave the code as it is, or are only set for the sake of profiling. */
const IDLE =
  /^-(g|W|I|o$|M|f(no-)?(diagnostics|random-seed|(debug|file|macro)-prefix-map|omit-frame-pointer|var-tracking))/;

/** What only each build has, for the first of the functions that shows a difference. */
export function otherBuildOptions(groups: readonly CodeGroup[]): BySide<string> | undefined {
  for (const group of groups) {
    const all = bySide((side) => group[side].slice(0, 1).flatMap(optionsOf));
    if (all.before.length === 0 || all.after.length === 0) continue;
    const own = bySide((side) => all[side].filter((option) => !all[otherSide(side)].includes(option)).join(" "));
    if (own.before || own.after) return own;
  }
  return undefined;
}

/** The compiler and its version, then each option. GCC records those; Clang does with -grecord-command-line. */
function optionsOf({ binary, start }: BinaryFunction): string[] {
  const [compiler, ...options] = binary.debugInfo.compilationAt(start)?.producer.split(/ (?=-\w|\/)/) ?? [];
  if (!compiler) return [];
  return [
    compiler,
    ...options.map((option) => option.split(" ")[0]).filter((own) => own[0] === "-" && !IDLE.test(own)),
  ];
}
