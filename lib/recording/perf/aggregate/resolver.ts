import { kernelOffset, type ObservedModule, PAGE_BITS, PAGE_SIZE, type Places } from "../../../observation/places.ts";
import { isKernelAddress, joinWords, NO_PID, type Sample, type SampleText } from "../stream/records.ts";
import type { Process, Processes, Region } from "./processes.ts";

const CACHED_PAGES = 1 << 13;
/** An entry of the cache: the page's low and high word, the version of the process, and what to add to an address. */
const ENTRY_WORDS = 4;

/** Turns the addresses of a sample into places. Like a processor's TLB, it remembers the pages that it has seen. */
export class Resolver {
  readonly #places: Places;
  readonly #processes: Processes;
  readonly #cache = new Int32Array(CACHED_PAGES * ENTRY_WORDS);

  constructor(places: Places, processes: Processes) {
    this.#places = places;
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

  /** The place of the sample's own instruction. */
  locateSample(process: Process, sample: Sample): number {
    const { low, high, text } = sample;
    const places = this.#places;
    if (sample.inKernel) return places.locate(places.kernel, isKernelAddress(high) ? kernelOffset(low, high) : 0);
    if (low === 0 && high === 0) return places.locate(places.unknown, 0);
    return text ? this.#locatePrinted(low, high, process, sample, text) : this.locate(low, high, process, sample);
  }

  #locatePrinted(low: number, high: number, process: Process, sample: Sample, text: SampleText): number {
    const places = this.#places;
    let place = text.isFrame && high === 0
      ? places.locate(this.#named(text.objectAt(low, high) ?? "", "frame", process), low >>> 0)
      : this.locate(low, high, process, sample);
    if (text.symbol === undefined) return place;
    // perf prints no file for a function that the debug information names otherwise than the symbol table.
    if (places.moduleId(place) === places.unknown.id) {
      if (!text.isFrame) return place;
      place = places.locateName(places.unknown.path, text.symbol, text.inlined);
    }
    const { addressing, symbols, labels, inlined } = places.modules[places.moduleId(place)];
    labels.set(places.offset(place), text.symbol);
    if (text.inlined.length > 0) inlined.set(places.offset(place), text.inlined);
    if (text.symbolOffset !== undefined && (addressing === "process" || addressing === "frame")) {
      symbols.set(places.offset(place) - text.symbolOffset, text.symbol);
    }
    return place;
  }

  /** The place of one of the addresses of the sample's stack. */
  locateFrame(index: number, process: Process, sample: Sample): number {
    const { stack, text } = sample;
    if (!text) return this.locate(stack.low(index), stack.high(index), process, sample);
    text.selectFrame(index);
    return this.#locatePrinted(stack.low(index), stack.high(index), process, sample, text);
  }

  #lookUp(low: number, high: number, process: Process, sample: Sample, at: number): number {
    const places = this.#places;
    if (isKernelAddress(high)) return places.locate(places.kernel, kernelOffset(low, high));
    const address = joinWords(low, high);
    const page = address - address % PAGE_SIZE;
    const region = process.regionAt(address) ?? this.#regionFromText(low, high, process, sample);
    if (!region) return places.locate(places.unknown, 0);
    const place = places.locate(region.module, Math.max(address - region.origin, 0));
    const isWholePage = region.start <= page && page + PAGE_SIZE <= region.end && region.origin % PAGE_SIZE === 0;
    if (isWholePage && region.module.addressing !== "none") {
      const cache = this.#cache;
      cache[at] = low >>> PAGE_BITS;
      cache[at + 1] = high;
      cache[at + 2] = process.version;
      cache[at + 3] = place - low;
    }
    return place;
  }

  /** Script text may lack the mmap lines, or the task lines that tie a thread or a child to its process. */
  #regionFromText(low: number, high: number, process: Process, { text }: Sample): Region | undefined {
    if (!text) return undefined;
    const path = text.objectAt(low, high);
    const { anyone } = this.#processes;
    if (path === undefined && anyone.regions.length > 0) return undefined;
    const shared = anyone.regionAt(joinWords(low, high));
    if (!shared || shared.module.path !== path) {
      return { start: 0, end: Infinity, origin: 0, module: this.#named(path ?? "", "process", process) };
    }
    process.addModule(shared.module);
    return shared;
  }

  #named(path: string, addressing: "process" | "frame", process: Process): ObservedModule {
    if (path === "[unknown]") return this.#places.unknown;
    const module = this.#places.module(path, addressing, undefined, addressing === "frame" ? NO_PID : process.pid);
    process.addModule(module);
    return module;
  }
}
