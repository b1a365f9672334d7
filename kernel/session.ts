import { Buffer } from "node:buffer";
import { CellOutput } from "./cell_output.ts";
import { Evaluator, EvaluatorExit, Interrupted } from "./evaluator.ts";
import type { EvaluatorEvent, Failure, MimeBundle } from "./events.ts";
import { History } from "./history.ts";
import { type CellSource, type ErrorContent, errorContent } from "./traceback.ts";
import { type Fields, isFields, type Outgoing, type Request } from "./wire.ts";

/** The request that output belongs to. It stays until the next, so that a timer's output has a place. */
interface OutputOwner {
  request: Request;
  silent: boolean;
  running: boolean;
  output: CellOutput;
}

/** Sends a message to every client. */
export type Publish = (message: Outgoing, parent: Fields) => void;

/** The user's variables and cells: runs `execute_request`s, and publishes what they put out. */
export class Session {
  readonly history: History = new History();
  readonly #iopub: Publish;
  readonly #requestInput: (prompt: string, parent: Request) => void;
  readonly #cells: CellSource[] = [];
  #evaluator: Evaluator | undefined;
  #owner: OutputOwner | undefined;
  #onResult: ((data: MimeBundle) => void) | undefined;
  /** The end of an evaluator between cells, which the next cell is told of. */
  #unreportedExit: EvaluatorExit | undefined;
  #interrupted = false;
  #closed = false;

  constructor(iopub: Publish, requestInput: (prompt: string, parent: Request) => void) {
    this.#iopub = iopub;
    this.#requestInput = requestInput;
  }

  /** Starts one if there is none. */
  get evaluator(): Evaluator {
    return this.#evaluator ?? this.#startEvaluator();
  }

  /** Starts the evaluator and loads the compiler, ahead of the first cell, which reports any failure. */
  warmUp(): void {
    if (!this.#evaluator && !this.#closed) this.#startEvaluator();
    import("./compile_cell.ts").catch(() => {});
  }

  /** Gives the content of the `execute_reply`. */
  async execute(request: Request): Promise<Fields> {
    const { code, silent, store_history, user_expressions } = request.content;
    const source = String(code ?? "");
    const stored = !silent && store_history !== false;
    if (stored) this.history.add(source);
    const execution_count = this.history.count;
    const output = new CellOutput((message) => silent || this.#iopub(message, request.header));
    const owner: OutputOwner = { request, silent: Boolean(silent), running: true, output };
    const previousOwner = this.#owner;
    previousOwner?.output.finish();
    this.#owner = owner;
    this.#interrupted = false;
    this.#publish("execute_input", { code: source, execution_count });
    if (this.#unreportedExit && !silent) {
      this.#onEvent({ kind: "text", stream: "stderr", text: `${this.#unreportedExit.message}\n` });
      this.#unreportedExit = undefined;
    }
    try {
      const error = await this.#run({ label: stored ? `In[${execution_count}]` : "this cell", source }, (data) => {
        if (stored) this.history.setOutput(String(data["text/plain"] ?? ""));
        this.#publish("execute_result", { data, metadata: {}, execution_count });
      });
      if (error) {
        this.#publish("error", error);
        return { status: "error", execution_count, ...error };
      }
      return { status: "ok", execution_count, payload: [], user_expressions: await this.#evaluate(user_expressions) };
    } finally {
      output.finish();
      owner.running = false;
      if (silent) this.#owner = previousOwner;
    }
  }

  interrupt(): void {
    this.#interrupted = true;
    this.#evaluator?.interrupt(this.#owner?.running ? this.#cells.length - 1 : -1);
  }

  answerInput(value: string): void {
    this.#evaluator?.answer(value);
  }

  close(): void {
    this.#closed = true;
    this.#evaluator?.kill();
  }

  async #evaluate(expressions: unknown): Promise<Fields> {
    const results: [string, Fields][] = [];
    for (const [name, source] of Object.entries(isFields(expressions) ? expressions : {})) {
      let data: MimeBundle = { "text/plain": "undefined" };
      const error = await this.#run({ label: name, source: String(source) }, (result) => data = result);
      results.push([name, error ? { status: "error", ...error } : { status: "ok", data, metadata: {} }]);
    }
    return Object.fromEntries(results);
  }

  async #run(cell: CellSource, onResult: (data: MimeBundle) => void): Promise<ErrorContent | undefined> {
    const id = this.#cells.push(cell) - 1;
    const [{ compileCell }, { CellSyntaxError }] = await Promise.all([
      import("./compile_cell.ts"),
      import("./cell_syntax.ts"),
    ]);
    let failure: Failure | undefined;
    this.#onResult = onResult;
    try {
      if (this.#interrupted) throw new Interrupted();
      failure = await this.evaluator.run(compileCell(cell.source, id), id);
    } catch (error) {
      failure = { name: "KernelError", message: (error as Error).message, frames: [] };
      if (error instanceof CellSyntaxError) {
        failure = { ...failure, name: "SyntaxError", place: { cell: id, line: error.line } };
      } else if (error instanceof Interrupted) {
        failure = { ...failure, name: "Interrupted", message: "The cell was stopped. All variables are kept." };
      } else if (error instanceof EvaluatorExit) {
        failure = { ...failure, name: "EvaluatorExit" };
        this.#unreportedExit = undefined;
      }
    }
    this.#onResult = undefined;
    return failure && errorContent(failure, this.#cells);
  }

  #startEvaluator(): Evaluator {
    const evaluator = this.#evaluator = new Evaluator((event) => this.#onEvent(event));
    evaluator.exited.then((exit) => {
      this.#evaluator = undefined;
      // One that could not start is tried again only when it is needed.
      if (this.#closed || !evaluator.started) return;
      if (!this.#owner?.running) this.#unreportedExit = exit;
      this.#startEvaluator();
    });
    return evaluator;
  }

  #onEvent(event: EvaluatorEvent): void {
    const owner = this.#owner;
    switch (event.kind) {
      case "text":
        return owner?.output.print(event.stream, event.text);
      case "result":
        return this.#onResult?.(event.data);
      case "broadcast": {
        const buffers = event.buffers?.map((buffer) => Buffer.from(buffer, "base64"));
        return owner?.output.broadcast({ type: event.type, content: event.content, metadata: event.metadata, buffers });
      }
      case "uncaught": {
        // An `error` message would make clients take a cell that succeeded for one that failed.
        const text = `Uncaught ${errorContent(event.failure, this.#cells).traceback.join("\n")}\n`;
        return this.#onEvent({ kind: "text", stream: "stderr", text });
      }
      case "input":
        // Text that was printed before a question should be seen before it.
        owner?.output.flush();
        if (owner?.running && owner.request.content.allow_stdin) this.#requestInput(event.prompt, owner.request);
        else this.#evaluator?.answer(null);
    }
  }

  /** For what is never dropped or delayed. It follows all that the cell has put out so far. */
  #publish(type: string, content: Fields): void {
    if (!this.#owner || this.#owner.silent) return;
    this.#owner.output.finish();
    this.#iopub({ type, content }, this.#owner.request.header);
  }
}
