/** Reads the PERFTEXT container, which holds the outputs of the perf commands that perf2bolt runs. */
import { HotlensError, quoted } from "../../../io/error.ts";
import type { Input } from "../../../io/input.ts";
import { type LineReader, streamLines } from "../../../io/line_reader.ts";
import { hasPrefix } from "../../../io/text.ts";
import { ScriptReader } from "../script/reader.ts";
import { parseTaskLine, RECORD_PREFIX } from "../script/tasks.ts";
import { ChunkCursor } from "../stream/chunk_cursor.ts";
import { emptyFacts, type RecordingFacts, type RecordSink, type Sample, type TaskRecord } from "../stream/records.ts";
import { fileRange, Spool, spooling } from "../stream/spool.ts";
import { parsePerftextHeader, type PerftextSectionName, type TextSection } from "./header.ts";

const TAB = 9;
const HASH = 35;

/** The MEM section repeats samples for the sake of their data addresses. */
export interface PerftextSink extends RecordSink {
  access(sample: Sample): void;
}

interface PlacedTask {
  record: TaskRecord;
  time: number;
  /** How many samples come before it. */
  place: number;
}

/** What a first pass learns about a section. */
interface Survey {
  tasks: PlacedTask[];
  samples: number;
  /** Reads the section again. */
  lines(): AsyncIterable<LineReader>;
}

/** Streams a container into a sink. MAIN is read twice, as it depends on TASK, which follows it. */
export async function readPerftext(input: Input, sink: PerftextSink): Promise<RecordingFacts> {
  const file = input.name;
  const sections = parsePerftextHeader(input.head, file);
  const facts = emptyFacts();
  if (input.size !== undefined) checkSize(sections, input.size, input);
  for (const name of ["MMAP", "MAIN"]) {
    if (!sections.some((section) => section.name === name)) {
      throw new HotlensError(`the PERFTEXT header lacks the required section ${name}`, { file, line: 1 });
    }
  }
  using spools = new DisposableStack();
  const surveys = await surveySections(input, sections, spools, facts);
  const main = surveys.get("MAIN")!;
  const tasks = orderTasks(main.samples, surveys.get("MMAP")!, surveys.get("TASK"));
  let next = 0;
  let seen = 0;
  const catchUp = (place: number) => {
    while (next < tasks.length && tasks[next].place <= place) sink.task(tasks[next++].record);
  };
  const task = (record: TaskRecord) => sink.task(record);
  const mainSink = {
    takesStacks: sink.takesStacks,
    task,
    sample: (sample: Sample) => {
      catchUp(seen++);
      return sink.sample(sample);
    },
  };
  await new ScriptReader(mainSink, facts).read(main.lines());
  catchUp(Infinity);
  const memory = surveys.get("MEM");
  if (memory) await new ScriptReader({ task, sample: (sample) => sink.access(sample) }, facts).read(memory.lines());
  return facts;
}

async function surveySections(input: Input, sections: TextSection[], spools: DisposableStack, facts: RecordingFacts) {
  const cursor = new ChunkCursor(input.chunks());
  const surveys = new Map<PerftextSectionName, Survey>();
  const { path, name: file } = input;
  await cursor.skipTo(sections[0].offset);
  let linesBefore = 1;
  for (const section of sections) {
    const { name, offset, size } = section;
    const firstLine = linesBefore;
    const hasSamples = name === "MAIN" || name === "MEM";
    // Of two sections with one name, the last counts.
    const counts = section === sections.findLast((other) => other.name === name);
    const spool = hasSamples && counts && path === undefined ? spools.use(new Spool()) : undefined;
    const again = () => streamLines(spool?.chunks() ?? fileRange(path!, offset, size), file, firstLine);
    const survey: Survey = { tasks: [], samples: 0, lines: again };
    for await (const lines of streamLines(spooling(cursor.until(offset + size), spool), file, firstLine)) {
      while (lines.next()) {
        if (!counts || (lines.unterminated && cursor.position < offset + size)) continue;
        if (name === "BUILDIDS") readBuildId(lines, facts);
        else surveyLine(lines, survey, !hasSamples);
      }
      linesBefore = lines.number;
    }
    surveys.set(name, survey);
  }
  await cursor.skipTo(Infinity);
  checkSize(sections, cursor.position, input);
  return surveys;
}

function checkSize(sections: TextSection[], found: number, { name: file, head }: Input): void {
  const { offset, size } = sections.at(-1)!;
  if (offset + size === found) return;
  const cause = head[sections[0].offset - 2] === 13 ? "; its line endings were changed to CRLF" : "";
  const reason = `the size does not add up: the PERFTEXT header states ${offset + size} bytes, the file has ${found}`;
  throw new HotlensError(reason + cause, { file, line: 1 });
}

function readBuildId(lines: LineReader, { buildIds }: RecordingFacts): void {
  const match = /^(?:([0-9a-f]+)\s+|\s+)(\S.*)$/s.exec(lines.text());
  if (!match) throw lines.error(`expected a build-id and a path, found ${quoted(lines.text())}`);
  if (match[1]) buildIds.set(match[2], match[1]);
}

function surveyLine(lines: LineReader, survey: Survey, mayHoldTasks: boolean): void {
  const { bytes, start, end } = lines;
  if (bytes[start] === TAB || bytes[start] === HASH) return;
  let at = mayHoldTasks ? start : end;
  while (at < end && !(bytes[at] === RECORD_PREFIX.charCodeAt(0) && hasPrefix(bytes, RECORD_PREFIX, at))) at++;
  if (at === end) return void survey.samples++;
  const text = lines.text();
  const recordAt = text.indexOf(RECORD_PREFIX);
  const record = parseTaskLine(text.slice(recordAt + RECORD_PREFIX.length), lines);
  const time = Number(/(?<!\d)(\d+\.\d+):\s*$/.exec(text.slice(0, recordAt))?.[1] ?? 0);
  if (record) survey.tasks.push({ record, time, place: survey.samples });
}

/**
 * MAIN has no times, but as perf prints them MMAP and TASK have a line for each of its samples, which places their
 * records among those. Without these lines all records come first, and a child that ever execs inherits nothing.
 */
function orderTasks(samples: number, mmap: Survey, task: Survey | undefined): PlacedTask[] {
  // Processes stay, since MEM is read after all of MAIN.
  const tasks = [...task?.tasks ?? [], ...mmap.tasks].filter(({ record }) => record.kind !== "exit");
  if (mmap.samples === samples && (!task?.tasks.length || task.samples === samples)) {
    return tasks.sort((a, b) => a.place - b.place || a.time - b.time);
  }
  const execs = new Set(tasks.filter(({ record }) => record.kind === "exec").map(({ record }) => record.pid));
  return tasks.filter(({ record }) => record.kind === "map" || (record.kind === "fork" && !execs.has(record.pid)))
    .map((placed) => ({ ...placed, place: 0 })).sort((a, b) => a.time - b.time);
}
