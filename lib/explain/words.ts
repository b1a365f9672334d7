/** Puts a finding into words. Every figure in a sentence is also in the finding's evidence. */
import { withoutTag } from "../symbols/name_tag.ts";
import { formatCostDelta, formatCount, formatDelta, formatShare, formatShareDelta, plural } from "../table/numbers.ts";
import type { Change, Evidence, Finding, FunctionChange, Place } from "./findings.ts";

/** What a sentence needs beside the evidence. */
export interface Wording {
  /** Shortens a demangled name. */
  shorten(name: string): string;
  unit: string;
  /** Whether the function is not the program's own, so that its module is named. */
  isElsewhere: boolean;
  /** Whether counts of calls are samples, of which only the ratio means anything. */
  sampled: boolean;
  isSameCode: boolean;
  /** Whether a change of inlining was inferred from the instructions, for want of debug information. */
  isInferred: boolean;
}

type Facts = Omit<Finding, "text">;

const MAX_QUOTE = 70;
const MAX_NAMES = 3;
/** Callers that make less than this share of a function's calls are only some of them. */
const ALL_CALLS = 0.95;

export function describeFinding(finding: Facts, wording: Wording): string {
  const { beforeName, otherRenames } = finding.evidence;
  const name = wording.shorten(finding.name);
  const oldName = beforeName && withoutTag(wording.shorten(beforeName)) !== withoutTag(name)
    ? wording.shorten(beforeName)
    : undefined;
  const module = wording.isElsewhere ? ` in ${finding.module}` : "";
  if (finding.kind !== "renamed") {
    return `${name}${module}${oldName ? ` (was ${oldName})` : ""} ${predicate(finding, wording)}.`;
  }
  const sentence = oldName ? `${oldName} was only renamed, to ${name}.` : `${name} only has a new signature.`;
  return otherRenames
    ? `${sentence} The same code also has a new name in ${plural(otherRenames, "other function")}.`
    : sentence;
}

function predicate(finding: Facts, wording: Wording): string {
  const { kind, delta, evidence } = finding;
  const { cost, perCall, moved, caveat } = evidence;
  const costlier = delta > 0 ? "costlier" : "cheaper";
  const hosts = names(evidence.hosts, wording);
  switch (kind) {
    case "added":
      return hosts ? `is new in ${hosts}, where it is inlined` : `is new${calledBy("is", evidence, wording)}`;
    case "removed":
      return hosts ? `is gone from ${hosts}, where it was inlined` : `was removed${calledBy("was", evidence, wording)}`;
    case "inlined":
    case "not-inlined": {
      const state = `${wording.isInferred ? "seems to be" : "is"} ${kind === "inlined" ? "now" : "no longer"} inlined`;
      const net = `the net of ${formatCostDelta(moved!.callee, wording.unit)} in its own code and ${
        formatCostDelta(moved!.hosts, wording.unit)
      } there`;
      return `${state} into ${hosts}; this is ${net}${finding.noise ? ", and within noise" : ""}`;
    }
    case "calls":
      return calledMore(evidence, wording);
    case "loop":
    case "branch":
      return `has ${flow(evidence)}`;
    case "per-call":
      return `is ${costlier} per call${perCall ? ` (${arrow(perCall)} instructions)` : ""}${where(evidence, wording)}`;
    default:
      if (caveat) return `seems ${costlier}, but ${caveat}`;
      return `is ${costlier}${bracketed(relative(cost!))}${wording.isSameCode ? " with the same code" : ""}${
        where(evidence, wording)
      }`;
  }
}

function calledBy(verb: string, { calls, callers = [] }: Evidence, wording: Wording): string {
  if (!calls || callers.length === 0) return "";
  const count = calls.before + calls.after;
  const named = callers.reduce((sum, { before, after }) => sum + before + after, 0);
  const times = wording.sampled || count < 1 ? "" : count === 1 ? " once" : ` ${formatCount(count)} times`;
  return `; it ${verb} called${times}${named < count * ALL_CALLS ? ", among others" : ""} by ${
    names(callers, wording)
  }`;
}

function calledMore(evidence: Evidence, wording: Wording): string {
  const calls = evidence.calls!;
  const { callers = [] } = evidence;
  const often = `is called ${calls.after > calls.before ? "more" : "less"} often`;
  const how = calls.before === 0 ? "is now called" : calls.after === 0 ? "is no longer called" : often;
  const head = how + bracketed(wording.sampled ? relative(calls) : `${arrow(calls)} calls`);
  if (callers.length === 0) return head;
  if (flow(evidence)) return `${head} by ${wording.shorten(callers[0].name)}, which has ${flow(evidence)}`;
  const byName = Map.groupBy(callers, ({ name }) => wording.shorten(name));
  const by = Array.from(byName, ([name, own]) => {
    const more = own.reduce((sum, { before, after }) => sum + after - before, 0);
    return name + bracketed(wording.sampled || more === calls.after - calls.before ? "" : formatDelta(more));
  });
  return `${head} by ${listed(by)}`;
}

function flow({ loop, branch }: Evidence): string {
  if (loop) {
    return `a loop that runs ${loop.after > loop.before ? "longer" : "shorter"} (${arrow(loop)} passes), at ${
      quote(loop)
    }`;
  }
  if (!branch) return "";
  const { before, after, target } = branch;
  return `a branch that ${before < 0.5 && after > 0.5 ? "flipped" : "shifted"}: ${quote(branch)} goes to ` +
    `${target.location} more often (${formatShare(before, 0)} → ${formatShare(after, 0)})`;
}

/** Only the first place is quoted, to keep the sentence short. */
function where({ places = [] }: Evidence, { unit }: Wording): string {
  const described = places.map((place, i) => {
    const status = place.status === "same" || place.status === "unknown" ? "" : `${place.status}, `;
    return `${i === 0 ? quote(place) : place.location} (${status}${formatCostDelta(place.delta, unit)})`;
  });
  return places.length > 0 ? `, most at ${listed(described)}` : "";
}

export function quote({ location, text }: Pick<Place, "location" | "text">): string {
  return text ? `${location} ${inQuotes(text)}` : location;
}

export function inQuotes(text: string): string {
  return `“${text.length > MAX_QUOTE ? `${text.slice(0, MAX_QUOTE - 1)}…` : text}”`;
}

function arrow({ before, after }: Change): string {
  return `${formatCount(before)} → ${formatCount(after)}`;
}

function relative({ before, after }: Change): string {
  return before > 0 && after > 0 ? formatShareDelta(after / before - 1) : "";
}

function bracketed(text: string): string {
  return text && ` (${text})`;
}

function names(functions: readonly FunctionChange[] = [], { shorten }: Wording): string {
  return listed([...new Set(functions.map(({ name }) => shorten(name)))]);
}

export function listed(items: readonly string[]): string {
  if (items.length > MAX_NAMES) return `${items.slice(0, MAX_NAMES).join(", ")} and ${items.length - MAX_NAMES} more`;
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items.join("");
}
