/** Every run of `hotlens diff` loads this file, so it imports nothing that only graphs or HTML need. */
import { blockSurveyOf, comparisonOf, type Diff, diffWarningsSoFar } from "../../api/diff.ts";
import type { BlockSurvey } from "../../diff/block_survey.ts";
import type { Verdict } from "../../diff/gate.ts";
import { type PairingRow, pairingTable } from "../../diff/pairing.ts";
import { coursesOf } from "../../diff/timing.ts";
import { formatCount, formatShare, formatShareDelta } from "../../table/numbers.ts";
import { changeLine, type Document, type Part, warningParts } from "../render/document.ts";
import { SUMMARY_ROWS, type ViewOptions } from "../render/options.ts";
import { courseParts, rangeOf } from "./course_view.ts";
import { describeProfiles } from "./describe_profiles.ts";
import { explanationParts } from "./explanation_view.ts";
import { diffRows, type LevelName } from "./levels.ts";

/** What `hotlens diff` prints, and what a diff displays as. */
export function diffReport(
  diff: Diff,
  { by = "function", top = SUMMARY_ROWS }: ViewOptions = {},
  verdict?: Verdict,
): Document {
  const { before, after } = comparisonOf(diff);
  const rows = rowParts(diff, by, top);
  const findings = explanationParts(diff.explain());
  const sources = [...new Set([diff.before, diff.after].map(describeProfiles))].join(" against ");
  return [
    { kind: "heading", text: titleOf(diff) },
    {
      kind: "paragraph",
      text: [...changeLine(before.total, after.total, diff.unit, diff.uncertainty?.noise), `, from ${sources}.`],
    },
    ...noiseParts(diff),
    ...courseParts([before, after], diff.wall?.interval),
    ...verdict ? [verdictPart(verdict)] : [],
    // Reading debug information for the rows and the findings may add warnings, so these are read last.
    ...warningParts(diffWarningsSoFar(diff)),
    ...findings,
    ...rows,
    ...layoutParts(diff),
    ...pairingParts(diff, by === "block" ? blockSurveyOf(diff, top) : undefined),
  ];
}

/** The two commands or programs, or their recordings where one was rebuilt in place. */
function titleOf(diff: Diff): string {
  const { before, after } = comparisonOf(diff);
  const [oldCommand, newCommand] = [before, after].map((costs) => coursesOf(costs)[0].command);
  if (oldCommand && newCommand) return `${oldCommand} → ${newCommand}`;
  const [old, current] = [before, after].map(({ program }) => program.module.path);
  const [oldFile, newFile] = [diff.before, diff.after].map(({ profiles }) =>
    profiles[0] + (profiles.length > 1 ? ", …" : "")
  );
  if ([before, after].some(({ program }) => program.module.kind === "other")) return `${oldFile} → ${newFile}`;
  return old === current && oldFile !== newFile ? `${old}: ${oldFile} → ${newFile}` : `${old} → ${current}`;
}

/** The table of one level, under its heading. */
export function rowParts(diff: Diff, by: LevelName, limit: number): Part[] {
  const { title, shown, length, mayBeLonger } = diffRows(diff, by, limit);
  const { unit, note } = shown;
  const isSampled = by !== "layout" && (diff.before.sampled || diff.after.sampled);
  const columns = isSampled ? shown.columns?.toSpliced(1, 0, { key: "interval", format: "text" }) : shown.columns;
  return [{ kind: "heading", text: title }, {
    kind: "table",
    table: { length, columns, unit, note, toArray: () => shown.toArray() },
    limit,
    mayBeLonger,
  }];
}

function noiseParts(diff: Diff): Part[] {
  const { uncertainty } = diff;
  if (!uncertainty) return [];
  const range = rangeOf(uncertainty.interval, comparisonOf(diff).before.total);
  const relation = uncertainty.noise ? "within" : "beyond";
  return [{ kind: "paragraph", text: `That is ${relation} noise: the true change lies ${range}.` }];
}

function layoutParts({ layoutTotals }: Diff): Part[] {
  if (!layoutTotals) return [];
  const { unit, before, after } = layoutTotals;
  const change = (key: keyof typeof before, what: string) =>
    `${formatCount(before[key])} → ${formatCount(after[key])} ${what}` +
    (before[key] > 0 ? ` (${formatShareDelta(after[key] / before[key] - 1)})` : "");
  const counts = `${change("takenBranches", "taken branches")} and ${change("calls", "calls")}`;
  const sizes = `${change("cacheLines", "cache lines")} and ${change("pages", "pages")}`;
  return [{
    kind: "paragraph",
    text: `Layout: ${counts}${unit.replace("branches", "")}; the hot code takes ${sizes}.`,
  }];
}

function verdictPart({ outcome, text }: Verdict): Part {
  return { kind: "paragraph", text: [{ text, style: outcome === "pass" ? undefined : "worse" }] };
}

function pairingParts(diff: Diff, survey: BlockSurvey | undefined): Part[] {
  const rest: Record<string, string> = {
    unpaired: "unpaired",
    outside: "without code",
    skipped: "in functions too cheap for these rows",
  };
  const isSkipped = ({ matchedBy }: PairingRow) => matchedBy === "skipped";
  return Array.from(pairingTable(comparisonOf(diff), survey).groupBy("level"), ({ key, rows }) => {
    const skippedLast = rows.toArray().toSorted((a, b) => Number(isSkipped(a)) - Number(isSkipped(b)));
    const shares = skippedLast.map(({ matchedBy, share }) =>
      `${formatShare(share)} ${Object.hasOwn(rest, matchedBy) ? rest[matchedBy] : `by ${matchedBy}`}`
    );
    return {
      kind: "paragraph",
      text: [{ text: `Pairing of ${key}s, as shares of the cost: ${shares.join(", ")}.`, style: "dim" }],
    };
  });
}
