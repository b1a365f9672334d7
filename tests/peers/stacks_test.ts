import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { encodeText } from "../../lib/io/text.ts";
import { diff, loadRun, toHtml, toSvg } from "../../mod.ts";
import { openBrowser } from "../support/browser.ts";
import { shared } from "../support/peers.ts";
import { scratch } from "../support/process.ts";
import { agreementWithPerfScript, buildBusy, recordStacks } from "./stack_references.ts";

const PYTHON_WORK =
  "import json, re\nfor i in range(12000): re.sub('a+', 'b', json.dumps(sorted(map(str, range(i % 200)))))";

Deno.test("copies of the stack unwind as in perf script, in C++ without frame pointers and in CPython", async () => {
  using folder = scratch();
  await buildBusy(folder.file("busy"), "-fomit-frame-pointer");
  for (const command of [["./busy", "200"], ["/usr/bin/python3", "-c", PYTHON_WORK]]) {
    await recordStacks(folder.path, "perf.data", "dwarf", command);
    const { whole, equal } = await agreementWithPerfScript(folder.path, "perf.data");
    assert.ok(whole > 50 && equal >= whole * 0.99 - 2, `${command[0]}: ${equal} of ${whole}`);
  }
});

Deno.test("with -g, memmove keeps the caller that its lack of a frame skips", async () => {
  using folder = scratch();
  await buildBusy(folder.file("busy"), "-fno-omit-frame-pointer");
  await recordStacks(folder.path, "perf.data", "fp", ["./busy", "100"]);
  const run = await loadRun(folder.file("perf.data"));
  const inLibc = run.function("copy").callees().filter(({ module }) => module.startsWith("libc."));
  assert.ok(inLibc.sum("cost") > run.function("copy").cost);
});

/** From conformance/stacks/README.md: the total, and a function's own and inclusive cost. */
const TOTALS: Record<string, [total: number, name?: string, self?: number, inclusive?: number]> = {
  "pprof/sample.cpu": [1760000000, "runtime.mapiternext", 1280000000, 1370000000],
  "pprof/fib.pb.gz": [29740000000, "math/big.addVV", 28610000000, 28610000000],
  "pprof/alloc_objects.pb.gz": [116044559690, "compress/flate.NewWriter", 29909594881, 51776723716],
  "pprof/alloc_space_delta.pb.gz": [666938665],
  "pprof/fgprof.pb.gz": [2104393918350, "runtime.gopark", 2036929272560, 2036929272560],
  "pprof/profile-with-labels.pb.gz": [462, "runtime.mallocgc", 40, 77],
  "pprof/profile.pb.gz": [53, "runtime.gopark", 51, 51],
  "pprof/avg.in.pprof": [4114869210214492, "runtime.selectgo", 4066585656012510, 4066585656012510],
  "pprof/cppbench.cpu_no_samples_type": [7120000000],
  "folded/py-spy-simple.txt": [657],
  "folded/recursive.txt": [190, "deep_work (long_running.py:28)", undefined, 190],
  "folded/recursion.txt": [10, "c", 4, 4],
  "folded/simple-crlf.txt": [14],
  "folded/simple-with-invalids.txt": [14],
  "perf-script/forks.linux-perf.txt": [561561561],
  "perf-script/rust-mangled.linux-perf.txt": [1627118592],
  "perf-script/simple-with-header.linux-perf.txt": [136136136],
  "perf-script/simple-with-pid.linux-perf.txt": [137],
  "perf-script/perf.test01": [9],
};

Deno.test("other projects' profiles with stacks load with their stated totals", async () => {
  for (const [file, [total, name, self, inclusive]] of Object.entries(TOTALS)) {
    const run = await loadRun(shared(`conformance/stacks/${file}`));
    assert.deepEqual([run.total, run.stacks().sum("cost"), run.flame().root.cost], [total, total, total], file);
    const row = run.functions().find((row) => row.name === name);
    assert.deepEqual([self && row?.cost, row?.inclusive], [self, inclusive], file);
  }
  await assert.rejects(loadRun(shared("conformance/stacks/pprof/go.crc32.cpu")), /gperftools/);
});

Deno.test("in Chromium a flame graph zooms and searches, alone and in the page, and its names stay text", async () => {
  const NAME = "</title></script><img src=x onerror=alert(1)>]]>&";
  const run = (cost: number) => loadRun(encodeText(`main;left;${NAME} ${cost}\nmain;right;find me\u202e 3000\n`));
  const d = diff(await run(200), await run(1000));
  using folder = scratch();
  await using browser = await openBrowser();
  for (const [file, content] of [["f.svg", await toSvg(d.flame())], ["f.html", await toHtml(d)]]) {
    await browser.load(pathToFileURL(folder.file(file, content)).href);
    await browser.evaluate(`
      const svg = document.querySelector("svg.hlf");
      svg.closest("details")?.setAttribute("open", "");
      const box = (name) => [...svg.querySelectorAll("g")].find((g) => g.firstChild.textContent.startsWith(name));
      const share = (name) => Math.round(100 * box(name).querySelector("rect").getBoundingClientRect().width / box("all").getBoundingClientRect().width);
      const click = (name) => box(name).dispatchEvent(new MouseEvent("click"));
    `);
    assert.equal(await browser.evaluate("document.querySelectorAll('parsererror, img').length"), 0);
    assert.deepEqual(await browser.evaluate("[share('left'), share('right')]"), [25, 75]);
    assert.deepEqual(await browser.evaluate("click('left'), [share('</title>'), share('right')]"), [100, 0]);
    assert.equal(await browser.evaluate("box('</title>').lastChild.textContent"), `${NAME} +800`);
    await browser.evaluate("click('all'), svg.querySelector('input').focus()");
    await browser.send("Input.insertText", { text: "FIND" });
    assert.match(await browser.evaluate<string>("svg.querySelector('.status').textContent"), /1, over 75\.0%/);
  }
  assert.deepEqual(browser.errors, []);
});
