import { HotlensError } from "../io/error.ts";
import { readOptionalFile } from "../io/optional_file.ts";
import { decodeText } from "../io/text.ts";

const STOP_SIGNALS = [["SIGHUP", 1], ["SIGINT", 2], ["SIGQUIT", 3], ["SIGTERM", 15]] as const;

/** A signal ended the recording. */
export class StoppedBySignal extends HotlensError {
  constructor(readonly signalNumber: number) {
    super("the recording was interrupted");
  }
}

/**
 * The commands have process groups of their own, which the terminal's Ctrl-C does not reach. Until it is disposed of,
 * this turns a signal into an abort, after which they are ended and their files removed.
 */
export function watchSignals(): Disposable & { signal: AbortSignal } {
  const stop = new AbortController();
  const undo = new DisposableStack();
  for (const [name, number] of STOP_SIGNALS) {
    if (name === "SIGHUP" && ignoresHangUp()) continue;
    const listener = () => stop.abort(new StoppedBySignal(number));
    Deno.addSignalListener(name, listener);
    undo.defer(() => Deno.removeSignalListener(name, listener));
  }
  return { signal: stop.signal, [Symbol.dispose]: () => undo.dispose() };
}

/** A listener would undo `nohup`. The lowest bit of the mask is SIGHUP's. */
function ignoresHangUp(): boolean {
  return /^SigIgn:\s*\w*[13579bdf]$/m.test(decodeText(readOptionalFile("/proc/self/status") ?? new Uint8Array(0)));
}
