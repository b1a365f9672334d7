/** Programs that are too large to keep as fixtures. */
import assert from "node:assert/strict";
import { diff, loadBinary, loadRun, toMarkdown, transferProfile } from "../../mod.ts";
import { generate, generateLongFunction, SHAPES } from "../bench/generated_code.ts";
import { RECORDING_SHAPES, writeRecordings } from "../bench/generated_recordings.ts";
import { scratch } from "../support/process.ts";

Deno.test("the first rows of blocks skip only the functions that are too cheap to hold one", async () => {
  using folder = scratch();
  const program = folder.file("program");
  await generate(program, SHAPES["functions that one calls"], 3000, false);
  // Each function is one block of three instructions.
  const runOf = (name: string, calls: (n: number) => number) => {
    const records = Array.from({ length: 3000 }, (_, n) => `0 [unknown] 0 1 f${n} 0 0 ${calls(n)}\n`);
    return loadRun(program, folder.file(name, records.join("")));
  };
  const result = diff(
    await runOf("old.fdata", (n) => n < 1200 ? 1_000_000 : n === 2500 ? 5000 : 10),
    await runOf("new.fdata", (n) => n < 1200 ? 1_002_000 - n : n === 2500 ? 1 : 20),
  );
  const report = toMarkdown(result, { by: "block", top: 2 });
  assert.match(report, /-14,997 .* f2500\W.*\n.*\+6,000 .* f0\W.*\n\n… and at least 2,998 more rows/);
  assert.match(report, /Pairing of blocks.* by same function, .* in functions too cheap for these rows/);
  assert.equal(result.pairing({ blocks: true }).find(({ level }) => level === "block")!.count, 3000);
  assert.match(toMarkdown(result, { by: "block", top: 1500 }), /… and 1,500 more rows/);
});

Deno.test("a macro that changes thousands of lines of one function is its culprit", async () => {
  using folder = scratch();
  const runOf = async (name: string, isEdited: boolean) => {
    await generateLongFunction(folder.file(name), 2000, isEdited);
    return await loadRun(folder.file(`${name}.out`));
  };
  const { culprit } = diff(await runOf("old", false), await runOf("new", true)).explain().at(0)!;
  assert.deepEqual([culprit!.file, culprit!.line], [folder.file("new.c"), 1]);
});

Deno.test("the modules of two JIT runs are paired in order, and keep all of their samples", async () => {
  using folder = scratch();
  const [old, current] = ["old", "new"].map((name) => folder.file(name));
  writeRecordings(old, RECORDING_SHAPES["modules of a JIT compiler"], 300, false);
  writeRecordings(current, RECORDING_SHAPES["modules of a JIT compiler"], 300, true);
  const rows = diff(await loadRun(old), await loadRun(current)).modules().filter(({ before }) => before > 0);
  assert.equal(rows.length, 300);
  for (const { beforePath, path, before, after } of rows) {
    assert.equal(beforePath!.replace("-100-", "-200-"), path);
    // Each has four samples of a millisecond, and every tenth has them five times.
    assert.deepEqual([before, after], [4e6, path!.endsWith("0.so") ? 20e6 : 4e6]);
  }
});

Deno.test("a minor function whose branch was turned round keeps its exact counts", async () => {
  using folder = scratch();
  const COUNT = 1200;
  const program = (branch: string) => (size: number, part: (n: number) => string) =>
    Array.from({ length: size }, (_, n) => {
      const name = n === 0 ? "work" : `f${n}`;
      return `.type ${name}, @function; ${name}: cmp $5, %edi; ${branch}; ${
        part(n)
      }; 1: inc %eax; ret; .size ${name}, . - ${name}`;
    });
  const [old, current] = ["old", "new"].map((name) => folder.file(name));
  await generate(old, program("je 1f"), COUNT, false);
  await generate(current, program("jne 2f; jmp 1f; 2:"), COUNT, false);
  // The jump is at 3, the instructions that it skips at 5 and 0xb, and its target at 0x11.
  const records = Array.from({ length: COUNT - 1 }, (_, i) => {
    const at = `1 f${i + 1}`;
    const passed = 1_000_001 + i;
    return `0 [unknown] 0 ${at} 0 0 ${
      passed + 30
    }\n${at} 3 ${at} 11 0 30\n${at} 3 ${at} 5 0 ${passed}\n${at} b ${at} 11 0 ${passed}\n`;
  });
  const { profile } = transferProfile(
    await loadRun(old, folder.file("old.fdata", records.join(""))),
    await loadBinary(current),
  );
  const inside = profile.branches().filter(({ from }) => from?.startsWith("f1/") ?? false).toArray();
  assert.deepEqual(inside.map(({ fromOffset, toOffset, count }) => [fromOffset, toOffset, count]), [
    ["0x3", "0x7", 1_000_001],
    ["0x5", "0x13", 30],
    ["0xd", "0x13", 1_000_001],
  ]);
});
