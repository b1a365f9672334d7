import { HotlensError } from "../../../io/error.ts";
import { decodeText, encodeText } from "../../../io/text.ts";
import { NO_PID, type Sample, type TaskRecord } from "./records.ts";

/** Ids or names. A list takes any of them. */
export type Tasks = number | string | readonly (number | string)[];

/** Whose samples to take. Each that is given must hold. */
export interface TaskChoice {
  /** Only this process, by its id. */
  pid?: number;
  /** Only these processes, with all their threads. A process goes by the name of its first thread. */
  process?: Tasks;
  /** Only these threads. A thread goes by the name that it had when it was sampled. */
  thread?: Tasks;
}

/** The kernel keeps this many bytes of a task's name. */
const NAME_BYTES = 15;
const TASKS_SHOWN = 10;

class WantedTasks {
  readonly #wanted: Set<number | string>;
  readonly #what: string;
  /** Some of those that were refused, by id. */
  readonly #others = new Map<number, string | undefined>();
  #hasTaken = false;

  constructor(what: string, tasks: Tasks) {
    this.#what = what;
    this.#wanted = new Set(
      [tasks].flat().map((task) => {
        if (typeof task === "string") return decodeText(encodeText(task).subarray(0, NAME_BYTES));
        if (Number.isInteger(task)) return task;
        throw new HotlensError(`a ${what} is chosen by its id or its name, found ${task}`);
      }),
    );
  }

  get hasRefused(): boolean {
    return this.#others.size > 0;
  }

  takes(id: number, name: string | undefined): boolean {
    if (this.#wanted.has(id) || (name !== undefined && this.#wanted.has(name))) return this.#hasTaken = true;
    if (this.#others.size < TASKS_SHOWN || this.#others.has(id)) this.#others.set(id, name);
    return false;
  }

  checkAnyTaken(file: string): void {
    if (this.#hasTaken || this.#others.size === 0) return;
    const others = Array.from(
      this.#others,
      ([id, name]) => id === NO_PID ? "(none given)" : name ? `${id} (${name})` : id,
    );
    const wanted = `${this.#what} ${[...this.#wanted].join(" or ")}`;
    throw new HotlensError(`it has no samples of ${wanted}; others that it has are ${others.join(", ")}`, { file });
  }
}

/** Follows the names of tasks through a recording, and says which samples were asked for. */
export class TaskFilter {
  readonly #processes: WantedTasks[];
  readonly #threads: WantedTasks[];
  readonly #takesAll: boolean;
  /** By tid. A name outlives its thread, since that of the first stands for the process. */
  readonly #names = new Map<number, string | undefined>();

  constructor({ pid, process, thread }: TaskChoice) {
    const wanted = (what: string, tasks: Tasks | undefined) =>
      tasks === undefined ? [] : [new WantedTasks(what, tasks)];
    this.#processes = [...wanted("process", pid), ...wanted("process", process)];
    this.#threads = wanted("thread", thread);
    this.#takesAll = this.#processes.length + this.#threads.length === 0;
  }

  /** Whether a choice left out any sample. */
  get hasRefused(): boolean {
    return [...this.#processes, ...this.#threads].some(({ hasRefused }) => hasRefused);
  }

  apply(record: TaskRecord): void {
    if (this.#takesAll) return;
    if (record.kind === "exec" || record.kind === "name") this.#names.set(record.tid, record.command);
    else if (record.kind === "fork") this.#names.set(record.tid, this.#names.get(record.parentThread));
  }

  /** `pid` is that of the sample's process, which script text may give only by a thread's id. */
  takes(pid: number, { tid, text }: Sample): boolean {
    if (this.#takesAll) return true;
    const name = text?.command || this.#names.get(tid);
    if (tid === pid) this.#names.set(pid, name);
    return this.#processes.every((wanted) => wanted.takes(pid, this.#names.get(pid) ?? name)) &&
      this.#threads.every((wanted) => wanted.takes(tid, name));
  }

  /** Throws if a choice left out every sample. */
  checkAnyTaken(file: string): void {
    for (const wanted of [...this.#processes, ...this.#threads]) wanted.checkAnyTaken(file);
  }
}
