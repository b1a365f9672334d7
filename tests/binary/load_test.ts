import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { loadBinary } from "../../mod.ts";
import { built, refusal } from "../support/core.ts";

const program = Deno.readFileSync(built("gcc-pie"));
const startingWith = (...head: number[]) => Uint8Array.from({ length: 256 }, (_, i) => head[i] ?? 0);

Deno.test("a binary is read from a path, a URL, bytes or gzip", async () => {
  const expected = (await loadBinary(built("gcc-pie"))).functions().toArray();
  for (const source of [pathToFileURL(built("gcc-pie")), program, gzipSync(program)]) {
    assert.deepEqual((await loadBinary(source)).functions().toArray(), expected);
  }
});

Deno.test("the instruction set is named", async () => {
  assert.equal((await loadBinary(built("gcc-pie"))).architecture, "x86-64");
  assert.equal((await loadBinary(built("arm-gcc"))).architecture, "aarch64");
});

Deno.test("any other kind of file is refused by its name", async () => {
  const E_IDENT_CLASS = 4;
  const E_IDENT_DATA = 5;
  const E_TYPE = 16;
  const E_MACHINE = 18;
  const cases: [Uint8Array | string, RegExp][] = [
    [program.with(E_IDENT_CLASS, 1), /32-bit ELF/],
    [program.with(E_IDENT_DATA, 2), /big-endian/],
    [program.with(E_TYPE, 4), /core dump/],
    [program.with(E_MACHINE, 243), /RISC-V/],
    [startingWith(0xcf, 0xfa, 0xed, 0xfe), /Mach-O/],
    [startingWith(0x4d, 0x5a), /Windows PE/],
    [new Uint8Array(0), /empty/],
    [built("right.o"), /right\.o.*object file/],
    [built("gcc-pie.fdata"), /gcc-pie\.fdata.*BOLT profile/],
    [built("absent"), /absent/],
  ];
  for (const [source, message] of cases) await assert.rejects(loadBinary(source), refusal(message));
});

Deno.test("a binary that is cut short anywhere is refused", async () => {
  for (const length of [4, 20, 63, 64, 500, program.length >> 1, program.length - 1]) {
    await assert.rejects(loadBinary(program.slice(0, length)), refusal(/cut short|ends|end of/));
  }
});

Deno.test("a stripped file has the same code as before, from .dynsym and .eh_frame, and a warning", async () => {
  const whole = await loadBinary(built("libshapes.so"));
  const stripped = await loadBinary(built("libshapes-stripped.so"));
  assert.deepEqual(whole.warnings, []);
  assert.match(stripped.warnings.join(), /libshapes-stripped\.so: it is stripped/);
  assert.equal(stripped.function("interpret").hash, whole.function("interpret").hash);
  // By nm, the two static helpers are at 0x1170 and 0x1190, with 12 and 21 bytes.
  const unnamed = ["0x1170", "0x1190"].map((address) => stripped.function(address));
  assert.deepEqual(unnamed.map(({ symbol, size }) => [symbol, size]), [["sub_1170", 12], ["sub_1190", 21]]);
  assert.equal(stripped.function("unsized").address, "0x1160");
});
