import type { InstrProfile } from "../../profile/instr/instr_profile.ts";
import { functionData, type InstrFunction, tracesData, traitsOf } from "../../profile/instr/plain_data.ts";
import { byFunction, memberRecords, type ProfileRecord, type ProfileRecords, traitRecords } from "./records.ts";

/** An indexed file keeps only the hash of a call target that has no counts, so `other` may have to supply the name. */
export function instrRecords({ contents }: InstrProfile, other: InstrProfile): ProfileRecords {
  const named = (label: string) =>
    /^md5:\d+$/.test(label) && other.contents.names.nameOf(BigInt(label.slice("md5:".length))) || label;
  const { names, records } = contents;
  const traits = traitsOf(contents);
  return {
    properties: [
      // A text without a header is what the front end's profiles look like.
      ...traitRecords({ ...traits, level: traits.level ?? "frontend" }),
      ...memberRecords("binary id", contents.binaryIds),
      ["traces seen", contents.tracesSeen],
      ...tracesData(contents).map((
        { weight, functions },
      ): ProfileRecord => [`trace ${functions.map(named).join(",")}`, weight]),
    ],
    functions: byFunction(
      records.all(),
      (record) => names.name(records.nameId(record)),
      (record) => functionRecords(functionData(contents, record), named),
    ),
  };
}

/** One name may have several versions, which their hashes tell apart. */
function* functionRecords(fn: InstrFunction, named: (label: string) => string): Generator<ProfileRecord> {
  const version = `hash ${fn.hash}`;
  for (const [index, count] of fn.counters.entries()) yield [`${version}, counter ${index}`, count];
  for (const [index, byte] of fn.bitmap?.entries() ?? []) yield [`${version}, bitmap byte ${index}`, `${byte}`];
  const sitesByKind = {
    "indirect call": fn.indirectCalls,
    "memory operation": fn.memoryOperations,
    "vtable load": fn.vtables,
  };
  for (const [kind, sites] of Object.entries(sitesByKind)) {
    if (!sites) continue;
    yield [`${version}, ${kind}s`, `${sites.length}`];
    for (const [index, values] of sites.entries()) {
      for (const value of values) {
        yield [
          `${version}, ${kind} ${index}, ${"name" in value ? named(value.name) : `size ${value.size}`}`,
          value.count,
        ];
      }
    }
  }
}
