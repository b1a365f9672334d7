const BLOCK_BYTES = 4 << 20;

/** Cuts typed arrays from large blocks of memory, which is several times as fast as allocating each. */
export class Arena {
  #block = new ArrayBuffer(0);
  #used = 0;

  /** Zeros. */
  floats(length: number): Float64Array {
    const start = this.#reserve(length * Float64Array.BYTES_PER_ELEMENT);
    return new Float64Array(this.#block, start, length);
  }

  /** Zeros, in half the room and with seven digits. */
  roughFloats(length: number): Float32Array {
    const start = this.#reserve(length * Float32Array.BYTES_PER_ELEMENT);
    return new Float32Array(this.#block, start, length);
  }

  /** Zeros. */
  integers(length: number): Int32Array {
    const start = this.#reserve(length * Int32Array.BYTES_PER_ELEMENT);
    return new Int32Array(this.#block, start, length);
  }

  /** Ends the life of all its arrays, so that their memory is used again. */
  clear(): void {
    if (this.#block.byteLength > BLOCK_BYTES) this.#block = new ArrayBuffer(0);
    else new Uint8Array(this.#block).fill(0, 0, this.#used);
    this.#used = 0;
  }

  #reserve(bytes: number): number {
    const size = Math.ceil(bytes / 8) * 8;
    if (this.#used + size > this.#block.byteLength) {
      this.#block = new ArrayBuffer(Math.max(size, BLOCK_BYTES));
      this.#used = 0;
    }
    return (this.#used += size) - size;
  }
}
