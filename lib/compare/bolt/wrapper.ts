import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { HotlensError } from "../../io/error.ts";
import type { CommandComparison } from "../commands/command_comparison.ts";
import { compareCommands, type CompareCommandsOptions } from "../commands/compare_commands.ts";
import { findOnPath } from "../commands/process.ts";
import type { CommandLine } from "../commands/workspace.ts";
import { type BoltCall, planBoltCall } from "./arguments.ts";
import { CONFIG_NAME, DEFAULT_TIMEOUT, DEFAULT_TIMING_FILE, loadWrapperConfig, type WrapperConfig } from "./config.ts";
import { heatmapBeside, isShim, spellingsOf } from "./shims.ts";
import { appendTiming } from "./timings.ts";

/** Lines of BOLT's log that differ between any two builds or runs. */
const UNSTABLE_LINES = [
  /BOLT version|BOLT revision|LLVM version/,
  // Builds with assertions print these under -debug.
  /^(Args: |BOLT-DEBUG:)/,
  /BOLT-INFO:.*data.*output data/,
  /WARNING: reading perf data directly/,
  // The tables of -time-opts and its like, whose rows are sorted by time and whose columns come and go.
  /^\s*(Total Execution Time:|(\d+\.\d+ \( *\d+\.\d+%\)|-----)\s|-+(User|System|Wall|User\+System)\b)/,
  /\b\d+ ?(ms|secs?|seconds?)\b|\b\d+\.\d+ ?s\b/,
];

/** BOLT numbers these labels in an order that depends on where its own memory lies, even without threads. */
const LABEL_NUMBER = /(?<=\.Ltmp)\d+/;

/** Records the program's path and the command line, which the wrapper itself makes different. */
const COMMAND_LINE_SECTION = ".note.bolt_info";

/** Reads the configuration in the working folder or, failing that, the one beside the shim. */
export function findWrapperConfig(shim: string): Promise<WrapperConfig> {
  const folders = [...new Set([Deno.cwd(), ...spellingsOf(shim).map((path) => dirname(path))])];
  const file = folders.map((folder) => join(folder, CONFIG_NAME)).find((path) => existsSync(path));
  if (file) return loadWrapperConfig(file);
  throw new HotlensError(
    `${CONFIG_NAME} is not in ${folders.join(" or ")}; write one with 'hotlens bolt-wrapper config BASE CMP'`,
  );
}

/** Runs one call of a shim on both builds, and appends its line to the timing log. */
export async function runBoltWrapper(
  shim: string,
  args: readonly string[],
  config: WrapperConfig,
  options: Pick<CompareCommandsOptions, "log" | "signal" | "onStart">,
): Promise<{ comparison: CommandComparison; warnings: string[] }> {
  const { settings } = config;
  const call = planBoltCall(basename(shim), args, settings);
  const warnings: string[] = [];
  const [base, cmp] = (["base_bolt", "cmp_bolt"] as const).map((name) => commandFor(locateBuild(name, config), call));
  const comparison = await compareCommands(base, cmp, {
    ...options,
    sequential: settings.run_sequentially,
    timeout: settings.timeout ?? DEFAULT_TIMEOUT,
    compareLogs: settings.compare_output,
    ignoreLines: UNSTABLE_LINES,
    ignoreText: [LABEL_NUMBER],
    compareOutputs: !settings.skip_binary_cmp,
    ignoreSections: call.writesBoltInfo ? [COMMAND_LINE_SECTION] : [],
    keepFolder: settings.keep_tmp,
    onFinish(...runs) {
      try {
        appendTiming(settings.timing_file ?? DEFAULT_TIMING_FILE, call.output ?? "-", ...runs);
      } catch (error) {
        if (!(error instanceof HotlensError)) throw error;
        warnings.push(error.message);
      }
    },
  });
  return { comparison, warnings };
}

/** A relative path is tried from the working folder, as LLVM's wrapper does, and then from the configuration's. */
function locateBuild(name: "base_bolt" | "cmp_bolt", { settings, file }: WrapperConfig): string {
  const written = settings[name];
  const candidates = [written.includes("/") ? resolve(written) : findOnPath(written), resolve(dirname(file), written)];
  const path = candidates.find((path) => path !== undefined && existsSync(path));
  if (!path) throw new HotlensError(`${name} names ${written}, which does not exist`, { file });
  if (isShim(path)) {
    throw new HotlensError(`${name} names ${written}, which is the wrapper itself: name the real program`, { file });
  }
  return path;
}

/** Before `llvm-bolt-heatmap` became a program of its own, it was a subcommand. */
function commandFor(bolt: string, { mode, args }: BoltCall): CommandLine {
  if (mode !== "heatmap") return [bolt, ...args];
  const heatmap = heatmapBeside(bolt);
  return heatmap ? [heatmap, ...args] : [bolt, "heatmap", ...args];
}
