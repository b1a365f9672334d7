/** A value in the inspected process, as the DevTools protocol refers to it. */
export interface RemoteObject {
  objectId?: string;
  value?: unknown;
  unserializableValue?: string;
}

/** The answer to `Runtime.evaluate` and its kin. */
export interface Evaluation {
  result: RemoteObject;
  exceptionDetails?: { text: string; lineNumber: number; exception?: RemoteObject };
}

/** A client of V8's inspector. */
export class Inspector {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number, PromiseWithResolvers<Evaluation>>();
  #lastId = 0;

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.onmessage = ({ data }) => {
      const { id, method, result, error } = JSON.parse(data);
      const call = this.#waiting.get(id);
      // A process does not exit while an inspector is connected.
      if (method === "NodeRuntime.waitingForDisconnect") socket.close();
      this.#waiting.delete(id);
      if (error) call?.reject(new Error(error.message));
      else call?.resolve(result);
    };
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

  /** Never settles if the evaluation is terminated or the process ends. */
  call(method: string, params: Record<string, unknown> = {}): Promise<Evaluation> {
    const id = ++this.#lastId;
    const call = Promise.withResolvers<Evaluation>();
    this.#waiting.set(id, call);
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ id, method, params }));
    return call.promise;
  }
}
