/** Puts a culprit into words. */
import { placeOf } from "../run/levels/lines.ts";
import { type BySide, SIDES } from "../stats/sides.ts";
import type { Culprit, CulpritEvidence } from "./culprits/culprit.ts";
import type { Finding } from "./findings.ts";
import { inQuotes, listed, quote } from "./words.ts";

const CONFIDENCE = { high: "", medium: "probably ", low: "perhaps " };
const STATUS: Record<string, string> = { added: "added", changed: "edited", removed: "lines removed above" };

/** The sentence of a finding that gathers the cost of one edit. The names are short. */
export function describeEdit(
  name: string,
  culprit: Culprit,
  evidence: CulpritEvidence,
  delta: number,
  landed: readonly string[],
): string {
  const { link, newCalls, confidence, setting, isOutlined } = evidence;
  const costlier = delta > 0 ? "costlier" : "cheaper";
  const effect = link === "data"
    ? `${setting ? `is used in ${name}, and ` : ""}makes other code ${costlier}`
    : setting
    ? `is used in ${name}, and makes the code there or around it ${costlier}`
    : isOutlined
    ? "is no longer inlined"
    : link === "feeds"
    ? `makes the code that uses it ${costlier}`
    : newCalls.length > 0 && delta > 0 && link === "line"
    ? `now calls ${listed(newCalls)}`
    : link === "line"
    ? `is ${costlier}`
    : `makes the function ${costlier}`;
  const elsewhere = landed.some((other) => other !== name) ? `; most of the change is in ${listed(landed)}` : "";
  return `${CONFIDENCE[confidence]}${where(name, culprit, evidence)} ${effect}${elsewhere}.`;
}

/** What a report adds to a finding of growth whose own sentence does not lead to its culprit. */
export function describeCulprit({ kind, name, delta, culprit, evidence }: Finding): string {
  if (!culprit || !evidence.culprit || kind === "edit" || delta < 0) return "";
  const { location } = placeOf(culprit.file ?? "", culprit.line ?? 0);
  const isAboutWhole = !location || kind === "added" || evidence.moved;
  const isNamed = [evidence.places?.at(0), evidence.loop, evidence.branch].some((place) =>
    place?.location === location
  );
  if (isNamed || (isAboutWhole && culprit.name === name)) return "";
  return ` ${evidence.culprit.confidence === "low" ? "Perhaps look" : "Look"} at ${
    where(culprit.name.replace(/(?<=\w)\(.*/, ""), culprit, evidence.culprit)
  }.`;
}

/** `options` are those that only one build has, if they are known. */
export function describeRecompiling(options: BySide<string> | undefined): string {
  if (!options) return "Nearly all of your code differs, as it does with another compiler or other options.";
  const own = SIDES.filter((side) => options[side])
    .map((side) => `only the ${side === "before" ? "old" : "new"} one has ${options[side]}`);
  return `The builds were compiled differently: ${own.join(", and ")}.`;
}

function where(name: string, { file, line }: Culprit, evidence: CulpritEvidence): string {
  const { location } = placeOf(file ?? "", line ?? 0);
  const note = noteOn(evidence);
  const place = `${location ? `, ${quote({ location, text: evidence.text })}` : ""}${note ? ` (${note})` : ""}`;
  return `${evidence.setting ?? name}${place}`;
}

function noteOn({ status, isEdited, oldText, text }: CulpritEvidence): string | undefined {
  if (oldText && inQuotes(oldText) !== inQuotes(text ?? "")) {
    return `${status === "removed" ? "removed above:" : "was"} ${inQuotes(oldText)}`;
  }
  // Another compiler, or another profile for it, changes code that nobody edited.
  return status === "changed" && !isEdited ? "its code differs" : STATUS[status];
}
