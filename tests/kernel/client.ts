/** A small Jupyter client, written from the protocol's specification and sharing no code with the kernel. */
import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { Dealer, Subscriber } from "../../kernel/zeromq.ts";
import { HOTLENS, scratch } from "../support/process.ts";

export type Content = ReturnType<typeof JSON.parse>;
export interface Message {
  channel: string;
  type: string;
  parent: string | undefined;
  content: Content;
}

const KEY = "a key for tests";
const PATIENCE_MS = 60_000;
const hmacKey = await crypto.subtle.importKey("raw", Buffer.from(KEY), { name: "HMAC", hash: "SHA-256" }, false, [
  "sign",
]);

export async function signedFrames(type: string, content: object, id: string = crypto.randomUUID()) {
  const parts = [{ msg_id: id, msg_type: type, version: "5.3" }, {}, {}, content].map((part) => JSON.stringify(part));
  const signature = Buffer.from(await crypto.subtle.sign("HMAC", hmacKey, Buffer.from(parts.join(""))));
  return ["<IDS|MSG>", signature.toString("hex"), ...parts];
}

export async function until<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(2)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`waited in vain for ${what}`);
}

export class TestKernel {
  /** The kernel's working folder. Its sockets are files there, so that parallel tests cannot meet on a port. */
  readonly folder = scratch();
  readonly process: Deno.ChildProcess;
  readonly #received: Message[] = [];
  readonly #sockets = {
    shell: new Dealer({ routingId: "client", linger: 0, reconnectInterval: 10 }),
    control: new Dealer({ linger: 0, reconnectInterval: 10 }),
    stdin: new Dealer({ routingId: "client", linger: 0, reconnectInterval: 10 }),
    iopub: new Subscriber({ linger: 0, reconnectInterval: 10 }),
  };

  private constructor(env: Record<string, string>) {
    const ports = { shell_port: 1, control_port: 2, stdin_port: 3, iopub_port: 4, hb_port: 5 };
    const ip = this.folder.file("socket");
    const file = this.folder.file("connection.json", JSON.stringify({ transport: "ipc", ip, key: KEY, ...ports }));
    const [deno, ...args] = [...HOTLENS, "kernel", "start", file];
    this.process = new Deno.Command(deno, { args, env, cwd: this.folder.path, stdin: "null", stderr: "null" }).spawn();
    Object.values(this.#sockets).forEach((socket, i) => socket.connect(`ipc://${ip}-${i + 1}`));
    this.#sockets.iopub.subscribe();
  }

  static async start(env: Record<string, string> = {}) {
    const kernel = new TestKernel(env);
    // A subscriber misses what is published before it has joined.
    await until("the kernel to publish", async () => {
      await kernel.request("kernel_info_request", {});
      return kernel.#received.some(({ channel }) => channel === "iopub");
    });
    return kernel;
  }

  sendFrames(frames: string[], channel: "shell" | "control" | "stdin" = "shell") {
    return this.#sockets[channel].send(frames);
  }

  async send(type: string, content: object, channel?: "shell" | "control" | "stdin") {
    const id = crypto.randomUUID();
    await this.sendFrames(await signedFrames(type, content, id), channel);
    return id;
  }

  waitFor(id: string, test: (message: Message) => unknown) {
    return until(`a message: ${test}`, async () => {
      for (const [channel, socket] of Object.entries(this.#sockets)) {
        while (socket.readable) {
          const frames = (await socket.receive()).map(String);
          const at = frames.indexOf("<IDS|MSG>");
          const [header, parent, , content] = frames.slice(at + 2, at + 6).map((frame) => JSON.parse(frame));
          this.#received.push({ channel, type: header.msg_type, parent: parent.msg_id, content });
        }
      }
      return this.#received.find((message) => message.parent === id && test(message));
    });
  }

  async request(type: string, content: object, channel?: "shell" | "control") {
    return (await this.waitFor(await this.send(type, content, channel), isReply)).content;
  }

  /** Everything that a cell caused, once it has ended. */
  async outcome(id: string) {
    const reply = (await this.waitFor(id, isReply)).content;
    await this.waitFor(id, ({ content }) => content.execution_state === "idle");
    const messages = this.#received.filter(({ parent, channel }) => parent === id && channel === "iopub");
    const printed = (name: string) =>
      messages.filter(({ type, content }) => type === "stream" && content.name === name)
        .map(({ content }) => content.text).join("");
    const data = messages.find(({ type }) => type === "execute_result")?.content.data;
    return {
      reply,
      outputs: messages.filter(({ type }) => type !== "status" && type !== "execute_input"),
      stdout: printed("stdout"),
      stderr: printed("stderr"),
      data,
      text: data?.["text/plain"] as string | undefined,
    };
  }

  async run(code: string, options: object = {}) {
    return await this.outcome(await this.send("execute_request", { code, stop_on_error: false, ...options }));
  }

  /** Interrupts the cell once it has printed something. */
  async runInterrupted(code: string) {
    const id = await this.send("execute_request", { code, stop_on_error: false, allow_stdin: true });
    await this.waitFor(id, ({ type }) => type === "stream" || type === "input_request");
    await this.request("interrupt_request", {}, "control");
    return await this.outcome(id);
  }

  async [Symbol.asyncDispose]() {
    for (const socket of Object.values(this.#sockets)) socket.close();
    await this.process[Symbol.asyncDispose]();
    this.folder[Symbol.dispose]();
  }
}

function isReply({ type }: Message) {
  return type.endsWith("_reply");
}
