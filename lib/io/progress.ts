/** A step of long work. */
export interface Progress {
  /** What is being done, such as "Reading perf.data". It stays the same for all steps of one task. */
  task: string;
  /** How much is done, in the unit of `total`. */
  done: number;
  /** Unknown for a pipe. */
  total: number | undefined;
  /** True in a task's last report, also when it failed. */
  finished: boolean;
}

/** Hears of long work, about ten times a second. Work that takes under a quarter of a second is not reported. */
export type ProgressCallback = (progress: Progress) => void;

/** Options of everything that may take long. */
export interface ProgressOptions {
  /** Takes the place of the progress bar that the REPL, the kernel and the command line show. */
  onProgress?: ProgressCallback;
}

let defaultCallback: ProgressCallback | undefined;

/** For fronts: sets what happens when the caller gives no `onProgress`. */
export function setDefaultProgress(callback: ProgressCallback | undefined): void {
  defaultCallback = callback;
}

/** Reports on one task. Declare it with `using`, so that it is finished on every way out. */
export class ProgressTask {
  readonly #task: string;
  readonly #total: number | undefined;
  readonly #callback: ProgressCallback | undefined;
  #due = performance.now() + 250;
  #done: number | undefined;

  constructor(task: string, total: number | undefined, { onProgress = defaultCallback }: ProgressOptions = {}) {
    this.#task = task;
    this.#total = total;
    this.#callback = onProgress;
  }

  /** Cheap enough for each function or chunk, though not for each byte. */
  update(done: number): void {
    if (!this.#callback || performance.now() < this.#due) return;
    this.#due = performance.now() + 100;
    this.#done = done;
    this.#callback({ task: this.#task, done, total: this.#total, finished: false });
  }

  [Symbol.dispose](): void {
    if (this.#done === undefined) return;
    this.#callback?.({ task: this.#task, done: this.#total ?? this.#done, total: this.#total, finished: true });
  }
}

/** The items, for a loop that reports how far through them it is. */
export function* withProgress<Item>(task: string, items: readonly Item[], options?: ProgressOptions): Generator<Item> {
  using progress = new ProgressTask(task, items.length, options);
  for (let done = 0; done < items.length; done++) {
    progress.update(done);
    yield items[done];
  }
}
