/** Joins the edits of neighbouring lines into one. */
import { bySide, otherSide, SIDES } from "../../stats/sides.ts";
import { isDestructor } from "./callee_names.ts";
import type { LineCode } from "./definitions.ts";
import type { SourceEdit } from "./edits.ts";
import { isCheck, joinEffects } from "./effect.ts";
import { CERTAIN } from "./line_change.ts";

/** `lines` are the edits of single lines of a function, in order, with a certainty of 0 for a line that is the same. */
export function joinLines(lines: readonly SourceEdit[]): SourceEdit[] {
  const runs: SourceEdit[][] = [];
  lines.forEach((edit, i) => {
    if (edit.certainty === 0) return;
    if (i > 0 && areOne(runs.at(-1) ?? [], lines[i - 1], edit)) runs.at(-1)!.push(edit);
    else runs.push([edit]);
  });
  return runs.map(join);
}

function areOne(run: readonly SourceEdit[], previous: SourceEdit, next: SourceEdit): boolean {
  return [previous, next].every(({ certainty, setting }) => certainty >= CERTAIN && !setting) &&
    !(run.length === 1 && isAlone(previous) && isAlone(next));
}

/** One line that was edited and calls what it called before, as when an argument changed, needs no other. */
function isAlone({ lines, calls }: SourceEdit): boolean {
  return SIDES.every((side) => lines[side].length === 1 && calls[side].size === 0);
}

function join(run: readonly SourceEdit[]): SourceEdit {
  const [first, ...rest] = run;
  const edit = {
    ...first,
    texts: run.flatMap(({ texts }) => texts),
    isInText: run.some(({ isInText }) => isInText),
    lines: bySide((side) => run.flatMap(({ lines }) => lines[side])),
    calls: bySide((side) => new Map(first.calls[side])),
  };
  for (const next of rest) {
    if (edit.status !== next.status) edit.status = "changed";
    edit.certainty = Math.max(edit.certainty, next.certainty);
    for (const side of SIDES) {
      for (const [name, calls] of next.calls[side]) {
        if (!edit.calls[otherSide(side)].delete(name)) edit.calls[side].set(name, calls);
      }
    }
  }
  const effectOf = (edits: readonly SourceEdit[]) => edits.map(({ effect }) => effect).reduce(joinEffects, "none");
  const added = effectOf(run.filter(({ status }) => status === "added"));
  const { line, former } = clearestOf(run, edit);
  return {
    ...edit,
    line,
    former,
    effect: isCheck(added) && hasKeptAll(edit) ? added : effectOf(run),
  };
}

/** The line that shows an edit best: one with a new call, or else the surest that has code. */
function clearestOf(run: readonly SourceEdit[], whole: SourceEdit): SourceEdit {
  const hasNewCall = ({ calls }: SourceEdit) =>
    calls.after.keys().some((name) => whole.calls.after.has(name) && !isDestructor(name));
  const withCode = run.filter(({ lines }) => lines.after.length > 0);
  const withWords = withCode.filter(({ texts }) => texts.every((text) => /\w/.test(text)));
  return withWords.toSorted((a, b) => Number(hasNewCall(b)) - Number(hasNewCall(a)) || b.certainty - a.certainty)[0] ??
    withCode[0] ?? run[0];
}

/** Whether the new lines do all that the old ones did, as when a statement is put in braces to gain a neighbour. */
function hasKeptAll({ definition, lines, calls }: SourceEdit): boolean {
  const own = { before: definition.partner!, after: definition };
  const keeps = (marksOf: (code: LineCode) => Set<number>) => {
    const [before, after] = SIDES.map((side) =>
      new Set(lines[side].flatMap((line) => [...marksOf(own[side].lines.get(line)!)]))
    );
    return before.isSubsetOf(after);
  };
  return calls.before.size === 0 && keeps(({ constants }) => constants) && keeps(({ operations }) => operations);
}
