/** Runs inside Deno's REPL, before its first prompt. */
import * as api from "../../../mod.ts";
import { HotlensError } from "../../io/error.ts";
import { setDefaultProgress } from "../../io/progress.ts";
import { VERSION } from "../../io/version.ts";
import { createHelp } from "../../view/help/help.ts";
import { adviceForError } from "../../view/help/recovery.ts";
import { escapeTerminalLines } from "../../view/render/escape.ts";
import { showProgress } from "../framework/terminal.ts";

const BANNER = `hotlens ${VERSION}. The API is loaded: help() lists it, and Ctrl-D exits. To begin:
  const before = await loadRun("v1", "v1.fdata"), after = await loadRun("v2", "v2.fdata");
  diff(before, after)`;

export function setUpRepl(): void {
  const hotlens = Object.freeze({ ...api, help: createHelp(api) });
  Object.assign(globalThis, hotlens, { hotlens });
  setDefaultProgress(showProgress);
  explainErrors(hotlens);
  if (Deno.stdin.isTerminal()) console.log(BANNER);
}

/** The REPL prints an error's stack. For bad input, the message says it all. */
function explainErrors(hotlens: object): void {
  Error.prepareStackTrace = (error, frames) => {
    if (error instanceof HotlensError) {
      return `HotlensError: ${escapeTerminalLines(error.message)}`;
    }
    const stack = [error, ...frames].join("\n    at ");
    const advice = adviceForError(String(error.message), hotlens);
    return advice ? `${stack}\n${advice}` : stack;
  };
}
