import type { Count } from "../../io/count.ts";
import type { Merger } from "../contract/merger.ts";
import { Accumulator, type AccumulatorOptions } from "./accumulator.ts";
import { InstrProfile } from "./instr_profile.ts";

/** Adds up instrumentation profiles of any formats and versions. What could not be added is in the result's warnings. */
export class InstrMerger implements Merger<InstrProfile> {
  readonly #accumulator: Accumulator;

  constructor(options?: AccumulatorOptions) {
    this.#accumulator = new Accumulator(options);
  }

  add(profile: InstrProfile, weight: Count): void {
    this.#accumulator.add(profile.contents, weight, profile.file);
  }

  finish(): InstrProfile {
    return new InstrProfile(this.#accumulator.finish(), this.#accumulator.warnings);
  }
}
