import { allowColors, type Content, writeOutput } from "../../io/output.ts";
import type { Progress } from "../../io/progress.ts";
import { encodeText } from "../../io/text.ts";
import { escapeTerminalLines } from "../../view/render/escape.ts";
import { progressLine } from "../../view/render/progress_line.ts";
import { terminalWidth } from "../../view/render/terminal_width.ts";

const CLEAR_LINE = "\r\x1b[K";
let barShown = false;

/** Writes a result to standard output, with no newline added. */
export function print(content: Content): Promise<void> {
  return writeOutput("-", content);
}

/** Writes one message to standard error. Control characters in it, which may come from names, are made visible. */
export function printMessage(message: string): void {
  writeStderr((barShown ? CLEAR_LINE : "") + escapeTerminalLines(message) + "\n");
  barShown = false;
}

export function printWarnings(warnings: Iterable<string>): void {
  for (const warning of warnings) printMessage(`warning: ${warning}`);
}

/** Draws a bar on standard error if that is a terminal, and clears it when the task is finished. */
export function showProgress(progress: Progress): void {
  if (!Deno.stderr.isTerminal()) return;
  barShown = !progress.finished;
  writeStderr(CLEAR_LINE + (barShown ? progressLine(progress, terminalWidth() ?? 80) : ""));
}

/** Whether output for `destination` goes to a terminal that wants colour. From then on, colours reach it. */
export function usesColor(destination = "-"): boolean {
  const wantsColor = destination === "-" && Deno.stdout.isTerminal() && !Deno.noColor;
  if (wantsColor) allowColors();
  return wantsColor;
}

function writeStderr(text: string): void {
  const bytes = encodeText(text);
  try {
    for (let at = 0; at < bytes.length;) at += Deno.stderr.writeSync(bytes.subarray(at));
  } catch {
    // With standard error closed there is nobody left to tell.
  }
}
