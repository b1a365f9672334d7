/** In place of a block: several have the key, or none has. */
export const NO_SOLE_OWNER = -1;
const FREE = 0;

/** For each key, the one block that has it. The table is reused, as a pairing of blocks needs several. */
export class Owners {
  /** In the order in which they first came. */
  readonly #keys: number[] = [];
  readonly #blocks: number[] = [];
  /** By hash: a key's place in those lists, counted from 1. */
  #slots = new Int32Array(0);
  #mask = 0;
  size = 0;

  /** Empties it, and makes room for so many keys. */
  reset(capacity: number): void {
    const length = 2 << (32 - Math.clz32(capacity));
    if (this.#slots.length < length) this.#slots = new Int32Array(length);
    this.#slots.fill(FREE, 0, length);
    this.#mask = length - 1;
    this.size = 0;
  }

  /** `key` is a hash already. */
  add(key: number, block: number): void {
    const slot = this.#slotOf(key);
    const place = this.#slots[slot];
    if (place === FREE) {
      this.#keys[this.size] = key;
      this.#blocks[this.size] = block;
      this.#slots[slot] = ++this.size;
    } else if (this.#blocks[place - 1] !== block) this.#blocks[place - 1] = NO_SOLE_OWNER;
  }

  keyAt(place: number): number {
    return this.#keys[place];
  }

  ownerAt(place: number): number {
    return this.#blocks[place];
  }

  ownerOf(key: number): number {
    const place = this.#slots[this.#slotOf(key)];
    return place === FREE ? NO_SOLE_OWNER : this.#blocks[place - 1];
  }

  #slotOf(key: number): number {
    let slot = key & this.#mask;
    while (this.#slots[slot] !== FREE && this.#keys[this.#slots[slot] - 1] !== key) slot = (slot + 1) & this.#mask;
    return slot;
  }
}
