import assert from "node:assert/strict";
import { readAddressTranslation } from "../../lib/bolt/address_translation.ts";
import { ByteReader } from "../../lib/io/byte_reader.ts";
import { encodeText } from "../../lib/io/text.ts";
import { diff, loadRun, toMarkdown } from "../../mod.ts";
import { convert, failure, PIE, runOf, walked } from "./tiny.ts";
import { translationNote } from "./translation_note.ts";

const read = (bytes: Uint8Array) => readAddressTranslation(new ByteReader(bytes, { file: "app.bolt" }));
const fdata = (...lines: string[]) => loadRun(PIE.binary, encodeText(lines.join("\n") + "\n"));

Deno.test("BOLT's tables lead from its output's offsets to the original's", () => {
  const tables = read(translationNote());
  const main = tables.get(0x1000)!;
  assert.deepEqual([3, 0xb, 0x14].map((offset) => main.target(offset)), [3, 0x23, 0x14]);
  assert.deepEqual([0xb, 0x16].map((offset) => main.source(offset)), [0x20, 0x14]);
  assert.deepEqual(main.crossings(2, 0x14), [[0, 0x20], [0x20, 0x10]]);
  assert.deepEqual([tables.get(0x800)!.parent, tables.get(0x800)!.target(2)], [0x1000, 0x32]);
  assert.throws(() => read(translationNote(1)), failure(/app\.bolt.*of function 1, but there are 1/));
});

Deno.test("an edge of translated fdata may come from the start of its block", async () => {
  const counts = async (run: ReturnType<typeof fdata>) => (await run).edges().toArray();
  assert.deepEqual(
    await counts(fdata("boltedcollection", "1 main 7 1 main b 0 5", "1 main b 1 main 2 0 3", "1 main b 1 main 7 0 2")),
    await counts(fdata("1 main 9 1 main b 0 5", "1 main f 1 main 2 0 3", "1 main d 1 main 7 0 2")),
  );
});

Deno.test("maxSamples takes the first samples only", async () => {
  assert.equal((await convert(PIE, walked(PIE), { maxSamples: 2 })).lines[0], "1 main 2 1 leaf/1 0 0 4");
});

Deno.test("the layout of a diff counts taken branches, calls, and the lines and pages of the hot code", async () => {
  const turns = (count: number) => [
    "0 [unknown] 0 1 main 0 0 1",
    "1 main 0 1 main 2 0 1",
    `1 main 2 1 leaf/1 0 0 ${count + 1}`,
    `1 main 2 1 main 7 0 ${count + 1}`,
    `1 main 9 1 main b 0 ${count}`,
    `1 main f 1 main 2 0 ${count}`,
    "1 main 9 1 main 11 0 1",
  ];
  // main starts 16 bytes before the end of a line. The far function is on another page, and hot only after.
  const far = (count: number) => `0 [unknown] 0 1 _ZN4tiny3farEv 0 0 ${count}`;
  const result = diff(await fdata(...turns(100), far(1)), await fdata(...turns(50), far(100)));
  assert.deepEqual(JSON.parse(JSON.stringify(result)).layout, {
    unit: "branches",
    before: { takenBranches: 101, calls: 101, cacheLines: 2, pages: 1 },
    after: { takenBranches: 51, calls: 51, cacheLines: 3, pages: 2 },
  });
  const { name, delta, afterCallsMade, afterCacheLines } = result.layout().at(0)!;
  assert.deepEqual([name, delta, afterCallsMade, afterCacheLines], ["main", -50, 51, 2]);
  assert.match(toMarkdown(result, { by: "layout" }), /101 → 51 taken branches/);
});

Deno.test("branches that were sampled by time give a rate of taken branches, and plain samples nothing", async () => {
  const [run, plain] = await Promise.all([undefined, false].map((branches) => runOf(PIE, walked(PIE), { branches })));
  assert.equal(diff(run, run).layoutTotals!.unit, "branches per million instructions");
  assert.deepEqual([diff(plain, plain).layoutTotals, plain.layout().length], [undefined, 0]);
});
