/** Libraries as distributions build them. Addresses are those that `nm` and `objdump -d` print. */
import assert from "node:assert/strict";
import { ElfFile } from "../../lib/elf/elf_file.ts";
import { loadBinary, loadRun } from "../../mod.ts";
import { lines } from "../support/core.ts";
import { fixture } from "../support/process.ts";

const built = (name: string) => fixture(`binaries/built/${name}`);
const whole = await loadBinary(built("libsystem.so"));
const stripped = await loadBinary(built("libsystem-stripped.so"));
const callers = await loadBinary(built("libcallers.so"));

Deno.test("of several aliases, a function has the one that a person knows, stripped or not", () => {
  for (const library of [whole, stripped]) assert.equal(library.function("__lib_allocate").symbol, "allocate");
  assert.equal(whole.function("__copy_fast").symbol, "__move_faster");
  assert.equal(whole.function("__GI___lib_allocate").aliases[0], "allocate");
});

Deno.test("the default version of a function has the bare name, and an old one is another function", () => {
  for (const library of [whole, stripped]) {
    const [old, current] = ["compute_1", "compute_2"].map((name) => library.function(whole.function(name).address));
    assert.deepEqual([old.symbol, current.symbol], ["compute@V1", "compute"]);
    assert.equal(library.function("_Z5scalei@V1").name, "scale(int)@V1");
  }
});

Deno.test("BOLT's names for versions, and for code that it has no name for, are found", async () => {
  const unnamed = `__BOLT_FDE_FUNCat${whole.function("measure").address.slice(2)}`;
  const profile = lines("no_lbr cycles:u:", "1 compute@@V2 0 9", "1 compute@V1 0 4", `1 ${unnamed} 0 2`);
  for (const library of [whole, stripped]) {
    const run = await loadRun(library, profile);
    assert.deepEqual(["compute", "compute@V1", "measure"].map((name) => run.function(name).cost), [9, 4, 2]);
  }
});

Deno.test("the stub of an indirect function has its best name, or else its resolver's address", () => {
  const stubs = (library: typeof whole) => library.function("measure").callees().map(({ symbol }) => symbol);
  assert.deepEqual(stubs(whole), ["length@PLT", "secret@PLT"]);
  assert.deepEqual(stubs(stripped), ["length@PLT", `sub_${whole.function("secret").address.slice(2)}@PLT`]);
});

Deno.test("the names in .gnu_debugdata are added to those of .dynsym", async () => {
  const library = await loadBinary(built("libsystem-mini.so"));
  const callees = ["allocate", "measure"].flatMap((name) => library.function(name).callees());
  assert.deepEqual(callees.map(({ symbol }) => symbol), ["private_helper", "length@PLT", "secret@PLT"]);
  assert.deepEqual(library.warnings, []);
});

Deno.test("a damaged .gnu_debugdata gets a warning, and .dynsym still serves", async () => {
  const bytes = Deno.readFileSync(built("libsystem-mini.so"));
  const { offset, size } = new ElfFile(bytes, "").section(".gnu_debugdata")!;
  const library = await loadBinary(bytes.fill(0, offset + (size >> 1), offset + size));
  assert.match(library.warnings[0], /\.gnu_debugdata is damaged/);
  assert.equal(library.function("allocate").address, whole.function("allocate").address);
});

Deno.test("only the C library's err and exit never return", () => {
  const afterCall = (name: string) => callers.function(name).blocks().at(1)!.successors;
  // `err` is libsystem's, `exit` the file's own, and `errx` is glibc's.
  assert.deepEqual(["calls_err", "calls_exit", "calls_errx"].map(afterCall), [[2], [2], []]);
  const check = whole.function("check");
  const call = check.instructions().find(({ text }) => text.includes("err@PLT"))!;
  assert.equal(check.blocks().at(call.block)!.successors.length, 1);
});

Deno.test("stubs of eight bytes that are padded with traps each have their own name", () => {
  const stubs = ["puts", "strlen", "atoi"].map((name) => callers.function(`${name}@PLT`));
  assert.deepEqual(stubs.map((stub) => [stub.start - stubs[0].start, stub.size]), [[0, 8], [8, 8], [16, 8]]);
});

Deno.test("BOLT's spellings of a local are found when its name and its file have slashes", () => {
  const name = "example.org/shop/cart.(*Cart).Total";
  for (const spelling of [`${name}/1`, `${name}/example.org/shop/cart.go/1`]) {
    assert.equal(callers.function(spelling).symbol, name);
  }
});

Deno.test("data among AArch64 code is no instruction, whether it is marked or only loaded", async () => {
  for (const file of ["pools", "pools-stripped"]) {
    const middle = (await loadBinary(built(file))).function("middle");
    const blocks = middle.blocks().map(({ instructions, successors }) => [instructions, successors]);
    assert.deepEqual([blocks.toArray(), middle.callees()], [[[2, [1]], [3, []]], []]);
  }
  assert.equal((await loadBinary(built("pools"))).function("encoded").instructions().length, 3);
});

Deno.test("each switch of the large code model has its own cases", async () => {
  for (const file of ["large-gcc", "large-gcc-O0", "large-clang", "large-clang-O0"]) {
    const blocks = (await loadBinary(built(file))).function("pick").blocks();
    const cases = blocks.map(({ successors }) => successors.length).filter((count) => count > 2);
    assert.deepEqual(new Set(cases), new Set([5, 7]), file);
  }
});

Deno.test("code of the large model keeps its hash when its data moves", async () => {
  const hash = async (file: string) => (await loadBinary(built(file))).function("pick").hash;
  assert.equal(await hash("large-clang-shifted"), await hash("large-clang"));
});
