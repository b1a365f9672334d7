import assert from "node:assert/strict";
import { formatCompact, formatCount, formatShare, formatShareDelta } from "../../lib/table/numbers.ts";
import { renderMarkdown } from "../../lib/view/render/markdown.ts";
import { shortenName, textWidth } from "../../lib/view/render/shorten.ts";
import { renderText } from "../../lib/view/render/text.ts";
import { HotlensError, Table, toCsv, toHtml, toMarkdown, view } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";

const LONG_NAME = "std::map<std::pair<int, long>, std::vector<char>>::insert(std::pair<int, long> const&, bool)";
const changes = new Table([
  { name: "parse", delta: -1234567, share: 0.5 },
  { name: "scan", delta: 20, share: 0.0001 },
]);
/** A table needs no layout, so its display is not a promise. */
const bundleOf = (value: object) =>
  (value as Record<symbol, () => Record<string, string>>)[Symbol.for("Jupyter.display")]();

Deno.test("a table prints with aligned columns, separators and signs", () => {
  assert.deepEqual(Deno.inspect(changes).split("\n"), [
    "",
    "name        delta  share",
    "parse  -1,234,567  50.0%",
    "scan          +20  <0.1%",
  ]);
});

Deno.test("a table starts on a line of its own, so that what was printed before it does not shift its header", () => {
  assert.match(Deno.inspect({ changes }), /^( *)name {8}delta.*\n\1parse {2}-1,234,567/m);
});

Deno.test("a mapped table does not claim the unit of the rows that it was made from", () => {
  const table = new Table([{ cost: 40, calls: 2 }], { unit: "instructions" });
  assert.match(Deno.inspect(table.filter(() => true)), /Counts are in instructions/);
  assert.equal(Deno.inspect(table.map(({ calls }) => ({ calls }))), "\ncalls\n    2");
});

Deno.test("colour is used only when it is asked for", () => {
  assert.ok(Deno.inspect(changes, { colors: true }).includes("\x1b[31m+20\x1b[0m"));
  assert.ok(!Deno.inspect(changes, { colors: false }).includes("\x1b"));
});

Deno.test("a change within noise is marked in words, and loses its colour", () => {
  const table = new Table([{ delta: 5, noise: true }], { columns: [{ key: "delta" }] });
  assert.equal(Deno.inspect(table), "\ndelta\n  ~+5\n~ marks a change that is within noise.");
  assert.ok(!Deno.inspect(table, { colors: true }).includes("\x1b[31m"));
});

Deno.test("rows of any shape show", () => {
  const shown = (table: object) => Deno.inspect(table).replace(/^\n/, "").split("\n");
  assert.deepEqual(shown(new Table(["a", null, 1000])), ["value", "a", "", "1,000"]);
  assert.deepEqual(shown(new Table([["a", 1]])), ["0  1", "a  1"]);
  assert.deepEqual(shown(new Table([{ a: 1 }, { b: [2, 3], line: 1200 }])), ["a  b     line", "1", "   2, 3  1200"]);
  assert.deepEqual(shown(new Table([{ count: 2n ** 64n - 1n }])).at(-1), "18,446,744,073,709,551,615");
  assert.deepEqual(shown(changes.map(({ delta }) => ({ delta })).groupBy(() => "all")), [
    "key       delta  rows",
    "all  -1,234,547  2 rows",
  ]);
  assert.deepEqual(shown(new Table([])), ["No rows."]);
});

Deno.test("any rows can be rendered, a line each", () => {
  fc.assert(fc.property(fc.array(fc.anything({ withBigInt: true, withMap: true }), { minLength: 1 }), (rows) => {
    assert.equal(toCsv(rows).split("\n").length, rows.length + 2);
    assert.equal(toMarkdown(rows).split("\n").length, rows.length + 3);
    assert.equal(bundleOf(new Table(rows))["text/html"].split("<tr>").length, rows.length + 2);
  }));
});

Deno.test("a display has a row limit, which view() lifts and files do not have", async () => {
  const table = new Table(Array.from({ length: 1050 }, (_, i) => ({ name: `f${i}` })));
  for (const form of Object.values(bundleOf(table))) assert.match(form, /f49\b(?!.*f50).*1,000 more rows/s);
  assert.match(Deno.inspect(view(table, { top: 1049 })), /f1048\n… and 1 more row\.$/);
  for (const text of [toCsv(table), toMarkdown(table), await toHtml(table)]) assert.match(text, /f1049/);
});

Deno.test("a name loses nested arguments first, then all arguments, then parameters, then its scopes", () => {
  assert.deepEqual([100, 85, 50, 30, 13].map((width) => shortenName(LONG_NAME, width)), [
    LONG_NAME,
    "std::map<std::pair<…>, std::vector<…>>::insert(std::pair<int, long> const&, bool)",
    "std::map<…>::insert(std::pair<…> const&, bool)",
    "std::map<…>::insert(…)",
    "…insert(…)",
  ]);
  assert.equal(
    shortenName("(anonymous namespace)::operator<<(int, long, char)", 40),
    "(anonymous namespace)::operator<<(…)",
  );
  fc.assert(fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 1, max: 20 }), (name, width) => {
    assert.ok(textWidth(shortenName(name, width)) <= width);
  }));
});

Deno.test("a table fits the terminal by shortening names, never numbers", () => {
  const table = new Table([{ name: LONG_NAME, delta: 1e12 }, { name: "関数", delta: 1 }]);
  assert.deepEqual(renderText([{ kind: "table", table }], { width: 50 }).split("\n"), [
    "name                                 delta",
    "std::map<…>::insert(…)  +1,000,000,000,000",
    "関数                                    +1",
    "",
  ]);
});

Deno.test("HTML has the whole name on hover, and bars to scale on each side of zero", () => {
  const html = bundleOf(new Table([{ name: LONG_NAME, delta: -100 }, { name: "g", delta: 50 }]))["text/html"];
  assert.ok(html.includes(`title="${LONG_NAME.replace(/[<>&]/g, (c) => `&#${c.charCodeAt(0)};`)}"`));
  assert.deepEqual(html.match(/left:[\d.]+%;width:[\d.]+%/g), ["left:0.0%;width:50.0%", "left:50.0%;width:25.0%"]);
});

Deno.test("CSV holds every field unrounded, and disarms formulas but not negative numbers", () => {
  const table = new Table([{ name: "=cmd()", delta: -0.12345, note: 'a "b", c' }], { columns: [{ key: "name" }] });
  assert.equal(toCsv(table), `name,delta,note\n'=cmd(),-0.12345,"a ""b"", c"\n`);
  assert.equal(toCsv(table.filter(() => false)), "name\n");
});

Deno.test("text cannot open a Markdown list or close a block of code", () => {
  assert.equal(renderMarkdown([{ kind: "paragraph", text: "1. a|b" }]), "1\\. a\\|b\n");
  assert.equal(renderMarkdown([{ kind: "preformatted", lines: ["```"] }]), "````text\n```\n````\n");
});

Deno.test("a small number never shows as zero, and rounding carries into the next suffix", () => {
  assert.deepEqual([0.004, 12.345, 1234.5, -0].map(formatCount), ["0.004", "12.3", "1,235", "0"]);
  assert.deepEqual([9999, 12_345, 999_999, -2e9].map(formatCompact), ["9,999", "12.3k", "1M", "-2G"]);
  assert.deepEqual([formatShare(0), formatShare(NaN), formatShareDelta(0.25)], ["0%", "n/a", "+25.0%"]);
});

Deno.test("a wrong value or option is named", () => {
  assert.throws(() => toMarkdown(Promise.resolve()), /await it first/);
  assert.throws(() => toCsv(new Date()), HotlensError);
  assert.throws(() => view(changes, { limit: 3 } as object), /no option "limit"/);
  assert.throws(() => view(changes, { top: -1 }), /top takes a whole number/);
});
