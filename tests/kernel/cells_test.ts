import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import { demo } from "../support/process.ts";
import { type Content, TestKernel } from "./client.ts";

const traceback = (reply: Content) => stripVTControlCharacters(reply.traceback.join("\n"));

Deno.test("cells", async (t) => {
  await using kernel = await TestKernel.start();
  const valueOf = async (code: string) => {
    const { reply, text } = await kernel.run(code);
    assert.equal(reply.status, "ok", reply.evalue);
    return text;
  };

  await t.step("are TypeScript with top-level await, and show their last expression", async () => {
    const code =
      "interface P { x: number }\nenum E { A = 4 }\nconst p: P = { x: await Promise.resolve(3) };\np.x * E.A";
    assert.equal(await valueOf(code), "12");
    assert.equal(await valueOf("{ a: 1, p }"), "{ a: 1, p: { x: 3 } }");
    assert.equal(await valueOf("{ let inner = 1; }"), undefined);
    assert.equal(await valueOf("Promise.resolve('awaited') // a comment"), '"awaited"');
    assert.equal(await valueOf(""), undefined);
  });

  await t.step("may declare a name again, in any way", async () => {
    await valueOf("const a = 1; const seen = () => a;");
    assert.equal(await valueOf("let a; a"), undefined);
    assert.equal(await valueOf("class a { static n = 2 }\n[a.n, seen().n]"), "[ 2, 2 ]");
    assert.equal(await valueOf("export function a() { return 3 }\na()"), "3");
    assert.equal(await valueOf("export const { q: [a = 4], ...rest } = { q: [], r: 5 }; a + rest.r"), "9");
    await valueOf("import { sep as b } from 'node:path'");
    assert.equal(await valueOf("function b() { return 8 }\nb()"), "8");
    assert.equal(await valueOf("const location = 6, navigator = 7; location * navigator"), "42");
  });

  await t.step("cannot replace a global that the library needs, which would break every later cell", async () => {
    const cells = [
      "const JSON = 1",
      "class Map {}",
      "function Promise() {}",
      "let { a: URL } = {}",
      "import Set from 'npm:x'",
    ];
    for (const code of cells) assert.match((await kernel.run(code)).reply.evalue, /is a global that hotlens/, code);
    assert.equal(await valueOf("import { URL } from 'node:url'; ((Map) => Map)(new URL('a:b').protocol)"), '"a:"');
  });

  await t.step("are told when they hide a name of the API, and how to get it back", async () => {
    assert.match((await kernel.run("const toCsv = toCsv(new Table([]))")).stderr, /const \{ toCsv \} = hotlens/);
    const again = await kernel.run("const toCsv = toCsv(new Table([]))");
    assert.deepEqual([again.reply.ename, again.stderr], ["TypeError", ""]);
    assert.match(traceback(again.reply), /hotlens\.toCsv/);
    const restored = await kernel.run("const { toCsv } = hotlens; toCsv(new Table([{ a: 1 }])).split(/\\s+/, 2)");
    assert.deepEqual([restored.text, restored.stderr], ['[ "a", "1" ]', ""]);
  });

  await t.step("end with their own error or value, whenever garbage is collected", async () => {
    await valueOf(`import { setFlagsFromString } from "node:v8"; import { runInNewContext } from "node:vm";
      setFlagsFromString("--expose-gc"); const collect = runInNewContext("gc")`);
    const collectSoon = "void Promise.resolve().then(collect);";
    assert.equal((await kernel.run(`${collectSoon} [].lenght()`)).reply.ename, "TypeError");
    assert.equal(await valueOf(`${collectSoon} const last = 1`), undefined);
  });

  await t.step("print an error whole, whatever its text holds", async () => {
    const { stderr } = await kernel.run(`console.error(new Error("100%s of %o, %c%%"), 5); console.warn("%o", [1])`);
    assert.match(stderr, /^Error: 100%s of %o, %c%%\n.* 5\n\[ 1[, ]/s);
  });

  await t.step("cannot flood the notebook", async () => {
    const { stdout, stderr, text } = await kernel.run(`for (let i = 0; i < 120; i++)
      console.log(Array.from({ length: 1000 }, (_, j) => i * 1000 + j + 1).join("\\n")); "result"`);
    assert.match(stdout, /^1\n2\n.*\n100000\n119981\n.*\n120000\n$/s);
    assert.match(stderr, /Dropped 20,000 lines \(140,000 characters\)/);
    assert.equal(text, '"result"');
  });

  await t.step("have the API, and import from npm, Node and the notebook's folder", async () => {
    kernel.folder.file("my rules.ts", "export default 2; export const n: number = 5; export interface Rule {}");
    kernel.folder.file("data.json", '{ "k": 7 }');
    await valueOf(`import two, { n as five, Rule } from "./my rules.ts";
      import data from "./data.json" with { type: "json" };
      import * as path from "node:path";
      import { strToU8 } from "npm:fflate@0.8.4";
      import { Table as Imported } from "@hotlens/hotlens";`);
    const code = `[two * five * data.k, path.basename("a/b"), strToU8("é").length, Imported === Table]`;
    assert.equal(await valueOf(code), '[ 70, "b", 2, true ]');
    assert.equal(await valueOf(`(await import("./my rules.ts")).n`), "5");
    assert.match((await kernel.run(`import { m } from "./my rules.ts"`)).reply.evalue, /no export named "m"/);
  });

  await t.step("fail on whatever is thrown, at their own line and without our frames", async () => {
    const lastLines = {
      "null.x": "TypeError",
      "throw 3": "Error",
      "throw undefined": "Error",
      "throw { get stack() { throw 1 } }": "Error",
      "await Promise.reject(10n)": "Error",
      "await Deno.readFile('absent')": "NotFound",
      "new Table([]).top(-1)": "HotlensError",
      "({ [Deno.jupyter.$display]: () => 1 })": "TypeError",
      "let = = 1": "SyntaxError",
      "using held = null": "SyntaxError",
      "010": "SyntaxError",
      "namespace N { export const x = 1 }": "SyntaxError",
    };
    for (const [line, name] of Object.entries(lastLines)) {
      const { reply, outputs } = await kernel.run(`import {\n  sep,\n} from "node:path";\ntype T = 1;\n${line}`);
      assert.deepEqual([reply.status, reply.ename, outputs.at(-1)?.type], ["error", name, "error"], line);
      assert.deepEqual(reply.traceback.slice(1), [`  at In[${reply.execution_count}], line 5\n      ${line}`]);
    }
  });

  await t.step("show the line of an earlier cell, and an error's cause", async () => {
    const defined = await kernel.run("function fail() {\n  throw new Error('\\x1b[2J', { cause: 'why' });\n}");
    const { reply } = await kernel.run("fail()");
    assert.match(
      traceback(reply),
      new RegExp(`^Error: \\\\x1b\\[2J\n  at In\\[${defined.reply.execution_count}], line 2`),
    );
    assert.match(traceback(reply), /Caused by Error: why/);
  });

  await t.step("outlive a throw in a timer and an unhandled rejection, which are shown", async () => {
    const { reply, stderr } = await kernel.run(`setTimeout(() => { throw new Error("timer") });
      Promise.reject(new Error("rejection"));
      await new Promise((resolve) => setTimeout(resolve, 20))`);
    assert.equal(reply.status, "ok");
    assert.match(stderr, /timer\n {2}at In\[\d+], line 1/);
    assert.match(stderr, /rejection\n {2}at In\[\d+], line 2/);
  });

  await t.step("keep the order of their output, whoever writes it", async () => {
    const { outputs } = await kernel.run(`console.log("a"); console.error("b %d", 1, { c: 2 });
      new Deno.Command(Deno.execPath(), { args: ["eval", "console.log('d')"], stdout: "inherit" }).outputSync();
      await display("e")`);
    assert.deepEqual(outputs.map(({ content }) => content.text ?? content.data["text/plain"]), [
      "a\n",
      "b 1 { c: 2 }\n",
      "d\n",
      '"e"',
    ]);
  });

  await t.step("display through Jupyter.display, which may be asynchronous and large", async () => {
    const { data } = await kernel.run(
      `({ [Symbol.for("Jupyter.display")]: async () => ({ "text/html": "😀é\\udc80".repeat(1e5) }) })`,
    );
    assert.deepEqual(data, { "text/plain": "[text/html]", "text/html": "😀é\ufffd".repeat(1e5) });
    assert.equal((await kernel.run("Deno.jupyter.md`*${1 + 1}*`")).data["text/markdown"], "*2*");
    assert.equal((await kernel.run("Deno.jupyter.image(Uint8Array.of(71, 73, 70, 56))")).data["image/gif"], "R0lGOA==");
  });

  await t.step("show progress while synchronous work is still going on, and then clear it", async () => {
    const progress = import.meta.resolve("../../lib/io/progress.ts");
    const id = await kernel.send("execute_request", {
      code: `import { ProgressTask } from "${progress}";
        import { existsSync } from "node:fs";
        { using task = new ProgressTask("Reading x", 4); while (!existsSync("seen")) task.update(1); }`,
    });
    const { content: first } = await kernel.waitFor(id, ({ type }) => type === "display_data");
    assert.match(first.data["text/plain"], /25% Reading x/);
    kernel.folder.file("seen", "");
    const [, ...updates] = (await kernel.outcome(id)).outputs;
    assert.deepEqual(new Set(updates.map(({ type }) => type)), new Set(["update_display_data"]));
    assert.deepEqual(updates.at(-1)!.content, { ...first, data: { "text/plain": "" } });
  });

  await t.step("show the progress of diff()", async () => {
    const run = `await loadRun(...${JSON.stringify([demo("v1"), demo("v1.fdata")])})`;
    const id = await kernel.send("execute_request", {
      code: `const slow = { name: "slow", *match() { while (!existsSync("matched")) yield { before: [], after: [] } } };
        void diff(${run}, ${run}, { matchers: [byName(), slow] })`,
    });
    await kernel.waitFor(id, ({ content }) => /50% Matching functions/.test(content.data?.["text/plain"]));
    kernel.folder.file("matched", "");
    assert.equal((await kernel.outcome(id)).reply.status, "ok");
  });

  await t.step("get the later output of their timers, even after a silent request", async () => {
    const id = await kernel.send("execute_request", {
      code: "function later() { const i = setInterval(() => console.log('tick'), 5); return () => clearInterval(i) }",
    });
    await kernel.run("const stop = later()", { silent: true });
    await kernel.waitFor(id, ({ content }) => content.text?.startsWith("tick"));
    await kernel.run("stop()");
  });

  await t.step("get null from prompt() when the client takes no input", async () => {
    assert.equal((await kernel.run("prompt('?')", { allow_stdin: false })).text, "null");
  });

  await t.step("have help()", async () => {
    assert.match((await kernel.run("help()")).data["text/markdown"], /^- `Table`: An immutable list/m);
    assert.match((await kernel.run("help(new Table([]).top)")).text!, /^top\(count/);
    assert.match((await kernel.run("help(Table)")).text!, /Row>>; groupBy<Key>/);
  });
});

Deno.test("completion and inspection", async (t) => {
  await using kernel = await TestKernel.start();
  await kernel.run(`let calls = 0;
    const table = new Table([]), nest = { list: [{ alpha: 1, also: 2, "not a name": 3 }], call: () => calls++ };
    const d = { [Symbol.for("hotlens.complete")]: (method, prefix) => [method + ":" + prefix + '"'] };`);
  /** `|` marks the cursor. */
  const at = (marked: string) => ({ code: marked.replace("|", ""), cursor_pos: [...marked].indexOf("|") });
  const complete = (marked: string) => kernel.request("complete_request", at(marked));
  const inspect = async (marked: string) => (await kernel.request("inspect_request", at(marked))).data["text/plain"];

  await t.step("knows globals and properties, and counts in code points", async () => {
    const { matches, cursor_start, cursor_end } = await complete("'😀' + nest?.list[0].al| + 1");
    assert.deepEqual([matches, cursor_start, cursor_end], [["alpha", "also"], 20, 22]);
    assert.deepEqual((await complete("nes|")).matches, ["nest"]);
    assert.deepEqual((await complete("nest['list'][0].|")).matches, ["alpha", "also"]);
    for (const code of ["absent.x.|", "'nes|", "(1 + 2).nes|"]) assert.deepEqual((await complete(code)).matches, []);
  });

  await t.step("does not offer the members that are no part of the API", async () => {
    await kernel.run("const bare = Object.create(Diff.prototype)");
    assert.deepEqual((await complete("bare.func|")).matches, ["function", "functions"]);
  });

  await t.step("follows a documented call without making it", async () => {
    assert.deepEqual((await complete("table.filter((row) => f(row))\n  .sortB|")).matches, ["sortBy"]);
    await complete("nest.call().|");
    assert.equal((await kernel.run("calls")).text, "0");
  });

  await t.step("asks the receiver about a string argument, and escapes its answer", async () => {
    const { matches, cursor_start } = await complete('d.function("ns::f(i|")');
    assert.deepEqual([matches, cursor_start], [['function:ns::f(i\\"'], 12]);
    assert.deepEqual((await complete('table.top("|')).matches, []);
  });

  await t.step("documents the name at the cursor, or the call around it", async () => {
    assert.match(await inspect("new Ta|ble"), /^class Table<(out )?Row>.*An immutable list of plain rows/s);
    assert.match(await inspect("table.top(f(1), |"), /^top\(count/);
    assert.match(await inspect("let c: Column|"), /^interface Column/);
    assert.equal(await inspect("nest.list[0].also|"), "2");
    assert.equal(await inspect("absent|"), undefined);
  });
});
