/** Records commands in a folder that is gone afterwards, whatever happens. */
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { HotlensError, quoted, systemError } from "../io/error.ts";
import type { Observation } from "../observation/observation.ts";
import { type BySide, SIDES } from "../stats/sides.ts";
import { CallgrindRecorder } from "./callgrind.ts";
import { watchSignals } from "./interruption.ts";
import { prepareKept } from "./keep.ts";
import { PerfRecorder } from "./perf.ts";
import { type RecordedCommand, Runner, textOf, wordsOf } from "./process.ts";
import type { Observe } from "./recorder.ts";
import { type RecordingPlan, RecordingSession } from "./session.ts";

/** The repeats of each command; none for a side that has no command. */
export async function recordCommands(
  commands: Partial<BySide<RecordedCommand>>,
  observe: Observe,
  plan: RecordingPlan,
): Promise<BySide<Observation[]>> {
  if (Deno.build.os !== "linux") throw new HotlensError("commands can be recorded only on Linux");
  const sides = SIDES.filter((side) => commands[side] !== undefined);
  const subjects = Object.fromEntries(sides.map((side) => {
    const command = commands[side]!;
    return [side, { words: wordsOf(command), text: textOf(command), title: `the command ${quoted(textOf(command))}` }];
  }));
  const { keep } = plan;
  using interruption = watchSignals();
  if (keep !== undefined) prepareKept(keep);
  const folder = makeFolder(keep);
  try {
    const runner = new Runner(join(folder, "log"), AbortSignal.any([interruption.signal, plan.signal ?? []].flat()));
    const recorder = plan.exact
      ? new CallgrindRecorder(runner, folder)
      : new PerfRecorder(runner, observe, folder, { event: plan.event, isKept: keep !== undefined });
    const session = new RecordingSession(runner, recorder, observe, folder, subjects, plan);
    await session.repeat();
    interruption.signal.throwIfAborted();
    if (keep !== undefined) session.keepIn(keep);
    return session.observations;
  } catch (error) {
    throw error instanceof HotlensError || plan.signal?.aborted ? error : systemError(error, "write", folder);
  } finally {
    // A process that was just killed may finish creating a file while its folder is being emptied.
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Only its owner may read it. It lies in the kept folder, if there is one, so that its parts can be moved there. */
function makeFolder(dir: string | undefined): string {
  try {
    return resolve(Deno.makeTempDirSync({ dir, prefix: "hotlens-" }));
  } catch (error) {
    throw systemError(error, "create", dir ?? "a temporary folder");
  }
}
