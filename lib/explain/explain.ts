/** Chooses the findings of a diff. Only the functions with the largest changes are looked at in depth. */
import type { Comparison } from "../diff/comparison.ts";
import { type Noise, noiseOf } from "../diff/noise.ts";
import { type CodeGroup, isCode } from "../match/run_matching.ts";
import { formatShareDelta } from "../table/numbers.ts";
import { Causes, type Lead, lead } from "./causes.ts";
import { Culprits } from "./culprit_findings.ts";
import { Explanation, type Finding } from "./findings.ts";
import { groupIfThin } from "./thin_change.ts";
import { findInlinings, type Inlining } from "./inlining.ts";
import { FindingWriter, isRenamed } from "./writer.ts";

const MAX_FINDINGS = 8;
const MAX_RENAMES = 2;
/** The functions that are examined, and those among which they, and the hosts of plain samples, are sought. */
const CANDIDATES = 12;
const SHORTLIST = 64;
/** A finding is at least this share of the largest one, and of the total cost. */
const MIN_OF_LARGEST = 0.01;
const MIN_OF_TOTAL = 0.0001;
/** Drift smaller than this is not mentioned. */
const MIN_DRIFT = 0.02;
/** What adding up fractions may be off by, as a share of the total. */
const ROUNDING_ERROR = 1e-13;

export function explain(comparison: Comparison): Explanation {
  const writer = new FindingWriter(comparison);
  const { before, after, unit } = comparison.scale;
  const culprits = new Culprits(writer, leastNotable(comparison, 0));
  const leads = [...culprits.leads, ...functionLeads(writer, culprits), ...codelessLeads(writer, culprits)]
    .sort((a, b) => b.weight - a.weight);
  const least = leastNotable(comparison, leads.at(0)?.weight ?? 0);
  const ofFunctions = leads.filter(({ weight }) => weight > least).slice(0, MAX_FINDINGS)
    .map((lead) => culprits.attach(lead.finish(), lead.groups))
    // A change of inlining explains rows that are beyond noise, even where its net cost is not.
    .filter(({ noise, evidence }) => !noise || evidence.moved);
  const changes = groupIfThin(writer, culprits, ofFunctions, { count: MAX_FINDINGS, least });
  const findings = [
    ...changes.sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta)),
    ...renames(writer),
  ];
  const left = after - before - findings.reduce((sum, { delta }) => sum + delta, 0);
  const remainder = Math.abs(left) > Math.max(before, after) * ROUNDING_ERROR ? left : 0;
  return new Explanation(findings, unit, remainder, describeRemainder(noiseOf(comparison), remainder / before));
}

function leastNotable({ scale }: Comparison, largest: number): number {
  return Math.max(largest * MIN_OF_LARGEST, Math.min(scale.before, scale.after) * MIN_OF_TOTAL);
}

function functionLeads(writer: FindingWriter, culprits: Culprits): Lead[] {
  const { comparison } = writer;
  const noise = noiseOf(comparison);
  const isReal = (group: CodeGroup) => !noise?.ofGroups([group]).noise;
  const shortlist = comparison.largest(comparison.groups.filter(isCode), SHORTLIST, false)
    .filter((group) => !culprits.hasGathered(group) && Math.abs(comparison.delta(group)) > leastNotable(comparison, 0));
  const real = shortlist.filter(isReal).slice(0, CANDIDATES);
  if (real.length === 0) return [];
  // A callee's change may be within noise while its host's is not.
  const callees = [...new Set([...real, ...shortlist.slice(0, CANDIDATES / 2)])];
  const inlinings = findInlinings(comparison, callees, shortlist, isReal);
  const rests = real.map((group) => {
    const own = inlinings.filter(({ shares }) => shares.has(group));
    return { group, own, delta: own.reduce((rest, { shares }) => rest - shares.get(group)!, culprits.left(group)) };
  }).sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta));
  const least = leastNotable(comparison, Math.abs(rests[0].delta));
  const notable = rests.filter(({ delta }) => Math.abs(delta) > least).slice(0, MAX_FINDINGS);
  const causes = new Causes(writer, notable.map(({ group }) => group));
  return [
    ...inlinings.map((inlining) => ({
      ...inliningLead(writer, inlining),
      groups: [inlining.callee, ...inlining.shares.keys()],
    })),
    ...notable.flatMap(({ group, delta, own }) =>
      causes.of(group, delta, own).map((lead) => ({ ...lead, groups: [group] }))
    ),
  ];
}

/** It weighs as much as the cost that moved, which would mislead a reader of the functions' rows if left unsaid. */
function inliningLead(writer: FindingWriter, { callee, calledOn, shares, isCertain }: Inlining): Lead {
  const delta = shares.values().reduce((sum, share) => sum + share);
  const groups = [...shares.keys()];
  const size = (group: CodeGroup) => Math.abs(shares.get(group)!);
  return lead(Math.max(Math.abs(delta), size(callee)), () => {
    const hosts = groups.filter((group) => group !== callee).sort((a, b) => size(b) - size(a));
    const evidence = {
      hosts: hosts.map((host) => writer.costOf(host)),
      moved: { callee: shares.get(callee)!, hosts: delta - shares.get(callee)! },
    };
    return writer.about(calledOn === "after" ? "not-inlined" : "inlined", callee, delta, evidence, {
      groups,
      isInferred: !isCertain,
    });
  });
}

/** Of a function without code, all that can be said is that its cost changed. */
function codelessLeads(writer: FindingWriter, culprits: Culprits): Lead[] {
  const { comparison } = writer;
  return comparison.largest(comparison.groups.filter((group) => !isCode(group)), SHORTLIST, false)
    .filter((group) => !culprits.hasGathered(group) && !noiseOf(comparison)?.ofGroups([group]).noise)
    .map((group) => ({
      ...lead(culprits.left(group), () => writer.about("cost", group, culprits.left(group), {})),
      groups: [group],
    }));
}

/** The costliest functions that were only renamed. What little their cost changed stays in the remainder. */
function renames(writer: FindingWriter): Finding[] {
  const { comparison, mentioned } = writer;
  const cost = (group: CodeGroup) => comparison.cost("after", group);
  // Hashes are quicker to compare than names.
  const isSame = ({ before, after }: CodeGroup) =>
    before.length === 1 && after.length === 1 && before[0].codeHash === after[0].codeHash;
  const renamed = comparison.groups.filter(isCode)
    .filter((group) => group.matchedBy !== "name" && isSame(group) && isRenamed(group) && !mentioned.has(group))
    .sort((a, b) => cost(b) - cost(a));
  return renamed.slice(0, MAX_RENAMES).map((group, i) => {
    const otherRenames = i === MAX_RENAMES - 1 ? renamed.length - MAX_RENAMES : 0;
    return writer.about("renamed", group, 0, otherRenames > 0 ? { otherRenames } : {}, { groups: [] });
  });
}

/** `share` is the remainder over the old total. */
function describeRemainder(noise: Noise | undefined, share: number): string {
  if (!noise) return "smaller changes";
  const drift = (noise.drift ?? 1) - 1;
  const rest = "changes that are small or within noise";
  // Where the findings hold what unchanged code gained, the machine is not the cause.
  if (Math.abs(drift) < MIN_DRIFT || share * Math.sign(drift) < MIN_DRIFT) return rest;
  return `${rest}. Unchanged code moved by ${formatShareDelta(drift)} as a whole, ` +
    "as it does with the machine's speed or the size of the workload";
}
