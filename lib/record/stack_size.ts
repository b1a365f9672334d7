/** Finds out by trial how much of the stack perf has to copy with each sample. */
import type { Observation } from "../observation/observation.ts";
import { sumsOf } from "./recorder.ts";

/** In bytes, from perf's default to its limit. */
const SIZES = [8192, 32768, 65528];
/** More is copied while a larger share of the samples have stacks that break off. */
const MAX_BROKEN = 0.2;
/** At the first size, fewer samples are mostly of the start of a process, whose stacks break off at any size. */
const MIN_SAMPLES = 200;

export class StackSize {
  #index = 0;
  /** The share that broke off, at each size that was tried. */
  readonly #shares: number[] = [];

  get bytes(): number {
    return SIZES[this.#index];
  }

  /** How many times the default it is. */
  get factor(): number {
    return this.bytes / SIZES[0];
  }

  /** Takes recordings that were made with the present size, and says whether it has chosen another. */
  revise(observations: readonly Observation[]): boolean {
    const judged = observations.filter((own) => this.#index > 0 || sumsOf(own).samples >= MIN_SAMPLES);
    const share = Math.max(0, ...judged.map(brokenShare));
    if (this.#shares.length === SIZES.length || share <= MAX_BROKEN) return false;
    const tried = this.#shares.push(share);
    // No size helps code that has no unwind tables, such as a JIT's.
    if (tried === SIZES.length && this.#shares[0] - share > MAX_BROKEN) return false;
    this.#index = tried % SIZES.length;
    return true;
  }
}

function brokenShare(observation: Observation): number {
  const broken = observation.groups.flatMap(({ stacks }) => stacks).reduce((sum, own) => sum + own.brokenCount, 0);
  return broken / sumsOf(observation).samples;
}
