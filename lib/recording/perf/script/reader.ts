import { HotlensError, placePrefix, quoted } from "../../../io/error.ts";
import type { Input } from "../../../io/input.ts";
import { type LineReader, SPACE, streamLines } from "../../../io/line_reader.ts";
import { decodeText } from "../../../io/text.ts";
import { ChunkCursor } from "../stream/chunk_cursor.ts";
import { PERF_MESSAGE, preambleOf, SYMBOLIC_BRANCH } from "../stream/detect.ts";
import {
  emptyFacts,
  hexWords,
  NO_PID,
  type RecordingFacts,
  type RecordSink,
  Sample,
  type SampleText,
} from "../stream/records.ts";
import { findBranches, ScriptBranches } from "./branches.ts";
import { parseSampleFields, type PrintedAddress, type SampleFields } from "./fields.ts";
import { INLINED, isUntabbedFrame, ScriptFrames } from "./frames.ts";
import { parseTaskLine, RECORD_PREFIX } from "./tasks.ts";

const TAB = 9;
const HASH = 35;
const NOT_INLINED: readonly string[] = [];
/** A sample of a thread whose name starts as a comment does. */
const HASH_THREAD = /^#\S.{0,14}\s+\d+(\/\d+)?\s+(\[\d+\]\s+)?\d+\.\d+:(\s|$)/;
/** What `-F +srcline` puts below an address. */
const SOURCE_LINE = /^ {2}(\S.*)?(:\d+|\[[0-9a-f]+\])( \(inlined\))?$/;

/** Streams the output of `perf script` into a sink. */
export async function readScript(input: Input, sink: RecordSink): Promise<RecordingFacts> {
  const facts = emptyFacts();
  const cursor = new ChunkCursor(input.chunks());
  const preamble = preambleOf(input.head);
  const foreign = preamble.find((line) => line.trim() !== "" && !line.startsWith("#") && !PERF_MESSAGE.test(line));
  if (foreign) {
    facts.warnings.push(`${input.name}: the lines above the samples are left out, such as ${quoted(foreign)}`);
  }
  const reader = new ScriptReader(sink, facts, preamble.length);
  await reader.read(streamLines(cursor.until(Infinity), input.name));
  if (cursor.isCutShort) facts.warnings.push(`${input.name}: the gzip data is cut short; using what it holds`);
  else if (!reader.isCutShort) facts.warnings.push(...input.cutShortWarnings());
  facts.course.isCutShort = cursor.isCutShort || reader.isCutShort;
  return facts;
}

class LineText implements SampleText {
  symbol: string | undefined = undefined;
  symbolOffset: number | undefined = undefined;
  inlined: readonly string[] = [];
  command = "";
  isFrame = false;
  place: PrintedAddress | undefined = undefined;
  /** At the line with the sample's branches, if it has any. */
  branchLine: LineReader | undefined = undefined;

  /** The address that stands for `place`, which for a caller is one less. */
  #low = 0;
  #high = 0;

  constructor(readonly frames: ScriptFrames, readonly sample: Sample) {}

  select(place: PrintedAddress | undefined, inlined: readonly string[], low: number, high: number): void {
    this.place = place;
    this.inlined = inlined;
    this.symbol = place?.symbol;
    this.symbolOffset = place?.symbolOffset === undefined ? undefined : place.symbolOffset - (place.low - low | 0);
    this.#low = low;
    this.#high = high;
  }

  selectFrame(index: number): void {
    const { place, inlined } = this.frames.list[index];
    this.select(place, inlined, this.sample.stack.low(index), this.sample.stack.high(index));
  }

  objectAt(low: number, high: number): string | undefined {
    if (this.place && this.#low === low && this.#high === high) {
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
  readonly #frames = new ScriptFrames();
  readonly #text = new LineText(this.#frames, this.#sample);
  readonly #preambleLines: number;
  readonly #branches = new ScriptBranches();
  /** A sample whose frames or branches may follow. */
  #open: SampleFields | undefined;
  /** Whether the open sample has no line of its own, so that only a blank line ends it. */
  #isHeadless = false;
  #previous: SampleFields | undefined;
  /** Whether the line before was a sample's without an address, or a frame. */
  #isInChain = false;
  /** The line before, if it looked like a comment. */
  #comment: string | undefined;

  constructor(sink: RecordSink, facts: RecordingFacts, preambleLines = 0) {
    this.#preambleLines = preambleLines;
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
        if (lines.number <= this.#preambleLines) continue;
        const first = lines.start === lines.end ? undefined : lines.bytes[lines.start];
        const isComment = first === HASH && !HASH_THREAD.test(lines.text());
        if (first === undefined) {
          if (this.#isHeadless) this.#close();
          this.#isInChain = false;
        } else if (first === TAB) this.#readFrame(lines);
        else if (!isComment) this.#readLine(lines);
        this.#comment = isComment ? lines.text() : undefined;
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
    if (!hasBranches && isUntabbedFrame(text, this.#isInChain)) return this.#readFrame(lines);
    if (text.charCodeAt(0) > SPACE && PERF_MESSAGE.test(text)) return;
    const continues = text === "" && this.#text.isFrame;
    if (!continues) {
      const follows = this.#open;
      this.#close();
      const fields = parseSampleFields(text, hasBranches);
      // perf prints the same fields for every sample, so a lone number before one that has no pid is not a pid.
      if (hasBranches && fields?.pid === NO_PID && follows && follows.pid !== NO_PID && !follows.place) {
        throw lines.error(
          "a number before a sample is a weight for llvm-profgen, which is not read; give the samples whole",
        );
      }
      if (!fields || (!this.#previous && SYMBOLIC_BRANCH.test(text))) throw notASample(text, lines);
      if (lines.unterminated && this.#hasLessThanPrevious(fields)) throw notASample(text, lines);
      this.#open = fields;
      this.#isInChain = !fields.place;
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
    // Frames follow no comment, so that was a sample's line.
    const named = this.#comment !== undefined && !this.#isInChain && parseSampleFields(this.#comment, false);
    if (named) {
      this.#close();
      this.#open = named;
    }
    const open = this.#open;
    const frames = this.#frames;
    this.#isInChain = true;
    if (this.#text.isFrame ? frames.hasLeaf && !this.#sink.takesStacks : open?.place) return;
    if (!frames.add(lines.text())) throw notASample(lines.text(), lines);
    this.#isHeadless ||= !open;
    (this.#open ??= parseSampleFields("", true)!).place = frames.list[0].place;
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
    sample.stack.size = 0;
    if (text.isFrame && this.#sink.takesStacks) this.#frames.writeStack(sample.stack);
    text.select(place, text.isFrame ? this.#frames.list[0].inlined : NOT_INLINED, sample.low, sample.high);
    text.command = fields.command;
    text.branchLine = branchLine;
    this.#open = undefined;
    this.#previous = fields;
    this.#sink.sample(sample);
    if (text.isFrame) this.#frames.list.length = 0;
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
