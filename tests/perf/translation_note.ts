import { ByteWriter } from "../../lib/io/byte_writer.ts";

/**
 * A function at 0x1000 whose blocks lay at 0, 0x10 (with a jump at 0x14), 0x20 and 0x30. The third now comes second,
 * and the fourth is a cold fragment at 0x800.
 */
export function translationNote(parent = 0) {
  const body = new ByteWriter().uleb(1).uleb(0x1000).u64(0).uleb(4).uleb(0).uleb(4).uleb(1).u8(0);
  body.uleb(0).u64(0).uleb(0);
  // Each signed step is a byte or two: 0x40, then -0x20, then 9.
  body.uleb(8).u8(0xc0).u8(0).u64(0).uleb(2);
  body.uleb(8).u8(0x60).u64(0).uleb(2n ** 64n - 1n);
  body.uleb(4).u8(9);
  body.uleb(1).uleb(2n ** 64n - 0x814n).uleb(parent).uleb(0x30).uleb(1).uleb(1).u8(0).uleb(0).u64(0).uleb(3);
  return new ByteWriter().u32(5).u32(body.length).u32(1).text("BOLT\0").align(4).bytes(body.finish()).finish();
}
