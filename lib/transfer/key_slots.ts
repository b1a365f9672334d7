const FREE = 0;

/** A hash table of keys alone, which gives each a slot in its user's own columns. */
export class KeySlots {
  readonly #keys: Int32Array;
  readonly #shift: number;
  /** How many more keys it takes. */
  #room: number;

  /** The least number of slots for so many keys. */
  static sizeFor(keyCount: number): number {
    return 1 << (32 - Math.clz32(keyCount + (keyCount >> 2) + 1));
  }

  /** `zeros` has a `sizeFor` as its length. */
  constructor(zeros: Int32Array) {
    this.#keys = zeros;
    this.#shift = Math.clz32(zeros.length) + 1;
    this.#room = Math.floor(zeros.length * 0.8);
  }

  isUsed(slot: number): boolean {
    return this.#keys[slot] !== FREE;
  }

  /** For a key that was not added, a slot that no key has. */
  find(key: number): number {
    const keys = this.#keys;
    key ||= 1;
    let slot = Math.imul(key, 0x9e3779b1) >>> this.#shift;
    while (keys[slot] !== key && keys[slot] !== FREE) slot = (slot + 1) & (keys.length - 1);
    return slot;
  }

  /** Gives the key's slot. In a table that is full, further keys share the free slots. */
  add(key: number): number {
    const slot = this.find(key);
    if (this.isUsed(slot) || this.#room === 0) return slot;
    this.#room--;
    this.#keys[slot] = key || 1;
    return slot;
  }
}
