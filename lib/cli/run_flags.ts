import type { LoadRunOptions } from "../api/load_run.ts";
import { defaultMatchers } from "../match/functions/default_matchers.ts";
import type { Matcher } from "../match/functions/matching.ts";
import type { Flags } from "./framework/flags.ts";

/** The flags of every command that loads a run. */
export const LOAD_FLAGS = {
  "symfs": {
    type: "string",
    value: "PATH",
    repeatable: true,
    help: "a file that ran, or a folder to look for such files in",
  },
  "allow-misfit": { type: "boolean", help: "use a profile of which under half fits its binary" },
  "event": { type: "string", value: "NAME", help: "the event to use from a recording that has several" },
  "no-branches": {
    type: "boolean",
    aliases: ["ba", "nl"],
    help: "use the plain samples of a recording that has branches too",
  },
  "process": {
    type: "string",
    value: "ID|NAME",
    aliases: ["pid"],
    repeatable: true,
    help: "use only these processes of a recording",
  },
  "thread": {
    type: "string",
    value: "ID|NAME",
    aliases: ["tid", "comm"],
    repeatable: true,
    help: "use only these threads",
  },
  "ignore-build-id": { type: "boolean", help: "find the binary in a recording by its name alone" },
} as const;

/** The flags of those that also match functions. */
export const RUN_FLAGS = {
  "remap": { type: "string", value: "FILE", repeatable: true, help: "rules for renamed C++ names, as for cxxmap" },
  ...LOAD_FLAGS,
} as const;

export function runOptions(flags: Flags<typeof LOAD_FLAGS>): LoadRunOptions {
  return {
    symfs: flags.symfs,
    allowMisfit: flags["allow-misfit"],
    event: flags.event,
    process: tasksOf(flags.process),
    thread: tasksOf(flags.thread),
    branches: flags["no-branches"] ? false : undefined,
    ignoreBuildId: flags["ignore-build-id"],
  };
}

/** As in perf, ids may be a list with commas. */
function tasksOf(values: readonly string[]): (number | string)[] | undefined {
  const tasks = values.flatMap((value): (number | string)[] =>
    /^\d+(,\d+)*$/.test(value) ? value.split(",").map(Number) : [value]
  );
  return tasks.length > 0 ? tasks : undefined;
}

/** The default matchers, with the rules right after matching by name. */
export async function matchersOf({ remap }: Flags<typeof RUN_FLAGS>): Promise<Matcher[]> {
  if (remap.length === 0) return defaultMatchers();
  const [{ byRules }, { loadRemapRules }] = await Promise.all([
    import("../match/functions/by_rules.ts"),
    import("../remap/rules.ts"),
  ]);
  const rules = await Promise.all(remap.map((file) => loadRemapRules(file)));
  return defaultMatchers().toSpliced(1, 0, byRules(rules.flat()));
}
