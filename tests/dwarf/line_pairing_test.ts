import assert from "node:assert/strict";
import { columnBits, pairByOffset } from "../../lib/match/source/line_offset_pairing.ts";
import type { LinePairing } from "../../lib/match/source/line_pairing.ts";
import { pairByText } from "../../lib/match/source/line_text_pairing.ts";
import { fc } from "../support/fast_check.ts";

/** Where each of `count` lines went: `-` if nowhere, and with `*` if it changed. */
function destinations(pairing: LinePairing, count: number, first = 1) {
  return Array.from({ length: count }, (_, i) => {
    const line = pairing.toAfter(first + i);
    return line === undefined ? "-" : `${line}${pairing.isSame(first + i, line) ? "" : "*"}`;
  }).join(" ");
}

const byText = (before: string[], after: string[]) => destinations(pairByText(before, after), before.length);
const sum = ["int sum(int n) {", "  int s = 0;", "  while (n) s += n--;", "  return s;", "}"];
const product = ["int product(int n) {", "  int s = 1;", "  while (n) s *= n--;", "  return s;", "}"];

Deno.test("functions that swapped places keep all of their own lines, the common ones too", () => {
  assert.equal(byText([...sum, ...product], [...product, ...sum]), "6 7 8 9 10 1 2 3 4 5");
});

Deno.test("lines that were only indented or respaced are the same", () => {
  const wrapped = [sum[0], "  if (n > 0) {", "\tint s=0;", "\twhile(n) s += n--;", "\treturn s;", "  }", "}"];
  assert.match(byText(sum, wrapped), /^1 3 4 5 [67]$/);
});

Deno.test("an edited line is paired with its new form, not with a line inserted beside it", () => {
  const edited = sum.toSpliced(2, 1, "  check(limit);", "  while (n > 0) s += n--;", "  log();");
  assert.equal(byText(sum, edited), "1 2 4* 6 7");
});

Deno.test("a line that was replaced by one other is changed, and one that was deleted has no partner", () => {
  assert.equal(byText(sum, sum.with(2, "  loop();")), "1 2 3* 4 5");
  assert.equal(byText(sum, sum.toSpliced(2, 1)), "1 2 - 3 4");
});

Deno.test("a function that moved and whose first line was edited keeps that line", () => {
  const moved = [...product.with(0, "long product(int n) {"), "", "// Adds up.", ...sum];
  assert.equal(byText([...sum, ...product], moved), "8 9 10 11 12 1* 2 3 4 5");
});

Deno.test("any pairing is one to one, and a text pairs with itself line for line", () => {
  const text = fc.array(fc.constantFrom("a = 1", "b = 2", "a = 2", "c d", "e f", "}", ""), { maxLength: 14 });
  const shapes = (lines: string[]) => ({
    firstLine: 1,
    shapes: lines.map((line) => line ? parseInt(line.replace(/\W/g, "") || "1", 36) : 0),
  });
  fc.assert(fc.property(text, text, (before, after) => {
    for (const pair of [pairByText, (a: string[], b: string[]) => pairByOffset(shapes(a), shapes(b))]) {
      const pairing = pair(before, after);
      const itself = pair(before, before);
      before.forEach((_, i) => {
        const line = pairing.toAfter(i + 1);
        if (line !== undefined) assert.equal(pairing.toBefore(line), i + 1);
        assert.equal(itself.toAfter(i + 1), i + 1);
      });
    }
  }));
});

/** Each line is given as the columns that have code. */
function byOffset(before: string[], after: string[]) {
  const shapes = (lines: string[]) =>
    lines.map((line) => line.match(/\d+/g)?.reduce((bits, column) => bits | columnBits(Number(column)), 0) ?? 0);
  const pairing = pairByOffset({ firstLine: 10, shapes: shapes(before) }, { firstLine: 50, shapes: shapes(after) });
  return destinations(pairing, before.length, 10);
}

Deno.test("without text, lines are paired by their offset from the function's first", () => {
  assert.equal(byOffset(["20", "3,7", "", "5"], ["20", "3,9", "", "5"]), "50 51* 52 53");
});

Deno.test("the offset is corrected after lines that were inserted or deleted", () => {
  const before = ["20", "3", "5,9", "3", "7,8", "1"];
  const after = ["20", "3", "4,30", "", "5,9", "3", "7,8", "1"];
  assert.equal(byOffset(before, after), "50 51 54 55 56 57");
  assert.equal(byOffset(after, before), "50 51 - - 52 53 54 55");
});

Deno.test("one line that happens to look like another does not shift the offset", () => {
  assert.equal(byOffset(["20", "3,7", "4", "1"], ["20", "3", "3,7", "1"]), "50 51* 52* 53");
});
