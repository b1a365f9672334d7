import { lastIndexAtMost } from "../io/search.ts";

/** Finds the last of many ascending addresses that is at most a given one, in about constant time. */
export class AddressIndex {
  readonly #addresses: Float64Array;
  /** The range is cut into as many equal slices as there are addresses. For each slice, how many lie before it. */
  readonly #before: Int32Array;
  readonly #slicesPerByte: number;

  constructor(addresses: Float64Array) {
    this.#addresses = addresses;
    this.#slicesPerByte = addresses.length / ((addresses.at(-1) ?? 0) - (addresses[0] ?? 0) + 1);
    const before = this.#before = new Int32Array(addresses.length + 2);
    for (const address of addresses) before[this.#sliceOf(address) + 1]++;
    for (let slice = 1; slice < before.length; slice++) before[slice] += before[slice - 1];
  }

  /** Its index, or -1. */
  lastAtMost(address: number): number {
    if (!(address >= this.#addresses[0])) return -1;
    const slice = this.#sliceOf(address);
    return lastIndexAtMost(this.#addresses, address, this.#before[slice], this.#before[slice + 1]);
  }

  #sliceOf(address: number): number {
    return Math.min((address - this.#addresses[0]) * this.#slicesPerByte, this.#addresses.length) | 0;
  }
}
