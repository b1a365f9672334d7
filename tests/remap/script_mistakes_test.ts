import assert from "node:assert/strict";
import * as api from "../../mod.ts";
import { demo, inRepository } from "../support/process.ts";

const example = (name: string) => inRepository(`examples/renames/${name}`);
const profile = await api.loadProfile(example("old.proftext")) as api.InstrProfile;
const samples = api.SampleProfile.from({ functions: [{ name: "main", total: 1, head: 0, lines: [] }] });
const rules = await api.loadRemapRules(example("renames.map"));

Deno.test("mapSymbols takes a profile or a binary for its symbols", async () => {
  const after = await api.loadSymbols(example("new.symbols"));
  assert.deepEqual(api.mapSymbols(profile, after, rules), api.mapSymbols(profile.symbolNames(), after, rules));
  const [v1, v2] = [await api.loadBinary(demo("v1")), await api.loadBinary(demo("v2"))];
  const { renames } = api.mapSymbols(v1, v2, [{ kind: "name", before: "4util", after: "9integrity" }]);
  assert.equal(renames.get("_ZN4util8checksumEPKvm"), "_ZN9integrity8checksumEPKvm");
});

Deno.test("what an untyped script gets wrong is an error that says what to pass", async () => {
  const path = "some/file" as never;
  const promise = Promise.resolve([]) as never;
  const nothing = undefined as never;
  const lines = [nothing];
  const mistakes: [() => unknown, RegExp][] = [
    [() => api.mapSymbols(path, [], rules), /await loadSymbols/],
    [() => api.proposeRules(promise, []), /await loadSymbols/],
    [() => samples.withSymbolList(promise), /await loadSymbols/],
    [() => api.mapSymbols([], [], path), /await loadRemapRules/],
    [() => api.byRules(promise), /await loadRemapRules/],
    [() => api.proposeRules([], [], { rules: promise }), /await loadRemapRules/],
    [() => api.proposeRules([], [], { profile: path }), /await loadProfile/],
    [() => api.remapProfile(path, new Map()), /await loadProfile/],
    [() => api.saveProfile(promise, path), /await loadProfile/],
    [() => api.saveProfile(samples, nothing), /a path or a URL/],
    [() => api.saveProfile(samples, path, "text" as never), /format: "text"/],
    [() => api.saveProfile(samples, path, { compres: true } as never), /did you mean compress/],
    [() => api.remapProfile(profile, () => ""), /gives a name or undefined/],
    [() => api.remapProfile(profile, () => false as never), /gave "false"/],
    [() => api.mergeProfiles(samples as never), /found a single one/],
    [() => api.mergeProfiles([nothing]), /an input is/],
    [() => api.mergeProfiles([{ profile, weigth: 2 } as never]), /did you mean weight/],
    [() => profile.function(nothing), /name of a function/],
    [() => samples.function(nothing), /name of a function/],
    [() => samples.withTraits({ contextSensitive: true } as never), /follows from the functions/],
    [() => api.InstrProfile.from({ functions: [nothing] }), /expected a function's row/],
    [() => api.SampleProfile.from({ functions: [{ ...samples.function("main"), lines }] }), /main: item 0 of lines/],
  ];
  for (const [mistake, message] of mistakes) {
    await assert.rejects(async () => await mistake(), { name: "HotlensError", message });
  }
});
