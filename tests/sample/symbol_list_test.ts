import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { readSectionTable } from "../../lib/profile/sample/sections.ts";
import { loadFunctionNames } from "../../lib/remap/symbol_file.ts";
import { mergeProfiles, type SampleProfile } from "../../mod.ts";
import { demo } from "../support/process.ts";
import { profileOf2019, sampleFixture, withoutOffsetTable } from "./files.ts";
import { load, written } from "./profiles.ts";

Deno.test("the symbol list is compressed alone, with the rest, or alone not", async () => {
  const profile = await load(sampleFixture("plain.extbinary"));
  const cases = [[{ compressSymbolList: true }, [3]], [{ compress: true, compressSymbolList: false }, [
    1,
    2,
    6,
    4,
    32,
    5,
  ]]] as const;
  for (const [options, compressed] of cases) {
    const { bytes } = written(profile, "extbinary", options);
    assert.deepEqual(readSectionTable(bytes, "").filter((it) => it.commonFlags & 1).map((it) => it.type), compressed);
    assert.deepEqual((await load(bytes)).symbolList(), ["foo", "main", "unused"]);
  }
});

Deno.test("the list of 2019 is read, plain and compressed", async () => {
  for (const compressed of [false, true]) {
    assert.deepEqual((await load(profileOf2019(["main", "_Z3goov"], compressed))).symbolList(), ["_Z3goov", "main"]);
  }
});

Deno.test("a list of today that looks like one of 2019 is not taken for it", async () => {
  // "a" and its NUL read as the sizes 97 and 0, and 97 bytes follow.
  const names = ["a", "b".repeat(96)];
  const profile = (await load(sampleFixture("plain.prof"))).withSymbolList(names);
  assert.deepEqual((await load(written(profile, "extbinary").bytes)).symbolList(), names);
  // "a" and "b" read as the sizes 97 and 98, and 98 bytes follow that are no zlib stream.
  const name = `ab${"c".repeat(97)}`;
  assert.deepEqual((await load(withoutOffsetTable(encodeText(`${name}\0`)))).symbolList(), [name]);
});

Deno.test("merging unites the lists", async () => {
  const other = (await load("x:1:1\n")).withSymbolList(["x", "main"]);
  const merged = await mergeProfiles([sampleFixture("plain.extbinary"), other]) as SampleProfile;
  assert.deepEqual(merged.symbolList(), ["foo", "main", "unused", "x"]);
});

Deno.test("a list comes from text or from a binary", async () => {
  assert.deepEqual(await loadFunctionNames(encodeText("\ufeff  b \r\n\r\na\r\nb")), ["b", "a"]);
  const names = await loadFunctionNames(demo("v1"));
  assert.ok(names.includes("main") && names.includes("_Z12sort_batchesP5Orderm") && !names.includes("_edata"));
  await assert.rejects(loadFunctionNames(sampleFixture("plain.extbinary")), /found an LLVM sample profile/);
});

Deno.test("names are sampled, cold or new by the compiler's rules", async () => {
  const bare = await load("f:9:1\n 1: 4 target:4\n 2: inlinee:5\n  1: 5\n");
  const listed = bare.withSymbolList(["f", "target", "inlinee", "idle", "idle.llvm.1"]);
  for (const profile of [listed, await load(written(listed, "extbinary", { md5: true }).bytes)]) {
    const expected = {
      sampled: ["f", "f.cold", "target", "inlinee", "inlinee.llvm.2"],
      cold: ["idle", "idle.llvm.1"],
      new: ["idle.llvm.2", "fresh"],
    };
    for (const [kind, names] of Object.entries(expected)) {
      for (const name of names) assert.equal(profile.classify(name), kind, name);
    }
    assert.equal(profile.classify("fresh", { accurate: true }), "cold");
    assert.equal(profile.classify("f.cold", { suffixes: "selected" }), "new");
    assert.equal(profile.classify("f.part.1.llvm.2", { suffixes: "selected" }), "sampled");
  }
  assert.equal(bare.classify("idle"), "unknown");
  assert.equal(bare.classify("f.__uniq.1"), "sampled");
  const unique = await load("f.__uniq.1:1:1\n");
  assert.deepEqual(["f.__uniq.1.llvm.3", "f.__uniq.2"].map((name) => unique.classify(name)), ["sampled", "unknown"]);
});
