import assert from "node:assert/strict";
import { built, tracedCounts } from "../support/core.ts";
import { hotlens, scratch } from "../support/process.ts";

const diffOf = ([before, after, beforeProfile, afterProfile]: string[], ...flags: string[]) =>
  hotlens(["diff", before, after, "--before-profile", beforeProfile, "--after-profile", afterProfile, ...flags]);
const PAIR = ["arm-pair-1", "arm-pair-2", "arm-pair-1.fdata", "arm-pair-2.fdata"].map(built);

Deno.test("JSON has the unit, the totals, and with --top 0 rows that add up to them", async () => {
  // qemu did not see the last instruction of `_start`, which follows a call that never returns.
  const totals = ["arm-pair-1", "arm-pair-2"].map((name) =>
    Object.values(tracedCounts(name)).reduce((a, b) => a + b, 1)
  );
  for (const by of ["function", "block"]) {
    const { unit, before, after, warnings, rows } = JSON.parse(
      (await diffOf(PAIR, "--format=json", "--top=0", "--by", by)).stdout,
    );
    const sum = (field: string) => rows.reduce((sum: number, row: Record<string, number>) => sum + row[field], 0);
    assert.deepEqual([unit, warnings, [before, after], [sum("before"), sum("after")]], [
      "instructions",
      [],
      totals,
      totals,
    ]);
    assert(rows.some(({ delta }: { delta: number }) => delta === 0));
  }
});

Deno.test("text, Markdown and CSV name the largest change", async () => {
  using folder = scratch();
  assert.match((await diffOf(PAIR)).stdout, /instructions[^]*\+282 .* edited/);
  assert.match((await diffOf(PAIR, "--format", "markdown")).stdout, /^\|.*\+282.*edited.*\|$/m);
  const { code, stdout } = await diffOf(PAIR, "--format", "csv", "--top", "1", "-o", folder.file("out.csv"));
  assert.deepEqual([code, stdout], [0, ""]);
  assert.match(
    Deno.readTextFileSync(folder.file("out.csv")),
    /^name,status,before,after,delta,.*\r?\nedited,changed,234,516,282,.*\r?\n$/,
  );
});

Deno.test("bad input exits 1 with the file's name and no stack trace", async () => {
  using folder = scratch();
  const cases: [position: number, file: string][] = [
    [2, folder.file("empty.fdata", "")],
    [3, folder.file("cut.fdata", Deno.readTextFileSync(PAIR[3]).replace(/ \d+ \d+\n$/, ""))],
    [1, folder.file("cut-binary", Deno.readFileSync(PAIR[1]).slice(0, 3000))],
    [2, built("gcc-pie.fdata")],
    [0, folder.file("absent")],
  ];
  for (const [position, file] of cases) {
    const { code, stdout, stderr } = await diffOf(PAIR.with(position, file));
    assert.deepEqual([code, stdout, stderr.includes(file)], [1, "", true], stderr);
    assert.doesNotMatch(stderr, /^\s+at /m);
  }
});

Deno.test("--allow-misfit turns a refusal into a warning", async () => {
  const files = ["gcc-pie", "gcc-pie", "gcc-pie.fdata", "clang-pie.fdata"].map(built);
  const { code, stdout, stderr } = await diffOf(files, "--allow-misfit");
  assert.equal(code, 0);
  assert.equal((stdout + stderr).match(/clang-pie\.fdata: [\d.]+% .* does not fit/g)?.length, 1);
});

Deno.test("wrong usage exits 2", async () => {
  assert.equal((await hotlens(["diff", PAIR[0], PAIR[1]])).code, 2);
  assert.equal((await diffOf(PAIR, "--by", "colour")).code, 2);
});
