import assert from "node:assert/strict";
import { proposeRules } from "../../lib/api/propose_rules.ts";
import { loadBinary } from "../../lib/binary/binary.ts";
import { byName } from "../../lib/match/functions/by_name.ts";
import { byRules } from "../../lib/match/functions/by_rules.ts";
import { matchFunctions } from "../../lib/match/functions/matching.ts";
import { BranchProfile } from "../../lib/profile/branch/branch_profile.ts";
import { InstrProfile } from "../../lib/profile/instr/instr_profile.ts";
import { mapSymbols } from "../../lib/remap/map_symbols.ts";
import { inValidOrder } from "../../lib/remap/propose/rule_order.ts";
import { searchRules } from "../../lib/remap/propose/search.ts";
import { loadRemapRules, type RemapRule, ruleLine } from "../../lib/remap/rules.ts";
import { loadSymbols } from "../../lib/remap/symbol_file.ts";
import { demo, hotlens, inRepository } from "../support/process.ts";

const example = (name: string) => inRepository(`examples/renames/${name}`);
const OLD = await loadSymbols(example("old.symbols"));
const NEW = await loadSymbols(example("new.symbols"));
const KEPT = ["_Z4keepv", "_Z4keepi", "_Z4keepl"];
const lines = (rules: Iterable<RemapRule>) => Array.from(rules, ruleLine);
const propose = (before: string[], after: string[]) => lines(proposeRules([...KEPT, ...before], [...KEPT, ...after]));

Deno.test("a namespace and a type renamed together are both found, and recover every symbol", () => {
  const rules = proposeRules(OLD, NEW);
  assert.deepEqual(lines(rules), ["name 3geo 6shapes", "name 5Point 4Vec2"]);
  assert.equal(rules.sum("symbols"), OLD.filter((symbol) => !NEW.includes(symbol)).length);
  assert.deepEqual(mapSymbols(OLD, NEW, rules).unmatched, []);
});

Deno.test("one rule for a namespace is preferred to one for each class in it", () => {
  const names = (space: string) =>
    ["1A3getEv", "1A3putEv", "4Heap3topEv", "4Heap3popEv", "4initEv"].map((rest) => `_ZN${space}${rest}`);
  assert.deepEqual(propose(names("2ui"), names("4draw")), ["name 2ui 4draw"]);
});

Deno.test("a type renamed inside a renamed namespace is found in a later round", () => {
  const names = (space: string, type: string) => [
    ...["4load", "4save", "5flush"].map((name) => `_ZN${space}${name}Ev`),
    ...["4draw", "4move"].map((name) => `_ZN${space}${name}ERKNS_${type}E`),
  ];
  const before = names("2ui", "3Box");
  const after = names("3gui", "5Frame");
  assert.deepEqual([...mapSymbols(before, after, proposeRules(before, after)).renames.values()], after);
});

Deno.test("a namespace and a type in it are found where no function shows the namespace's rename alone", () => {
  const functions = (space: string, type: string) =>
    ["4draw", "4move"].map((name) => `_ZN${space}${name}ERKNS_${type}E`);
  const withMethods = (
    space: string,
    type: string,
  ) => [...functions(space, type), `_ZN${space}${type}4areaEv`, `_ZN${space}${type}4growEi`];
  for (const names of [functions, withMethods]) {
    const before = names("2ui", "3Box");
    const after = names("3gfx", "5Frame");
    assert.deepEqual([...mapSymbols(before, after, proposeRules(before, after)).renames.values()], after);
  }
});

Deno.test("a method renamed in many classes, a moved class and a changed typedef each get one rule", () => {
  const classes = ["1A", "1B", "1C", "1D"];
  const methods = ["3get", "3put", "5clear"];
  const named = (method: string) => classes.map((name) => `_ZN${name}${method}Ev`);
  assert.deepEqual(propose(named("7getSize"), named("4size")), ["name 7getSize 4size"]);
  const within = (scope: string) => methods.map((name) => `_ZN${scope}${name}Ev`);
  assert.deepEqual(propose(within("1a5Cache"), within("1a2v25Cache")), ["name N1a5CacheE N1a2v25CacheE"]);
  const taking = (type: string) => methods.map((name) => `_Z${name}${type}`);
  assert.deepEqual(propose(taking("j"), taking("m")), ["type j m"]);
});

Deno.test("nothing is proposed for the same program, for unrelated ones, or on a likeness alone", () => {
  assert.deepEqual(lines(proposeRules(OLD, OLD)), []);
  const program = (type: string, own: string) => [
    ...["3runEv", "5resetEv", "C2Ev", "D2Ev"].map((member) => `_ZN${type}${member}`),
    ...Array.from({ length: 26 }, (_, i) => `_Z3${own}${String.fromCharCode(97 + i)}v`),
    "main",
  ];
  assert.deepEqual(lines(proposeRules(program("6Parser", "aa"), program("6Player", "bb"))), []);
  assert.deepEqual(propose(["_ZN1A5parseEv"], ["_ZN1A6parse2Ev"]), []);
});

Deno.test("a rule that would give a matched symbol a second counterpart is not proposed", () => {
  const methods = (type: string) => ["3get", "3put", "5clear", "4size"].map((name) => `_ZN${type}${name}Ev`);
  assert.deepEqual(propose(methods("3Map"), methods("7MapImpl")), ["name 3Map 7MapImpl"]);
  assert.deepEqual(
    propose([...methods("3Map"), "_ZN3MapD2Ev"], ["_ZN3MapD2Ev", ...methods("7MapImpl"), "_ZN7MapImplD2Ev"]),
    [],
  );
});

Deno.test("a profile ranks the rules by share, and gives the hottest example", () => {
  const samples = [["_ZL5cross5PointS_/1", 60], ["_ZNK3geo6Circle4areaEv", 30], ["main", 10]] as const;
  const profile = BranchProfile.from({ samples: samples.map(([symbol, count]) => ({ symbol, offset: 0, count })) });
  const rows = proposeRules(OLD, NEW, { profile }).toArray().map(({ share, exampleBefore }) => [share, exampleBefore]);
  assert.deepEqual(rows, [[0.6, "_ZL5cross5PointS_"], [0.3, "_ZNK3geo6Circle4areaEv"]]);
});

Deno.test("equal code is evidence where names are not enough, for C functions too", async () => {
  const before = await loadBinary(demo("v1"));
  const after = await loadBinary(demo("v2"));
  const { renames } = mapSymbols(before.symbolNames(), after.symbolNames(), proposeRules(before, after));
  assert.equal(renames.get("_ZN4util8checksumEPKvm"), "_ZN9integrity8checksumEPKvm");
  assert.deepEqual(lines(searchRules(["main", "scan"], ["main", "lex"], {})), []);
  assert.deepEqual(lines(searchRules(["main", "scan"], ["main", "lex"], { equalCode: [["scan", "lex"]] })), [
    "encoding 4scan 3lex",
  ]);
});

Deno.test("equal code renames a class, and not its methods one by one", () => {
  const before = ["_ZN4bank6Ledger5totalEv", "_ZN4bank6Ledger4openENS_4ItemE"];
  const after = ["_ZN3fin4Book5totalEv", "_ZN3fin4Book4openENS_4UnitE"];
  const found = searchRules([...KEPT, ...before, "gone"], [...KEPT, ...after], { equalCode: [[before[0], after[0]]] });
  assert.ok(lines(found).includes("name N4bank6LedgerE N3fin4BookE"), lines(found).join("\n"));
});

Deno.test("two classes with the same methods are not paired by a guess", () => {
  const methods = (name: string) => ["2ofEv", "3getEv", "3setEi"].map((method) => `_ZN${name}${method}`);
  const before = ["4Flat", "5Share"].flatMap(methods);
  assert.deepEqual(propose(before, ["5Fixed", "7Percent"].flatMap(methods)), []);
  // One that is told by its spelling settles the other.
  assert.deepEqual(propose(before, ["7Percent", "8FlatRate"].flatMap(methods)).sort(), [
    "name 4Flat 8FlatRate",
    "name 5Share 7Percent",
  ]);
});

Deno.test("equal code in instances of a template does not make its arguments one type", () => {
  const pair = ["_ZNSt6vectorI3CatE5clearEv", "_ZNSt6vectorI5TruckE5clearEv"] as const;
  assert.deepEqual(lines(searchRules([...KEPT, pair[0]], [...KEPT, pair[1]], { equalCode: [pair] })), []);
});

Deno.test("a rule whose two sides are in earlier rules moves ahead of them", async () => {
  const [first, second, third] = await Promise.all(
    ["type i l", "type c s", "type i c"].map(async (line) => (await loadRemapRules(new TextEncoder().encode(line)))[0]),
  );
  assert.deepEqual(inValidOrder([first, second, third]), [first, third, second]);
});

Deno.test("cxxmap --propose prints the given rules, then those that it adds, as a rule file", async () => {
  const args = ["cxxmap", example("old.symbols"), example("new.symbols"), "--propose", "-r", "-"];
  const { bytes, stdout } = await hotlens(args, { stdin: "type 5Point 4Vec2\n" });
  assert.deepEqual(lines(await loadRemapRules(bytes)), ["type 5Point 4Vec2", "name 3geo 6shapes"]);
  assert.match(stdout, /# 9 symbols, such as\n# +geo::.*\n# +-> shapes::/);
});

Deno.test("byRules matches a renamed function that byName leaves", async () => {
  const before = await loadBinary(demo("v1"));
  const after = await loadBinary(demo("v2"));
  const partners = (rules: RemapRule[]) =>
    matchFunctions({ binary: before }, { binary: after }, [byName(), byRules(rules)]).before
      .partners(before.function("util::checksum")).map(({ symbol }) => symbol);
  assert.deepEqual(partners([]), []);
  assert.deepEqual(partners([{ kind: "name", before: "4util", after: "9integrity" }]), ["_ZN9integrity8checksumEPKvm"]);
  assert.throws(() => byRules([{ kind: "name", before: "util", after: "1a" }]), /could not demangle "util"/);
});

/** The rules for two profiles. Functions in the same place have the same control flow, unless `hashes` says otherwise. */
function proposeForProfiles(
  before: string[],
  after: string[],
  { counters = [1], hashes = after.map((_, i) => i) } = {},
) {
  const profile = (names: string[], hashOf: (i: number) => number) =>
    InstrProfile.from({ functions: names.map((name, i) => ({ name, hash: `0x${hashOf(i)}`, counters })) });
  return lines(proposeRules(profile(before, (i) => i), profile(after, (i) => hashes[i]))).sort();
}

Deno.test("a refactor is found where the optimiser has left one function to show two renames", () => {
  const names = (space: string, type: string) => [
    `_ZN${space}4Pump3runERNS_${type}E`,
    ...["5clearEv", "4growEm"].map((member) => `_ZNSt6vectorIN${space}4DropEE${member}`),
  ];
  const expected = ["name 4Tank 6Bucket", "name 5water 5fluid"];
  const [before, after] = [names("5water", "4Tank"), names("5fluid", "6Bucket")];
  assert.deepEqual(propose(before, after).sort(), expected);
  assert.deepEqual(proposeForProfiles([before[0], "main", "gone"], [after[0], "main"]), expected);
  assert.deepEqual(proposeForProfiles([before[0], "main", "gone"], [after[0], "main"], { hashes: [7, 1] }), []);
});

Deno.test("control flow tells apart classes with the same methods, and finds a name that others have too", () => {
  const methods = (name: string) => ["3getEv", "3setEi"].map((method) => `_ZN${name}${method}`);
  assert.deepEqual(
    proposeForProfiles(["4Flat", "5Share"].flatMap(methods), ["5Fixed", "7Percent"].flatMap(methods)),
    ["name 4Flat 5Fixed", "name 5Share 7Percent"],
  );
  assert.deepEqual(proposeForProfiles(["_ZN1A3addEi", "_ZN1C6insertEv"], ["_ZN1B6insertEi", "_ZN1C6insertEv"]), [
    "name 1A 1B",
    "name 3add 6insert",
  ]);
});

Deno.test("beside other changes, a C function's new name takes control flow that is too large for chance", () => {
  const [before, after] = [["main", "scan", "gone"], ["main", "lex"]];
  assert.deepEqual(proposeForProfiles(before, after), []);
  assert.deepEqual(proposeForProfiles(before, after, { counters: [1, 2, 3, 4, 5, 6] }), ["encoding 4scan 3lex"]);
});
