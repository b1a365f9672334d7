import { type Count, MAX_U64 } from "../../io/count.ts";
import { scaledCount } from "../contract/plain_count.ts";
import { NONE } from "./node_store.ts";
import { type ContextFrame, FUNCTION, INLINEE, LINE, type SampleTree, TARGET } from "./sample_tree.ts";

export interface CopyOptions {
  /** Multiplies every count. With a fraction, the results are rounded. */
  factor?: number;
  /** Gives the id in the destination of a name of the source. By default the name stays. */
  rename?: (name: number) => number;
}

/** Adds parts of one tree to another. Merging, renaming, filtering, scaling and the layout changes all rest on it. */
export class TreeCopier {
  readonly #from: SampleTree;
  readonly #to: SampleTree;
  readonly #factor: number;
  readonly #rename: (name: number) => number;
  readonly #names: Int32Array;

  constructor(from: SampleTree, to: SampleTree, { factor = 1, rename }: CopyOptions = {}) {
    this.#from = from;
    this.#to = to;
    this.#factor = factor;
    this.#rename = rename ?? ((name) => to.names.internFrom(from.names, name));
    this.#names = new Int32Array(from.names.size).fill(-1);
  }

  name(name: number): number {
    const known = this.#names[name];
    return known >= 0 ? known : this.#names[name] = this.#rename(name);
  }

  /** Finds or adds, with no counts, the destination's function for `fn` under these callers. */
  place(fn: number, callers: readonly ContextFrame[] = this.#from.callers(fn)): number {
    let caller = NONE;
    for (const frame of callers) {
      caller = this.#to.frame(caller, this.name(frame.name), frame.line, frame.discriminator);
    }
    return this.#to.function(this.name(this.#from.name(fn)), caller);
  }

  /** Adds a function to its like in the destination, and returns that. */
  addFunction(fn: number, callers?: readonly ContextFrame[]): number {
    const size = this.#to.size;
    const placed = this.place(fn, callers);
    this.addBody(fn, placed, placed >= size);
    return placed;
  }

  /** Adds functions, and says which of them could not be added in full. */
  addFunctions(functions: Iterable<number>): string[] {
    const overflowed = [];
    const conflicting = [];
    for (const fn of functions) {
      const { overflows, conflicts } = this.#to;
      this.addFunction(fn);
      if (this.#to.overflows > overflows) overflowed.push(fn);
      if (this.#to.conflicts > conflicts) conflicting.push(fn);
    }
    return [
      ...this.#describe(overflowed, "counter overflow: counts stop at 2^64 - 1"),
      ...this.#describe(conflicting, "function hash mismatch: the samples with the later checksum are left out"),
    ];
  }

  /**
   * Gives `target` the checksum of `body` and, if it is `fresh`, its attributes: of those the first win. Returns false
   * if it has another checksum, and so must not get the samples.
   */
  adopt(body: number, target: number, fresh: boolean): boolean {
    const from = this.#from;
    const to = this.#to;
    if (from.checksums.size > 0 || to.checksums.size > 0) {
      const checksum = from.checksums.get(body) ?? 0;
      if ((to.checksums.get(target) ?? checksum) !== checksum) {
        to.conflicts++;
        return false;
      }
      to.setChecksum(target, checksum);
    }
    if (fresh && from.attributes.size > 0) to.setAttributes(target, from.attributes.get(body) ?? 0);
    return true;
  }

  /** Adds a function or an inlinee to `target`. */
  addBody(body: number, target: number, fresh: boolean): void {
    const from = this.#from;
    const to = this.#to;
    if (!this.adopt(body, target, fresh)) return;
    to.add(target, this.#scaled(from.count(body)));
    if (to.kind(target) === FUNCTION) to.addHead(target, this.#scaled(from.head(body)));
    for (let node = from.first(body); node !== NONE; node = from.next(node)) this.addChild(node, target);
  }

  /** Adds a line, an inlinee or a vtable to the body `target`. */
  addChild(node: number, target: number): void {
    const from = this.#from;
    const to = this.#to;
    const kind = from.kind(node);
    const size = to.size;
    const name = kind === LINE ? 0 : this.name(from.name(node));
    const copy = to.child(target, kind, from.line(node), from.discriminator(node), name);
    if (kind === INLINEE) return this.addBody(node, copy, copy >= size);
    to.add(copy, this.#scaled(from.count(node)));
    for (let call = from.first(node); call !== NONE; call = from.next(call)) {
      to.add(to.child(copy, TARGET, 0, 0, this.name(from.name(call))), this.#scaled(from.count(call)));
    }
  }

  #scaled(count: Count): Count {
    if (this.#factor === 1) return count;
    const scaled = scaledCount(count, this.#factor);
    if (scaled === MAX_U64 && this.#factor > 1) this.#to.overflows++;
    return scaled;
  }

  #describe(functions: number[], problem: string): string[] {
    const SHOWN = 10;
    const messages = functions.slice(0, SHOWN).map((fn) => `${this.#from.contextText(fn)}: ${problem}`);
    if (functions.length > SHOWN) messages.push(`${functions.length - SHOWN} more functions: ${problem}`);
    return messages;
  }
}
