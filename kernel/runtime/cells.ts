/** What rewritten cells call (see compile_cell.ts), and what becomes of a cell once it is interrupted. */
import { AsyncLocalStorage } from "node:async_hooks";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import type { CellLine, Failure } from "../events.ts";
import { CELL_URL } from "../runtime_api.ts";
import { format, inspectValue } from "./jupyter.ts";
import { send } from "./pipes.ts";

const MOST_CAUSES = 4;
/** Jupyter starts a kernel in the notebook's folder. */
const NOTEBOOK_URL = pathToFileURL("notebook").href;

/** The cell that started the running code, which need not be the cell that it is written in. */
const startingCell = new AsyncLocalStorage<number>();
const stopped = new Set<number | undefined>();
let lastThrow: { value: unknown; place: CellLine } | undefined;

export function stopCell(cell: number): void {
  stopped.add(cell);
}

/** Whether the running code was started by a cell that has been interrupted. */
export function isStopped(): boolean {
  return stopped.has(startingCell.getStore());
}

function haltIfStopped(): Promise<never> | undefined {
  return isStopped() ? new Promise(() => {}) : undefined;
}

function setGlobal(name: string, value: unknown): void {
  Reflect.defineProperty(globalThis, name, { value, writable: true, enumerable: true });
}

/** Resolves a path against the notebook, and leaves any other specifier to Deno. */
function locate(specifier: string): string {
  return /^\.{0,2}\//.test(specifier) ? new URL(specifier, NOTEBOOK_URL).href : specifier;
}

interface ImportBinding {
  local: string;
  /** Null for the whole module. */
  name: string | null;
  mayBeType?: boolean;
}

export const cellSupport = {
  begin(cell: number, variables: string[]): Promise<never> | undefined {
    startingCell.enterWith(cell);
    lastThrow = undefined;
    // `var` would only call the setter of a global such as `location`, or fail on one that is read-only.
    for (const name of variables) {
      if (!Object.getOwnPropertyDescriptor(globalThis, name)?.writable) setGlobal(name, undefined);
    }
    return haltIfStopped();
  },

  guard(awaited: unknown, cell: number, line: number): Promise<unknown> {
    return Promise.resolve(awaited).then((value) => haltIfStopped() ?? value, (error) => {
      if (!lastThrow || !Object.is(lastThrow.value, error)) lastThrow = { value: error, place: { cell, line } };
      return haltIfStopped() ?? Promise.reject(error);
    });
  },

  throwing(value: unknown, cell: number, line: number): unknown {
    lastThrow = { value, place: { cell, line } };
    return value;
  },

  bind(module: Record<string, unknown>, specifier: string, bindings: ImportBinding[]): void {
    for (const { local, name, mayBeType } of bindings) {
      if (name === null || name in module) setGlobal(local, name === null ? module : module[name]);
      else if (!mayBeType) throw new SyntaxError(`The module "${specifier}" has no export named "${name}"`);
    }
  },

  async show(value: unknown): Promise<void> {
    if (value === undefined) return;
    const data = await format(value);
    if (!isStopped()) send({ kind: "result", data });
  },

  locate,

  meta: {
    url: NOTEBOOK_URL,
    dirname: Deno.cwd(),
    main: true,
    resolve: (specifier: string): string => import.meta.resolve(locate(specifier)),
  },
};

/** Deno calls every cell `<anonymous>` in a stack, where V8 knows its name. */
export function nameCellsInStacks(): void {
  // The cell's frame must still be on the stack below those of a deep call.
  Error.stackTraceLimit = 100;
  Error.prepareStackTrace = (error, frames) => {
    const lines = frames.map((frame) => {
      const script = frame.getScriptNameOrSourceURL();
      return script?.startsWith(CELL_URL) ? String(frame).replace(/<anonymous>(?=:\d+:\d+\)?$)/, script) : frame;
    });
    return [Error.prototype.toString.call(error), ...lines].join("\n    at ");
  };
}

export function describeThrown(thrown: unknown, causes = MOST_CAUSES): Failure {
  const place = lastThrow && Object.is(lastThrow.value, thrown) ? lastThrow.place : undefined;
  try {
    if (!types.isNativeError(thrown) && !(thrown instanceof Error)) {
      return { name: "Error", message: typeof thrown === "string" ? thrown : inspectValue(thrown), frames: [], place };
    }
    const message = String(thrown.message);
    const stack = String(thrown.stack).replace(message, "");
    return {
      name: String(thrown.name),
      message,
      frames: stack.match(/(?<=^ {4})at .*/gm) ?? [],
      place,
      cause: thrown.cause !== undefined && causes > 0 ? describeThrown(thrown.cause, causes - 1) : undefined,
    };
  } catch {
    return { name: "Error", message: "a value was thrown that cannot be shown", frames: [], place };
  }
}
