import assert from "node:assert/strict";
import { commonLines, unifiedDiff } from "../../lib/io/text_diff.ts";
import { fc } from "../support/fast_check.ts";

Deno.test("a unified diff has the hunks that GNU diff prints", () => {
  const hunks = unifiedDiff([..."abcdefghij"], [..."XabcdeYghi"], 1);
  assert.deepEqual(hunks, [
    { header: "@@ -1 +1,2 @@", lines: ["+X", " a"] },
    { header: "@@ -5,3 +6,3 @@", lines: [" e", "-f", "+Y", " g"] },
    { header: "@@ -9,2 +10 @@", lines: [" i", "-j"] },
  ]);
  assert.deepEqual(unifiedDiff([], ["a"]), [{ header: "@@ -0,0 +1 @@", lines: ["+a"] }]);
  assert.deepEqual(unifiedDiff(["a"], ["a"]), []);
});

Deno.test("applying a unified diff to the first text gives the second", () => {
  const text = fc.array(fc.constantFrom("a", "b", "c", ""), { maxLength: 30 });
  fc.assert(fc.property(text, text, fc.nat(3), (before, after, context) => {
    const patched = [];
    let copied = 0;
    for (const { header, lines } of unifiedDiff(before, after, context)) {
      const [, line, count] = /^@@ -(\d+)(?:,(\d+))?/.exec(header)!;
      const start = Number(line) - (count === "0" ? 0 : 1);
      patched.push(...before.slice(copied, start), ...lines.filter((l) => l[0] !== "-").map((l) => l.slice(1)));
      copied = start + Number(count ?? 1);
    }
    assert.deepEqual([...patched, ...before.slice(copied)], after);
  }));
});

Deno.test("texts that differ by too many edits to search are paired in parts", () => {
  const before = Array.from({ length: 4000 }, (_, i) => `line ${i}`);
  const after = before.map((_, i) => before[i ^ 1]);
  const pairs = [...commonLines(before, after).entries()].filter(([, partner]) => partner >= 0);
  assert(
    pairs.every(([line, partner], i) => before[line] === after[partner] && (i === 0 || partner > pairs[i - 1][1])),
  );
  // One line of each swapped pair can be kept.
  assert(pairs.length >= 1990);
});
