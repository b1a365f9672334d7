import type { Table } from "../../table/table.ts";
import type { InstructionPair } from "../code/code_pair.ts";
import type { FunctionComparisonRow } from "../code/compare_functions.ts";
import type { ProfileDifferenceRow } from "../profiles/compare_profiles.ts";

/** One of two files that were compared. */
export interface ComparedFile {
  /** As the caller gave it. */
  name: string;
  /** In bytes, as stored. */
  size: number;
}

/** A field of the ELF header or of a segment that has two values. One is `null` where a file lacks the segment. */
export interface HeaderDifferenceRow {
  /** Such as "entry point" or "LOAD segment 3 file size". */
  field: string;
  /** The value in the first file. */
  before: string | null;
  /** The value in the second file. */
  after: string | null;
}

/** A section of either ELF file. Addresses and offsets are hex strings; a side that lacks the section has `null`. */
export interface SectionComparisonRow {
  /** The section's name. Bytes that belong to no section have a row "(outside sections)" if they differ. */
  name: string;
  /** `moved` is the same content at another address or offset. */
  status: "same" | "ignored" | "moved" | "changed" | "added" | "removed";
  /** Its address in the first file. */
  beforeAddress: string | null;
  /** Its address in the second file. */
  address: string | null;
  /** Its offset in the first file. */
  beforeOffset: string | null;
  /** Its offset in the second file. */
  offset: string | null;
  /** Its size in the first file. */
  beforeSize: number | null;
  /** Its size in the second file. */
  size: number | null;
  /** What differs, in words; empty if nothing does. */
  difference: string;
}

/** How two ELF files differ. */
export interface ElfDetails {
  /** Tells the kinds of details apart. */
  kind: "elf";
  /** The fields of the file header and of the segments that differ. */
  headers: Table<HeaderDifferenceRow>;
  /** Every section, in the order of the files. */
  sections: Table<SectionComparisonRow>;
  /** The functions that differ, the changed ones first. Where there is no reading them, the table's note says why. */
  functions: Table<FunctionComparisonRow>;
  /** The first instructions that differ in a changed row of `functions`, with a little context; none for another row. */
  instructions(row: FunctionComparisonRow): InstructionPair[];
}

/** What is known of the difference, by the kind of the files. */
export type FileDetails =
  | { kind: "identical" }
  | ElfDetails
  /** `description` reads like "a BOLT profile". */
  | { kind: "profile"; description: string; differences: Table<ProfileDifferenceRow> }
  /** The hunks of a unified diff, a line each; `truncated` if the files differ further on as well. */
  | { kind: "text"; diff: readonly string[]; truncated: boolean }
  /** `before` and `after` are the bytes from `start`, around the first difference, in hex. */
  | { kind: "bytes"; differingBytes: number; start: number; before: string; after: string };

/**
 * What {@link compareFiles} found. It displays as the report of `hotlens compare`.
 *
 * @example
 * ```ts
 * import { compareFiles } from "@hotlens/hotlens";
 *
 * const { details } = await compareFiles("examples/demo/v1", "examples/demo/v2");
 * if (details.kind === "elf") {
 *   const changed = details.functions.filter((row) => row.status === "changed");
 *   console.log(changed, details.instructions(changed.at(0)!));
 * }
 * ```
 */
export class FileComparison {
  /** Whether the files are identical, or differ only in ignored sections, or are profiles that mean the same. */
  readonly equal: boolean;
  /** The first file. */
  readonly before: ComparedFile;
  /** The second file. */
  readonly after: ComparedFile;
  /** The first byte that differs, counted from 0 in the first file and leaving out what is ignored. `null` if equal. */
  readonly firstOffset: number | null;
  /** The differences in the terms of the files' kind. */
  readonly details: FileDetails;
  /** What the user should know, such as that a damaged file could only be compared as bytes. */
  readonly warnings: readonly string[];

  /** @internal */
  constructor(
    before: ComparedFile,
    after: ComparedFile,
    { firstOffset, details }: FileDifference,
    warnings: string[] = [],
  ) {
    this.equal = firstOffset === null;
    this.before = before;
    this.after = after;
    this.firstOffset = firstOffset;
    this.details = details;
    this.warnings = warnings;
  }
}

/** @internal */
export interface FileDifference {
  /** `null` if no difference counts. */
  firstOffset: number | null;
  details: FileDetails;
}

/** @internal */
export interface FileContent {
  name: string;
  bytes: Uint8Array;
}
