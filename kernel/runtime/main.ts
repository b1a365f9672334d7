/** The evaluator's process: sets up the globals of a notebook, then waits for the front to drive it. */
import { format } from "node:util";
import { type Progress, setDefaultProgress } from "../../lib/io/progress.ts";
import { createHelp } from "../../lib/view/help/help.ts";
import * as api from "../../mod.ts";
import { RUNTIME, type RuntimeRequests } from "../runtime_api.ts";
import { cellSupport, describeThrown, isStopped, nameCellsInStacks, stopCell } from "./cells.ts";
import { complete, inspect } from "./introspection.ts";
import { inspectValue, jupyter } from "./jupyter.ts";
import { askUser, send } from "./pipes.ts";
import { ProgressBar } from "./progress_bar.ts";
import { makeTimersInterruptible, nextTurn } from "./timers.ts";

const progressBar = new ProgressBar();

const requests: RuntimeRequests = {
  stop(cell) {
    stopCell(cell);
    return nextTurn();
  },
  flush() {
    progressBar.endCell();
    send({ kind: "flushed" }, "stdout");
    send({ kind: "flushed" }, "stderr");
  },
  describe: describeThrown,
  complete,
  inspect,
};

function defineGlobals(): void {
  Object.defineProperty(globalThis, RUNTIME, { value: Object.assign(cellSupport, requests) });
  Object.assign(Deno, { jupyter });
  Object.assign(globalThis, api, {
    help: createHelp(api),
    display: jupyter.display,
    prompt(message = "Prompt", fallback = "") {
      const answer = askUser(`${message}${fallback && ` [${fallback}]`} `);
      return answer === "" ? fallback : answer;
    },
    confirm: (message = "Confirm") => /^y(es)?$/i.test(askUser(`${message} [y/N] `) ?? ""),
    alert: (message = "Alert") => void askUser(`${message} [Enter] `),
  });
  // As events they keep their place among the lines of console.log, which a second pipe would not.
  console.error = console.warn = (...values: unknown[]) => {
    const text = format(...values.map((value) => typeof value === "object" ? inspectValue(value) : value));
    send({ kind: "text", stream: "stderr", text: `${text}\n` });
  };
  console.clear = () => void jupyter.broadcast("clear_output", { wait: false });
}

function reportProgress(progress: Progress): void {
  if (!isStopped()) return progressBar.report(progress);
  // The library's own awaits are not guarded, so the loading that an interrupted cell began is ended from here.
  if (!progress.finished) throw new DOMException(`${progress.task} was interrupted`, "AbortError");
}

function surviveUncaughtErrors(): void {
  const report = (event: Event, thrown: unknown) => {
    event.preventDefault();
    send({ kind: "uncaught", failure: describeThrown(thrown) });
  };
  addEventListener("error", (event) => report(event, event.error));
  addEventListener("unhandledrejection", (event) => report(event, event.reason));
}

/** A thread watches, since this one may be in an endless loop when the front is killed. */
function exitWithFront(): void {
  const watch = `setInterval(() => Deno.ppid === ${Deno.ppid} || Deno.kill(Deno.pid, "SIGKILL"), 500);`;
  new Worker(`data:text/javascript,${encodeURIComponent(watch)}`, { type: "module" });
}

// A signal for the process group is the front's to handle.
Deno.addSignalListener("SIGINT", () => {});
exitWithFront();
nameCellsInStacks();
makeTimersInterruptible();
defineGlobals();
setDefaultProgress(reportProgress);
// Last, so that a fault in the lines above ends the process.
surviveUncaughtErrors();
requests.flush();
