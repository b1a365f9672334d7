/** What each function of the fixtures stands for is said in tests/fixtures/compare/program.S. */
import assert from "node:assert/strict";
import { compareFiles, type CompareFilesOptions } from "../../lib/compare/files/compare_files.ts";
import { ElfFile } from "../../lib/elf/elf_file.ts";
import { renderText } from "../../lib/view/render/text.ts";
import { fileComparisonDocument } from "../../lib/view/reports/compare/file_comparison_view.ts";
import { fixture, hotlens } from "../support/process.ts";

const path = (name: string) => fixture(`compare/${name}`);
const BEFORE = Deno.readFileSync(path("before"));

async function compareElf(before: string | Uint8Array, after: string | Uint8Array, options?: CompareFilesOptions) {
  const [a, b] = [before, after].map((file) => typeof file === "string" ? path(file) : file);
  const comparison = await compareFiles(a, b, options);
  const { details } = comparison;
  assert.ok(details.kind === "elf", comparison.warnings.join());
  const listing = (symbol: string) => details.instructions(details.functions.find((row) => row.symbol === symbol)!);
  return {
    ...comparison,
    ...details,
    statuses: Object.fromEntries(details.functions.map((row) => [row.symbol, row.status])),
    differing: details.sections.filter((row) => row.status !== "same").map((row) => `${row.name} ${row.status}`)
      .toArray(),
    changes: (symbol: string) =>
      listing(symbol).filter((line) => line.differs).map((line) => [line.before?.text, line.after?.text]),
  };
}

function flipped(offset: number, bit = 0) {
  return BEFORE.with(offset, BEFORE[offset] ^ 1 << bit);
}

Deno.test("functions are changed, added, removed or only moved", async () => {
  const { statuses, changes } = await compareElf("before", "after");
  const changed = { redirected: "changed", reworded: "changed", grown: "changed" };
  const moved = { _start: "moved", shifted: "moved", twin: "moved" };
  assert.deepEqual(statuses, { ...changed, newcomer: "added", leaver: "removed", ...moved });
  assert.deepEqual(changes("redirected"), [["call untouched", "call grown"]]);
  assert.match(changes("reworded").join(), /"hello",lea .*"goodbye"$/);
  assert.match(changes("grown").join(), /^,imul \$0x3e8[^j]*$/);
  assert.deepEqual(changes("shifted"), []);
});

Deno.test("the comparison is the same from the other side", async () => {
  const forward = await compareElf("before", "after");
  const backward = await compareElf("after", "before");
  assert.deepEqual(backward.statuses, { ...forward.statuses, newcomer: "removed", leaver: "added" });
});

Deno.test("stripped functions are paired by their code and their neighbours", async () => {
  const { statuses } = await compareElf("before.stripped", "after.stripped");
  // objdump -d: untouched is at 0x400200, and the others follow 16 bytes apart.
  assert.deepEqual([0, 1, 2, 3, 4, 5].map((i) => statuses[`sub_4002${i}0`]), [
    undefined,
    "moved",
    "changed",
    "changed",
    "changed",
    "moved",
  ]);
  assert.deepEqual((await compareElf("before", "before.stripped")).statuses, {});
});

Deno.test("a changed bit anywhere in a function is traced to its instruction", async () => {
  // From objdump -d: each function's file offset, and where its instructions start and end.
  const functions = {
    _start: [0x210, 0, 7, 12, 13],
    grown: [0x240, 0, 2, 4, 7, 10, 13, 15, 16],
    shifted: [0x250, 0, 6, 8],
  };
  for (const [symbol, [start, ...bounds]] of Object.entries(functions)) {
    for (let offset = 0; offset < bounds.at(-1)!; offset++) {
      for (const bit of [0, 4]) {
        const { firstOffset, statuses, functions, instructions } = await compareElf(
          BEFORE,
          flipped(start + offset, bit),
        );
        assert.deepEqual([firstOffset, statuses], [start + offset, { [symbol]: "changed" }]);
        const first = instructions(functions.at(0)!).find((line) => line.differs)!;
        assert.equal((first.before ?? first.after)!.offset, bounds.findLast((bound) => bound <= offset));
      }
    }
  }
});

Deno.test("ignoring a section hides its bytes, and no change to a header, to loaded content or to padding", async () => {
  const elf = new ElfFile(BEFORE, "before");
  const { offset, size } = elf.section(".remark")!;
  const symbols = elf.section(".symtab")!.offset;
  // Every byte up to the symbols, less the header's fields on the section table; then one symbol's address.
  const offsets = [...Array(symbols).keys()].filter((at) => at >= 8 && (at < 40 || at >= 64));
  for (const at of [...offsets, symbols + 3 * 24 + 8]) {
    const { equal } = await compareFiles(BEFORE, flipped(at), { ignoreSections: [".remark"] });
    assert.equal(equal, at >= offset && at < offset + size, `offset ${at}`);
  }
});

Deno.test("an ignored section may change its size, and the first offset is then one that counts", async () => {
  assert.equal((await compareElf("before", "before.remark")).equal, false);
  assert.equal((await compareElf("before", "before.remark", { ignoreSections: [".rem*"] })).equal, true);
  const result = await compareElf(flipped(0x201).with(0x301, 0), "before", { ignoreSections: [".text", ".txet"] });
  assert.deepEqual([result.firstOffset, result.differing, result.statuses], [0x301, [
    ".text ignored",
    ".rodata changed",
  ], {}]);
  assert.match(result.warnings.join(), /neither file has a section ".txet"/);
});

Deno.test("headers, padding and appended bytes are named", async () => {
  const { headers } = await compareElf(BEFORE, flipped(24));
  assert.deepEqual(headers.toArray(), [{ field: "entry point", before: "0x400210", after: "0x400211" }]);
  for (const other of [flipped(0x2f0), Uint8Array.of(...BEFORE, 1)]) {
    assert.deepEqual((await compareElf(BEFORE, other)).differing, ["(outside sections) changed"]);
  }
});

Deno.test("object files and other machines still get their sections compared", async () => {
  const EM_RISCV = 243;
  const riscv = (bytes: Uint8Array) => bytes.with(18, EM_RISCV);
  const cases = [["before.o", "after.o", /not linked/], [riscv(BEFORE), riscv(flipped(0x201)), /RISC-V/]] as const;
  for (const [before, after, reason] of cases) {
    const { differing, functions } = await compareElf(before, after);
    assert.ok(differing.includes(".text changed"));
    assert.match(functions.note!, reason);
  }
});

Deno.test("a file that is cut short is compared by byte, with a warning", async () => {
  const { details, firstOffset, warnings } = await compareFiles(BEFORE, BEFORE.subarray(0, 700));
  assert.deepEqual([details.kind, firstOffset], ["bytes", 700]);
  assert.match(warnings[0], /cut short/);
});

Deno.test("a differing section is marked by > or, on a terminal, by bold type", async () => {
  const { code, stdout } = await hotlens(["compare", path("before"), path("after")]);
  assert.equal(code, 1);
  assert.match(stdout, /^> \.text .*\n(.*\n)* {2}\.data /m);
  assert.match(stdout, /call untouched +\| .* call grown/);
  const document = fileComparisonDocument(await compareFiles(path("before"), path("after")), { bold: true });
  const lines = renderText(document, { color: true }).split("\n");
  assert.ok(
    lines.some((line) => line.startsWith("\x1b[1m  .text")) && lines.some((line) => line.startsWith("  .data")),
  );
  assert.equal((await hotlens(["compare", path("before"), path("before.remark"), "--ignore-section=.remark"])).code, 0);
});
