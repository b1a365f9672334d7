import assert from "node:assert/strict";
import { mapSymbols } from "../../lib/remap/map_symbols.ts";
import { loadRenames } from "../../lib/remap/renames.ts";
import { loadRemapRules } from "../../lib/remap/rules.ts";
import { loadSymbols } from "../../lib/remap/symbol_file.ts";
import { demo, hotlens, inRepository, scratch } from "../support/process.ts";

const bytes = (text: string) => new TextEncoder().encode(text);
const example = (name: string) => inRepository(`examples/renames/${name}`);

async function equivalent(rules: string, before: string, after: string) {
  return mapSymbols([before], [after], await loadRemapRules(bytes(rules))).renames.get(before) === after;
}

Deno.test("rules apply after substitutions and template parameters are resolved", async () => {
  assert.ok(await equivalent("name N1N1XE N1M1XE", "_ZN1N1fENS_1XES0_", "_ZN1N1fEN1M1XES1_"));
  assert.ok(await equivalent("type 1A 1B", "_Z1fI1AEvT_", "_Z1fI1BEvS0_"));
  assert.ok(await equivalent("name 1A 1B", "_ZN1AC1Ev", "_ZN1BC1Ev"));
  assert.ok(await equivalent("name 3foo N3foo6detailE", "_ZN3foo1fEv", "_ZN3foo6detail1fEv"));
  assert.ok(await equivalent("type i l\ntype l x", "_Z1fi", "_Z1fx"));
  assert.ok(!await equivalent("name N1N1XE N1M1XE", "_ZN1N1YE", "_ZN1M1YE"));
});

Deno.test("St is std, but each abbreviation needs a rule of its own", async () => {
  assert.ok(await equivalent("name St NSt3__1E", "_ZSt4movev", "_ZNSt3__14moveEv"));
  assert.ok(await equivalent("", "_ZSt1fv", "_ZN3std1fEv"));
  assert.ok(!await equivalent("name St NSt3__1E", "_Z1fSaIiE", "_Z1fNSt3__19allocatorIiEE"));
  assert.ok(await equivalent("name Sa NSt3__19allocatorE", "_Z1fSaIiE", "_Z1fNSt3__19allocatorIiEE"));
});

Deno.test("a symbol that is not mangled is one identifier", async () => {
  assert.ok(await equivalent("encoding 6memcpy 7memmove", "memcpy", "memmove"));
  assert.ok(await equivalent("name 3foo 3bar", "foo", "bar"));
});

Deno.test("linkage, discriminators and thunk offsets do not count; variants, tags and suffixes do", async () => {
  for (const [a, b] of [["_ZL1fv", "_Z1fv"], ["_ZZ1fvE1x_0", "_ZZ1fvE1x"], ["_ZThn8_N1A1fEv", "_ZThn16_N1A1fEv"]]) {
    assert.ok(await equivalent("", a, b), a);
  }
  for (const [a, b] of [["_ZN1AC1Ev", "_ZN1AC2Ev"], ["_Z1fB1tv", "_Z1fv"], ["_Z1fv.llvm.1", "_Z1fv.llvm.2"]]) {
    assert.ok(!await equivalent("", a, b), a);
  }
});

Deno.test("a templated conversion operator is mapped", async () => {
  assert.ok(await equivalent("name 1A 1B", "_ZN1AcvT_IiEEv", "_ZN1BcvT_IiEEv"));
  assert.ok(!await equivalent("name 1A 1B", "_ZN1AcvT_IiEEv", "_ZN1BcvT_IlEEv"));
});

Deno.test("a profile's name for a local is mapped by its symbol, and keeps the rest", async () => {
  const before = ["a.cc;_ZL1f1A", "dir/a.cc:_ZL1f1A", "_ZL1f1A/1", "_ZL1f1A/a.cc/2", "_Z1g1A"];
  const { renames } = mapSymbols(before, ["_ZL1f1B", "_Z1g1B/1"], await loadRemapRules(bytes("type 1A 1B")));
  assert.deepEqual([...renames.values()], before.map((name) => name.replace("1A", "1B")));
});

Deno.test("a bad rule is reported with its line", async () => {
  const cases: [string, RegExp][] = [
    ["# fine\n\nname 1a", /^<bytes>:3: expected 'kind mangled_name mangled_name', found "name 1a"/],
    ["nom 1a 1b", /:1: invalid kind/],
    ["type 1a Q", /:1: could not demangle "Q" as a <type>/],
    ["name geo::Point 1b", /mangled, that name is N3geo5PointE$/],
    ["encoding _Z1fv 1gv", /leave out the _Z$/],
    ["type i l\ntype c s\ntype i c", /:3: "i" and "c" have both been used in prior remappings/],
    ["\x7fELF\0", /expected a file of remapping rules, found an ELF/],
  ];
  for (const [text, message] of cases) {
    await assert.rejects(loadRemapRules(bytes(text)), { name: "HotlensError", message });
  }
});

Deno.test("in a table of renames the first entry counts, and rules are told from it", async () => {
  assert.deepEqual([...await loadRenames(bytes("# c\r\na b \r\n\r\na c\nb d"))], [["a", "b"], ["b", "d"]]);
  await assert.rejects(loadRenames(bytes("a b\nname 1a 1b")), /:2: expected 'old_symbol new_symbol'.*that is a rule/);
});

Deno.test("symbols are read from a list, a binary or a profile, and other files are named", async () => {
  assert.deepEqual(await loadSymbols(bytes("# c\n _Z1fv\r\n\nmain")), ["_Z1fv", "main"]);
  assert.ok((await loadSymbols(demo("v1"))).includes("_ZN4util8checksumEPKvm"));
  assert.ok((await loadSymbols(demo("v1.fdata"))).includes("_ZN4util8checksumEPKvm"));
  assert.ok((await loadSymbols(example("old.proftext"))).includes("shapes.cpp:_ZL5cross5PointS_"));
  await assert.rejects(loadSymbols(example("renames.map")), /found a file of remapping rules/);
  await assert.rejects(loadSymbols(bytes("0000000000001139 T main\n")), /:1: expected only a symbol/);
});

Deno.test("cxxmap prints the mapping in the old order, and warns with lines when asked", async () => {
  using folder = scratch();
  const old = folder.file("old", "_Z1g1A\n_Zbroken\n_Z4gonev\nmain\n");
  const rules = folder.file("rules", "type 1A 1B\n");
  const current = folder.file("new", "main\n_Z1g1B\n_Zbroken\n_Z1g1A\n");
  const { stdout, stderr } = await hotlens(["cxxmap", old, current, "-r", rules, "-Wambiguous", "-Wincomplete"]);
  assert.equal(stdout, "_Z1g1A _Z1g1B\nmain main\n");
  assert.deepEqual(stderr.trimEnd().split("\n"), [
    `warning: ${current}:4: symbol _Z1g1A is equivalent to earlier symbol _Z1g1B`,
    "note: later symbol will not be the target of any remappings",
    `warning: ${old}:3: no new symbol matches old symbol _Z4gonev`,
  ]);
  assert.equal((await hotlens(["cxxmap", old, current])).code, 2);
});

Deno.test("the first equivalent is taken, in whatever order the old symbols come", () => {
  const after = ["_Z1fv", "_Z1", "_Z1gv", "_ZL1fv", "_Z1fv", "main"];
  const before = ["_Z1fv", "_Z1", "_ZL1fv", "_ZL1gv", "_Z2", "main"];
  for (const order of [before, before.toReversed()]) {
    assert.deepEqual(mapSymbols(order, after, []), {
      renames: new Map([["_Z1fv", "_Z1fv"], ["_ZL1fv", "_Z1fv"], ["_ZL1gv", "_Z1gv"], ["main", "main"]]),
      unmatched: ["_Z2"],
      ambiguous: new Map([["_ZL1fv", "_Z1fv"]]),
    });
  }
});
