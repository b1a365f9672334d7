import { Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { mix } from "../../io/hash.ts";
import { otherSide, SIDES } from "../../stats/sides.ts";
import type { Matcher } from "./matching.ts";

/** Joins the rows of functions that a linker's identical code folding would make one. It runs after all matchers. */
export const FOLD_IDENTICAL: Matcher = {
  name: "identical",
  *match(_before, _after, matched) {
    for (const side of SIDES) {
      const { binary, costs } = matched[side];
      const other = matched[otherSide(side)];
      const hot = [
        ...costs?.hot.map((fn) => fn.function) ?? [],
        ...other.costs?.hot.flatMap((fn) => other.partners(fn.function)) ?? [],
      ];
      const candidates = [...new Set(hot)].filter((fn) => !fn.isPlt && fn.binary === binary);
      for (const twins of identicalClasses(candidates)) {
        if (twins.length > 1) yield { before: [], after: [], [side]: twins, absorb: true };
      }
    }
  },
};

/** Folding callees makes their callers identical too, so this repeats until nothing more folds. */
function identicalClasses(functions: readonly BinaryFunction[]): BinaryFunction[][] {
  const folded = new Map<number, number>();
  const key = ({ code, codeHash, start }: BinaryFunction) => {
    let hash = 0;
    for (let i = 0; i < code.length; i++) {
      const target = code.value(i);
      if (code.operand(i) >= Operand.Address && target !== start && code.indexAround(target) < 0) {
        hash = mix(hash, folded.get(target) ?? target);
      }
    }
    return `${codeHash} ${hash}`;
  };
  for (let count = functions.length;;) {
    const classes = [...Map.groupBy(functions, key).values()];
    if (classes.length >= count) return classes;
    count = classes.length;
    for (const twins of classes) for (const { start } of twins) folded.set(start, twins[0].start);
  }
}
