import { setTimeout as sleep } from "node:timers/promises";
import { type EvaluatorEvent, EventDecoder, type Failure, INTERRUPTED_INPUT, type StreamName } from "./events.ts";
import { type Evaluation, Inspector } from "./inspector.ts";
import { stopBusyCode } from "./interruption.ts";
import { LOADED, RUNTIME, type RuntimeRequests } from "./runtime_api.ts";
import { SESSION_FLAGS } from "./session_flags.ts";

export const RUNTIME_URL: string = import.meta.resolve("./runtime/main.ts");

const STUCK_NOTICE = "This code cannot be stopped without losing all variables: it is the top level of an imported " +
  "file, or a callback of Node's. Wait for it to end, or interrupt again to lose them.\n";
/** What Deno prints about the inspector. */
const INSPECTOR_NOTICE =
  /^(Debugger (listening on ws|session (started|ended))|Visit chrome:|Waiting for the debugger to).*\n/gm;

/** The evaluator's process has ended. */
export class EvaluatorExit extends Error {}

export class Interrupted extends Error {}

/** A request to the runtime, which has ended once its reply has come on both streams. */
interface OpenRequest extends PromiseWithResolvers<unknown> {
  awaited: Set<StreamName>;
  value?: unknown;
}

/**
 * The process that runs cells. It is apart from the sockets so that the kernel answers while a cell is busy, and is
 * driven through V8's inspector, which alone can stop a loop and leave the variables be. Replies come among
 * its output: the inspector holds a promise only weakly, and so may lose what it was asked to await.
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
  readonly #requests = new Map<string, OpenRequest>();
  readonly #inspectorUrl = Promise.withResolvers<string>();
  /** What the process wrote while it started; undefined once it is ready. */
  #startLog: string | undefined = "";
  #exit: EvaluatorExit | undefined;
  #wantsInput = false;
  #interruption: Promise<unknown> | undefined;
  /** Whether the user has been told that only the end of the process can stop its code. */
  #stuck = false;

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
    const inspector = await this.#available();
    const ended = this.#reply(String(cell)) as Promise<Failure | undefined>;
    // A script that has begun catches what it throws, so this tells only of one that V8 refuses.
    const refused = inspector.call<Evaluation>("Runtime.evaluate", { expression: script, replMode: true })
      .then(({ exceptionDetails }) => exceptionDetails ? refusal(exceptionDetails, cell) : ended, () => ended);
    try {
      return await this.#wait(Promise.race([ended, refused]));
    } catch (error) {
      // An interrupted cell has not ended until its code has stopped.
      await this.#interruption;
      throw this.#exit ?? error;
    } finally {
      this.#requests.delete(String(cell));
    }
  }

  /** Calls a method of the runtime. Throws `Interrupted` or `EvaluatorExit`. */
  async ask<Method extends keyof RuntimeRequests>(
    method: Method,
    ...args: Parameters<RuntimeRequests[Method]>
  ): Promise<ReturnType<RuntimeRequests[Method]>> {
    const reply = await this.#wait(this.#request(await this.#available(), method, args));
    return reply as ReturnType<RuntimeRequests[Method]>;
  }

  /** Answers an `input` event. */
  answer(value: string | null): void {
    this.#sendInput(JSON.stringify(value));
  }

  /** Stops the cell with this id, and any other code that keeps the process busy. */
  interrupt(cell: number): void {
    this.#endWaits(new Interrupted());
    if (!this.started) return;
    if (this.#stuck) this.kill();
    this.#interruption ??= Promise.race([this.#stop(cell), this.exited]).then(() => {
      this.#interruption = undefined;
      this.#stuck = false;
    });
  }

  kill(): void {
    try {
      this.#process.kill("SIGKILL");
    } catch {
      // It has ended already.
    }
  }

  async #stop(cell: number): Promise<void> {
    const inspector = await this.#ready;
    this.#sendInput(INTERRUPTED_INPUT);
    try {
      await inspector.evaluate(`${RUNTIME}.stop(${cell})`);
      await stopBusyCode({
        inspector,
        nextTurn: () => this.#request(inspector, "settle", []),
        onStuck: () => {
          if (!this.#stuck) this.#onEvent({ kind: "text", stream: "stderr", text: STUCK_NOTICE });
          this.#stuck = true;
        },
      });
    } catch (error) {
      this.#onEvent({ kind: "text", stream: "stderr", text: `The interrupt failed: ${(error as Error).message}\n` });
    }
  }

  #sendInput(line: string): void {
    if (!this.#wantsInput) return;
    this.#wantsInput = false;
    // A failure to write means that the process has ended, which `exited` reports.
    this.#stdin.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
  }

  async #connect(): Promise<Inspector> {
    // A process that fails to load would wait for a connected inspector to leave, so this waits for it to load.
    await this.#reply(LOADED);
    const inspector = await Inspector.connect(await this.#inspectorUrl.promise);
    // Deno announces the session on standard error, and that is not for the user to see.
    await this.#request(inspector, "settle", []);
    const log = this.#log();
    this.#startLog = undefined;
    if (log) console.error(log);
    return inspector;
  }

  /** The inspector, once the process has started and no interrupt is under way. */
  #available(): Promise<Inspector> {
    return this.#wait(Promise.resolve(this.#interruption).then(() => this.#ready));
  }

  #request(inspector: Inspector, method: keyof RuntimeRequests, args: unknown[]): Promise<unknown> {
    const id = crypto.randomUUID();
    const reply = this.#reply(id);
    // It fails only if a termination strikes it, after which the request is made again.
    inspector.evaluate(`${RUNTIME}.request(...${JSON.stringify([id, method, args])})`).catch(() => {});
    return reply;
  }

  #reply(id: string): Promise<unknown> {
    const request = { ...Promise.withResolvers(), awaited: new Set<StreamName>(["stdout", "stderr"]) };
    this.#requests.set(id, request);
    return request.promise;
  }

  #onReply({ id, value, error }: Extract<EvaluatorEvent, { kind: "reply" }>, stream: StreamName): void {
    const request = this.#requests.get(id);
    if (!request) return;
    if (error !== undefined) request.reject(new Error(error));
    request.value ??= value;
    request.awaited.delete(stream);
    if (request.awaited.size > 0) return;
    this.#requests.delete(id);
    request.resolve(request.value);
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
        if (event.kind === "reply") this.#onReply(event, stream);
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

/** A syntax error that only V8 finds, or a declaration that clashes with a global. */
function refusal({ text, lineNumber, exception }: NonNullable<Evaluation["exceptionDetails"]>, cell: number): Failure {
  const [, name = "Error", message = text] = /^(\w+): (.*)/.exec(exception?.description ?? "") ?? [];
  return { name, message, frames: [], place: { cell, line: lineNumber + 1 } };
}
