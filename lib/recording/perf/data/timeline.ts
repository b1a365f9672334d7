import type { Course } from "../../../observation/observation.ts";
import type { TaskRecord } from "../stream/records.ts";

/** What perf calls the child that is about to become the command. */
const WAITING_CHILD = "perf-exec";

/** Follows the command that `perf record` started, from its `exec` to its exit. */
export class Timeline {
  #pid: number | undefined;
  #start = Infinity;
  #end = 0;

  /** Records may come in any order of time, but perf's own come first. */
  task(time: number, record: TaskRecord): void {
    if (record.kind === "name" && record.command === WAITING_CHILD) this.#pid ??= record.pid;
    if (record.pid !== this.#pid) return;
    if (record.kind === "exec") this.#start = Math.min(this.#start, time);
    if (record.kind === "exit") this.#end = Math.max(this.#end, time);
  }

  /** Nothing for a recording of processes that were already running. */
  finish(): Course {
    return this.#end > this.#start ? { start: this.#start, wall: this.#end - this.#start } : {};
  }
}
