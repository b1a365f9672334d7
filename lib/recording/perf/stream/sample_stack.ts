import type { StackOrigin } from "../../../observation/stacks.ts";
import type { StackCopy } from "../../../observation/unwinder.ts";

/** The words with which a packed stack starts. The addresses, the registers and the copy follow. */
const ORIGIN = 0;
const IS_CUT = 1;
const ADDRESS_COUNT = 2;
const REGISTER_COUNT = 3;
const COPY_BYTES = 4;
const MASK_LOW = 5;
const MASK_HIGH = 6;
const HEADER_WORDS = 8;
const ORIGINS: readonly StackOrigin[] = ["chain", "unwound", "given"];

/**
 * What a sample has of its call stack, packed in words so that it can wait for its turn. Its addresses have the leaf
 * first, and a caller's lies inside the call instruction.
 */
export class SampleStack implements StackCopy {
  words: Int32Array = new Int32Array(64);
  start = 0;
  /** In words, and even; 0 if the sample has no stack. */
  size = 0;

  get origin(): StackOrigin {
    return ORIGINS[this.words[this.start + ORIGIN]];
  }

  /** Whether the outer end is known to be missing. */
  get isCut(): boolean {
    return this.words[this.start + IS_CUT] === 1;
  }

  get addressCount(): number {
    return this.words[this.start + ADDRESS_COUNT];
  }

  /** 0 unless the user's registers were saved. */
  get registerMask(): number {
    return (this.words[this.start + MASK_LOW] >>> 0) + this.words[this.start + MASK_HIGH] * 2 ** 32;
  }

  get registersAt(): number {
    return this.start + HEADER_WORDS + this.addressCount * 2;
  }

  get copyAt(): number {
    return this.registersAt + this.words[this.start + REGISTER_COUNT] * 2;
  }

  get copyBytes(): number {
    return this.words[this.start + COPY_BYTES];
  }

  low(index: number): number {
    return this.words[this.start + HEADER_WORDS + index * 2];
  }

  high(index: number): number {
    return this.words[this.start + HEADER_WORDS + index * 2 + 1];
  }

  /** Starts to write a stack: first its addresses, then its registers, then its copy. */
  begin(origin: StackOrigin): void {
    this.words.fill(0, 0, this.size = HEADER_WORDS);
    this.words[ORIGIN] = ORIGINS.indexOf(origin);
  }

  markCut(): void {
    this.words[IS_CUT] = 1;
  }

  /** A return address is stored less 1: the instruction after a call may be of another line, or another function. */
  addAddress(low: number, high: number, isReturn: boolean): void {
    const at = this.#take(2);
    this.words[at] = isReturn ? low - 1 : low;
    this.words[at + 1] = isReturn && low === 0 ? high - 1 : high;
    this.words[ADDRESS_COUNT]++;
  }

  addRegisters(mask: number, values: Uint8Array): void {
    this.#append(values);
    this.words[REGISTER_COUNT] = values.length >> 3;
    this.words[MASK_LOW] = mask;
    this.words[MASK_HIGH] = mask / 2 ** 32;
  }

  addCopy(bytes: Uint8Array): void {
    this.#append(bytes);
    this.words[COPY_BYTES] = bytes.length;
  }

  #append(bytes: Uint8Array): void {
    const at = this.#take((bytes.length + 7 >> 3) * 2);
    new Uint8Array(this.words.buffer, at * 4).set(bytes);
  }

  #take(count: number): number {
    const at = this.size;
    this.size += count;
    if (this.size > this.words.length) {
      const grown = new Int32Array(this.size * 2);
      grown.set(this.words);
      this.words = grown;
    }
    return at;
  }
}
