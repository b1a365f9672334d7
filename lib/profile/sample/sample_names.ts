import { type Count, MAX_U64 } from "../../io/count.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { NameTable } from "../../io/name_table.ts";
import { hasPrefix } from "../../io/text.ts";
import { nameMd5 } from "../../symbols/md5.ts";
import { sortedByName } from "../contract/name_order.ts";

const HASH_ONLY = /^md5:(0|[1-9]\d*)$/;
const hashKey = new Uint8Array(9);
const hashKeyView = new DataView(hashKey.buffer);

/**
 * The names of a sample profile. A file may give only a name's MD5. Such a name is kept as a zero byte, which no real
 * name holds, and the hash in big-endian order: in byte order it then comes first, by value, which is LLVM's order.
 */
export class SampleNames extends NameTable {
  /** How many of the names are known only by their hashes. */
  hashOnlyCount = 0;
  #sorted: Uint32Array = new Uint32Array(0);
  #ranks = new Uint32Array(0);

  internHash(hash: Count): number {
    hashKeyView.setBigUint64(1, BigInt(hash));
    const known = this.size;
    const id = this.internBytes(hashKey, 0, hashKey.length);
    this.hashOnlyCount += this.size - known;
    return id;
  }

  /** The id of a name that is known only by this hash, or -1. */
  findHash(hash: bigint): number {
    hashKeyView.setBigUint64(1, hash);
    return this.findBytes(hashKey, 0, hashKey.length);
  }

  /** Adds a name of another table. */
  internFrom(other: SampleNames, id: number): number {
    if (other.isHashOnly(id)) return this.internHash(other.hash(id));
    return this.internBytes(other.pool, other.start(id), other.end(id));
  }

  isHashOnly(id: number): boolean {
    return this.hashOnlyCount > 0 && this.end(id) > this.start(id) && this.pool[this.start(id)] === 0;
  }

  hash(id: number): bigint {
    if (!this.isHashOnly(id)) return nameMd5(this.bytes(id));
    hashKey.set(this.bytes(id));
    return hashKeyView.getBigUint64(1);
  }

  /** The name as llvm-profdata prints it: a hash in decimal. */
  printed(id: number): string {
    return this.isHashOnly(id) ? String(this.hash(id)) : this.name(id);
  }

  /** The name as users of the API see it: a hash is marked, so that it can be told from a name and taken back. */
  label(id: number): string {
    return this.isHashOnly(id) ? `md5:${this.hash(id)}` : this.name(id);
  }

  internLabel(label: string): number {
    if (typeof label !== "string" || label.includes("\0")) {
      throw new HotlensError(`a name must be a string without NUL bytes, found ${quoted(String(label))}`);
    }
    const hash = hashOfLabel(label);
    return hash === undefined ? this.intern(label) : this.internHash(hash);
  }

  /** The id of a label, or of the hash that stands for it here; or -1. */
  findLabel(label: string): number {
    const id = this.find(label);
    return id >= 0 || this.hashOnlyCount === 0 ? id : this.findHash(hashOfLabel(label) ?? nameMd5(label));
  }

  /** Whether some name holds this ASCII text. */
  someName(text: string): boolean {
    const pool = this.pool.subarray(0, this.size > 0 ? this.end(this.size - 1) : 0);
    const first = text.charCodeAt(0);
    for (let id = 0, at = pool.indexOf(first); at >= 0; at = pool.indexOf(first, at + 1)) {
      while (this.end(id) <= at) id++;
      if (at + text.length <= this.end(id) && hasPrefix(pool, text, at) && !this.isHashOnly(id)) return true;
    }
    return false;
  }

  /** The ids in the order of the names' bytes. */
  sorted(): Uint32Array {
    if (this.#sorted.length < this.size) {
      const sorted = sortedByName(this, new Uint32Array(this.size).map((_, id) => id));
      this.#ranks = new Uint32Array(this.size);
      sorted.forEach((id, rank) => this.#ranks[id] = rank);
      this.#sorted = sorted;
    }
    return this.#sorted;
  }

  /** For each id, its place in `sorted()`. */
  ranks(): Uint32Array {
    this.sorted();
    return this.#ranks;
  }
}

/** The hash in a label such as `md5:123`, or `undefined` for a real name. */
function hashOfLabel(label: string): bigint | undefined {
  const digits = HASH_ONLY.exec(label)?.[1];
  return digits !== undefined && BigInt(digits) <= MAX_U64 ? BigInt(digits) : undefined;
}
