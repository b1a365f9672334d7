import { setTimeout as sleep } from "node:timers/promises";
import { type EvaluatorEvent, EventDecoder, type Failure, INTERRUPTED_INPUT, type StreamName } from "./events.ts";
import { type Evaluation, Inspector, type RemoteObject } from "./inspector.ts";
import { RUNTIME, type RuntimeRequests } from "./runtime_api.ts";
import { SESSION_FLAGS } from "./session_flags.ts";

export const RUNTIME_URL: string = import.meta.resolve("./runtime/main.ts");

/** How long an interrupted evaluator has to show that it is only waiting, before its code is terminated. */
const GRACE_MS = 100;
/** What Deno prints about the inspector. */
const INSPECTOR_NOTICE =
  /^(Debugger (listening on ws|session (started|ended))|Visit chrome:|Waiting for the debugger to).*\n/gm;

/** The evaluator's process has ended. */
export class EvaluatorExit extends Error {}

export class Interrupted extends Error {}

/**
 * The process that runs cells. It is apart from the sockets so that the kernel answers while a cell is busy, and is
 * driven through V8's inspector, which alone can stop a loop and leave the variables be.
 */
export class Evaluator {
  /** Settles when the process has ended, with the reason. */
  readonly exited: Promise<EvaluatorExit>;
  readonly #process: Deno.ChildProcess;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  readonly #onEvent: (event: EvaluatorEvent) => void;
  readonly #ready: Promise<Inspector>;
  /** Ends each wait that is under way. */
  readonly #waits = new Set<(reason: Error) => void>();
  readonly #flushes = { stdout: [] as (() => void)[], stderr: [] as (() => void)[] };
  readonly #inspectorUrl = Promise.withResolvers<string>();
  /** What the process wrote while it started; undefined once it is ready. */
  #startLog: string | undefined = "";
  #exit: EvaluatorExit | undefined;
  #wantsInput = false;
  #interruption: Promise<void> | undefined;

  constructor(onEvent: (event: EvaluatorEvent) => void) {
    this.#onEvent = onEvent;
    this.#process = new Deno.Command(Deno.execPath(), {
      // The inspector's address holds a secret id, which the second flag keeps off its HTTP listing.
      args: ["run", "--inspect=127.0.0.1:0", "--inspect-publish-uid=stderr", ...SESSION_FLAGS, RUNTIME_URL],
      env: { DENO_NO_UPDATE_CHECK: "1" },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    this.#stdin = this.#process.stdin.getWriter();
    this.#ready = this.#connect();
    this.#ready.catch((error) => {
      this.#startLog += `${error.message}\n`;
      this.kill();
    });
    this.exited = this.#watch(Promise.all([this.#read("stdout"), this.#read("stderr")]));
  }

  /** False while it starts, and for ever if it could not. */
  get started(): boolean {
    return this.#startLog === undefined;
  }

  /** Runs a compiled cell, and gives what it threw. Throws `Interrupted` or `EvaluatorExit`. */
  async run(script: string, cell: number): Promise<Failure | undefined> {
    try {
      await this.#interruption;
      const { exceptionDetails } = await this.#call("Runtime.evaluate", { expression: script, replMode: true });
      if (!exceptionDetails) return undefined;
      const failure = await this.#describe(exceptionDetails.exception ?? {});
      // A syntax error that only V8 finds has no stack.
      const uncompiled = failure.name === "SyntaxError" && failure.frames.length === 0 && !failure.place;
      return uncompiled ? { ...failure, place: { cell, line: exceptionDetails.lineNumber + 1 } } : failure;
    } finally {
      if (this.started && !this.#exit) await this.#flush();
    }
  }

  /** Calls a method of the runtime. Throws `Interrupted` or `EvaluatorExit`. */
  async ask<Method extends keyof RuntimeRequests>(
    method: Method,
    ...args: Parameters<RuntimeRequests[Method]>
  ): Promise<ReturnType<RuntimeRequests[Method]>> {
    // Code can be terminated only after the inspector's own call has returned, hence the microtask.
    const expression = `(async () => (await 0, ${RUNTIME}.${method}(...${JSON.stringify(args)})))()`;
    const evaluation = await this.#call("Runtime.evaluate", { expression, returnByValue: true });
    return resultOf(evaluation) as ReturnType<RuntimeRequests[Method]>;
  }

  /** Answers an `input` event. */
  answer(value: string | null): void {
    this.#sendInput(JSON.stringify(value));
  }

  /** Stops the cell with this id, and any other code that keeps the process busy. */
  interrupt(cell: number): void {
    this.#endWaits(new Interrupted());
    if (!this.started) return;
    this.#interruption ??= Promise.race([this.#stop(cell), this.exited]).then(() => this.#interruption = undefined);
  }

  kill(): void {
    try {
      this.#process.kill("SIGKILL");
    } catch {
      // It has ended already.
    }
  }

  async #describe({ objectId, value, unserializableValue }: RemoteObject): Promise<Failure> {
    const runtime = await this.#call("Runtime.evaluate", { expression: RUNTIME });
    const evaluation = await this.#call("Runtime.callFunctionOn", {
      objectId: runtime.result.objectId,
      functionDeclaration: "function (thrown) { return this.describe(thrown); }",
      arguments: [{ objectId, value, unserializableValue }],
      returnByValue: true,
    });
    return resultOf(evaluation) as Failure;
  }

  async #stop(cell: number): Promise<void> {
    const inspector = await this.#ready;
    // Termination can hit Deno's own event loop, which does not survive it, so it is kept for code that will not yield.
    for (;;) {
      const params = { expression: `${RUNTIME}.stop(${cell})`, awaitPromise: true };
      const turned = inspector.call("Runtime.evaluate", params).then(() => true, () => false);
      this.#sendInput(INTERRUPTED_INPUT);
      if (await Promise.race([turned, sleep(GRACE_MS, false)])) return;
      if (await Promise.race([turned, this.#terminate(inspector)])) return;
    }
  }

  #sendInput(line: string): void {
    if (!this.#wantsInput) return;
    this.#wantsInput = false;
    // A failure to write means that the process has ended, which `exited` reports.
    this.#stdin.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
  }

  async #terminate(inspector: Inspector): Promise<false> {
    await inspector.call("Runtime.terminateExecution").catch(() => {});
    return false;
  }

  async #connect(): Promise<Inspector> {
    // A process that fails to load would wait for a connected inspector to leave, so this waits for it to load.
    await this.#nextFlush();
    const inspector = await Inspector.connect(await this.#inspectorUrl.promise);
    // Deno announces the session on standard error, and that is not for the user to see.
    const announced = this.#nextFlush();
    await inspector.call("Runtime.evaluate", { expression: `${RUNTIME}.flush()` });
    await announced;
    const log = this.#log();
    this.#startLog = undefined;
    if (log) console.error(log);
    return inspector;
  }

  async #call(method: string, params: Record<string, unknown>): Promise<Evaluation> {
    const inspector = await this.#wait(this.#ready);
    return await this.#wait(inspector.call(method, { awaitPromise: true, objectGroup: "cell", ...params }));
  }

  /** Waits until all that the cell wrote has been passed on. */
  async #flush(): Promise<void> {
    await this.#interruption;
    const inspector = await this.#ready;
    const flushed = this.#nextFlush();
    inspector.call("Runtime.evaluate", { expression: `${RUNTIME}.flush()` }).catch(() => {});
    inspector.call("Runtime.releaseObjectGroup", { objectGroup: "cell" }).catch(() => {});
    await this.#wait(flushed);
  }

  #nextFlush(): Promise<unknown> {
    return Promise.all(Object.values(this.#flushes).map((queue) => new Promise<void>((done) => queue.push(done))));
  }

  /** Like the promise, unless an interrupt or the end of the process comes first. */
  #wait<T>(promise: Promise<T>): Promise<T> {
    if (this.#exit) return Promise.reject(this.#exit);
    const { promise: result, resolve, reject } = Promise.withResolvers<T>();
    this.#waits.add(reject);
    promise.then(resolve, reject);
    return result.finally(() => this.#waits.delete(reject));
  }

  #endWaits(reason: Error): void {
    for (const reject of this.#waits) reject(reason);
  }

  async #read(stream: StreamName): Promise<void> {
    const decoder = new EventDecoder(stream);
    for await (const chunk of this.#process[stream].pipeThrough(new TextDecoderStream())) {
      for (const event of decoder.decode(chunk)) {
        if (event.kind === "input") this.#wantsInput = true;
        if (event.kind === "flushed") this.#flushes[stream].shift()?.();
        else if (event.kind === "input" && this.#interruption) this.#sendInput(INTERRUPTED_INPUT);
        else if (event.kind === "text" && !this.started) this.#addToStartLog(event.text);
        else if (event.kind === "text" && stream === "stderr") this.#passOnErrorText(event.text);
        else this.#onEvent(event);
      }
    }
  }

  #passOnErrorText(written: string): void {
    const text = written.replace(INSPECTOR_NOTICE, "");
    if (text) this.#onEvent({ kind: "text", stream: "stderr", text });
  }

  #addToStartLog(text: string): void {
    this.#startLog += text;
    const url = /^Debugger listening on (ws:\S+)\r?\n/m.exec(this.#startLog!)?.[1];
    if (url) this.#inspectorUrl.resolve(url);
  }

  #log(): string {
    return (this.#startLog ?? "").replace(INSPECTOR_NOTICE, "").trim();
  }

  async #watch(outputEnded: Promise<unknown>): Promise<EvaluatorExit> {
    const { code, signal } = await this.#process.status;
    // A subprocess of a cell may hold the pipes open.
    await Promise.race([outputEnded, sleep(200)]);
    const how = signal ? `by ${signal}` : `with status ${code}`;
    this.#exit = new EvaluatorExit(
      this.started
        ? `The evaluator ended ${how}. A fresh one takes its place, and all variables are lost.`
        : `The evaluator could not start, and ended ${how}:\n${this.#log()}`,
    );
    this.#endWaits(this.#exit);
    return this.#exit;
  }
}

function resultOf({ result, exceptionDetails }: Evaluation): unknown {
  if (exceptionDetails) throw new Error(exceptionDetails.text);
  return result.value;
}
