import { HotlensError } from "../io/error.ts";
import { consolidated } from "../profile/instr/accumulator.ts";
import type { Contents } from "../profile/instr/contents.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";
import { RecordGroups } from "../profile/instr/record_groups.ts";
import { effectiveVariant, variantConflict } from "../profile/instr/variant_conflict.ts";

/** The records that two profiles have under one name. */
export interface NamePair {
  before: number[];
  after: number[];
}

/** Throws if the counters of the two cannot mean the same. */
export function checkComparable(before: InstrProfile, after: InstrProfile): void {
  const conflict = variantConflict(effectiveVariant(before.contents), effectiveVariant(after.contents));
  if (conflict) throw new HotlensError(`cannot compare ${conflict}`, { file: after.file });
}

/**
 * The contents with equal records added up, as those of an indexed file are already. Whoever merges or saves the
 * profile hears of any that cannot be.
 */
export function comparedContents(profile: InstrProfile): Contents {
  return profile.format === "indexed" ? profile.contents : consolidated(profile.contents, () => {});
}

/** Two profiles with their records grouped by name. */
export class InstrPairs {
  readonly before: Contents;
  readonly after: Contents;
  readonly #beforeGroups: RecordGroups;
  /** By the id that a name has in `after`, the one that it has in `before`, or -1. */
  readonly #beforeIds: Int32Array;

  constructor(before: Contents, after: Contents) {
    this.before = before;
    this.after = after;
    this.#beforeGroups = new RecordGroups(before);
    this.#beforeIds = before.names.idsOf(after.names);
  }

  *[Symbol.iterator](): Generator<[name: string, pair: NamePair]> {
    const afterGroups = new RecordGroups(this.after);
    const afterIds = new Int32Array(this.before.names.size).fill(-1);
    this.#beforeIds.forEach((beforeId, id) => beforeId >= 0 && (afterIds[beforeId] = id));
    for (const [id, afterId] of afterIds.entries()) {
      const after = afterId < 0 ? [] : afterGroups.recordsOf(afterId);
      yield [this.before.names.name(id), { before: this.#beforeGroups.recordsOf(id), after }];
    }
    for (const [id, beforeId] of this.#beforeIds.entries()) {
      if (afterIds[beforeId] !== id) {
        yield [this.after.names.name(id), { before: [], after: afterGroups.recordsOf(id) }];
      }
    }
  }

  /** Whether `before` has a record with the name of this record of `after`. */
  hasNamesake(record: number): boolean {
    return this.#firstNamesake(record) >= 0;
  }

  /** The record of `before` that has the name and the hash of this record of `after`. */
  partner(record: number): number | undefined {
    const old = this.before.records.hashes;
    const { hashes } = this.after.records;
    for (let other = this.#firstNamesake(record); other >= 0; other = this.#beforeGroups.next(other)) {
      if (old.low(other) === hashes.low(record) && old.high(other) === hashes.high(record)) return other;
    }
    return undefined;
  }

  #firstNamesake(record: number): number {
    const id = this.#beforeIds[this.after.records.nameId(record)];
    return id < 0 ? -1 : this.#beforeGroups.first(id);
  }
}
