import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { diff, loadRun, toDot, toHtml, toSvg } from "../../mod.ts";
import { openBrowser } from "../support/browser.ts";
import { installedKernel } from "../support/jupyter.ts";
import { corpus } from "../support/peers.ts";
import { demo, HOTLENS, inRepository, mustRun, scratch } from "../support/process.ts";
import { demoDiff, HOSTILE_NAME, hostileDiff } from "../view/demo.ts";

interface Output {
  data?: Record<string, string>;
  text?: string;
}

/** A table answers a click or a key as soon as the promises that are due have run. */
const SETTLED = "new Promise((resolve) => setTimeout(resolve))";

type Jupyter = Awaited<ReturnType<typeof installedKernel>>;

/** Every output of a notebook, in one form. A cell that fails makes this fail. */
async function runNotebook(jupyter: Jupyter, path: string, kernel = "hotlens") {
  const { stdout } = await jupyter.python(inRepository("tests/peers/run_notebook.py"), path, kernel);
  const outputs = (JSON.parse(stdout) as Output[][]).flat();
  return (type: string) => outputs.map(({ data, text }) => data?.[type] ?? text ?? "").join("\n");
}

Deno.test("the example notebooks run, and find what they set out to", async () => {
  using jupyter = await installedKernel();
  Object.assign(jupyter.options.env, { TMPDIR: jupyter.path });
  const regression = await runNotebook(jupyter, inRepository("examples/notebooks/find-a-regression.ipynb"));
  assert.match(regression("text/plain"), /vm\.cpp:28.*kStackSize/);
  assert.match(regression("text/html"), /<svg.*before: v1.*after: v2/s);
  assert.match(regression("text/plain"), /b\d+ \(focus\) changed \+5,700,000/);
  const recorded = await runNotebook(jupyter, inRepository("examples/notebooks/record-two-commands.ipynb"));
  assert.match(recorded("text/html"), /Flame graph.*<svg.*run_vm.*class="halo"/s);
  const matcher = await runNotebook(jupyter, inRepository("examples/notebooks/matcher-and-report.ipynb"));
  assert.match(matcher("text/plain"), /_ZN4util8checksumEPKvm +_ZN9integrity8checksumEPKvm +ignoring-scopes +0/);
});

Deno.test("our values display in Deno's own kernel as they do in ours", async () => {
  using jupyter = await installedKernel();
  // `deno jupyter --install` ignores JUPYTER_DATA_DIR, and would write to the user's own folder.
  const spec = `${jupyter.options.env.JUPYTER_DATA_DIR}/kernels/deno`;
  const argv = [Deno.execPath(), "jupyter", "--kernel", "--conn", "{connection_file}"];
  Deno.mkdirSync(spec);
  Deno.writeTextFileSync(`${spec}/kernel.json`, JSON.stringify({ argv, display_name: "Deno", language: "typescript" }));
  const load = `import * as hotlens from ${JSON.stringify(pathToFileURL(inRepository("mod.ts")))};
    const run = await hotlens.loadRun(${JSON.stringify(demo("v1"))}, ${JSON.stringify(demo("v1.fdata"))});`;
  const values = ["run.functions()", 'run.function("run_vm")'];
  const runCells = (kernel: string, sources: string[]) => {
    const cells = sources.map((source) => ({
      cell_type: "code",
      source,
      metadata: {},
      outputs: [],
      execution_count: null,
    }));
    const notebook = JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 });
    return runNotebook(jupyter, jupyter.file(`${kernel}.ipynb`, notebook), kernel);
  };

  // On a busy machine Deno's kernel loses some outputs, so what it would send goes to a file.
  await runCells("deno", [
    load,
    `const shown = await Promise.all([${values}].map(Deno.jupyter.format));
     Deno.writeTextFileSync("shown.json", JSON.stringify(shown));`,
  ]);
  const stock: Record<string, string>[] = JSON.parse(Deno.readTextFileSync(jupyter.file("shown.json")));
  const ours = await runCells("hotlens", [load, ...values]);
  assert.match(ours("text/html"), /<table.*run_vm.*<svg/s);
  for (const type of ["text/html", "text/plain"]) {
    assert.equal(stock.map((shown) => shown[type]).join("\n"), ours(type));
  }
});

Deno.test("in Chromium", async (test) => {
  using folder = scratch();
  await using browser = await openBrowser();
  const open = (name: string, content?: string) => browser.load(pathToFileURL(folder.file(name, content)).href);

  await test.step("the page needs nothing else, and its tables sort and search", async () => {
    const profiles = ["--before-profile", demo("v1.fdata"), "--after-profile", demo("v2.fdata")];
    await mustRun([
      ...HOTLENS,
      "diff",
      demo("v1"),
      demo("v2"),
      ...profiles,
      "--format=html",
      "-o",
      folder.file("d.html"),
    ]);
    await open("d.html");
    assert.deepEqual(browser.requests.filter((url) => !/^data:|\/d\.html$/.test(url)), []);
    assert.ok(await browser.evaluate<number>("document.querySelectorAll('svg').length") >= 3);

    await browser.evaluate(`
      const table = [...document.querySelectorAll("main table")].find((table) => table.innerText.includes("@PLT"));
      const headings = [...table.tHead.rows[0].cells], at = (label) => headings.findIndex((th) => th.innerText === label);
      const shown = (label) => [...table.tBodies[0].rows].filter((row) => row.offsetHeight).map((row) => row.cells[at(label)].innerText);
    `);
    const sortedBy = (label: string) =>
      browser.evaluate<string[]>(`headings[at("${label}")].click(); ${SETTLED}.then(() => shown("function"))`);
    assert.deepEqual((await sortedBy("before")).slice(0, 3).map(bare), [
      "run_vm",
      "integrity::checksum",
      "generate_orders",
    ]);
    assert.deepEqual((await sortedBy("before")).slice(0, 2).map(bare).sort(), ["count_suspicious", "slot_of"]);
    assert.equal(bare((await sortedBy("delta")).at(-1)!), "sort_batches");

    await browser.evaluate("table.parentNode.previousSibling.previousSibling.focus()");
    await browser.send("Input.insertText", { text: "ADDED slot" });
    assert.deepEqual(await browser.evaluate(`${SETTLED}.then(() => shown("function"))`), ["slot_of(long)"]);
  });

  await test.step("a hostile name is text in the page and in SVG", async () => {
    const hostile = await hostileDiff();
    const visible = HOSTILE_NAME.replace("\x1b", "\\x1b");
    await open("hostile.html", await toHtml(hostile));
    assert.equal(await browser.evaluate("document.scripts.length"), 1);
    assert.ok((await browser.evaluate<string>("document.body.innerText")).includes(visible));
    await open("hostile.svg", await toSvg(hostile.after.function("main")));
    assert.equal(await browser.evaluate("document.querySelectorAll('parsererror, script').length"), 0);
    assert.ok((await browser.evaluate<string>("document.documentElement.textContent")).includes(`call ${visible}`));
  });

  await test.step("text stays inside its block, and no two blocks overlap", async () => {
    const lua = await corpus("lua");
    const d = diff(await loadRun(`${lua}/a`, `${lua}/a.fdata`), await loadRun(`${lua}/b`, `${lua}/b.fdata`));
    for (const value of [d.after.function("luaV_execute"), d.function("luaV_execute"), demoDiff.function("run_vm")]) {
      await open("graph.svg", await toSvg(value));
      const faults = await browser.evaluate(`{
        const nodes = [...document.querySelectorAll(".node")], box = (element) => element.getBoundingClientRect();
        const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        const frames = nodes.map((node) => box(node.querySelector(".frame")));
        nodes.length < 10 ? "too few blocks" : nodes.filter((node, i) =>
          box(node).width > frames[i].width + 4 || frames.some((other, j) => j < i && overlap(frames[i], other))
        ).map((node) => node.textContent).join();
      }`);
      assert.equal(faults, "");
    }
  });

  assert.deepEqual(browser.errors, []);
});

Deno.test("Graphviz reads our DOT, and shows a hostile name as it is", async () => {
  const hostile = await hostileDiff();
  const { stdout, stderr } = await mustRun(["dot", "-Tjson"], {
    stdin: toDot(hostile.function("main"), { all: true }),
  });
  const texts: string[] = [];
  JSON.parse(stdout, (key, value) => (key === "text" && texts.push(value), value));
  assert.equal(stderr, "");
  assert.equal(texts.filter((text) => text.includes(`call ${HOSTILE_NAME.replace("\x1b", "\\x1b")}`)).length, 2);
});

function bare(name: string): string {
  return name.replace(/\(.*/, "");
}
