import assert from "node:assert/strict";
import { type Codec, InstrProfile, loadProfile, SampleProfile, saveProfile } from "../../mod.ts";
import { demo, inRepository, scratch } from "../support/process.ts";

const sample = SampleProfile.from({ functions: [{ name: "f", total: 1, head: 1, lines: [] }] });
const instr = InstrProfile.from({ functions: [{ name: "f", hash: "0x1", counters: [1] }] });
const branch = await loadProfile(demo("v1.fdata"));
const block = await loadProfile(inRepository("examples/bolt/v1.yaml"));

Deno.test("an extension that names a format chooses it, and any other gives the usual one", async () => {
  using folder = scratch();
  const cases = [
    [sample, { "a.proftext": "text", "a.TXT": "text", "a.profdata": "extbinary", "a.prof": "extbinary" }],
    [instr, { "a.proftext": "text", "a.profdata": "indexed", "a": "indexed" }],
    [branch, { "a.txt": "fdata", "a.fdata.1": "fdata" }],
    [block, { "a.yml": "yaml" }],
  ] as const;
  for (const [profile, formats] of cases) {
    for (const [name, format] of Object.entries(formats)) {
      assert.deepEqual((await saveProfile(profile, folder.file(name))).warnings, []);
      assert.equal((await loadProfile(folder.file(name))).format, format, name);
    }
  }
  const json: Codec = { name: "json", detect: () => false, read: () => sample, write: () => Uint8Array.of(48) };
  await saveProfile(sample, folder.file("a.json"), { codecs: [json] });
  assert.equal(Deno.readTextFileSync(folder.file("a.json")), "0");
});

Deno.test("an extension of another format is refused, or gives a warning if the format was chosen", async () => {
  using folder = scratch();
  const cases = [[branch, "yaml"], [block, "fdata"], [instr, "profraw"], [sample, "json"], [sample, "gz"]] as const;
  for (const [profile, extension] of cases) {
    await assert.rejects(saveProfile(profile, folder.file(`a.${extension}`)), new RegExp(`written as .${extension};`));
  }
  assert.deepEqual([...Deno.readDirSync(folder.path)], []);
  const { warnings } = await saveProfile(branch, folder.file("a.yaml"), { format: "fdata" });
  assert.match(warnings.join(), /the format is fdata, though the name ends in .yaml$/);
});

Deno.test("an option that the format does not have gives a warning", async () => {
  using folder = scratch();
  const cases = [[instr, { compress: true }], [sample, { version: 7 }], [instr, {
    format: "text",
    version: 7,
  }]] as const;
  for (const [profile, options] of cases) {
    assert.equal((await saveProfile(profile, folder.file("a"), options)).warnings.length, 1);
  }
});
