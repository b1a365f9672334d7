/** Puts a finding into words. Everything that a sentence says is also in the finding's evidence. */
import { formatCount, formatDelta, formatShare, formatShareDelta, plural } from "../table/numbers.ts";
import type { Change, Evidence, Finding, FunctionChange, Place } from "./findings.ts";

/** What a sentence needs beside the evidence. */
export interface Wording {
  /** Shortens a demangled name. */
  shorten(name: string): string;
  /** Whether counts of calls are samples, of which only the ratio means anything. */
  sampled: boolean;
  isSameCode: boolean;
  /** Whether a change of inlining was inferred from the instructions, for want of debug information. */
  isInferred: boolean;
}

const MAX_QUOTE = 70, MAX_NAMES = 3;

export function describeFinding(finding: Omit<Finding, "text">, wording: Wording): string {
  const { kind, evidence: { beforeName } } = finding, name = wording.shorten(finding.name);
  if (kind === "renamed") return describeRename(finding, wording);
  return `${name}${beforeName ? ` (was ${oldName(finding, wording)})` : ""} ${predicate(finding, wording)}.`;
}

function predicate({ kind, delta, evidence, noise }: Omit<Finding, "text">, wording: Wording): string {
  const { cost, calls, perCall, callers = [], hosts = [], loop, branch } = evidence, { sampled } = wording;
  const named = (functions: FunctionChange[]) => listed(functions.map(({ name }) => wording.shorten(name)));
  const dearer = delta > 0 ? "dearer" : "cheaper";
  switch (kind) {
    case "added":
    case "removed": {
      const [state, was] = kind === "added" ? ["is new", "is"] : ["was removed", "was"];
      if (hosts.length > 0) {
        return kind === "added"
          ? `is new in ${named(hosts)}, inlined`
          : `is gone from ${named(hosts)}, where it was inlined`;
      }
      const count = calls && !sampled ? ` ${times(calls.before + calls.after)}` : "";
      return callers.length > 0 ? `${state}; it ${was} called${count} by ${named(callers)}` : state;
    }
    case "inlined":
    case "not-inlined": {
      const verb = `${wording.isInferred ? "seems to be" : "is"} ${kind === "inlined" ? "now" : "no longer"} inlined`;
      const own = cost!.after - cost!.before;
      const net = `${formatDelta(own)} in it is offset by ${formatDelta(delta - own)} elsewhere`;
      return `${verb} into ${named(hosts)}: ${noise ? "the net change is within noise" : net}`;
    }
    case "calls": {
      const how = calls!.before === 0
        ? "is now called"
        : calls!.after === 0
        ? "is no longer called"
        : `is called ${calls!.after > calls!.before ? "more" : "less"} often`;
      const by = callers.map((caller) =>
        `${wording.shorten(caller.name)}${
          sampled || callers.length === 1 ? "" : ` (${formatDelta(caller.after - caller.before)})`
        }`
      );
      const figures = sampled ? relative(calls!) : `${arrow(calls!)} calls`;
      return `${how}${figures && ` (${figures})`}${by.length > 0 ? `, by ${listed(by)}` : ""}`;
    }
    case "loop":
      return `has a loop that runs ${loop!.after > loop!.before ? "longer" : "shorter"}: ${
        arrow(loop!)
      } passes each time, at ${quote(loop!)}`;
    case "branch": {
      const { before, after, target } = branch!, verb = before < 0.5 && after > 0.5 ? "flipped" : "shifted";
      return `has a branch that ${verb}: ${quote(branch!)} goes to ${target.location} ${
        formatShare(after, 0)
      } of the time, and did ${formatShare(before, 0)}`;
    }
    case "per-call":
      return `is ${dearer} per call${perCall ? ` (${arrow(perCall)} instructions)` : ""}${where(evidence)}`;
    default: {
      const change = relative(cost!), code = wording.isSameCode ? " with the same code" : "";
      return `is ${dearer}${change && ` (${change})`}${code}${where(evidence)}`;
    }
  }
}

function describeRename(finding: Omit<Finding, "text">, wording: Wording): string {
  const { otherRenames } = finding.evidence;
  const others = otherRenames
    ? ` So ${otherRenames === 1 ? "was" : "were"} ${plural(otherRenames, "other function")}.`
    : "";
  return `${oldName(finding, wording)} was only renamed, to ${
    isSameInShort(finding, wording) ? finding.name : wording.shorten(finding.name)
  }.${others}`;
}

/** In full, if only the parameters tell it from the new name. */
function oldName(finding: Omit<Finding, "text">, wording: Wording): string {
  const name = finding.evidence.beforeName!;
  return isSameInShort(finding, wording) ? name : wording.shorten(name);
}

function isSameInShort({ name, evidence }: Omit<Finding, "text">, { shorten }: Wording): boolean {
  return shorten(name) === shorten(evidence.beforeName!);
}

/** Only the first place is quoted, to keep the sentence short. */
function where({ places = [] }: Evidence): string {
  const described = places.map((place, i) => {
    const status = place.status === "same" || place.status === "unknown" ? "" : `${place.status}, `;
    return `${i === 0 ? quote(place) : place.location} (${status}${formatDelta(Math.round(place.delta))})`;
  });
  return places.length > 0 ? `, most at ${listed(described)}` : "";
}

function quote({ location, text }: Place): string {
  return text ? `${location} “${text.length > MAX_QUOTE ? `${text.slice(0, MAX_QUOTE - 1)}…` : text}”` : location;
}

function arrow({ before, after }: Change): string {
  return `${formatCount(before)} → ${formatCount(after)}`;
}

function relative({ before, after }: Change): string {
  return before > 0 && after > 0 ? formatShareDelta(after / before - 1) : "";
}

function times(count: number): string {
  return count === 1 ? "once" : `${formatCount(count)} times`;
}

function listed(items: readonly string[]): string {
  if (items.length > MAX_NAMES) return `${items.slice(0, MAX_NAMES).join(", ")} and ${items.length - MAX_NAMES} more`;
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} and ${items.at(-1)}` : items[0];
}
