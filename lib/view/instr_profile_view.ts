import { displayName } from "../diff/instr_diff.ts";
import { InstrProfile } from "../profile/instr/instr_profile.ts";
import { selected } from "../profile/instr/transforms.ts";
import { Table } from "../table/table.ts";
import { attachDisplay } from "./display.ts";
import type { Document, Part } from "./document.ts";
import { formatCount, plural } from "../table/numbers.ts";

const HOTTEST_SHOWN = 10;

function instrProfileDocument(profile: InstrProfile): Document {
  const { total, counts, hotThreshold, coldThreshold } = profile.summary();
  const [sum, hot, cold] = [total, hotThreshold, coldThreshold].map((count) => formatCount(Number(count)));
  const size = `${plural(profile.functionCount, "function")}, ${plural(counts, "counter")}, ${sum} counts in all`;
  return [
    { kind: "heading", text: `LLVM instrumentation profile${profile.file ? `: ${profile.file}` : ""}` },
    { kind: "paragraph", text: `${size}; hot from ${hot}, cold up to ${cold}` },
    { kind: "paragraph", text: [{ text: properties(profile).join(", "), style: "dim" }] },
    ...profile.warnings.map((text): Part => ({ kind: "warning", text })),
    { kind: "table", table: hottest(profile) },
  ];
}

function properties({ traits, format, version, binaryIds, contents }: InstrProfile): string[] {
  return [
    traits.level === "ir" ? "IR-level" : traits.level === "frontend" ? "front-end" : "level not stated",
    traits.contextSensitive && "context-sensitive",
    traits.coverage && (traits.functionEntryOnly ? "function coverage" : "block coverage"),
    traits.temporal && plural(contents.traces.length, "temporal trace"),
    binaryIds.length > 0 && plural(binaryIds.length, "binary id"),
    format !== undefined && (version === undefined ? format : `${format} version ${version}`),
  ].filter((property) => property !== false);
}

/** Only these few become plain data, so that showing a large profile stays quick. */
function hottest({ contents }: InstrProfile): Table<unknown> {
  const totals = Float64Array.from(contents.records.all(), (record) => contents.records.total(record));
  const chosen = new Set(Array.from(totals.keys()).sort((a, b) => totals[b] - totals[a]).slice(0, HOTTEST_SHOWN));
  const rows = new InstrProfile(selected(contents, (record) => chosen.has(record))).functions().top(0);
  const note = totals.length > HOTTEST_SHOWN ? `The ${HOTTEST_SHOWN} hottest; functions() has all.` : undefined;
  return new Table<unknown>(rows.map((row) => ({ ...row, name: displayName(row.name) })), {
    columns: rows.columns,
    note,
  });
}

attachDisplay(InstrProfile, instrProfileDocument);
