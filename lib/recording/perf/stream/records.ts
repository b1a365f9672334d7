/** What the readers of perf.data, script text and PERFTEXT hand on, in the order of time. */
import type { Privilege } from "../../../observation/event_name.ts";
import { SampleStack } from "./sample_stack.ts";
import type { Course } from "../../../observation/observation.ts";

/** A branch is laid out as in perf.data: from, to and flags, each as two 32-bit words, the low one first. */
export const BRANCH_WORDS = 6;
export const FROM = 0;
export const TO = 2;
export const FLAGS = 4;
export const MISPREDICTED = 1;
export const PREDICTED = 2;

/** The `pid` of a sample that has none. perf also uses it for the kernel's mappings. */
export const NO_PID = -1;

/** What a line of script text says beyond the numbers. */
export interface SampleText {
  /** The file that the line names for an address of its sample or of a branch. */
  objectAt(low: number, high: number): string | undefined;
  /** The name of the sample's thread; empty if the line has none. */
  command: string;
  /** Moves on to one of the addresses of the sample's stack. Until then, the rest is about the sample's own. */
  selectFrame(index: number): void;
  /** The symbol of the address, and the offset into it. */
  symbol: string | undefined;
  symbolOffset: number | undefined;
  /** The calls that were inlined there, the innermost first. */
  inlined: readonly string[];
  /** Whether the address is of a call chain, which perf prints as an offset into its file. */
  isFrame: boolean;
}

/** One sample. A reader fills the same object again and again. Addresses are split into two signed 32-bit words. */
export class Sample {
  /** Counted from 0, in the reader's list of events. */
  event = 0;
  pid = NO_PID;
  tid = NO_PID;
  /** 0 if the recording does not say. */
  period = 0;
  inKernel = false;
  /** The instruction's address; 0 if there is none. */
  low = 0;
  high = 0;
  /** The address of the data that the instruction touched; 0 if there is none. */
  dataLow = 0;
  dataHigh = 0;
  /** Holds `branchCount` branches from the word `branchStart` on, the newest first. */
  branches: Int32Array = new Int32Array(0);
  branchStart = 0;
  branchCount = 0;
  readonly stack: SampleStack = new SampleStack();
  text: SampleText | undefined = undefined;
}

/** Part of a file, or anonymous memory, was mapped for execution. */
export interface Mapping {
  kind: "map";
  pid: number;
  tid: number;
  start: number;
  size: number;
  /** For the kernel, the `kernelOffset` of the symbol that its path ends in. */
  fileOffset: number;
  /** Both are 0 if the recording does not say. */
  device: number;
  inode: number;
  path: string;
  buildId: string | undefined;
}

/** A record that changes which processes there are, or what they have mapped. */
export type TaskRecord =
  | Mapping
  /** `inherits` is false for a process that ran before the recording began, whose own mappings follow. */
  | { kind: "fork"; pid: number; tid: number; parent: number; parentThread: number; inherits: boolean }
  | { kind: "exec" | "name"; pid: number; tid: number; command: string }
  | { kind: "exit"; pid: number; tid: number };

/** A thread left its processor or came back to one, as `perf record --switch-events` tells. */
export interface ContextSwitch {
  kind: "switch";
  pid: number;
  tid: number;
  time: number;
  direction: "in" | "blocked" | "preempted";
}

export interface RecordSink {
  /** Only perf.data has them. */
  contextSwitch?(record: ContextSwitch): void;
  task(record: TaskRecord): void;
  sample(sample: Sample): void;
  /** Whether to fill in the stacks of samples. */
  readonly takesStacks?: boolean;
  /** Comes before the first sample with a copy of the stack, with the facts that could be read ahead. */
  expectCopies?(facts: RecordingFacts): Promise<void>;
}

/** What perf.data says of an event beyond its name. */
export interface EventDetails {
  excludes: Privilege | undefined;
  /** Whether its branch records are only of some kinds, as with `-j any_call`. */
  filtersBranches: boolean;
  /** Whether its periods are the growth of a counter, which goes on while samples are lost. */
  isCounted: boolean;
  lost: number;
  /** An estimate of the samples that were not taken while the kernel throttled it. */
  throttled: number;
  /** The nanoseconds between two samples of one thread, towards the end; 0 if that is unknown. */
  pace: number;
}

/** What is known only once a whole recording has been read. */
export interface RecordingFacts {
  /** The name of each event; empty where the recording has none. */
  events: string[];
  /** By event. Text has none. */
  details?: EventDetails[];
  /** By path. */
  buildIds: Map<string, string>;
  /** Samples that the kernel could not store. */
  lost: number;
  kernelRelease?: string;
  course: Course;
  warnings: string[];
}

export function emptyFacts(): RecordingFacts {
  return { events: [], buildIds: new Map(), lost: 0, course: {}, warnings: [] };
}

/** A mapping's `fileOffset`, from the 64 bits that are stored for it. */
export function mappedOffset(stored: bigint): number {
  return Number(BigInt.asUintN(52, stored));
}

/** A device as `stat` numbers it (makedev(3)), for the 12 and 20 bits that the kernel uses. */
export function deviceNumber(major: number, minor: number): number {
  return (minor & 0xff) + major * 2 ** 8 + (minor >>> 8) * 2 ** 20;
}

/** Exact for the addresses of user space, which have at most 53 bits in practice. */
export function joinWords(low: number, high: number): number {
  return (high >>> 0) * 2 ** 32 + (low >>> 0);
}

/** All 64 bits, in lower-case digits without `0x`. */
export function hexWords(low: number, high: number): string {
  const digits = (low >>> 0).toString(16);
  return high === 0 ? digits : (high >>> 0).toString(16) + digits.padStart(8, "0");
}

/** The kernel has the upper half of the address space on every 64-bit Linux. */
export function isKernelAddress(high: number): boolean {
  return high < 0;
}
