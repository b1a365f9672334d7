const FREE = 0;

/** Spreads keys over a table with so many bits in its indexes. */
export function slotOf(key: number, bits: number): number {
  return Math.imul(key, 0x9e3779b1) >>> (32 - bits);
}

/** A hash table of keys alone, which gives each a slot in its user's own columns. */
export class KeySlots {
  readonly #keys: Int32Array;
  readonly #bits: number;

  /** The number of slots for at most so many keys. */
  static sizeFor(keyCount: number): number {
    return 1 << (32 - Math.clz32(keyCount + (keyCount >> 2) + 1));
  }

  /** `zeros` has a `sizeFor` as its length. */
  constructor(zeros: Int32Array) {
    this.#keys = zeros;
    this.#bits = 31 - Math.clz32(zeros.length);
  }

  /** Gives the key's slot. */
  add(key: number): number {
    const slot = this.#placeOf(key);
    this.#keys[slot] = key || 1;
    return slot;
  }

  /** The key's slot, or -1. */
  find(key: number): number {
    const slot = this.#placeOf(key);
    return this.#keys[slot] === FREE ? -1 : slot;
  }

  /** The key 0 is kept as 1. */
  #placeOf(key: number): number {
    const keys = this.#keys;
    key ||= 1;
    let slot = slotOf(key, this.#bits);
    while (keys[slot] !== key && keys[slot] !== FREE) slot = (slot + 1) & (keys.length - 1);
    return slot;
  }
}
