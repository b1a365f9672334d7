import { scratch } from "./process.ts";

/** A headless Chromium with one tab, driven through its DevTools protocol on loopback. */
export async function openBrowser() {
  const profile = scratch();
  const child = new Deno.Command("chromium", {
    args: [
      "--headless",
      // CI runs as root, where the sandbox cannot start.
      "--no-sandbox",
      "--disable-gpu",
      "--disable-background-networking",
      "--disable-component-update",
      "--remote-debugging-port=0",
      `--user-data-dir=${profile.path}`,
      "about:blank",
    ],
    stdout: "null",
    stderr: "piped",
  }).spawn();
  const announced = Promise.withResolvers<string>();
  const drained = (async () => {
    let log = "";
    for await (const chunk of child.stderr.pipeThrough(new TextDecoderStream())) {
      const url = /DevTools listening on (\S+)\n/.exec(log += chunk)?.[1];
      if (url) announced.resolve(url);
    }
    announced.reject(new Error(`Chromium did not start:\n${log}`));
  })();

  const socket = new WebSocket(await announced.promise);
  await new Promise((resolve, reject) => Object.assign(socket, { onopen: resolve, onerror: reject }));
  const pending = new Map<number, PromiseWithResolvers<unknown>>();
  /** The addresses that the page asked for, and the errors that it threw or logged. */
  const requests: string[] = [];
  const errors: string[] = [];
  let loaded = Promise.withResolvers<void>();
  socket.onmessage = ({ data }) => {
    const { id, result, error, method, params } = JSON.parse(data);
    if (error) pending.get(id)?.reject(new Error(error.message));
    else pending.get(id)?.resolve(result);
    if (method === "Page.loadEventFired") loaded.resolve();
    if (method === "Network.requestWillBeSent") requests.push(params.request.url);
    if (method === "Runtime.exceptionThrown") errors.push(params.exceptionDetails.exception?.description);
    if (method === "Log.entryAdded" && params.entry.level === "error") errors.push(params.entry.text);
  };
  const call = <Result>(method: string, params: object, sessionId?: string) => {
    const id = pending.size + 1;
    const reply = Promise.withResolvers<unknown>();
    pending.set(id, reply);
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    return reply.promise as Promise<Result>;
  };
  const tab = await call<object>("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await call<{ sessionId: string }>("Target.attachToTarget", { ...tab, flatten: true });
  const send = <Result>(method: string, params: object = {}) => call<Result>(method, params, sessionId);
  for (const domain of ["Page", "Network", "Runtime", "Log"]) await send(`${domain}.enable`);

  return {
    requests,
    errors,
    send,
    async load(url: string) {
      loaded = Promise.withResolvers();
      await send("Page.navigate", { url });
      await loaded.promise;
    },
    async evaluate<Value>(expression: string): Promise<Value> {
      type Reply = { result: { value: Value; description?: string }; exceptionDetails?: object };
      const reply = await send<Reply>("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
      if (reply.exceptionDetails) throw new Error(reply.result.description);
      return reply.result.value;
    },
    async [Symbol.asyncDispose]() {
      const closed = new Promise((resolve) => socket.onclose = resolve);
      call("Browser.close", {});
      await Promise.all([closed, child.status, drained]);
      profile[Symbol.dispose]();
    },
  };
}
