/** The layout of `llvm-profdata show` for instrumentation profiles. */
import type { Count } from "../../../io/count.ts";
import { decodeText } from "../../../io/text.ts";
import { addWrapping } from "../../../profile/contract/summary.ts";
import { type Contents, recordsOfRound, VARIANT_FRONT_END } from "../../../profile/instr/contents.ts";
import type { InstrProfile } from "../../../profile/instr/instr_profile.ts";
import { IPVK_INDIRECT_CALL_TARGET, IPVK_MEM_OP_SIZE, IPVK_VTABLE_TARGET } from "../../../profile/instr/records.ts";
import { type InstrSummary, summarize } from "../../../profile/instr/summary.ts";
import { InstrTextWriter } from "../../../profile/instr/text_writer.ts";
import { joinHalves } from "../../../profile/instr/u64_list.ts";
import { detailedSummaryText } from "./detailed_summary.ts";
import { fixed } from "./printf.ts";

/** Each stands for the flag of that name. */
export interface InstrShowOptions {
  allFunctions?: boolean;
  function?: string;
  counts?: boolean;
  text?: boolean;
  icTargets?: boolean;
  memopSizes?: boolean;
  showVtables?: boolean;
  showcs?: boolean;
  covered?: boolean;
  valueCutoff?: number;
  listBelowCutoff?: boolean;
  topn?: number;
  hotFuncList?: boolean;
  detailedSummary?: boolean;
  detailedSummaryCutoffs?: readonly number[];
  binaryIds?: boolean;
  profileVersion?: boolean;
  temporalProfileTraces?: boolean;
}

/** What is said of each kind of value. */
const VALUE_TEXTS = [
  {
    kind: IPVK_INDIRECT_CALL_TARGET,
    option: "icTargets",
    sites: "Indirect Call Site Count",
    results: "Indirect Target Results",
    statistics: "indirect call sites",
  },
  {
    kind: IPVK_VTABLE_TARGET,
    option: "showVtables",
    sites: "Number of instrumented vtables",
    results: "VTable Results",
    statistics: "vtable",
  },
  {
    kind: IPVK_MEM_OP_SIZE,
    option: "memopSizes",
    sites: "Number of Memory Intrinsics Calls",
    results: "Memory Intrinsic Size Results",
    statistics: "memory intrinsic calls sizes",
  },
] as const;

/** Records of `--text` are laid out this many at a time. */
const TEXT_BATCH = 1000;

export function* instrShowText(profile: InstrProfile, options: InstrShowOptions): Generator<string> {
  const { contents } = profile;
  const { names, records } = contents;
  const round = recordsOfRound(contents, options.showcs ?? false);
  const nameOf = (record: number) => names.name(records.nameId(record));
  const isChosen = (record: number) =>
    options.allFunctions || (!!options.function && nameOf(record).includes(options.function));
  if (options.listBelowCutoff) {
    yield `The list of functions with the maximum counter less than ${options.valueCutoff ?? 0}:\n`;
  }
  if (options.text) {
    if (profile.traits.level === "ir") yield ":ir\n";
    for (let start = 0; start < round.length; start += TEXT_BATCH) {
      const text = new InstrTextWriter(contents);
      for (const record of round.slice(start, start + TEXT_BATCH)) if (isChosen(record)) text.record(record);
      yield decodeText(text.finish());
    }
  } else if (options.covered) {
    for (const record of round) if (records.maxCounter(record) > 0) yield `${nameOf(record)}\n`;
  } else {
    const report = new InstrReport(profile, options);
    for (const record of round) yield report.function(record, isChosen(record));
    yield report.ending(summarize(records, round, options.detailedSummaryCutoffs));
  }
}

class InstrReport {
  readonly #profile: InstrProfile;
  readonly #contents: Contents;
  readonly #options: InstrShowOptions;
  readonly #valueTexts: typeof VALUE_TEXTS[number][];
  /** For each kind of value, how many of the shown sites have each number of values. */
  readonly #siteHistograms = VALUE_TEXTS.map(() => new Map<number, number>());
  readonly #ranked: { record: number; max: Count }[] = [];
  #text = "";
  #shown = 0;
  #belowCutoff = 0;

  constructor(profile: InstrProfile, options: InstrShowOptions) {
    this.#profile = profile;
    this.#contents = profile.contents;
    this.#options = options;
    this.#valueTexts = VALUE_TEXTS.filter(({ option }) => options[option]);
  }

  function(record: number, isChosen: boolean): string {
    const { records } = this.#contents;
    const { valueCutoff = 0, listBelowCutoff, topn, hotFuncList } = this.#options;
    const mark = records.mark(record);
    const max = records.maxCounter(record);
    if (mark) {
      if (isChosen) this.#heading(record, mark === "hot" ? "    <PseudoHot>" : "    <PseudoWarm>");
    } else if (max < valueCutoff) {
      this.#belowCutoff++;
      if (listBelowCutoff) {
        this.#line(`  ${this.#name(record)}: (Max = ${max} Sum = ${sum(records.countersOf(record))})`);
      }
    } else if (!listBelowCutoff) {
      if (topn || hotFuncList) this.#ranked.push({ record, max });
      if (isChosen) this.#details(record);
    }
    return this.#takeText();
  }

  ending(summary: InstrSummary): string {
    const options = this.#options;
    const { binaryIds, format, version = 0 } = this.#profile;
    this.#totals(summary);
    this.#rankings(summary);
    if (this.#shown > 0) {
      for (const { kind, statistics } of this.#valueTexts) {
        this.#siteStatistics(kind, statistics);
      }
    }
    if (options.detailedSummary) this.#text += detailedSummaryText(summary.cutoffs, summary.counts);
    if (options.binaryIds && (binaryIds.length > 0 || format === "indexed")) {
      this.#line(["Binary IDs: ", ...binaryIds].join("\n"));
    }
    if (options.profileVersion) {
      // Of a raw file, LLVM prints the whole version word.
      const variant = format === "raw" ? (this.#contents.variant & ~VARIANT_FRONT_END) >>> 0 : 0;
      this.#line(`Profile version: ${joinHalves(version, variant)}`);
    }
    if (options.temporalProfileTraces) this.#traces();
    return this.#takeText();
  }

  #heading(record: number, suffix = ""): void {
    const { records } = this.#contents;
    const hash = records.hashes.get(record).toString(16).padStart(16, "0");
    if (this.#shown++ === 0) this.#line("Counters:");
    this.#line(`  ${this.#name(record)}:\n    Hash: 0x${hash}\n    Counters: ${records.counterCount(record)}${suffix}`);
  }

  #details(record: number): void {
    const { records } = this.#contents;
    const counters = records.countersOf(record);
    this.#heading(record);
    if (this.#profile.traits.level !== "ir") this.#line(`    Function count: ${counters.shift()}`);
    const texts = this.#valueTexts.filter(({ kind }) =>
      kind !== IPVK_MEM_OP_SIZE || records.siteCount(record, kind) > 0
    );
    for (const { kind, sites } of texts) this.#line(`    ${sites}: ${records.siteCount(record, kind)}`);
    if (this.#options.counts) this.#line(`    Block counts: [${counters.join(", ")}]`);
    for (const { kind, results } of texts) {
      this.#line(`    ${results}:`);
      this.#sites(record, kind);
    }
  }

  #sites(record: number, kind: number): void {
    const histogram = this.#siteHistograms[kind];
    this.#contents.records.sitesOf(record, kind).forEach((values, site) => {
      histogram.set(values.length, (histogram.get(values.length) ?? 0) + 1);
      const total = Number(sum(values.map(({ count }) => count))) || 1;
      for (const { low, high, count } of values) {
        const value = joinHalves(low, high);
        const label = kind === IPVK_MEM_OP_SIZE ? padded(value, 4) : this.#nameOfHash(value);
        // LLVM prints this column as a signed number.
        const signed = BigInt.asIntN(64, BigInt(count));
        const percent = fixed(Number(count) * 100 / total, 2);
        this.#line(`\t[ ${padded(site, 2)}, ${label}, ${padded(signed, 10)} ] (${percent}%)`);
      }
    });
  }

  #totals(summary: InstrSummary): void {
    const { level, entryFirst, loopEntries } = this.#profile.traits;
    const { valueCutoff = 0 } = this.#options;
    const ir = `IR  entry_first = ${Number(entryFirst)}  instrument_loop_entries = ${Number(loopEntries)}`;
    this.#line(`Instrumentation level: ${level === "ir" ? ir : "Front-end"}`);
    if (this.#options.allFunctions || this.#options.function) this.#line(`Functions shown: ${this.#shown}`);
    this.#line(`Total functions: ${summary.functions}`);
    this.#line(`Maximum function count: ${summary.maxFunctionCount}`);
    this.#line(`Maximum internal block count: ${summary.maxInternalCount}`);
    this.#line(`Total number of blocks: ${summary.counts}`);
    this.#line(`Total count: ${summary.total}`);
    if (valueCutoff === 0) return;
    this.#line(`Number of functions with maximum count (< ${valueCutoff}): ${this.#belowCutoff}`);
    this.#line(`Number of functions with maximum count (>= ${valueCutoff}): ${summary.functions - this.#belowCutoff}`);
  }

  #rankings({ hotThreshold }: InstrSummary): void {
    const { topn, hotFuncList } = this.#options;
    const ranked = this.#ranked.sort((a, b) => a.max > b.max ? -1 : a.max < b.max ? 1 : 0);
    if (topn) {
      this.#line(`Top ${topn} functions with the largest internal block counts: `);
      for (const { record, max } of ranked.slice(0, topn)) this.#line(`  ${this.#name(record)}, max count = ${max}`);
    }
    if (hotFuncList) {
      this.#line(`# Hot count threshold: ${hotThreshold}`);
      for (const { record, max } of ranked) if (max >= hotThreshold) this.#line(this.#name(record));
    }
  }

  #siteStatistics(kind: number, subject: string): void {
    const all = [...this.#siteHistograms[kind]].sort(([a], [b]) => a - b);
    const used = all.filter(([values]) => values > 0);
    this.#line(`Statistics for ${subject} profile:`);
    this.#line(`  Total number of sites: ${sum(all.map(([, sites]) => sites))}`);
    this.#line(`  Total number of sites with values: ${sum(used.map(([, sites]) => sites))}`);
    this.#line(`  Total number of profiled values: ${sum(used.map(([values, sites]) => values * sites))}`);
    this.#line("  Value sites histogram:\n\tNumTargets, SiteCount");
    for (const [values, sites] of used) this.#line(`\t${values}, ${sites}`);
  }

  #traces(): void {
    const { traces, tracesSeen } = this.#contents;
    this.#line(`Temporal Profile Traces (samples=${traces.length} seen=${tracesSeen}):`);
    traces.forEach(({ weight, functions }, i) => {
      this.#line(`  Temporal Profile Trace ${i} (weight=${weight} count=${functions.length}):`);
      for (const md5 of functions) this.#line(`    ${this.#nameOfHash(md5)}`);
    });
  }

  #name(record: number): string {
    return this.#contents.names.name(this.#contents.records.nameId(record));
  }

  #nameOfHash(md5: bigint): string {
    return this.#contents.names.nameOf(md5) ?? "";
  }

  #line(text: string): void {
    this.#text += `${text}\n`;
  }

  #takeText(): string {
    const text = this.#text;
    this.#text = "";
    return text;
  }
}

function sum(counts: Count[]): Count {
  return counts.reduce((total, count) => addWrapping(total, count), 0);
}

function padded(value: Count, width: number): string {
  return String(value).padStart(width);
}
