import assert from "node:assert/strict";
import { endOfFunction, literalsIn, wordsIn } from "../../lib/explain/culprits/line_text.ts";
import { readSettings } from "../../lib/explain/culprits/setting_text.ts";

function read(path: string, text: string, others: string[] = []) {
  const lines = text.split("\n");
  const file = (wanted: string) =>
    [path, ...others].includes(wanted) ? { path: wanted, lines, misfits: 0, isQuotable: true } : undefined;
  const { settings, includes } = readSettings(path, { file, text: () => undefined }, []);
  return { values: settings.map(({ owner, name, literals }) => [owner, name, literals.at(-1)]), includes };
}

Deno.test("comments and strings hold no words, and a quote that is a character starts no string", () => {
  assert.deepEqual(wordsIn(String.raw`if (c == '"' && depth) put("a \" b", '\"', end); // why`), [
    "if",
    "c",
    "depth",
    "put",
    "end",
  ]);
  assert.deepEqual(literalsIn(`c == '"' ? 0x10 : "7 goes on \\`), [34, 16]);
});

Deno.test("a parameter at the end of a line is no variable of the file", () => {
  const source = "int limit = 9;\nstatic void copy(char *dest, const char *from,\n                 int size) {\n}";
  assert.deepEqual(read("/a.c", source).values, [[undefined, "limit", 9]]);
});

Deno.test("a structure without a name is not named struct", () => {
  assert.deepEqual(
    read("/a.h", "typedef struct { char digest[8]; } Sum;").values.filter(([, name]) => name === "struct"),
    [],
  );
});

Deno.test("a function ends at a brace in the margin, though its code has the lines of a later one", () => {
  const lines = ["int a() {", "  if (x) {", "  }", "}", "int b() {", "  return 1;", "}"];
  assert.deepEqual([endOfFunction(lines, 1, 6), endOfFunction(lines, 1, 2), endOfFunction([], 1, 6)], [4, 2, 6]);
});

Deno.test("Rust's constants, fields and modules are read, and a function's own variables are not", () => {
  const source = `mod limits;
use crate::table::Table;
pub(crate) const SLOTS: usize = 1 << 10;
static PLAN: Plan = Plan {
    passes: 2_000,
};
fn main() {
    let rounds = 5;
}`;
  assert.deepEqual(read("/src/main.rs", source, ["/src/limits/mod.rs", "/src/table.rs"]), {
    values: [[undefined, "SLOTS", 1024], [undefined, "PLAN", undefined], ["Plan", "passes", 2000]],
    includes: ["/src/limits/mod.rs", "/src/main.rs", "/src/table.rs"],
  });
});
