import assert from "node:assert/strict";
import { documentOf } from "../../lib/view/render/display.ts";
import { renderText } from "../../lib/view/render/text.ts";
import { blockParts } from "../../lib/view/reports/diff_page.ts";
import { BranchProfile, diff, loadProfile, loadRun, toCsv, toDot, toHtml, toSvg, view } from "../../mod.ts";
import { demo } from "../support/process.ts";
import { after, before, bundleOf, demoDiff } from "./demo.ts";

// The counts below follow from the demo's sources: 100,000 orders, each priced by a rule of 19 steps and a halt.

Deno.test("every value displays as text and as HTML, and a function as a graph too", async () => {
  const functions = [after.binary.function("main"), after.function("main"), demoDiff.function("main")];
  for (const value of [after.binary, after, demoDiff, await loadProfile(demo("v1.fdata")), ...functions]) {
    const bundle = await bundleOf(value);
    const isFunction = functions.includes(value as never);
    assert.match(bundle["text/plain"], /main/);
    assert.equal(bundle["text/html"].includes("<svg"), isFunction);
    assert.equal("image/svg+xml" in bundle, isFunction);
  }
});

Deno.test("a notebook that is not trusted, and so has no style sheet, hides a graph's text and shows a listing", async () => {
  const html = (await bundleOf(after.function("run_vm")))["text/html"];
  assert.match(html, /style="display:none">.*<svg.*<\/svg>.*Trust the notebook.*<pre.*100,000×/s);
  assert.doesNotMatch(await toHtml(after.function("run_vm")), /Trust the notebook/);
});

Deno.test("a report states its unit and whether its counts are exact", () => {
  assert.match(Deno.inspect(demoDiff), /instructions \(\+[\d,]+, \+[\d.]+%\), from exact branch counts/);
  assert.match(Deno.inspect(diff(before, after, { sampled: true })), /from sampled branch counts/);
  assert.throws(() => view(demoDiff, { by: "file" as "line" }), /by takes one of module, function, /);
});

Deno.test("a listing has counts, probabilities, loops, source lines and the names of callees", () => {
  const listing = Deno.inspect(after.function("run_vm"));
  assert.match(listing, /^b0 \(entry\) +100,000×/m);
  assert.match(listing, /^b1 \(loop\) +2,000,000×/m);
  assert.match(listing, /jmp \*%rax\n +→ b\d+ 25%, b\d+ 20%, b\d+ 15%, b\d+ 10%, 5 more/);
  assert.match(listing, /; vm\.cpp:28 if \(top - stack >= kStackSize\) throw/);
  assert.match(listing, /call __cxa_throw@PLT/);
  assert.doesNotMatch(Deno.inspect(view(after.function("run_vm"), { source: false })), /vm\.cpp/);
});

Deno.test("samples stand beside their instruction", async () => {
  const profile = BranchProfile.from({ samples: [{ symbol: "main", offset: 0, count: 1234 }] });
  const main = (await loadRun(demo("v1"), profile)).function("main");
  assert.match(Deno.inspect(main), /1,234 [\da-f]+ :16 +push/);
  assert.match(await toSvg(main), /●1,234/);
});

Deno.test("a diff's listing has two level columns that fit the terminal, with the new instructions marked", () => {
  const lines = renderText(documentOf(demoDiff.function("run_vm"))!, { width: 100 }).split("\n");
  const rows = lines.filter((line) => line.includes("│"));
  assert.equal(new Set(rows.map((row) => row.indexOf("│"))).size, 1);
  assert.ok(rows.every((row) => row.length <= 100));
  assert.ok(rows.some((row) => /^ +│ \+ .*cmp \$0x78/.test(row)));
  // The check is three more instructions in each of the 1,900,000 rounds of the loop.
  assert.ok(rows.some((row) => /^(b\d+) changed .*│ \1 changed \+5,700,000/.test(row)));
});

Deno.test("paired blocks have the same label and place on both sides of a graph", async () => {
  const [, left, right] = (await toSvg(demoDiff.function("run_vm"))).split('class="side"').map((side) => {
    const nodes = side.matchAll(/class="node[^"]*" transform="([^"]*)"><title>(\w+)/g);
    return new Map(nodes.map(([, place, label]) => [label, place]));
  });
  assert.ok(left.size >= 12 && right.size > left.size);
  for (const [label, place] of left) assert.equal(right.get(label), place);
});

Deno.test("a function that only one build has is drawn alone", async () => {
  for (const [name, binary] of [["sort_batches", "v1"], ["count_suspicious", "v2"]]) {
    const svg = await toSvg(demoDiff.function(name));
    assert.equal(svg.split('class="side"').length, 2);
    assert.ok(svg.includes(` in ${binary} · `));
  }
});

Deno.test("a renamed function says what it was", () => {
  assert.match(Deno.inspect(demoDiff.function("integrity::checksum")), /no change.*It was util::checksum/);
});

Deno.test("every function of the demo can be drawn, whether it ran or not", async () => {
  for (const { address } of after.binary.functions()) {
    for (const fn of [after.binary.function(address), after.function(address), demoDiff.function(address)]) {
      assert.doesNotMatch(await toSvg(fn) + toDot(fn) + Deno.inspect(fn), /NaN|undefined|n\/a/);
    }
  }
});

Deno.test("a page has the graphs of the largest changes, and refers to nothing outside itself", async () => {
  const page = await toHtml(demoDiff);
  assert.match(page, /<h1>run_vm.*<svg.*<h1>sort_batches.*<svg/s);
  assert.deepEqual(page.match(/\b(src|href)="(?!data:|#)|url\(|@import/g), null);
});

Deno.test("the page of a large diff lists the blocks of its top functions, and says so", () => {
  const text = renderText(blockParts(demoDiff, 1000, 1));
  assert.deepEqual(new Set(text.match(/(?<= )\w+(?=\()/g)), new Set(["run_vm"]));
  assert.match(text, /blocks of the 1 function that changed most/);
  assert.match(renderText(blockParts(demoDiff, 0, 1)), /sort_batches/);
});

Deno.test("a value without a graph or a table says what to pass", async () => {
  await assert.rejects(toSvg(demoDiff), /toSvg\(\) takes one function, such as .*, found Diff/);
  assert.match(toCsv(after.function("main")), /^name,symbol,block,/);
});
