import type { Inspector } from "./inspector.ts";
import { CELL_URL } from "./runtime_api.ts";

/** Whose code a frame runs. `other` is packages and imported files. */
export type Author = "cell" | "library" | "deno" | "other";

/** Where the evaluator was paused. */
export interface Pause {
  /** One for each frame, the innermost first. The kernel's own are left out. */
  authors: Author[];
  /** Whether the process lives on if the code is terminated here. */
  survivable: boolean;
}

interface Location {
  scriptId: string;
  lineNumber: number;
  columnNumber: number;
}

interface CallFrame {
  functionName: string;
  functionLocation?: Location;
  location: Location;
}

interface Script {
  scriptId: string;
  url: string;
  isModule?: boolean;
}

const LIBRARY_URL = import.meta.resolve("../lib/");
const RUNTIME_FOLDER_URL = import.meta.resolve("./runtime/");

/** V8's debugger. It slows WebAssembly and obeys `debugger` statements, so it is on only while it is needed. */
export class Debugger {
  readonly #inspector: Inspector;
  readonly #scripts = new Map<string, Script>();
  #paused = Promise.withResolvers<CallFrame[]>();

  private constructor(inspector: Inspector) {
    this.#inspector = inspector;
    inspector.on<Script>("Debugger.scriptParsed", (script) => this.#scripts.set(script.scriptId, script));
    inspector.on<{ callFrames: CallFrame[] }>("Debugger.paused", ({ callFrames }) => this.#paused.resolve(callFrames));
  }

  static async enable(inspector: Inspector): Promise<Debugger> {
    const enabled = new Debugger(inspector);
    await inspector.call("Debugger.enable");
    return enabled;
  }

  /** Settles when the code is paused, on request or at the end of a step. */
  get paused(): Promise<unknown> {
    return this.#paused.promise;
  }

  /** An idle process pauses when it next runs code. */
  async requestPause(): Promise<void> {
    await this.#inspector.call("Debugger.pause");
  }

  async examinePause(): Promise<Pause> {
    const frames = (await this.#paused.promise).filter((frame) => !this.#urlOf(frame).startsWith(RUNTIME_FOLDER_URL));
    return { authors: frames.map((frame) => this.#authorOf(frame)), survivable: await this.#isSurvivable(frames) };
  }

  async resume(how: "run" | "step out" | "terminate"): Promise<void> {
    this.#paused = Promise.withResolvers();
    if (how === "step out") await this.#inspector.call("Debugger.stepOut");
    else await this.#inspector.call("Debugger.resume", { terminateOnResume: how === "terminate" });
  }

  /** Paused code runs on. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.#inspector.call("Debugger.disable");
  }

  #urlOf({ location }: CallFrame): string {
    return this.#scripts.get(location.scriptId)?.url ?? "";
  }

  #authorOf(frame: CallFrame): Author {
    const url = this.#urlOf(frame);
    if (url.startsWith(CELL_URL)) return "cell";
    if (url.startsWith(LIBRARY_URL)) return "library";
    return /^(ext|node):/.test(url) ? "deno" : "other";
  }

  /** V8 ends a termination where the microtasks were started. Deno exits if one reaches its event loop or its loader. */
  async #isSurvivable(frames: CallFrame[]): Promise<boolean> {
    if (frames.some((frame) => this.#isTopOfModule(frame))) return false;
    const outermost = frames.findLastIndex((frame) => this.#authorOf(frame) !== "deno");
    const callers = frames.slice(outermost + 1);
    // The event loop enters JavaScript through functions that have names.
    if (!callers.at(-1)?.functionName) return true;
    for (const { location: { scriptId, lineNumber } } of callers) {
      const { scriptSource } = await this.#inspector.call<{ scriptSource: string }>(
        "Debugger.getScriptSource",
        { scriptId },
      );
      if (/^\s*op_run_microtasks\(/.test(scriptSource.split("\n")[lineNumber])) return true;
    }
    return false;
  }

  #isTopOfModule({ functionName, functionLocation: start }: CallFrame): boolean {
    if (functionName || start?.lineNumber !== 0 || start.columnNumber !== 0) return false;
    return this.#scripts.get(start.scriptId)?.isModule === true;
  }
}
