/** Where a change is spread over many functions, findings about the classes, namespaces and modules that have it. */
import { noiseOf } from "../diff/noise.ts";
import { bySide } from "../stats/sides.ts";
import { formatCostDelta, formatShareDelta, plural } from "../table/numbers.ts";
import type { Culprits } from "./culprit_findings.ts";
import { type Cluster, clustersOf } from "./clusters.ts";
import type { Finding } from "./findings.ts";
import { listed } from "./words.ts";
import type { FindingWriter } from "./writer.ts";

/** A change is thin if the findings about functions leave more than this share of it, and of all that moved. */
const THIN = 0.5;
/** Fewer functions than this are read from their table. */
const MIN_FUNCTIONS = 200;
/** What moved against the total explains less of it, so it must be this many times as large to be chosen. */
const AGAINST = 2;
/** A function is named from this share of its cluster's change. */
const MIN_NAMED = 0.1;
/** Beyond this factor, a percentage says nothing. */
const MAX_RATIO = 100;
const MAX_NAMED = 3;

/** Gives `findings` back unless up to `count` clusters, each of more than `least`, explain much more. */
export function groupIfThin(
  writer: FindingWriter,
  culprits: Culprits,
  findings: Finding[],
  { count, least }: { count: number; least: number },
): Finding[] {
  const { comparison } = writer;
  const { before, after } = comparison.scale;
  const change = after - before;
  const unexplained = (all: readonly { delta: number }[]) =>
    Math.abs(all.reduce((rest, { delta }) => rest - delta, change));
  const size = findings.reduce((sum, { delta }) => sum + Math.abs(delta), 0);
  const isThin = unexplained(findings) > Math.max(Math.abs(change), size) * THIN;
  if (!isThin || comparison.groups.length < MIN_FUNCTIONS || noiseOf(comparison)?.ofTotal().noise) return findings;
  if (
    findings.some(({ kind, evidence }) => kind !== "edit" && evidence.culprit && evidence.culprit.confidence !== "low")
  ) return findings;
  const edits = findings.filter(({ kind }) => kind === "edit");
  const rank = ({ delta }: Cluster) => Math.abs(delta) / (delta * change < 0 ? AGAINST : 1);
  const clusters = clustersOf(comparison, (group) => culprits.left(group)).sort((a, b) => rank(b) - rank(a)).slice(
    0,
    count - edits.length,
  )
    .filter(({ delta, groups }) => Math.abs(delta) > least && !writer.uncertainty(delta, groups)?.noise);
  if (unexplained([...edits, ...clusters]) > unexplained(findings) * (1 - THIN / 2)) return findings;
  return [...edits, ...clusters.map((cluster) => describe(writer, culprits, cluster))];
}

function describe(writer: FindingWriter, culprits: Culprits, cluster: Cluster): Finding {
  const { groups, delta } = cluster;
  const name = cluster.name || writer.shorten(writer.nameOf(groups[0]));
  const { comparison } = writer;
  const largest = groups.toSorted((a, b) => (culprits.left(b) - culprits.left(a)) * Math.sign(delta));
  if (groups.length === 1) return culprits.attach(writer.about("cost", groups[0], delta, {}), groups);
  const cost = bySide((side) => groups.reduce((sum, group) => sum + comparison.cost(side, group), 0));
  const chosen = largest.slice(0, MAX_NAMED).filter((group, i) => i === 0 || culprits.left(group) / delta >= MIN_NAMED);
  const functions = chosen.map((group) => writer.costOf(group));
  const byName = Map.groupBy(chosen, (group) => writer.shorten(writer.nameOf(group)));
  const named = Array.from(byName, ([short, own]) => {
    const part = own.reduce((sum, group) => sum + culprits.left(group), 0);
    return `${short} (${formatCostDelta(part, comparison.scale.unit)})`;
  });
  const relative = delta < cost.before * MAX_RATIO ? ` (${formatShareDelta(delta / cost.before)})` : "";
  const text =
    `${name} is ${delta > 0 ? "costlier" : "cheaper"}${relative} over ${plural(groups.length, "function")}, ` +
    `most in ${listed(named)}.`;
  const finding = { kind: "group", name, symbol: null, delta, evidence: { cost, functions } } as const;
  return { ...writer.worded(finding, largest[0], groups), text };
}
