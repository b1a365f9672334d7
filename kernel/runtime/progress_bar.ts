import type { Progress } from "../../lib/io/progress.ts";
import { progressLine } from "../../lib/view/render/progress_line.ts";
import { publish } from "./jupyter.ts";

const WIDTH = 100;

/** One display for each cell that does long work, with a line for each task under way. */
export class ProgressBar {
  readonly #lines = new Map<string, string>();
  #displayId: string | undefined;

  report(progress: Progress): void {
    if (!progress.finished) this.#lines.set(progress.task, progressLine(progress, WIDTH));
    else if (!this.#lines.delete(progress.task)) return;
    this.#draw();
  }

  /** Clears what an interrupt left, and lets the next cell have a display of its own. */
  endCell(): void {
    if (this.#lines.size > 0) {
      this.#lines.clear();
      this.#draw();
    }
    this.#displayId = undefined;
  }

  #draw(): void {
    const type = this.#displayId ? "update_display_data" : "display_data";
    this.#displayId ??= crypto.randomUUID();
    const data = { "text/plain": [...this.#lines.values()].join("\n") };
    publish(type, { data, transient: { display_id: this.#displayId } });
  }
}
