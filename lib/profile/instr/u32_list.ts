/** A growable list of indexes and offsets, in half the memory of an array and outside the collected heap. */
export class U32List {
  #items: Uint32Array;
  length = 0;

  constructor(capacity = 16) {
    this.#items = new Uint32Array(Math.max(capacity, 2));
  }

  get(index: number): number {
    return this.#items[index];
  }

  set(index: number, item: number): void {
    this.#items[index] = item;
  }

  push(item: number): void {
    if (this.length === this.#items.length) this.#grow();
    this.#items[this.length++] = item;
  }

  /** Valid until the next `push`. */
  view(): Uint32Array {
    return this.#items.subarray(0, this.length);
  }

  #grow(): void {
    const grown = new Uint32Array(this.length * 2);
    grown.set(this.#items);
    this.#items = grown;
  }
}
