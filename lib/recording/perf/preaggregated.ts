/** perf2bolt's pre-aggregated text: one counted trace or sample a line. */
import { type Count, parseCount } from "../../io/count.ts";
import { quoted } from "../../io/error.ts";
import type { Input } from "../../io/input.ts";
import { type LineReader, streamLines } from "../../io/line_reader.ts";
import { decodeText } from "../../io/text.ts";
import { FALL_THROUGH, FROM_OUTSIDE, FROM_RETURN, NO_END } from "../../observation/facts.ts";
import { Places } from "../../observation/places.ts";
import { type Aggregate, CountedGroup, type EventCounts, recordedEvents } from "./aggregate/aggregate.ts";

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
export const STRAIGHT_LINES: ReadonlyMap<string, number> = new Map([["F", FALL_THROUGH], ["f", FROM_OUTSIDE], [
  "r",
  FROM_RETURN,
]]);

export async function readPreaggregated(input: Input): Promise<Aggregate> {
  const reader = new PreaggregatedReader(input.name);
  for await (const lines of streamLines(input.chunks(), input.name)) while (lines.next()) reader.read(lines);
  return reader.finish(input.cutShortWarnings());
}

class PreaggregatedReader {
  readonly #file: string;
  readonly #places: Places;
  readonly #group = new CountedGroup(undefined);
  readonly #names: string[] = [];
  #event = this.#eventNamed("");
  /** Where each field of the current line starts and ends. */
  readonly #bounds: number[] = [];
  readonly #warnings: string[] = [];
  #isCutShort = false;

  constructor(file: string) {
    this.#file = file;
    this.#places = new Places(file);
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
      this.#isCutShort = true;
      this.#warnings.push(lines.error("the text is cut short in this line; using the lines before it").message);
    } else throw lines.error(`expected "${kind} ${LAYOUTS[kind]}", found ${quoted(lines.text())}`);
  }

  /** `cutShort` is what the input says of its end, for a last line that looked whole. */
  finish(cutShort: string[]): Aggregate {
    if (!this.#isCutShort) this.#warnings.push(...cutShort);
    const groups = [this.#group];
    for (const { id } of this.#places.modules) this.#group.modules.add(id);
    return {
      file: this.#file,
      format: "preaggregated",
      places: this.#places,
      events: recordedEvents(this.#names, groups),
      groups,
      unwanted: new CountedGroup(undefined),
      host: {},
      hasMappings: false,
      lost: 0,
      warnings: this.#warnings,
    };
  }

  #addRecord(kind: string, fields: number, lines: LineReader): void {
    const place = (field: number) => this.#place(lines, field);
    const count = (field: number) => this.#count(lines, field);
    const counts = this.#event;
    if (kind === "E") this.#event = this.#eventNamed(this.#text(lines, 1));
    else if (kind === "S") {
      const address = place(1);
      const samples = count(2);
      counts.samples.addExactly(address, 0, 0, samples, 0);
      counts.totals.of(this.#places.moduleId(address)).samples += Number(samples);
    } else if (kind === "B") this.#addTrace(place(1), place(2), NO_END, count(3), count(4));
    else if (kind === "T" || kind === "R") {
      const branch = this.#mark(lines, 1) || place(1);
      const end = this.#mark(lines, 3) ? NO_END : place(3);
      if (kind === "R") counts.returns.add(branch);
      this.#addTrace(branch, place(2), end, count(4), fields > 4 ? count(5) : 0);
    } else this.#addTrace(STRAIGHT_LINES.get(kind)!, place(1), place(2), count(3), 0);
  }

  #addTrace(branch: number, start: number, end: number, count: Count, mispredicted: Count): void {
    this.#event.traces.addExactly(branch, start, end, count, mispredicted);
    this.#event.totals.of(this.#places.moduleId(start)).branches += Number(count);
  }

  #eventNamed(name: string): EventCounts {
    const known = this.#names.indexOf(name);
    return this.#group.of(known < 0 ? this.#names.push(name) - 1 : known);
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
  #place(lines: LineReader, field: number): number {
    const { bytes } = lines;
    const start = this.#bounds[2 * field];
    const end = this.#bounds[2 * field + 1];
    const places = this.#places;
    let digits = end;
    while (digits > start && bytes[digits - 1] !== COLON) digits--;
    const buildId = digits > start ? decodeText(bytes, start, digits - 1).toLowerCase().replace(/^0x/, "") : undefined;
    const offset = parseCount(bytes, bytes[digits] === 48 && bytes[digits + 1] === 120 ? digits + 2 : digits, end, 16);
    if (offset === undefined) throw lines.error(`expected a hex address, found ${quoted(this.#text(lines, field))}`);
    if (typeof offset === "bigint") return places.locate(offset >> 63n ? places.kernel : places.unknown, 0);
    const isUnknown = offset === 0 || buildId === "x";
    return places.locate(
      isUnknown ? places.unknown : places.module(buildId ? `[${buildId}]` : "", "image", buildId),
      offset,
    );
  }
}
