import type { ByteReader } from "../../../io/byte_reader.ts";
import { HotlensError } from "../../../io/error.ts";
import { hexBytes } from "../../../io/text.ts";
import {
  deviceNumber,
  emptyFacts,
  mappedOffset,
  type Mapping,
  type RecordingFacts,
  type RecordSink,
  type TaskRecord,
} from "../stream/records.ts";
import { type DataEvent, DataEvents, paddedString, wideNumber } from "./events.ts";
import { RECORD_HEADER_BYTES, type RecordSplitter } from "./record_splitter.ts";
import { SampleDecoder } from "./samples.ts";
import { TimeOrder } from "./time_order.ts";
import { Timeline } from "./timeline.ts";

const PERF_RECORD_MMAP = 1;
const PERF_RECORD_LOST = 2;
const PERF_RECORD_COMM = 3;
const PERF_RECORD_EXIT = 4;
const PERF_RECORD_THROTTLE = 5;
const PERF_RECORD_UNTHROTTLE = 6;
const PERF_RECORD_FORK = 7;
const PERF_RECORD_SAMPLE = 9;
const PERF_RECORD_MMAP2 = 10;
const PERF_RECORD_LOST_SAMPLES = 13;
const PERF_RECORD_SWITCH = 14;
const PERF_RECORD_HEADER_ATTR = 64;
const PERF_RECORD_HEADER_TRACING_DATA = 66;
const PERF_RECORD_HEADER_BUILD_ID = 67;
const PERF_RECORD_FINISHED_ROUND = 68;
const PERF_RECORD_AUXTRACE_INFO = 70;
const PERF_RECORD_AUXTRACE = 71;
const PERF_RECORD_EVENT_UPDATE = 78;
const PERF_RECORD_HEADER_FEATURE = 80;
const PERF_RECORD_COMPRESSED = 81;
const PERF_RECORD_COMPRESSED2 = 83;
const PERF_RECORD_MISC_MMAP_DATA = 1 << 13;
const PERF_RECORD_MISC_COMM_EXEC = 1 << 13;
const PERF_RECORD_MISC_FORK_EXEC = 1 << 13;
const PERF_RECORD_MISC_SWITCH_OUT = 1 << 13;
const PERF_RECORD_MISC_SWITCH_OUT_PREEMPT = 1 << 14;
const PERF_RECORD_MISC_MMAP_BUILD_ID = 1 << 14;
const PERF_RECORD_MISC_BUILD_ID_SIZE = 1 << 15;
const PERF_RECORD_MISC_LOST_SAMPLES_BPF = 1 << 15;
const PERF_EVENT_UPDATE__NAME = 2;
const HEADER_BUILD_ID = 2;
const HEADER_OSRELEASE = 4;
const HEADER_EVENT_DESC = 12;
/** The sections that `readFeature` has a use for. */
export const WANTED_FEATURES: readonly number[] = [HEADER_BUILD_ID, HEADER_OSRELEASE, HEADER_EVENT_DESC];
const BUILD_ID_BYTES = 20;

/** By the type in PERF_RECORD_AUXTRACE_INFO: the trace's name, and the `--itrace` that makes samples with branches. */
const HARDWARE_TRACES: Readonly<Record<number, readonly [name: string, itrace: string]>> = {
  1: ["an Intel PT trace", "i100usl"],
  2: ["an Intel BTS trace", "b"],
  3: ["an Arm ETM trace", "i1000il"],
  4: ["an Arm SPE trace", "bl"],
};

/** Gives each record of perf.data its meaning. Records of other types than it needs are passed over. */
export class RecordDecoder {
  readonly events: DataEvents = new DataEvents();
  /** As far as they have been read. */
  readonly facts: RecordingFacts = emptyFacts();
  readonly #file: string;
  readonly #order: TimeOrder;
  readonly #samples: SampleDecoder;
  readonly #timeline = new Timeline();
  #traceType = 0;
  #hasTrace = false;

  constructor(file: string, sink: RecordSink) {
    this.#file = file;
    this.#order = new TimeOrder(sink);
    this.#samples = new SampleDecoder(this.events, this.#order, sink.takesStacks ?? false);
  }

  /** Decodes records until the chunk is used up, or until a compressed one, whose zstd data it returns. */
  decode(records: RecordSplitter): Uint8Array | undefined {
    while (records.next()) {
      if (records.type === PERF_RECORD_SAMPLE) this.#samples.decode(records);
      else if (records.type === PERF_RECORD_COMPRESSED || records.type === PERF_RECORD_COMPRESSED2) {
        const body = records.body("a compressed record");
        return body.take(records.type === PERF_RECORD_COMPRESSED ? body.remaining : body.u64());
      } else this.#decodeOther(records, records.body(`a record of type ${records.type}`));
    }
  }

  /** Reads one of the sections that describe the recording as a whole. */
  readFeature(feature: number, section: ByteReader): void {
    if (feature === HEADER_EVENT_DESC) this.events.readNames(section);
    if (feature === HEADER_OSRELEASE) this.facts.kernelRelease = paddedString(section.take(section.u32()));
    while (feature === HEADER_BUILD_ID && section.remaining > 0) {
      const start = section.position;
      const size = section.seek(start + 6).u16();
      this.#readBuildId(section.seek(start).section(size, "a build-id record"));
    }
  }

  finish(): RecordingFacts {
    this.#order.finish();
    const facts = this.facts;
    const file = this.#file;
    const { count, strays, losses } = this.#samples;
    facts.events = this.events.list.map(({ name }) => name);
    facts.details = this.events.list.map((event) => ({
      excludes: event.excludes,
      filtersBranches: event.filtersBranches,
      isCounted: Boolean(event.read?.idAt),
      lost: losses.lost(event),
      throttled: losses.throttled(event),
      pace: losses.pace(event),
    }));
    facts.lost = facts.details.reduce((sum, { lost }) => sum + lost, 0);
    facts.course = this.#timeline.finish();
    if (strays > 0) {
      facts.warnings.push(`${file}: ${strays} samples belong to no event of the recording and are left out`);
    }
    if (this.#hasTrace) {
      const [name, itrace] = HARDWARE_TRACES[this.#traceType] ?? ["a hardware trace", "i100usl"];
      const advice = "which only perf can decode; convert it with: " +
        `perf inject --itrace=${itrace} --strip -i ${file} -o decoded.data`;
      if (count === 0) throw new HotlensError(`it holds nothing but ${name}, ${advice}`, { file });
      facts.warnings.push(`${file}: only the ordinary samples are read, not ${name}, ${advice}`);
    }
    return facts;
  }

  #decodeOther(records: RecordSplitter, body: ByteReader): void {
    switch (records.type) {
      case PERF_RECORD_MMAP:
      case PERF_RECORD_MMAP2:
      case PERF_RECORD_COMM:
      case PERF_RECORD_FORK:
      case PERF_RECORD_EXIT: {
        const task = readTask(records.type, records.misc, body);
        if (task) this.#timeline.task(this.#timeOf(body), task);
        return task && this.#order.addTask(this.#timeOf(body), task);
      }
      case PERF_RECORD_SWITCH:
        return this.#readSwitch(records.misc, body);
      case PERF_RECORD_FINISHED_ROUND:
        return this.#order.endRound();
      case PERF_RECORD_LOST:
      case PERF_RECORD_LOST_SAMPLES:
      case PERF_RECORD_THROTTLE:
      case PERF_RECORD_UNTHROTTLE:
        return this.#readLoss(records, body);
      case PERF_RECORD_HEADER_ATTR:
        return this.events.addIds(this.events.add(body), body);
      case PERF_RECORD_HEADER_BUILD_ID:
        return this.#readBuildId(body);
      case PERF_RECORD_HEADER_FEATURE:
        return this.readFeature(Number(body.u64()), body);
      case PERF_RECORD_EVENT_UPDATE: {
        const isName = body.u64() === PERF_EVENT_UPDATE__NAME;
        const event = this.events.withId(Number(body.u64()));
        if (isName && event) event.name = paddedString(body.take(body.remaining));
        return;
      }
      case PERF_RECORD_HEADER_TRACING_DATA:
        return records.skipPayload(Math.ceil(body.u32() / 8) * 8);
      case PERF_RECORD_AUXTRACE_INFO:
        this.#traceType = body.u32();
        return;
      case PERF_RECORD_AUXTRACE:
        this.#hasTrace = true;
        return records.skipPayload(Number(body.u64()));
    }
  }

  #readLoss({ type, misc }: RecordSplitter, body: ByteReader): void {
    const { losses } = this.#samples;
    if (type === PERF_RECORD_LOST) return losses.overflow(Number(body.seek(16).u64()));
    if (type === PERF_RECORD_LOST_SAMPLES) {
      const count = Number(body.u64());
      const event = this.#eventOf(body);
      // Samples that a --filter dropped were not wanted. perf's own records have no time.
      if (!event || misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF) return;
      return this.#timeOf(body) === 0 ? losses.summary(event, count) : losses.drop(event, count);
    }
    const time = Number(body.u64());
    const event = this.events.withId(Number(body.u64()));
    const stream = Number(body.u64());
    if (type === PERF_RECORD_THROTTLE) losses.throttle(stream, time);
    else if (event) losses.unthrottle(event, stream, time);
  }

  /** The event with whose id a record other than a sample ends. */
  #eventOf({ view, bytes: { length } }: ByteReader): DataEvent | undefined {
    const [first] = this.events.list;
    if (!first?.idFromEnd || first.idFromEnd > length - RECORD_HEADER_BYTES) return first;
    return this.events.withId(wideNumber(view, length - first.idFromEnd));
  }

  /** The record is only the ending that all have, which starts with the task. */
  #readSwitch(misc: number, body: ByteReader): void {
    const [first] = this.events.list;
    if (!first?.pidAt || !first.timeFromEnd) return;
    const time = this.#timeOf(body);
    const isPreempted = misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    const direction = !(misc & PERF_RECORD_MISC_SWITCH_OUT) ? "in" : isPreempted ? "preempted" : "blocked";
    this.#order.addTask(time, { kind: "switch", pid: body.i32(), tid: body.i32(), time, direction });
  }

  /** The time with which a record other than a sample ends. One that has none keeps its place among the samples. */
  #timeOf({ view, bytes: { length } }: ByteReader): number {
    const [first] = this.events.list;
    const event = (first?.endsWithId && this.events.withId(wideNumber(view, length - 8))) || first;
    if (!event?.timeFromEnd || event.timeFromEnd > length - RECORD_HEADER_BYTES) return this.#samples.latestTime;
    return wideNumber(view, length - event.timeFromEnd);
  }

  #readBuildId(record: ByteReader): void {
    const misc = record.seek(4).u16();
    const id = record.seek(12).take(BUILD_ID_BYTES);
    const size = record.u8();
    const path = paddedString(record.seek(36).take(record.remaining));
    this.facts.buildIds.set(path, hexBytes(misc & PERF_RECORD_MISC_BUILD_ID_SIZE ? id.subarray(0, size) : id));
  }
}

function readTask(type: number, misc: number, body: ByteReader): TaskRecord | undefined {
  const pid = body.i32();
  if (type === PERF_RECORD_FORK || type === PERF_RECORD_EXIT) {
    const parent = body.i32();
    const tid = body.i32();
    if (type === PERF_RECORD_EXIT) return { kind: "exit", pid, tid };
    return { kind: "fork", pid, tid, parent, parentThread: body.i32(), inherits: !(misc & PERF_RECORD_MISC_FORK_EXEC) };
  }
  const tid = body.i32();
  if (type === PERF_RECORD_COMM) {
    const command = paddedString(body.take(body.remaining));
    return { kind: misc & PERF_RECORD_MISC_COMM_EXEC ? "exec" : "name", pid, tid, command };
  }
  if (misc & PERF_RECORD_MISC_MMAP_DATA) return undefined;
  const start = Number(body.u64());
  const size = Number(body.u64());
  const fileOffset = mappedOffset(body.bigU64());
  const mapping: Mapping = {
    kind: "map",
    pid,
    tid,
    start,
    size,
    fileOffset,
    device: 0,
    inode: 0,
    path: "",
    buildId: undefined,
  };
  if (type === PERF_RECORD_MMAP2) {
    // Either the device and the inode or a build-id, then the protection and the flags.
    const identity = body.section(32, "the identity of a mapped file");
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
      const idSize = Math.min(identity.u8(), BUILD_ID_BYTES);
      if (idSize > 0) mapping.buildId = hexBytes(identity.seek(4).take(idSize));
    } else {
      mapping.device = deviceNumber(identity.u32(), identity.u32());
      mapping.inode = Number(identity.u64());
    }
  }
  mapping.path = paddedString(body.take(body.remaining));
  return mapping;
}
