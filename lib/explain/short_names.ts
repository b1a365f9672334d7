import type { Comparison } from "../diff/comparison.ts";
import type { ModuleFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import { SIDES } from "../stats/sides.ts";
import { tagOf } from "../symbols/name_tag.ts";
import { briefName } from "../symbols/printed_name.ts";

/** An overload with a name no longer than this is written out. */
const LONGEST_WHOLE_NAME = 60;

/** A function's name for a sentence. Where others that ran have the same, it says which of them it is. */
export function sentenceName(comparison: Comparison, name: string, symbol: string): string {
  const brief = briefName(symbol);
  // A mangled name holds its identifiers as they are, which spares demangling nearly all of them.
  const words = (brief.match(/\w+/g) ?? []).filter((word) => symbol.includes(word));
  // A template may have thousands of instances, and one rival is mostly all that needs to be found.
  const rivals = () =>
    SIDES.values().flatMap((side) =>
      functionsWith(comparison[side], words).filter((fn) => {
        if (briefName(fn.symbol!) !== brief) return false;
        const { before, after } = comparison.matching.groupOf(side, fn);
        return ![...before, ...after].some((member) => member.symbol === symbol);
      })
    );
  if (rivals().next().done) return brief;
  const isClear = name.length <= LONGEST_WHOLE_NAME && rivals().every((rival) => rival.name !== name);
  return isClear ? name : `${brief} ${tagOf(symbol)}`;
}

/** A run's symbols as one text, which is far quicker to search than each by itself, and where each ends in it. */
const symbolTexts = new WeakMap<Costs, { text: string; ends: number[] }>();

/** The functions with cost whose symbols hold all of the words. */
function* functionsWith(costs: Costs, words: readonly string[]): Generator<ModuleFunction> {
  const { functions } = costs;
  const { text, ends } = symbolTexts.getOrInsertComputed(costs, () => {
    const symbols = functions.map(({ symbol }) => `${symbol ?? ""}\n`);
    let end = 0;
    return { text: symbols.join(""), ends: symbols.map(({ length }) => end += length) };
  });
  const longest = words.reduce((best, word) => word.length > best.length ? word : best, words[0] ?? "_Z");
  let index = 0;
  for (let at = text.indexOf(longest); at >= 0; at = text.indexOf(longest, ends[index])) {
    while (ends[index] <= at) index++;
    const symbol = text.slice(ends[index - 1] ?? 0, ends[index]);
    if (words.every((word) => symbol.includes(word))) yield functions[index];
  }
}
