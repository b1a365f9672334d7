/** Operations that make new contents from old. */
import { addCounts, type Count, MAX_U64 } from "../../io/count.ts";
import { NameTable } from "../../io/name_table.ts";
import { nameMd5 } from "../../symbols/md5.ts";
import { scaledCount } from "../contract/plain_count.ts";
import { consolidated } from "./accumulator.ts";
import type { Contents } from "./contents.ts";
import { Names } from "./names.ts";
import { IPVK_INDIRECT_CALL_TARGET, IPVK_VTABLE_TARGET, MAX_COUNTER, Records, type SiteValue } from "./records.ts";
import { highHalf, joinHalves, lowHalf } from "./u64_list.ts";

/** The names stay, so that a call to a function that is left out still has one. */
export function selected(contents: Contents, keep: (record: number) => boolean): Contents {
  const records = new Records();
  for (const record of contents.records.all()) if (keep(record)) records.append(contents.records, record);
  return { ...contents, records, version: undefined };
}

/** Leaves out each name whose records all have only zeros. */
export function withoutUnused(contents: Contents): Contents {
  const { names, records } = contents;
  const used = new Uint8Array(names.size);
  for (const record of records.all()) {
    const isUsed = records.maxCounter(record) > 0 || records.bitmap(record)?.some(Boolean);
    if (isUsed) used[records.nameId(record)] = 1;
  }
  return selected(contents, (record) => used[records.nameId(record)] === 1);
}

/** Marks of hot and warm functions are no counts, and stay. */
export function scaled(contents: Contents, factor: number): Contents {
  const copy = selected(contents, () => true);
  const { records } = copy;
  const { counters, valueCounts } = records;
  for (const record of records.all()) {
    for (let i = records.firstCounter(record) + (records.mark(record) ? 1 : 0); i < records.endCounter(record); i++) {
      counters.set(i, scaledCount(counters.get(i), factor, MAX_COUNTER));
    }
  }
  for (let i = 0; i < valueCounts.length; i++) valueCounts.set(i, scaledCount(valueCounts.get(i), factor, MAX_U64));
  return copy;
}

/** Calls `visit` for each site whose values are the hashes of names. */
function forEachNamedSite(records: Records, visit: (site: number, kind: number) => void): void {
  for (const record of records.all()) {
    for (const kind of records.hasSites(record) ? [IPVK_INDIRECT_CALL_TARGET, IPVK_VTABLE_TARGET] : []) {
      for (let site = records.firstSite(record, kind); site < records.endSite(record, kind); site++) visit(site, kind);
    }
  }
}

/** The hashes that sites and traces hold. That of uninstrumented code, 0, stands for no name. */
export function referencedHashes({ records, traces }: Contents): Set<bigint> {
  const hashes = new Set(traces.flatMap(({ functions }) => functions));
  forEachNamedSite(records, (site) => {
    for (let i = records.firstValue(site); i < records.endValue(site); i++) hashes.add(records.values.get(i));
  });
  hashes.delete(0n);
  return hashes;
}

/** Renames everything that has a name, and adds up what then has the same one. */
export function renamed(
  contents: Contents,
  rename: (name: string) => string,
  hashed: ReadonlyMap<bigint, string>,
  warn: (message: string) => void,
): Contents {
  const { names } = contents;
  const table = new NameTable();
  const records = new Records();
  const newIds = Array.from({ length: names.size }, (_, id) => table.intern(rename(names.name(id))));
  for (const record of contents.records.all()) {
    records.append(contents.records, record, newIds[contents.records.nameId(record)]);
  }
  const newHashes = new Map<bigint, { md5: bigint; id: number }>();
  for (const md5 of referencedHashes(contents)) {
    const oldId = names.index.find(lowHalf(md5), highHalf(md5));
    const id = oldId >= 0 ? newIds[oldId] : hashed.has(md5) ? table.intern(hashed.get(md5)!) : -1;
    if (id >= 0) newHashes.set(md5, { md5: nameMd5(table.bytes(id)), id });
  }
  const vtables = new Set(contents.vtables.map((id) => newIds[id]));
  forEachNamedSite(records, (site, kind) => {
    const values = new Map<bigint | SiteValue, SiteValue>();
    for (const value of records.siteValues(site)) {
      const old = joinHalves(value.low, value.high);
      const { md5 = old, id = -1 } = newHashes.get(old) ?? {};
      if (kind === IPVK_VTABLE_TARGET && hashed.has(old) && id >= 0) vtables.add(id);
      // Unknown targets all have the hash 0, and are not one target for that.
      const key = md5 === 0n ? value : md5;
      const before: Count = values.get(key)?.count ?? 0;
      values.set(key, { low: lowHalf(md5), high: highHalf(md5), count: addCounts(before, value.count) });
    }
    records.replaceSiteValues(site, [...values.values()]);
  });
  const traces = contents.traces.map(({ weight, functions }) => ({
    weight,
    functions: functions.map((md5) => newHashes.get(md5)?.md5 ?? md5),
  }));
  return consolidated(
    { ...contents, names: Names.of(table), records, vtables: [...vtables], traces, merged: false },
    warn,
  );
}
