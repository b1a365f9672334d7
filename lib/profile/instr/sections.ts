/** The small sections that the raw and the indexed format share: lists of names, and binary ids. */
import type { ByteReader } from "../../io/byte_reader.ts";
import { ByteWriter } from "../../io/byte_writer.ts";
import { inflateZlib } from "../../io/compression.ts";
import type { Count } from "../../io/count.ts";
import { HotlensError } from "../../io/error.ts";
import { MAX_FILE_BYTES } from "../../io/limits.ts";
import { hexBytes } from "../../io/text.ts";
import { Names } from "./names.ts";
import { U32List } from "./u32_list.ts";
import { paddingTo8 } from "./value_block.ts";

const NAME_SEPARATOR = 1;

/** Reads a section that holds a run of names, plain or compressed, for each object file. */
export function readNames(reader: ByteReader): Names {
  const pool = new ByteWriter();
  const bounds = new U32List();
  while (reader.remaining > 0) {
    const at = reader.position;
    const size = reader.uleb();
    const packedSize = reader.uleb();
    const base = pool.length;
    const run = packedSize === 0 ? reader.take(size) : inflate(reader, packedSize, size, at);
    if (base + run.length > MAX_FILE_BYTES / 2) throw reader.error("the names pass the limit of 2 GiB", at);
    pool.bytes(run);
    for (let start = 0, end; start < run.length; start = end + 1) {
      end = run.indexOf(NAME_SEPARATOR, start);
      if (end < 0) end = run.length;
      if (end === start) continue;
      bounds.push(base + start);
      bounds.push(base + end);
    }
    while (reader.remaining > 0 && reader.bytes[reader.position] === 0) reader.skip(1);
  }
  return new Names(pool.finish(), bounds);
}

function inflate(reader: ByteReader, packedSize: Count, size: Count, at: number): Uint8Array {
  const packed = reader.take(packedSize);
  try {
    return inflateZlib(packed, Number(size), {});
  } catch (error) {
    throw error instanceof HotlensError ? reader.error(error.reason, at) : error;
  }
}

/** One plain run of names, or nothing if there are none. */
export function nameBlob(names: Names, ids: Iterable<number>): Uint8Array {
  const run = new ByteWriter();
  for (const id of ids) {
    if (run.length > 0) run.u8(NAME_SEPARATOR);
    run.bytes(names.bytes(id));
  }
  return run.length === 0 ? run.finish() : new ByteWriter().uleb(run.length).uleb(0).bytes(run.finish()).finish();
}

export function readBinaryIds(reader: ByteReader): string[] {
  const ids = [];
  while (reader.remaining > 0) {
    const at = reader.position;
    const size = reader.u64();
    if (size === 0) throw reader.error("a binary id is empty", at);
    const id = reader.take(size);
    ids.push(hexBytes(id));
    // The first runtimes that wrote ids did not pad them.
    reader.skip(Math.min(paddingTo8(id.length), reader.remaining));
  }
  return ids;
}

export function binaryIdBytes(ids: readonly string[]): Uint8Array {
  const writer = new ByteWriter();
  for (const id of ids) writer.u64(id.length / 2).bytes(Uint8Array.fromHex(id)).align(8);
  return writer.finish();
}
