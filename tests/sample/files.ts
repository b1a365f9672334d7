/** Sample profiles in the layouts that no tool at hand writes, put together from the formats' descriptions. */
import { deflateSync } from "node:zlib";
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { readSectionTable } from "../../lib/profile/sample/sections.ts";
import { fixture } from "../support/process.ts";

export const sampleFixture = (name: string) => Deno.readFileSync(fixture(`sample/${name}`));

/** `main` with 5 samples at 2.1 that call `foo`, and `foo` inlined at line 3 with 7; then `main` again, as an alias. */
export function gccProfile() {
  const out = new ByteWriter().text("adcg*704").u32(0);
  out.u32(0xaa000000).u32(0).u32(2).u32(2).text("main\0\0\0\0").u32(1).text("foo\0");
  out.u32(0xac000000).u32(0).u32(2);
  for (const head of [3, 1]) {
    out.u64(head).u32(0).u32(1).u32(1);
    out.u32(2 << 16 | 1).u32(1).u64(5).u32(7).u64(1).u64(4);
    out.u32(3 << 16).u32(1).u32(1).u32(0).u32(1 << 16).u32(0).u64(7);
  }
  return out.finish();
}

/** The samples of plain.extbinary in a file with four sections, the last of which is this symbol list. */
export function withoutOffsetTable(symbolList: Uint8Array) {
  const modern = sampleFixture("plain.extbinary");
  const kept = readSectionTable(modern, "plain.extbinary").filter(({ type }) => [1, 2, 32].includes(Number(type)));
  const sections = kept.map(({ offset, size, ...rest }) => ({
    ...rest,
    bytes: modern.subarray(offset, offset + size),
  }));
  sections.push({ type: 3, commonFlags: 0, ownFlags: 0, bytes: new Uint8Array(symbolList) });
  const out = new ByteWriter().bytes(modern.subarray(0, 10)).u64(4);
  let offset = out.length + 4 * 32;
  for (const { type, ownFlags, bytes } of sections) {
    out.u64(type).u32(0).u32(ownFlags).u64(offset).u64(bytes.length);
    offset += bytes.length;
  }
  for (const { bytes } of sections) out.bytes(bytes);
  return out.finish();
}

export function profileOf2019(names: string[], compressed: boolean) {
  const plain = new ByteWriter().text(names.map((name) => `${name}\0`).join("")).finish();
  const packed = compressed ? deflateSync(plain) : undefined;
  return withoutOffsetTable(
    new ByteWriter().uleb(plain.length).uleb(packed?.length ?? 0).bytes(packed ?? plain).finish(),
  );
}
