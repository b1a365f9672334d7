/** An instrumentation profile as plain data, and the way between that and its columns. */
import { type Count, hex, toCount } from "../../io/count.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { NameTable } from "../../io/name_table.ts";
import { nameMd5 } from "../../symbols/md5.ts";
import { checkedCount } from "../contract/plain_count.ts";
import { checkedList, forEachFunction, type NamedCount } from "../contract/plain_data.ts";
import {
  type Contents,
  VARIANT_BYTE_COVERAGE,
  VARIANT_CONTEXT_SENSITIVE,
  VARIANT_ENTRY_FIRST,
  VARIANT_FRONT_END,
  VARIANT_FUNCTION_ENTRY_ONLY,
  VARIANT_IR,
  VARIANT_LOOP_ENTRIES,
  VARIANT_TEMPORAL,
} from "./contents.ts";
import { Names } from "./names.ts";
import { IPVK_INDIRECT_CALL_TARGET, IPVK_MEM_OP_SIZE, IPVK_VTABLE_TARGET, Records, type SiteValue } from "./records.ts";
import { highHalf, joinHalves, lowHalf } from "./u64_list.ts";

/** The counts of one version of a function. Empty lists other than `counters` are left out. */
export interface InstrFunction {
  /** The symbol. That of a local function is preceded by its file and a semicolon. */
  name: string;
  /** Of its control flow, in hex. The compiler uses the counters only while the function has this hash. */
  hash: string;
  /** In the compiler's order. A first counter of 2^64 - 1 marks the function as hot, and one of 2^64 - 2 as warm. */
  counters: Count[];
  /** The bytes of its MC/DC bitmap. */
  bitmap?: number[];
  /** For each indirect call, its targets. */
  indirectCalls?: NamedCount[][];
  /** For each call of `memcpy` and the like, the sizes in bytes. */
  memoryOperations?: { size: Count; count: Count }[][];
  /** For each load of a vtable, the vtables. */
  vtables?: NamedCount[][];
}

/** The order in which functions were first called in one run. */
export interface TemporalTrace {
  /** How much this run counts. */
  weight: Count;
  /** Symbols, written as in `NamedCount`. */
  functions: string[];
}

/** How a program was instrumented. */
export interface InstrTraits {
  /** `ir` for `-fprofile-generate`, `frontend` for `-fprofile-instr-generate`, `null` for text without a header. */
  level: "ir" | "frontend" | null;
  /** It has records of `-fcs-profile-generate`, whose hashes have bit 60 set. */
  contextSensitive: boolean;
  /** A function's first counter is that of its entry. Front-end profiles always have it so. */
  entryFirst: boolean;
  /** The entries of loops have counters of their own. */
  loopEntries: boolean;
  /** Counters say only whether a block ran. */
  coverage: boolean;
  /** Only the entries of functions were instrumented. */
  functionEntryOnly: boolean;
  /** The first call of each function was timed. */
  temporal: boolean;
}

/** A whole instrumentation profile. The level is `ir` and the other traits are false, unless they are given. */
export interface InstrProfileData extends Partial<InstrTraits> {
  /** Those with one name and hash add up when the profile is merged or saved. */
  functions: Iterable<InstrFunction>;
  /** The build-ids of the instrumented binaries, in hex. */
  binaryIds?: string[];
  /** Vtables whose names are kept, beside those that `functions` name. */
  vtableNames?: string[];
  /** The temporal traces. */
  traces?: TemporalTrace[];
  /** How many traces those are a sample of; by default, their number. */
  tracesSeen?: Count;
}

const TRAIT_VARIANTS = [
  ["contextSensitive", VARIANT_CONTEXT_SENSITIVE],
  ["entryFirst", VARIANT_ENTRY_FIRST],
  ["loopEntries", VARIANT_LOOP_ENTRIES],
  ["coverage", VARIANT_BYTE_COVERAGE],
  ["functionEntryOnly", VARIANT_FUNCTION_ENTRY_ONLY],
  ["temporal", VARIANT_TEMPORAL],
] as const;
const LEVEL_VARIANTS = new Map<InstrTraits["level"], number>([["ir", VARIANT_IR], ["frontend", VARIANT_FRONT_END], [
  null,
  0,
]]);

export function traitsOf({ variant }: Contents): InstrTraits {
  const level = variant & VARIANT_IR ? "ir" : variant & VARIANT_FRONT_END ? "frontend" : null;
  const flags = TRAIT_VARIANTS.map(([trait, bit]) => [trait, (variant & bit) !== 0]);
  return { level, ...Object.fromEntries(flags) };
}

function label(names: Names, md5: bigint): string {
  return names.nameOf(md5) ?? `md5:${md5}`;
}

export function functionData({ names, records }: Contents, record: number): InstrFunction {
  const data: InstrFunction = {
    name: names.name(records.nameId(record)),
    hash: hex(records.hashes.get(record)),
    counters: records.countersOf(record),
  };
  const bitmap = records.bitmap(record);
  if (bitmap) data.bitmap = [...bitmap];
  if (!records.hasSites(record)) return data;
  const target = ({ low, high, count }: SiteValue) => ({ name: label(names, joinHalves(low, high)), count });
  const size = ({ low, high, count }: SiteValue) => ({ size: toCount(joinHalves(low, high)), count });
  const [calls, operations, vtables] = [IPVK_INDIRECT_CALL_TARGET, IPVK_MEM_OP_SIZE, IPVK_VTABLE_TARGET]
    .map((kind) => records.sitesOf(record, kind));
  if (calls.length > 0) data.indirectCalls = calls.map((site) => site.map(target));
  if (operations.length > 0) data.memoryOperations = operations.map((site) => site.map(size));
  if (vtables.length > 0) data.vtables = vtables.map((site) => site.map(target));
  return data;
}

export function tracesData({ names, traces }: Contents): TemporalTrace[] {
  return traces.map(({ weight, functions }) => ({ weight, functions: functions.map((md5) => label(names, md5)) }));
}

export function profileData(contents: Contents): Required<InstrProfileData> & { functions: InstrFunction[] } {
  const { names, records, binaryIds, vtables, tracesSeen } = contents;
  return {
    ...traitsOf(contents),
    functions: Array.from(records.all(), (record) => functionData(contents, record)),
    binaryIds: [...binaryIds],
    vtableNames: vtables.map((id) => names.name(id)),
    traces: tracesData(contents),
    tracesSeen,
  };
}

export function contentsFromData(data: InstrProfileData): Contents {
  const builder = new Builder();
  for (const name of checkedList(data?.vtableNames ?? [], "vtableNames")) builder.md5(name, IPVK_VTABLE_TARGET);
  forEachFunction(data, (given) => builder.addFunction(given));
  const traces = checkedList(data.traces ?? [], "traces").map(({ weight = 1, functions }) => ({
    weight: checkedCount(weight, "weight"),
    functions: checkedList(functions, "functions").map((name) => builder.md5(name)),
  }));
  return {
    variant: variantOf(data) | (traces.length > 0 ? VARIANT_TEMPORAL : 0),
    names: Names.of(builder.names),
    records: builder.records,
    vtables: [...builder.vtables],
    binaryIds: checkedList(data.binaryIds ?? [], "binaryIds").map(checkedBinaryId),
    traces,
    tracesSeen: checkedCount(data.tracesSeen ?? traces.length, "tracesSeen"),
  };
}

function variantOf({ level = "ir", ...traits }: InstrProfileData): number {
  const variant = LEVEL_VARIANTS.get(level);
  if (variant === undefined) throw new HotlensError(`\`level\` must be "ir" or "frontend", found ${level}`);
  if (traits.contextSensitive && level !== "ir") {
    throw new HotlensError("only an IR-level profile is context-sensitive");
  }
  return TRAIT_VARIANTS.reduce((all, [trait, bit]) => traits[trait] ? all | bit : all, variant);
}

class Builder {
  readonly names = new NameTable();
  readonly records = new Records();
  readonly vtables = new Set<number>();

  addFunction(given: InstrFunction): void {
    const { records } = this;
    const nameId = this.#intern(given.name);
    const hash = checkedCount(given.hash, "hash");
    const record = records.begin(nameId, lowHalf(hash), highHalf(hash));
    for (const count of checkedList(given.counters, "counters")) records.counters.push(checkedCount(count, "counters"));
    if (records.counterCount(record) === 0) throw new HotlensError("it needs at least one counter");
    const bitmap = Uint8Array.from(checkedList(given.bitmap ?? [], "bitmap"));
    if (bitmap.some((byte, i) => byte !== given.bitmap![i])) throw new HotlensError("`bitmap` must hold bytes");
    if (bitmap.length > 0) records.bitmaps.set(record, bitmap);
    this.#addSites(IPVK_INDIRECT_CALL_TARGET, given.indirectCalls, ({ name }) => this.md5(name));
    this.#addSites(IPVK_MEM_OP_SIZE, given.memoryOperations, ({ size }) => checkedCount(size, "size"));
    this.#addSites(IPVK_VTABLE_TARGET, given.vtables, ({ name }) => this.md5(name, IPVK_VTABLE_TARGET));
  }

  /** The hash that stands for a name, which is remembered. */
  md5(name: string, kind = IPVK_INDIRECT_CALL_TARGET): bigint {
    if (/^md5:\d+$/.test(name)) return BigInt(checkedCount(name.slice("md5:".length), "name"));
    const id = this.#intern(name);
    if (kind === IPVK_VTABLE_TARGET) this.vtables.add(id);
    return nameMd5(name);
  }

  #addSites<Value extends { count: Count }>(kind: number, sites: Value[][] = [], identify: (value: Value) => Count) {
    for (const site of checkedList(sites, "sites")) {
      this.records.beginSite(kind);
      for (const value of checkedList(site, "a site")) {
        const identity = identify(value);
        this.records.pushValue(lowHalf(identity), highHalf(identity), checkedCount(value.count, "count"));
      }
    }
  }

  #intern(name: string): number {
    if (typeof name === "string" && name !== "") return this.names.intern(name);
    throw new HotlensError(`a name must be a string that is not empty, found ${name}`);
  }
}

function checkedBinaryId(id: string): string {
  if (/^([\da-f]{2})+$/i.test(id)) return id.toLowerCase();
  throw new HotlensError(`a binary id must be pairs of hex digits, found ${quoted(String(id))}`);
}
