import assert from "node:assert/strict";
import { completeness } from "../../kernel/cell_syntax.ts";
import { encodeEvent, type EvaluatorEvent, EventDecoder } from "../../kernel/events.ts";
import { History } from "../../kernel/history.ts";
import { kernelspecFolder } from "../../kernel/kernelspec.ts";
import { fc } from "../support/fast_check.ts";

Deno.test("code is complete, incomplete or invalid", () => {
  const cases = {
    complete: ["", "1", "const a: number = 1", "await f()", "{ a: 1, b: 2 }", "import 'x'", "// note"],
    incomplete: ["f(", "function f() {\n", "const a =", "`a\nb", "/* a", "[1,\n", "interface A {", "a.", "if (a)"],
    invalid: ["1 +* 2", "f())", "'abc", "let let", "const a = 1; const a = 2;", "/a"],
  };
  for (const [status, codes] of Object.entries(cases)) {
    for (const code of codes) assert.equal(completeness(code).status, status, code);
  }
  assert.equal(completeness("if (a) {\n  for (;;) {").indent, "    ");
});

Deno.test("events and text come apart again, however the stream is cut", () => {
  const prompts = fc.string({ unit: "binary" }).chain((text) => fc.constantFrom(text, text.repeat(500)));
  const texts = fc.string({ unit: fc.constantFrom("a", "\n", "\x1e", "\0", "é") });
  fc.assert(fc.property(texts, prompts, texts, fc.integer({ min: 1, max: 5000 }), (before, prompt, between, size) => {
    const event: EvaluatorEvent = { kind: "input", prompt };
    const pieces = encodeEvent(event);
    const stream = before + pieces.join(between);
    const decoder = new EventDecoder("stdout");
    const events = [];
    for (let at = 0; at < stream.length; at += size) events.push(...decoder.decode(stream.slice(at, at + size)));
    assert.deepEqual(events.pop(), event);
    const text = events.map((event) => event.kind === "text" && event.text).join("");
    assert.equal(text, before + between.repeat(pieces.length - 1));
  }));
});

Deno.test("an event that was cut short does not spoil the next", () => {
  const [cut] = encodeEvent({ kind: "input", prompt: "x".repeat(10_000) });
  const events = new EventDecoder("stdout").decode(cut + encodeEvent({ kind: "reply", id: "1" })[0]);
  assert.deepEqual([...events], [{ kind: "reply", id: "1" }]);
});

Deno.test("the history gives its tail, a range or a search", () => {
  const history = new History();
  for (const input of ["f(1)", "g", "f(2)", "f(1)"]) history.add(input);
  const lines = (request: Record<string, unknown>) => history.query(request).map((entry) => (entry as number[])[1]);
  assert.deepEqual(lines({ hist_access_type: "tail", n: 2 }), [3, 4]);
  assert.deepEqual(lines({ hist_access_type: "tail", n: 0 }), []);
  assert.deepEqual(lines({ hist_access_type: "range", session: 0, start: 2, stop: 4 }), [2, 3]);
  assert.deepEqual(lines({ hist_access_type: "range", session: -1, start: 0 }), []);
  assert.deepEqual(lines({ hist_access_type: "search", pattern: "f(?)" }), [1, 3, 4]);
  assert.deepEqual(lines({ hist_access_type: "search", pattern: "f*", unique: true }), [3, 4]);
});

Deno.test("the kernelspec goes where jupyter_core looks on each system", () => {
  const folder = (os: typeof Deno.build.os, env: Record<string, string>) => kernelspecFolder(os, (name) => env[name]);
  assert.equal(folder("linux", { HOME: "/h" }), "/h/.local/share/jupyter/kernels/hotlens");
  assert.equal(folder("linux", { HOME: "/h", XDG_DATA_HOME: "/x" }), "/x/jupyter/kernels/hotlens");
  assert.equal(folder("darwin", { HOME: "/h", XDG_DATA_HOME: "/x" }), "/h/Library/Jupyter/kernels/hotlens");
  assert.equal(folder("windows", { APPDATA: "C:\\R" }), "C:\\R\\jupyter\\kernels\\hotlens");
  assert.equal(folder("windows", { USERPROFILE: "C:\\U" }), "C:\\U\\.jupyter\\data\\kernels\\hotlens");
  assert.equal(folder("darwin", { JUPYTER_DATA_DIR: "/j" }), "/j/kernels/hotlens");
  assert.throws(() => folder("linux", {}), /set JUPYTER_DATA_DIR/);
});
