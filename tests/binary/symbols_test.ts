/** Addresses and sizes are those that `nm -S` and `objdump -d` print. */
import assert from "node:assert/strict";
import { loadBinary } from "../../mod.ts";
import { built, refusal, SHAPES } from "../support/core.ts";

const binary = await loadBinary(built("gcc-pie"));

Deno.test("aliases are one function", () => {
  assert.deepEqual(binary.function("leaf").aliases.toSorted(), ["leaf", "leaf_alias", "leaf_weak"]);
  assert.equal(binary.function("leaf_weak"), binary.function("leaf"));
  assert.equal(binary.functions().filter(({ address }) => address === "0x9a0").length, 1);
});

Deno.test("locals of one name stay apart, and take both of BOLT's spellings", () => {
  const found = ["helper/1", "helper/2", "helper/left.c/1", "helper/right.c/1"].map((name) => binary.function(name));
  assert.deepEqual(found.map(({ address }) => address), ["0xc70", "0xc90", "0xc70", "0xc90"]);
  assert.deepEqual(found.slice(0, 2).map(({ file }) => file), ["left.c", "right.c"]);
  assert.throws(() => binary.function("helper"), refusal(/2 functions[^]*0xc70.*left\.c[^]*0xc90.*right\.c/));
  assert.throws(() => binary.function("helper/3"), refusal(/no function/));
});

Deno.test("a symbol without a size reaches to the next one", () => {
  assert.equal(binary.function("0xc68").symbol, "unsized");
  assert.equal(binary.function("0xc70").symbol, "helper");
});

Deno.test("a .cold fragment is part of its function", () => {
  const fn = binary.function("with_cold");
  assert.equal(fn.size, 0x45 + 0x15);
  assert.equal(binary.function("with_cold.cold"), fn);
  assert.deepEqual(fn.callees().map(({ symbol }) => symbol), ["complain", "leaf"]);
  assert.equal(binary.functions().find(({ symbol }) => symbol.endsWith(".cold")), undefined);
});

Deno.test("calls into the C library lead to named PLT stubs, whatever the linker", async () => {
  for (const name of SHAPES.filter((name) => name !== "gcc-no-plt")) {
    const callees = (await loadBinary(built(name))).function("fatal").callees();
    assert.deepEqual(callees.map(({ symbol }) => symbol), ["puts@PLT", "exit@PLT"], name);
  }
});

Deno.test("the stubs of a static program have eight bytes, and the names of their indirect functions", async () => {
  const callees = (await loadBinary(built("tiny"))).function("_start").callees().slice(1);
  assert.deepEqual(callees.map(({ symbol, address, size }) => [symbol, address, size]), [
    ["chosen@PLT", "0x400178", 8],
    ["other@PLT", "0x400180", 8],
  ]);
});

Deno.test("perf2bolt names the stub of a shared object's own function after any of its aliases", async () => {
  const library = await loadBinary(built("libshapes.so"));
  assert.equal(library.function("recurse.localalias/1@PLT").symbol, "recurse@PLT");
  assert.equal(library.function("leaf_alias@PLT").symbol, "leaf@PLT");
});

Deno.test("a function is found by symbol, by name with or without parameters, and by address", async () => {
  const pair = await loadBinary(built("pair-1"));
  const fn = pair.function("_ZN4shop5priceEi");
  const address = Number(fn.address);
  for (const query of ["shop::price(int)", fn.address, address + 1, BigInt(address), fn]) {
    assert.equal(pair.function(query), fn);
  }
  assert.equal((await loadBinary(built("throws"))).function("risky").symbol, "_Z5riskyi");
  assert.throws(() => pair.function("shop::price"), refusal(/price\(int\)[^]*price\(char const\*\)/));
  assert.throws(() => pair.function("edted"), refusal(/nearest[^]*edited/));
  assert.throws(() => pair.function(1), refusal(/no function at 0x1/));
});
