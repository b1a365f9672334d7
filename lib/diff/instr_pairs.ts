import { HotlensError } from "../io/error.ts";
import { NameTable } from "../io/name_table.ts";
import { consolidated, variantConflict } from "../profile/instr/accumulator.ts";
import type { Contents } from "../profile/instr/contents.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";

/** The records that two profiles have under one name. */
export interface NamePair {
  before: number[];
  after: number[];
}

/** Throws if the counters of the two cannot mean the same. */
export function checkComparable(before: InstrProfile, after: InstrProfile): void {
  const conflict = variantConflict(before.contents.variant, after.contents.variant);
  if (conflict) throw new HotlensError(`cannot compare ${conflict}`, { file: after.file });
}

/** The contents with equal records added up. Whoever merges or saves the profile hears of any that cannot be. */
export function comparedContents(profile: InstrProfile): Contents {
  return consolidated(profile.contents, () => {});
}

/** Two profiles with their records grouped by name. */
export class InstrPairs {
  readonly before: Contents;
  readonly after: Contents;
  readonly #names = new NameTable();
  readonly #pairs: NamePair[] = [];
  readonly #pairsOfAfter: NamePair[];

  constructor(before: Contents, after: Contents) {
    this.before = before;
    this.after = after;
    this.#group("before");
    this.#pairsOfAfter = this.#group("after");
    this.#names.releaseSource();
  }

  *[Symbol.iterator](): Generator<[name: string, pair: NamePair]> {
    for (const [id, pair] of this.#pairs.entries()) yield [this.#names.name(id), pair];
  }

  /** The records of `before` that have the name of this record of `after`. */
  namesakes(record: number): readonly number[] {
    return this.#pairsOfAfter[record].before;
  }

  /** The record of `before` that has the name and the hash of this record of `after`. */
  partner(record: number): number | undefined {
    const old = this.before.records.hashes, { hashes } = this.after.records;
    return this.namesakes(record).find((other) =>
      old.low(other) === hashes.low(record) && old.high(other) === hashes.high(record)
    );
  }

  #group(side: "before" | "after"): NamePair[] {
    const { names, records } = this[side];
    return Array.from(records.nameIds(), (nameId, record) => {
      const id = this.#names.internBytes(names.pool, names.start(nameId), names.end(nameId));
      const pair = this.#pairs[id] ??= { before: [], after: [] };
      pair[side].push(record);
      return pair;
    });
  }
}
