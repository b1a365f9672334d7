/** The evaluator's process: sets up the globals of a notebook, then waits for the front to drive it. */
import { format } from "node:util";
import { type Progress, setDefaultProgress } from "../../lib/io/progress.ts";
import { createHelp } from "../../lib/view/help/help.ts";
import { adviceForError } from "../../lib/view/help/recovery.ts";
import * as api from "../../mod.ts";
import type { Failure } from "../events.ts";
import { LOADED, RUNTIME, type RuntimeRequests } from "../runtime_api.ts";
import { cellSupport, describeThrown, isStopped, nameCellsInStacks, stopCell } from "./cells.ts";
import { HiddenApi } from "./hidden_api.ts";
import { complete, inspect } from "./introspection.ts";
import { jupyter } from "./jupyter.ts";
import { askUser, reply, send } from "./pipes.ts";
import { ProgressBar } from "./progress_bar.ts";
import { makeTimersInterruptible, nextTurn } from "./timers.ts";

const hotlens = Object.freeze({ ...api, help: createHelp(api), display: jupyter.display });
const hiddenApi = new HiddenApi(hotlens);
const progressBar = new ProgressBar();

const requests: RuntimeRequests = {
  async settle() {
    // The turn also brings out the rejections that the cell left unhandled.
    await nextTurn();
    progressBar.endCell();
    for (const note of hiddenApi.newNotes()) printError(note);
  },
  complete,
  inspect,
};

/** What the front calls. That may be in the middle of any code, even Deno's, so these do next to nothing at once. */
const frontSupport = {
  stop: stopCell,
  isStopped,
  request(id: string, method: keyof RuntimeRequests, args: unknown[]): void {
    Promise.resolve().then(() => Reflect.apply(requests[method], requests, args))
      .then((value) => reply(id, { value }), (error) => reply(id, { error: describeThrown(error).message }));
  },
};

const cellEnds = {
  end(cell: number, failure?: Failure): void {
    requests.settle().then(() => reply(String(cell), { value: failure }));
  },
  /** Never settles, so that the rest of the cell does not run. */
  fail(cell: number, thrown: unknown): Promise<never> {
    const failure = describeThrown(thrown);
    cellEnds.end(cell, { ...failure, advice: adviceForError(failure.message, hotlens) });
    return new Promise(() => {});
  },
};

function printError(line: string): void {
  send({ kind: "text", stream: "stderr", text: `${line}\n` });
}

function defineGlobals(): void {
  Object.defineProperty(globalThis, RUNTIME, { value: { ...cellSupport, ...cellEnds, ...frontSupport } });
  Object.assign(Deno, { jupyter });
  Object.assign(globalThis, hotlens, {
    hotlens,
    prompt(message = "Prompt", fallback = "") {
      const answer = askUser(`${message}${fallback && ` [${fallback}]`} `);
      return answer === "" ? fallback : answer;
    },
    confirm: (message = "Confirm") => /^y(es)?$/i.test(askUser(`${message} [y/N] `) ?? ""),
    alert: (message = "Alert") => void askUser(`${message} [Enter] `),
  });
  // As events they keep their place among the lines of console.log, which a second pipe would not.
  console.error = console.warn = (...values: unknown[]) => printError(format(...values));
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
reply(LOADED);
