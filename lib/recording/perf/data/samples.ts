import { BRANCH_WORDS, NO_PID, Sample } from "../stream/records.ts";
import { readStack } from "./call_stacks.ts";
import { type DataEvent, type DataEvents, type ReadLayout, wideNumber } from "./events.ts";
import { Losses } from "./losses.ts";
import { fieldEnd, lengthAt, type RecordSplitter } from "./record_splitter.ts";
import type { TimeOrder } from "./time_order.ts";

const PERF_RECORD_MISC_CPUMODE_MASK = 7;
const PERF_RECORD_MISC_CPUMODE_UNKNOWN = 0;
const PERF_RECORD_MISC_USER = 2;

/** Decodes PERF_RECORD_SAMPLE as far as its branches, or as far as its stack if that is wanted. */
export class SampleDecoder {
  count = 0;
  /** Samples whose id names no event. */
  strays = 0;
  latestTime = 0;
  readonly losses: Losses = new Losses();
  readonly #events: DataEvents;
  readonly #order: TimeOrder;
  readonly #takesStacks: boolean;
  readonly #sample = new Sample();
  /** The last value of each counter that samples carry, by its id and its thread. */
  readonly #counters = new Map<number, Map<number, number>>();

  constructor(events: DataEvents, order: TimeOrder, takesStacks: boolean) {
    this.#events = events;
    this.#order = order;
    this.#takesStacks = takesStacks;
  }

  decode(record: RecordSplitter): void {
    const event = this.#eventOf(record);
    if (!event) return void this.strays++;
    const { view, start } = record;
    const sample = this.#sample;
    let at = fieldEnd(record, start, event.fixedSize);
    const mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    sample.event = event.index;
    sample.inKernel = mode !== PERF_RECORD_MISC_USER && mode !== PERF_RECORD_MISC_CPUMODE_UNKNOWN;
    sample.pid = event.pidAt ? view.getInt32(start + event.pidAt, true) : NO_PID;
    sample.tid = event.pidAt ? view.getInt32(start + event.pidAt + 4, true) : NO_PID;
    sample.low = event.ipAt && view.getInt32(start + event.ipAt, true);
    sample.high = event.ipAt && view.getInt32(start + event.ipAt + 4, true);
    sample.dataLow = event.dataAt && view.getInt32(start + event.dataAt, true);
    sample.dataHigh = event.dataAt && view.getInt32(start + event.dataAt + 4, true);
    sample.period = event.periodAt ? wideNumber(view, start + event.periodAt) : event.fixedPeriod;
    const time = event.timeAt && wideNumber(view, start + event.timeAt);
    const { read } = event;
    const valueCount = read?.isGroup ? lengthAt(record, at) : 1;
    const valuesAt = at + (read?.headerSize ?? 0);
    if (read) at = fieldEnd(record, valuesAt, valueCount * read.valueSize);
    const chainAt = event.hasCallChain ? at : 0;
    if (event.hasCallChain) at = fieldEnd(record, at, 8 + 8 * lengthAt(record, at));
    if (event.hasRaw) at = fieldEnd(record, fieldEnd(record, at, 4), view.getUint32(at, true));
    sample.branchCount = 0;
    if (event.branchHeaderSize > 0) {
      const count = lengthAt(record, at);
      at += event.branchHeaderSize;
      fieldEnd(record, at, count * BRANCH_WORDS * 4);
      sample.branchCount = count | 0;
    }
    sample.stack.size = 0;
    if (event.stack && this.#takesStacks) {
      readStack(record, event.stack, chainAt, at + sample.branchCount * BRANCH_WORDS * 4, sample);
    }
    this.count++;
    this.losses.sample(event, sample.tid, time);
    if (time > this.latestTime) this.latestTime = time;
    if (!read?.idAt) return this.#order.addSample(time, sample, record.bytes, at);
    for (let index = 0; index < valueCount; index++) {
      if (this.#takeCounter(view, valuesAt + index * read.valueSize, read, event.isInherited ? sample.tid : NO_PID)) {
        this.#order.addSample(time, sample, record.bytes, at);
      }
    }
  }

  /** perf requires the id to lie in the same place in the samples of all events. */
  #eventOf(record: RecordSplitter): DataEvent | undefined {
    const { list } = this.#events;
    if (list.length === 0) throw record.error("a sample comes before any event has been described");
    if (list.length === 1 || list[0].idAt === 0) return list[0];
    const at = record.start + list[0].idAt;
    fieldEnd(record, at, 8);
    return this.#events.withId(wideNumber(record.view, at));
  }

  /** With `-e '{a,b}:S'` a sample stands for each event of the group, by as much as that one's counter has grown. */
  #takeCounter(view: DataView, at: number, { idAt }: ReadLayout, thread: number): boolean {
    const value = wideNumber(view, at);
    const id = wideNumber(view, at + idAt);
    const event = this.#events.withId(id);
    if (!event) return false;
    const values = this.#counters.getOrInsertComputed(id, () => new Map());
    const last = values.get(thread) ?? 0;
    // A counter that has fallen is that of a new thread with an old number.
    const growth = value < last ? value : value - last;
    values.set(thread, value);
    this.#sample.event = event.index;
    this.#sample.period = growth;
    return growth > 0;
  }
}
