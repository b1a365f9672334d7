import { mangleFragment } from "../../symbols/itanium/mangle.ts";
import { Kind, type Node, type NodeStore } from "../../symbols/itanium/nodes.ts";
import type { RemapRule } from "../rules.ts";
import type { Recovery, RenameCandidate } from "./candidates.ts";
import { isInstanceFor, lastName } from "./declared_name.ts";

/** A rule, with the nodes that it is about. */
export interface Choice {
  rule: RemapRule;
  before: Node;
  after: Node;
}

// Evidence is counted in functions that keep their own name and can have become only one other. The thresholds were
// tuned on the symbols of LLVM 19 and 22, and tried on LLVM 14's and on pairs of unrelated libraries.
/** What a rename needs if the old name is gone and the new one is new, and if only one of these holds. */
const EVIDENCE_IF_REPLACED = 1;
const EVIDENCE_OTHERWISE = 3;
const EQUAL_CODE_EVIDENCE = 2;
/** Where the function's own name is what changed, only its scope and parameters speak for the pair. */
const OWN_NAME_EVIDENCE = 0.25;
/** Any class has constructors and operators, and can be put in a container. */
const WEAK_EVIDENCE = 0.25;
/** Two unrelated types in the same container share dozens of symbols, so weak evidence adds up to no more than this. */
const MAX_WEAK_EVIDENCE = 0.4;
/** The share of the unmatched symbols with the name, on the side that has fewer, that a rule must recover. */
const MIN_COVERAGE = 0.25;
/** Names that are spelled alike multiply the evidence by up to this. */
const LIKENESS_FACTOR = 4;

/** Takes the candidates that are convincing, strongest first, so that no symbol and no name is claimed twice. */
export function chooseRules(
  nodes: NodeStore,
  candidates: readonly RenameCandidate[],
  isBanned: (rule: RemapRule) => boolean,
): Choice[] {
  // A class that gives way to a new one may leave its users to an old one. It lives on in the new one.
  const hasOldTarget = ({ otherUses }: RenameCandidate) => Number(otherUses[1] > 0);
  const ranked = rank(nodes, candidates);
  const rivals = [Map.groupBy(ranked, ({ before }) => before), Map.groupBy(ranked, ({ after }) => after)];
  const withNewTarget = new Set(ranked.filter((candidate) => !hasOldTarget(candidate)).map(({ before }) => before));
  const claimed = new Set<Node>();
  const renamed = new Set<Node>();
  const choices = [];
  const isOpen = ({ before, after }: Recovery) => !claimed.has(before) && !claimed.has(after);
  for (const candidate of ranked) {
    const { before, after } = candidate;
    if (renamed.has(before) || renamed.has(after) || (hasOldTarget(candidate) && withNewTarget.has(before))) continue;
    const left = candidate.recoveries.filter(isOpen);
    const rule = strength(nodes, candidate, left) > 0 && ruleFor(nodes, candidate);
    if (!rule || isBanned(rule)) continue;
    const others = [...rivals[0].get(before)!, ...rivals[1].get(after)!];
    if (others.some((other) => isTossUp(candidate, other) && other.recoveries.every(isOpen))) continue;
    for (const recovery of left) claimed.add(recovery.before).add(recovery.after);
    renamed.add(before).add(after);
    choices.push({ rule, before, after });
  }
  return choices;
}

interface RankedCandidate extends RenameCandidate {
  strength: number;
  /** Its strength without equal code, which speaks alike for a method's name and for that of its class. */
  strengthOfNames: number;
}

function rank(nodes: NodeStore, candidates: readonly RenameCandidate[]): RankedCandidate[] {
  return candidates.flatMap((candidate) => {
    const whole = strength(nodes, candidate, candidate.recoveries);
    if (whole === 0) return [];
    const withoutCode = candidate.recoveries.map((recovery) => ({ ...recovery, hasEqualCode: false }));
    return [{ ...candidate, strength: whole, strengthOfNames: strength(nodes, candidate, withoutCode) }];
  }).sort((a, b) =>
    b.strength - a.strength || b.strengthOfNames - a.strengthOfNames || b.recoveries.length - a.recoveries.length ||
    byReach(a, b)
  );
}

/**
 * Whether two candidates for one name have just the same evidence, as when two classes with the same methods are both
 * renamed. A guess could give each the other's profile.
 */
function isTossUp(a: RankedCandidate, b: RankedCandidate): boolean {
  const evidence = ({ strength, recoveries, unmatchedUses, otherUses }: RankedCandidate) =>
    String([strength, recoveries.length, unmatchedUses, otherUses]);
  return a !== b && a.strength === b.strength && evidence(a) === evidence(b);
}

/** The evidence for a candidate from some of its recoveries, or 0 if that is not enough. */
function strength(nodes: NodeStore, candidate: RenameCandidate, recoveries: readonly Recovery[]): number {
  const { before, after, unmatchedUses, otherUses } = candidate;
  const count = recoveries.length;
  if (count < MIN_COVERAGE * Math.min(...unmatchedUses) || (otherUses[0] > 0 && otherUses[1] > 0)) return 0;
  let strong = 0;
  let weak = 0;
  for (const recovery of recoveries) {
    const evidence = independentEvidence(nodes, recovery, candidate);
    if (evidence > 0) strong += evidence;
    else weak += WEAK_EVIDENCE / recovery.crowd ** 2;
  }
  // One function that left and another that came are no evidence of a rename, however alike their names.
  if (count === 1 && (strong < 1 || [before, after].some((part) => nodes.kind(part) === Kind.Template))) return 0;
  const isReplaced = otherUses[0] === 0 && otherUses[1] === 0;
  const isComplete = isReplaced && count === Math.max(...unmatchedUses);
  const factor = (a: Node, b: Node) => 1 + (LIKENESS_FACTOR - 1) * likeness(nodes, a, b);
  const counted = strong + (isComplete || strong >= 1 ? weak : Math.min(weak, MAX_WEAK_EVIDENCE));
  if (counted * factor(before, after) < (isReplaced ? EVIDENCE_IF_REPLACED : EVIDENCE_OTHERWISE)) return 0;
  // That `a::C` and `b::C` end alike must not put their rule ahead of the one for all of `a` and `b`.
  return (strong + weak) * factor(...withoutCommonEnd(nodes, before, after));
}

function withoutCommonEnd(nodes: NodeStore, a: Node, b: Node): [Node, Node] {
  const kind = nodes.kind(a);
  const hasEnd = kind === nodes.kind(b) && (kind === Kind.Nested || kind === Kind.Template);
  return hasEnd && nodes.second(a) === nodes.second(b)
    ? withoutCommonEnd(nodes, nodes.first(a), nodes.first(b))
    : [a, b];
}

/** What a recovery adds whatever the others are, or 0 if it is of the weak kind. */
function independentEvidence(
  nodes: NodeStore,
  { before, after, crowd, hasEqualCode }: Recovery,
  part: RenameCandidate,
): number {
  // Even equal code says no more of a template's arguments than that they have the same size.
  if (isInstanceFor(nodes, before, part.before) || isInstanceFor(nodes, after, part.after)) return 0;
  if (hasEqualCode) return EQUAL_CODE_EVIDENCE;
  const name = lastName(nodes, before);
  if (nodes.kind(name) !== Kind.Identifier) return 0;
  return (name === lastName(nodes, part.before) ? OWN_NAME_EVIDENCE : 1) / crowd;
}

/** Of rules that recover the same, the one that touches the fewest symbols comes first, and then the shortest. */
function byReach(a: RenameCandidate, b: RenameCandidate): number {
  const reach = ({ unmatchedUses, otherUses }: RenameCandidate) =>
    unmatchedUses[0] + unmatchedUses[1] + otherUses[0] + otherUses[1];
  return reach(a) - reach(b) || a.before - b.before || a.after - b.after;
}

/** From 0 to 1: the share of their pairs of letters that the last parts of two names have in common. */
function likeness(nodes: NodeStore, a: Node, b: Node): number {
  // Instances of templates are spelled alike whatever their arguments.
  if (nodes.kind(a) === Kind.Template && nodes.kind(b) === Kind.Template) return 0;
  const [first, second] = [a, b].map((node) => {
    const name = lastName(nodes, node);
    const text = nodes.kind(name) === Kind.Identifier ? nodes.text(name).toLowerCase() : "";
    return new Set(Array.from(text.slice(1), (_, i) => text.slice(i, i + 2)));
  });
  return 2 * first.intersection(second).size / (first.size + second.size || 1);
}

function ruleFor(nodes: NodeStore, candidate: RenameCandidate): RemapRule | undefined {
  const parts = [candidate.before, candidate.after];
  const [before, after] = parts.map((part) => mangleFragment(nodes, part));
  const kind = parts.some((part) => nodes.kind(part) === Kind.Builtin) ? "type" : "name";
  return before && after ? { kind, before, after } : undefined;
}
