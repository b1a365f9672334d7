/** With the exit status by which a shell reports each. SIGHUP is left alone, or a listener would undo `nohup`. */
const STOP_SIGNALS = [["SIGINT", 130], ["SIGTERM", 143]] as const;

/**
 * Until the result is disposed of, a signal that ends the process removes `path` first. A listener runs only between
 * tasks, so one that stayed installed would make Ctrl-C wait for an analysis to finish.
 */
export function removeOnSignal(path: string): Disposable {
  const undo = new DisposableStack();
  const listen = (signal: Deno.Signal, listener: () => void) => {
    Deno.addSignalListener(signal, listener);
    undo.defer(() => Deno.removeSignalListener(signal, listener));
  };
  const remove = () => {
    try {
      Deno.removeSync(path);
    } catch {
      // It was never created, or has just been renamed.
    }
  };
  globalThis.addEventListener("unload", remove);
  undo.defer(() => globalThis.removeEventListener("unload", remove));
  for (const [signal, status] of STOP_SIGNALS) listen(signal, () => Deno.exit(status));
  // Passing `ulimit -f` kills a process that does not listen. One that does gets an error from the write instead.
  // This listener stays, as Deno may come to the signal only after that error has been handled.
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGXFSZ", ignore);
  return undo;
}

function ignore(): void {}
