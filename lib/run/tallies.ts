import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Module, NamedFunction, Replacement } from "../module/module.ts";
import type { BinaryTraces } from "../module/trace_edges.ts";

/** Calls, or jumps to another function, from one instruction to one address. */
export interface CallSite {
  instruction: number;
  /** Unknown for a call that leaves the binary. */
  callee: BinaryFunction | undefined;
  /** The callee of such a call, if the recording has it in another module. */
  foreign?: BinaryFunction;
  address: number;
  count: number;
}

/** The records of one function, as flat lists of numbers with instructions by their index. */
export interface Tally {
  /** From, to, count. */
  readonly jumps: number[];
  /** Instruction, count: arrivals by a call or from another function. */
  readonly entries: number[];
  /** Instruction, samples, period. */
  readonly samples: number[];
  readonly calls: CallSite[];
}

/** Plain samples, and the sum of their periods. */
export interface SampleSum {
  samples: number;
  period: number;
}

/** What each kind of figure is multiplied by. */
export interface TallyFactors {
  /** The counts of plain samples, or of executions. */
  samples: number;
  periods: number;
  branches: number;
}

const Kind = { Jump: 0, Entry: 1, Sample: 2, Call: 3 } as const;
/**
 * The previous record of the same function, the kind, an instruction, and a second instruction, a callee or a caller.
 */
const LINK_FIELDS = 4;
const NO_FUNCTION = -1;
const FIRST_FOREIGN = -2;

/**
 * One observation's records in one module, chained by function in typed arrays. A large profile has a million, and most functions are
 * never looked at again once their cost is known, so objects are made only on request.
 */
export class Tallies {
  /** The weight of each function's records that fit its code, and that do not; by function id. */
  readonly fitting: Float64Array;
  readonly misfitting: Float64Array;
  /** The plain samples of the functions without code. */
  readonly named: Map<NamedFunction, SampleSum> = new Map();
  /** Of a recording: what its jumps were worked out from, which also says where within a block code ran. */
  traces: BinaryTraces | undefined;
  readonly #functions: readonly BinaryFunction[];
  /** The callers and callees in other modules. Their ids count down from `FIRST_FOREIGN`. */
  #foreign: (BinaryFunction | undefined)[] = [];
  readonly #foreignIds = new Map<BinaryFunction, number>();
  readonly #module: Module;
  /** By function id, its newest record, counted from 1. */
  readonly #newest: Int32Array;
  #links: Int32Array;
  /** The count, and a period or a call's target. */
  #values: Float64Array;
  #length = 0;

  /** There is room for more than `records`, but making it takes a copy. */
  constructor(module: Module, records = 0) {
    const { length } = this.#functions = module.binary?.all ?? [];
    this.#module = module;
    this.fitting = new Float64Array(length);
    this.misfitting = new Float64Array(length);
    this.#newest = new Int32Array(length);
    // A record takes two places at most: a call, and the entry that it makes.
    this.#links = new Int32Array((2 * records + 1) * LINK_FIELDS);
    this.#values = new Float64Array((2 * records + 1) * 2);
  }

  /** The same samples, in the functions of a module without code. */
  collapsedInto({ module, functionFor }: Replacement): Tallies {
    const whole = new Tallies(module);
    for (const [fn, { samples, period }] of this.named) whole.addNamed(functionFor(fn), samples, period);
    for (const fn of this.#functions) {
      for (let record = this.#newest[fn.id]; record > 0; record = this.#links[record * LINK_FIELDS]) {
        if (this.#links[record * LINK_FIELDS + 1] !== Kind.Sample) continue;
        whole.addNamed(functionFor(fn), this.#values[record * 2], this.#values[record * 2 + 1]);
      }
    }
    return whole;
  }

  scaled(module: Module, factors: TallyFactors): Tallies {
    const copy = new Tallies(module);
    copy.fitting.set(this.fitting);
    copy.misfitting.set(this.misfitting);
    copy.#newest.set(this.#newest);
    copy.#links = this.#links.slice();
    copy.#values = this.#values.slice();
    copy.#length = this.#length;
    for (const [fn, { samples, period }] of this.named) {
      copy.addNamed(fn, samples * factors.samples, period * factors.periods);
    }
    for (let record = 1; record <= this.#length; record++) {
      const isSample = this.#links[record * LINK_FIELDS + 1] === Kind.Sample;
      copy.#values[record * 2] *= isSample ? factors.samples : factors.branches;
      if (isSample) copy.#values[record * 2 + 1] *= factors.periods;
    }
    return copy;
  }

  /** The same records, which no longer name the functions of `modules` as callers and callees. */
  withoutCallsBetween(modules: readonly Module[]): Tallies {
    const isGone = (fn: BinaryFunction | undefined) => modules.some(({ binary }) => binary && binary === fn?.binary);
    if (!this.#foreign.some(isGone)) return this;
    const copy = new Tallies(this.#module);
    copy.fitting.set(this.fitting);
    copy.misfitting.set(this.misfitting);
    this.named.forEach((sum, fn) => copy.named.set(fn, sum));
    copy.#newest.set(this.#newest);
    copy.#links = this.#links;
    copy.#values = this.#values;
    copy.#length = this.#length;
    copy.#foreign = this.#foreign.map((fn) => isGone(fn) ? undefined : fn);
    return copy;
  }

  addNamed(fn: NamedFunction, samples: number, period: number): void {
    const sum = this.named.getOrInsert(fn, { samples: 0, period: 0 });
    sum.samples += samples;
    sum.period += period;
  }

  has({ id }: BinaryFunction): boolean {
    return this.#newest[id] > 0;
  }

  addJump(fn: BinaryFunction, from: number, to: number, count: number): void {
    this.#add(fn, Kind.Jump, from, to, count, 0);
  }

  addEntry(fn: BinaryFunction, instruction: number, caller: BinaryFunction | undefined, count: number): void {
    this.#add(fn, Kind.Entry, instruction, this.#idOf(caller), count, 0);
  }

  addSample(fn: BinaryFunction, instruction: number, count: number, period: number): void {
    this.#add(fn, Kind.Sample, instruction, 0, count, period);
  }

  addCall(
    fn: BinaryFunction,
    instruction: number,
    callee: BinaryFunction | undefined,
    address: number,
    count: number,
  ): void {
    this.#add(fn, Kind.Call, instruction, this.#idOf(callee), count, address);
  }

  of({ id }: BinaryFunction): Tally {
    const tally: Tally = { jumps: [], entries: [], samples: [], calls: [] };
    const links = this.#links;
    for (let record = this.#newest[id]; record > 0; record = links[record * LINK_FIELDS]) {
      const at = record * LINK_FIELDS;
      const kind = links[at + 1];
      const instruction = links[at + 2];
      const other = links[at + 3];
      const count = this.#values[record * 2];
      const value = this.#values[record * 2 + 1];
      if (kind === Kind.Jump) tally.jumps.push(instruction, other, count);
      else if (kind === Kind.Entry) tally.entries.push(instruction, count);
      else if (kind === Kind.Sample) tally.samples.push(instruction, count, value);
      else if (other >= NO_FUNCTION) {
        tally.calls.push({ instruction, callee: this.#functions[other], address: value, count });
      } else tally.calls.push({ instruction, callee: undefined, foreign: this.#withId(other), address: value, count });
    }
    return tally;
  }

  /** Visits the function that each of a function's calls went to, which may be in another module. */
  forEachCallee(fn: BinaryFunction, visit: (callee: BinaryFunction, count: number) => void): void {
    this.#forEachOther(fn, Kind.Call, visit);
  }

  /** Visits the function that each call of a function came from. */
  forEachCaller(fn: BinaryFunction, visit: (caller: BinaryFunction, count: number) => void): void {
    this.#forEachOther(fn, Kind.Entry, visit);
  }

  #forEachOther({ id }: BinaryFunction, kind: number, visit: (other: BinaryFunction, count: number) => void): void {
    const links = this.#links;
    for (let record = this.#newest[id]; record > 0; record = links[record * LINK_FIELDS]) {
      if (links[record * LINK_FIELDS + 1] !== kind) continue;
      const other = this.#withId(links[record * LINK_FIELDS + 3]);
      if (other) visit(other, this.#values[record * 2]);
    }
  }

  #idOf(fn: BinaryFunction | undefined): number {
    if (!fn || this.#functions[fn.id] === fn) return fn?.id ?? NO_FUNCTION;
    return this.#foreignIds.getOrInsertComputed(fn, () => FIRST_FOREIGN + 1 - this.#foreign.push(fn));
  }

  #withId(id: number): BinaryFunction | undefined {
    return id >= 0 ? this.#functions[id] : id === NO_FUNCTION ? undefined : this.#foreign[FIRST_FOREIGN - id];
  }

  #add({ id }: BinaryFunction, kind: number, instruction: number, other: number, count: number, value: number): void {
    const record = ++this.#length;
    const at = record * LINK_FIELDS;
    if (at === this.#links.length) this.#grow();
    const links = this.#links;
    links[at] = this.#newest[id];
    links[at + 1] = kind;
    links[at + 2] = instruction;
    links[at + 3] = other;
    this.#values[record * 2] = count;
    this.#values[record * 2 + 1] = value;
    this.#newest[id] = record;
  }

  #grow(): void {
    const links = new Int32Array(this.#links.length * 2);
    const values = new Float64Array(this.#values.length * 2);
    links.set(this.#links);
    values.set(this.#values);
    this.#links = links;
    this.#values = values;
  }
}
