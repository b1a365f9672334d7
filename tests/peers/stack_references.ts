/** Compares our unwinding with perf's, frame by frame, by module and offset. */
import { basename } from "node:path";
import { openInput } from "../../lib/io/input.ts";
import { openUnwinder } from "../../lib/module/unwinder.ts";
import { BROKEN } from "../../lib/observation/stacks.ts";
import { observeRecording } from "../../lib/recording/perf/read.ts";
import { fixture, mustRun } from "../support/process.ts";
import { perfIn } from "./perf_references.ts";

/** Unprivileged, the kernel allows only the user's part of a chain. */
export function recordStacks(
  cwd: string,
  output: string,
  mode: string,
  command: string[],
  { rate = 4000, env = {} } = {},
) {
  const flags = ["-e", "cpu-clock", "-F", `${rate}`, "--call-graph", mode, "--user-callchains", "-o", output];
  return mustRun(["perf", "record", ...flags, "--", ...command], perfIn(cwd, env).options);
}

export function buildBusy(output: string, ...flags: string[]) {
  return mustRun(["g++", "-O2", "-g", "-pthread", ...flags, fixture("stacks/busy.cpp"), "-o", output]);
}

/** Of the samples that perf unwinds to the start of their thread, how many have the same user's frames here. */
export async function agreementWithPerfScript(cwd: string, recording: string) {
  const ours = await ourStacks(`${cwd}/${recording}`);
  const command = ["perf", "script", "-f", "-i", recording, "--no-inline", "--max-stack", "1000", "-F", "ip,dso"];
  const samples = (await mustRun(command, perfIn(cwd).options)).stdout.trim().split(/\n\s*\n/);
  const counts = {
    samples: samples.length,
    oursWhole: ours.values().reduce((sum, count) => sum + count, 0),
    whole: 0,
    equal: 0,
  };
  for (const sample of samples) {
    const frames = Array.from(sample.matchAll(/([0-9a-f]+) \((.*)\)/g), ([, offset, path]) => ({ offset, path }));
    const user = frames.filter(({ path }) => !path.startsWith("[kernel"));
    if (user.length === 0 || user.some(({ path }) => path === "[unknown]")) continue;
    const keyWith = (exact?: object) =>
      user.map((frame) => `${basename(frame.path)}+${parseInt(frame.offset, 16) + Number(frame === exact)}`).join(" ");
    // perf takes 1 off the address of libc's signal trampoline too, which no call precedes, and so cannot name it.
    const keys = [undefined, ...user.slice(1).filter(({ path }) => path.includes("/libc."))].values().map(keyWith);
    const key = keys.find((own) => ours.get(own));
    counts.whole++;
    if (!key) continue;
    ours.set(key, ours.get(key)! - 1);
    counts.equal++;
  }
  return counts;
}

async function ourStacks(path: string) {
  await using input = await openInput(path);
  const { places, groups } = await observeRecording(input, {
    openUnwinder: (known) => Promise.resolve(openUnwinder(known, { symfs: [], binary: undefined })),
  });
  const counts = new Map<string, number>();
  for (const { tree } of groups.flatMap(({ stacks }) => stacks)) {
    for (let node = 1; node < tree.length; node++) {
      const frames = tree.isLeaf(node) ? tree.frames(node) : [BROKEN];
      if (frames.includes(BROKEN)) continue;
      const key = frames.filter((place) => places.moduleId(place) !== places.kernel.id).map((place) =>
        `${basename(places.modules[places.moduleId(place)].path)}+${places.offset(place)}`
      ).join(" ");
      counts.set(key, (counts.get(key) ?? 0) + tree.count(node));
    }
  }
  return counts;
}
