/** Every run of `hotlens diff` loads this file, so it imports nothing that only graphs or HTML need. */
import type { Diff } from "../../api/diff.ts";
import type { Verdict } from "../../diff/gate.ts";
import type { DiffRow } from "../../diff/rows.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { formatCompact, formatShare, formatShareDelta } from "../../table/numbers.ts";
import { changeLine, type Document, type Part, type Rows, warningParts } from "../render/document.ts";
import { SUMMARY_ROWS, type ViewOptions } from "../render/options.ts";
import { describeProfiles } from "./describe_profiles.ts";
import { explanationParts } from "./explanation_view.ts";

type Level = NonNullable<ViewOptions["by"]>;
type DiffRows = Omit<Rows, "toArray"> & { toArray(): DiffRow[] };

/** The first rows of a table, and how many it has in all. */
interface TopRows {
  shown: DiffRows;
  length: number;
}

const LEVELS: Record<Level, { title: string; rows(diff: Diff, top: number): TopRows }> = {
  "function": {
    title: "Functions",
    rows: (diff, top) => ({ shown: diff.topFunctions(top), length: diff.comparison.functionCount }),
  },
  "source-function": { title: "Source functions", rows: (diff, top) => topOf(diff.sourceFunctions(), top) },
  "line": { title: "Source lines", rows: (diff, top) => topOf(diff.lines(), top) },
  "block": { title: "Blocks", rows: (diff, top) => topOf(diff.blocks(), top) },
  "edge": { title: "Edges", rows: (diff, top) => topOf(diff.edges(), top) },
};

/** With fewer repeats a side than this, a slowdown of a tenth is often missed (tests/bench/noise_suite.ts). */
const ADVISED_REPEATS = 5;

function topOf(table: { length: number; top(count: number): DiffRows }, top: number): TopRows {
  return { shown: table.top(top), length: table.length };
}

/** The first `top` rows of a diff at one level; all for 0. */
export function diffRows(diff: Diff, by: Level, top: number): TopRows {
  if (Object.hasOwn(LEVELS, by)) return LEVELS[by].rows(diff, top);
  throw new HotlensError(`by takes one of ${Object.keys(LEVELS).join(", ")}, found ${quoted(String(by))}`);
}

/** What `hotlens diff` prints, and what a diff displays as. */
export function diffReport(
  diff: Diff,
  { by = "function", top = SUMMARY_ROWS }: ViewOptions = {},
  verdict?: Verdict,
): Document {
  const { before, after } = diff;
  const rows = rowParts(diff, by, top);
  const findings = explanationParts(diff.explain());
  const sources = [...new Set([before, after].map(describeProfiles))].join(" against ");
  return [
    { kind: "heading", text: `${before.binary.file} → ${after.binary.file}` },
    { kind: "paragraph", text: [...changeLine(before.total, after.total, diff.unit), `, from ${sources}.`] },
    ...noiseParts(diff),
    ...verdict ? [verdictPart(verdict)] : [],
    // Reading debug information for the rows and the findings may add warnings, so these are read last.
    ...warningParts(diff.warnings),
    ...findings,
    ...rows,
    ...pairingParts(diff, by === "block"),
  ];
}

/** The table of one level, under its heading. */
export function rowParts(diff: Diff, by: Level, limit: number): Part[] {
  const { shown, length } = diffRows(diff, by, limit);
  const { unit, note } = shown;
  const isSampled = diff.before.sampled || diff.after.sampled;
  const columns = isSampled ? shown.columns?.toSpliced(1, 0, { key: "interval", format: "text" }) : shown.columns;
  const signed = (delta: number) => (delta > 0 ? "+" : "") + formatCompact(delta);
  const toArray = () => shown.toArray().map((row) => ({ ...row, interval: row.interval?.map(signed).join(" to ") }));
  return [{ kind: "heading", text: LEVELS[by].title }, {
    kind: "table",
    table: { length, columns, unit, note, toArray },
    limit,
  }];
}

function noiseParts({ uncertainty, before, after }: Diff): Part[] {
  if (!uncertainty) return [];
  const [low, high] = uncertainty.interval.map((delta) => formatShareDelta(delta / before.total));
  const isFew = uncertainty.noise && Math.min(before.profiles.length, after.profiles.length) < ADVISED_REPEATS;
  const advice = isFew ? ` To narrow that, give ${ADVISED_REPEATS} profiles a side, recorded in turn.` : "";
  return [{
    kind: "paragraph",
    text: `That is ${
      uncertainty.noise ? "within" : "beyond"
    } noise: the true change lies between ${low} and ${high}.${advice}`,
  }];
}

function verdictPart({ failed, text }: Verdict): Part {
  return { kind: "paragraph", text: [{ text, style: failed ? "worse" : undefined }] };
}

function pairingParts(diff: Diff, blocks: boolean): Part[] {
  const rest: Record<string, string> = { unpaired: "unpaired", outside: "outside the binary" };
  return Array.from(diff.pairing({ blocks }).groupBy("level"), ({ key, rows }) => {
    const shares = rows.toArray().map(({ matchedBy, share }) =>
      `${formatShare(share)} ${Object.hasOwn(rest, matchedBy) ? rest[matchedBy] : `by ${matchedBy}`}`
    );
    return {
      kind: "paragraph",
      text: [{ text: `Pairing of ${key}s, as shares of the cost: ${shares.join(", ")}.`, style: "dim" }],
    };
  });
}
