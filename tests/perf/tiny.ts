/** The forms of tests/fixtures/perf/tiny.s. Their addresses are those that `nm` and `readelf -l` print. */
import { loadRun, type LoadRunOptions } from "../../lib/api/load_run.ts";
import { loadBinary } from "../../lib/binary/binary.ts";
import { convertRecording, type ConvertRecordingOptions } from "../../lib/convert/recording.ts";
import { decodeText, encodeText } from "../../lib/io/text.ts";
import { fixture, scratch } from "../support/process.ts";
import { type Branch, PID, RecordingBuilder } from "./recording_builder.ts";

async function form(name: string, main: number, page: number, fileOffset: number) {
  return { name, path: `/opt/${name}`, binary: await loadBinary(fixture(`perf/${name}`)), main, page, fileOffset };
}

export const FIXED = await form("tiny-fixed", 0x2011b4, 0x201000, 0);
export const PIE = await form("tiny-pie", 0x22070, 0x22000, 0x1000);
export const SHARED = await form("libtiny.so", 0x12e4, 0x1000, 0);
export const ANONYMOUS = await form("libanonymous.so", 0x1284, 0x1000, 0);
export type Form = typeof FIXED;

export const BASE = 0x55d0_0000_0000;
export const LIBC = 0x7f00_0000_0000;
export const KERNEL = 0xffff_ffff_8100_0000n;
/** From `main`. */
export const LEAF = 0x20;
export const GAP = 0x30;

/** Maps the page of `main`, and returns where that function then is. */
export function map(
  recording: RecordingBuilder,
  form: Form,
  { base = BASE, pid = PID, time = 0, path = form.path, old = false } = {},
) {
  const bias = form === FIXED ? 0 : base;
  recording.mmap(path, bias + form.page, 0x1000, form.fileOffset, { pid, time, old });
  return bias + form.main;
}

/** One turn of main's loop and its way out, the newest branch first. */
export function walk(main: number): Branch[] {
  const call: Branch = [main + 2, main + LEAF];
  const back: Branch = [main + LEAF + 6, main + 7];
  return [[main + 9, main + 0x11, true], back, call, [main + 0xf, main + 2], back, call];
}

/**
 * What three walks give. Returns are not written; the call falls into the block at 7 on each of the two returns; the
 * untaken `je` falls through once; and the untaken `js` has no record, being in one block with the `jmp` after it.
 */
export const WALKED = [
  "1 main 2 1 leaf/1 0 0 6",
  "1 main 2 1 main 7 0 6",
  "1 main 9 1 main 11 3 3",
  "1 main 9 1 main b 0 3",
  "1 main f 1 main 2 0 3",
];

export function walked(form: Form) {
  const recording = Object.assign(new RecordingBuilder(), { hasChains: true });
  const main = map(recording, form);
  return recording.sample({ ip: main + 0x11, branches: walk(main) }, 3);
}

export type Recording = RecordingBuilder | Uint8Array | string;

function bytesOf(recording: Recording) {
  return recording instanceof RecordingBuilder
    ? recording.bytes()
    : typeof recording === "string"
    ? encodeText(recording)
    : recording;
}

export async function convert(form: Form, recording: Recording, options?: ConvertRecordingOptions) {
  using folder = scratch();
  const { warnings } = await convertRecording(form.binary, bytesOf(recording), folder.file("out"), options);
  const text = decodeText(Deno.readFileSync(folder.file("out")));
  return { text, lines: text.trimEnd().split("\n").sort(), warnings };
}

export function runOf(form: Form, recording: Recording, options?: LoadRunOptions) {
  return loadRun(form.binary, bytesOf(recording), options);
}

/** Plain samples by row. */
export async function samplesOf(form: Form, recording: Recording, options?: LoadRunOptions) {
  const run = await runOf(form, recording, options);
  return Object.fromEntries(
    run.functions().map(({ name, samples }) => [name, samples]),
  );
}

export const failure = (message: RegExp) => ({ name: "HotlensError", message });
