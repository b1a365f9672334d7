/** Sorts one profile's records by function and instruction, and accounts for those that have no place. */
import { Flow, type Instructions } from "../arch/instructions.ts";
import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { CodeSymbol } from "../binary/fragments.ts";
import type { CountList } from "../io/count.ts";
import type { NameTable } from "../io/name_table.ts";
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import type { Site } from "../profile/branch/record_list.ts";
import type { Observation, OutsideReason } from "./observation.ts";
import { Tallies } from "./tallies.ts";

/** Where records went. The last two mean that a record does not fit the binary. */
export type CoverageKind = "placed" | "memory" | OutsideReason | "unknown function" | "not an instruction";

export interface Share {
  kind: CoverageKind;
  name: string;
  records: number;
  count: number;
  period: number;
}

export interface Placement {
  file: string;
  tallies: Tallies;
  shares: Share[];
}

export function isMisfit({ kind }: { kind: CoverageKind }): boolean {
  return kind === "unknown function" || kind === "not an instruction";
}

/** Whether records are of code in another file: the kernel, or a shared object. */
export function isElsewhere({ kind }: { kind: CoverageKind }): boolean {
  return kind === "kernel" || kind === "other object";
}

const PSEUDO_FUNCTION = "__BOLT_PSEUDO_";

/** What a record's offset counts from: a symbol, the start of a section, or `null` for a name that the binary lacks. */
type Origin = CodeSymbol | number | null;

function findOrigin({ symbols, elf }: Binary, names: NameTable, id: number): Origin {
  const symbol = symbols.resolveIn(names, id);
  if (symbol) return symbol;
  // BOLT makes a function of the part of a PLT section that it cannot give to a stub.
  const name = names.name(id);
  return name.startsWith(PSEUDO_FUNCTION) ? elf.section(name.slice(PSEUDO_FUNCTION.length))?.address ?? null : null;
}

/** One end of a record. A class, so that the two in use are reused for every record. */
class End {
  fn: BinaryFunction | undefined;
  index = -1;
  address = 0;
  fault: "unknown function" | "not an instruction" | undefined;
  readonly #binary: Binary;
  readonly #originOf: (site: Site) => Origin;

  constructor(binary: Binary, originOf: (site: Site) => Origin) {
    this.#binary = binary;
    this.#originOf = originOf;
  }

  /** With neither a function nor a fault, the end lies outside the binary. */
  locate(site: Site, offsets: CountList, record: number): void {
    const binary = this.#binary;
    const offset = offsets.approximate(record);
    const origin = site & 1 ? this.#originOf(site) : 0;
    this.fn = undefined;
    this.fault = undefined;
    if (origin === null) this.fault = "unknown function";
    else if (typeof origin === "object") {
      const { owner, address, size } = origin.fragment!;
      this.#enter(binary.all[owner], origin.address + offset, origin.address + offset < address + size);
    } else if (origin + offset !== 0) {
      const { base } = binary.elf;
      const address = site & 1 || base === 0n ? origin + offset : Number(BigInt(offsets.get(record)) - base);
      const fn = binary.functionAt(address);
      if (fn) this.#enter(fn, address, true);
    }
  }

  #enter(fn: BinaryFunction, address: number, isInside: boolean): void {
    this.fn = fn;
    this.address = address;
    this.index = 0;
    if (address === fn.start) return;
    this.index = isInside ? fn.code.indexAround(address) : -1;
    if (this.index < 0 || (!fn.code.startsAt(this.index, address) && !hasUnknownInstructions(fn))) {
      this.fault = "not an instruction";
    }
  }
}

const undecodable = new WeakMap<BinaryFunction, boolean>();

/** After bytes that the decoder does not know, such as APX's, its idea of where instructions start means nothing. */
export function hasUnknownInstructions(fn: BinaryFunction): boolean {
  return undecodable.getOrInsertComputed(fn, ({ code }) => {
    for (let i = 0; i < code.length; i++) if (code.flow(i) === Flow.Invalid) return true;
    return false;
  });
}

export function place(binary: Binary, observation: Observation, options: ProgressOptions): Placement {
  const { file, profile: { mode, store: { names, records, memory } }, periods } = observation;
  const origins = new Array<Origin | undefined>(names.size);
  const tallies = new Tallies(binary, records.length);
  const originOf = (site: Site) => {
    const id = site >> 1;
    const known = origins[id];
    return known === undefined ? origins[id] = findOrigin(binary, names, id) : known;
  };
  const shares = new Map<string, Share>();
  const shareOf = (kind: CoverageKind, name: string) =>
    shares.getOrInsertComputed(`${kind}:${name}`, () => ({ kind, name, records: 0, count: 0, period: 0 }));
  const from = new End(binary, originOf);
  const to = new End(binary, originOf);
  const placed = shareOf("placed", binary.file);
  using progress = new ProgressTask(`Laying ${file} on ${binary.file}`, records.length, options);
  for (let i = 0; i < records.length; i++) {
    if (i % 4096 === 0) progress.update(i);
    const count = records.counts.approximate(i);
    const period = periods ? periods.sums[i] : count;
    from.locate(records.from[i], records.fromOffsets, i);
    if (mode === "branches") to.locate(records.to[i], records.toOffsets, i);
    let share = placed;
    if (from.fault || to.fault) {
      const [end, site] = from.fault ? [from, records.from[i]] : [to, records.to[i]];
      share = shareOf(end.fault!, site & 1 ? names.name(site >> 1) : end.fn!.symbol);
      if (end.fn) tallies.misfitting[end.fn.id] += count;
    } else if (!from.fn && !to.fn) share = shareOf("no function", NO_FUNCTION);
    else if (count > 0) {
      tallies.fitting[(from.fn ?? to.fn!).id] += count;
      if (mode === "samples") tallies.addSample(from.fn!, from.index, count, period);
      else addBranch(from, to, count, tallies);
    }
    addTo(share, 1, count, period);
  }
  for (let i = 0; i < memory.length; i++) addTo(shareOf("memory", "[loads]"), 1, memory.counts.approximate(i), 0);
  for (const { reason, name, count, period = count } of observation.outside ?? []) {
    addTo(shareOf(reason, name), count, count, period);
  }
  return { file, tallies, shares: [...shares.values()] };
}

function addTo(share: Share, records: number, count: number, period: number): void {
  share.records += records;
  share.count += count;
  share.period += period;
}

export const NO_FUNCTION = "[no function]";

function addBranch(from: End, to: End, count: number, tallies: Tallies): void {
  if (from.fn) {
    const { code } = from.fn;
    const flow = code.flow(from.index);
    const isHere = from.fn === to.fn;
    // A repeated string instruction branches to itself.
    if (flow === Flow.Return || (isHere && from.index === to.index && flow < Flow.Call)) return;
    if (isHere && (!code.isCall(from.index) || to.index === from.index + 1)) {
      return tallies.addJump(from.fn, from.index, trueTarget(code, from.index, to.index), count);
    }
    tallies.addCall(from.fn, from.index, to.fn, to.fn ? to.address : 0, count);
  }
  // What comes from outside into the middle of a function is a return, unless that is an entry point or a landing pad.
  if (to.fn && (from.fn || to.index === 0 || to.fn.graph.facts.leaders.includes(to.index))) {
    tallies.addEntry(to.fn, to.index, from.fn, count);
  }
}

/** BOLT's instrumentation records a jump into another fragment as going to that fragment's start, wherever it lands. */
function trueTarget(code: Instructions, from: number, recorded: number): number {
  if (code.ranges.length === 1 || !code.rangeStarts.includes(recorded)) return recorded;
  const target = code.jumpTarget(from);
  return target >= 0 && code.rangeOf(target) === code.rangeOf(recorded) ? target : recorded;
}
