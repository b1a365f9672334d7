import { HotlensError } from "../io/error.ts";

/** What the offsets into a module mean. */
export type Addressing =
  /** Offsets into the file: the recording says where it was mapped. */
  | "file"
  /** Link-time addresses. */
  | "link"
  /** Addresses in one process: script text without mmap lines. */
  | "process"
  /** The frames of call chains in script text: offsets into the file, or addresses if perf is old. */
  | "frame"
  /** Pre-aggregated text: link-time addresses of a fixed-address executable, and otherwise from the load base. */
  | "image"
  /** Addresses in the kernel, by `kernelOffset`. */
  | "kernel"
  /** Addresses in the anonymous memory of one process, where JIT code lies. */
  | "anonymous"
  /** Addresses in one process, of code that Valgrind gave to no file. Some of it is the program's. */
  | "loose"
  /** Numbers that stand for the module's `labels`, in a format that has only names. */
  | "names"
  /** There are no offsets: unmapped addresses, lost samples. */
  | "none";

/** How a part of a file was mapped. Where no build-id was recorded, this tells the file from another at its path. */
export interface MappedPart {
  readonly fileOffset: number;
  readonly size: number;
  /** Both are 0 if unknown. The device is numbered as by `stat`. */
  readonly device: number;
  readonly inode: number;
}

/** A file, or another place where code ran, as far as the recording describes it. */
export interface ObservedModule {
  readonly id: number;
  /** Empty if the recording does not name it. */
  readonly path: string;
  readonly addressing: Addressing;
  /** Only where addresses are those of one process. */
  readonly pid: number | undefined;
  buildId: string | undefined;
  /** The build-id of the file by which stacks were unwound through it, if one was. */
  unwoundBy?: string;
  /** The distinct parts that were mapped. */
  readonly mapped: MappedPart[];
  /** The symbols that the recording names, by the offset at which they start. They give away the load address. */
  readonly symbols: Map<number, string>;
  /** The function that the recording names for an offset. They stand in for a file that is not found. */
  readonly labels: Map<number, string>;
  /** The calls that it says were inlined at such an offset, the innermost first. */
  readonly inlined: Map<number, readonly string[]>;
}

export const PAGE_BITS = 12;
export const PAGE_SIZE = 1 << PAGE_BITS;
const MAX_PAGES = 2 ** (32 - PAGE_BITS);

/** The low 52 bits of a kernel address, given as two words. The rest are all ones, and a double could not hold them. */
export function kernelOffset(low: number, high: number): number {
  return (high & 0xfffff) * 2 ** 32 + (low >>> 0);
}

/**
 * Packs a module and an offset into one 32-bit word, a *place*, by numbering the pages in which something was seen.
 * Places do not depend on where a process had the module mapped, so all processes add to the same counts. Page 0 holds
 * no code, so its places can serve as marks.
 */
export class Places {
  readonly modules: ObservedModule[] = [];
  readonly kernel: ObservedModule;
  readonly unknown: ObservedModule;
  readonly #file: string;
  readonly #byKey = new Map<string, ObservedModule>();
  /** For each module, our number for each of its pages. */
  readonly #pages: Map<number, number>[] = [];
  readonly #byName = new Map<string, Map<string, number>>();
  readonly #pageModules: number[] = [-1];
  readonly #pageStarts: number[] = [0];

  constructor(file: string) {
    this.#file = file;
    this.kernel = this.module("[kernel]", "kernel");
    this.unknown = this.module("[unknown]", "none");
  }

  /** The module with these marks, which is added if it is new. `pid` keeps the modules of processes apart. */
  module(path: string, addressing: Addressing, buildId?: string, pid?: number): ObservedModule {
    return this.#byKey.getOrInsertComputed(`${addressing} ${buildId} ${pid} ${path}`, () => {
      const id = this.#pages.push(new Map()) - 1;
      return this.modules[id] = {
        id,
        path,
        addressing,
        pid,
        buildId,
        mapped: [],
        symbols: new Map(),
        labels: new Map(),
        inlined: new Map(),
      };
    });
  }

  locate(module: ObservedModule, offset: number): number {
    if (module.addressing === "none") offset = 0;
    const number = Math.floor(offset / PAGE_SIZE);
    const pages = this.#pages[module.id];
    let page = pages.get(number);
    if (page === undefined) {
      page = this.#pageModules.length;
      if (page === MAX_PAGES) {
        throw new HotlensError("its samples are spread over more than the limit of 4 GiB of code", {
          file: this.#file,
        });
      }
      pages.set(number, page);
      this.#pageModules.push(module.id);
      this.#pageStarts.push(number * PAGE_SIZE);
    }
    return page << PAGE_BITS | offset - number * PAGE_SIZE;
  }

  /** The place of a function that is known only by its name and its module's path, with some calls inlined there. */
  locateName(path: string, name: string, inlined: readonly string[] = []): number {
    const key = [name, ...inlined].join("\0");
    return this.#byName.getOrInsertComputed(path, () => new Map()).getOrInsertComputed(key, () => {
      const module = this.module(path, "names");
      const offset = module.labels.size;
      module.labels.set(offset, name);
      return this.locate(module, offset);
    });
  }

  /** The `id` of a place's module, or -1 for a mark. */
  moduleId(place: number): number {
    return this.#pageModules[place >>> PAGE_BITS];
  }

  offset(place: number): number {
    return this.#pageStarts[place >>> PAGE_BITS] + (place & (PAGE_SIZE - 1));
  }
}

/** Whether a module may be the image of an ELF file. */
export function isFile({ addressing }: ObservedModule): boolean {
  return !["kernel", "anonymous", "loose", "names", "none"].includes(addressing);
}
