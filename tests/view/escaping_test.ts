import assert from "node:assert/strict";
import { BranchProfile, toCsv, toDot, toHtml, toMarkdown, toSvg } from "../../mod.ts";
import { bundleOf, HOSTILE_NAME, hostileDiff } from "./demo.ts";

const d = await hostileDiff();
const graphs = [d.after.binary.function(HOSTILE_NAME), d.after.function(HOSTILE_NAME), d.function(HOSTILE_NAME)];
const caller = d.after.function("main");
const profile = BranchProfile.from({ samples: [{ symbol: HOSTILE_NAME, offset: 0, count: 1 }] });
const values = [...graphs, caller, d, d.after, d.after.binary, d.functions(), d.lines(), d.blocks(), profile];

function assertInertMarkup(markup: string) {
  assert.ok(markup.includes("&#60;script&#62;"), "the name is shown");
  for (const danger of ["<script", "\x1b", "]]>", `"'`]) assert.ok(!markup.includes(danger), danger);
}

Deno.test("a hostile name stays text on a terminal", () => {
  for (const value of values) {
    const text = Deno.inspect(value);
    assert.ok(text.includes("\\x1b[31m") && !text.includes("\x1b"), text);
  }
});

Deno.test("a hostile name stays text in a notebook and in SVG", async () => {
  for (const value of values) {
    const bundle = await bundleOf(value);
    assertInertMarkup(bundle["text/html"]);
    assert.ok(!bundle["text/plain"].includes("\x1b"));
  }
  for (const value of [...graphs, caller]) assertInertMarkup(await toSvg(value));
});

Deno.test("the only script in a page is its own", async () => {
  const page = await toHtml(d);
  assertInertMarkup(page.slice(0, page.lastIndexOf("<script>")));
  assert.ok(page.includes("// &#60;script&#62;\\x1b"), "the source line is shown");
});

Deno.test("a hostile name stays text in Markdown and CSV", () => {
  for (const value of values) {
    const outsideCode = toMarkdown(value).replace(/^(`{3,})text\n.*?\n\1$/gms, "");
    assert.doesNotMatch(outsideCode, /(?<!\\)[<`$]/);
    assert.ok(!(toMarkdown(value) + toCsv(value)).includes("\x1b"));
  }
  assert.ok(toCsv(d).includes(`"<script>""'\\x1b[31m&\`|]]>\\N\\"`));
});

Deno.test("a hostile name stays inside its quotes in DOT", () => {
  for (const value of [...graphs, caller]) {
    assert.doesNotMatch(toDot(value).replace(/"([^"\\]|\\.)*"/g, ""), /["<\\]|script/);
  }
});
