import { HotlensError, placePrefix, quoted } from "../../../io/error.ts";
import type { Input } from "../../../io/input.ts";
import { type LineReader, streamLines } from "../../../io/line_reader.ts";
import { decodeText } from "../../../io/text.ts";
import { ChunkCursor } from "../stream/chunk_cursor.ts";
import { SYMBOLIC_BRANCH } from "../stream/detect.ts";
import {
  emptyFacts,
  hexWords,
  type RecordingFacts,
  type RecordSink,
  Sample,
  type SampleText,
} from "../stream/records.ts";
import { findBranches, ScriptBranches } from "./branches.ts";
import { parsePlace, parseSampleFields, type PrintedAddress, type SampleFields } from "./fields.ts";
import { parseTaskLine, RECORD_PREFIX } from "./tasks.ts";

const TAB = 9;
const HASH = 35;
/** Stands in the place of a frame's file. */
const INLINED = "inlined";
/** What `-F +srcline` puts below an address. */
const SOURCE_LINE = /^ {2}(\S.*)?(:\d+|\[[0-9a-f]+\])( \(inlined\))?$/;

/** Streams the output of `perf script` into a sink. */
export async function readScript(input: Input, sink: RecordSink): Promise<RecordingFacts> {
  const facts = emptyFacts();
  const cursor = new ChunkCursor(input.chunks());
  const reader = new ScriptReader(sink, facts);
  await reader.read(streamLines(cursor.until(Infinity), input.name));
  if (cursor.isCutShort) facts.warnings.push(`${input.name}: the gzip data is cut short; using what it holds`);
  else if (!reader.isCutShort) facts.warnings.push(...input.cutShortWarnings());
  facts.course.isCutShort = cursor.isCutShort || reader.isCutShort;
  return facts;
}

class LineText implements SampleText {
  symbol: string | undefined = undefined;
  symbolOffset: number | undefined = undefined;
  command = "";
  isFrame = false;
  place: PrintedAddress | undefined = undefined;
  /** At the line with the sample's branches, if it has any. */
  branchLine: LineReader | undefined = undefined;

  objectAt(low: number, high: number): string | undefined {
    if (this.place?.low === low && this.place.high === high) {
      return this.place.path === INLINED ? "[unknown]" : this.place.path;
    }
    const line = this.branchLine?.text() ?? "";
    const mark = `0x${hexWords(low, high)}(`;
    const at = line.indexOf(mark);
    return at < 0 ? undefined : line.slice(at + mark.length, line.indexOf(")/", at)).replace(/ \(deleted\)$/, "");
  }
}

/**
 * Reads the lines of `perf script`. A sample is one line or, with a call chain, a line, its frames (each after a tab,
 * the innermost first) and a line of branches.
 */
export class ScriptReader {
  /** Whether the last line was too incomplete to be used. */
  isCutShort = false;
  readonly #sink: RecordSink;
  readonly #facts: RecordingFacts;
  readonly #events = new Map<string, number>();
  readonly #sample = new Sample();
  readonly #text = new LineText();
  readonly #branches = new ScriptBranches();
  /** A sample whose frames or branches may follow. */
  #open: SampleFields | undefined;
  /** Whether the open sample has no line of its own, so that only a blank line ends it. */
  #isHeadless = false;
  #previous: SampleFields | undefined;

  constructor(sink: RecordSink, facts: RecordingFacts) {
    this.#sink = sink;
    this.#facts = facts;
    facts.events.forEach((name, index) => this.#events.set(name, index));
  }

  async read(text: AsyncIterable<LineReader>): Promise<void> {
    for await (const lines of text) this.#readLines(lines);
    this.#close();
  }

  #readLines(lines: LineReader): void {
    try {
      while (lines.nextOrBlank()) {
        const first = lines.bytes[lines.start];
        if (lines.start === lines.end) {
          if (this.#isHeadless) this.#close();
        } else if (first === TAB) this.#readFrame(lines);
        else if (first !== HASH) this.#readLine(lines);
      }
    } catch (error) {
      if (!(error instanceof HotlensError && lines.unterminated && this.#previous)) throw error;
      this.isCutShort = true;
      const place = placePrefix({ file: lines.file, line: lines.number });
      this.#facts.warnings.push(`${place}the text is cut short in this line; using the lines before it`);
    }
  }

  #readLine(lines: LineReader): void {
    const { bytes, start, end } = lines;
    const branchesAt = findBranches(bytes, start, end);
    const hasBranches = branchesAt < end;
    const text = decodeText(bytes, start, branchesAt).trimEnd();
    const recordAt = text.indexOf(RECORD_PREFIX);
    if (recordAt >= 0 && !/\S/.test(text.charAt(recordAt - 1))) {
      return this.#readRecord(lines.text().slice(recordAt + RECORD_PREFIX.length), lines);
    }
    if (!hasBranches && SOURCE_LINE.test(text) && (this.#open || this.#previous)) return;
    const continues = text === "" && this.#text.isFrame;
    if (!continues) {
      this.#close();
      const fields = parseSampleFields(text, hasBranches);
      if (!fields || (!this.#previous && SYMBOLIC_BRANCH.test(text))) throw notASample(text, lines);
      if (lines.unterminated && this.#hasLessThanPrevious(fields)) throw notASample(text, lines);
      this.#open = fields;
    }
    if (!hasBranches) return;
    const malformed = this.#branches.read(bytes, branchesAt, end);
    if (malformed >= 0) {
      this.#open = undefined;
      const entry = decodeText(bytes, malformed, end).split(/\s/, 1)[0];
      throw lines.error(`expected a branch such as 0x401000/0x401020/P/-/-/0, found ${quoted(entry)}`);
    }
    this.#close(lines);
  }

  #hasLessThanPrevious({ place }: SampleFields): boolean {
    const before = this.#previous?.place;
    return before !== undefined && (!place || (before.path !== undefined && place.path === undefined));
  }

  #readFrame(lines: LineReader): void {
    const open = this.#open;
    if (open?.place && open.place.path !== INLINED) return;
    const place = parsePlace(lines.text());
    if (!place) throw notASample(lines.text(), lines);
    // Inlined calls come first, without a file, and then the function that holds them, at the same address.
    if (open?.place && open.place.low !== place.low) return;
    this.#isHeadless ||= !open;
    (this.#open ??= parseSampleFields("", true)!).place = place;
    this.#text.isFrame = true;
  }

  #readRecord(text: string, lines: LineReader): void {
    this.#close();
    this.#facts.lost += Number(/^LOST\w*\b.*\blost\D{1,12}(\d+)/.exec(text)?.[1] ?? 0);
    const task = parseTaskLine(text, lines);
    if (task) this.#sink.task(task);
  }

  /** Hands the open sample on, with the branches just read from `branchLine`. */
  #close(branchLine?: LineReader): void {
    const fields = this.#open;
    const sample = this.#sample;
    const text = this.#text;
    if (!fields) return;
    const { place } = fields;
    sample.event = this.#eventIndex(fields.event);
    sample.pid = fields.pid;
    sample.tid = fields.tid;
    sample.period = fields.period;
    sample.low = place?.low ?? 0;
    sample.high = place?.high ?? 0;
    sample.dataLow = fields.data?.low ?? 0;
    sample.dataHigh = fields.data?.high ?? 0;
    sample.branches = this.#branches.words;
    sample.branchCount = branchLine ? this.#branches.count : 0;
    sample.text = text;
    text.place = place;
    text.symbol = place?.symbol;
    text.symbolOffset = place?.symbolOffset;
    text.command = fields.command;
    text.branchLine = branchLine;
    this.#open = undefined;
    this.#previous = fields;
    this.#sink.sample(sample);
    text.isFrame = this.#isHeadless = false;
  }

  #eventIndex(name: string): number {
    let index = this.#events.get(name);
    if (index === undefined) this.#events.set(name, index = this.#facts.events.push(name) - 1);
    return index;
  }
}

function notASample(text: string, lines: LineReader): HotlensError {
  if (SYMBOLIC_BRANCH.test(text)) return lines.error("the branches have no addresses: print brstack, not brstacksym");
  return lines.error(`expected a line of perf script, found ${quoted(text)}`);
}
