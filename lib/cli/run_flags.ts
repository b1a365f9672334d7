import { defaultMatchers } from "../match/functions/default_matchers.ts";
import type { Matcher } from "../match/functions/matching.ts";
import type { LoadRunOptions } from "../run/load_run.ts";
import type { Flags } from "./framework/flags.ts";

/** The flags of every command that lays profiles on binaries and matches them. */
export const RUN_FLAGS = {
  "remap": { type: "string", value: "FILE", repeatable: true, help: "rules for renamed C++ names, as for cxxmap" },
  "allow-misfit": { type: "boolean", help: "use a profile of which under half fits its binary" },
  "event": { type: "string", value: "NAME", help: "the event to use from a recording that has several" },
  "no-branches": {
    type: "boolean",
    aliases: ["ba", "nl"],
    help: "use the plain samples of a recording that has branches too",
  },
  "pid": { type: "integer", help: "use only this process of a recording" },
  "ignore-build-id": { type: "boolean", help: "find the binary in a recording by its name alone" },
} as const;

export function runOptions(flags: Flags<typeof RUN_FLAGS>): LoadRunOptions {
  return {
    allowMisfit: flags["allow-misfit"],
    event: flags.event,
    pid: flags.pid,
    branches: flags["no-branches"] ? false : undefined,
    ignoreBuildId: flags["ignore-build-id"],
  };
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
