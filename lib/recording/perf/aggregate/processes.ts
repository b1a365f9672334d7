import { lastAtMost } from "../../../io/search.ts";
import type { ObservedModule, Places } from "../../../observation/places.ts";
import { type Mapping, NO_PID, type TaskRecord } from "../stream/records.ts";
import { CountedGroup } from "./aggregate.ts";

/** A stretch of a process's memory that shows a module. */
export interface Region {
  readonly start: number;
  readonly end: number;
  /** An address less this is an offset into the module. */
  readonly origin: number;
  readonly module: ObservedModule;
}

/** One process between a fork or exec and the next exec or its exit. */
export class Process {
  /** In the order of their addresses, without overlaps. */
  regions: Region[] = [];
  /** Names the state of `regions`: processes of one version resolve all addresses alike. */
  version: number;
  /** The first file that it mapped, which stays mapped for as long as it lives. */
  executable: ObservedModule | undefined;
  modules: Set<number> = new Set();
  readonly threads: Set<number> = new Set();
  /** Its name, if it began by an exec. */
  command: string | undefined;
  /** Where its samples go while it has these modules. */
  group: CountedGroup | undefined;
  /** Every group that has samples of it. */
  readonly groups: CountedGroup[] = [];

  constructor(readonly pid: number, version: number) {
    this.version = version;
  }

  regionAt(address: number): Region | undefined {
    const region = this.regions[this.#firstEndingAfter(address)];
    return region?.start <= address ? region : undefined;
  }

  /** As mmap does, a new region replaces whatever it covers. */
  map(region: Region, version: number): void {
    const { regions } = this;
    const first = this.#firstEndingAfter(region.start);
    const parts = [region];
    let last = first;
    while (last < regions.length && regions[last].start < region.end) last++;
    if (last > first && regions[first].start < region.start) parts.unshift({ ...regions[first], end: region.start });
    if (last > first && regions[last - 1].end > region.end) parts.push({ ...regions[last - 1], start: region.end });
    regions.splice(first, last - first, ...parts);
    this.addModule(region.module);
    this.version = version;
  }

  addModule({ id }: ObservedModule): void {
    if (!this.modules.has(id)) this.group = undefined;
    this.modules.add(id);
  }

  #firstEndingAfter(address: number): number {
    return lastAtMost(this.regions.length, (index) => this.regions[index].end, address) + 1;
  }
}

const ANONYMOUS = /^(\/\/anon|\/dev\/zero|\/anon_hugepage|\/SYSV|\[(heap|stack|anon)|\/tmp\/perf-\d+\.map$|$)/;

/**
 * Whether anonymous memory takes the place of a file's code. No record tells of an unmapping, so over a library it may
 * also be new code where that library was. A copy is on huge pages, or covers nothing but the code.
 */
function isCopyOfCode(process: Process, { start, size, path }: Mapping): boolean {
  const covered = process.regionAt(start);
  if (covered?.module.addressing !== "file") return false;
  if (covered.module === process.executable || path.startsWith("/anon_hugepage")) return true;
  const isWhole = start === covered.start && start + size === covered.end;
  return isWhole || (start % HUGE_PAGE === 0 && size % HUGE_PAGE === 0 && start + size < covered.end + HUGE_PAGE);
}

const HUGE_PAGE = 2 << 20;

/** Past this many, the mappings of earlier processes are forgotten, or every short-lived one would leave its own. */
const SHARED_REGIONS = 1 << 13;
/** A loader maps a file in a few parts. More come from a program that uses the file as a heap for code. */
const MAX_MAPPED_PARTS = 64;
/** A process that keeps gaining modules between its samples, as with a JIT compiler, then stays in a group of its own. */
const MAX_SHARED_GROUPS = 100;

/** Follows the processes of a recording through time. One that has ended leaves only its counts behind. */
export class Processes {
  /** Has the mappings of every process, the latest on top, for script text that does not say whose a sample is. */
  readonly anyone: Process = new Process(NO_PID, 1);
  readonly #places: Places;
  /** By pid, and by the tid of each thread, since script text gives just the tid unless asked. */
  readonly #live = new Map<number, Process>([[NO_PID, this.anyone]]);
  readonly #groups = new Map<string, CountedGroup>();
  #versions = 1;

  constructor(places: Places) {
    this.#places = places;
  }

  /** The process with a pid or a tid. One that was never announced has nothing mapped. */
  get(id: number): Process {
    return this.#live.get(id) ?? this.#start(id);
  }

  /** The processes that have the same modules as this one has now. Those that have none yet go by their command. */
  groupOf(process: Process): CountedGroup {
    if (process.group) return process.group;
    if (process.groups.length > MAX_SHARED_GROUPS) return process.group = process.groups.at(-1)!;
    const key = process.groups.length === MAX_SHARED_GROUPS
      ? `own ${this.#groups.size}`
      : process.modules.size > 0
      ? [...process.modules].join()
      : `exec ${process.command}`;
    const group = this.#groups.getOrInsertComputed(key, () => new CountedGroup(process.executable));
    process.groups.push(group);
    return process.group = group;
  }

  apply(record: TaskRecord): void {
    const { pid, tid } = record;
    if (pid === NO_PID) return;
    if (record.kind === "exit") return this.#exit(pid, tid);
    if (record.kind === "exec") this.#start(pid).command = record.command;
    if (record.kind === "fork" && record.parent !== pid) {
      const child = this.#start(pid);
      const parent = this.#live.get(record.parent);
      if (parent && record.inherits) {
        child.regions = [...parent.regions];
        child.modules = new Set(parent.modules);
        child.executable = parent.executable;
        if (parent.regions.length > 0) child.version = parent.version;
      }
    }
    const process = this.#owner(pid);
    if (this.#live.get(tid) !== process) this.#replace(tid, process);
    process.threads.add(tid);
    if (record.kind === "map") this.#map(process, record);
  }

  /** Ends every process. */
  finish(): CountedGroup[] {
    for (const process of new Set(this.#live.values())) this.#retire(process);
    return [...this.#groups.values()];
  }

  #map(process: Process, mapping: Mapping): void {
    const { start, size, fileOffset, device, inode, path, buildId } = mapping;
    const end = start + size;
    const isAnonymous = ANONYMOUS.test(path);
    if (!(end > start)) return;
    // A program that moves its code to huge pages, as BOLT's --hugify does, covers it with an anonymous copy.
    if (isAnonymous && isCopyOfCode(process, mapping)) return;
    const module = isAnonymous
      ? this.#places.module("[anonymous]", "anonymous", undefined, process.pid)
      : this.#places.module(path.replace(/ \(deleted\)$/, ""), "file", buildId);
    if (!isAnonymous) {
      process.executable ??= module;
      const isKnown = module.mapped.some((part) => part.fileOffset === fileOffset && part.size === size);
      if (!isKnown && module.mapped.length < MAX_MAPPED_PARTS) module.mapped.push({ fileOffset, size, device, inode });
    }
    const region = { start, end, origin: isAnonymous ? 0 : start - fileOffset, module };
    process.map(region, ++this.#versions);
    if (this.anyone.regions.length > SHARED_REGIONS + process.regions.length) {
      this.anyone.regions = [...process.regions];
    }
    this.anyone.map(region, ++this.#versions);
  }

  /** The process whose own pid this is: the number may last have been a thread's. */
  #owner(pid: number): Process {
    const process = this.#live.get(pid);
    return process?.pid === pid ? process : this.#start(pid);
  }

  #start(pid: number): Process {
    const process = new Process(pid, ++this.#versions);
    process.threads.add(pid);
    this.#replace(pid, process);
    return process;
  }

  #replace(id: number, process: Process): void {
    if (id === NO_PID) return;
    const previous = this.#live.get(id);
    if (previous?.pid === id) this.#retire(previous);
    this.#live.set(id, process);
  }

  #exit(pid: number, tid: number): void {
    const process = this.#live.get(pid);
    if (!process) return;
    process.threads.delete(tid);
    if (tid !== pid && this.#live.get(tid) === process) this.#live.delete(tid);
    if (process.threads.size === 0) this.#retire(process);
  }

  #retire(process: Process): void {
    for (const id of [process.pid, ...process.threads]) if (this.#live.get(id) === process) this.#live.delete(id);
    for (const group of process.groups) for (const id of process.modules) group.modules.add(id);
  }
}
