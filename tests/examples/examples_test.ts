import assert from "node:assert/strict";
import { ADDRESS_CSV } from "../../examples/custom_codec.ts";
import { loadRun } from "../../mod.ts";
import { demo, inRepository, mustRun, scratch } from "../support/process.ts";

/** The lines that an example prints, run from an empty folder and allowed only to read. */
async function output(script: string): Promise<string[]> {
  using folder = scratch();
  const command = [Deno.execPath(), "run", "--allow-read", inRepository(`examples/${script}`)];
  return (await mustRun(command, { cwd: folder.path })).stdout.trimEnd().split("\n");
}

Deno.test("the custom report splits growth into calls and cost for each call", async () => {
  const rows = (await output("custom_report.ts")).filter((line) => line.startsWith("|")).slice(2);
  // There are 100,000 orders, each with one call of run_vm and one of slot_of, which is 12 instructions without a
  // branch. The other costs are llvm-bolt's scores.
  assert.deepEqual(rows.map((row) => row.replaceAll("\\", "").split("|").slice(1, -1).map((cell) => cell.trim())), [
    ["run_vm(Rule const&, Order const&)", "changed", "5,800,000", "100,000", "100,000", "254", "312"],
    ["count_suspicious(Order const*, unsigned long)", "added", "1,671,818", "0", "1", "", "1,671,818"],
    ["slot_of(long)", "added", "1,200,000", "0", "100,000", "", "12"],
  ]);
});

Deno.test("the custom matcher joins the two rows of the renamed function", async () => {
  // By objdump: 79 instructions for each of 131,072 bytes, and 7 around the loop.
  const cost = 79 * 131_072 + 7;
  assert.deepEqual(await output("custom_matcher.ts"), [
    "Matching by name:",
    `  util::checksum(void const*, unsigned long): removed, delta ${-cost}, matched by nothing`,
    `  integrity::checksum(void const*, unsigned long): added, delta ${cost}, matched by nothing`,
    "Matching by name, then by namespace:",
    "  integrity::checksum(void const*, unsigned long): same, delta 0, matched by namespace",
  ]);
});

Deno.test("the custom codec's addresses land in the functions that nm puts them in", async () => {
  assert.deepEqual(await output("custom_codec.ts"), [
    "600 of 1000 samples: run_vm(Rule const&, Order const&)",
    "350 of 1000 samples: util::checksum(void const*, unsigned long)",
    "50 of 1000 samples: generate_orders(Order*, unsigned long)",
  ]);
});

Deno.test("the custom codec takes a spreadsheet's line ends, and names a bad line", async () => {
  using folder = scratch();
  const load = (text: string) => loadRun(demo("v1"), folder.file("a.csv", text), { codecs: [ADDRESS_CSV] });
  assert.equal((await load("\ufeffaddress,count\r\n0x13A0,3\r\n\r\n0x13a0,4")).function("checksum").cost, 7);
  await assert.rejects(load("address,count\n0x13a0,3\n0x13a0\n"), /a\.csv:3: expected a hex address and a count/);
});

Deno.test("the example of BOLT's YAML gives the costs of the fdata that it was made from", async () => {
  const costs = async (profile: string) =>
    (await loadRun(demo("v1"), profile)).functions().map((row) => [row.name, row.cost]).toArray();
  assert.deepEqual(await costs(inRepository("examples/bolt/v1.yaml")), await costs(demo("v1.fdata")));
});
