import { addCounts, type Count } from "../../io/count.ts";
import type { StoredTrace } from "./contents.ts";

/** Keeps a bounded, even sample of all traces seen. It is pseudo-random, so the same inputs give the same sample. */
export class TraceReservoir {
  traces: StoredTrace[] = [];
  /** How many traces the sample stands for. */
  seen: Count = 0;
  readonly #capacity: number;
  #state = 1;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Adds `traces`, which are themselves a sample of `seen` traces. Gives the number that did not fit. */
  add(traces: readonly StoredTrace[], seen: Count): number {
    const offered = this.traces.length + traces.length;
    this.traces = offered <= this.#capacity
      ? this.traces.concat(traces)
      : this.#draw({ traces: this.traces, seen: Number(this.seen) }, { traces: [...traces], seen: Number(seen) });
    this.seen = addCounts(this.seen, seen);
    return offered - this.traces.length;
  }

  /** Draws without replacement, from each sample in proportion to the traces that it stands for. */
  #draw(own: TraceSample, added: TraceSample): StoredTrace[] {
    const weight = ({ traces, seen }: TraceSample) => traces.length === 0 ? 0 : Math.max(seen, traces.length);
    return Array.from({ length: this.#capacity }, () => {
      const sample = this.#random() * (weight(own) + weight(added)) < weight(own) ? own : added;
      sample.seen--;
      return sample.traces.splice(Math.floor(this.#random() * sample.traces.length), 1)[0];
    });
  }

  /** The minimal standard generator of Park and Miller, in [0, 1). */
  #random(): number {
    const MODULUS = 2 ** 31 - 1;
    this.#state = this.#state * 48271 % MODULUS;
    return this.#state / MODULUS;
  }
}

interface TraceSample {
  traces: StoredTrace[];
  seen: number;
}
