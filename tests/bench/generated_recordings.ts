/** Recordings that are large in one way each, as the text of `perf script`, in an old form and a slower one. */
import { loadBinary } from "../../mod.ts";
import { generate, SHAPES } from "./generated_code.ts";

/** A sample's frames, the leaf first, each as its function and its module. */
type Stack = [name: string, module: string][];

export interface RecordingShape {
  /** The smaller of the two sizes that are measured. */
  size: number;
  /** The samples of each repeat. */
  repeats(size: number, pid: number): Stack[][];
}

const PROGRAM = "/generated/program";
const times = <Item>(size: number, item: (n: number) => Item) => Array.from({ length: size }, (_, n) => item(n));
const calledByMain = (name: string, module = PROGRAM): Stack => [[name, module], ["main", PROGRAM]];

export const RECORDING_SHAPES: Record<string, RecordingShape> = {
  "modules": {
    size: 1000,
    repeats: (size) => [times(4 * size, (n) => calledByMain(`f${n % size}`, `/generated/lib${n % size}x.so`))],
  },
  "modules of a JIT compiler": {
    size: 1000,
    repeats: (
      size,
      pid,
    ) => [times(4 * size, (n) => calledByMain(`f${n % size}`, `/generated/jitted-${pid}-${n % size}.so`))],
  },
  "functions in stacks": { size: 4000, repeats: (size) => [times(2 * size, (n) => calledByMain(`f${n % size}`))] },
  "depth of stacks": {
    size: 1000,
    repeats: (size) => [times(50, (leaf) => times(size, (n) => [n === 0 ? `leaf${leaf}` : `f${n}`, PROGRAM]))],
  },
  "depth of recursion": {
    size: 1000,
    repeats: (size) => [times(50, (leaf) => times(size - leaf, (n) => [`f${n % 3}`, PROGRAM]))],
  },
  "repeats": {
    size: 40,
    repeats: (size) => times(size, (run) => times(300 + run % 7, (n) => calledByMain(`f${n % 100}`))),
  },
};

/** Writes the repeats into a new folder. In the slower form, one sample in ten comes five times. */
export function writeRecordings(folder: string, shape: RecordingShape, size: number, isSlower: boolean): void {
  const pid = isSlower ? 200 : 100;
  const addresses = new Map<string, number>();
  const frameLine = ([name, module]: Stack[number]) =>
    `\t${addresses.getOrInsert(name, 0x1000 + 16 * addresses.size).toString(16)} ${name}+0x4 (${module})\n`;
  Deno.mkdirSync(folder);
  shape.repeats(size, pid).forEach((stacks, run) => {
    const samples = stacks.flatMap((stack, n) => times(isSlower && n % 10 === 0 ? 5 : 1, () => stack))
      .map((stack, n) =>
        `program ${pid} ${(1 + n / 1000).toFixed(6)}: 1000000 cpu-clock:\n${stack.map(frameLine).join("")}\n`
      );
    Deno.writeTextFileSync(`${folder}/${run}.txt`, samples.join(""));
  });
}

/** Writes a recording of so many libraries, which lie beside it. In the new form, their functions are renamed. */
export async function writeLibraries(path: string, count: number, isNew: boolean): Promise<void> {
  const model = `${path}.model`;
  await generate(model, SHAPES["renamed functions"], 20, isNew);
  const offsets = (await loadBinary(model)).all.map(({ code }) => code.fileOffset(0));
  Deno.mkdirSync(`${path}.files`);
  const lines = times(count, (n) => {
    const library = `${path}.files/lib${n}x.so`;
    const start = 0x10000000 + n * 0x10000;
    Deno.copyFileSync(model, library);
    return [
      `PERF_RECORD_MMAP 1/1: [0x${(start + 0x1000).toString(16)}(0x1000) @ 0x1000]: x ${library}`,
      ...offsets.map((offset) => `1000000 cpu-clock: ${(start + offset).toString(16)}`),
    ];
  });
  Deno.writeTextFileSync(path, lines.flat().map((line) => `program 1 1.000000: ${line}\n`).join(""));
}
