import { NO_END } from "../../../observation/facts.ts";
import type { Places } from "../../../observation/places.ts";
import * as records from "../stream/records.ts";
import type { EventCounts } from "./aggregate.ts";
import type { Process } from "./processes.ts";
import type { Resolver } from "./resolver.ts";

// V8 folds a module's own constants into the loop below, but loads imported ones on every use.
const { BRANCH_WORDS, FLAGS, FROM, MISPREDICTED, TO } = records;

/** A slot is 16 words: the trace's three addresses, whose trace it is (0 if the slot is free), and its two counts. */
const SLOT_BITS = 4;
const SLOT_WORDS = 1 << SLOT_BITS;
const FROM_LOW = 0;
const FROM_HIGH = 1;
const TO_LOW = 2;
const TO_HIGH = 3;
const END_LOW = 4;
const END_HIGH = 5;
const OWNER = 6;
/** One count for each value of the branch's MISPREDICTED bit. */
const PREDICTED = 8;
const MISSED = 9;
/** And, for when it is emptied, the places of the three addresses. */
const FROM_PLACE = 10;
const TO_PLACE = 11;
const END_PLACE = 12;
/** The last two words are a double: its shares of the samples' periods. */
const SHARE = 7;
/** A sample's newest branch has no newer one, and its trace no end. */
const NONE = -1;

const FIRST_BITS = 10;
const MOST_BITS = 18;
/** The counts have 31 bits. */
const MOST_BRANCHES = 2 ** 30;

/**
 * Counts traces by the addresses that were recorded, so that a trace that comes again costs one probe and no
 * translation. Addresses keep their meaning only until a task record, so call `flush` before each, and at the end.
 */
export class TraceCache {
  readonly #places: Places;
  readonly #resolver: Resolver;
  readonly #sharesPeriods: boolean;
  #bits = FIRST_BITS;
  #slots = new Int32Array(1 << (FIRST_BITS + SLOT_BITS));
  #shares = new Float64Array(this.#slots.buffer);
  #used: number[] = [];
  #branches = 0;
  /** Counted from 1. */
  readonly #ownerIds = new Map<Process, number[]>();
  /** For each process and event, where its traces go. */
  #owners: EventCounts[] = [];

  constructor(places: Places, resolver: Resolver, sharesPeriods: boolean) {
    this.#sharesPeriods = sharesPeriods;
    this.#places = places;
    this.#resolver = resolver;
  }

  /** Each branch gives a trace, which runs from its target to the source of the next newer branch. The `skipped` newest give none. */
  add(sample: records.Sample, skipped: number, process: Process, counts: EventCounts): void {
    this.#makeRoom(sample.branchCount);
    const owner = this.#ownerIds.getOrInsertComputed(process, () => [])[sample.event] ??= this.#owners.push(counts);
    const words = sample.branches;
    const stop = sample.branchStart + sample.branchCount * BRANCH_WORDS;
    const share = this.#sharesPeriods ? shareOf(sample, counts) : 0;
    for (let at = sample.branchStart + skipped * BRANCH_WORDS, newer = NONE; at < stop;) {
      const unknown = countKnown(this.#slots, this.#shares, share, 32 - this.#bits, owner, words, at, stop, newer);
      if (unknown > at) newer = unknown - BRANCH_WORDS;
      if ((at = unknown) === stop) break;
      const inKernel = records.isKernelAddress(words[at + FROM + 1] | words[at + TO + 1]);
      const isFilled = (words[at + FROM] | words[at + FROM + 1] | words[at + TO] | words[at + TO + 1]) !== 0;
      if (isFilled && !inKernel) this.#enter(owner, sample, at, newer, process);
      else {
        // An interrupt comes back to where it struck, so without the kernel's branches their neighbours join up again.
        counts.totals.of((inKernel ? this.#places.kernel : this.#places.unknown).id).branches++;
        at += BRANCH_WORDS;
      }
    }
  }

  /** Moves the counts to their tables and totals. */
  flush(): void {
    if (this.#owners.length === 0) return;
    const slots = this.#slots;
    for (const slot of this.#used) {
      const { traces, traceShares, totals } = this.#owners[slots[slot + OWNER] - 1];
      const to = slots[slot + TO_PLACE];
      const count = slots[slot + PREDICTED] + slots[slot + MISSED];
      traces.add(slots[slot + FROM_PLACE], to, slots[slot + END_PLACE], count, slots[slot + MISSED]);
      const share = this.#shares[slot >> 1 | SHARE];
      if (share > 0 && slots[slot + END_PLACE] !== NO_END) {
        traceShares.add(slots[slot + FROM_PLACE], to, slots[slot + END_PLACE], share, 0);
      }
      this.#shares[slot >> 1 | SHARE] = 0;
      totals.of(this.#places.moduleId(to)).branches += count;
      slots[slot + OWNER] = slots[slot + PREDICTED] = slots[slot + MISSED] = 0;
    }
    this.#used = [];
    this.#owners = [];
    this.#ownerIds.clear();
    this.#branches = 0;
  }

  /** Keeps the table at most a quarter full, which makes nearly every first probe the right one. */
  #makeRoom(branches: number): void {
    if ((this.#used.length + branches) * 4 > 1 << this.#bits || this.#branches > MOST_BRANCHES) {
      this.flush();
      const bits = Math.max(Math.min(this.#bits + 1, MOST_BITS), Math.ceil(Math.log2(branches + 1)));
      if (bits > this.#bits) this.#slots = new Int32Array(1 << ((this.#bits = bits) + SLOT_BITS));
      this.#shares = new Float64Array(this.#slots.buffer);
    }
    this.#branches += branches;
  }

  /** Gives a slot to the trace of the branch at `at`, which ends at the source of the branch at `newer`. */
  #enter(owner: number, sample: records.Sample, at: number, newer: number, process: Process): void {
    const slots = this.#slots;
    const words = sample.branches;
    const resolver = this.#resolver;
    const fromLow = words[at + FROM];
    const fromHigh = words[at + FROM + 1];
    const toLow = words[at + TO];
    const toHigh = words[at + TO + 1];
    const endLow = newer === NONE ? 0 : words[newer + FROM];
    const endHigh = newer === NONE ? NONE : words[newer + FROM + 1];
    let slot = firstSlot(fromLow, toLow, endLow, owner, 32 - this.#bits);
    while (slots[slot + OWNER] !== 0) slot = (slot + SLOT_WORDS) & (slots.length - 1);
    slots[slot + FROM_LOW] = fromLow;
    slots[slot + FROM_HIGH] = fromHigh;
    slots[slot + TO_LOW] = toLow;
    slots[slot + TO_HIGH] = toHigh;
    slots[slot + END_LOW] = endLow;
    slots[slot + END_HIGH] = endHigh;
    slots[slot + OWNER] = owner;
    slots[slot + FROM_PLACE] = resolver.locate(fromLow, fromHigh, process, sample);
    slots[slot + TO_PLACE] = resolver.locate(toLow, toHigh, process, sample);
    slots[slot + END_PLACE] = newer === NONE ? NO_END : resolver.locate(endLow, endHigh, process, sample);
    this.#used.push(slot);
  }
}

/** What each trace of a sample stands for. The newest has no end, so it gets none. */
function shareOf(sample: records.Sample, counts: EventCounts): number {
  const { branches: words, branchStart, period } = sample;
  // Where only the program's branches are recorded, a sample in the kernel holds what is left from before the call.
  if (records.isKernelAddress(sample.high) && !records.isKernelAddress(words[branchStart + TO + 1])) return 0;
  let oldest = sample.branchCount - 1;
  const isEmpty = (at: number) => (words[at + FROM] | words[at + TO]) === 0;
  while (oldest > 0 && isEmpty(branchStart + oldest * BRANCH_WORDS)) oldest--;
  if (oldest > 0) return period / oldest;
  counts.unshared += period;
  return 0;
}

function firstSlot(fromLow: number, toLow: number, endLow: number, owner: number, shift: number): number {
  const hash = Math.imul(fromLow ^ owner, 0x9e3779b1) ^ Math.imul(toLow, 0x85ebca6b) ^ Math.imul(endLow, 0xc2b2ae35);
  return hash >>> shift << SLOT_BITS;
}

/**
 * Counts the branches from `at` on for as long as their traces have slots, and returns where it stopped. Nearly all of
 * the time of a large recording goes here. It calls nothing that V8 cannot inline, so the arrays stay in registers,
 * and each `|` spares a check for overflow.
 */
function countKnown(
  slots: Int32Array,
  shares: Float64Array,
  share: number,
  shift: number,
  owner: number,
  words: Int32Array,
  at: number,
  stop: number,
  newer: number,
): number {
  const mask = (slots.length - 1) | 0;
  let endLow = newer === NONE ? 0 : words[newer + FROM];
  let endHigh = newer === NONE ? NONE : words[newer + FROM + 1];
  for (; at < stop; at = at + BRANCH_WORDS | 0) {
    const fromLow = words[at + FROM | 0];
    const fromHigh = words[at + FROM + 1 | 0];
    const toLow = words[at + TO | 0];
    const toHigh = words[at + TO + 1 | 0];
    let slot = firstSlot(fromLow, toLow, endLow, owner, shift);
    while (
      (slots[slot | FROM_LOW] ^ fromLow) | (slots[slot | FROM_HIGH] ^ fromHigh) | (slots[slot | TO_LOW] ^ toLow) |
      (slots[slot | TO_HIGH] ^ toHigh) | (slots[slot | END_LOW] ^ endLow) | (slots[slot | END_HIGH] ^ endHigh) |
      (slots[slot | OWNER] ^ owner)
    ) {
      if (slots[slot | OWNER] === 0) return at;
      slot = (slot + SLOT_WORDS) & mask;
    }
    slots[slot | PREDICTED | (words[at + FLAGS | 0] & MISPREDICTED)]++;
    if (share !== 0) shares[slot >> 1 | SHARE] += share;
    endLow = fromLow;
    endHigh = fromHigh;
  }
  return at;
}
