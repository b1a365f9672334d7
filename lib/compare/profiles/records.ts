import type { Count } from "../../io/count.ts";

/** A fact of a profile: what it is about, and a count or some other value. Counts of the same record add up. */
export type ProfileRecord = readonly [record: string, value: Count | string];

/** What a profile means, with no trace of its format or order. Records are made a function at a time. */
export interface ProfileRecords {
  properties: Iterable<ProfileRecord>;
  /** The records of each function, by its symbol. */
  functions: ReadonlyMap<string, () => Iterable<ProfileRecord>>;
}

/** Gathers the parts of a profile that belong to each function; a file may list one function several times. */
export function byFunction<Part>(
  parts: Iterable<Part>,
  symbolOf: (part: Part) => string,
  recordsOf: (part: Part) => Iterable<ProfileRecord>,
): ProfileRecords["functions"] {
  const functions = new Map<string, () => Iterable<ProfileRecord>>();
  for (const [symbol, own] of Map.groupBy(parts, symbolOf)) {
    functions.set(symbol, () => own.values().flatMap(recordsOf));
  }
  return functions;
}

/** A record for each field, named in words: `contextSensitive` is "context sensitive". */
export function traitRecords(traits: object): ProfileRecord[] {
  return Object.entries(traits).map(([name, value]) => [name.replace(/[A-Z]/g, " $&").toLowerCase(), `${value}`]);
}

/** A record for each member of a set. */
export function memberRecords(what: string, members: Iterable<string>): ProfileRecord[] {
  return Array.from(members, (member) => [`${what} ${member}`, "listed"]);
}
