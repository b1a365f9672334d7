import { HotlensError } from "../../../io/error.ts";

/** What the offsets into an object mean. */
export type Addressing =
  /** Offsets into the file: the recording says where it was mapped. */
  | "file"
  /** Addresses in one process: script text without mmap lines. */
  | "process"
  /** The first frames of call chains in script text: offsets into the file, or addresses if perf is old. */
  | "frame"
  /** Pre-aggregated text: link-time addresses of a fixed-address executable, and otherwise from the load base. */
  | "image"
  /** There are no offsets: the kernel, anonymous memory, unmapped addresses. */
  | "none";

/** A file, or another place where code ran. */
export interface RecordedObject {
  readonly id: number;
  /** Empty if the recording does not name it. */
  readonly path: string;
  readonly addressing: Addressing;
  buildId: string | undefined;
  /** The symbols that script text names, by the offset at which they start. They give away the load address. */
  readonly symbols: Map<number, string>;
  /** Its pages, by their number in the object. */
  readonly pages: Map<number, number>;
}

export const PAGE_BITS = 12;
export const PAGE_SIZE = 1 << PAGE_BITS;
const MAX_PAGES = 2 ** (32 - PAGE_BITS);

/** Page 0 holds no code, so its locations serve as marks. This one is the end of a trace that has none. */
export const NO_END = 0;
/** In the place of a trace's branch: only its straight-line part is known. */
export const FALL_THROUGH = 1;
/** The same, entered from outside its function. */
export const FROM_OUTSIDE = 2;
/** The same, entered by a return. */
export const FROM_RETURN = 3;

/**
 * Packs an object and an offset into one 32-bit word, a *location*, by numbering the pages in which something was
 * seen. Locations do not depend on where a process had the object mapped, so all processes add to the same counts.
 */
export class Locations {
  readonly objects: RecordedObject[] = [];
  readonly kernel: RecordedObject;
  readonly unknown: RecordedObject;
  readonly #file: string;
  readonly #byKey = new Map<string, RecordedObject>();
  readonly #pageObjects: number[] = [-1];
  readonly #pageStarts: number[] = [0];

  constructor(file: string) {
    this.#file = file;
    this.kernel = this.object("[kernel]", "none");
    this.unknown = this.object("[unknown]", "none");
  }

  /** The object with these marks, which is added if it is new. `pid` keeps the objects of processes apart. */
  object(path: string, addressing: Addressing, buildId?: string, pid?: number): RecordedObject {
    const key = `${addressing} ${buildId} ${pid} ${path}`;
    let object = this.#byKey.get(key);
    if (!object) {
      object = { id: this.objects.length, path, addressing, buildId, symbols: new Map(), pages: new Map() };
      this.objects.push(object);
      this.#byKey.set(key, object);
    }
    return object;
  }

  locate(object: RecordedObject, offset: number): number {
    if (object.addressing === "none") offset = 0;
    const number = Math.floor(offset / PAGE_SIZE);
    let page = object.pages.get(number);
    if (page === undefined) {
      page = this.#pageObjects.length;
      if (page === MAX_PAGES) {
        throw new HotlensError("its samples are spread over more than the limit of 4 GiB of code", {
          file: this.#file,
        });
      }
      object.pages.set(number, page);
      this.#pageObjects.push(object.id);
      this.#pageStarts.push(number * PAGE_SIZE);
    }
    return page << PAGE_BITS | offset % PAGE_SIZE;
  }

  /** The `id` of a location's object, or -1 for a mark. */
  objectId(location: number): number {
    return this.#pageObjects[location >>> PAGE_BITS];
  }

  offset(location: number): number {
    return this.#pageStarts[location >>> PAGE_BITS] + (location & (PAGE_SIZE - 1));
  }
}
