import assert from "node:assert/strict";
import { BranchProfile, InstrProfile, loadBinary, mapSymbols, proposeRules } from "../../mod.ts";
import { demo } from "../support/process.ts";

/** Each function is its name, and perhaps its hash and its count. */
function profile(...functions: (string | [name: string, hash: number, count?: number])[]) {
  const rows = functions.map((fn) => typeof fn === "string" ? [fn, 1] as const : fn);
  return InstrProfile.from({
    functions: rows.map(([name, hash, count = 1]) => ({ name, hash: `0x${hash}`, counters: [count] })),
  });
}
const renames = (...args: Parameters<typeof mapSymbols>) => Object.fromEntries(mapSymbols(...args).renames);

Deno.test("statics of one name follow their files, which their neighbours tell apart", () => {
  const before = profile("a.c;init", "a.c;parse", "b.c;init", "b.c;print", "c.c;init");
  const after = profile("c.c;init", "out/y.c;init", "out/y.c;print", "in/x.c;init", "in/x.c;parse");
  assert.deepEqual(renames(before, after, []), {
    "a.c;init": "in/x.c;init",
    "a.c;parse": "in/x.c;parse",
    "b.c;init": "out/y.c;init",
    "b.c;print": "out/y.c;print",
    "c.c;init": "c.c;init",
  });
});

Deno.test("statics without neighbours are told apart by their control flow", () => {
  const mapped = renames(profile(["a.c:f", 1], ["b.c:f", 2]), profile(["x.c:f", 2], ["y.c:f", 1]), []);
  assert.deepEqual(mapped, { "a.c:f": "y.c:f", "b.c:f": "x.c:f" });
});

Deno.test("a static does not take the counts of another file's that stayed", () => {
  assert.equal(renames(profile("a.c;f", "b.c;f"), profile("b.c;f"), [])["a.c;f"], "a.c;f");
});

Deno.test("a function is followed when it becomes static or global, and when its file and a type are renamed", () => {
  const rules = [{ kind: "name", before: "1A", after: "1B" }] as const;
  assert.deepEqual(renames(profile("a.c;f", "g", "a.cc;_ZL1h1A"), profile("f", "a.c;g", "b.cc;_ZL1h1B"), rules), {
    "a.c;f": "f",
    "g": "a.c;g",
    "a.cc;_ZL1h1A": "b.cc;_ZL1h1B",
  });
});

Deno.test("BOLT's name for a local follows its file too", () => {
  const bolt = (symbol: string) => BranchProfile.from({ samples: [{ symbol, offset: 0, count: 1 }] });
  assert.deepEqual(renames(bolt("f/old.c/1"), bolt("f/new.c/1"), []), { "f/old.c/1": "f/new.c/1" });
});

Deno.test("a new binary gives the base name of a local function's file", async () => {
  const mapped = renames(profile("src/gone.c;frame_dummy"), await loadBinary(demo("v2")), []);
  assert.deepEqual(mapped, { "src/gone.c;frame_dummy": "src/crtstuff.c;frame_dummy" });
});

Deno.test("Rust's v0 names are followed to a crate with other metadata, and need no rule", () => {
  const names = (crate: string, unit: string) =>
    ["h", "m"].map((type) => `app.${unit}-cgu.1;_RINvCs${crate}_3app5total${type}EB2_`);
  const before = names("kSmZSgAHdtl", "f32ab082571b4339");
  const after = names("355x3QV25IA", "23e6214fe6c37822");
  const sides = [profile(...before), profile(...after.toReversed())] as const;
  assert.deepEqual(Object.values(renames(...sides, [])), after);
  assert.deepEqual(proposeRules(...sides).toArray(), []);
});

Deno.test("instances under one legacy Rust name pair by control flow, then by counts, and otherwise not at all", () => {
  const total = (digit: number) => `_ZN3app5total17h${String(digit).repeat(16)}E`;
  const before = profile([total(1), 1, 10], [total(2), 1, 700], [total(3), 2, 90]);
  const ran = profile([total(4), 2, 0], [total(5), 1, 21], [total(6), 1, 3]);
  assert.deepEqual(Object.values(renames(before, ran, [])), [total(6), total(5), total(4)]);
  const idle = profile([total(4), 2, 0], [total(5), 1, 0], [total(6), 1, 0]);
  assert.deepEqual(mapSymbols(before, idle, []).unmatched, [total(1), total(2)]);
});
