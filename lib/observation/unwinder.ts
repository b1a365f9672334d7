/** What a reader that meets copies of the stack is handed, and calls while it streams. */
import type { Host } from "./observation.ts";
import type { ObservedModule } from "./places.ts";

/** A thread's registers and the top of its stack. The reader reuses the memory for the next sample. */
export interface StackCopy {
  /** Which of perf's registers were saved, as bits. */
  readonly registerMask: number;
  /** Holds the registers and the copy as 32-bit words, the low one of a value first. */
  readonly words: Int32Array;
  readonly registersAt: number;
  /** The word that the stack pointer pointed to. */
  readonly copyAt: number;
  readonly copyBytes: number;
}

/** Run-time addresses from `start` up to `end`. Less `origin`, they are offsets into the module. */
export interface MappedCode {
  readonly start: number;
  readonly end: number;
  readonly origin: number;
  readonly module: ObservedModule;
}

/** The code that a process had mapped. */
export interface AddressSpace {
  regionAt(address: number): MappedCode | undefined;
}

export interface Unwinder {
  /**
   * Appends the run-time address of each frame: the interrupted instruction, then one inside each call that led there.
   * Says whether it came to the thread's start. It never goes on by a file that is not the one that ran.
   */
  unwind(copy: StackCopy, space: AddressSpace, addresses: number[]): boolean;
}

/** What a recording says of its files before its samples are read. */
export interface KnownFiles {
  readonly recording: string;
  /** By path. */
  readonly buildIds: ReadonlyMap<string, string>;
  readonly host: Host;
}

export type OpenUnwinder = (files: KnownFiles) => Promise<Unwinder>;
