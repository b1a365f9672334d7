import { InstrProfile } from "../../profile/instr/instr_profile.ts";
import { selected } from "../../profile/instr/transforms.ts";
import { displayName } from "../../profile_diff/instr_diff.ts";
import { formatCount, plural } from "../../table/numbers.ts";
import { Table } from "../../table/table.ts";
import { type Document, warningParts } from "../render/document.ts";

const HOTTEST_SHOWN = 10;

export function instrProfileDocument(profile: InstrProfile): Document {
  const { total, counts, hotThreshold, coldThreshold } = profile.summary();
  const [sum, hot, cold] = [total, hotThreshold, coldThreshold].map((count) => formatCount(Number(count)));
  const file = profile.file ? ` ${profile.file}` : "";
  const functions = plural(profile.functionCount, "function");
  return [
    { kind: "heading", text: `LLVM instrumentation profile${file} (${properties(profile).join(", ")})` },
    { kind: "paragraph", text: `${sum} counts in ${plural(counts, "counter")} of ${functions}.` },
    { kind: "paragraph", text: `A counter is hot from ${hot}, and cold up to ${cold}.` },
    ...warningParts(profile.warnings),
    { kind: "table", table: hottest(profile) },
  ];
}

function properties({ traits, format, version, binaryIds, contents }: InstrProfile): string[] {
  return [
    format !== undefined && (version === undefined ? format : `${format} version ${version}`),
    traits.level === "ir" ? "IR-level" : traits.level === "frontend" ? "front-end" : "level not stated",
    traits.contextSensitive && "context-sensitive",
    traits.coverage && (traits.functionEntryOnly ? "function coverage" : "block coverage"),
    traits.temporal && plural(contents.traces.length, "temporal trace"),
    binaryIds.length > 0 && plural(binaryIds.length, "binary id"),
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
