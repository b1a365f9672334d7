import { agreementWithPerfScript, buildBusy, recordStacks } from "../peers/stack_references.ts";
import { perfIn } from "../peers/perf_references.ts";
import { corpusSource } from "../support/peers.ts";
import { HOTLENS, scratch } from "../support/process.ts";
import { describe, measure, race, scaling } from "./measure.ts";

/** A sample with its copy of the stack takes 8.4 KB. */
const LARGE_BYTES = 500e6;
const RATE = 4000;

export async function bench() {
  using folder = scratch();
  const python = ["/usr/bin/python3", corpusSource("drivers/mixed.py")];
  const env = { PYTHONHASHSEED: "0" };
  await buildBusy(folder.file("busy"), "-fomit-frame-pointer");
  for (const [name, command] of Object.entries({ "C++": ["./busy", "1000"], "CPython": python })) {
    await recordStacks(folder.path, `${name}.data`, "dwarf", command, { rate: RATE, env });
    const { samples, whole, oursWhole, equal } = await agreementWithPerfScript(folder.path, `${name}.data`);
    console.log(
      `${name}: of ${samples} samples perf unwinds ${whole} to the end and we ${oursWhole}; ${equal} are equal`,
    );
  }
  // The same work, as often as makes at least the size.
  const times = Math.ceil(LARGE_BYTES / Deno.statSync(folder.file("CPython.data")).size * 1.05);
  const repeated = ["sh", "-c", `for i in $(seq ${times}); do "$@"; done`, "sh", ...python];
  await recordStacks(folder.path, "large.data", "dwarf", repeated, { rate: RATE, env });
  const { options } = perfIn(folder.path);
  const report = (file: string, ...flags: string[]) => [...HOTLENS, "report", file, ...flags];
  await race(
    `a report of ${
      (Deno.statSync(folder.file("large.data")).size / 1e6).toFixed(0)
    } MB of CPython with --call-graph dwarf`,
    report("large.data"),
    ["perf", "report", "-f", "-i", "large.data", "--children", "--no-inline", "--stdio"],
    options,
  );
  console.log(`its flame graph: ${describe(await measure(report("large.data", "--format", "svg"), options))}`);
  await recordStacks(folder.path, "tenth.data", "dwarf", repeated, { rate: RATE / 10, env });
  await scaling("--call-graph dwarf", report("tenth.data"), report("large.data"), options);
}
