/** From a blamed edit to the one function and line that a finding points at. */
import { plainName } from "../../binary/find_function.ts";
import type { Comparison } from "../../diff/comparison.ts";
import { groupDiffOf } from "../../diff/group_diff.ts";
import { type FunctionGroup, isCode } from "../../match/run_matching.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { hasCode } from "../../module/module.ts";
import type { WrittenFunction } from "../../run/source_map.ts";
import { demangle } from "../../symbols/demangle.ts";
import { withoutCloneSuffix } from "../../symbols/suffix.ts";
import type { Culprit, CulpritEvidence } from "./culprit.ts";
import type { Blame } from "./blame.ts";
import { isDestructor } from "./callee_names.ts";
import { type ChangedCode, isOwnGroup } from "./changed_code.ts";
import { isNewInSource, nameOf } from "./definition_pairs.ts";
import type { Definition } from "./definitions.ts";
import { isImplicit, noinlineLine, type SourceEdit } from "./edits.ts";
import { CERTAIN } from "./line_change.ts";
import { isOwnFile, isOwnSymbol } from "./own_code.ts";
import { basisOf } from "./paths.ts";
import type { Setting } from "./setting_text.ts";
import { changeOf, type Trail } from "./trails.ts";

export interface Pointer {
  culprit: Culprit;
  evidence: CulpritEvidence;
  symbol: string | null;
  /** Without parameters and template arguments. */
  shortName: string;
}

/** A function as it was written, some function of the new build that holds its code, and a line of it. */
interface Spot {
  written: WrittenFunction;
  host: BinaryFunction;
  /** Whether the host is a copy of it. */
  isCopy: boolean;
  line: number;
  /** What the line uses, if the edit is there. */
  setting?: Setting;
}

/** The machine code alone shows an edit from this certainty: a new callee or number that the text has too. */
const EDITED = 0.8;

const ADVICE = {
  debugInfo: "Build with -g to get the lines.",
  stacks: "To be surer, record with --call-graph dwarf.",
  sources: "To be surer, name the old build's sources with --before-source.",
};

/** With `leaf`, only for the part of the cost that is in that function. */
export function pointAt(comparison: Comparison, code: ChangedCode, blame: Blame, leaf?: FunctionGroup): Pointer {
  const { edit, link, isInferred } = blame.suspect;
  const trails = leaf ? blame.trails.filter((trail) => trail.leaf === leaf) : blame.trails;
  const written = link === "feeds" || link === "data" || edit.setting || edit.head
    ? undefined
    : newFunctionUnder(edit, trails, code);
  const definition = written ?? edit.head?.definition ?? edit.definition;
  const line = written
    ? costliestLine(written, written.lines.keys(), trails) ?? written.written.line
    : edit.head?.line ?? lineOf(edit, link === "line" ? trails : []);
  const doubts = [
    link !== "line",
    isInferred || link === "data",
    blame.hasRival,
    link !== "line" && edit.lines.before.length === 0 && edit.calls.after.size === 0,
    edit.certainty < CERTAIN,
  ].filter(Boolean).length;
  const advice = !definition.hasLines
    ? ADVICE.debugInfo
    : isInferred || (basisOf(comparison) === "code" && doubts > 0)
    ? ADVICE.stacks
    : !edit.isSameText && !edit.former && edit.certainty < 1 && (blame.hasRival || edit.certainty < CERTAIN)
    ? ADVICE.sources
    : undefined;
  const [copy] = definition.copies;
  const [host] = definition.hosts;
  const { setting } = edit;
  const former = !written && !edit.head && (setting || line === edit.line) ? edit.former : undefined;
  const oldText = former?.texts.text(former.file, former.line)?.trim();
  return pointer(comparison, { written: definition.written, host: copy ?? host, isCopy: !!copy, line, setting }, {
    status: written ? "added" : edit.head || setting ? "changed" : edit.status,
    ...oldText && { oldText },
    isEdited: !!written || edit.isInText || edit.certainty >= EDITED,
    ...setting && { setting: setting.name },
    link,
    ...edit.head?.isOutlined && { isOutlined: true },
    newCalls: written || setting ? [] : newCallsOf(edit, trails, code),
    confidence: doubts === 0 ? "high" : doubts === 1 ? "medium" : "low",
    ...advice && { advice },
  });
}

/** At the head of a function of the new build, if it is the user's own. */
export function pointAtFunction(comparison: Comparison, group: FunctionGroup): Pointer | undefined {
  if (!isCode(group) || !isOwnGroup(comparison, group)) return undefined;
  const { after } = comparison;
  const difference = groupDiffOf(comparison, group);
  const { status } = difference;
  const copy = difference.head("after");
  if (!copy || !hasCode(copy) || copy.isUnnamed) return undefined;
  const written = after.source.ownFunction(copy);
  if (written.file ? !isOwnFile(written.file) : !isOwnSymbol(copy.symbol)) return undefined;
  const line = (group.before.length === 0 && noinlineLine(written, after.source)) || written.line;
  return pointer(comparison, { written, host: copy, isCopy: true, line }, {
    status: status === "changed" ? status : "unknown",
    isEdited: false,
    link: "function",
    newCalls: [],
    confidence: "low",
  });
}

function pointer(
  { after }: Comparison,
  { written, host, isCopy, line, setting }: Spot,
  evidence: Omit<CulpritEvidence, "text">,
): Pointer {
  const symbol = written.symbol ?? (isCopy ? host.symbol : null);
  const bare = symbol && withoutCloneSuffix(symbol);
  const hasLine = written.file !== "" && line > 0;
  const text = setting
    ? setting.texts.text(setting.file, setting.line)
    : hasLine
    ? after.source.text(written.file, line)
    : null;
  return {
    culprit: {
      name: bare ? demangle(bare) : written.name,
      module: after.moduleOf(host).module.name,
      file: hasLine ? setting?.file ?? written.file : null,
      line: hasLine ? setting?.line ?? line : null,
    },
    evidence: { text: text?.trim() ?? null, ...evidence },
    symbol,
    shortName: bare ? plainName(bare).replace(/\[abi:\w+\]/g, "") : written.name,
  };
}

/** Those on the edited lines that have cost, if any has: a call under a condition may never have been made. */
function newCallsOf(edit: SourceEdit, trails: readonly Trail[], { names }: ChangedCode): string[] {
  const { definition, head } = edit;
  const ownName = head && nameOf(head.definition);
  const all = [...edit.calls.after.keys()].filter((name) => name !== "" && !isDestructor(name) && name !== ownName);
  const costly = new Set(
    trails.flatMap(({ lines }) => lines).filter((frame) => frame.definition === definition).map(({ line }) => line),
  );
  const made = all.filter((name) =>
    edit.lines.after.some((line) => costly.has(line) && names.onLine("after", definition.lines.get(line)!).has(name))
  );
  return made.length > 0 ? made : all;
}

/** The outermost newly written function through which most of a growth goes, under the edited one. */
function newFunctionUnder(edit: SourceEdit, trails: readonly Trail[], code: ChangedCode): Definition | undefined {
  const growth = changeOf(trails);
  if (growth <= 0) return undefined;
  const costs = new Map<Definition, number>();
  for (const { side, lines, cost } of trails) {
    const inner = lines.map(({ definition }) => definition);
    const end = inner.indexOf(edit.definition);
    const called = side === "after" && inner[end < 0 ? inner.length - 1 : end - 1];
    if (called && !called.partner) costs.set(called, (costs.get(called) ?? 0) + cost);
  }
  const [found] = [...costs].filter(([, cost]) => cost > growth / 2).sort(([, a], [, b]) => b - a);
  // A lambda on the edited lines is part of them.
  const isLambda = found?.[0].written.file === edit.definition.written.file &&
    edit.lines.after.includes(found[0].written.line);
  return found && !isLambda && !isImplicit(found[0], code.definitions.after.map) &&
      isNewInSource(found[0], code.definitions)
    ? found[0]
    : undefined;
}

/** Of an edit's lines, the one that has most of the change. */
function lineOf(edit: SourceEdit, trails: readonly Trail[]): number {
  return changeOf(trails) > 0 && costliestLine(edit.definition, edit.lines.after, trails) || edit.line;
}

function costliestLine(definition: Definition, among: Iterable<number>, trails: readonly Trail[]): number | undefined {
  const costs = new Map(Array.from(among, (line) => [line, 0]));
  for (const { lines, cost } of trails) {
    const frame = lines.find((frame) => frame.definition === definition && frame.line > 0 && costs.has(frame.line));
    if (frame) costs.set(frame.line, costs.get(frame.line)! + cost);
  }
  return [...costs].filter(([, cost]) => cost > 0).sort(([, a], [, b]) => b - a).at(0)?.[0];
}
