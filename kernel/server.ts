import { setTimeout as sleep } from "node:timers/promises";
import { HotlensError } from "../lib/io/error.ts";
import { VERSION } from "../lib/io/version.ts";
import type { Connection } from "./connection.ts";
import { type Publish, Session } from "./session.ts";
import { type IncomingChannel, Sockets } from "./sockets.ts";
import { type Fields, PROTOCOL_VERSION, type Request, Wire } from "./wire.ts";

const KERNEL_INFO = {
  protocol_version: PROTOCOL_VERSION,
  implementation: "hotlens",
  implementation_version: VERSION,
  language_info: {
    name: "typescript",
    version: Deno.version.typescript,
    mimetype: "text/x.typescript",
    file_extension: ".ts",
    pygments_lexer: "typescript",
    codemirror_mode: "typescript",
  },
  banner: `hotlens ${VERSION} on Deno ${Deno.version.deno}. The API is loaded: help() lists it.`,
  help_links: [],
  debugger: false,
};

/** "Run all" sends every cell at once. After a failure, those still on their way get this long to arrive. */
const IN_FLIGHT_MS = 40;

/** Serves Jupyter's messaging protocol until a client, a signal or the end of Jupyter shuts the kernel down. */
export async function serveKernel(connection: Connection): Promise<void> {
  // The inspector is on this machine, whatever proxy the environment names.
  const noProxy = Deno.env.get("NO_PROXY") ?? Deno.env.get("no_proxy");
  Deno.env.set("NO_PROXY", noProxy ? `${noProxy},127.0.0.1` : "127.0.0.1");

  const server = new Server(await Sockets.bind(connection), new Wire(connection));
  const parent = Deno.ppid;
  Deno.addSignalListener("SIGINT", () => server.interrupt());
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGTERM", () => server.close());
  // Jupyter sets this variable unless the kernel is meant to outlive it.
  if (Deno.env.has("JPY_PARENT_PID")) setInterval(() => Deno.ppid !== parent && server.close(), 1000);
  await server.serve();
}

class Server {
  readonly #sockets: Sockets;
  readonly #wire: Wire;
  readonly #iopub: Publish;
  readonly #session: Session;
  /** Shell requests are answered one after another; control requests never wait for them. */
  #shellQueue = Promise.resolve();
  /** Cells that have not begun. A failure empties it, and so aborts them. */
  readonly #waitingCells = new Set<Request>();
  #closed: Promise<void> | undefined;

  constructor(sockets: Sockets, wire: Wire) {
    this.#sockets = sockets;
    this.#wire = wire;
    this.#iopub = (message, parent) =>
      sockets.send("iopub", wire.encode([new TextEncoder().encode(message.type)], message, parent));
    this.#session = new Session(
      this.#iopub,
      (prompt, parent) => this.#send("stdin", "input_request", { prompt, password: false }, parent),
    );
  }

  async serve(): Promise<void> {
    this.#status("starting", {});
    try {
      for await (const [channel, frames] of this.#sockets.messages()) this.#receive(channel, frames);
    } finally {
      await this.close();
    }
  }

  interrupt(): void {
    this.#session.interrupt();
  }

  close(): Promise<void> {
    this.#session.close();
    return this.#closed ??= this.#sockets.close();
  }

  #receive(channel: IncomingChannel, frames: Uint8Array[]): void {
    if (channel === "hb") return this.#sockets.send("hb", frames);
    let request: Request;
    try {
      request = this.#wire.decode(frames);
    } catch (error) {
      if (!(error instanceof HotlensError)) throw error;
      return console.error(`hotlens kernel: dropped a message on the ${channel} channel: ${error.message}`);
    }
    if (channel === "stdin") {
      if (request.type === "input_reply") this.#session.answerInput(String(request.content.value ?? ""));
    } else if (channel === "control" && request.type !== "execute_request") {
      this.#handle(channel, request);
    } else {
      if (request.type === "execute_request") this.#waitingCells.add(request);
      this.#shellQueue = this.#shellQueue.then(() => this.#handle(channel, request));
    }
  }

  async #handle(channel: IncomingChannel, request: Request): Promise<void> {
    if (this.#closed) return;
    this.#status("busy", request.header);
    const reply = await this.#answer(request).catch((error: Error) => (
      { status: "error", ename: "KernelError", evalue: error.message, traceback: [] }
    ));
    if (reply) this.#send(channel, request.type.replace(/_request$/, "_reply"), { status: "ok", ...reply }, request);
    this.#status("idle", request.header);
    // Clients ask this first, and wait for it: all that is slow to load comes after the answer.
    if (request.type === "kernel_info_request") this.#session.warmUp();
    if (request.type === "shutdown_request") await this.close();
  }

  /** The content of the reply, if the message has one. */
  async #answer(request: Request): Promise<Fields | undefined> {
    const { content } = request;
    switch (request.type) {
      case "kernel_info_request":
        return KERNEL_INFO;
      case "execute_request":
        return await this.#execute(request);
      case "complete_request": {
        const { code, cursor } = codeAndCursor(content);
        const { start, matches } = await this.#session.evaluator.ask("complete", code, cursor);
        const [cursor_start, cursor_end] = [start, cursor].map((offset) => [...code.slice(0, offset)].length);
        return { matches, cursor_start, cursor_end, metadata: {} };
      }
      case "inspect_request": {
        const { code, cursor } = codeAndCursor(content);
        const data = await this.#session.evaluator.ask("inspect", code, cursor);
        return { found: data !== undefined, data: data ?? {}, metadata: {} };
      }
      case "is_complete_request":
        return (await import("./cell_syntax.ts")).completeness(String(content.code ?? ""));
      case "history_request":
        return { history: this.#session.history.query(content) };
      case "comm_info_request":
        return { comms: {} };
      case "comm_open":
        // The protocol's answer to a target that the kernel does not know.
        this.#iopub({ type: "comm_close", content: { comm_id: content.comm_id, data: {} } }, request.header);
        return undefined;
      case "interrupt_request":
        this.interrupt();
        return {};
      case "shutdown_request":
        return { restart: Boolean(content.restart) };
      default:
        return undefined;
    }
  }

  async #execute(request: Request): Promise<Fields> {
    if (!this.#waitingCells.delete(request)) return { status: "aborted", execution_count: this.#session.history.count };
    const reply = await this.#session.execute(request);
    if (reply.status === "error" && request.content.stop_on_error !== false && !request.content.silent) {
      await sleep(IN_FLIGHT_MS);
      this.#waitingCells.clear();
    }
    return reply;
  }

  #send(channel: IncomingChannel, type: string, content: Fields, parent: Request): void {
    this.#sockets.send(channel, this.#wire.encode(parent.identities, { type, content }, parent.header));
  }

  #status(state: "starting" | "busy" | "idle", parent: Fields): void {
    this.#iopub({ type: "status", content: { execution_state: state } }, parent);
  }
}

/** Jupyter counts code points, and JavaScript UTF-16 units. */
function codeAndCursor(content: Fields): { code: string; cursor: number } {
  const code = String(content.code ?? "");
  return { code, cursor: [...code].slice(0, Number(content.cursor_pos ?? Infinity)).join("").length };
}
