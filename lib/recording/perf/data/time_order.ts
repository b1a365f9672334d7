import { BRANCH_WORDS, type ContextSwitch, type RecordSink, Sample, type TaskRecord } from "../stream/records.ts";

/** A waiting sample, in 32-bit words, which its branches and its stack follow. The time and the period are doubles. */
const TIME = 0;
const PERIOD = 2;
const EVENT = 4;
const PID = 5;
const LOW = 6;
const HIGH = 7;
const DATA_LOW = 8;
const DATA_HIGH = 9;
const IN_KERNEL = 10;
const BRANCH_COUNT = 11;
const TID = 12;
const STACK_WORDS = 13;
/** Even, so that the doubles stay aligned. */
const HEADER_WORDS = 14;
/** In the place of the event: the sample has been handed on. */
const DELIVERED = -1;

const FIRST_BYTES = 1 << 18;
/** A round ends at this size at the latest. Old versions of perf mark no rounds at all. */
const ROUND_BYTES = 16 << 20;
const ROUND_TASKS = 1 << 16;

interface WaitingTask {
  time: number;
  /** How many words of samples its round had before it. */
  at: number;
  record: TaskRecord | ContextSwitch | undefined;
}

/** The records of one pass of perf over the buffers of all processors. */
class Round {
  bytes = new Uint8Array(FIRST_BYTES);
  words = new Int32Array(this.bytes.buffer);
  doubles = new Float64Array(this.bytes.buffer);
  /** In words. */
  used = 0;
  tasks: WaitingTask[] = [];
  latest = 0;

  /** Goes to the full size at once: the system backs only the part that is written to. */
  grow(): void {
    const bytes = new Uint8Array(ROUND_BYTES);
    bytes.set(this.bytes);
    this.bytes = bytes;
    this.words = new Int32Array(bytes.buffer);
    this.doubles = new Float64Array(bytes.buffer);
  }

  after(at: number): number {
    return at + HEADER_WORDS + this.words[at + BRANCH_COUNT] * BRANCH_WORDS + this.words[at + STACK_WORDS];
  }
}

/**
 * Puts the records of perf.data in the order of time. perf copies one processor's buffer after another, so a sample can
 * be stored before the mmap or the fork that it depends on, though never by more than one round. Samples keep their
 * stored order among themselves unless a task record lies between them.
 */
export class TimeOrder {
  readonly #sink: RecordSink;
  readonly #sample = new Sample();
  #previous = new Round();
  #current = new Round();

  constructor(sink: RecordSink) {
    this.#sink = sink;
  }

  /** Copies a sample, whose branches are at `branchesAt` in `source`. A time of 0 is unknown. */
  addSample(time: number, sample: Sample, source: Uint8Array, branchesAt: number): void {
    const branchWords = sample.branchCount * BRANCH_WORDS;
    const { stack } = sample;
    const round = this.#roundWithRoom(HEADER_WORDS + branchWords + stack.size);
    const { words, doubles, used: at } = round;
    doubles[(at + TIME) >> 1] = time;
    doubles[(at + PERIOD) >> 1] = sample.period;
    words[at + EVENT] = sample.event;
    words[at + PID] = sample.pid;
    words[at + TID] = sample.tid;
    words[at + LOW] = sample.low;
    words[at + HIGH] = sample.high;
    words[at + DATA_LOW] = sample.dataLow;
    words[at + DATA_HIGH] = sample.dataHigh;
    words[at + IN_KERNEL] = sample.inKernel ? 1 : 0;
    words[at + BRANCH_COUNT] = sample.branchCount;
    if (branchWords > 0) {
      round.bytes.set(source.subarray(branchesAt, branchesAt + branchWords * 4), (at + HEADER_WORDS) * 4);
    }
    words[at + STACK_WORDS] = stack.size;
    if (stack.size > 0) words.set(stack.words.subarray(0, stack.size), at + HEADER_WORDS + branchWords);
    round.used = at + HEADER_WORDS + branchWords + stack.size;
    if (time > round.latest) round.latest = time;
  }

  addTask(time: number, record: TaskRecord | ContextSwitch): void {
    if (this.#current.tasks.length === ROUND_TASKS) this.endRound();
    const round = this.#current;
    round.tasks.push({ time, at: round.used, record });
    if (time > round.latest) round.latest = time;
  }

  /** All that happened up to the end of the previous round has now been seen, and is handed on. */
  endRound(): void {
    const previous = this.#previous;
    const current = this.#current;
    const limit = previous.latest;
    const isDue = ({ time, record }: WaitingTask) => record !== undefined && time <= limit;
    if (previous.tasks.some(isDue) || current.tasks.some(isDue)) this.#deliverSorted(limit);
    else for (let at = 0; at < previous.used; at = previous.after(at)) this.#deliver(previous, at);
    previous.used = previous.latest = 0;
    previous.tasks = [];
    this.#previous = current;
    this.#current = previous;
  }

  finish(): void {
    this.endRound();
    this.endRound();
  }

  #roundWithRoom(words: number): Round {
    if ((this.#current.used + words) * 4 > ROUND_BYTES) this.endRound();
    const round = this.#current;
    if (round.used + words > round.words.length) round.grow();
    return round;
  }

  /** Sorts only the task records, and deals the samples out into the gaps between them. */
  #deliverSorted(limit: number): void {
    const rounds = [this.#previous, this.#current];
    // A place orders records of equal time as they were stored: the round, then the word in it.
    const due = rounds.flatMap((round, index) =>
      round.tasks.filter(({ time, record }) => record && time <= limit)
        .map((task) => ({ task, time: task.time, place: index * ROUND_BYTES + task.at }))
    ).sort((a, b) => a.time - b.time);
    const gaps: number[][] = Array.from({ length: due.length + 1 }, () => []);
    rounds.forEach((round, index) => {
      for (let at = 0; at < round.used; at = round.after(at)) {
        const time = round.doubles[(at + TIME) >> 1];
        const place = index * ROUND_BYTES + at;
        if (time > limit) continue;
        let low = 0;
        let high = due.length;
        while (low < high) {
          const middle = (low + high) >>> 1;
          const task = due[middle];
          if (task.time < time || (task.time === time && task.place <= place)) low = middle + 1;
          else high = middle;
        }
        gaps[low].push(place);
      }
    });
    gaps.forEach((places, index) => {
      for (const place of places) this.#deliver(rounds[place < ROUND_BYTES ? 0 : 1], place % ROUND_BYTES);
      if (index === due.length) return;
      const record = due[index].task.record!;
      if (record.kind === "switch") this.#sink.contextSwitch?.(record);
      else this.#sink.task(record);
      due[index].task.record = undefined;
    });
  }

  #deliver({ words, doubles }: Round, at: number): void {
    if (words[at + EVENT] === DELIVERED) return;
    const sample = this.#sample;
    sample.period = doubles[(at + PERIOD) >> 1];
    sample.event = words[at + EVENT];
    sample.pid = words[at + PID];
    sample.tid = words[at + TID];
    sample.low = words[at + LOW];
    sample.high = words[at + HIGH];
    sample.dataLow = words[at + DATA_LOW];
    sample.dataHigh = words[at + DATA_HIGH];
    sample.inKernel = words[at + IN_KERNEL] === 1;
    sample.branches = words;
    sample.branchStart = at + HEADER_WORDS;
    sample.branchCount = words[at + BRANCH_COUNT];
    sample.stack.words = words;
    sample.stack.start = sample.branchStart + sample.branchCount * BRANCH_WORDS;
    sample.stack.size = words[at + STACK_WORDS];
    words[at + EVENT] = DELIVERED;
    this.#sink.sample(sample);
  }
}
