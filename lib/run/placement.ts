/** Sorts the facts of one observation by module, function and instruction, and accounts for all of them. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import { instructionAt, OUTSIDE } from "../module/addresses.ts";
import type { Module } from "../module/module.ts";
import type { LinkedObservation } from "../module/module_set.ts";
import { BinaryTraces } from "../module/trace_edges.ts";
import { type Jumps, type Points, Traces } from "../observation/facts.ts";
import {
  type BranchSampling,
  countsByModule,
  type Course,
  type CoverageKind,
  LOST,
  OTHER_PROCESSES,
} from "../observation/observation.ts";
import { addBranch, BranchEnd } from "./branches.ts";
import { type FrameFinder, placeStacks } from "./stack_placement.ts";
import { NO_INSTRUCTION, type PlacedStacks, type StackFrame } from "./stacks.ts";
import { Tallies } from "./tallies.ts";

/** Where some records went. */
export interface Share {
  kind: CoverageKind;
  name: string;
  records: number;
  count: number;
}

export interface Placement {
  readonly file: string;
  readonly tallies: ReadonlyMap<Module, Tallies>;
  readonly stacks?: PlacedStacks;
  readonly shares: readonly Share[];
  readonly course: Course;
  readonly branchSampling?: BranchSampling;
  readonly warnings: readonly string[];
}

export function isMisfit({ kind }: { kind: CoverageKind }): boolean {
  return kind === "unknown function" || kind === "not an instruction";
}

export function place(linked: LinkedObservation, options: ProgressOptions): Placement {
  const { observation: { file }, groups, program } = linked;
  const size = groups.reduce((sum, { points, jumps }) => sum + points.length + jumps.length, 0);
  using progress = new ProgressTask(`Laying ${file} on ${program.path}`, size, options);
  const placer = new Placer(linked, progress, size);
  for (const { points, jumps, traces } of groups) {
    placer.addPoints(points);
    placer.addJumps(jumps);
    placer.addTraces(traces);
  }
  return placer.finish();
}

/** A module, with what has been laid on it so far. */
interface PlacedModule {
  readonly module: Module;
  readonly tallies: Tallies;
  /** What fell in its functions. */
  readonly placed: Share;
}

const PROGRESS_STEP = 4096;

class Placer implements FrameFinder {
  readonly #linked: LinkedObservation;
  readonly #progress: ProgressTask;
  readonly #targets = new Map<Module, PlacedModule>();
  /** By the `id` of the observed module. */
  readonly #byId: (PlacedModule | undefined)[];
  readonly #shares = new Map<string, Share>();
  readonly #from = new BranchEnd();
  readonly #to = new BranchEnd();
  #done = 0;

  constructor(linked: LinkedObservation, progress: ProgressTask, size: number) {
    this.#linked = linked;
    this.#progress = progress;
    this.#target(linked.program, size);
    this.#byId = linked.links.map((link) => link && this.#target(link.module));
  }

  addPoints({ length, places, counts, weights }: Points): void {
    for (let i = 0; i < length; i++) {
      this.#step();
      addTo(this.#addPoint(places.at(i), counts.approximate(i), weights[i]), counts.approximate(i));
    }
  }

  /** A jump between two modules is a call that leaves the one, and an entry into the other. */
  addJumps({ length, from, to, counts }: Jumps): void {
    for (let i = 0; i < length; i++) {
      this.#step();
      const source = from.at(i);
      const destination = to.at(i);
      const leaves = this.#targetOf(source)!;
      const enters = this.#targetOf(destination)!;
      const count = counts.approximate(i);
      if (leaves === enters) {
        this.#addJump(enters, this.#address(source), this.#address(destination), count);
      } else {
        const caller = leaves?.module.binary?.functionAt(this.#address(source));
        const callee = enters?.module.binary?.functionAt(this.#address(destination));
        if (leaves?.module.binary) this.#addJump(leaves, this.#address(source), OUTSIDE, count, callee);
        if (enters) this.#addJump(enters, OUTSIDE, this.#address(destination), count, caller);
      }
    }
  }

  /** They become jumps in `finish`, as where blocks begin depends on all of them. */
  addTraces(traces: Traces): void {
    for (let i = 0; i < traces.length; i++) {
      const start = traces.starts.at(i);
      const enters = this.#targetOf(start)!;
      for (const target of new Set([this.#targetOf(traces.branches.at(i)), enters])) {
        const binary = target?.module.binary;
        const addressOf = (place: number) => this.#targetOf(place) === target ? this.#address(place) : OUTSIDE;
        if (binary) (target.tallies.traces ??= new BinaryTraces(binary)).add(traces, i, addressOf);
      }
      if (!enters.module.binary?.functionAt(this.#address(start))) {
        this.#addBranches(this.#shareWithoutCode(this.#holder(start, enters)), traces.counts.approximate(i));
      }
    }
  }

  finish(): Placement {
    const { observation, groups, program } = this.#linked;
    const { file, places, gaps, metric, branchSampling } = observation;
    const warnings = [...this.#targets.values()].flatMap((target) =>
      target.tallies.traces?.forEachEdge(file, (from, to, count) => {
        const binary = target.module.binary!;
        if (binary.functionAt(from) || binary.functionAt(to)) this.#addJump(target, from, to, Number(count));
      }) ?? []
    );
    for (const { kind, name, records, count, place } of gaps) {
      addTo(this.#share(kind, name), count, records);
      if (place === undefined) continue;
      const { module, tallies } = this.#targetOf(place) ?? this.#target(program);
      const fn = module.binary?.functionAt(this.#address(place));
      if (fn) tallies.misfitting[fn.id] += count;
      if (metric.mode === "samples") tallies.addNamed(module.misfit, count, count);
    }
    const leftOut = observation.groups.filter((group) => !groups.includes(group));
    const others = countsByModule(
      places,
      metric.alsoBranches ? leftOut.map((group) => ({ ...group, traces: new Traces() })) : leftOut,
    );
    for (const [id, count] of others) {
      const isLost = places.modules[id].path === LOST;
      addTo(isLost ? this.#share("lost", LOST) : this.#share("other process", OTHER_PROCESSES), count, count);
    }
    const stacks = placeStacks(groups, this);
    const tallies = new Map(Array.from(this.#targets, ([module, { tallies }]) => [module, tallies]));
    const shares = [...this.#shares.values()].filter(({ records }) => records > 0);
    return { file, tallies, stacks, shares, branchSampling, course: observation.course ?? {}, warnings };
  }

  get modules(): Iterable<Module> {
    return this.#targets.keys();
  }

  get unknown(): Module {
    return this.#target(this.#linked.unknown).module;
  }

  leafAt(place: number): StackFrame {
    const frame = this.#frameAt(place, this.#address(place));
    const { module } = frame;
    const address = this.#address(place);
    const fn = module.binary?.functionAt(address);
    const { isCertain } = this.#linked.links[this.#linked.observation.places.moduleId(place)]!;
    const fits = !fn || isCertain || instructionAt(fn, address) >= 0;
    return fits ? frame : { module, fn: module.misfit, instruction: NO_INSTRUCTION };
  }

  /** A signal handler returns to the first byte of a function that never called it. */
  callerAt(place: number): StackFrame {
    const address = this.#address(place);
    const { binary } = this.#targetOf(place)!.module;
    const isTrampoline = address !== OUTSIDE && !binary?.functionAt(address) && binary?.functionAt(address + 1);
    return this.#frameAt(place, isTrampoline ? address + 1 : address);
  }

  #frameAt(place: number, address: number): StackFrame {
    const { places } = this.#linked.observation;
    const { module, nameOf } = this.#linked.links[places.moduleId(place)]!;
    const fn = module.binary?.functionAt(address);
    if (fn) return { module, fn, instruction: fn.code.indexAround(address) };
    const name = nameOf?.(places.offset(place));
    const holder = this.#holder(place, this.#targetOf(place)!).module;
    if (name === undefined) return { module: holder, fn: holder.rest, instruction: NO_INSTRUCTION };
    const inlined = places.modules[places.moduleId(place)].inlined.get(places.offset(place));
    return {
      module,
      fn: module.named(name),
      instruction: NO_INSTRUCTION,
      inlined: inlined?.map((own) => module.named(own)),
    };
  }

  isKernel(place: number): boolean {
    return this.#targetOf(place)?.module.kind === "kernel";
  }

  isMisread(place: number): boolean {
    const { places } = this.#linked.observation;
    const { unwoundBy, id } = places.modules[places.moduleId(place)];
    const { binary, buildId = "" } = this.#linked.links[id]!.module;
    return unwoundBy !== undefined && (!binary || unwoundBy !== buildId);
  }

  /** Gives the share that the samples belong to. */
  #addPoint(place: number, count: number, weight: number): Share {
    const { places } = this.#linked.observation;
    const { nameOf, isCertain } = this.#linked.links[places.moduleId(place)]!;
    const target = this.#targetOf(place)!;
    const { module, tallies } = target;
    const address = this.#address(place);
    const fn = module.binary?.functionAt(address);
    if (!fn) {
      const name = nameOf?.(places.offset(place));
      const holder = this.#holder(place, target);
      holder.tallies.addNamed(name === undefined ? holder.module.rest : holder.module.named(name), count, weight);
      return name === undefined ? this.#shareWithoutCode(holder) : target.placed;
    }
    const index = isCertain ? fn.code.indexAround(address) : instructionAt(fn, address);
    if (index < 0) {
      tallies.misfitting[fn.id] += count;
      tallies.addNamed(module.misfit, count, weight);
      return this.#share("not an instruction", fn.symbol);
    }
    tallies.fitting[fn.id] += count;
    if (count > 0) tallies.addSample(fn, index, count, weight);
    return target.placed;
  }

  /** `foreign` is the function of another module at the end that is outside. */
  #addJump(
    target: PlacedModule,
    fromAddress: number,
    toAddress: number,
    count: number,
    foreign?: BinaryFunction,
  ): void {
    const { module: { binary }, tallies } = target;
    if (!binary) return this.#addBranches(this.#shareWithoutCode(target), count);
    const from = this.#from;
    const to = this.#to;
    from.locate(binary, fromAddress);
    to.locate(binary, toAddress);
    if (from.index < 0 || to.index < 0) {
      const { id, symbol } = (from.index < 0 ? from : to).fn!;
      tallies.misfitting[id] += count;
      return this.#addBranches(this.#share("not an instruction", symbol), count);
    }
    if (!from.fn && !to.fn) return this.#addBranches(this.#shareWithoutCode(target), count);
    this.#addBranches(target.placed, count);
    if (count === 0) return;
    tallies.fitting[(from.fn ?? to.fn!).id] += count;
    addBranch(from, to, count, tallies, foreign);
  }

  /** The shares are of the records that make the cost. */
  #addBranches(share: Share, count: number): void {
    const { alsoBranches, hasExecutions } = this.#linked.observation.metric;
    if (!alsoBranches && !hasExecutions) addTo(share, count);
  }

  #targetOf(place: number): PlacedModule | undefined {
    return this.#byId[this.#linked.observation.places.moduleId(place)];
  }

  #address(place: number): number {
    const { places } = this.#linked.observation;
    return this.#linked.links[places.moduleId(place)]?.addressOf?.(places.offset(place)) ?? OUTSIDE;
  }

  /** Text that names no files has a whole process as one module. What of that is outside the binary is unknown. */
  #holder(place: number, target: PlacedModule): PlacedModule {
    const { places } = this.#linked.observation;
    const isElsewhere = places.modules[places.moduleId(place)].path === "" && this.#address(place) === OUTSIDE;
    return isElsewhere ? this.#target(this.#linked.unknown) : target;
  }

  #shareWithoutCode({ module: { binary, kind, path, rest } }: PlacedModule): Share {
    return this.#share(
      binary ? "no function" : kind === "kernel" ? "kernel" : path === LOST ? "lost" : "other object",
      rest.name,
    );
  }

  #target(module: Module, records = 0): PlacedModule {
    return this.#targets.getOrInsertComputed(module, () => ({
      module,
      tallies: new Tallies(module, records),
      placed: this.#share("placed", module.path),
    }));
  }

  #share(kind: CoverageKind, name: string): Share {
    return this.#shares.getOrInsertComputed(`${kind}:${name}`, () => ({ kind, name, records: 0, count: 0 }));
  }

  #step(): void {
    if (this.#done++ % PROGRESS_STEP === 0) this.#progress.update(this.#done);
  }
}

function addTo(share: Share, count: number, records = 1): void {
  share.records += records;
  share.count += count;
}
