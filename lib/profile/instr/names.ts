import type { NameTable } from "../../io/name_table.ts";
import { decodeText } from "../../io/text.ts";
import { md5Into } from "../../symbols/md5.ts";
import type { NameBytes } from "../contract/name_order.ts";
import { highHalf, joinHalves, lowHalf } from "./u64_list.ts";

/**
 * The names that a profile knows, by id; two ids may have the same name. They may stay where they are in a file's
 * bytes, so that a profile which is only merged never needs a table of its own.
 */
export class Names implements NameBytes {
  readonly pool: Uint8Array;
  readonly #bounds: number[] = [];

  constructor(pool: Uint8Array) {
    this.pool = pool;
  }

  /** The names of a table that is complete, under the same ids. */
  static of(table: NameTable): Names {
    const names = new Names(table.pool);
    for (let id = 0; id < table.size; id++) names.add(table.start(id), table.end(id));
    return names;
  }

  get size(): number {
    return this.#bounds.length / 2;
  }

  add(start: number, end: number): number {
    return this.#bounds.push(start, end) / 2 - 1;
  }

  start(id: number): number {
    return this.#bounds[2 * id];
  }

  end(id: number): number {
    return this.#bounds[2 * id + 1];
  }

  bytes(id: number): Uint8Array {
    return this.pool.subarray(this.start(id), this.end(id));
  }

  name(id: number): string {
    return decodeText(this.pool, this.start(id), this.end(id));
  }
}

/** The MD5 of each name, and the way back: call targets, vtables and traces know a name only by its hash. */
export class NameHashes {
  readonly #names: Names;
  readonly #halves: Uint32Array;
  readonly #slots: Int32Array;

  /** With `ids`, only those names are known. */
  constructor(names: Names, ids: Iterable<number> = new Uint8Array(names.size).keys()) {
    this.#names = names;
    this.#halves = new Uint32Array(2 * names.size);
    this.#slots = new Int32Array(4 << 31 - Math.clz32(names.size + 1)).fill(-1);
    for (const id of ids) {
      md5Into(names.pool, names.start(id), names.end(id), this.#halves, 2 * id);
      const slot = this.#slotOf(this.low(id), this.high(id));
      if (this.#slots[slot] < 0) this.#slots[slot] = id;
    }
  }

  low(id: number): number {
    return this.#halves[2 * id];
  }

  high(id: number): number {
    return this.#halves[2 * id + 1];
  }

  md5(id: number): bigint {
    return joinHalves(this.low(id), this.high(id));
  }

  /** The id of the first name with this hash, or -1. */
  find(low: number, high: number): number {
    return this.#slots[this.#slotOf(low, high)];
  }

  nameOf(md5: bigint): string | undefined {
    const id = this.find(lowHalf(md5), highHalf(md5));
    return id < 0 ? undefined : this.#names.name(id);
  }

  #slotOf(low: number, high: number): number {
    const slots = this.#slots, mask = slots.length - 1;
    let slot = low & mask;
    for (let id; (id = slots[slot]) >= 0 && (this.low(id) !== low || this.high(id) !== high);) slot = (slot + 1) & mask;
    return slot;
  }
}

const hashesOfNames = new WeakMap<Names, NameHashes>();

/** The hashes of a finished set of names, computed on first use. */
export function hashesOf(names: Names): NameHashes {
  let hashes = hashesOfNames.get(names);
  if (!hashes) hashesOfNames.set(names, hashes = new NameHashes(names));
  return hashes;
}
