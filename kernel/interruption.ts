/**
 * Stops busy code. V8's termination runs no `finally`, and strikes wherever the process happens to be. So the code is
 * paused first, and is terminated only once its stack has been seen to allow it.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { type Author, Debugger } from "./debugger.ts";
import type { Inspector } from "./inspector.ts";
import { RUNTIME } from "./runtime_api.ts";

/** How long the code runs between two looks at it. */
const LOOK_MS = 100;
/** V8 cannot pause code at the very end of its stack. After this many refusals in a row, it is terminated unseen. */
const MOST_FAILED_LOOKS = 20;

/**
 * How long the innermost function has to return before it is terminated. The library mostly ends by itself, at its next
 * report of progress. A package may keep state that cannot be mended, such as the heap of WebAssembly.
 * The code of the interrupted cell itself is not waited for.
 */
const PATIENCE_MS: Record<Author, number> = { cell: 1000, library: 1000, deno: 3000, other: 3000 };

export interface BusyProcess {
  inspector: Inspector;
  /** Settles once the event loop has turned, unless a termination drops the request. */
  nextTurn(): Promise<unknown>;
  /** Hears, again and again, that the code goes on where terminating it would end the process. */
  onStuck(): void;
}

/** Settles when the process is no longer busy. */
export async function stopBusyCode({ inspector, nextTurn, onStuck }: BusyProcess): Promise<void> {
  const { promise: turned, resolve } = Promise.withResolvers<"turned">();
  const askForTurn = () => void nextTurn().then(() => resolve("turned"), () => {});
  askForTurn();
  if (await Promise.race([turned, sleep(LOOK_MS)])) return;

  await using code = await Debugger.enable(inspector);
  let firstSeen: number | undefined;
  let failedLooks = 0;
  await code.requestPause();
  for (;;) {
    const event = await Promise.race([turned, code.paused, sleep(LOOK_MS)]);
    if (event === "turned") return;
    failedLooks = event ? 0 : failedLooks + 1;
    if (!event) {
      if (failedLooks % MOST_FAILED_LOOKS === 0) inspector.call("Runtime.terminateExecution").catch(() => {});
      askForTurn();
      await code.requestPause();
      continue;
    }
    const { authors, survivable } = await code.examinePause();
    const [innermost, ...callers] = authors;
    if (authors.every((author) => author === "deno")) {
      await code.resume("run");
      continue;
    }
    firstSeen ??= performance.now();
    const waited = performance.now() - firstSeen;
    if (!survivable) {
      if (waited > PATIENCE_MS.other) onStuck();
      await code.resume("run");
    } else if (waited > PATIENCE_MS[innermost] || innermost === "cell" && await isInterrupted(inspector)) {
      await code.resume("terminate");
      askForTurn();
    } else {
      const hasBetterPlace = callers.some((author) =>
        author === "cell" || PATIENCE_MS[author] < PATIENCE_MS[innermost]
      );
      await code.resume(innermost !== "cell" && hasBetterPlace ? "step out" : "run");
    }
  }
}

/** False for the background work of another cell, which may just happen to be running. */
async function isInterrupted(inspector: Inspector): Promise<boolean> {
  return (await inspector.evaluate(`${RUNTIME}.isStopped()`)).result.value === true;
}
