import { shellWord } from "../compare/bolt/shims.ts";
import { findWrapperConfig, runBoltWrapper } from "../compare/bolt/wrapper.ts";
import { guardTemporaryFiles } from "../io/output.ts";
import { terminalWidth } from "../view/render/terminal_width.ts";
import { renderText } from "../view/render/text.ts";
import { commandComparisonDocument, describeMismatch } from "../view/reports/compare/command_comparison_view.ts";
import { type Command, defineCommand } from "./framework/command.ts";
import { print, printMessage, printWarnings, usesColor } from "./framework/terminal.ts";

/** The signals that end a call, with their numbers. */
const STOP_SIGNALS = [["SIGHUP", 1], ["SIGINT", 2], ["SIGQUIT", 3], ["SIGTERM", 15]] as const;

export const command: Command = defineCommand({
  usage: "NAME [ARGS...]",
  description: "Runs both builds as the program NAME, as its shim does. All that follows NAME is BOLT's.",
  examples: ["hotlens bolt-wrapper run llvm-bolt app -data app.fdata -o app.bolt"],
  positional: [1, Infinity],
  flags: {},
  passesArguments: true,
  async run(_, [shim, ...args]) {
    const stop = new AbortController();
    // The builds have process groups of their own, which the terminal's Ctrl-C does not reach.
    for (const [name, number] of STOP_SIGNALS) Deno.addSignalListener(name, () => stop.abort(128 + number));
    // With that, a write under way is finished, and the builds' temporary folder is removed after it.
    guardTemporaryFiles(undefined);
    try {
      return await runBoth(shim, args, stop.signal);
    } catch (error) {
      if (stop.signal.aborted) return stop.signal.reason as number;
      throw error;
    }
  },
});

async function runBoth(shim: string, args: string[], signal: AbortSignal): Promise<number> {
  const config = await findWrapperConfig(shim);
  const { verbose } = config.settings;
  printWarnings(config.warnings);
  if (verbose) printMessage(`Using ${config.file}`);
  const onStart = verbose ? (command: readonly string[]) => printMessage(command.map(shellWord).join(" ")) : undefined;
  const { comparison, warnings } = await runBoltWrapper(shim, args, config, { log: "-", signal, onStart });
  printWarnings(warnings);
  if (comparison.equal) {
    if (comparison.folder !== null) printMessage(`Both logs and outputs are kept in ${comparison.folder}`);
    return comparison.before.status;
  }
  const color = usesColor();
  await print(renderText(commandComparisonDocument(comparison, { bold: color }), { color, width: terminalWidth() }));
  const reasons = comparison.mismatches.map((mismatch) => describeMismatch(mismatch, comparison));
  const hint = comparison.mismatches[0].kind === "timeout"
    ? `; raise timeout in ${config.file} if it needs longer`
    : "";
  printMessage(`error: mismatch between the builds: ${reasons.join("; ")}${hint}`);
  return 1;
}
