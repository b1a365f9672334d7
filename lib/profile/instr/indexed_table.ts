import { ByteWriter } from "../../io/byte_writer.ts";
import { HotlensError } from "../../io/error.ts";
import { PIECE_BYTES } from "../contract/pieces.ts";
import type { Contents } from "./contents.ts";
import { ENTRY_HEADER_BYTES, INDEXED_SINCE, PREVIOUS_INDEXED_VERSION } from "./indexed_format.ts";
import { type Buckets, bucketsByHash, inSlotOrder } from "./indexed_order.ts";
import { RecordGroups } from "./record_groups.ts";
import { IPVK_VTABLE_TARGET, VALUE_KINDS } from "./records.ts";
import { paddingTo8, valueBlockSize, writeValueBlock } from "./value_block.ts";

/**
 * The functions of an indexed file: its buckets, and then the table of their offsets. It is measured before it is
 * written, so that the file is never in memory as a whole.
 */
export class IndexedTable {
  /** Where the table of offsets starts in the file, and where it ends. */
  readonly offset: number;
  readonly end: number;
  readonly #contents: Contents;
  readonly #hasBitmaps: boolean;
  readonly #valueKinds: number;
  readonly #groups: RecordGroups;
  readonly #buckets: Buckets;
  readonly #start: number;

  constructor(contents: Contents, version: number, start: number) {
    const { names, records } = this.#contents = contents;
    this.#hasBitmaps = version >= INDEXED_SINCE.bitmaps;
    this.#valueKinds = version < PREVIOUS_INDEXED_VERSION ? IPVK_VTABLE_TARGET : VALUE_KINDS;
    this.#groups = new RecordGroups(contents);
    const { starts } = this.#buckets = bucketsByHash(names, this.#groups.nameIds);
    const buckets = starts.length - 1;
    let end = this.#start = start;
    for (let bucket = 0; bucket < buckets; bucket++) if (starts[bucket + 1] > starts[bucket]) end += 2;
    for (const id of this.#groups.nameIds) end += ENTRY_HEADER_BYTES + names.end(id) - names.start(id);
    for (let record = 0; record < records.length; record++) end += this.#recordSize(record);
    this.offset = end + paddingTo8(end);
    this.end = this.offset + 16 + 8 * buckets;
  }

  /** Each is valid until the next. */
  *pieces(): Generator<Uint8Array> {
    const buckets = this.#buckets.starts.length - 1;
    const offsets = new ByteWriter(this.end - this.offset).u64(buckets).u64(this.#groups.nameIds.length);
    const writer = new ByteWriter(2 * PIECE_BYTES);
    let position = this.#start;
    for (let bucket = 0; bucket < buckets; writer.clear()) {
      bucket = this.#writeBuckets(writer, bucket, offsets, position);
      position += writer.length;
      yield writer.finish();
    }
    yield new Uint8Array(this.offset - position);
    yield offsets.finish();
  }

  /** Fills a piece that starts at `position` in the file, and gives the next bucket. */
  #writeBuckets(writer: ByteWriter, bucket: number, offsets: ByteWriter, position: number): number {
    const { ids, starts } = this.#buckets;
    for (; bucket < starts.length - 1 && writer.length < PIECE_BYTES; bucket++) {
      const length = starts[bucket + 1] - starts[bucket];
      if (length > 0xffff) throw new HotlensError("the names' hashes are damaged: too many are alike");
      offsets.u64(length === 0 ? 0 : position + writer.length);
      if (length > 0) writer.u16(length);
      for (let i = starts[bucket]; i < starts[bucket + 1]; i++) {
        this.#groups.prefetch(ids, i);
        this.#writeEntry(writer, ids[i]);
      }
    }
    return bucket;
  }

  #writeEntry(writer: ByteWriter, id: number): void {
    const { names, records } = this.#contents;
    const { md5s } = names;
    const sizeAt = writer.u32(md5s.low(id)).u32(md5s.high(id)).u64(names.end(id) - names.start(id)).reserve(8);
    const start = writer.range(names.view, names.start(id), names.end(id)).length;
    const only = this.#groups.onlyRecordOf(id);
    if (only >= 0) {
      this.#writeRecord(writer, only);
    } else {
      for (const record of inSlotOrder(this.#groups.recordsOf(id), records.hashes)) this.#writeRecord(writer, record);
    }
    writer.patchU64(sizeAt, writer.length - start);
  }

  #recordSize(record: number): number {
    const { records } = this.#contents;
    const bitmapWords = this.#hasBitmaps ? 1 + (records.bitmap(record)?.length ?? 0) : 0;
    return 8 * (2 + records.counterCount(record) + bitmapWords) + valueBlockSize(records, record, this.#valueKinds);
  }

  #writeRecord(writer: ByteWriter, record: number): void {
    const { records } = this.#contents;
    const { hashes, counters } = records;
    const first = records.firstCounter(record);
    const length = records.counterCount(record);
    const at = writer.u32(hashes.low(record)).u32(hashes.high(record)).u64(length).reserve(8 * length);
    counters.store(writer.view, at, first, first + length);
    if (this.#hasBitmaps) {
      const bitmap = records.bitmap(record);
      writer.u64(bitmap?.length ?? 0);
      if (bitmap) { for (const byte of bitmap) writer.u64(byte); }
    }
    writeValueBlock(writer, records, record, this.#valueKinds);
  }
}
