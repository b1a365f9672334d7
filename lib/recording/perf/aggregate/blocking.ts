import { isClock, parseEventName } from "../../../observation/event_name.ts";
import { BLOCKED } from "../../../observation/observation.ts";
import type { Places } from "../../../observation/places.ts";
import { type StackOrigin, Stacks } from "../../../observation/stacks.ts";
import type { ContextSwitch, TaskRecord } from "../stream/records.ts";
import { addTotals, type CountedGroup } from "./aggregate.ts";

/** A thread's latest stack, leaf first. It is where the thread waits if its event is that of context switches. */
interface LatestStack {
  readonly event: number;
  readonly places: readonly number[];
  readonly origin: StackOrigin;
}

/** The time that some processes spent waiting in one place. */
interface Wait {
  readonly stack: LatestStack | undefined;
  nanoseconds: number;
}

/** In nanoseconds, for a clock that took no sample. */
const USUAL_PERIOD = 250_000;

export function isContextSwitch(event: string): boolean {
  return parseEventName(event).kind === "context-switches";
}

/**
 * Finds the time in which none of the recorded threads could run. A thread that waits while another works holds
 * nothing up, and one that was preempted waits for the machine. The time goes to the thread that ends the standstill.
 */
export class Blocking {
  #switches: number | undefined;
  readonly #runnable = new Set<number>();
  readonly #stacks = new Map<number, LatestStack>();
  readonly #waits = new Map<CountedGroup, Map<string, Wait>>();
  #stillSince: number | undefined;

  task({ kind, tid }: TaskRecord): void {
    if (kind === "exec" || kind === "fork") this.#runs(tid);
    if (kind !== "exit") return;
    this.#runnable.delete(tid);
    this.#stacks.delete(tid);
  }

  /** If the record of a thread's return was lost, its wait has no known end, and is dropped. */
  sampled(tid: number): void {
    if (this.#switches !== undefined) this.#runs(tid);
  }

  noteStack(tid: number, stack: LatestStack): void {
    this.#stacks.set(tid, stack);
  }

  apply({ tid, time, direction }: ContextSwitch, group: CountedGroup): void {
    this.#switches ??= 0;
    if (direction === "preempted") return;
    if (direction === "blocked") {
      this.#switches++;
      this.#runnable.delete(tid);
      if (this.#runnable.size === 0) this.#stillSince = time;
      return;
    }
    if (this.#stillSince !== undefined && time > this.#stillSince) {
      const stack = this.#stacks.get(tid);
      this.#waits.getOrInsertComputed(group, () => new Map())
        .getOrInsert(`${stack?.event} ${stack?.places}`, { stack, nanoseconds: 0 }).nanoseconds += time -
          this.#stillSince;
    }
    this.#stacks.delete(tid);
    this.#runs(tid);
  }

  /** Adds the waits to the clocks among `events`, as the samples that those would have taken. Nothing without switches. */
  finish(events: readonly string[], places: Places): { blocked: number; switches: number } | undefined {
    if (this.#switches === undefined) return undefined;
    const clocks = [...events.keys()].filter((event) => isClock(parseEventName(events[event]).kind));
    let blocked = 0;
    for (const [group, waits] of this.#waits) {
      const module = places.module(BLOCKED, "none");
      const leaf = places.locate(module, 0);
      for (const { nanoseconds } of waits.values()) blocked += nanoseconds;
      for (const counts of clocks.map((event) => group.of(event))) {
        const sampled = counts.totals.values().find(({ samples }) => samples > 0);
        const period = sampled && sampled.period > 0 ? sampled.period / sampled.samples : USUAL_PERIOD;
        for (const { stack, nanoseconds } of waits.values()) {
          const samples = Math.max(1, Math.round(nanoseconds / period));
          counts.samples.add(leaf, 0, 0, samples, nanoseconds);
          addTotals(counts.totals.of(module.id), { samples, period: nanoseconds, branches: 0 });
          const callers = stack && isContextSwitch(events[stack.event])
            ? stack.places.filter((place) => places.moduleId(place) !== places.kernel.id)
            : [];
          if (stack) counts.stacks ??= new Stacks(stack.origin);
          counts.stacks?.add([leaf, ...callers], samples, nanoseconds);
        }
      }
    }
    return { blocked, switches: this.#switches };
  }

  #runs(tid: number): void {
    this.#runnable.add(tid);
    this.#stillSince = undefined;
  }
}
