/** Recordings of the forms of tests/fixtures/stacks/calls.c, made from the samples that they took of themselves. */
import { ElfFile } from "../../lib/elf/elf_file.ts";
import { ByteReader } from "../../lib/io/byte_reader.ts";
import type { Run } from "../../mod.ts";
import { RecordingBuilder } from "../perf/recording_builder.ts";
import { fixture } from "../support/process.ts";

export const CONTEXT_KERNEL = 2n ** 64n - 128n;
export const CONTEXT_USER = 2n ** 64n - 512n;
export const FOLDER = fixture("stacks");
const X86_MASK = 0xff0fff;
const ARM_MASK = 2 ** 33 - 1;

/** As the source has them, in the order in which they are sampled. `leaf` is sampled at an instruction of its own. */
export const STACKS = [
  "descend;descend;descend;leaf",
  "aligned;leaf",
  "parse;leaf",
  "wrapper;leaf",
  "forward;leaf",
  "quit;leaf",
].map((stack) => `_start;begin;main;${stack}`);

export function snapshotsOf(name: string) {
  const snapshots = [];
  for (const reader = new ByteReader(Deno.readFileSync(`${FOLDER}/${name}.samples`)); reader.remaining > 0;) {
    const [pc, sp, fp, lr] = [reader.u64(), reader.u64(), reader.u64(), reader.u64()].map(Number);
    snapshots.push({ pc, sp, fp, lr, stack: reader.take(reader.u64()) });
  }
  return snapshots;
}

export type Snapshot = ReturnType<typeof snapshotsOf>[number];

/** The program is mapped, and no sample taken yet. */
export function started(name: string, path = `/opt/${name}`) {
  const elf = new ElfFile(Deno.readFileSync(`${FOLDER}/${name}`), name);
  const recording = Object.assign(new RecordingBuilder(["cpu-clock"]), { hasChains: true });
  return recording.buildId(path, elf.buildId!).mmap(path, 0x400000, 0x1000, 0);
}

/** As by `--call-graph dwarf`. `times` says how often each of `STACKS` is sampled, and `size` cuts the copies. */
export function withCopies(name: string, { times = [1, 1, 1, 1, 1, 1], size = Infinity, path = `/opt/${name}` } = {}) {
  const isArm = name.endsWith("arm");
  const recording = Object.assign(started(name, path), { registerMask: isArm ? ARM_MASK : X86_MASK });
  snapshotsOf(name).forEach(({ pc, sp, fp, lr, stack }, i) => {
    const registers = isArm
      ? [...new Array(29).fill(0), fp, lr, sp, pc]
      : [...new Array(6).fill(0), fp, sp, pc, ...new Array(11).fill(0)];
    recording.sample({ ip: pc, chain: [], copy: { registers, stack: stack.subarray(0, size) } }, times[i]);
  });
  return recording;
}

/** What the kernel finds by frame pointers, the leaf first. */
export function chainOf({ pc, sp, fp, stack }: Snapshot) {
  const chain = [pc];
  for (const reader = new ByteReader(stack); fp >= sp;) {
    fp = Number(reader.seek(fp - sp).u64());
    chain.push(Number(reader.u64()));
  }
  return chain;
}

export function samplesByStack(run: Run) {
  return Object.fromEntries(run.stacks().map(({ stack, samples }) => [stack.join(";"), samples]));
}

export function once(stacks: readonly string[]) {
  return Object.fromEntries(stacks.map((stack) => [stack, 1]));
}
