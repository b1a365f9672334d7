import { addCounts, type Count } from "../../io/count.ts";
import { type ProgressOptions, ProgressTask } from "../../io/progress.ts";
import { compareNames } from "../../io/text.ts";
import type { Profile } from "../../profile/profile.ts";
import { Table } from "../../table/table.ts";
import { blockRecords, branchRecords } from "./bolt_records.ts";
import { instrRecords } from "./instr_records.ts";
import type { ProfileRecord, ProfileRecords } from "./records.ts";
import { sampleRecords } from "./sample_records.ts";

/** A record or a property that two profiles do not share. A side that lacks the record has `null`. */
export interface ProfileDifferenceRow {
  /** The function's symbol; `null` for a property of the whole profile. */
  symbol: string | null;
  /** Which record, such as "branch +0x1c -> +0x40". */
  record: string;
  /** Its value in the first profile. Text, so that 64-bit counts and hashes are exact. */
  before: string | null;
  /** Its value in the second profile. */
  after: string | null;
}

/** What two profiles do not share, by function. The order of records, and how they are split up, do not count. */
export function compareProfiles(
  before: Profile,
  after: Profile,
  options: ProgressOptions,
): Table<ProfileDifferenceRow> {
  if (before.kind !== after.kind) {
    return new Table<ProfileDifferenceRow>([{
      symbol: null,
      record: "kind",
      before: before.description,
      after: after.description,
    }]);
  }
  const a = profileRecords(before, after);
  const b = profileRecords(after, before);
  const rows: ProfileDifferenceRow[] = [];
  addDifferences(rows, null, a.properties, b.properties);
  const symbols = [...new Set([...a.functions.keys(), ...b.functions.keys()])].sort(compareNames);
  using progress = new ProgressTask("Comparing profiles", symbols.length, options);
  for (const [done, symbol] of symbols.entries()) {
    progress.update(done);
    const x = a.functions.get(symbol);
    const y = b.functions.get(symbol);
    if (x && y) addDifferences(rows, symbol, x(), y());
    else rows.push({ symbol, record: "whole function", before: extent(x?.()), after: extent(y?.()) });
  }
  return new Table(rows);
}

/** `other` is of the same kind. */
function profileRecords(profile: Profile, other: Profile): ProfileRecords {
  switch (profile.kind) {
    case "branch":
      return branchRecords(profile);
    case "block":
      return blockRecords(profile);
    case "sample":
      return sampleRecords(profile);
    case "instr":
      return instrRecords(profile, other as typeof profile);
  }
}

function addDifferences(
  rows: ProfileDifferenceRow[],
  symbol: string | null,
  before: Iterable<ProfileRecord>,
  after: Iterable<ProfileRecord>,
): void {
  const x = [...before];
  const y = [...after];
  // Most functions are equal, with their records in one order, and hashing those would take most of the time.
  if (x.length === y.length && x.every(([record, value], i) => value === y[i][1] && record === y[i][0])) return;
  const a = totals(x);
  const b = totals(y);
  for (const [record, value] of a) {
    const other = b.get(record);
    if (value !== other) rows.push({ symbol, record, before: `${value}`, after: other?.toString() ?? null });
  }
  for (const [record, value] of b) if (!a.has(record)) rows.push({ symbol, record, before: null, after: `${value}` });
}

function totals(records: Iterable<ProfileRecord>): Map<string, Count | string> {
  const values = new Map<string, Count | string>();
  for (const [record, value] of records) {
    const earlier = values.get(record);
    if (earlier === undefined) values.set(record, value);
    else if (typeof earlier !== "string" && typeof value !== "string") values.set(record, addCounts(earlier, value));
    else values.set(record, [...new Set([...`${earlier}`.split(" and "), `${value}`])].sort().join(" and "));
  }
  return values;
}

function extent(records: Iterable<ProfileRecord> | undefined): string | null {
  if (!records) return null;
  const { size } = totals(records);
  return size === 1 ? "1 record" : `${size} records`;
}
