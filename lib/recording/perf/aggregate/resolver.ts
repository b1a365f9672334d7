import { isKernelAddress, joinWords, NO_PID, type Sample } from "../stream/records.ts";
import { type Locations, PAGE_BITS, PAGE_SIZE, type RecordedObject } from "./locations.ts";
import type { Process, Processes, Region } from "./processes.ts";

const CACHED_PAGES = 1 << 13;
/** An entry of the cache: the page's low and high word, the version of the process, and what to add to an address. */
const ENTRY_WORDS = 4;

/** Turns the addresses of a sample into locations. Like a processor's TLB, it remembers the pages that it has seen. */
export class Resolver {
  readonly #locations: Locations;
  readonly #processes: Processes;
  readonly #cache = new Int32Array(CACHED_PAGES * ENTRY_WORDS);

  constructor(locations: Locations, processes: Processes) {
    this.#locations = locations;
    this.#processes = processes;
  }

  locate(low: number, high: number, process: Process, sample: Sample): number {
    const cache = this.#cache;
    const page = low >>> PAGE_BITS;
    const at = (page & (CACHED_PAGES - 1)) * ENTRY_WORDS;
    if (cache[at] === page && cache[at + 1] === high && cache[at + 2] === process.version) {
      return (low + cache[at + 3]) | 0;
    }
    return this.#lookUp(low, high, process, sample, at);
  }

  /** The location of the sample's own instruction. */
  locateSample(process: Process, sample: Sample): number {
    const { low, high, text } = sample;
    const locations = this.#locations;
    if (sample.inKernel) return locations.locate(locations.kernel, 0);
    if (low === 0 && high === 0) return locations.locate(locations.unknown, 0);
    if (!text) return this.locate(low, high, process, sample);
    const location = text.isFrame && high === 0
      ? locations.locate(this.#named(text.objectAt(low, high) ?? "", "frame", process), low >>> 0)
      : this.locate(low, high, process, sample);
    const { addressing, symbols } = locations.objects[locations.objectId(location)];
    if (text.symbol !== undefined && (addressing === "process" || addressing === "frame")) {
      symbols.set(locations.offset(location) - text.symbolOffset, text.symbol);
    }
    return location;
  }

  #lookUp(low: number, high: number, process: Process, sample: Sample, at: number): number {
    const locations = this.#locations;
    if (isKernelAddress(high)) return locations.locate(locations.kernel, 0);
    const address = joinWords(low, high);
    const page = address - address % PAGE_SIZE;
    const region = process.regionAt(address) ?? this.#regionFromText(low, high, process, sample);
    if (!region) return locations.locate(locations.unknown, 0);
    const location = locations.locate(region.object, Math.max(address - region.origin, 0));
    const isWholePage = region.start <= page && page + PAGE_SIZE <= region.end && region.origin % PAGE_SIZE === 0;
    if (isWholePage && region.object.addressing !== "none") {
      const cache = this.#cache;
      cache[at] = low >>> PAGE_BITS;
      cache[at + 1] = high;
      cache[at + 2] = process.version;
      cache[at + 3] = location - low;
    }
    return location;
  }

  /** Script text may lack the mmap lines, or the task lines that tie a thread or a child to its process. */
  #regionFromText(low: number, high: number, process: Process, { text }: Sample): Region | undefined {
    if (!text) return undefined;
    const path = text.objectAt(low, high);
    const { anyone } = this.#processes;
    if (path === undefined && anyone.regions.length > 0) return undefined;
    const shared = anyone.regionAt(joinWords(low, high));
    if (!shared || shared.object.path !== path) {
      return { start: 0, end: Infinity, origin: 0, object: this.#named(path ?? "", "process", process) };
    }
    process.objects.add(shared.object.id);
    return shared;
  }

  #named(path: string, addressing: "process" | "frame", process: Process): RecordedObject {
    if (path === "[unknown]") return this.#locations.unknown;
    const object = this.#locations.object(path, addressing, undefined, addressing === "frame" ? NO_PID : process.pid);
    process.objects.add(object.id);
    return object;
  }
}
