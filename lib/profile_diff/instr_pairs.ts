import { HotlensError } from "../io/error.ts";
import { consolidated } from "../profile/instr/accumulator.ts";
import type { Contents } from "../profile/instr/contents.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";
import { type Names, NameUnion } from "../profile/instr/names.ts";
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
  readonly #names: Names;
  /** By the id that a name has in `after`, the one that it has in `#names`. */
  readonly #afterIds: Int32Array;
  readonly #beforeGroups: RecordGroups;
  readonly #afterGroups: RecordGroups;

  constructor(before: Contents, after: Contents) {
    this.before = before;
    this.after = after;
    const union = new NameUnion(before.names.pool.length);
    const beforeIds = union.addAll(before.names);
    this.#afterIds = union.addAll(after.names);
    this.#names = union.finish();
    this.#beforeGroups = new RecordGroups({ ...before, names: this.#names }, beforeIds);
    this.#afterGroups = new RecordGroups({ ...after, names: this.#names }, this.#afterIds);
  }

  *[Symbol.iterator](): Generator<[name: string, pair: NamePair]> {
    for (let id = 0; id < this.#names.size; id++) {
      yield [this.#names.name(id), {
        before: this.#beforeGroups.recordsOf(id),
        after: this.#afterGroups.recordsOf(id),
      }];
    }
  }

  /** The records of `before` that have the name of this record of `after`. */
  namesakes(record: number): readonly number[] {
    return this.#beforeGroups.recordsOf(this.#afterIds[this.after.records.nameId(record)]);
  }

  /** The record of `before` that has the name and the hash of this record of `after`. */
  partner(record: number): number | undefined {
    const old = this.before.records.hashes;
    const { hashes } = this.after.records;
    return this.namesakes(record).find((other) =>
      old.low(other) === hashes.low(record) && old.high(other) === hashes.high(record)
    );
  }
}
