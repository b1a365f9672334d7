/** perf2bolt's pre-aggregated text: one counted trace or sample a line. */
import { type Count, MAX_U64, parseCount } from "../../io/count.ts";
import { quoted } from "../../io/error.ts";
import type { Input } from "../../io/input.ts";
import { type LineReader, streamLines } from "../../io/line_reader.ts";
import { decodeText } from "../../io/text.ts";
import { addTotals, type Aggregate, EventCounts, ObjectTotals } from "./aggregate/aggregate.ts";
import { boltEventName, type EventChoice } from "./aggregate/event_choice.ts";
import { FALL_THROUGH, FROM_OUTSIDE, FROM_RETURN, Locations, NO_END } from "./aggregate/locations.ts";
import type { BinaryLocations } from "./placement.ts";

const SPACE = 32;
const HASH = 35;
const DASH = 45;
const COLON = 58;

/** The fields of each record after its letter. One in brackets may be left out. */
const LAYOUTS: Readonly<Record<string, string>> = {
  T: "BRANCH START END COUNT [MISPREDICTED]",
  R: "BRANCH START END COUNT [MISPREDICTED]",
  B: "BRANCH START COUNT MISPREDICTED",
  F: "START END COUNT",
  f: "START END COUNT",
  r: "START END COUNT",
  S: "ADDRESS COUNT",
  E: "NAME",
};
const FIELD_COUNTS = new Map(
  Object.entries(LAYOUTS).map(([kind, layout]) => [kind, [layout.split(/ (?!\[)/).length, layout.split(" ").length]]),
);
/** The records without a branch, and the marks that stand in its place. In a `T` record these are -1, -2 and -3. */
const STRAIGHT_LINES = new Map([["F", FALL_THROUGH], ["f", FROM_OUTSIDE], ["r", FROM_RETURN]]);

export async function readPreaggregated(input: Input): Promise<Aggregate> {
  const reader = new PreaggregatedReader(input.name);
  for await (const lines of streamLines(input.chunks(), input.name)) while (lines.next()) reader.read(lines);
  return reader.finish();
}

class PreaggregatedReader {
  readonly #file: string;
  readonly #locations: Locations;
  readonly #events = new Map<string, { counts: EventCounts; tallies: ObjectTotals }>();
  #event = this.#eventNamed("");
  /** Where each field of the current line starts and ends. */
  readonly #bounds: number[] = [];
  readonly #warnings: string[] = [];

  constructor(file: string) {
    this.#file = file;
    this.#locations = new Locations(file);
  }

  read(lines: LineReader): void {
    const { bytes } = lines;
    const fields = this.#split(lines) - 1;
    const [start, end] = this.#bounds;
    if (bytes[start] === HASH) return;
    const kind = end === start + 1 ? String.fromCharCode(bytes[start]) : "";
    const expected = FIELD_COUNTS.get(kind);
    if (!expected) {
      throw lines.error(`expected a record of kind T, R, B, F, f, r, S or E, found ${quoted(lines.text())}`);
    }
    if (expected.includes(fields)) this.#addRecord(kind, fields, lines);
    else if (lines.unterminated && lines.number > 1 && fields < expected[0]) {
      this.#warnings.push(lines.error("the text is cut short in this line; using the lines before it").message);
    } else throw lines.error(`expected "${kind} ${LAYOUTS[kind]}", found ${quoted(lines.text())}`);
  }

  finish(): Aggregate {
    const entries = [...this.#events.values()];
    const locations = this.#locations;
    for (const { counts, tallies } of entries) tallies.forEach((tally) => addTotals(counts.total, tally));
    const objects = new Set(locations.objects.map(({ id }) => id));
    return {
      file: this.#file,
      format: "preaggregated",
      locations,
      events: entries.map(({ counts }) => counts),
      programs: [{ objects, tallies: entries.map(({ tallies }) => tallies) }],
      hasMappings: false,
      lost: 0,
      warnings: this.#warnings,
    };
  }

  #addRecord(kind: string, fields: number, lines: LineReader): void {
    const location = (field: number) => this.#location(lines, field);
    const count = (field: number) => this.#count(lines, field);
    const { counts, tallies } = this.#event;
    if (kind === "E") this.#event = this.#eventNamed(this.#text(lines, 1));
    else if (kind === "S") {
      const address = location(1);
      const samples = count(2);
      counts.samples.addExactly(address, 0, 0, samples, 0);
      tallies.of(this.#locations.objectId(address)).samples += Number(samples);
    } else if (kind === "B") this.#addTrace(location(1), location(2), NO_END, count(3), count(4));
    else if (kind === "T" || kind === "R") {
      const branch = this.#mark(lines, 1) || location(1);
      const end = this.#mark(lines, 3) ? NO_END : location(3);
      if (kind === "R") counts.returns.add(branch);
      this.#addTrace(branch, location(2), end, count(4), fields > 4 ? count(5) : 0);
    } else this.#addTrace(STRAIGHT_LINES.get(kind)!, location(1), location(2), count(3), 0);
  }

  #addTrace(branch: number, start: number, end: number, count: Count, mispredicted: Count): void {
    this.#event.counts.traces.addExactly(branch, start, end, count, mispredicted);
    this.#event.tallies.of(this.#locations.objectId(start)).branches += Number(count);
  }

  #eventNamed(name: string): { counts: EventCounts; tallies: ObjectTotals } {
    let event = this.#events.get(name);
    if (!event) this.#events.set(name, event = { counts: new EventCounts(), tallies: new ObjectTotals() });
    event.counts.name = name;
    return event;
  }

  /** Returns the number of fields. */
  #split({ bytes, start: at, end }: LineReader): number {
    let count = 0;
    while (at < end) {
      while (at < end && bytes[at] <= SPACE) at++;
      this.#bounds[count++] = at;
      while (at < end && bytes[at] > SPACE) at++;
      this.#bounds[count++] = at;
    }
    return count / 2;
  }

  #text({ bytes }: LineReader, field: number): string {
    return decodeText(bytes, this.#bounds[2 * field], this.#bounds[2 * field + 1]);
  }

  #count(lines: LineReader, field: number): Count {
    const count = parseCount(lines.bytes, this.#bounds[2 * field], this.#bounds[2 * field + 1]);
    if (count === undefined) throw lines.error(`expected a decimal count, found ${quoted(this.#text(lines, field))}`);
    return count;
  }

  /** 1, 2 or 3 for a field that is -1, -2 or -3, with a sign or as 64 bits; otherwise 0. */
  #mark(lines: LineReader, field: number): number {
    const start = this.#bounds[2 * field];
    if (lines.bytes[start] !== DASH && this.#bounds[2 * field + 1] - start < 16) return 0;
    const match = /^(?:-([123])|(?:\w+:)?(?:0x)?f{15}([fed]))$/i.exec(this.#text(lines, field));
    return !match ? 0 : match[1] ? Number(match[1]) : 16 - parseInt(match[2], 16);
  }

  /** Reads `[buildid:]offset`. The build-id `X` and the offset 0 both mean somewhere else. */
  #location(lines: LineReader, field: number): number {
    const { bytes } = lines;
    const start = this.#bounds[2 * field];
    const end = this.#bounds[2 * field + 1];
    const locations = this.#locations;
    let digits = end;
    while (digits > start && bytes[digits - 1] !== COLON) digits--;
    const buildId = digits > start ? decodeText(bytes, start, digits - 1).toLowerCase() : undefined;
    const offset = parseCount(bytes, bytes[digits] === 48 && bytes[digits + 1] === 120 ? digits + 2 : digits, end, 16);
    if (offset === undefined) throw lines.error(`expected a hex address, found ${quoted(this.#text(lines, field))}`);
    if (typeof offset === "bigint") return locations.locate(offset >> 63n ? locations.kernel : locations.unknown, 0);
    const isUnknown = offset === 0 || buildId === "x";
    return locations.locate(
      isUnknown ? locations.unknown : locations.object(buildId ? `[${buildId}]` : "", "image", buildId),
      offset,
    );
  }
}

/**
 * One event of a recording as pre-aggregated text for one binary, sorted; all else becomes the address 0.
 * Mispredictions get `B` records of their own, with a count of 0, since perf2bolt 22 takes none on `T`.
 */
export function formatPreaggregated(
  aggregate: Aggregate,
  { event, branches }: EventChoice,
  placement: BinaryLocations,
): string {
  const field = (location: number) => location === NO_END ? MAX_U64.toString(16) : placement.preaggregated(location);
  const sums = new Map<string, bigint>();
  const mispredictions = new Map<string, bigint>();
  const add = (to: Map<string, bigint>, key: string, count: Count) => to.set(key, (to.get(key) ?? 0n) + BigInt(count));
  const letters = new Map(Array.from(STRAIGHT_LINES, ([letter, mark]) => [mark, letter]));
  for (const { a, b, c, count, extra } of branches ? event.traces : event.samples) {
    if (!placement.holds(a) && !(branches && placement.holds(b))) continue;
    if (!branches) add(sums, `S ${field(a)}`, count);
    else if (letters.has(a)) add(sums, `${letters.get(a)} ${field(b)} ${field(c)}`, count);
    else {
      if (count > 0) add(sums, `${event.returns.has(a) ? "R" : "T"} ${field(a)} ${field(b)} ${field(c)}`, count);
      if (extra > 0) add(mispredictions, `B ${field(a)} ${field(b)} 0`, extra);
    }
  }
  const lines = (records: Map<string, bigint>) =>
    Array.from(records, ([key, sum]) => `${key} ${sum > MAX_U64 ? MAX_U64 : sum}\n`).sort().join("");
  return (event.name ? `E ${boltEventName(aggregate, event)}\n` : "") + lines(sums) + lines(mispredictions);
}
