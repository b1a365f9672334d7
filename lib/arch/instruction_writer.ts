import { type CodeRange, Flow, Instructions, LOCAL_TARGET, STRIDE } from "./instructions.ts";

const SLAB_WORDS = 1 << 20;

/**
 * Collects a function's instructions. Functions share slabs, since allocating an array for each costs more than the
 * scan.
 */
class InstructionWriter {
  #slab = new Int32Array(0);
  #start = 0;
  #end = 0;
  #lastStart = 0;
  #rangeStarts: number[] = [];
  readonly #terminators: number[] = [];
  #terminatorCount = 0;
  /** By the low bits of a distance, where its instruction is stored. Stale entries stay, so a hit is checked. */
  readonly #indexes = new Int32Array(1 << 16);

  /** Begins a function, and forgets what an interrupted scan left of another. */
  begin(): void {
    this.#end = this.#start;
    this.#rangeStarts.length = 0;
    this.#terminatorCount = 0;
  }

  /** Begins a range of at most `capacity` instructions. */
  beginRange(capacity: number): void {
    const used = this.#end - this.#start;
    this.#rangeStarts.push(used / STRIDE);
    // The list of terminators follows the instructions.
    const needed = capacity * (STRIDE + 1) + this.#terminatorCount;
    if (this.#end + needed <= this.#slab.length) return;
    const slab = new Int32Array(Math.max(SLAB_WORDS, used + needed));
    slab.set(this.#slab.subarray(this.#start, this.#end));
    this.#slab = slab;
    this.#start = 0;
    this.#end = used;
  }

  /** `distance`, and `value` where it is an address, are from the start of the first range. */
  add(distance: number, info: number, hash: number, value: number): void {
    const slab = this.#slab;
    const at = this.#end;
    slab[at] = distance;
    slab[at + 1] = info;
    slab[at + 2] = hash;
    slab[at + 3] = value;
    this.#indexes[distance & 0xffff] = at - this.#start;
    if ((info & 15) >= Flow.Branch) this.#terminators[this.#terminatorCount++] = (at - this.#start) / STRIDE | 0;
    this.#end = at + STRIDE;
  }

  /** Replaces what was added for an instruction of the function that was finished last. */
  revise(code: Instructions, index: number, info: number, hash: number, value: number): void {
    this.#slab.set([info, hash, value], this.#end - code.terminators.length - (code.length - index) * STRIDE + 1);
  }

  finish(ranges: readonly CodeRange[]): Instructions {
    const data = this.#slab.subarray(this.#start, this.#end);
    const terminators = this.#slab.subarray(this.#end, this.#end += this.#terminatorCount);
    const code = new Instructions(ranges, this.#rangeStarts.concat(data.length / STRIDE), data, terminators);
    for (let n = 0; n < terminators.length; n++) {
      const at = (terminators[n] = this.#terminators[n]) * STRIDE;
      const info = data[at + 1];
      const flow = info & 15;
      if (flow !== Flow.Branch && flow !== Flow.Jump) continue;
      const distance = data[at + 3];
      const hit = this.#indexes[distance & 0xffff];
      const target = hit < data.length && data[hit] === distance
        ? hit / STRIDE
        : code.indexAt(ranges[0].address + distance);
      if (target < 0) continue;
      data[at + 1] = info & ~(7 << 8) | LOCAL_TARGET << 8;
      data[at + 3] = target;
    }
    this.#lastStart = this.#start;
    this.#start = this.#end;
    return code;
  }

  /** Gives the room of the function that was finished last to the next, which makes its instructions meaningless. */
  reclaim(): void {
    this.#start = this.#lastStart;
  }
}

/** Every instruction set scans into this. */
export const writer: InstructionWriter = new InstructionWriter();
