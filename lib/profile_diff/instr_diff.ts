/** The differences between two instrumentation profiles, by function and by counter. */
import { hex } from "../io/count.ts";
import { type Contents, isContextSensitive } from "../profile/instr/contents.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";
import { demangle } from "../symbols/demangle.ts";
import { type Column, Table } from "../table/table.ts";
import { checkComparable, comparedContents, InstrPairs, type NamePair } from "./instr_pairs.ts";

/** How the counts of one function differ between two instrumentation profiles. */
export interface InstrFunctionDiffRow {
  /** Demangled. */
  name: string;
  /** As in the profile. */
  symbol: string;
  /** About the code, not the counts: it is `changed` if the hash of its control flow differs. */
  status: "same" | "changed" | "added" | "removed";
  /** Whether these are the counters of a context-sensitive round, which have a row of their own. */
  contextSensitive: boolean;
  /** The sum of its counters in the first profile. */
  before: number;
  /** The sum of its counters in the second. */
  after: number;
  /** `after - before`. */
  delta: number;
}

/** How one counter differs between two instrumentation profiles. */
export interface InstrCounterDiffRow {
  /** The function, demangled. */
  name: string;
  /** The function, as in the profile. */
  symbol: string;
  /** The function's hash, in hex. */
  hash: string;
  /** The counter's place in the function, from 0. */
  counter: number;
  /** Counters correspond only under one hash: a changed function has its old ones `removed` and its new ones `added`. */
  status: "same" | "added" | "removed";
  /** The count in the first profile. */
  before: number;
  /** The count in the second. */
  after: number;
  /** `after - before`. */
  delta: number;
}

const NAME: Column = { key: "name", format: "name" };
const CHANGE: readonly Column[] = [
  { key: "status", format: "text" },
  { key: "before", format: "count" },
  { key: "after", format: "count" },
  { key: "delta", format: "delta" },
];

/** The sum of all counters, to which the rows of a diff add up. */
export function instrTotal(profile: InstrProfile): number {
  return totalOf(comparedContents(profile));
}

/** A row for each function that has counts on either side. */
export function instrFunctionRows(before: InstrProfile, after: InstrProfile): Table<InstrFunctionDiffRow> {
  const pairs = pairsOf(before, after);
  const rows: InstrFunctionDiffRow[] = [];
  for (const [symbol, pair] of pairs) {
    for (const contextSensitive of [false, true]) {
      const inRound = (side: keyof NamePair) =>
        pair[side].filter((record) => isContextSensitive(pairs[side], record) === contextSensitive);
      const round = { before: inRound("before"), after: inRound("after") };
      const counts = change(totalOf(pairs.before, round.before), totalOf(pairs.after, round.after));
      if (counts.before === 0 && counts.after === 0) continue;
      rows.push({ name: displayName(symbol), symbol, status: statusOf(pairs, round), contextSensitive, ...counts });
    }
  }
  return new Table(rows, { columns: [NAME, ...CHANGE], rank: "delta", unit: "counts" }).top(0);
}

/** A row for each counter that is not zero on both sides. */
export function instrCounterRows(before: InstrProfile, after: InstrProfile): Table<InstrCounterDiffRow> {
  const pairs = pairsOf(before, after);
  const rows: InstrCounterDiffRow[] = [];
  for (const [symbol, pair] of pairs) {
    let name: string | undefined;
    const addRows = (hash: bigint, status: InstrCounterDiffRow["status"], old: number[], now: number[]) => {
      for (let counter = 0; counter < Math.max(old.length, now.length); counter++) {
        if (!old[counter] && !now[counter]) continue;
        name ??= displayName(symbol);
        rows.push({ name, symbol, hash: hex(hash), counter, status, ...change(old[counter] ?? 0, now[counter] ?? 0) });
      }
    };
    const unpaired = new Set(pair.before);
    for (const record of pair.after) {
      const partner = counterpart(pairs, record);
      const hash = pairs.after.records.hashes.get(record);
      const old = partner !== undefined && unpaired.delete(partner) ? countsOf(pairs.before, partner) : undefined;
      addRows(hash, old ? "same" : "added", old ?? [], countsOf(pairs.after, record));
    }
    for (const record of unpaired) {
      addRows(pairs.before.records.hashes.get(record), "removed", countsOf(pairs.before, record), []);
    }
  }
  const columns: Column[] = [NAME, { key: "counter", format: "text" }, ...CHANGE];
  return new Table(rows, { columns, rank: "delta", unit: "counts" }).top(0);
}

/** From 0 to 1: the sum, over the counters that correspond, of the smaller of a counter's two shares. */
export function instrOverlap(before: InstrProfile, after: InstrProfile): number {
  const pairs = pairsOf(before, after);
  const beforeTotal = totalOf(pairs.before);
  const afterTotal = totalOf(pairs.after);
  if (beforeTotal === 0 || afterTotal === 0) return 0;
  let overlap = 0;
  for (const record of pairs.after.records.all()) {
    const partner = counterpart(pairs, record);
    if (partner === undefined) continue;
    const old = countsOf(pairs.before, partner);
    countsOf(pairs.after, record).forEach((count, i) => overlap += Math.min(old[i] / beforeTotal, count / afterTotal));
  }
  return Math.min(overlap, 1);
}

/** The name of a function for people. A local function keeps the file that precedes it. */
export function displayName(symbol: string): string {
  const start = symbol.search(/(?<=[;:])_[ZR]/);
  return start < 0 ? demangle(symbol) : symbol.slice(0, start) + demangle(symbol.slice(start));
}

const recentPairs = new WeakMap<InstrProfile, WeakMap<InstrProfile, InstrPairs>>();

/** A diff asks for several tables of the same two profiles, and pairing them is most of the work. */
function pairsOf(before: InstrProfile, after: InstrProfile): InstrPairs {
  checkComparable(before, after);
  const pairs = recentPairs.get(before)?.get(after) ??
    new InstrPairs(comparedContents(before), comparedContents(after));
  recentPairs.set(before, new WeakMap([[after, pairs]]));
  return pairs;
}

/** The record of `before` whose counters correspond to those of this record of `after`. */
function counterpart(pairs: InstrPairs, record: number): number | undefined {
  const partner = pairs.partner(record);
  const length = pairs.after.records.counterCount(record);
  return partner !== undefined && pairs.before.records.counterCount(partner) === length ? partner : undefined;
}

function statusOf(pairs: InstrPairs, { before, after }: NamePair): InstrFunctionDiffRow["status"] {
  if (before.length === 0) return "added";
  if (after.length === 0) return "removed";
  const isSame = before.length === after.length && after.every((record) => counterpart(pairs, record) !== undefined);
  return isSame ? "same" : "changed";
}

function countsOf({ records }: Contents, record: number): number[] {
  const counts = records.countersOf(record).map(Number);
  return records.mark(record) ? counts.fill(0) : counts;
}

function totalOf({ records }: Contents, chosen: Iterable<number> = records.all()): number {
  let total = 0;
  for (const record of chosen) total += records.total(record);
  return total;
}

function change(before: number, after: number): { before: number; after: number; delta: number } {
  return { before, after, delta: after - before };
}
