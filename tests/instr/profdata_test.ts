import assert from "node:assert/strict";
import { fixed, general } from "../../lib/view/llvm/profdata/printf.ts";
import { demo, fixture, hotlens, inRepository, scratch } from "../support/process.ts";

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
  const { code, stderr } = await profdata("merge", "--debuginfod", "squares.profraw");
  assert.equal(code, 2);
  assert.match(stderr, /--debuginfod is not supported/);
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

Deno.test("counters alone get their functions from their program's debug information, and from no other's", async () => {
  using folder = scratch();
  const [program, raw] = ["correlated.debug", "correlated.profraw"].map((name) => fixture(`instr/${name}`));
  assert.equal(
    (await profdata("merge", "--text", `--debug-info=${program}`, raw)).stdout,
    expected("correlated.proftext"),
  );
  assert.match((await profdata("merge", raw)).stderr, /it has only counters.*--debug-info/);
  // The build-id follows the header of 128 bytes and its own size.
  const bytes = Deno.readFileSync(raw);
  const other = folder.file("other", bytes.with(136, bytes[136] ^ 1));
  assert.match((await profdata("merge", `--debug-info=${program}`, other)).stderr, /was written by the build/);
  assert.match((await profdata("merge", `--debug-info=${demo("v1")}`, raw)).stderr, /no section __llvm_prf_cnts/);
});

Deno.test("profdata order keeps together what starts together, and follows the heavier trace", async () => {
  using folder = scratch();
  const names = [..."abcdefgh"];
  const order = async (first: number, second: number) => {
    const traces = [first, "a,b", second, "a,c", 1, "d", 1, "e", 1, "f", 1, "g", 1, "h"];
    const text = [":ir", ":temporal_prof_traces", 7, 7, ...traces, ...names.flatMap((name) => [name, 1, 1, 1]), ""];
    const { stdout } = await profdata("order", folder.file("traces", text.join("\n")));
    return stdout.replace(/^#.*|\n/gm, "");
  };
  assert.match(await order(100, 1), /ab|ba/);
  assert.match(await order(1, 100), /ac|ca/);
});

Deno.test("a response file that includes itself or leaves a quote open is refused", async () => {
  using folder = scratch();
  const circle = folder.file("circle", `@${folder.file("circle")}`);
  assert.match((await profdata("merge", `@${circle}`)).stderr, /circle: the response file includes itself/);
  assert.match((await profdata(`@${folder.file("open", "merge\n'a b")}`)).stderr, /open:2: a ' is never closed/);
});
