import assert from "node:assert/strict";
import iced from "npm:iced-x86@1.21.0";
import { decode, FlowControl, format, Mnemonic, OpKind, Register } from "../../lib/arch/iced.ts";
import { X86_64 } from "../../lib/arch/x86_64.ts";
import { viewOf } from "../../lib/io/same_bytes.ts";

/** Bytes that favour prefixes and SIB bytes, so that few opcodes are met in many forms. */
function noise(length: number): Uint8Array {
  const COMMON = [0x48, 0x4c, 0x42, 0x8b, 0x89, 0x8d, 0x04, 0x44, 0x84, 0x24, 0x25, 0x0f, 0x66, 0x64, 0xc4, 0xc5, 0xd7];
  let state = 1;
  const next = () => (state = Math.imul(state, 1103515245) + 12345) >>> 16 & 255;
  return Uint8Array.from({ length }, () => next() < 150 ? COMMON[next() % COMMON.length] : next());
}

function wrapped(bytes: Uint8Array, address = 0n): iced.Instruction {
  const decoder = new iced.Decoder(64, bytes, iced.DecoderOptions.None);
  decoder.ip = address;
  const instruction = decoder.decode();
  decoder.free();
  return instruction;
}

Deno.test("our numbers for iced's enumerations are the package's", () => {
  for (const [kind, own] of Object.entries({ FlowControl, Mnemonic, OpKind, Register })) {
    for (const [name, value] of Object.entries(own)) assert.equal(value, iced[kind][name], `${kind}.${name}`);
  }
});

Deno.test("instructions are decoded and written as by the package's own wrapper", () => {
  const bytes = noise(5000);
  const formatter = Object.assign(new iced.Formatter(iced.FormatterSyntax.Gas), {
    uppercaseHex: false,
    branchLeadingZeros: false,
    ripRelativeAddresses: true,
    spaceAfterOperandSeparator: true,
  });
  for (let at = 0; at < bytes.length; at++) {
    const own = bytes.subarray(at, at + 15);
    const expected = wrapped(own, 0xffff_8000_0000_0000n);
    const found = decode(bytes, at, at + own.length);
    for (const key of ["isInvalid", "length", "mnemonic", "flowControl", "memoryBase", "memoryIndex"]) {
      assert.equal(found[key], expected[key], `${key} of ${own.toHex()}`);
    }
    assert.equal(format(own, 0xffff_8000_0000_0000n, undefined), formatter.format(expected));
    assert.equal(format(own, 0n, "there"), `${formatter.formatMnemonic(expected)} there`);
    expected.free();
  }
});

Deno.test("a scan, which remembers forms, cuts bytes as iced does when it is asked each time", () => {
  const bytes = noise(300_000);
  const image = {
    bytes,
    view: viewOf(bytes),
    isFixed: false,
    absoluteAddress: () => -1,
    globalOffsetTable: undefined,
    isMarkedAsData: () => false,
  };
  const code = X86_64.scan(image, [{ address: 0, size: bytes.length, fileOffset: 0 }]);
  const heads = new Map<number, string>();
  for (let i = 0, at = 0; at < bytes.length - 15; at += code.size(i++)) {
    const expected = wrapped(bytes.subarray(at, at + 15));
    const text = bytes.subarray(at, at + expected.length).toHex();
    assert.equal(code.address(i), at);
    // The opcode of 3DNow!, which no compiler still uses, comes after the displacement and is no part of a form.
    if (bytes.subarray(at, at + 15).toHex().includes("0f0f")) continue;
    assert.equal(code.size(i), expected.isInvalid ? 1 : expected.length, text);
    assert.equal(code.opcode(i) >> 3, expected.mnemonic, text);
    // Two that differ only in their index register or its scale are different code.
    if (expected.memoryIndex !== Register.None && expected.memoryDisplSize === 0 && expected.length <= 4) {
      assert.equal(heads.getOrInsert(code.hash(i), text), text);
    }
    expected.free();
  }
  assert.ok(heads.size > 1000);
});
