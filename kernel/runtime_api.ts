import type { Failure, MimeBundle } from "./events.ts";

/** The global through which the front and rewritten cells reach the evaluator's runtime. */
export const RUNTIME = "__hotlens";

/** A cell's name in stack traces is this, followed by its id. */
export const CELL_URL = "cell-";

/** The matches replace the code from `start` up to the cursor. */
export interface Completion {
  start: number;
  matches: string[];
}

/** What the front asks of the runtime. Offsets are in UTF-16 units. */
export interface RuntimeRequests {
  /** Keeps the cell from resuming at any `await`. Settles once the event loop has turned. */
  stop(cell: number): Promise<void>;
  /** Ends the current cell's progress bar, and sends `flushed`. */
  flush(): void;
  describe(thrown: unknown): Failure;
  complete(code: string, cursor: number): Completion;
  inspect(code: string, cursor: number): MimeBundle | undefined;
}
