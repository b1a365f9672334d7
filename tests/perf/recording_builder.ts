/** Writes perf.data from a list of records, after the kernel's include/uapi/linux/perf_event.h. */
import { Buffer } from "node:buffer";
import { zstdCompressSync } from "node:zlib";
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import type { Count } from "../../lib/io/count.ts";
import { concatBytes } from "../../lib/io/text.ts";

export type Branch = readonly [from: Count, to: Count, mispredicted?: boolean];

export interface SampleSpec {
  pid?: number;
  tid?: number;
  ip?: Count;
  time?: number;
  period?: number;
  event?: number;
  data?: Count;
  /** The newest first. */
  branches?: readonly Branch[];
  /** The value of each event's counter, in a recording whose samples carry them. */
  counters?: readonly number[];
  /** With its markers. By default the address alone. */
  chain?: readonly Count[];
  /** In a recording with a `registerMask`. */
  copy?: { registers: readonly Count[]; stack: Uint8Array };
}

export interface FileOptions {
  pipe?: boolean;
  /** The type of the records that hold the others, compressed. */
  zstd?: 81 | 83;
  /** As a killed `perf record` leaves it: no size of the data, and no features. */
  unfinished?: boolean;
  attrsLast?: boolean;
}

// IP, TID, TIME, ADDR, PERIOD, RAW, BRANCH_STACK, WEIGHT and IDENTIFIER.
const SAMPLE_TYPE = 0b1111 | 1 << 8 | 1 << 10 | 1 << 11 | 1 << 14 | 1 << 16;
const SAMPLE_READ = 1 << 4;
const SAMPLE_CALLCHAIN = 1 << 5;
const SAMPLE_REGS_AND_STACK = 3 << 12;
const FORMAT_ID_AND_GROUP = 12;
const SAMPLE_ID_ALL = 1 << 18;
const ATTR_BYTES = 128;
const FIRST_ID = 500;
export const PID = 100;

export class RecordingBuilder {
  readonly #records: Uint8Array[] = [];
  readonly #buildIds: Uint8Array[] = [];
  #time = 1000;
  /** Further bits of every event's flags, and its `branch_sample_type`. */
  flags = 0;
  branchFilter = 0;
  /** With one, samples have the user's registers and a copy of the stack. */
  registerMask = 0;
  /** Whether samples have call chains. */
  hasChains = false;

  constructor(readonly events: readonly string[] = ["cycles:u"], readonly hasCounters = false) {}

  /** A record of any type, and bytes that follow it outside its size. */
  raw(type: number, body: Uint8Array = new Uint8Array(0), misc = 0, payload: Uint8Array = new Uint8Array(0)) {
    this.#records.push(record(type, misc, body), payload);
    return this;
  }

  mmap(
    path: string,
    start: number,
    size: number,
    offset: number,
    { pid = PID, time = 0, old = false, buildId = "" } = {},
  ) {
    const body = new ByteWriter().u32(pid).u32(pid).u64(start).u64(size).u64(offset);
    const id = Buffer.from(buildId, "hex");
    if (!old) body.u32(id.length).bytes(id).bytes(new Uint8Array(20 - id.length)).u32(5).u32(2);
    return this.#task(old ? 1 : 10, buildId ? 1 << 14 | 2 : 2, body.text(`${path}\0`).align(8), pid, time);
  }

  fork(pid: number, parent: number, { tid = pid, time = 0 } = {}) {
    return this.#task(7, 0, new ByteWriter().u32(pid).u32(parent).u32(tid).u32(parent).u64(0), pid, time);
  }

  exec(pid: number, { time = 0 } = {}) {
    return this.#task(3, 1 << 13, new ByteWriter().u32(pid).u32(pid).text("a name\0").align(8), pid, time);
  }

  exit(pid: number, { tid = pid, time = 0 } = {}) {
    return this.#task(4, 0, new ByteWriter().u32(pid).u32(1).u32(tid).u32(1).u64(0), pid, time);
  }

  lost(count: number) {
    return this.#task(2, 0, new ByteWriter().u64(FIRST_ID).u64(count), PID, 0);
  }

  /** PERF_RECORD_LOST_SAMPLES. The one with which perf sums up has no time. */
  lostSamples(event: number, count: number, { isSummary = false, misc = 0 } = {}) {
    const time = isSummary ? 0 : ++this.#time;
    return this.raw(13, new ByteWriter().u64(count).u32(PID).u32(PID).u64(time).u64(FIRST_ID + event).finish(), misc);
  }

  throttle(from: number, until: number) {
    const body = (time: number) => new ByteWriter().u64(time).u64(FIRST_ID).u64(FIRST_ID);
    return this.#task(5, 0, body(from), PID, from).#task(6, 0, body(until), PID, until);
  }

  round() {
    return this.raw(68);
  }

  sample(
    {
      pid = PID,
      tid = pid,
      ip = 0,
      time,
      period = 1000,
      event = 0,
      data = 0,
      branches = [],
      counters = [],
      chain = [ip],
      copy,
    }: SampleSpec,
    times = 1,
  ) {
    for (let i = 0; i < times; i++) {
      const body = new ByteWriter(256).u64(FIRST_ID + event).u64(ip).u32(pid).u32(tid).u64(time ?? ++this.#time);
      body.u64(data).u64(period);
      if (this.hasCounters) body.u64(counters.length);
      counters.forEach((value, index) => body.u64(value).u64(FIRST_ID + index));
      for (const entry of this.hasChains ? [chain.length, ...chain] : []) body.u64(entry);
      body.u32(4).u32(0xabcd).u64(branches.length);
      for (const [from, to, mispredicted] of branches) body.u64(from).u64(to).u64(mispredicted ? 1 : 2);
      for (const value of copy ? [2, ...copy.registers, copy.stack.length + 64] : []) body.u64(value);
      if (copy) body.bytes(copy.stack).bytes(new Uint8Array(64).fill(0xee)).u64(copy.stack.length);
      this.raw(9, body.u64(77).finish(), ip >= 2n ** 63n ? 1 : 2);
    }
    return this;
  }

  /** As old versions of perf write it: padded to 20 bytes, with no size. */
  buildId(path: string, id: string) {
    const body = new ByteWriter().u32(2 ** 32 - 1).bytes(Buffer.from(id.padEnd(48, "0"), "hex")).text(`${path}\0`);
    this.#buildIds.push(record(67, 2, body.align(4).finish()));
    return this;
  }

  bytes({ pipe, zstd, unfinished, attrsLast }: FileOptions = {}) {
    const data = zstd ? compressed(concatBytes(this.#records), zstd) : concatBytes(this.#records);
    const out = new ByteWriter().text("PERFILE2").u64(pipe ? 16 : 104);
    const { events } = this;
    if (pipe) {
      events.forEach((_, i) => out.bytes(record(64, 0, this.#attr().u64(FIRST_ID + i).finish())));
      out.bytes(record(80, 0, new ByteWriter().u64(12).bytes(this.#names()).finish()));
      return out.bytes(concatBytes(this.#buildIds)).bytes(data).finish();
    }
    out.u64(ATTR_BYTES + 16).reserve(48);
    out.u64(1 << 2 | 1 << 12).reserve(24);
    const writeAttrs = () => {
      const ids = out.length;
      events.forEach((_, i) => out.u64(FIRST_ID + i));
      out.patchU64(24, out.length).patchU64(32, events.length * (ATTR_BYTES + 16));
      events.forEach((_, i) => out.bytes(this.#attr().finish()).u64(ids + 8 * i).u64(8));
    };
    if (!attrsLast) writeAttrs();
    out.patchU64(40, out.length).patchU64(48, unfinished ? 0 : data.length).bytes(data);
    if (unfinished) return out.finish();
    const table = out.reserve(32);
    [concatBytes(this.#buildIds), this.#names()].forEach((feature, i) => {
      out.patchU64(table + 16 * i, out.length).patchU64(table + 16 * i + 8, feature.length).bytes(feature);
    });
    if (attrsLast) writeAttrs();
    return out.finish();
  }

  #task(type: number, misc: number, body: ByteWriter, pid: number, time: number) {
    return this.raw(type, body.u32(pid).u32(pid).u64(time || ++this.#time).u64(FIRST_ID).finish(), misc);
  }

  #attr() {
    const attr = new ByteWriter().u32(0).u32(ATTR_BYTES).u64(0).u64(1000);
    const stacks = (this.hasChains ? SAMPLE_CALLCHAIN : 0) | (this.registerMask ? SAMPLE_REGS_AND_STACK : 0);
    attr.u64(SAMPLE_TYPE | stacks | (this.hasCounters ? SAMPLE_READ : 0)).u64(FORMAT_ID_AND_GROUP).u64(
      SAMPLE_ID_ALL | this.flags,
    );
    attr.bytes(new Uint8Array(24)).u64(this.branchFilter).u64(this.registerMask);
    return attr.align(ATTR_BYTES);
  }

  #names() {
    const out = new ByteWriter().u32(this.events.length).u32(ATTR_BYTES);
    this.events.forEach((name, i) => {
      out.bytes(this.#attr().finish()).u32(1).u32(64).text(name.padEnd(64, "\0")).u64(FIRST_ID + i);
    });
    return out.finish();
  }
}

function record(type: number, misc: number, body: Uint8Array) {
  return new ByteWriter(body.length + 8).u32(type).u16(misc).u16(8 + body.length).bytes(body).finish();
}

/** Two frames, cut into records in places that have nothing to do with the frames or the records inside. */
function compressed(data: Uint8Array, type: 81 | 83) {
  const half = data.length >> 1;
  const parts = [];
  const packed = concatBytes([zstdCompressSync(data.subarray(0, half)), zstdCompressSync(data.subarray(half))]);
  for (let at = 0; at < packed.length; at += 53) {
    const part = packed.subarray(at, at + 53);
    parts.push(record(type, 0, type === 81 ? part : new ByteWriter().u64(part.length).bytes(part).align(8).finish()));
  }
  return concatBytes(parts);
}
