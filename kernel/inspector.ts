/** The answer to `Runtime.evaluate`, in the DevTools protocol's terms. */
export interface Evaluation {
  result: { value?: unknown };
  exceptionDetails?: { text: string; lineNumber: number; exception?: { className?: string; description?: string } };
}

/** A client of V8's inspector. */
export class Inspector {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number, PromiseWithResolvers<never>>();
  readonly #listeners = new Map<string, (params: never) => void>();
  #lastId = 0;

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.onmessage = ({ data }) => {
      const { id, method, params, result, error } = JSON.parse(data);
      const call = this.#waiting.get(id);
      this.#listeners.get(method)?.(params as never);
      this.#waiting.delete(id);
      if (error) call?.reject(new Error(error.message));
      else call?.resolve(result as never);
    };
    // A process does not exit while an inspector is connected.
    this.on("NodeRuntime.waitingForDisconnect", () => socket.close());
  }

  static async connect(url: string): Promise<Inspector> {
    const socket = new WebSocket(url);
    const inspector = new Inspector(socket);
    await new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onerror = () => reject(new Error("cannot connect to its inspector"));
    });
    await inspector.call("NodeRuntime.notifyWhenWaitingForDisconnect", { enabled: true });
    return inspector;
  }

  /** Takes the place of any earlier listener to the event. */
  on<Params>(event: string, listener: (params: Params) => void): void {
    this.#listeners.set(event, listener);
  }

  /** Never settles if the process ends. */
  call<Result>(method: string, params: Record<string, unknown> = {}): Promise<Result> {
    const id = ++this.#lastId;
    const call = Promise.withResolvers<never>();
    this.#waiting.set(id, call);
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ id, method, params }));
    return call.promise;
  }

  /** The expression runs at once, even in the middle of other code, and the debugger cannot pause it. */
  evaluate(expression: string): Promise<Evaluation> {
    return this.call("Runtime.evaluate", { expression, returnByValue: true, disableBreaks: true });
  }
}
