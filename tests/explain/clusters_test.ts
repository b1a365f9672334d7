import assert from "node:assert/strict";
import { scopesOf } from "../../lib/explain/clusters.ts";

Deno.test("a symbol's outer scopes are read without demangling it", () => {
  // The scopes are those that c++filt prints.
  const scopes = {
    _ZNK4llvm9StringRef4findES0_m: ["llvm", "StringRef"],
    _ZN4llvm8DenseMapIiiE4growEj: ["llvm", "DenseMap"],
    _ZN4llvm8erase_ifIiEEvRT_: ["llvm"],
    _ZN2db5TableC2Ev: ["db", "Table"],
    _ZN12_GLOBAL__N_16Parser4nextEv: ["Parser"],
    _ZNSt6vectorIiSaIiEE9push_backERKi: ["std", "vector"],
    _ZN4json6object6Object3get17h0123456789abcdefE: ["json", "object", "Object"],
    _Z5parsev: [],
    luaH_get: [],
  };
  for (const [symbol, expected] of Object.entries(scopes)) assert.deepEqual(scopesOf(symbol), expected, symbol);
});
