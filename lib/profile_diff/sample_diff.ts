/** The differences between two sample profiles, by function and by line. */
import { NONE } from "../profile/sample/node_store.ts";
import type { SampleProfile } from "../profile/sample/sample_profile.ts";
import { INLINEE, LINE, type SampleTree } from "../profile/sample/sample_tree.ts";
import { demangle } from "../symbols/demangle.ts";
import { nameMd5 } from "../symbols/md5.ts";
import { type Column, Table } from "../table/table.ts";
import { SamplePairing } from "./sample_pairing.ts";

/** How the samples of one function, its inlinees included, differ between two sample profiles. */
export interface SampleFunctionDiffRow {
  /** Demangled. */
  name: string;
  /** As in the profile. */
  symbol: string;
  /** In a context-sensitive profile: the callers and the function, as in `main:3 @ parse`. */
  context?: string;
  /**
   * With samples on both sides it is `sampled`, or `changed` if its checksums differ. Otherwise the side without says
   * why: `elsewhere` if it has the name as an inlinee, a call target or in another context; `went-cold` or `was-cold`
   * if its symbol list has it; `removed` or `added` if that list does not; and `unsampled` if it has no list.
   */
  status: "sampled" | "changed" | "elsewhere" | "went-cold" | "was-cold" | "removed" | "added" | "unsampled";
  /** Its total in the first profile. */
  before: number;
  /** Its total in the second. */
  after: number;
  /** `after - before`. */
  delta: number;
}

/** How the samples at one location differ between two sample profiles. */
export interface SampleLineDiffRow {
  /** The function, demangled. */
  name: string;
  /** The function, as in the profile. */
  symbol: string;
  /** In a context-sensitive profile: the callers and the function. */
  context?: string;
  /** The way from the function to the line: `4.2` in the function itself, `10 @ scan:3` in what its line 10 inlined. */
  location: string;
  /** The offset in the innermost function; `null` in the row for what a total holds beyond the sum of its lines. */
  line: number | null;
  /** Tells apart the blocks of one line. */
  discriminator: number;
  /** The count in the first profile. */
  before: number;
  /** The count in the second. */
  after: number;
  /** `after - before`. */
  delta: number;
}

const REST_OF_TOTAL = "[rest of total]";
const CHANGE: readonly Column[] = [
  { key: "before", format: "count" },
  { key: "after", format: "count" },
  { key: "delta", format: "delta" },
];

/** The sum of the functions' totals, to which the rows of a diff add up. */
export function sampleTotal({ tree }: SampleProfile): number {
  return tree.functions().reduce((sum, fn) => sum + Number(tree.count(fn)), 0);
}

export function sampleFunctionRows(before: SampleProfile, after: SampleProfile): Table<SampleFunctionDiffRow> {
  const absentAfter = absences(before, after);
  const absentBefore = absences(after, before);
  const status = (a: number, b: number): SampleFunctionDiffRow["status"] => {
    if (b === NONE) return absentAfter(a, "went-cold", "removed");
    if (a === NONE) return absentBefore(b, "was-cold", "added");
    return before.tree.checksums.get(a) === after.tree.checksums.get(b) ? "sampled" : "changed";
  };
  const rows = new SamplePairing(before, after).functions().map(([a, b]) => ({
    ...identity(before.tree, a, after.tree, b),
    status: status(a, b),
    ...change(countOf(before.tree, a), countOf(after.tree, b)),
  }));
  return ranked(rows, after, { key: "status", format: "text" });
}

/** Says why `other` has no profile for a function of `own`. */
function absences(own: SampleProfile, other: SampleProfile) {
  const { names } = own.tree;
  const pairing = new SamplePairing(own, other);
  const listedHashes = new Set(names.hashOnlyCount > 0 ? other.symbolList().map((name) => nameMd5(name)) : []);
  return <Status>(fn: number, listed: Status, unlisted: Status) => {
    const name = own.tree.name(fn);
    if (pairing.nameAfter(name) >= 0) return "elsewhere";
    if (other.symbols.size === 0) return "unsampled";
    const isListed = names.isHashOnly(name)
      ? listedHashes.has(names.hash(name))
      : other.symbols.find(names.name(name)) >= 0;
    return isListed ? listed : unlisted;
  };
}

export function sampleLineRows(before: SampleProfile, after: SampleProfile): Table<SampleLineDiffRow> {
  const pairing = new SamplePairing(before, after);
  const rows: SampleLineDiffRow[] = [];
  for (const [fnBefore, fnAfter] of pairing.functions()) {
    const { name, symbol, context } = identity(before.tree, fnBefore, after.tree, fnAfter);
    const rest = { before: countOf(before.tree, fnBefore), after: countOf(after.tree, fnAfter) };
    const addRow = (location: string, line: number | null, discriminator: number, old: number, now: number) => {
      if (old === 0 && now === 0) return;
      const row: SampleLineDiffRow = {
        name,
        symbol,
        location,
        line,
        discriminator,
        before: old,
        after: now,
        delta: now - old,
      };
      if (context !== undefined) row.context = context;
      rows.push(row);
    };
    const addLines = (a: number, b: number, path: string) => {
      for (const [x, y] of pairing.children(a, b, LINE)) {
        const [tree, node] = y === NONE ? [before.tree, x] : [after.tree, y];
        const old = countOf(before.tree, x);
        const now = countOf(after.tree, y);
        addRow(path + tree.location(node), tree.line(node), tree.discriminator(node), old, now);
        rest.before -= old;
        rest.after -= now;
      }
      for (const [x, y] of pairing.children(a, b, INLINEE)) {
        const [tree, node] = betterNamed(before.tree, x, after.tree, y);
        addLines(x, y, `${path}${tree.location(node)} @ ${tree.names.label(tree.name(node))}:`);
      }
    };
    addLines(fnBefore, fnAfter, "");
    addRow(REST_OF_TOTAL, null, 0, rest.before, rest.after);
  }
  return ranked(rows, after, { key: "location", format: "name" });
}

/** The after side of a pair, unless that is missing or has only a hash where the other has the name. */
function betterNamed(before: SampleTree, a: number, after: SampleTree, b: number): [SampleTree, number] {
  return b === NONE || (a !== NONE && after.names.isHashOnly(after.name(b))) ? [before, a] : [after, b];
}

function identity(before: SampleTree, a: number, after: SampleTree, b: number) {
  const [tree, fn] = betterNamed(before, a, after, b);
  const symbol = tree.names.label(tree.name(fn));
  return {
    name: demangle(symbol),
    symbol,
    ...tree.traits.contextSensitive && { context: tree.contextText(fn, "label") },
  };
}

function countOf(tree: SampleTree, node: number): number {
  return node === NONE ? 0 : Number(tree.count(node));
}

function change(before: number, after: number): { before: number; after: number; delta: number } {
  return { before, after, delta: after - before };
}

function ranked<Row extends { delta: number }>(rows: Row[], { traits }: SampleProfile, own: Column): Table<Row> {
  const columns: Column[] = [{ key: traits.contextSensitive ? "context" : "name", format: "name" }, own, ...CHANGE];
  return new Table(rows, { columns, rank: "delta", unit: "samples" }).top(0);
}
