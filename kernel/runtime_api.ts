import type { MimeBundle } from "./events.ts";

/** The global through which the front and rewritten cells reach the evaluator's runtime. */
export const RUNTIME = "__hotlens";

/** A cell's name in stack traces is this, followed by its id. */
export const CELL_URL = "cell-";

/** The id of the reply with which the runtime says that it has loaded. */
export const LOADED = "loaded";

/** The matches replace the code from `start` up to the cursor. */
export interface Completion {
  start: number;
  matches: string[];
}

/** What the front asks of the runtime. Offsets are in UTF-16 units. */
export interface RuntimeRequests {
  /** Waits for the event loop to turn, and tidies up after the latest cell. */
  settle(): Promise<void>;
  complete(code: string, cursor: number): Completion;
  inspect(code: string, cursor: number): MimeBundle | undefined;
}
