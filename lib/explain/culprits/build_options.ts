/** Whether the two builds were made by another compiler or with other options. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { CodeGroup } from "../../match/run_matching.ts";
import { type BySide, bySide, otherSide } from "../../stats/sides.ts";
import type { SourceEdit } from "./edits.ts";
import { SAME_TEXT } from "./line_change.ts";

/** Options that leave the code as it is, or are only set for the sake of profiling. */
const IDLE =
  /^-(g|W|I|o$|M|f(no-)?(diagnostics|random-seed|(debug|file|macro)-prefix-map|omit-frame-pointer|var-tracking))/;

/**
 * Under other options, of at least so many functions that show no edit, this share differs at all, and this share
 * clearly. Tuned on seven small programs, in which no edit came as far.
 */
const THROUGHOUT = { functions: 8, atAll: 0.8, clearly: 0.6 };
const CLEARLY = 0.3;

/** For compilers that do not record their options. `functions` has the edits of each line of each function. */
export function differsThroughout(functions: readonly SourceEdit[][]): boolean {
  const unedited = functions.filter((own) =>
    own.length > 0 && !own.some(({ isInText, setting }) => isInText || setting)
  );
  const shareAbove = (least: number) =>
    unedited.filter((own) => own.some(({ certainty, isSameText }) => certainty > least * (isSameText ? SAME_TEXT : 1)))
      .length / unedited.length;
  return unedited.length >= THROUGHOUT.functions && shareAbove(0) >= THROUGHOUT.atAll &&
    shareAbove(CLEARLY) >= THROUGHOUT.clearly;
}

/** What only each build has, for the first of the functions that shows a difference. */
export function otherBuildOptions(groups: readonly CodeGroup[]): BySide<string> | undefined {
  for (const group of groups) {
    const all = bySide((side) => group[side].slice(0, 1).flatMap(optionsOf));
    if (all.before.length === 0 || all.after.length === 0) continue;
    // GCC records the options of its own last step then, not the user's.
    const lto = bySide((side) => all[side][0].startsWith("GNU GIMPLE") ? "-flto" : "");
    if (lto.before !== lto.after) return lto;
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
