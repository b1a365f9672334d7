import { HotlensError } from "../io/error.ts";
import { BaseProfile } from "../profile/contract/base_profile.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";
import type { Profile } from "../profile/profile.ts";
import { checkComparable } from "../profile/sample/merger.ts";
import type { SampleProfile } from "../profile/sample/sample_profile.ts";
import type { Table } from "../table/table.ts";
import {
  type InstrCounterDiffRow,
  instrCounterRows,
  type InstrFunctionDiffRow,
  instrFunctionRows,
  instrOverlap,
  instrTotal,
} from "./instr_diff.ts";
import { checkComparable as checkInstrComparable } from "./instr_pairs.ts";
import {
  type SampleFunctionDiffRow,
  sampleFunctionRows,
  type SampleLineDiffRow,
  sampleLineRows,
  sampleTotal,
} from "./sample_diff.ts";
import { sampleOverlap } from "./sample_overlap.ts";

export type ProfileSides =
  | { kind: "sample"; before: SampleProfile; after: SampleProfile }
  | { kind: "instr"; before: InstrProfile; after: InstrProfile };

/**
 * Compares two LLVM profiles of one kind. Functions are paired by name: rename one side first if names have changed.
 *
 * @example
 * ```ts
 * import { diffProfiles, loadProfile } from "@hotlens/hotlens";
 *
 * const before = await loadProfile("examples/profiles/before.prof");
 * const d = diffProfiles(before, await loadProfile("examples/profiles/after.afdo"));
 * console.log(d.overlap, d.functions().filter((row) => row.status === "went-cold"));
 * ```
 */
export function diffProfiles(before: Profile, after: Profile): ProfileDiff {
  for (const side of [before, after]) {
    if (!(side instanceof BaseProfile)) {
      throw new HotlensError("expected two profiles, as from `await loadProfile(file)`");
    }
    if (side.kind === "sample" || side.kind === "instr") continue;
    const reason = `expected an LLVM profile, found ${side.description}; compare those with loadRun and diff`;
    throw new HotlensError(reason, { file: side.file });
  }
  if (before.kind === "sample" && after.kind === "sample") {
    checkComparable("compare", before.traits, after.traits, after.file);
    return new ProfileDiff({ kind: "sample", before, after });
  }
  if (before.kind === "instr" && after.kind === "instr") {
    checkInstrComparable(before, after);
    return new ProfileDiff({ kind: "instr", before, after });
  }
  const reason = `cannot compare: expected ${before.description}, like the first, found ${after.description}`;
  throw new HotlensError(reason, { file: after.file });
}

/**
 * The differences between two LLVM profiles, as `diffProfiles` gives them. Each table adds up to `before` and `after`,
 * and has the largest changes first.
 *
 * @example
 * ```ts
 * import { diffProfiles, loadProfile } from "@hotlens/hotlens";
 *
 * const before = await loadProfile("examples/profiles/before.prof");
 * console.log(diffProfiles(before, await loadProfile("examples/profiles/after.afdo")).lines().top(5));
 * ```
 */
export class ProfileDiff {
  /** The kind of both profiles. */
  readonly kind: "sample" | "instr";
  /** What is counted. */
  readonly unit: "samples" | "counts";
  /** The first profile's total. */
  readonly before: number;
  /** The second profile's total. */
  readonly after: number;
  /** What reading the profiles had to say. */
  readonly warnings: readonly string[];
  readonly #sides: ProfileSides;
  #overlap: number | undefined;
  #functions: Table<SampleFunctionDiffRow> | Table<InstrFunctionDiffRow> | undefined;

  /** @internal */
  constructor(sides: ProfileSides) {
    const total = (profile: SampleProfile | InstrProfile) =>
      profile.kind === "sample" ? sampleTotal(profile) : instrTotal(profile);
    this.#sides = sides;
    this.kind = sides.kind;
    this.unit = sides.kind === "sample" ? "samples" : "counts";
    this.before = total(sides.before);
    this.after = total(sides.after);
    this.warnings = [...sides.before.warnings, ...sides.after.warnings];
  }

  /**
   * From 0 to 1: how alike the two spread their counts, whatever their totals. It is llvm-profdata's "whole program
   * profile similarity" for samples, and its "edge profile overlap" for counters.
   */
  get overlap(): number {
    const { kind, before, after } = this.#sides;
    return this.#overlap ??= kind === "sample" ? sampleOverlap(before, after).similarity : instrOverlap(before, after);
  }

  /** A row for each function, or for each context of a context-sensitive sample profile. */
  functions(): Table<SampleFunctionDiffRow | InstrFunctionDiffRow> {
    const { kind, before, after } = this.#sides;
    this.#functions ??= kind === "sample" ? sampleFunctionRows(before, after) : instrFunctionRows(before, after);
    return this.#functions as Table<SampleFunctionDiffRow | InstrFunctionDiffRow>;
  }

  /** Of sample profiles: a row for each location with samples, in functions and in their inlinees. */
  lines(): Table<SampleLineDiffRow> {
    const { kind, before, after } = this.#sides;
    if (kind === "instr") throw new HotlensError("instrumentation profiles have no lines; use counters()");
    return sampleLineRows(before, after);
  }

  /** Of instrumentation profiles: a row for each counter that is not zero on both sides. */
  counters(): Table<InstrCounterDiffRow> {
    const { kind, before, after } = this.#sides;
    if (kind === "sample") throw new HotlensError("sample profiles have no counters; use lines()");
    return instrCounterRows(before, after);
  }

  /** The totals, the overlap and the rows of `functions()`. */
  toJSON(): unknown {
    const { unit, before, after, overlap, warnings } = this;
    return { unit, before, after, overlap, warnings, rows: this.functions().toArray() };
  }
}
