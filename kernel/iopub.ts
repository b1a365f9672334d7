import type { StreamName } from "./events.ts";
import type { Fields, Outgoing } from "./wire.ts";

/** Jupyter's server drops output beyond 1,000 messages a second, so printed text is gathered for this long. */
const GATHER_MS = 30;

/** Broadcasts to every client, in order. */
export class Iopub {
  readonly #send: (message: Outgoing, parent: Fields) => void;
  #gathered: { name: StreamName; text: string; parent: Fields; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(send: (message: Outgoing, parent: Fields) => void) {
    this.#send = send;
  }

  publish(message: Outgoing, parent: Fields): void {
    this.flush();
    this.#send(message, parent);
  }

  print(name: StreamName, text: string, parent: Fields): void {
    if (this.#gathered?.name !== name || this.#gathered.parent !== parent) this.flush();
    this.#gathered ??= { name, text: "", parent, timer: setTimeout(() => this.flush(), GATHER_MS) };
    this.#gathered.text += text;
  }

  flush(): void {
    if (!this.#gathered) return;
    const { name, text, parent, timer } = this.#gathered;
    clearTimeout(timer);
    this.#gathered = undefined;
    this.#send({ type: "stream", content: { name, text } }, parent);
  }
}
