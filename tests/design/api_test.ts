import assert from "node:assert/strict";
import * as api from "../../mod.ts";
import { currentApi, exportsOfMod, hasTag, promisedApi } from "./api_snapshot.ts";

const exports = await exportsOfMod();
const current = await currentApi(exports);
const promised = promisedApi();
const values = exports.filter(({ kind }) => ["function", "class", "variable"].includes(kind));

Deno.test("nothing that the manual of a release shows is gone", () => {
  assert.deepEqual([...promised.difference(current)], []);
});

Deno.test("the snapshot sees every value that mod.ts exports", () => {
  assert.deepEqual(Object.keys(api).filter((name) => !values.some((value) => value.name === name)), []);
});

Deno.test("every export has a doc comment, and every function and class an example", () => {
  const lacking = (list: typeof exports, has: (found: typeof exports[0]) => unknown) =>
    list.map(({ name }) => name).filter((name) => !list.some((found) => found.name === name && has(found)));
  assert.deepEqual(lacking(exports, ({ jsDoc }) => jsDoc?.doc), []);
  assert.deepEqual(lacking(values.filter(({ name }) => name in api), (value) => hasTag(value, "example")), []);
});
