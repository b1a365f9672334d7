import { lastAtMost } from "../../../io/search.ts";
import { type Mapping, NO_PID, type TaskRecord } from "../stream/records.ts";
import { addTotals, ObjectTotals, type Program } from "./aggregate.ts";
import type { Locations, RecordedObject } from "./locations.ts";

/** A stretch of a process's memory that shows an object. */
export interface Region {
  readonly start: number;
  readonly end: number;
  /** An address less this is an offset into the object. */
  readonly origin: number;
  readonly object: RecordedObject;
}

/** One process between a fork or exec and the next exec or its exit. */
export class Process {
  /** In the order of their addresses, without overlaps. */
  regions: Region[] = [];
  /** Names the state of `regions`: processes of one version resolve all addresses alike. */
  version: number;
  /** The first file that it mapped, which stays mapped for as long as it lives. */
  executable: RecordedObject | undefined;
  objects: Set<number> = new Set();
  readonly threads: Set<number> = new Set();
  /** By event. */
  readonly tallies: ObjectTotals[] = [];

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
    this.objects.add(region.object.id);
    this.version = version;
  }

  #firstEndingAfter(address: number): number {
    return lastAtMost(this.regions.length, (index) => this.regions[index].end, address) + 1;
  }
}

const ANONYMOUS = /^(\/\/anon|\/dev\/zero|\/anon_hugepage|\/SYSV|\[(heap|stack|anon)|\/tmp\/perf-\d+\.map$|$)/;

/** Past this many, the mappings of earlier processes are forgotten, or every short-lived one would leave its own. */
const SHARED_REGIONS = 1 << 13;

/** Follows the processes of a recording through time. One that has ended leaves only its tallies behind. */
export class Processes {
  /** Has the mappings of every process, the latest on top, for script text that does not say whose a sample is. */
  readonly anyone: Process = new Process(NO_PID, 1);
  readonly #locations: Locations;
  /** By pid, and by the tid of each thread, since script text gives just the tid unless asked. */
  readonly #live = new Map<number, Process>([[NO_PID, this.anyone]]);
  readonly #programs = new Map<string, Program>();
  #versions = 1;

  constructor(locations: Locations) {
    this.#locations = locations;
  }

  /** The process with a pid or a tid. One that was never announced has nothing mapped. */
  get(id: number): Process {
    return this.#live.get(id) ?? this.#start(id);
  }

  apply(record: TaskRecord): void {
    const { pid, tid } = record;
    if (pid === NO_PID) return;
    if (record.kind === "exit") return this.#exit(pid, tid);
    if (record.kind === "exec") this.#start(pid);
    if (record.kind === "fork" && record.parent !== pid) {
      const child = this.#start(pid);
      const parent = this.#live.get(record.parent);
      if (parent && record.inherits) {
        child.regions = [...parent.regions];
        child.objects = new Set(parent.objects);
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
  finish(): Program[] {
    for (const process of new Set(this.#live.values())) this.#retire(process);
    return [...this.#programs.values()];
  }

  #map(process: Process, { start, size, fileOffset, path, buildId }: Mapping): void {
    const end = start + size;
    const isAnonymous = ANONYMOUS.test(path);
    if (!(end > start)) return;
    // A program that moves its code to huge pages, as BOLT's --hugify does, covers it with an anonymous copy.
    if (isAnonymous && process.executable && process.regionAt(start)?.object === process.executable) return;
    const object = isAnonymous
      ? this.#locations.object("[anonymous]", "none")
      : this.#locations.object(path.replace(/ \(deleted\)$/, ""), "file", buildId);
    if (!isAnonymous) process.executable ??= object;
    const region = { start, end, origin: start - fileOffset, object };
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
    if (process.tallies.length === 0) return;
    const key = [...process.objects].sort((a, b) => a - b).join();
    let program = this.#programs.get(key);
    if (!program) this.#programs.set(key, program = { objects: process.objects, tallies: [] });
    process.tallies.splice(0).forEach((tallies, event) => {
      const sums = program.tallies[event] ??= new ObjectTotals();
      for (const [object, tally] of tallies) addTotals(sums.of(object), tally);
    });
  }
}
