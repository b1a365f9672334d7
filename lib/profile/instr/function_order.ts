/**
 * An order of functions in which a program touches few pages as it starts, by recursive balanced partitioning (Hoag et
 * al., "Optimizing Function Layout for Mobile Applications", 2023). The parameters, and the single precision, are those
 * of `llvm-profdata order`.
 */
import type { StoredTrace } from "./contents.ts";
import { mersenneTwister } from "./mersenne_twister.ts";

const MAX_DEPTH = 18;
const MAX_ROUNDS = 40;
/** Without it, two functions that gain from being together would change places for ever. */
const SKIP_CHANCE = 0.1;
/** For judging an order without knowing the functions' sizes. */
const FUNCTIONS_IN_A_PAGE = 32;

/** A stage is the first 1, 2, 4, 8... functions of one trace. Those of one stage should lie together. */
interface TracedFunction {
  md5: bigint;
  /** The earliest place that it has in any trace. */
  earliest: number;
  stages: number[];
}

/** The MD5s of the traced functions, in the order for the linker. */
export function orderFunctions(traces: readonly StoredTrace[]): bigint[] {
  const functions = new Map<bigint, TracedFunction>();
  const heaviest = traces.reduce((max, { weight }) => Math.max(max, Number(weight)), 1);
  const weights: number[] = [];
  for (const trace of traces) {
    const stageAt = (place: number) => weights.length + 32 - Math.clz32(place);
    const last = stageAt(Math.max(trace.functions.length - 1, 0));
    trace.functions.forEach((md5, place) => {
      const fn = functions.getOrInsert(md5, { md5, earliest: place, stages: [] });
      fn.earliest = Math.min(fn.earliest, place);
      if (fn.stages.at(-1) !== last) { for (let stage = stageAt(place); stage <= last; stage++) fn.stages.push(stage); }
    });
    while (weights.length <= last) weights.push(Number(trace.weight) / heaviest);
  }
  const initial = [...functions.values()].sort((a, b) => a.earliest - b.earliest || Number(a.md5 - b.md5));
  const sizes = new Uint32Array(weights.length);
  for (const { stages } of initial) for (const stage of stages) sizes[stage]++;
  // A stage that most functions are in says little about any.
  for (const fn of initial) fn.stages = fn.stages.filter((stage) => 2 * sizes[stage] <= initial.length);
  return arranged(initial, weights, 1).map(({ md5 }) => md5);
}

/** `part` numbers the parts as a heap does: the halves of part 1 are 2 and 3. */
function arranged(functions: TracedFunction[], weights: readonly number[], part: number): TracedFunction[] {
  if (functions.length <= 1 || part >= 2 ** MAX_DEPTH) return functions;
  const bisection = new Bisection(functions, weights);
  const random = mersenneTwister(part);
  for (let round = 0; round < MAX_ROUNDS && bisection.exchange(random);) round++;
  return [0, 1].flatMap((side) =>
    arranged(functions.filter((_, i) => bisection.sides[i] === side), weights, 2 * part + side)
  );
}

/** Functions in two halves, between which they move so that each stage gathers in one. */
class Bisection {
  /** 0 or 1, for each function. */
  readonly sides: number[];
  /** Of each function: those that moves can divide in another way, numbered from 0. */
  readonly #stages: number[][];
  readonly #weights: number[];
  /** For each stage, how many of its functions are on side 0, and on side 1. */
  readonly #members: Int32Array;

  constructor(functions: readonly TracedFunction[], weights: readonly number[]) {
    const sizes = new Map<number, number>();
    for (const { stages } of functions) for (const stage of stages) sizes.set(stage, (sizes.get(stage) ?? 0) + 1);
    const divisible = sizes.keys().filter((stage) => sizes.get(stage)! > 1 && sizes.get(stage)! < functions.length)
      .toArray();
    const numbers = new Map(divisible.map((stage, number) => [stage, number]));
    this.sides = functions.map((_, i) => Number(i >= functions.length / 2));
    this.#stages = functions.map(({ stages }) =>
      stages.map((stage) => numbers.get(stage) ?? -1).filter((stage) => stage >= 0)
    );
    this.#weights = divisible.map((stage) => weights[stage]);
    this.#members = new Int32Array(2 * divisible.length);
    this.sides.forEach((_, i) => this.#count(i, 1));
  }

  /** Lets pairs change sides, the best first, while that gains. Gives whether any function moved. */
  exchange(random: Iterator<number, never>): boolean {
    const gains = this.#gains();
    const [lefts, rights] = bySide(this.sides).map((side) => side.sort((a, b) => gains[b] - gains[a]));
    let hasMoved = false;
    for (
      let rank = 0;
      rank < Math.min(lefts.length, rights.length) && gains[lefts[rank]] + gains[rights[rank]] > 0;
      rank++
    ) {
      for (const i of [lefts[rank], rights[rank]]) {
        if (random.next().value <= SKIP_CHANCE) continue;
        this.#count(i, -1);
        this.sides[i] ^= 1;
        this.#count(i, 1);
        hasMoved = true;
      }
    }
    return hasMoved;
  }

  /** For each function, were it alone to move. */
  #gains(): Float32Array {
    const members = this.#members;
    const ofStage = new Float32Array(members.length).map((_, at) =>
      this.#weights[at >> 1] * gain(members[at], members[at ^ 1])
    );
    const gains = new Float32Array(this.sides.length);
    this.sides.forEach((side, i) => {
      for (const stage of this.#stages[i]) gains[i] += ofStage[2 * stage + side];
    });
    return gains;
  }

  #count(i: number, change: number): void {
    for (const stage of this.#stages[i]) this.#members[2 * stage + this.sides[i]] += change;
  }
}

/** The indexes on each side. Equal gains are common, so their order is the one that C++'s `std::partition` leaves. */
function bySide(sides: readonly number[]): number[][] {
  const middle = sides.filter((side) => side === 0).length;
  const order = sides.map((_, i) => i);
  const strays = order.filter((i) => sides[i] !== Number(i >= middle));
  strays.forEach((i, rank) => order[i] = strays[strays.length - 1 - rank]);
  return [order.slice(0, middle), order.slice(middle)];
}

/** What a stage gains when one of the functions that it has on one side joins those on the other. */
function gain(from: number, to: number): number {
  const { fround } = Math;
  const together = (count: number) => fround(count * fround(Math.log2(count + 1)));
  return fround(fround(together(from - 1) + together(to + 1)) - fround(together(from) + together(to)));
}

/** The number of pages touched so far, summed over every step of the traces. Less is better. */
export function pageFaultArea(order: readonly bigint[], traces: readonly StoredTrace[]): number {
  const pageOf = new Map(order.map((md5, place) => [md5, Math.floor(place / FUNCTIONS_IN_A_PAGE)]));
  let area = 0;
  for (const { functions } of traces) {
    const touched = new Set<number>();
    for (const md5 of functions) if (pageOf.has(md5)) area += touched.add(pageOf.get(md5)!).size;
  }
  return area;
}
