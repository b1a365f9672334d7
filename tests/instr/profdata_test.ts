import assert from "node:assert/strict";
import { fixed, general } from "../../lib/view/llvm/profdata/printf.ts";
import { fixture, hotlens, inRepository, scratch } from "../support/process.ts";

const cwd = inRepository("examples/instr");
const profdata = (...args: string[]) => hotlens(["profdata", ...args], { cwd });
const expected = (name: string) => Deno.readTextFileSync(fixture(`instr/${name}`));

Deno.test("profdata merge turns raw profiles into the file that llvm-profdata writes", async () => {
  using folder = scratch();
  assert.equal((await profdata("merge", "squares.profraw", "circles.profraw", "-o", folder.file("out"))).stderr, "");
  assert.deepEqual(Deno.readFileSync(folder.file("out")), Deno.readFileSync(fixture("instr/both.profdata")));
});

Deno.test("profdata show and overlap print what llvm-profdata prints", async () => {
  const options = "--all-functions --counts --ic-targets --memop-sizes --show-vtables --detailed-summary --topn=2";
  const shown = await profdata(
    "show",
    fixture("instr/everything.profdata"),
    ...options.split(" "),
    "--temporal-profile-traces",
  );
  assert.equal(shown.stdout, expected("show.expected"));
  const overlap = await profdata("overlap", "squares.profraw", "circles.profraw", "--function=main");
  assert.equal(overlap.stdout, expected("overlap.expected"));
});

Deno.test("profdata merge drops vtable names as llvm-profdata does, but says so", async () => {
  const { stdout, stderr } = await profdata("merge", "--text", fixture("instr/everything.proftext"));
  assert.match(stdout, /\*\* External Symbol \*\*:32/);
  assert.match(stderr, /--keep-vtable-symbols keeps them/);
});

Deno.test("a flag that is not built is refused by name", async () => {
  const { code, stderr } = await profdata("merge", "--debug-info=program", "squares.profraw");
  assert.equal(code, 2);
  assert.match(stderr, /--debug-info is not supported/);
});

Deno.test("numbers are rounded as printf rounds them", () => {
  assert.deepEqual([fixed(3.125, 2), fixed(3.375, 2), fixed(2.5, 0), fixed(1e21, 1)], [
    "3.12",
    "3.38",
    "2",
    "1000000000000000000000.0",
  ]);
  assert.deepEqual([100, 99.9999, 0.0005, 0.00001, 1234567].map((value) => general(value)), [
    "100",
    "99.9999",
    "0.0005",
    "1e-05",
    "1.23457e+06",
  ]);
});
