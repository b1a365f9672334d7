import type { Fragment } from "../../binary/fragments.ts";
import { Table } from "../../table/table.ts";
import { equalBytes } from "../bytes/bytes.ts";
import { bytesOf, type CodeFile, codeOf } from "./code_file.ts";
import { CodePair, type InstructionPair } from "./code_pair.ts";
import { FragmentPairs } from "./fragment_pairs.ts";
import { References } from "./references.ts";

/** A function that is not the same bytes at the same address in both files. */
export interface FunctionComparisonRow {
  /** Demangled. */
  name: string;
  /** As in the symbol table. */
  symbol: string;
  /** `moved` is the same instructions, where the function or something that it refers to lies elsewhere. */
  status: "changed" | "added" | "removed" | "moved";
  /** Its address in the first file, in hex. */
  beforeAddress: string | null;
  /** Its address in the second file, in hex. */
  address: string | null;
  /** Its size in the first file. */
  beforeSize: number | null;
  /** Its size in the second file. */
  size: number | null;
}

export interface FunctionDifferences {
  functions: Table<FunctionComparisonRow>;
  instructions(row: FunctionComparisonRow): InstructionPair[];
}

const STATUS_ORDER: readonly FunctionComparisonRow["status"][] = ["changed", "added", "removed", "moved"];

/** Decodes only functions whose bytes differ. `counts` leaves out those in ignored sections. */
export function compareFunctions(
  before: CodeFile,
  after: CodeFile,
  counts: (binary: CodeFile, fragment: Fragment) => boolean,
): FunctionDifferences {
  const fragments = new FragmentPairs(before, after);
  const references = new References(before, after, fragments);
  const codePair = (a: Fragment, b: Fragment) => new CodePair(codeOf(before, a), codeOf(after, b), references);
  const rows: FunctionComparisonRow[] = [];
  const changed = new Map<string, readonly [Fragment, Fragment]>();
  const keyOf = ({ beforeAddress, address }: FunctionComparisonRow) => `${beforeAddress} ${address}`;
  const add = (status: FunctionComparisonRow["status"], a: Fragment | undefined, b: Fragment | undefined) => {
    // Where functions were folded, the side that still has its own copy has the name that this row is about.
    const ownsName = b && b.origin !== "unnamed" && (!a || fragments.partnerOf(b) === a);
    const { name, symbol } = ownsName || !a ? codeOf(after, b!) : codeOf(before, a);
    const beforeAddress = a ? before.elf.formatAddress(a.address) : null;
    const address = b ? after.elf.formatAddress(b.address) : null;
    rows.push({ name, symbol, status, beforeAddress, address, beforeSize: a?.size ?? null, size: b?.size ?? null });
    if (status === "changed") changed.set(keyOf(rows.at(-1)!), [a!, b!]);
  };

  for (const [a, b] of fragments.pairs.toSorted(([x], [y]) => x.address - y.address)) {
    const sameBytes = equalBytes(bytesOf(before, a), bytesOf(after, b));
    if ((sameBytes && a.address === b.address) || !(counts(before, a) || counts(after, b))) continue;
    add(sameBytes || codePair(a, b).onlyMoved() ? "moved" : "changed", a, b);
  }
  for (const a of fragments.unpaired(before)) if (counts(before, a)) add("removed", a, undefined);
  for (const b of fragments.unpaired(after)) if (counts(after, b)) add("added", undefined, b);
  return {
    functions: new Table(rows).sortBy(rank),
    instructions(row) {
      const pair = changed.get(keyOf(row));
      return pair ? codePair(...pair).firstDifferences() : [];
    },
  };
}

/** Last come the functions that stayed where they were and only follow others' moves. */
function rank({ status, beforeAddress, address }: FunctionComparisonRow): number {
  return STATUS_ORDER.indexOf(status) + Number(status === "moved" && beforeAddress === address);
}
