import { isStopped } from "./cells.ts";

type Callback = (...args: unknown[]) => void;

const { setTimeout, setInterval, setImmediate, clearInterval, queueMicrotask } = globalThis;

/** Settles in a later turn of the event loop. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** Deno exits when a timer's callback is terminated, but not when a microtask is. So callbacks move into one. */
export function makeTimersInterruptible(): void {
  const deferred = (callback: Callback): Callback =>
    typeof callback === "function" ? (...args) => queueMicrotask(() => callback(...args)) : callback;

  const replacements = {
    setTimeout: (callback: Callback, delay?: number, ...args: unknown[]) =>
      setTimeout(deferred(callback), delay, ...args),
    setImmediate: (callback: Callback, ...args: unknown[]) => setImmediate(deferred(callback), ...args),
    setInterval(callback: Callback, delay?: number, ...args: unknown[]) {
      // Termination skips `finally`, so this stays set, and a callback that had to be stopped is not called again.
      let unfinished = false;
      const tick = () => {
        if (unfinished || isStopped()) return clearInterval(timer);
        unfinished = true;
        try {
          callback(...args);
        } finally {
          unfinished = false;
        }
      };
      const timer = setInterval(deferred(tick), delay);
      return timer;
    },
  };
  // `util.promisify` looks for a symbol on the originals.
  Object.setPrototypeOf(replacements.setTimeout, setTimeout);
  Object.setPrototypeOf(replacements.setImmediate, setImmediate);
  Object.assign(globalThis, replacements);
}
