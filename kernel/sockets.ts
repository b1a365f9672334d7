import { setTimeout as sleep } from "node:timers/promises";
import { systemError } from "../lib/io/error.ts";
import { type Channel, CHANNELS, type Connection } from "./connection.ts";
import { Publisher, Router } from "./zeromq.ts";

export type IncomingChannel = Exclude<Channel, "iopub">;
const INCOMING: readonly IncomingChannel[] = ["control", "hb", "stdin", "shell"];

/** The pause between polls grows with the time since the last traffic, up to this many milliseconds. */
const LONGEST_PAUSE = 25;

/** The five channels of a kernel. */
export class Sockets {
  readonly #sockets: Record<IncomingChannel, Router> & { iopub: Publisher };
  #lastTraffic = performance.now();

  private constructor(ipv6: boolean) {
    // Without the first two, a burst of output throws or vanishes.
    const options = { sendTimeout: 0, sendHighWaterMark: 0, linger: 1000, ipv6 };
    const router = () => new Router({ ...options, handover: true });
    this.#sockets = {
      shell: router(),
      control: router(),
      stdin: router(),
      hb: router(),
      iopub: new Publisher(options),
    };
  }

  static async bind({ addresses }: Connection): Promise<Sockets> {
    const sockets = new Sockets(addresses.shell.startsWith("tcp://["));
    for (const channel of CHANNELS) {
      try {
        sockets.#sockets[channel].bindSync(addresses[channel]);
      } catch (error) {
        await sockets.close();
        throw systemError(error, "listen", addresses[channel]);
      }
    }
    return sockets;
  }

  /** Queues the frames at once, so messages leave in the order of the calls. */
  send(channel: Channel, frames: Uint8Array[]): void {
    const socket = this.#sockets[channel];
    this.#lastTraffic = performance.now();
    if (!socket.closed) socket.send(frames).catch((error) => console.error(`cannot send on ${channel}: ${error}`));
  }

  /**
   * Gives every message until the sockets are closed. It polls, because under Deno a waiting `receive` can miss the
   * first message of a new connection (denoland/deno#36317).
   */
  async *messages(): AsyncGenerator<[IncomingChannel, Uint8Array[]]> {
    while (!this.#sockets.shell.closed) {
      const channel = INCOMING.find((channel) => this.#sockets[channel].readable);
      if (channel) {
        if (channel !== "hb") this.#lastTraffic = performance.now();
        yield [channel, await this.#sockets[channel].receive()];
      } else {
        await sleep(Math.min(LONGEST_PAUSE, 1 + (performance.now() - this.#lastTraffic) / 50));
      }
    }
  }

  async close(): Promise<void> {
    for (const socket of Object.values(this.#sockets)) socket.close();
    // ZeroMQ's thread is still writing the last replies, and Deno.exit would not wait for it.
    await sleep(50);
  }
}
