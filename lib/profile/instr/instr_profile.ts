import { hex } from "../../io/count.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { checkOptions, FLAG } from "../../io/options.ts";
import { type Column, Table } from "../../table/table.ts";
import { BaseProfile } from "../contract/base_profile.ts";
import { checkQuery, nearestHint, spellingsOf } from "../contract/named_function.ts";
import { checkFactor, jsonSafe } from "../contract/plain_count.ts";
import { type Contents, recordsOfRound } from "./contents.ts";
import {
  contentsFromData,
  functionData,
  type InstrFunction,
  type InstrProfileData,
  type InstrTraits,
  profileData,
  type TemporalTrace,
  tracesData,
  traitsOf,
} from "./plain_data.ts";
import { type InstrSummary, summarize } from "./summary.ts";
import { referencedHashes, renamed, scaled, selected } from "./transforms.ts";

/** A function of an instrumentation profile, with the figures to rank it by. */
export interface InstrFunctionRow extends InstrFunction {
  /** The sum of its counters; 0 for one that is only marked as hot or warm. */
  total: number;
  /** Its largest counter; 0 for one that is only marked. */
  max: number;
}

const FUNCTION_COLUMNS: readonly Column[] = [
  { key: "name", format: "name" },
  { key: "hash", format: "text" },
  { key: "total", format: "count" },
  { key: "max", format: "count" },
];

/**
 * An LLVM instrumentation profile (PGO): the counters of each function, with the targets of its indirect calls. Its
 * methods return new profiles and leave it as it is.
 *
 * @example
 * ```ts
 * import { InstrProfile } from "@hotlens/hotlens";
 *
 * const profile = InstrProfile.from({ functions: [{ name: "main", hash: "0x2a", counters: [1, 90] }] });
 * console.log(profile.scale(2).function("main").counters); // [2, 180]
 * ```
 */
export class InstrProfile extends BaseProfile {
  /** Tells it from the other kinds of profile. */
  readonly kind = "instr";
  /** The kind in words. */
  readonly description: string = "an LLVM instrumentation profile";
  /** What reading or making it had to say. */
  override readonly warnings: readonly string[];
  /** How the program was instrumented. */
  readonly traits: Readonly<InstrTraits>;
  /** The version of the raw or indexed file that it was read from. */
  readonly version: number | undefined;
  /** The build-ids of the instrumented binaries, in hex. */
  readonly binaryIds: readonly string[];
  /** @internal */
  readonly contents: Contents;

  /** @internal */
  constructor(contents: Contents, warnings: readonly string[] = []) {
    super();
    this.contents = contents;
    this.warnings = warnings;
    this.traits = Object.freeze(traitsOf(contents));
    this.version = contents.version;
    this.binaryIds = Object.freeze([...contents.binaryIds]);
  }

  /** Makes a profile from plain data, such as rows of `functions()` or the result of `toJSON`. */
  static from(data: InstrProfileData): InstrProfile {
    return new InstrProfile(contentsFromData(data));
  }

  /** The number of functions, each counting once however many hashes it has. */
  get functionCount(): number {
    return new Set(this.contents.records.nameIds()).size;
  }

  /** Every function with all that is in it, in the order of the file. One with several hashes has a row for each. */
  functions(): Table<InstrFunctionRow> {
    const rows = this.contents.records.all().map((record) => this.#row(record));
    return new Table(rows, { columns: FUNCTION_COLUMNS, rank: "total", unit: "counts" });
  }

  /**
   * One function: by its symbol, or by its demangled name with or without parameters. The file of a local function may
   * be left out. `hash` chooses among several.
   */
  function(name: string, hash?: string): InstrFunctionRow {
    checkQuery(name);
    const { names, records } = this.contents;
    const nameOf = (record: number) => names.name(records.nameId(record));
    const hashOf = (record: number) => hex(records.hashes.get(record));
    const all = records.all().toArray();
    const labels = all.map(nameOf);
    const exact = all.filter((record) => labels[record] === name);
    const named = exact.length > 0 ? exact : all.filter((record) => spellingsOf(labels[record]).includes(name));
    const found = named.filter((record) =>
      hash === undefined || hashOf(record) === hash.toLowerCase().replace(/^0x0+(?=.)/, "0x")
    );
    if (found.length === 1) return this.#row(found[0]);
    const candidates = named.slice(0, 10).map((record) => `${labels[record]} with hash ${hashOf(record)}`);
    const problem = named.length > 0
      ? `matches ${found.length} records; the profile has ${candidates.join(", ")}`
      : `is not in the profile${nearestHint(name, labels)}`;
    throw new HotlensError(`${quoted(name)} ${problem}`, { file: this.file });
  }

  /** The order of first calls, for each run of a program that was built with temporal instrumentation. */
  traces(): Table<TemporalTrace> {
    return new Table(tracesData(this.contents));
  }

  /**
   * The distribution of the counts and the thresholds for hot and cold. The records of a context-sensitive round have
   * a summary of their own.
   */
  summary(options: { contextSensitive?: boolean } = {}): InstrSummary {
    checkOptions("summary", options, { contextSensitive: FLAG });
    const { contextSensitive = false } = options;
    return summarize(this.contents.records, recordsOfRound(this.contents, contextSensitive));
  }

  /** The functions that pass the test, which is given rows of `functions()`. */
  filter(test: (row: InstrFunctionRow) => unknown): InstrProfile {
    return new InstrProfile(selected(this.contents, (record) => Boolean(test(this.#row(record)))));
  }

  /**
   * Like `filter`, without making rows.
   *
   * @internal
   */
  filterByName(test: (name: string) => boolean): InstrProfile {
    const { names, records } = this.contents;
    return new InstrProfile(selected(this.contents, (record) => test(names.name(records.nameId(record)))));
  }

  /** Multiplies every count, rounding to the nearest whole number. */
  scale(factor: number): InstrProfile {
    checkFactor(factor);
    return new InstrProfile(scaled(this.contents, factor));
  }

  /** The whole profile as plain data, which `from` takes back. Counts above 2^53 become decimal strings. */
  toJSON(): unknown {
    return jsonSafe(profileData(this.contents));
  }

  /** Every name that is known as more than a hash: of functions, targets, vtables and traced functions. */
  symbolNames(): string[] {
    const { names, records, vtables } = this.contents;
    const own = [...records.nameIds(), ...vtables].map((id) => names.name(id));
    const referenced = Array.from(referencedHashes(this.contents), (md5) => names.nameOf(md5));
    return [...new Set([...own, ...referenced.filter((name) => name !== undefined)])];
  }

  /** @internal */
  hashedNames(): bigint[] {
    const { names } = this.contents;
    return [...referencedHashes(this.contents)].filter((md5) => names.nameOf(md5) === undefined);
  }

  /**
   * Renames everything, and adds up what then has one name and hash. `hashed` has the new names of those known only by
   * their hashes.
   *
   * @internal
   */
  renamed(rename: (name: string) => string, hashed: ReadonlyMap<bigint, string> = new Map()): InstrProfile {
    const warnings: string[] = [];
    return new InstrProfile(renamed(this.contents, rename, hashed, (message) => warnings.push(message)), warnings);
  }

  #row(record: number): InstrFunctionRow {
    const { records } = this.contents;
    const max = records.mark(record) ? 0 : Number(records.maxCounter(record));
    return { ...functionData(this.contents, record), total: records.total(record), max };
  }
}
