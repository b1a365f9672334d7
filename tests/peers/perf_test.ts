import assert from "node:assert/strict";
import { convertRecording, type ConvertRecordingOptions } from "../../lib/convert/recording.ts";
import { summarizeRecording } from "../../lib/recording/perf/summary.ts";
import { corpus, corpusSource, llvm, shared } from "../support/peers.ts";
import { fixture, mustRun, scratch } from "../support/process.ts";
import { agreement, buildRecorder } from "./perf_references.ts";

Deno.test("the hardware recordings have the samples and branches that perf counts, also as perf's text", async () => {
  const rows = [
    ...Deno.readTextFileSync(shared("conformance/perf-data/README.md")).matchAll(/^\| `(\S+)` \| (\d+) \| (\d*) ?\|/gm),
  ];
  assert.equal(rows.length, 22);
  for (const [, name, samples, branches] of rows) {
    const file = shared(`conformance/perf-data/${name.endsWith(".data") ? "" : "perf.data."}${name}`);
    const text = await mustRun([
      "perf",
      "script",
      "-f",
      "--no-itrace",
      "--show-mmap-events",
      "--show-task-events",
      "-i",
      file,
      ...branches ? ["-F", "+brstack"] : [],
    ]);
    for (const source of [file, text.bytes]) {
      const { events } = await summarizeRecording(source);
      assert.deepEqual([events.sum("samples"), events.sum("branches")], [Number(samples), Number(branches)], name);
    }
  }
});

/** The outputs of the commands that perf2bolt runs, as a container. */
async function perftextOf(recording: string) {
  const commands = {
    BUILDIDS: "buildid-list",
    MMAP: "script --show-mmap-events --no-itrace",
    MAIN: "script -F pid,brstack",
    TASK: "script --show-task-events --no-itrace",
  };
  let header = "PERFTEXT;";
  let body = "";
  for (const [name, command] of Object.entries(commands)) {
    const { stdout, bytes } = await mustRun(["perf", ...command.split(" "), "-f", "-i", recording]);
    header += `${name}=${bytes.length.toString(16)};`;
    body += stdout;
  }
  return new TextEncoder().encode(`${header.padEnd(132)}\n${body}`);
}

Deno.test("branch recordings give perf2bolt's fdata, in each of their forms", async (test) => {
  using folder = scratch();
  const cwd = folder.path;
  const recorder = await buildRecorder(folder.file("recorder"));
  const [work, main, throws] = ["work.c", "main.c", "throws.cpp"].map((name) => fixture(`perf/${name}`));
  const compile = (compiler: string, ...args: string[]) =>
    mustRun([compiler, "-O2", "-Wl,--emit-relocs", ...args], { cwd });
  await compile("gcc", "-no-pie", "-fno-pie", work, main, "-o", "fixed");
  await compile(llvm("clang"), "-fuse-ld=lld", "-fpie", "-pie", work, main, "-o", "pie");
  await compile("gcc", "-shared", "-fPIC", work, "-o", "libwork.so");
  await compile("gcc", main, "-L.", "-lwork", "-Wl,-rpath,$ORIGIN", "-o", "host");
  await compile("g++", throws, "-o", "throws");
  Deno.copyFileSync(`${await corpus("lua")}/b`, folder.file("lua"));
  const programs = {
    "fixed": ["./fixed", "30000"],
    "pie": ["./pie", "30000"],
    "libwork.so": ["./host", "30000"],
    "throws": ["./throws", "200000"],
    "lua": ["./lua", corpusSource("drivers/mixed.lua")],
  };
  for (const [name, command] of Object.entries(programs)) {
    await test.step(name, async () => {
      const binary = folder.file(name);
      const recording = folder.file(`${name}.data`);
      const output = folder.file("ours");
      await mustRun([recorder, "-n", "250", "-o", recording, "--", ...command], { cwd });
      const convert = async (source: string | Uint8Array, options?: ConvertRecordingOptions) => {
        assert.deepEqual((await convertRecording(binary, source, output, options)).warnings, []);
        return Deno.readTextFileSync(output);
      };
      const perf2bolt = async (...args: string[]) => {
        await mustRun([llvm("perf2bolt"), binary, "-o", folder.file("theirs"), ...args]);
        return Deno.readTextFileSync(folder.file("theirs"));
      };
      const theirs = await perf2bolt("-p", recording);
      const ours = await convert(recording);
      console.log(`${name}: agrees on ${(100 * agreement(ours, theirs)).toFixed(2)}% of the weight`);
      assert.ok(agreement(ours, theirs) >= 0.99);

      const bolt = await mustRun([llvm("llvm-bolt"), binary, "-data", output, "-o", "/dev/null", "--report-stale"]);
      assert.match(bolt.stdout, /[1-9]\d* out of \d+ functions .* have non-empty execution profile/);
      assert.doesNotMatch(bolt.stdout + bolt.stderr, /stale|invalid/);

      for (const layout of ["-F +brstack", "-F pid,brstack --show-mmap-events"]) {
        const text = await mustRun(["perf", "script", "-f", "-i", recording, ...layout.split(" ")]);
        assert.equal(await convert(text.bytes), ours, layout);
      }
      assert.equal(await convert(await perftextOf(recording)), ours);
      for (const format of ["perftext", "preaggregated"] as const) {
        assert.equal(await convert(folder.file(format, await convert(recording, { format }))), ours, format);
      }
      assert.ok(agreement(await perf2bolt("-pa", "-p", folder.file("preaggregated")), theirs) >= 0.99);
    });
  }
});
