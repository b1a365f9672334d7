/** Corrects a training run with samples from production: what is cold in the one and not in the other is warmed up. */
import { addCounts, type Count, MAX_U64, multiplyCounts, toCount } from "../../io/count.ts";
import { nodeModule } from "../../io/node_module.ts";
import type { SampleProfile } from "../sample/sample_profile.ts";
import { INLINEE, LINE } from "../sample/sample_tree.ts";
import { entryEstimate } from "../sample/statistics.ts";
import type { Contents } from "./contents.ts";
import { RecordGroups } from "./record_groups.ts";
import { MAX_COUNTER, PSEUDO_HOT, PSEUDO_WARM, type Records, VALUE_KINDS } from "./records.ts";
import { summarize } from "./summary.ts";
import { selected } from "./transforms.ts";

export interface SupplementOptions {
  /** A function with a larger share of zero counters is only marked, as its counts say too little to be scaled. */
  zeroShare: number;
  /** A function with fewer counters is left alone, as the compiler inlines it early. */
  minCounters: number;
  /** The largest count of the instrumentation profile that is cold; by default, that of its summary. */
  coldThreshold?: Count;
}

/** How far above the threshold a function's largest counter is put, as in llvm-profdata. */
const MARGIN = 3;
const UNIQUE_SUFFIX = ".__uniq.";

/** `given` must be merged. A function with several hashes is left alone, since its samples could be of any. */
export function supplemented(given: Contents, samples: SampleProfile, options: SupplementOptions): Contents {
  const contents = selected(given, () => true);
  const { records } = contents;
  const own = summarize(records, records.where(() => true));
  const sampled = samples.summary();
  const coldThreshold = options.coldThreshold ?? own.coldThreshold;
  for (const [record, heat] of sampledHeat(contents, samples)) {
    const max = records.maxCounter(record);
    const counters = records.countersOf(record);
    if (heat < sampled.coldThreshold || max > coldThreshold || counters.length < options.minCounters) continue;
    const isHot = heat >= sampled.hotThreshold;
    const zeros = counters.filter((count) => count === 0).length;
    const wanted = multiplyCounts(isHot ? own.hotThreshold : coldThreshold, MARGIN);
    if (max === 0 || Math.fround(zeros / counters.length) > Math.fround(options.zeroShare)) {
      records.counters.set(records.firstCounter(record), isHot ? PSEUDO_HOT : PSEUDO_WARM);
    } else if (wanted > max) scaleRecord(records, record, wanted, max);
  }
  return contents;
}

/**
 * For each record that has samples, the larger of its entries and its hottest line, over all of its inlined copies.
 * The lines of an inlinee that was not instrumented count for the function that it is in.
 */
function sampledHeat(contents: Contents, { tree }: SampleProfile): Map<number, Count> {
  const functions = tree.functions();
  const nameOf = (body: number) => tree.names.label(tree.name(body));
  const recordsByName = bySampledName(contents, functions.some((fn) => nameOf(fn).includes(UNIQUE_SUFFIX)));
  const entries = new Map<number, Count>();
  const heat = new Map<number, Count>();
  const visit = (body: number, outer: number | undefined) => {
    const record = recordsByName.get(nameOf(body)) ?? outer;
    if (record !== undefined) {
      const entered = addCounts(
        entries.get(record) ?? 0,
        recordsByName.has(nameOf(body)) ? entryEstimate(tree, body) : 0,
      );
      const counts = [heat.get(record) ?? 0, entered, ...tree.children(body, LINE).map((line) => tree.count(line))];
      entries.set(record, entered);
      heat.set(record, counts.reduce((max, count) => count > max ? count : max));
    }
    for (const inlinee of tree.children(body, INLINEE)) visit(inlinee, record);
  };
  for (const fn of functions) visit(fn, undefined);
  return heat;
}

/** Sample profiles name a local function without its file, or with a hash of it. An ambiguous name has no record. */
function bySampledName(contents: Contents, hasUniqueSuffixes: boolean): Map<string, number | undefined> {
  const groups = new RecordGroups(contents);
  const whole = new Map<string, number>();
  const local = new Map<string, number | undefined>();
  for (const id of groups.nameIds) {
    const [record, another] = groups.recordsOf(id);
    const name = contents.names.name(id);
    if (another !== undefined) continue;
    whole.set(name, record);
    const [, file, symbol] = /^(.*?(?:\.cpp|cc|\.c|\.hpp|\.h));(.+)$/is.exec(name) ?? [];
    if (symbol === undefined) continue;
    const [plain] = symbol.split(UNIQUE_SUFFIX);
    const sampledName = !hasUniqueSuffixes ? plain : plain === symbol ? plain + uniqueSuffix(file) : symbol;
    local.set(sampledName, local.has(sampledName) ? undefined : record);
  }
  return new Map([...local, ...whole]);
}

/** What `-funique-internal-linkage-names` appends: the whole MD5 of the file's name, in decimal. */
function uniqueSuffix(file: string): string {
  return UNIQUE_SUFFIX + BigInt(`0x${nodeModule("node:crypto").createHash("md5").update(file).digest("hex")}`);
}

function scaleRecord(records: Records, record: number, numerator: Count, denominator: Count): void {
  const scale = (count: Count, limit: bigint) => {
    const scaled = BigInt(count) * BigInt(numerator) / BigInt(denominator);
    return toCount(scaled < limit ? scaled : limit);
  };
  for (let i = records.firstCounter(record); i < records.endCounter(record); i++) {
    records.counters.set(i, scale(records.counters.get(i), MAX_COUNTER));
  }
  for (let kind = 0; kind < VALUE_KINDS; kind++) {
    for (let site = records.firstSite(record, kind); site < records.endSite(record, kind); site++) {
      const values = records.siteValues(site).map((value) => ({ ...value, count: scale(value.count, MAX_U64) }));
      records.replaceSiteValues(site, values);
    }
  }
}
