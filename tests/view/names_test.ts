import assert from "node:assert/strict";
import { fc } from "../support/fast_check.ts";
import { documentOf } from "../../lib/view/render/display.ts";
import { shortNames } from "../../lib/view/render/short_names.ts";
import { shortenName, textWidth } from "../../lib/view/render/shorten.ts";
import { renderText } from "../../lib/view/render/text.ts";
import { BranchProfile, diff, loadRun, toHtml, toSvg, view } from "../../mod.ts";
import { demo, inRepository } from "../support/process.ts";
import { after, before, demoDiff } from "./demo.ts";

const TAG = / #\w{5}$/;

function mapMethod(key: string): string {
  return `bool app::detail::Map<app::${key} const*, app::Hash<app::${key} const*>, std::allocator<char>>::` +
    `find<app::${key}>(app::${key} const* const&, unsigned long) const`;
}

Deno.test("a name loses its return type and outer scopes before any of its own name", () => {
  assert.deepEqual([50, 40, 30, 22].map((width) => shortenName(mapMethod("Value"), width)), [
    "bool app::detail::Map<…>::find<…>(…) const",
    "…app::detail::Map<…>::find<…>(…)…",
    "…detail::Map<…>::find<…>(…)…",
    "…Map<…>::find<…>(…)…",
  ]);
});

Deno.test("instances of a template keep the argument that tells them apart", () => {
  const names = ["Value", "Block"].map((key) => ({ text: mapMethod(key), identity: key }));
  assert.deepEqual(shortNames(names, 60).map((name) => name.replace(TAG, "")), [
    "bool app::detail::Map<…Value…>::find<…>(…) const",
    "bool app::detail::Map<…Block…>::find<…>(…) const",
  ]);
});

Deno.test("two destructors of one name look different, and a name that fits and is alone stays as it is", () => {
  const names = [["A::~A()", "_ZN1AD0Ev"], ["A::~A()", "_ZN1AD2Ev"], ["f()", "_Z1fv"]];
  const [deleting, base, other] = shortNames(names.map(([text, identity]) => ({ text, identity })), 40);
  assert.deepEqual([deleting.replace(TAG, ""), deleting === base, other], ["A::~A()", false, "f()"]);
});

Deno.test("different names never look the same, and fit", () => {
  const piece = fc.constantFrom("a", "bb", "::", "<", ">", "(", ")", ", ", " ", "operator<", "vector", "関");
  const name = fc.array(piece, { minLength: 1, maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(fc.uniqueArray(name), fc.integer({ min: 16, max: 60 }), (texts, width) => {
      const shown = shortNames(texts.map((text) => ({ text, identity: text })), width);
      assert.equal(new Set(shown).size, texts.length);
      assert.ok(shown.every((text) => textWidth(text) <= width));
    }),
    { seed: 1 },
  );
});

Deno.test("every name that a narrow table prints, or only its tag, finds the row's function", () => {
  const table = demoDiff.functions();
  const [header, ...lines] = renderText(documentOf(table)!, { width: 60 }).split("\n");
  const printed = table.toArray().map((_, i) => lines[i].slice(header.indexOf("function")));
  assert.ok(printed.filter((name) => TAG.test(name)).length >= 3);
  table.toArray().forEach((row, i) => {
    assert.equal(demoDiff.function(printed[i]).name, row.name);
    if (TAG.test(printed[i])) assert.equal(demoDiff.function(printed[i].slice(-6)).name, row.name);
  });
  assert.match(lines.join("\n"), /A wider window also shows: share, before\./);
  assert.equal(after.function("run_vm(…)").name, "run_vm(Rule const&, Order const&)");
});

Deno.test("a line, a finding and a function that is only inlined lead to the function that holds them", () => {
  assert.match(before.function("slot_of").name, /^post_totals/);
  assert.match(after.function("slot_of").name, /^slot_of/);
  assert.match(demoDiff.function(demoDiff.lines().at(0)!).name, /^run_vm/);
  assert.match(demoDiff.function(demoDiff.explain().at(0)!).name, /^run_vm/);
  for (const row of [...demoDiff.lines(), ...demoDiff.sourceFunctions()]) demoDiff.function(row);
});

Deno.test("a function's lines add up to its cost", () => {
  const totals = demoDiff.function("post_totals");
  assert.deepEqual([totals.lines().sum("before"), totals.lines().sum("after")], [totals.before, totals.after]);
  assert.equal(before.function("post_totals").lines().sum("cost"), totals.before);
});

Deno.test("a block has one label in tables and listings, and focus takes it, its row or its line", () => {
  const focused = (fn: object, focus: string | object) =>
    /\b((?:b|old)\d+) \([\w ,]*focus\)/.exec(Deno.inspect(view(fn, { focus })))?.[1];
  for (const fn of ["post_totals", "sort_batches", "run_vm"].map((name) => demoDiff.function(name))) {
    const [, , ...lines] = Deno.inspect(fn.blocks()).split("\n");
    fn.blocks().toArray().forEach((row, i) => {
      const labels = lines[i].match(/\b(b|old)\d+\b/g)!;
      for (const focus of [row, ...labels]) assert.equal(focused(fn, focus), labels.at(-1));
    });
  }
  // The check that was added is the vm's largest change.
  const vm = demoDiff.function("run_vm");
  assert.equal(focused(vm, "vm.cpp:28"), `b${vm.blocks().at(0)!.block}`);
});

Deno.test("a graph marks its focus, and colours only what changed beyond noise", async () => {
  assert.equal((await toSvg(demoDiff.function("run_vm"), { focus: "b2" })).split('class="halo"').length, 3);
  const [old, current] = ["v1", "v2"].map((version) => demo(`../recordings/${version}.perf.data`));
  const sampled = diff(await loadRun(demo("v1"), old), await loadRun(demo("v2"), current));
  const fn = sampled.function("generate_orders");
  assert.ok(fn.blocks().toArray().every(({ noise }) => noise) && fn.blocks().at(0)!.delta !== 0);
  const body = (await toSvg(fn)).replace(/<style>.*<\/style>/s, "");
  assert.match(body, />~[-+]\d/);
  assert.doesNotMatch(body, /#e8590c|#1c7ed6|#f76707/);
  assert.doesNotMatch((await toSvg(demoDiff.function("sort_batches"))).replace(/<style>.*<\/style>/s, ""), /#f76707/);
});

Deno.test("a page says when debug information is missing, and only then", async () => {
  assert.doesNotMatch(await toHtml(demoDiff), /Build with -g/);
  const binary = inRepository("tests/fixtures/dwarf/built/old-stripped");
  const stripped = await loadRun(binary, BranchProfile.from({ samples: [{ symbol: "_start", offset: 0, count: 1 }] }));
  assert.match(await toHtml(stripped), /<main>.*no source lines for old-stripped.*-g.*<section.*no source lines/s);
});

Deno.test("the class that a finding is about leads to its function that changed most", async () => {
  const folded = (extra: number) =>
    loadRun(new TextEncoder().encode(
      Array.from({ length: 400 }, (_, i) => {
        const isParser = i < 200;
        const cost = 1e6 + (isParser ? extra * (i === 7 ? 3 : 1) : 0);
        return `main;_ZN3app6${isParser ? "Parser" : "Writer"}4f${String(i).padStart(3, "0")}Ev ${cost}\n`;
      }).join(""),
    ));
  const thin = diff(await folded(0), await folded(1e6));
  const finding = thin.explain().at(0)!;
  assert.deepEqual([finding.kind, finding.name], ["group", "app::Parser"]);
  for (const query of [finding, finding.name]) assert.equal(thin.function(query).name, "app::Parser::f007()");
  assert.match(await toHtml(thin, { top: 5 }), /<li><a href="#fn-app::Parser::f007">/);
});
