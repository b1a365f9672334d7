import assert from "node:assert/strict";
import { hotlens, run, scratch } from "../support/process.ts";
import { signedFrames, TestKernel, until } from "./client.ts";

const PAUSE = "await new Promise((resolve) => setTimeout(resolve, 20))";
/** (module (func (export "spin") (loop (br 0)))) */
const SPINNING_WASM = "AGFzbQEAAAABBAFgAAADAgEABwgBBHNwaW4AAAoJAQcAA0AMAAsL";

Deno.test("an interrupt keeps every variable, and stops", async (t) => {
  await using kernel = await TestKernel.start();
  await kernel.run(`let turns = 0; const go = () => console.log("go");
    async function poll() { for (;; turns++) try { ${PAUSE} } catch {} }`);
  const cells = {
    "a loop": "go(); for (;;) turns++",
    "a loop that catches": "go(); for (;;) try { for (;;); } catch {}",
    "a loop after input and output": "await Deno.stat('.'); go(); for (;;);",
    "a loop that prints": "for (;;) go()",
    "a loop of microtasks": "go(); for (;; turns++) await 0",
    "a loop that waits, from an earlier cell": "go(); await poll()",
    "a for-await loop": `import { setInterval as every } from "node:timers/promises";
      go(); for await (const _ of every(1)) turns++`,
    "a promise that never settles": "go(); await new Promise(() => {})",
    "a regular expression": "go(); /(a+)+$/.test('a'.repeat(60) + 'b')",
    "WebAssembly": `const { instance } = await WebAssembly.instantiate(Uint8Array.fromBase64("${SPINNING_WASM}"));
      go(); instance.exports.spin()`,
    "an interval's callback": "setInterval(() => { go(); for (;;); }); await new Promise(() => {})",
    "a loop after a tick of Node's": "await new Promise((resolve) => process.nextTick(resolve)); go(); for (;;);",
    "a microtask's callback": "queueMicrotask(() => { go(); for (;;); }); await new Promise(() => {})",
    "a callback that the library calls": "new Table([1]).filter(() => { go(); for (;;); })",
    "a recursion at the end of the stack": "go(); (function deeper() { try { deeper() } catch { deeper() } })()",
    "a prompt": "try { prompt('?') } finally { turns = NaN }",
  };
  for (const [name, code] of Object.entries(cells)) {
    await t.step(name, async () => {
      assert.equal((await kernel.runInterrupted(code)).reply.ename, "Interrupted");
      const { text, stdout } = await kernel.run(`const was = turns; ${PAUSE}; ${PAUSE}; turns === was`);
      assert.deepEqual([text, stdout], ["true", ""]);
    });
  }

  await t.step("the library's loading, which is left tidy", async () => {
    kernel.folder.file(
      "load.ts",
      `import { ProgressTask } from "${import.meta.resolve("../../lib/io/progress.ts")}";
      export async function load(onEnd: () => void) {
        using task = new ProgressTask("Loading", 2);
        try { for (;;) { task.update(1); ${PAUSE} } } finally { onEnd() }
      }`,
    );
    await kernel.runInterrupted(`import { load } from "./load.ts";
      const ended = Promise.withResolvers(); go(); await load(ended.resolve)`);
    const { reply, outputs } = await kernel.run("await ended.promise");
    assert.deepEqual([reply.status, outputs], ["ok", []]);
  });

  await t.step("no background work of another cell", async () => {
    await kernel.run("void poll()");
    await kernel.request("interrupt_request", {}, "control");
    await kernel.runInterrupted("go(); await new Promise(() => {})");
    assert.equal((await kernel.run(`const was = turns; while (turns === was) ${PAUSE}; "runs"`)).text, '"runs"');
  });
});

Deno.test("code that Deno cannot survive the end of is left to run, until a second interrupt", async () => {
  await using kernel = await TestKernel.start();
  kernel.folder.file(
    "slow.ts",
    `import { existsSync } from "node:fs"; console.log("go"); while (!existsSync("done"));`,
  );
  const interruptUntilTold = async (code: string) => {
    const id = await kernel.send("execute_request", { code, stop_on_error: false });
    await kernel.waitFor(id, ({ type }) => type === "stream");
    await kernel.request("interrupt_request", {}, "control");
    await kernel.waitFor(id, ({ content }) => content.text?.includes("interrupt again"));
    return id;
  };
  const importing = await interruptUntilTold(`const kept = 1; import "./slow.ts"`);
  kernel.folder.file("done", "");
  assert.equal((await kernel.outcome(importing)).reply.ename, "Interrupted");
  assert.equal((await kernel.run("kept")).text, "1");

  const ticking = await interruptUntilTold(`process.nextTick(() => { console.log("go"); for (;;); })`);
  await kernel.request("interrupt_request", {}, "control");
  assert.equal((await kernel.outcome(ticking)).reply.ename, "EvaluatorExit");
});

Deno.test("an evaluator that ends is reported, and a fresh one follows", async () => {
  await using kernel = await TestKernel.start();
  const { reply, stdout, stderr } = await kernel.run("const lost = 1; console.log('last words'); Deno.exit(3)");
  assert.deepEqual([reply.ename, stdout, stderr], ["EvaluatorExit", "last words\n", ""]);
  assert.match(reply.evalue, /status 3.*variables are lost/);
  assert.equal((await kernel.run("[typeof lost, typeof Table]")).text, '[ "undefined", "function" ]');

  const killed = await kernel.run("Deno.kill(Deno.pid, 'SIGKILL')");
  assert.match(killed.reply.evalue, /by SIGKILL/);
  assert.equal((await kernel.run("1 + 1")).text, "2");
});

Deno.test("a busy evaluator ends when its front is killed", async () => {
  await using kernel = await TestKernel.start();
  const id = await kernel.send("execute_request", { code: "console.log(String(Deno.pid)); for (;;);" });
  const pid = (await kernel.waitFor(id, ({ type }) => type === "stream")).content.text.trim();
  const isRunning = async () => /^[^Z]/.test((await run(["ps", "-o", "stat=", "-p", pid])).stdout.trim());
  assert.ok(await isRunning());
  kernel.process.kill("SIGKILL");
  await until("the evaluator to end", async () => !await isRunning());
});

Deno.test("forged, replayed, malformed and unknown messages do no harm", async () => {
  // The proxy is a port of our own that takes no request: the front must reach its evaluator directly.
  using proxy = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  await using kernel = await TestKernel.start({ HTTP_PROXY: `http://127.0.0.1:${proxy.addr.port}`, NO_PROXY: "" });
  await kernel.run("let runs = 0");
  const frames = await signedFrames("execute_request", { code: "runs++" });
  const changed = [frames.with(1, ""), frames.with(1, "0".repeat(64)), frames.with(5, '{"code":"runs += 10"}')];
  for (const sent of [...changed, frames, frames, frames.slice(0, 4), ["junk"]]) await kernel.sendFrames(sent);
  await kernel.send("no_such_request", {});
  await kernel.send("execute_request", []);
  await kernel.send("input_reply", { value: "unasked" }, "stdin");
  assert.equal((await kernel.run("runs")).text, "1");

  assert.equal((await kernel.request("shutdown_request", { restart: true }, "control")).restart, true);
  assert.equal((await kernel.process.status).code, 0);
});

Deno.test("a connection file that is wrong is named, with the reason", async () => {
  using folder = scratch();
  const { code, stderr } = await hotlens(["kernel", "start", folder.file("k.json", '{"ip": "127.0.0.1", "key": ""}')]);
  assert.equal(code, 1);
  assert.match(stderr, /k\.json: not a Jupyter connection file: "shell_port"/);
});
