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

const CHANGES = new Table([{ name: "b", delta: 2 }, { name: "c", delta: NaN }, { name: "a", delta: -7 }, {
  name: "d",
  delta: 5,
}]);
const namesOf = (table: typeof CHANGES) => table.toArray().map(({ name }) => name).join("");

Deno.test("a table is indexed and sliced like an array, and says what to use for an array's other methods", () => {
  assert.deepEqual([CHANGES[0]?.name, CHANGES[-1]?.name, CHANGES[4]], ["b", "d", undefined]);
  assert.deepEqual([CHANGES.slice(1, 3), CHANGES.slice(-1), CHANGES.slice()].map(namesOf), ["ca", "d", "bcad"]);
  const array = CHANGES as unknown as number[];
  assert.throws(() => array.sort(), /no sort\(\); use sortBy/);
  assert.throws(() => array.some(Boolean), /use toArray\(\).some\(\)/);
});

Deno.test("an order may be shortened, and what is no number sorts last", () => {
  assert.deepEqual([CHANGES.sortBy("delta", "desc"), CHANGES.sortBy("delta", "asc")].map(namesOf), ["dbac", "abdc"]);
});

Deno.test("an argument that cannot mean what was meant is an error", () => {
  const cases: [method: string, args: unknown[], message: RegExp][] = [
    ["sortBy", ["delta", "down"], /takes the order "ascending" or "descending", found "down"/],
    ["sortBy", ["delta", true], /found true/],
    ["sortBy", ["delta", { descending: true }], /found an object/],
    ["sortBy", [(a: number, b: number) => a - b], /a function of one row, found a function of two/],
    ["sortBy", [["name"]], /found a list/],
    ["top", ["delta"], /takes a number of rows, found "delta"/],
    ["top", [0.1], /found 0.1/],
    ["top", [null], /found null/],
    ["top", [1, "delta", "ascending"], /takes no order/],
    ["at", ["a"], /takes the index of a row/],
    ["slice", [0, "a"], /takes indexes/],
    ["sum", ["name"], /a field of numbers, found "b"/],
    ["groupBy", ["name", "delta"], /takes one key/],
    ["filter", [{ name: "a" }], /takes a function of a row, found an object/],
    ["find", ["a"], /takes a function of a row/],
    ["map", ["name"], /takes a function of a row/],
  ];
  for (const [method, args, message] of cases) {
    assert.throws(() => Reflect.apply(Reflect.get(CHANGES, method), CHANGES, args), { name: "HotlensError", message });
  }
  assert.throws(() => new Table(Promise.resolve([]) as never), /is an `await` missing/);
});
