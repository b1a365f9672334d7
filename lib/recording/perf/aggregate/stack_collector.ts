import { BROKEN, Stacks } from "../../../observation/stacks.ts";
import type { Unwinder } from "../../../observation/unwinder.ts";
import type { Sample } from "../stream/records.ts";
import type { EventCounts } from "./aggregate.ts";
import type { Process } from "./processes.ts";
import type { Resolver } from "./resolver.ts";

/** Turns what a sample has of its stack into places, and counts that. Nothing else of the stack is kept. */
export class StackCollector {
  unwinder: Unwinder | undefined;
  readonly #resolver: Resolver;

  constructor(resolver: Resolver) {
    this.#resolver = resolver;
  }

  /** `leaf` is the place of the sample itself. Gives the places, leaf first. */
  add(sample: Sample, process: Process, leaf: number, counts: EventCounts): number[] {
    const { stack } = sample;
    const resolver = this.#resolver;
    const places = [leaf];
    // A chain starts with the sample's own address, unless it is of the user's code only and the sample is not.
    const repeatsLeaf = stack.addressCount > 0 && stack.low(0) === sample.low && stack.high(0) === sample.high;
    for (let i = Number(repeatsLeaf); i < stack.addressCount; i++) {
      places.push(resolver.locateFrame(i, process, sample));
    }
    let isWhole = !stack.isCut;
    if (stack.registerMask !== 0) {
      const addresses: number[] = [];
      isWhole = this.unwinder?.unwind(stack, process, addresses) ?? false;
      for (let i = sample.inKernel ? 0 : 1; i < addresses.length; i++) {
        places.push(resolver.locate(addresses[i] | 0, addresses[i] / 2 ** 32 | 0, process, sample));
      }
    }
    if (!isWhole) places.push(BROKEN);
    (counts.stacks ??= new Stacks(stack.origin)).add(places, 1, sample.period);
    return places;
  }
}
