import assert from "node:assert/strict";
import { Table } from "../../mod.ts";
import { refusal } from "../support/core.ts";

const ROWS = [
  { name: "parse", file: "a.c", delta: -70, calls: 1 },
  { name: "scan", file: "b.c", delta: 20, calls: null },
  { name: "emit", file: "a.c", delta: 90, calls: 3 },
  { name: "free", file: "b.c", delta: -20, calls: 2 },
];
const table = new Table(ROWS);
const names = (rows: Table<{ name: string }>) => [...rows].map(({ name }) => name).join(" ");

Deno.test("top ranks by size whatever the sign, keeps the order of ties, and takes 0 for all", () => {
  assert.equal(names(table.top(2)), "emit parse");
  assert.equal(names(table.top(0)), "emit parse scan free");
  assert.equal(names(table.top(1, (row) => row.name.length)), "parse");
  assert.throws(() => table.top(-1), refusal(/number of rows/));
});

Deno.test("sortBy puts missing values last in either order", () => {
  assert.equal(names(table.sortBy("calls")), "parse free emit scan");
  assert.equal(names(table.sortBy("calls", "descending")), "emit free parse scan");
});

Deno.test("groupBy sums the numbers of each group", () => {
  const groups = table.groupBy("file").map(({ key, delta, calls, rows }) => [key, delta, calls, names(rows)]);
  assert.deepEqual(groups.toArray(), [["a.c", 20, 4, "parse emit"], ["b.c", 0, 2, "scan free"]]);
});

Deno.test("no method changes the table", () => {
  table.sortBy("name");
  table.filter(({ delta }) => delta > 0);
  table.toArray().pop();
  assert.deepEqual(JSON.parse(JSON.stringify(table)), ROWS);
});

Deno.test("a field that no row has is an error that lists the fields", () => {
  assert.throws(() => table.sum("cost" as "delta"), refusal(/no field "?'?cost.*name, file, delta, calls/));
  assert.equal(table.filter(() => false).sum("delta"), 0);
});
