/** Counts, for each event, the samples that a recording lacks. */
import { eventKind, isClock, MIN_CLOCK_PERIOD } from "../../../observation/event_name.ts";
import type { DataEvent } from "./events.ts";

/**
 * The kernel lifts a throttle at the next tick, or when the task runs again. The slowest tick takes 10 ms, so in a
 * longer gap the task was asleep.
 */
const MAX_TICK = 10_000_000;
/** The time between samples is averaged over about this many. */
const PACE_SAMPLES = 16;

class EventLosses {
  samples = 0;
  latestTime = 0;
  latestThread = 0;
  /** The time between two recent samples of one thread. */
  pace = 0;
  /** By the hardware. */
  dropped = 0;
  /** Its part of what found the buffer full, if perf says. */
  overflowed = 0;
  throttledTime = 0;
  throttledSamples = 0;
}

export class Losses {
  readonly #events: EventLosses[] = [];
  /** Since when each counter has been throttled, by its stream id. */
  readonly #throttled = new Map<number, number>();
  /** A LOST record has the id of whichever event wrote next, so it does not say whose records they were. */
  #overflowed = 0;
  #hasSummary = false;

  sample(event: DataEvent, thread: number, time: number): void {
    const own = this.#of(event);
    const step = time - own.latestTime;
    if (thread === own.latestThread && step > 0 && step < MAX_TICK) {
      own.pace += (step - own.pace) / (own.pace === 0 ? 1 : PACE_SAMPLES);
    }
    own.samples++;
    own.latestTime = time;
    own.latestThread = thread;
  }

  /** The buffer was full for this many records. */
  overflow(count: number): void {
    this.#overflowed += count;
  }

  /** Since 6.1, perf ends by saying which events those records were of. */
  summary(event: DataEvent, count: number): void {
    this.#hasSummary = true;
    this.#of(event).overflowed += count;
  }

  drop(event: DataEvent, count: number): void {
    this.#of(event).dropped += count;
  }

  throttle(stream: number, time: number): void {
    this.#throttled.set(stream, time);
  }

  unthrottle(event: DataEvent, stream: number, time: number): void {
    const own = this.#of(event);
    const gap = Math.min(time - (this.#throttled.get(stream) ?? time), MAX_TICK);
    this.#throttled.delete(stream);
    if (gap <= 0) return;
    own.throttledTime += gap;
    if (own.pace > 0) own.throttledSamples += gap / own.pace;
    // The gap is no step between samples.
    own.latestTime = 0;
  }

  pace(event: DataEvent): number {
    return this.#of(event).pace;
  }

  /** Samples that were taken but not stored. */
  lost(event: DataEvent): number {
    const { dropped, overflowed, samples } = this.#of(event);
    if (this.#hasSummary) return dropped + overflowed;
    const all = this.#events.reduce((sum, own) => sum + own.samples, 0);
    return dropped + (samples && Math.round(this.#overflowed * samples / all));
  }

  /** Samples that were not taken, had the event gone on at the pace that it had before each gap. */
  throttled(event: DataEvent): number {
    const { throttledTime, throttledSamples } = this.#of(event);
    const most = isClock(eventKind(event.name))
      ? throttledTime / Math.max(event.fixedPeriod, MIN_CLOCK_PERIOD)
      : Infinity;
    return Math.round(Math.min(throttledSamples, most));
  }

  #of({ index }: DataEvent): EventLosses {
    return this.#events[index] ??= new EventLosses();
  }
}
